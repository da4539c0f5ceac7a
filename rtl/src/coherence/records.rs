//! What the coherent blocks tell each other.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::{self, Config};
use scivia_spec::registers;

use crate::Params;

pub(super) type Id = Bits<12>;
pub(super) type Slot = Bits<12>;

/// The words of a line.
pub(super) const WORDS: usize = (coherence::LINE_BYTES / 8) as usize;

/// The bits that ids and lines have in a design. Synthesis keeps no others.
#[derive(Clone, Copy)]
pub(super) struct Sizes {
    pub config: Config,
    pub nodes: usize,
    pub id_mask: u64,
    pub line_mask: u64,
}

impl Sizes {
    pub fn new(params: &Params) -> Self {
        let config = params.coherence().expect("the design is coherent");
        let mask = |count: usize| count.next_power_of_two() as u64 - 1;
        Self {
            config,
            nodes: params.nodes,
            id_mask: mask(params.nodes),
            line_mask: mask(config.lines()),
        }
    }
}

states! {
    /// In the order of the table's first columns.
    pub(crate) enum Want { Load, Store, Evict }
}

record! {
    pub(crate) struct Line: Bits<32> = registers::cache_tag { home: Bits<12>, line: Bits<16> }

    /// A line's place in its list.
    pub(super) struct Links: Bits<32> = registers::cache_entry {
        state: Bits<5>,
        back: Bits<12>,
        forw: Bits<12>,
    }

    /// A slot of the cache. The flags follow from the state, and are kept so that a hit is known sooner.
    pub(super) struct Entry { is_readable: bool, is_writable: bool, links: Links, tag: Line }

    /// A line of the directory.
    pub(super) struct Headship: Bits<14> = registers::home_entry { state: Bits<2>, head: Bits<12> }

    pub(super) struct Offset: Bits<48> = coherence::offset {
        step: Bits<4>,
        pointer: Bits<12>,
        home: Bits<12>,
        line: Bits<16>,
    }

    pub(super) struct Answer: Bits<15> = coherence::answer { pointer: Bits<12>, verdict: Bits<3> }

    /// How a step ended. The answer counts only with status 0.
    pub(super) struct Ending { status: Bits<4>, answer: Answer }

    /// A step to send.
    pub(super) struct Errand {
        target: Bits<12>,
        offset: Offset,
        /// The last step was refused, so the wait goes on.
        is_retry: bool,
    }

    /// A step that has come.
    pub(super) struct Asked {
        sender: Bits<12>,
        offset: Offset,
        /// It came before, and only its line is wanted again.
        is_recall: bool,
    }

    pub(crate) struct Access {
        tag: Line,
        word: Bits<3>,
        want: Want,
        /// If it misses, other nodes must then leave it the line for a while.
        holds: bool,
    }

    pub(crate) struct Write { strobes: Bits<8>, data: Bits<64> }
}
