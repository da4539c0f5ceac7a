//! One coordinate of the destination that the sweep is at.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Axis {
    pub clock: Signal<In, Domain>,
    pub steps: Signal<In, bool>,
    pub wraps: Signal<Out, bool>,
    /// The sweep is at this node itself.
    pub is_here: Signal<In, bool>,
    /// The coordinate is not this node's.
    pub differs: Signal<Out, bool>,
    /// It is the downstream neighbour's.
    pub is_next: Signal<Out, bool>,
    at: Reg<Bits<12>>,
    own: Reg<Bits<12>>,
    neighbour: Reg<Bits<12>>,
    _last: u64,
}

impl Axis {
    pub fn new(length: usize) -> Self {
        let coordinate = || Reg::default().narrow(clog2(length));
        Self {
            at: coordinate(),
            own: coordinate(),
            neighbour: coordinate(),
            _last: length as u64 - 1,
            ..Self::default()
        }
    }
}

/// Counts along with the sweep, and notes the node's own coordinate as the sweep passes it, so that
/// nothing divides the node's id. Its comparisons hold from then on.
#[hdl]
impl Logic for Axis {
    fn update(&mut self) {
        dff_setup!(self, clock, at, own, neighbour);
        let at = self.at.q.val();
        let is_last = at == self._last;
        let following = if is_last { bits::<12>(0) } else { at + 1 };
        if self.steps.val() {
            self.at.d.next = following;
        }
        if self.is_here.val() {
            self.own.d.next = at;
            self.neighbour.d.next = following;
        }
        self.wraps.next = self.steps.val() & is_last;
        self.differs.next = at != self.own.q.val();
        self.is_next.next = at == self.neighbour.q.val();
    }
}
