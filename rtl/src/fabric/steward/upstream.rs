//! The id of the node that a probe tells.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Upstream {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub id: Signal<Out, Bits<16>>,
    pub known: Signal<Out, bool>,
    started: Reg<bool>,
    settled: Reg<bool>,
    found: Reg<bool>,
    /// Ends as the node's id with its last coordinate taken away.
    rest: DataReg<Bits<16>>,
    is_first: DataReg<bool>,
    neighbour: DataReg<Bits<16>>,
    /// How far ids lie apart along the last axis but one, and along the last.
    _stride: u64,
    _plane: u64,
}

impl Upstream {
    /// For a torus with at least two axes.
    pub fn new(axes: &[usize]) -> Self {
        let ids = |count: usize| axes[..count].iter().product::<usize>();
        let id = || DataReg::default().narrow(clog2(ids(axes.len())));
        Self {
            rest: id(),
            neighbour: id(),
            _stride: ids(axes.len() - 2) as u64,
            _plane: ids(axes.len() - 1) as u64,
            ..Self::default()
        }
    }
}

/// Finds the node before this one on its ring of the last dimension but one. After reset that takes
/// a cycle for each step along the last axis.
#[hdl]
impl Logic for Upstream {
    fn update(&mut self) {
        dff_setup!(self, clock, started, settled, found, rest, is_first, neighbour);
        let rest = self.rest.q.val();
        self.started.d.next = true;
        if !self.started.q.val() {
            self.rest.d.next = self.node_id.val();
        } else if rest >= self._plane {
            self.rest.d.next = rest - self._plane;
        } else {
            self.settled.d.next = true;
        }
        self.found.d.next = self.settled.q.val();
        self.is_first.d.next = rest < self._stride;
        let wrap = if self.is_first.q.val() { bits::<16>(self._plane) } else { bits::<16>(0) };
        self.neighbour.d.next = self.node_id.val() + (wrap - self._stride);
        self.id.next = self.neighbour.q.val();
        self.known.next = self.found.q.val();
    }
}
