//! The registers that show the counters of the links and the fabric.

use scivia_hdl::prelude::*;
use scivia_spec::registers::{
    COUNTER_GROUP_BYTES, COUNTERS, FABRIC_COUNTERS, LINK_COUNTERS, LINK_SELECT,
};
use scivia_spec::{fabric, link};

use crate::bus::{RegisterAccess, RegisterReply};
use crate::prim::Counters;

/// Cycles after which every link shows the counter selected.
const DELAY: u64 = 24;
/// A select that names no counter, and so reads as zero.
const NONE: u64 = 15;
const _: () = assert!(link::COUNTERS.len() as u64 <= NONE && fabric::COUNTERS.len() as u64 <= NONE);

record! {
    /// In the order of [`fabric::COUNTERS`].
    pub(super) struct Events {
        requests_unroutable: bool,
        responses_unroutable: bool,
        requests_overdue: bool,
        responses_overdue: bool,
        steward_dropped: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct CounterBank {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub events: Signal<In, Events>,
    pub selects: Vec<Signal<Out, Bits<4>>>,
    pub links: Vec<Signal<In, Bits<32>>>,
    own: Counters,
    own_select: Reg<Bits<4>>,
    link_selects: Vec<Reg<Bits<4>>>,
    link: Reg<Bits<3>>,
    busy: Reg<bool>,
    waited: DataReg<Bits<6>>,
    /// Each adds one link to the one before. They are zero between reads.
    sums: Vec<DataReg<Bits<32>>>,
    shows_link: Reg<bool>,
    _last: usize,
    _delay: u64,
}

impl CounterBank {
    pub(super) fn new(links: usize) -> Self {
        Self {
            selects: (0..links).map(|_| Signal::default()).collect(),
            links: (0..links).map(|_| Signal::default()).collect(),
            own: Counters::new(fabric::COUNTERS.len()),
            link_selects: (0..links).map(|_| Reg::default()).collect(),
            sums: (0..links).map(|_| DataReg::default()).collect(),
            _last: links - 1,
            _delay: DELAY + links as u64,
            ..Self::default()
        }
    }
}

/// Holds a read until its counter has come round, and gives the sum over all links, one link's, or
/// the fabric's own.
#[hdl]
impl Logic for CounterBank {
    fn update(&mut self) {
        dff_setup!(self, clock, own_select, link, busy, waited, shows_link);
        clock!(self, clock, own);
        let access = self.access.val();
        let group = access.offset & (0x1000 - COUNTER_GROUP_BYTES);
        let busy = self.busy.q.val();
        let is_counter =
            (group == COUNTERS) | (group == FABRIC_COUNTERS) | (group == LINK_COUNTERS);
        self.own.events.next = self.events.val().resize::<16>();
        self.waited.d.next = if busy { self.waited.q.val() + 1 } else { 0.into() };
        self.busy.d.next =
            (access.reads & is_counter) | (busy & (self.waited.q.val() != self._delay));
        if access.writes & (access.offset == LINK_SELECT) {
            self.link.d.next = access.value.resize::<3>();
        }

        let select = access.offset.get_bits::<4>(2);
        self.own_select.d.next = if group == FABRIC_COUNTERS { select } else { NONE.into() };
        self.own.select.next = self.own_select.q.val();
        for i in 0..self.links.len() {
            let is_chosen = (group == LINK_COUNTERS) & (self.link.q.val() == i as u64);
            self.link_selects[i].clock.next = self.clock.val();
            self.link_selects[i].d.next =
                if is_chosen | (group == COUNTERS) { select } else { NONE.into() };
            self.selects[i].next = self.link_selects[i].q.val();
            self.sums[i].clock.next = self.clock.val();
        }
        self.sums[0].d.next =
            if busy { self.own.value.val() | self.links[0].val() } else { 0.into() };
        for i in 1..self.sums.len() {
            self.sums[i].d.next =
                if busy { self.sums[i - 1].q.val() + self.links[i].val() } else { 0.into() };
        }

        self.shows_link.d.next = access.offset == LINK_SELECT;
        let count = self.sums[self._last].q.val();
        let link = if self.shows_link.q.val() { self.link.q.val() } else { bits::<3>(0) };
        self.reply.next = RegisterReply { busy, value: count | link.resize::<32>() };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_lie_where_their_names_say() {
        let TypeKind::Composite(fields) = Events::descriptor().kind else { panic!("not a record") };
        let names = fields.into_iter().map(|field| field.fieldname).filter(|name| name != "_");
        assert!(names.eq(fabric::COUNTERS.iter().copied()));
    }
}
