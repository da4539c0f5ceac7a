//! Remembers the flows whose last packet was refused.

use scivia_hdl::prelude::*;

use crate::link::ports::FLOW_BITS;

#[derive(LogicBlock, Default)]
pub(super) struct Refusals {
    pub clock: Signal<In, Domain>,
    pub source: Signal<In, Bits<16>>,
    pub was_refused: Signal<Out, bool>,
    /// The packet of the last cycle's `source` has been answered, and whether with busy.
    pub decided: Signal<In, bool>,
    pub busy: Signal<In, bool>,
    refused: LutRam<bool, FLOW_BITS>,
    flow: Reg<Bits<FLOW_BITS>>,
    cleared: Reg<bool>,
    _last_flow: u64,
}

impl Refusals {
    pub(super) fn new(nodes: usize) -> Self {
        let flows = nodes.next_power_of_two().min(1 << FLOW_BITS);
        Self {
            refused: LutRam::new(flows),
            flow: Reg::default().narrow(clog2(flows)),
            _last_flow: flows as u64 - 1,
            ..Self::default()
        }
    }
}

/// After reset it clears a flow in each cycle, which is over long before a ring can start.
#[hdl]
impl Logic for Refusals {
    fn update(&mut self) {
        dff_setup!(self, clock, flow, cleared);
        clock!(self, clock, refused);
        let flow = self.flow.q.val();
        let cleared = self.cleared.q.val();
        let arriving = self.source.val().resize::<FLOW_BITS>();
        self.refused.read_address.next = arriving;
        self.was_refused.next = self.refused.read_data.val();

        self.flow.d.next = if cleared { arriving } else { flow + 1 };
        self.cleared.d.next = cleared | (flow == self._last_flow);
        self.refused.write_enable.next = self.decided.val() | !cleared;
        self.refused.write_address.next = flow;
        self.refused.write_data.next = self.busy.val() & cleared;
    }
}
