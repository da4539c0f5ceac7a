//! The nodes that this one has known since its reset.

use scivia_hdl::prelude::*;

use crate::coherence::records::Id;

#[derive(LogicBlock, Default)]
pub(super) struct Acquaintances {
    pub clock: Signal<In, Domain>,
    pub is_ready: Signal<Out, bool>,
    pub caller: Signal<In, Id>,
    pub is_known: Signal<Out, bool>,
    /// The caller's roll call is answered.
    pub greets: Signal<In, bool>,
    /// Both stay for two cycles at least.
    pub has_met: Signal<In, bool>,
    pub met: Signal<In, Id>,
    known: LutRam<bool, 12>,
    cleared: Reg<Id>,
    ready: Reg<bool>,
    _last: u64,
}

impl Acquaintances {
    pub fn new(nodes: usize) -> Self {
        Self {
            known: LutRam::new(nodes),
            cleared: Reg::default().narrow(clog2(nodes)),
            _last: nodes as u64 - 1,
            ..Self::default()
        }
    }
}

/// Knows a node that has made its roll call here, that was running before this one's, or whose line
/// this node's cache has joined. It forgets one a cycle after reset.
#[hdl]
impl Logic for Acquaintances {
    fn update(&mut self) {
        dff_setup!(self, clock, cleared, ready);
        clock!(self, clock, known);
        let ready = self.ready.q.val();
        let cleared = self.cleared.q.val();
        if !ready {
            self.cleared.d.next = cleared + 1;
            self.ready.d.next = cleared == self._last;
        }
        self.is_ready.next = ready;
        self.known.read_address.next = self.caller.val();
        self.is_known.next = self.known.read_data.val();
        self.known.write_enable.next = !ready | self.greets.val() | self.has_met.val();
        self.known.write_address.next = if !ready {
            cleared
        } else if self.greets.val() {
            self.caller.val()
        } else {
            self.met.val()
        };
        self.known.write_data.next = ready;
    }
}
