//! The rogue's end of a VIA connection.

use scivia_host::Vi;
use scivia_sim::Buffer;
use scivia_spec::descriptor::place;
use scivia_spec::packet::Packet;
use scivia_spec::packet::command::{DATA_SIZES, MESSAGE00};
use scivia_spec::via::offset;
use scivia_spec::via::operation::{ANSWER, PROBE, READ, SEND, WRITE};

use super::dice::Dice;
use super::forger::Draft;

/// Makes packets that follow on from each other, so that the victim's VI takes them.
pub(super) struct Conversation {
    pub vi: Vi,
    number: u64,
    messages: Thread,
    answers: Thread,
    /// Bytes that the victim has asked to read, and has not been sent.
    owed: Option<u64>,
}

#[derive(Default)]
struct Thread {
    sequence: u64,
    /// The operation of a message that has not ended.
    midway: Option<u64>,
}

impl Conversation {
    /// Both ends have the same context, and the connection has this number.
    pub fn new(vi: Vi, number: u16) -> Self {
        let (messages, answers) = Default::default();
        Self { vi, number: number.into(), messages, answers, owed: None }
    }

    pub fn hear(&mut self, packet: &Packet) {
        let is_read = offset::VI.get(packet.offset) == u64::from(self.vi.index())
            && offset::OPERATION.get(packet.offset) == READ;
        if let Some([.., a, b, c, d, _, _, _, _]) = packet.extended.filter(|_| is_read) {
            self.owed = Some(u32::from_le_bytes([a, b, c, d]).into());
        }
    }

    /// An RDMA aims at `target`.
    pub fn next(&mut self, dice: &mut Dice, target: Buffer) -> Draft {
        let fresh = dice.pick(&[SEND, SEND, SEND, WRITE, WRITE, WRITE, READ, PROBE]);
        let thread = if self.owed.is_some() { &mut self.answers } else { &mut self.messages };
        let first = thread.midway.is_none();
        let operation = if self.owed.is_some() { ANSWER } else { thread.midway.unwrap_or(fresh) };

        let size = if matches!(operation, READ | PROBE) { 0 } else { dice.index(4) };
        let mut bytes = dice.up_to(DATA_SIZES[size] as u64);
        let (mut size, mut last) = (size, dice.chance(60) || matches!(operation, READ | PROBE));
        if let Some(owed) = self.owed {
            (size, bytes, last) = (3, owed.min(256), owed <= 256);
            self.owed = (!last).then_some(owed - bytes);
        }
        let lane = dice.up_to((DATA_SIZES[size] as u64 - bytes).min(7));
        let immediate = last && matches!(operation, SEND | WRITE) && dice.chance(20);
        let offset = offset::VI.put(self.vi.index().into())
            | offset::CONNECTION.put(self.number)
            | offset::SEQUENCE.put(thread.sequence & offset::SEQUENCE.max())
            | offset::FIRST.put(first.into())
            | offset::LAST.put(last.into())
            | offset::IMMEDIATE.put(immediate.into())
            | offset::OPERATION.put(operation)
            | offset::LANE.put(lane)
            | offset::BYTES.put(bytes);
        thread.sequence += u64::from(operation != PROBE);
        thread.midway = (!last).then_some(operation);

        let place =
            place::HANDLE.put(target.handle.0.into()) | target.address & place::ADDRESS.max();
        let is_extended = operation == READ || immediate || operation == WRITE && first;
        let extension = is_extended.then_some([place, target.length as u64]);
        Draft { command: MESSAGE00 + size as u64, offset, extension }
    }
}
