//! Evicts every line of the cache.

use scivia_hdl::prelude::*;

use super::ports::CacheClient;
use super::records::{Access, Line, Want, Write};

#[derive(LogicBlock, Default)]
pub(super) struct Flusher {
    pub clock: Signal<In, Domain>,
    pub starts: Signal<In, bool>,
    pub busy: Signal<Out, bool>,
    pub cache: CacheClient,
    flushing: Reg<bool>,
    slot: Reg<Bits<16>>,
    _last: u64,
}

impl Flusher {
    pub fn new(lines: usize) -> Self {
        Self {
            slot: Reg::default().narrow(clog2(lines)),
            _last: lines as u64 - 1,
            ..Self::default()
        }
    }
}

/// Takes its turn among the other clients, a slot at a time. Node 0's first lines have the slots in order.
#[hdl]
impl Logic for Flusher {
    fn update(&mut self) {
        dff_setup!(self, clock, flushing, slot);
        let slot = self.slot.q.val();
        self.busy.next = self.flushing.q.val();
        self.cache.asks.next = self.flushing.q.val();
        self.cache.access.next = Access {
            tag: Line { home: 0.into(), line: slot },
            want: Want::Evict,
            ..Access::default()
        };
        self.cache.reads.next = false;
        self.cache.write.next = Write::default();
        self.cache.leaves.next = true;
        if self.starts.val() {
            self.flushing.d.next = true;
        } else if self.cache.granted.val() | self.cache.fails.val() {
            self.flushing.d.next = slot != self._last;
            self.slot.d.next = slot + 1;
        }
    }
}
