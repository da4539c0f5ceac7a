//! Counts, flags, frequencies and times, as people write them.

mod number;

use std::{
    borrow::Cow,
    fmt::{self, Display},
    str::FromStr,
};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, de::Error as _};

use crate::wording::quoted;
use number::Unit;
pub(crate) use number::any_of;

const COUNTS: &[Unit] = &[
    (&["", "B"], 1),
    (&["KiB", "KB", "K"], 1 << 10),
    (&["MiB", "MB", "M"], 1 << 20),
    (&["GiB", "GB", "G"], 1 << 30),
];
const HERTZ: &[Unit] =
    &[(&["Hz", ""], 1), (&["kHz"], 1_000), (&["MHz"], 1_000_000), (&["GHz"], 1_000_000_000)];
const PICOSECONDS: &[Unit] = &[
    (&["ps"], 1),
    (&["ns"], 1_000),
    // The micro sign and the Greek letter look alike.
    (&["us", "\u{b5}s", "\u{3bc}s"], 1_000_000),
    (&["ms"], 1_000_000_000),
    (&["s"], SECOND),
];
const CYCLES: &[Unit] = &[(&["cycles", "cycle"], 1)];
const SECOND: u64 = 1_000_000_000_000;
const FLAGS: [(&str, &str); 3] = [("true", "false"), ("yes", "no"), ("on", "off")];

/// Why a piece of text is not a value of the kind wanted, and how to write one.
#[derive(Debug, thiserror::Error)]
#[error("{cause}; {fix}")]
pub struct ValueError {
    cause: String,
    fix: String,
}

impl ValueError {
    pub(crate) fn new(cause: impl Display, fix: impl Display) -> Self {
        Self { cause: cause.to_string(), fix: fix.to_string() }
    }
}

/// Reads a count or a size, such as `4096`, `0x1000`, `1e3` or `4 KiB`. `K`, `KB` and `KiB` all
/// mean 1,024.
pub fn parse_count(text: &str) -> Result<u64, ValueError> {
    number::parse(text, COUNTS, "give a whole number, such as `64`, `0x40` or `4KiB`")
}

pub(crate) fn parse_flag(text: &str) -> Result<bool, ValueError> {
    let word = text.trim().to_lowercase();
    match FLAGS.iter().find(|(yes, no)| word == *yes || word == *no) {
        Some((yes, _)) => Ok(word == *yes),
        None => Err(ValueError::new(
            format_args!("{} is neither true nor false", quoted(text)),
            "give `true` or `false`",
        )),
    }
}

pub(crate) fn flag_schema(_: &mut SchemaGenerator) -> Schema {
    let words = any_of(FLAGS.into_iter().flat_map(<[_; 2]>::from));
    json_schema!({ "type": ["boolean", "string"], "pattern": format!(r"^\s*({words})\s*$") })
}

/// Reads a scalar's text with `FromStr`.
pub(crate) fn from_text<'de, D, T>(deserializer: D) -> Result<T, D::Error>
where
    D: Deserializer<'de>,
    T: FromStr<Err = ValueError>,
{
    String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
}

/// A whole number from `MIN` to `MAX`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Count<const MIN: usize, const MAX: usize>(pub usize);

impl<'de, const MIN: usize, const MAX: usize> Deserialize<'de> for Count<MIN, MAX> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        from_text(deserializer)
    }
}

impl<const MIN: usize, const MAX: usize> FromStr for Count<MIN, MAX> {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let fix = format!("give a whole number from {MIN} to {MAX}");
        match usize::try_from(number::parse(text, COUNTS, &fix)?) {
            Ok(count) if (MIN..=MAX).contains(&count) => Ok(Self(count)),
            _ => Err(ValueError::new(format_args!("{} is out of range", quoted(text)), fix)),
        }
    }
}

impl<const MIN: usize, const MAX: usize> JsonSchema for Count<MIN, MAX> {
    fn schema_name() -> Cow<'static, str> {
        format!("Count{MIN}To{MAX}").into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let pattern = number::pattern(COUNTS);
        json_schema!({
            "type": ["integer", "string"], "minimum": MIN, "maximum": MAX, "pattern": pattern,
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Frequency {
    pub hertz: u64,
}

impl Frequency {
    pub(crate) const SLOWEST: Self = Self { hertz: 1_000_000 };
    pub(crate) const FASTEST: Self = Self { hertz: 4_000_000_000 };

    fn schema() -> Schema {
        json_schema!({
            "type": ["integer", "string"],
            "minimum": Self::SLOWEST.hertz,
            "maximum": Self::FASTEST.hertz,
            "pattern": number::pattern(HERTZ),
        })
    }
}

impl FromStr for Frequency {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let (slowest, fastest) = (Self::SLOWEST, Self::FASTEST);
        let fix = format!("give a frequency from {slowest} to {fastest}, such as `125MHz`");
        let frequency = Self { hertz: number::parse(text, HERTZ, &fix)? };
        if !(slowest.hertz..=fastest.hertz).contains(&frequency.hertz) {
            return Err(ValueError::new(format_args!("{frequency} is out of range"), fix));
        }
        Ok(frequency)
    }
}

impl Display for Frequency {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&number::show(self.hertz, HERTZ))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Time {
    Picoseconds(u64),
    Cycles(u64),
}

impl Time {
    /// Rounds up.
    pub fn cycles(self, clock: Frequency) -> u64 {
        match self {
            Self::Cycles(cycles) => cycles,
            Self::Picoseconds(time) => {
                (u128::from(time) * u128::from(clock.hertz)).div_ceil(SECOND.into()) as u64
            }
        }
    }

    fn schema() -> Schema {
        let pattern = number::pattern(&[PICOSECONDS, CYCLES].concat());
        json_schema!({ "type": "string", "pattern": pattern })
    }
}

impl FromStr for Time {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let fix = "give a time in ns, us, ms, s or cycles, such as `250ns`";
        if text.to_lowercase().contains("cycle") {
            number::parse(text, CYCLES, fix).map(Self::Cycles)
        } else {
            number::parse(text, PICOSECONDS, fix).map(Self::Picoseconds)
        }
    }
}

impl Display for Time {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match *self {
            Self::Cycles(cycles) => write!(formatter, "{cycles} cycles"),
            Self::Picoseconds(time) => formatter.write_str(&number::show(time, PICOSECONDS)),
        }
    }
}

/// Gives `serde` a type that has `FromStr` and `Display`.
macro_rules! read_as_text {
    ($($type:ident),+) => {$(
        impl serde::Serialize for $type {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> serde::Deserialize<'de> for $type {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::units::from_text(deserializer)
            }
        }
    )+};
}
pub(crate) use read_as_text;

/// Likewise, and gives `schemars` one that also has `schema()`.
macro_rules! written_as_text {
    ($($type:ident),+) => {$(
        $crate::units::read_as_text!($type);

        impl schemars::JsonSchema for $type {
            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                Self::schema()
            }
        }
    )+};
}
pub(crate) use written_as_text;

written_as_text!(Frequency, Time);
