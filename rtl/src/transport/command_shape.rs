//! Decodes a command.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command::{self, DATA_SIZES, EXTENDED_BYTES};

use super::format::Kind;
use crate::Params;

#[derive(LogicBlock, Default)]
pub(crate) struct CommandShape {
    pub command: Signal<In, Bits<7>>,
    pub extended: Signal<In, bool>,
    pub kind: Signal<Out, Kind>,
    pub payload_words: Signal<Out, Bits<6>>,
    _has_steps: bool,
}

impl CommandShape {
    /// With coherence a step counts as a read, since its target tells a repeat by the ticket.
    pub(super) fn new(params: &Params) -> Self {
        Self { _has_steps: params.coherence().is_some(), ..Self::default() }
    }
}

/// Gives a command's kind and the length of its payload. An unassigned code counts as a write.
#[hdl]
impl Logic for CommandShape {
    fn update(&mut self) {
        let code = self.command.val();
        let group = code.get_bits::<3>(4);
        let is_readsb = group == command::READSB >> 4;
        let is_lock = group == command::LOCKSB >> 4;
        self.kind.next = if is_readsb | (code == command::NREAD) {
            Kind::Read
        } else if is_lock {
            Kind::Lock
        } else {
            Kind::Write
        };
        if self._has_steps & ((code >> 2) == command::CSTEP >> 2) {
            self.kind.next = Kind::Read;
        }

        let size: Bits<2> = if is_readsb {
            0.into()
        } else if is_lock | (group == command::WRITESB >> 4) {
            1.into()
        } else {
            code.resize::<2>()
        };
        // A table of sums is smaller and faster than an adder.
        let extended = self.extended.val();
        self.payload_words.next = match concat::<3>((size, extended)).to_u64() {
            0 => payload_words(0, false),
            1 => payload_words(0, true),
            2 => payload_words(1, false),
            3 => payload_words(1, true),
            4 => payload_words(2, false),
            5 => payload_words(2, true),
            6 => payload_words(3, false),
            _ => payload_words(3, true),
        };
    }
}

fn payload_words(size: usize, extended: bool) -> Bits<6> {
    bits(((DATA_SIZES[size] + usize::from(extended) * EXTENDED_BYTES) / 8) as u64)
}
