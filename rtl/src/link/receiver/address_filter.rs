//! Decides which packets leave the ring here.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command::{FIRST_RESPONSE, RESPONSE00};

use crate::link::ports::Header;

#[derive(LogicBlock, Default)]
pub(super) struct AddressFilter {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub enabled: Signal<In, bool>,
    pub header: Signal<In, Header>,
    /// A cycle later: the link's table lists that header's target.
    pub listed: Signal<In, bool>,
    pub take: Signal<Out, bool>,
    matched: Reg<bool>,
    follows_table: Reg<bool>,
}

/// Says, a cycle later, whether this node takes a packet: its own, and those that its table lists.
/// A steward's packet ignores the tables, since it may have come to repair them.
#[hdl]
impl Logic for AddressFilter {
    fn update(&mut self) {
        dff_setup!(self, clock, matched, follows_table);
        let header = self.header.val();
        let for_steward = (header.command & RESPONSE00) == FIRST_RESPONSE;
        self.matched.d.next = self.enabled.val() & (header.target == self.node_id.val());
        self.follows_table.d.next = self.enabled.val() & !for_steward;
        self.take.next = self.matched.q.val() | (self.follows_table.q.val() & self.listed.val());
    }
}
