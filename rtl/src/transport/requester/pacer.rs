//! Keeps sequence numbers from coming round within a packet's life.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Pacer {
    pub clock: Signal<In, Domain>,
    pub granted: Signal<In, bool>,
    /// A reservation may be taken.
    pub open: Signal<Out, bool>,
    count: Reg<Bits<32>>,
    closed: Reg<bool>,
    _almost: u64,
}

impl Pacer {
    pub(super) fn new(spacing: u64) -> Self {
        // From taking a reservation to granting it, at the least.
        const GRANT_CYCLES: u64 = 2;
        Self {
            count: Reg::default().narrow(clog2(spacing as usize)),
            _almost: spacing - GRANT_CYCLES - 2,
            ..Self::default()
        }
    }
}

/// Spaces the grants, each of which is good for one sequence number. It is closed for ALMOST + 1
/// cycles after each.
#[hdl]
impl Logic for Pacer {
    fn update(&mut self) {
        dff_setup!(self, clock, count, closed);
        let closed = self.closed.q.val();
        self.count.d.next = if closed { self.count.q.val() + 1 } else { 0.into() };
        self.closed.d.next = self.granted.val() | (closed & (self.count.q.val() != self._almost));
        self.open.next = !closed;
    }
}
