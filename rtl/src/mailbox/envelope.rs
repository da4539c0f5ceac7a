//! The packet that a message travels in.

// `#[hdl]` has no range patterns.
#![allow(clippy::manual_range_patterns)]

use scivia_hdl::prelude::*;
use scivia_spec::mailbox::MAX_BYTES;
use scivia_spec::packet::command::{MESSAGE16, MESSAGE64, MESSAGE256};

const MOST_WORDS: u64 = MAX_BYTES as u64 / 8;

record! {
    pub(super) struct Packaging { fits: bool, words: Bits<4>, command: Bits<7>, extended: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct Envelope {
    pub bytes: Signal<In, Bits<7>>,
    pub packaging: Signal<Out, Packaging>,
}

/// Chooses the shortest packet that has a payload, and counts an extended header as two more words
/// of that. Combinational.
#[hdl]
impl Logic for Envelope {
    fn update(&mut self) {
        let bytes = self.bytes.val();
        let words = bytes.get_bits::<4>(3).resize::<5>() + bytes.resize::<3>().any();
        self.packaging.next = Packaging {
            fits: words <= MOST_WORDS,
            words: words.resize::<4>(),
            command: match words.to_u64() {
                0 | 1 | 2 | 3 | 4 => MESSAGE16.into(),
                5 | 6 | 7 | 8 | 9 | 10 => MESSAGE64.into(),
                _ => MESSAGE256.into(),
            },
            extended: matches!(words.to_u64(), 3 | 4 | 9 | 10),
        };
    }
}
