//! A recording, and from which step on its outputs count.

use std::fmt::Write;

use scivia_sim::Recording;

pub struct Run {
    pub name: &'static str,
    pub recording: Recording,
    /// From this step on no output may be unknown.
    known_from: usize,
    /// From this one on each must be as it was recorded.
    pub equal_from: usize,
}

/// How far a simulator has come in a run.
#[derive(Debug, PartialEq, Eq)]
pub struct Repeat {
    /// Cycles of `clk` whose outputs were checked.
    pub cycles: u64,
    /// What was wrong in the last.
    pub fault: Option<String>,
}

impl Run {
    /// With a PHY, the first state decides in which cycle a crossing starts to work. So its outputs
    /// are compared only once a second reset has brought a link up.
    pub fn new(name: &'static str, recording: Recording, has_phy: bool) -> Self {
        let Recording { pins, steps, .. } = &recording;
        let next = |from: usize, name: &str, level: u64| {
            let change = pins.iter().position(|pin| pin.name == name).map(|pin| (pin, vec![level]));
            let has_it = |&step: &usize| change.iter().any(|change| steps[step].contains(change));
            (from..steps.len()).find(has_it).unwrap_or(steps.len())
        };
        let reset_ends = next(0, "rst", 0);
        // A transceiver's pins are reset by the first edge of its own clock, which may be slow.
        let user_clocks = pins.iter().filter(|pin| pin.name.ends_with("_tx_user_clk"));
        let known_from = user_clocks.map(|pin| next(0, &pin.name, 1)).fold(reset_ends, usize::max);
        let equal_from = match has_phy {
            true => next(next(reset_ends + 1, "rst", 0), "link0_up", 1),
            false => known_from,
        };
        Self { name, recording, known_from, equal_from }
    }

    /// Whether any step's outputs are held to the recording.
    pub fn compares(&self) -> bool {
        self.equal_from < self.recording.steps.len()
    }

    /// As `bench.v` reads it.
    pub fn text(&self) -> String {
        let mut text = String::new();
        for (step, changes) in self.recording.steps.iter().enumerate() {
            for (pin, words) in changes {
                _ = write!(text, "{pin} ");
                words.iter().rev().for_each(|word| _ = write!(text, "{word:016x}"));
                text.push('\n');
            }
            let checks = 2 * u8::from(step >= self.equal_from) + u8::from(step >= self.known_from);
            _ = writeln!(text, "{} {checks}", self.recording.pins.len());
        }
        text
    }
}

/// Both values are in hexadecimal.
pub fn difference(pin: &str, seen: &str, recorded: &str) -> String {
    format!("`{pin}` is {seen}, and was {recorded} in the recording")
}
