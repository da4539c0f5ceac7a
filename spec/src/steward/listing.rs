//! How a trace shows a steward's packet.

use std::fmt;

use super::{LONG_DWORDS, StepKind, heading, neighbour, step};
use crate::packet::{Packet, command};

/// Writes what a probe tells, or an errand's values and the steps that it has yet to take.
pub(crate) fn list(f: &mut fmt::Formatter, packet: &Packet) -> fmt::Result {
    if packet.command == command::NEIGHBOUR {
        let control = packet.control.into();
        let verb = if neighbour::CONFIRMS.is_set(control) { "confirms" } else { "tells" };
        let state = if neighbour::DOWN.is_set(control) { "down" } else { "up" };
        return write!(f, " {verb} {state} number={}", neighbour::NUMBER.get(control));
    }
    let bytes = [&packet.offset.to_be_bytes()[2..], &packet.data].concat();
    let whole = bytes.as_chunks().0.iter().map(|&dword| u32::from_be_bytes(dword).into());
    let dwords: Vec<u64> = whole.take(packet.data.len().clamp(4, 4 * LONG_DWORDS) / 4).collect();
    write!(f, " tag={:04x}", heading::TAG.get(dwords[0]))?;
    let values = dwords[1..].iter().take(heading::VALUES.get(dwords[0]) as usize);
    write!(f, " values={:x?}:", values.collect::<Vec<_>>())?;
    let mut rest = dwords.iter().skip(heading::CURSOR.get(dwords[0]) as usize);
    while let Some(&word) = rest.next() {
        let (count, place) = (step::COUNT.get(word), step::PLACE.get(word));
        match StepKind::from_code(step::KIND.get(word)) {
            Some(StepKind::Hop) => write!(f, " hop(link{count}, {place})")?,
            Some(StepKind::Read) => write!(f, " read({place:#x}, {count})")?,
            Some(StepKind::Write) => {
                let values: Vec<_> = rest.by_ref().take(count as usize).collect();
                write!(f, " write({place:#x}, {values:x?})")?;
            }
            Some(StepKind::Deliver) => return f.write_str(" deliver"),
            Some(StepKind::Drop) | None => break,
        }
    }
    f.write_str(" drop")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::steward::Errand;

    fn shown(dwords: &[u32]) -> String {
        let pairs = dwords.chunks(2).map(|pair| u64::from(pair[0]) << 32 | u64::from(pair[1]));
        let words: Vec<_> = [0x0002_007A_0001_0000].into_iter().chain(pairs).chain([0]).collect();
        Packet::decode(&words).unwrap().to_string()
    }

    #[test]
    fn an_errand_shows_its_values_and_its_steps() {
        let mut errand = Errand::new(0x1F);
        errand.carry(0xA).write(0x604, 0x10).write(0x604, 2).read(0x600).hop(1, 12);
        let steps = "write(0x604, [10, 2]) read(0x600, 1) hop(link1, 12) deliver";
        let line = format!("errand64 1->2 tag=001f values=[a]: {steps}");
        assert_eq!(shown(&errand.encode().unwrap()), line);
    }

    #[test]
    fn a_malformed_errand_shows_that_it_will_be_dropped() {
        assert_eq!(shown(&[0; 16]), "errand64 1->2 tag=0000 values=[]: drop");
        assert!(shown(&[!0; 16]).ends_with("ffffffff]: drop"));
    }

    #[test]
    fn a_probe_shows_what_it_tells() {
        let probe = Packet { command: command::NEIGHBOUR, control: 0x13, ..Packet::default() };
        assert_eq!(probe.to_string(), "neighbour 0->0 tells down number=3");
    }
}
