//! An FPGA, by the number under which it is ordered.

use std::{fmt, str::FromStr};

use scivia_rtl::self_test::Family;

use crate::units::read_as_text;
use crate::{units::ValueError, wording::quoted};

/// An ECP5's name with each speed grade, and nextpnr's flag for it.
macro_rules! dice {
    ($($name:literal $flag:literal),+) => {
        &[$(([concat!($name, "-6"), concat!($name, "-7"), concat!($name, "-8")], $flag)),+]
    };
}

const DICE: &[([&str; 3], &str)] = dice![
    "LFE5U-12F" "--12k", "LFE5U-25F" "--25k", "LFE5U-45F" "--45k", "LFE5U-85F" "--85k",
    "LFE5UM-25F" "--um-25k", "LFE5UM-45F" "--um-45k", "LFE5UM-85F" "--um-85k",
    "LFE5UM5G-25F" "--um5g-25k", "LFE5UM5G-45F" "--um5g-45k", "LFE5UM5G-85F" "--um5g-85k"
];
/// In a part number, and to nextpnr.
const PACKAGES: [(&str, &str); 6] = [
    ("TG144", "TQFP144"),
    ("BG256", "CABGA256"),
    ("MG285", "CSFBGA285"),
    ("BG381", "CABGA381"),
    ("BG554", "CABGA554"),
    ("BG756", "CABGA756"),
];

#[derive(Clone, Debug)]
pub(crate) struct Part {
    number: String,
    /// None for a Xilinx part.
    pub ecp5: Option<Ecp5>,
}

read_as_text!(Part);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ecp5 {
    /// With its speed grade: `LFE5U-45F-6`.
    pub device: &'static str,
    pub flag: &'static str,
    pub package: &'static str,
}

impl Part {
    pub fn family(&self) -> Family {
        if self.ecp5.is_some() { Family::Ecp5 } else { Family::Xilinx7 }
    }
}

impl Ecp5 {
    fn parse(number: &str) -> Option<Self> {
        let mut devices = DICE.iter().flat_map(|(grades, flag)| grades.map(|name| (name, *flag)));
        let (device, flag) = devices.find(|(device, _)| number.starts_with(device))?;
        let rest = &number[device.len()..];
        let code = rest.strip_suffix(['C', 'I']).unwrap_or(rest);
        let (_, package) = PACKAGES.into_iter().find(|(known, _)| *known == code)?;
        let has_grade = !device.contains("5G") || device.ends_with('8');
        has_grade.then_some(Self { device, flag, package })
    }

    pub fn nextpnr_flags(&self) -> [&'static str; 5] {
        [self.flag, "--package", self.package, "--speed", &self.device[self.device.len() - 1..]]
    }
}

/// Vivado spells a part in lower case, but for the letters of its speed grade.
fn xilinx7(number: &str) -> Option<String> {
    let (device, grade) = number.rsplit_once('-')?;
    let is_plain = |text: &str| text.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
    let is_grade = grade.starts_with(['1', '2', '3']) && grade.len() <= 3;
    (device.starts_with("XC7") && is_plain(number) && is_grade)
        .then(|| format!("{}-{grade}", device.to_ascii_lowercase()))
}

impl FromStr for Part {
    type Err = ValueError;

    fn from_str(text: &str) -> Result<Self, ValueError> {
        let number = text.to_ascii_uppercase();
        if let Some(ecp5) = Ecp5::parse(&number) {
            return Ok(Self { number, ecp5: Some(ecp5) });
        }
        xilinx7(&number).map(|number| Self { number, ecp5: None }).ok_or_else(|| {
            ValueError::new(
                format_args!("{} is no ECP5 or Xilinx 7-series part", quoted(text)),
                "give its whole number, with package and speed grade, such as \
                 `LFE5U-45F-6BG381C` or `xc7a100tcsg324-1`",
            )
        })
    }
}

impl fmt::Display for Part {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.pad(&self.number)
    }
}
