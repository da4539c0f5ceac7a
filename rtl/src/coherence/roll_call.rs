//! Finds out, after a reset, whether others may still hold this node's lines.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::{self, Step};

use super::records::{Errand, Id, Offset};
use crate::Params;
use crate::transport::HostList;

states! { enum Call { Pausing, Choosing, Calling, Awaiting, Advancing, Over } }

#[derive(LogicBlock, Default)]
pub(super) struct RollCall {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// The directory has been cleared.
    pub may_start: Signal<In, bool>,
    pub sends: Signal<Out, bool>,
    pub errand: Signal<Out, Errand>,
    pub hears: Signal<In, bool>,
    pub status: Signal<In, Bits<4>>,
    pub is_over: Signal<Out, bool>,
    /// It has called everybody, and nobody has answered yet.
    pub is_alone: Signal<Out, bool>,
    pub was_reset: Signal<Out, bool>,
    pub forgets: Signal<In, bool>,
    hosts: HostList,
    call: Reg<Call>,
    peer: Reg<Id>,
    /// Where the last round starts: at the first peer that answered.
    first: DataReg<Id>,
    answered: Reg<bool>,
    alone: Reg<bool>,
    known: Reg<bool>,
    _last: u64,
    _id_mask: u64,
}

impl RollCall {
    pub fn new(params: &Params) -> Self {
        Self {
            hosts: HostList::new(params),
            peer: Reg::default().narrow(clog2(params.nodes)),
            _id_mask: (1 << clog2(params.nodes)) - 1,
            _last: params.nodes as u64 - 1,
            ..Self::default()
        }
    }
}

/// Calls the other hosts in turn, for one whole round from the first that answers, since the rings may
/// have been down before. A directory that starts empty while its lines are cached would give out
/// stale data, and a node cannot tell that from power-on.
#[hdl]
impl Logic for RollCall {
    fn update(&mut self) {
        dff_setup!(self, clock, call, peer, first, answered, alone, known);
        let call = self.call.q.val();
        let peer = self.peer.q.val();
        let answered = self.answered.q.val();
        let knows_us = self.status.val() == coherence::LOST;
        self.hosts.peer.next = peer.resize::<16>();
        self.sends.next = call == Call::Calling;
        self.errand.next = Errand {
            target: peer,
            offset: Offset { step: (Step::RollCall as u64).into(), ..Offset::default() },
            is_retry: false,
        };
        self.is_over.next = call == Call::Over;
        self.is_alone.next = self.alone.q.val();
        self.was_reset.next = self.known.q.val();
        if self.forgets.val() {
            self.known.d.next = false;
        }

        if !answered {
            self.first.d.next = peer;
        }

        match call {
            Call::Pausing => {
                if self.may_start.val() {
                    self.call.d.next = Call::Choosing;
                }
            }
            Call::Choosing => {
                let is_other =
                    !self.hosts.absent.val() & (peer != self.node_id.val().resize::<12>());
                self.call.d.next = if is_other { Call::Calling } else { Call::Advancing };
            }
            Call::Calling => self.call.d.next = Call::Awaiting,
            Call::Awaiting => {
                if self.hears.val() {
                    self.call.d.next = Call::Advancing;
                    self.answered.d.next = answered | knows_us | !self.status.val().any();
                    self.known.d.next = self.known.q.val() | knows_us;
                }
            }
            Call::Advancing => {
                let is_last = peer == self._last;
                let following: Id = if is_last { 0.into() } else { peer + 1 };
                let is_round = answered & (following == (self.first.q.val() & self._id_mask));
                self.peer.d.next = following;
                self.alone.d.next = !answered & (is_last | self.alone.q.val());
                self.call.d.next = if is_round { Call::Over } else { Call::Choosing };
            }
            Call::Over => {}
        }
    }

    fn check(&mut self) {
        cover("coherent_node_alone", self.alone.q.val());
        cover("coherent_node_was_reset", self.known.q.val());
    }
}
