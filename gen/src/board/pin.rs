//! The names of pins and I/O standards. They go into Tcl and LPF, so they hold only letters, digits
//! and underscores. Case does not matter.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{
    units::{ValueError, read_as_text},
    wording::quoted,
};

const LONGEST: usize = 32;

read_as_text!(Label, Ball, Pin);

/// A connector, or one of its pins.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Label(String);

/// A pin of the FPGA's package.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Ball(String);

#[derive(Clone, Debug)]
pub(crate) enum Pin {
    Ball(Ball),
    /// `X3.5`.
    OnConnector(Label, Label),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub(crate) struct Standard(String);

fn is_word(text: &str) -> bool {
    (1..=LONGEST).contains(&text.len())
        && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}

impl Label {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn matches(&self, other: &Self) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl FromStr for Label {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        is_word(text).then(|| Self(text.into())).ok_or_else(|| {
            ValueError::new(
                format_args!("{} cannot name a connector or its pin", quoted(text)),
                format_args!("use up to {LONGEST} ASCII letters, digits and underscores"),
            )
        })
    }
}

impl FromStr for Ball {
    type Err = ValueError;

    /// A row's letters and a column, or on a flat package a number alone.
    fn from_str(text: &str) -> Result<Self, ValueError> {
        let column = text.trim_start_matches(|letter: char| letter.is_ascii_alphabetic());
        let is_number = (1..=3).contains(&column.len())
            && column.bytes().all(|digit| digit.is_ascii_digit())
            && !column.starts_with('0');
        if is_number && text.len() - column.len() <= 2 {
            return Ok(Self(text.to_ascii_uppercase()));
        }
        Err(ValueError::new(
            format_args!("{} is no pin of an FPGA", quoted(text)),
            "give one pin as the package names it, such as `B12`",
        ))
    }
}

impl FromStr for Pin {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        match text.split_once('.') {
            Some((connector, pin)) => Ok(Self::OnConnector(connector.parse()?, pin.parse()?)),
            None => text.parse().map(Self::Ball).map_err(|_| {
                ValueError::new(
                    format_args!("{} is no pin", quoted(text)),
                    "give one pin of the FPGA, such as `B12`, or of a connector, such as `X3.5`",
                )
            }),
        }
    }
}

impl Standard {
    /// As far as its name tells: `LVDS_25`, `DIFF_SSTL15`, `LVCMOS33D`, `SSTL135D_I`.
    pub fn is_differential(&self) -> bool {
        let stem = self.0.split('_').next().unwrap_or_default();
        let marks = ["LVDS", "DIFF", "TMDS", "LVPECL", "RSDS", "SLVS"];
        stem.ends_with('D') || marks.iter().any(|mark| self.0.contains(mark))
    }
}

impl TryFrom<String> for Standard {
    type Error = ValueError;

    fn try_from(text: String) -> Result<Self, ValueError> {
        if is_word(&text) && text.starts_with(char::is_alphabetic) {
            return Ok(Self(text.to_ascii_uppercase()));
        }
        Err(ValueError::new(
            format_args!("{} is no I/O standard", quoted(&text)),
            "give the vendor's name for one, such as `LVCMOS33`",
        ))
    }
}

impl fmt::Display for Label {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

impl fmt::Display for Ball {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

impl fmt::Display for Standard {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.0)
    }
}

impl fmt::Display for Pin {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Ball(ball) => ball.fmt(formatter),
            Self::OnConnector(connector, pin) => write!(formatter, "{connector}.{pin}"),
        }
    }
}
