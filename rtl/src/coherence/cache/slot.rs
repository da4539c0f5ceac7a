//! Finds a line's one place in the cache.

use scivia_hdl::prelude::*;

use crate::coherence::records::{Line, Slot};

#[derive(LogicBlock, Default)]
pub(super) struct SlotHash {
    pub tag: Signal<In, Line>,
    pub slot: Signal<Out, Slot>,
    _bits: usize,
}

impl SlotHash {
    pub fn new(cache_lines: usize) -> Self {
        Self { _bits: clog2(cache_lines), ..Self::default() }
    }
}

/// `scivia_spec::coherence::Config::slot`.
#[hdl]
impl Logic for SlotHash {
    fn update(&mut self) {
        let tag = self.tag.val();
        self.slot.next = 0.into();
        for i in 0..self._bits {
            let bit = tag.line.get_bit(i) ^ tag.home.get_bit(self._bits - 1 - i);
            self.slot.next = self.slot.val().replace_bit(i, bit);
        }
    }
}
