//! The registers that show the counters of the links and the fabric.

use scivia_hdl::prelude::*;
use scivia_spec::fabric;
use scivia_spec::registers::{
    COUNTER_GROUP_BYTES, COUNTERS, FABRIC_COUNTERS, LINK_COUNTERS, LINK_SELECT,
};

use crate::bus::{RegisterAccess, RegisterReply};
use crate::prim::Counters;

/// Cycles after which every link shows the counter selected.
const DELAY: u64 = 24;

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
    pub select: Signal<Out, Bits<4>>,
    pub links: Vec<Signal<In, Bits<32>>>,
    own: Counters,
    selected: Reg<Bits<4>>,
    link: Reg<Bits<3>>,
    busy: Reg<bool>,
    waited: DataReg<Bits<6>>,
    /// A bit for each link that the register read includes.
    included: DataReg<Bits<8>>,
    shows_own: DataReg<bool>,
    /// Each adds one link to the one before.
    sums: Vec<DataReg<Bits<32>>>,
    was_busy: Reg<bool>,
    shows_link: Reg<bool>,
    _last: usize,
    _delay: u64,
}

impl CounterBank {
    pub(super) fn new(links: usize) -> Self {
        Self {
            links: (0..links).map(|_| Signal::default()).collect(),
            own: Counters::new(fabric::COUNTERS.len()),
            included: DataReg::default().narrow(links),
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
        dff_setup!(self, clock, selected, link, busy, waited, included, shows_own);
        dff_setup!(self, clock, was_busy, shows_link);
        clock!(self, clock, own);
        let access = self.access.val();
        let group = access.offset & (0x1000 - COUNTER_GROUP_BYTES);
        let busy = self.busy.q.val();
        let is_counter =
            (group == COUNTERS) | (group == FABRIC_COUNTERS) | (group == LINK_COUNTERS);
        self.selected.d.next = access.offset.get_bits::<4>(2);
        self.select.next = self.selected.q.val();
        self.own.select.next = self.selected.q.val();
        self.own.events.next = self.events.val().resize::<16>();
        self.waited.d.next = if busy { self.waited.q.val() + 1 } else { 0.into() };
        self.busy.d.next =
            (access.reads & is_counter) | (busy & (self.waited.q.val() != self._delay));
        if access.writes & (access.offset == LINK_SELECT) {
            self.link.d.next = access.value.resize::<3>();
        }

        self.shows_own.d.next = group == FABRIC_COUNTERS;
        self.included.d.next = if group == LINK_COUNTERS {
            bits::<8>(0).replace_bit(self.link.q.val().index(), true)
        } else if group == COUNTERS {
            !bits::<8>(0)
        } else {
            bits::<8>(0)
        };
        let own = if self.shows_own.q.val() { self.own.value.val() } else { bits::<32>(0) };
        let included = self.included.q.val();
        self.sums[0].clock.next = self.clock.val();
        self.sums[0].d.next = if included.get_bit(0) { self.links[0].val() } else { own };
        for i in 1..self.sums.len() {
            let share = if included.get_bit(i) { self.links[i].val() } else { bits::<32>(0) };
            self.sums[i].clock.next = self.clock.val();
            self.sums[i].d.next = self.sums[i - 1].q.val() + share;
        }

        self.was_busy.d.next = busy;
        self.shows_link.d.next = access.offset == LINK_SELECT;
        let count =
            if self.was_busy.q.val() { self.sums[self._last].q.val() } else { bits::<32>(0) };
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
