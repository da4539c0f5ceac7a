//! Says where the packet at one entrance of a crossbar goes.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command::{FIRST_RESPONSE, RESPONSE00};

use super::{Layout, WAYS};
use crate::link::Header;

#[derive(LogicBlock, Default)]
pub(super) struct Signpost {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// A packet for `node_id` ends in this node.
    pub may_end: Signal<In, bool>,
    /// A word is on offer. It is a header unless an exit serves the entrance.
    pub offered: Signal<In, bool>,
    pub served: Signal<In, bool>,
    pub header: Signal<In, Header>,
    /// A cycle later: the link that it may leave by, if any.
    pub links: Signal<In, Bits<8>>,
    pub stale: Signal<In, bool>,
    /// The exit that it wants: one bit, or none.
    pub wish: Signal<Out, Bits<WAYS>>,
    /// The header has just been given an exit.
    pub departs: Signal<Out, bool>,
    looked: Reg<bool>,
    ends: DataReg<bool>,
    for_steward: DataReg<bool>,
    /// A bit for each of these exits, or zero if there is none.
    _host: u64,
    _steward: u64,
    _bin: u64,
}

impl Signpost {
    pub(super) fn new(layout: Layout) -> Self {
        Self {
            _host: u64::from(layout.host) << layout.links,
            _steward: u64::from(layout.steward) << (layout.ports() - 1),
            _bin: 1 << layout.ports(),
            ..Self::default()
        }
    }
}

/// Wishes for an exit from a header's second cycle on. The wish follows the tables until an exit is
/// granted, and is for the bin if the packet has nowhere to go or has waited too long.
#[hdl]
impl Logic for Signpost {
    fn update(&mut self) {
        dff_setup!(self, clock, looked, ends, for_steward);
        let header = self.header.val();
        self.looked.d.next = self.offered.val() & !self.served.val();
        self.departs.next = self.looked.q.val() & self.served.val();
        self.ends.d.next = self.may_end.val() & (header.target == self.node_id.val());
        self.for_steward.d.next = (header.command & RESPONSE00) == FIRST_RESPONSE;

        let local = if self.for_steward.q.val() {
            bits::<WAYS>(self._steward)
        } else {
            bits::<WAYS>(self._host)
        };
        let way = if self.ends.q.val() { local } else { self.links.val().resize::<WAYS>() };
        self.wish.next = if !self.looked.q.val() | self.served.val() {
            0.into()
        } else if self.stale.val() {
            self._bin.into()
        } else {
            way | if way.any() { bits::<WAYS>(0) } else { bits::<WAYS>(self._bin) }
        };
    }

    fn check(&mut self) {
        if self.looked.q.val() & !self.served.val() {
            cover("reroute_drops_a_stale_packet", self.stale.val());
            cover("reroute_drops_a_packet_with_no_way", !way.any());
        }
    }

    fn prove(&mut self) {
        let wish = self.wish.val();
        let is_own = past(self.may_end.val() & (header.target == self.node_id.val()));
        assert(
            "wishes_for_each_header",
            wish.any() == (past(self.offered.val() & !self.served.val()) & !self.served.val()),
        );
        if wish.any() & (wish != self._bin) {
            let is_errand = past((header.command & RESPONSE00) == FIRST_RESPONSE);
            let exit =
                if is_errand { bits::<WAYS>(self._steward) } else { bits::<WAYS>(self._host) };
            assert(
                "keeps_only_its_own_packets",
                wish == if is_own { exit } else { self.links.val().resize::<WAYS>() },
            );
            assert("passes_nothing_stale", !self.stale.val());
            // A switch has no exit for a request of its own.
            cover("keeps_a_packet", is_own | !bits::<WAYS>(self._host | self._steward).any());
        }
    }
}
