//! What a user may tune, through the environment or `MPIX_Scivia_set`.

use crate::error::{Class, Result};

const PREFIX: &str = "SCIVIA_MPI_";
const NAMES: &str = "eager_limit, rdma_threshold, protocol, credits, pin_limit, spin and stats";
/// A packet has eight bits for the credits that it returns.
pub const MOST_CREDITS: usize = u8::MAX as usize;

/// How a long message goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Protocol {
    R3,
    Rput,
    Rget,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Settings {
    /// The longest message that is sent without asking.
    pub eager_limit: usize,
    /// A rendezvous of fewer bytes uses R3.
    pub rdma_threshold: usize,
    pub protocol: Protocol,
    /// Receive buffers for each new peer.
    pub credits: usize,
    /// The bytes of the program's memory that may be registered at once.
    pub pin_limit: usize,
    /// Vain polls before a wait sleeps.
    pub spin: usize,
    pub stats: bool,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            eager_limit: 8 << 10,
            rdma_threshold: 16 << 10,
            protocol: Protocol::Rput,
            credits: 16,
            pin_limit: 256 << 20,
            spin: 128,
            stats: false,
        }
    }
}

impl Settings {
    pub fn from_environment() -> Result<Self> {
        let mut settings = Self::default();
        for (variable, value) in std::env::vars_os() {
            let (variable, value) = (variable.to_string_lossy(), value.to_string_lossy());
            if let Some(name) = variable.strip_prefix(PREFIX).filter(|_| !value.is_empty()) {
                let named = |error: crate::error::Error| format!("{variable}: {}", error.why);
                settings.set(name, &value).map_err(|error| Class::ARG.because(named(error)))?;
            }
        }
        Ok(settings)
    }

    pub fn set(&mut self, name: &str, value: &str) -> Result {
        let text = value.trim().to_ascii_lowercase();
        let expected = |what: &str| Class::ARG.because(format!("expected {what}, not `{value}`"));
        let bytes = || bytes(&text).ok_or_else(|| expected("a size, such as 4096 or 64KiB"));
        match &*name.to_ascii_lowercase() {
            "eager_limit" => self.eager_limit = bytes()?,
            "rdma_threshold" => self.rdma_threshold = bytes()?,
            "pin_limit" => self.pin_limit = bytes()?,
            "protocol" => {
                self.protocol = match &*text {
                    "r3" => Protocol::R3,
                    "rput" => Protocol::Rput,
                    "rget" => Protocol::Rget,
                    _ => return Err(expected("r3, rput or rget")),
                }
            }
            "credits" => {
                let credits = text.parse().ok().filter(|n| (2..=MOST_CREDITS).contains(n));
                self.credits = credits.ok_or_else(|| expected(&format!("2 to {MOST_CREDITS}")))?;
            }
            "spin" => self.spin = text.parse().map_err(|_| expected("a number of polls"))?,
            "stats" => {
                self.stats = match &*text {
                    "1" | "true" | "yes" | "on" => true,
                    "0" | "false" | "no" | "off" => false,
                    _ => return Err(expected("0 or 1")),
                }
            }
            _ => {
                return Err(
                    Class::ARG.because(format!("there is no such setting; there are {NAMES}"))
                );
            }
        }
        Ok(())
    }
}

/// As in a configuration, `k`, `kb` and `kib` all mean 1,024.
fn bytes(text: &str) -> Option<usize> {
    let (number, unit) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let power = match unit.trim() {
        "" | "b" => 0,
        "k" | "kb" | "kib" => 10,
        "m" | "mb" | "mib" => 20,
        "g" | "gb" | "gib" => 30,
        _ => return None,
    };
    number.parse::<usize>().ok()?.checked_mul(1 << power)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_size_is_read_however_it_is_typed() {
        for text in ["65536", "64K", "64 KiB", " 64kb\r", "65536B"] {
            let mut settings = Settings::default();
            settings.set("EAGER_LIMIT", text).unwrap();
            assert_eq!(settings.eager_limit, 65536, "{text}");
        }
    }

    #[test]
    fn a_mistake_is_refused_and_changes_nothing() {
        let mistakes = [
            ("eager_limit", "-1"),
            ("eager_limit", "1.5K"),
            ("pin_limit", "99999999999999G"),
            ("credits", "1"),
            ("credits", "256"),
            ("protocol", "eager"),
            ("eagerlimit", "1"),
        ];
        for (name, value) in mistakes {
            let mut settings = Settings::default();
            assert_eq!(settings.set(name, value).unwrap_err().class, Class::ARG);
            assert_eq!(settings, Settings::default());
        }
    }
}
