//! Counts the slots that may still be promised.

use scivia_hdl::prelude::*;
use scivia_spec::transport::{LANES, SLOTS};

use super::flow::Stock;
use crate::transport::format::Lane;

pub(super) const COMMON_SLOTS: u64 = SLOTS - LANES as u64;

#[derive(LogicBlock, Default)]
pub(super) struct Quota {
    pub clock: Signal<In, Domain>,
    /// The lane that `stock` and `grants` are for.
    pub lane: Signal<In, Lane>,
    pub stock: Signal<Out, Stock>,
    pub grants: Signal<In, bool>,
    pub frees: Signal<In, bool>,
    pub freed_lane: Signal<In, Lane>,
    pub in_use: Signal<Out, bool>,
    common: Reg<Bits<6>>,
    /// A bit for each lane whose own slot is taken.
    drawn: Reg<Bits<LANES>>,
    /// A common slot came free in the last cycle.
    returned: Reg<bool>,
    promised: Ghost<Reg<Bits<6>>>,
    counted: Ghost<Signal<Local, Bits<6>>>,
}

impl Quota {
    pub(super) fn new() -> Self {
        Self { common: Reg::new(COMMON_SLOTS.into()), ..Self::default() }
    }
}

/// Keeps one slot for each lane, which no other can take. It is the last that the lane draws and
/// the first that it gets back.
#[hdl]
impl Logic for Quota {
    fn update(&mut self) {
        dff_setup!(self, clock, common, drawn, returned);
        let common = self.common.q.val();
        let drawn = self.drawn.q.val();
        let lane = self.lane.val().index();
        let freed_lane = self.freed_lane.val().index();
        self.stock.next = Stock { common, has_own: !drawn.get_bit(lane) };
        self.in_use.next = (common != COMMON_SLOTS) | drawn.any();

        let takes = self.grants.val() & common.any();
        let refilled = if self.frees.val() { drawn.replace_bit(freed_lane, false) } else { drawn };
        self.drawn.d.next =
            if self.grants.val() & !takes { refilled.replace_bit(lane, true) } else { refilled };
        self.returned.d.next = self.frees.val() & !drawn.get_bit(freed_lane);
        let change: Bits<6> = if self.returned.q.val() { 1.into() } else { Bits::<6>::mask() };
        if takes != self.returned.q.val() {
            self.common.d.next = common + change;
        }
    }

    fn check(&mut self) {
        let stock = self.stock.val();
        assume("grants_from_stock", !self.grants.val() | stock.common.any() | stock.has_own);
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, promised);
        let promised = self.promised.q.val();
        self.promised.d.next = promised + self.grants.val() - self.frees.val().resize::<6>();
        self.counted.next = stock.common + self.returned.q.val() + promised;
        for i in 0..LANES {
            let is_drawn = drawn.get_bit(i);
            let draws = self.grants.val() & (self.lane.val() == i as u64) & !stock.common.any();
            let gets_back = self.frees.val() & (self.freed_lane.val() == i as u64);
            self.counted.next = self.counted.val() + !is_drawn;
            assert("keeps_a_slot_for_each_lane", is_drawn == past(draws | (is_drawn & !gets_back)));
        }
        assert("loses_no_slot", self.counted.val() == SLOTS);
        cover("promises_two", promised == 2);
    }
}
