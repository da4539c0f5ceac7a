//! Follows each flow's sequence numbers, in the requests that leave their own node.

use std::collections::BTreeMap;

use scivia_spec::packet::{FIRST_RESERVED_ID, command, header};
use scivia_spec::transport::{WINDOW, control};
use serde::Serialize;

/// How often the transport's sequence numbers came round. Opening a flow again is no wrap.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Wraps {
    /// Over all flows.
    pub total: u64,
    /// On one flow.
    pub most: u64,
    /// The numbers that the busiest flow has used.
    pub numbers: u64,
}

#[derive(Default)]
pub(super) struct Numbers {
    /// By source, target and lane.
    flows: BTreeMap<[u64; 3], Flow>,
}

#[derive(Default)]
struct Flow {
    /// The newest number since it was opened.
    newest: Option<u64>,
    wraps: u64,
    numbers: u64,
}

impl Numbers {
    /// Takes the first word of a packet that leaves `node`.
    pub fn see(&mut self, node: usize, word: u64) {
        let [source, target, code] =
            [header::SOURCE, header::TARGET, header::COMMAND].map(|field| field.get(word));
        let is_request = target < FIRST_RESERVED_ID && !command::is_response(code);
        if source != node as u64 || !is_request || code == command::PROBE {
            return;
        }
        let key = [source, target, control::LANE.get(word)];
        if code == command::OPEN {
            self.flows.entry(key).or_default().newest = None;
        } else if let Some(flow) = self.flows.get_mut(&key) {
            let number = control::SEQUENCE.get(word);
            let newest = flow.newest.get_or_insert(number);
            // Anything further off is a resend, or a damaged packet that is passing by.
            let step = number.wrapping_sub(*newest) & control::SEQUENCE.max();
            if step <= 2 * WINDOW {
                flow.numbers += step;
                flow.wraps += u64::from(number < *newest);
                *newest = number;
            }
        }
    }

    pub fn wraps(&self) -> Wraps {
        let counts = self.flows.values().map(|flow| flow.wraps);
        let numbers = self.flows.values().map(|flow| flow.numbers).max().unwrap_or(0);
        Wraps { total: counts.clone().sum(), most: counts.max().unwrap_or(0), numbers }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TOP: u64 = control::SEQUENCE.max();

    /// Each packet is a command and a number, from node 1. `node` is where they are seen.
    fn wraps(node: usize, packets: impl IntoIterator<Item = (u64, u64)>) -> u64 {
        let mut numbers = Numbers::default();
        for (code, number) in [(command::OPEN, 0)].into_iter().chain(packets) {
            numbers.see(node, header::SOURCE.put(1) | header::COMMAND.put(code) | number & TOP);
        }
        numbers.wraps().most
    }

    fn writes(numbers: impl IntoIterator<Item = u64>) -> impl Iterator<Item = (u64, u64)> {
        numbers.into_iter().map(|number| (command::NWRITE16, number))
    }

    #[test]
    fn each_time_round_counts_once_and_only_at_the_source() {
        assert_eq!(wraps(1, writes(0..=TOP)), 0);
        assert_eq!(wraps(1, writes(0..3 * TOP + 4)), 3);
        assert_eq!(wraps(2, writes(0..3 * TOP + 4)), 0);
    }

    #[test]
    fn resends_and_fresh_starts_are_no_wraps() {
        assert_eq!(wraps(1, writes([TOP - 1, TOP, 0, 1, TOP - 1, TOP, 0, 1, 2])), 1);
        assert_eq!(wraps(1, writes([TOP]).chain([(command::OPEN, 0)]).chain(writes(0..9))), 0);
    }
}
