//! Puts outcomes back in the order of their requests.

use scivia_hdl::prelude::*;
use scivia_spec::axi::response;
use scivia_spec::{export, transport};

use super::records::Fate;
use crate::transport::Outcome;

#[derive(LogicBlock, Default)]
pub(super) struct CookieRing<T: Pack> {
    pub clock: Signal<In, Domain>,
    pub has_room: Signal<Out, bool>,
    /// Of the next entry.
    pub cookie: Signal<Out, Bits<16>>,
    pub enters: Signal<In, bool>,
    pub entry: Signal<In, T>,
    /// If it is not known, an outcome with the entry's cookie will follow.
    pub fate: Signal<In, Fate>,
    /// Ready unless it `enters`.
    pub outcomes: Sink<Outcome>,
    /// The oldest entry, two cycles after its fate is known. There are two cycles between entries.
    pub oldest: Source<T>,
    pub oldest_cookie: Signal<Out, Bits<16>>,
    pub oldest_response: Signal<Out, Bits<2>>,
    pub busy: Signal<Out, bool>,
    occupancy: Occupancy,
    entries: LutRam<T, 16>,
    fates: LutRam<Fate, 16>,
    offering: Reg<bool>,
    leaving: Reg<bool>,
    front: DataReg<T>,
    front_response: DataReg<Bits<2>>,
    /// The entries that have not been taken, and what each place of the round holds.
    pub residents: Ghost<Residents>,
    pub contents: Vec<Ghost<Signal<Local, T>>>,
}

impl<T: Pack> CookieRing<T> {
    pub(super) fn new(depth: usize) -> Self {
        Self {
            occupancy: Occupancy::new(depth),
            entries: LutRam::new(depth),
            fates: LutRam::new(depth),
            residents: Ghost::new(Residents::new(depth)),
            contents: (0..depth).map(|_| Ghost::default()).collect(),
            ..Self::default()
        }
    }
}

/// A FIFO whose entries leave only once their fates are known, which happens in any order. It turns
/// each status into a response of AXI4.
#[hdl]
impl<T: Pack> Logic for CookieRing<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, offering, leaving, front, front_response);
        clock!(self, clock, occupancy, entries, fates);
        let enters = self.enters.val();
        let tail = self.occupancy.write_address.val();
        self.has_room.next = self.occupancy.has_room.val();
        self.cookie.next = tail;
        self.occupancy.pushes.next = enters;
        self.entries.write_enable.next = enters;
        self.entries.write_address.next = tail;
        self.entries.write_data.next = self.entry.val();

        let outcome = self.outcomes.data.val();
        let response: Bits<2> = match outcome.status.to_u64() {
            transport::status::DONE => response::OKAY.into(),
            export::status::NO_SUCH_ADDRESS | transport::status::NO_SUCH_NODE => {
                response::DECERR.into()
            }
            _ => response::SLVERR.into(),
        };
        self.outcomes.ready.next = !enters;
        self.fates.write_enable.next = enters | self.outcomes.valid.val();
        self.fates.write_address.next = if enters { tail } else { outcome.cookie };
        self.fates.write_data.next =
            if enters { self.fate.val() } else { Fate { is_known: true, response } };

        let head = self.occupancy.read_address.val();
        let leaving = self.leaving.q.val();
        self.entries.read_address.next = head;
        self.fates.read_address.next = head;
        let fate = self.fates.read_data.val();
        self.oldest.valid.next = self.offering.q.val();
        self.oldest.data.next = self.front.q.val();
        self.oldest_cookie.next = head;
        self.oldest_response.next = self.front_response.q.val();
        self.offering.d.next =
            self.occupancy.has_data.val() & fate.is_known & !self.oldest.fires() & !leaving;
        self.front.d.next = self.entries.read_data.val();
        self.front_response.d.next = fate.response;
        self.leaving.d.next = self.oldest.fires();
        self.occupancy.pops.next = leaving;
        self.busy.next = self.occupancy.has_data.val();
    }

    fn prove(&mut self) {
        clock!(self, clock, residents);
        self.residents.pushes.next = enters;
        self.residents.pops.next = self.oldest.fires();
        self.residents.tail.next = tail;
        self.residents.head.next = if leaving { self.occupancy.head.following.val() } else { head };
        for i in 0..self.contents.len() {
            self.contents[i].next = self.entries.word_at(self.residents.addresses[i].val());
        }
        assert("knows_its_residents", self.busy.val() == (self.residents.any.val() | leaving));
        assert("knows_when_full", self.has_room.val() != (self.busy.val() & (head == tail)));
        assert("frees_what_leaves", !leaving | !self.residents.all.val());
        if self.oldest.valid.val() {
            let is_fresh = self.oldest.data.val() == self.entries.read_data.val();
            assert("offers_the_oldest", self.busy.val() & !leaving & fate.is_known & is_fresh);
        }
    }
}
