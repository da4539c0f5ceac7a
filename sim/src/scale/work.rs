//! The operations that a problem of size *n* takes.

use std::fmt;
use std::str::FromStr;

/// `factor` · *n* ^ `power`, and perhaps times log₂ *n*.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Work {
    pub(super) factor: f64,
    pub(super) power: f64,
    pub(super) has_log: bool,
}

impl Work {
    pub fn of(self, size: u64) -> f64 {
        let log = if self.has_log { (size.max(2) as f64).log2() } else { 1.0 };
        self.factor * (size as f64).powf(self.power) * log
    }
}

impl FromStr for Work {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase().replace("**", "^").replace([' ', '*', '(', ')'], "");
        let logless = ["logn", "log2n"].into_iter().find_map(|log| text.strip_suffix(log));
        let number = |text: &str| text.parse().ok().filter(|&it: &f64| it > 0.0 && it.is_finite());
        let parse = || {
            let (factor, power) = logless.unwrap_or(&text).split_once('n')?;
            let factor = if factor.is_empty() { 1.0 } else { number(factor)? };
            let power = if power.is_empty() { 1.0 } else { number(power.strip_prefix('^')?)? };
            (power <= 8.0).then_some(Self { factor, power, has_log: logless.is_some() })
        };
        parse().ok_or("write it as n, 2n^3, 0.5 n^1.5 or 5n log n, with a power of at most 8")
    }
}

impl fmt::Display for Work {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let unless_one =
            |lead, number: f64| if number == 1.0 { "".into() } else { format!("{lead}{number}") };
        let log = if self.has_log { " log n" } else { "" };
        write!(out, "{}n{}{log}", unless_one("", self.factor), unless_one("^", self.power))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_read_however_it_is_typed_and_prints_as_it_is_read() {
        for (text, at_8) in
            [("n", 8.0), ("2 * N**3", 1024.0), ("5n log2(n)", 120.0), ("1e3n^2", 64e3)]
        {
            let work: Work = text.parse().unwrap();
            assert_eq!((work.of(8), work.to_string().parse()), (at_8, Ok(work)), "{text}");
        }
        for text in ["", "3", "log n", "0n", "n^-1", "n2", "n^2+n", "n^99", "nan n"] {
            assert!(text.parse::<Work>().is_err(), "{text}");
        }
    }
}
