//! Which of an output queue's packets came first, and which are of one flow.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Seniority {
    pub clock: Signal<In, Domain>,
    /// This and the other sets have a bit for each slot.
    pub occupied: Signal<In, Bits<16>>,
    /// Those whose flow is that of the header on offer.
    pub same_flow: Signal<In, Bits<16>>,
    /// For each slot, the others whose packets came before its own.
    pub older: Vec<Signal<Out, Bits<16>>>,
    /// Likewise those of its flow.
    pub kin: Vec<Signal<Out, Bits<16>>>,
    /// The same, about lower slots only.
    older_below: Vec<DataReg<Bits<16>>>,
    kin_below: Vec<DataReg<Bits<16>>>,
    /// Slots that are older than an elder of some packet, but not than that packet.
    skipped: Ghost<Signal<Local, Bits<16>>>,
    _slots: u64,
}

impl Seniority {
    pub(super) fn new(slots: usize) -> Self {
        let triangle = || (0..slots).map(|slot| DataReg::default().narrow(slot)).collect();
        Self {
            older: (0..slots).map(|_| Signal::default()).collect(),
            kin: (0..slots).map(|_| Signal::default()).collect(),
            older_below: triangle(),
            kin_below: triangle(),
            _slots: (1 << slots) - 1,
            ..Self::default()
        }
    }
}

/// Keeps two bits for each pair of slots, which mean something only while both are occupied.
/// A free slot expects the header on offer in every cycle. Assumes that one at most takes it.
#[hdl]
impl Logic for Seniority {
    fn update(&mut self) {
        let occupied = self.occupied.val();
        let same_flow = self.same_flow.val();
        for i in 0..self.older.len() {
            self.older_below[i].clock.next = self.clock.val();
            self.kin_below[i].clock.next = self.clock.val();
            let newcomers = if same_flow.get_bit(i) { !occupied } else { bits::<16>(0) };
            if occupied.get_bit(i) {
                self.older_below[i].d.next = self.older_below[i].q.val() & occupied;
                self.kin_below[i].d.next = (self.kin_below[i].q.val() & occupied) | newcomers;
            } else {
                self.older_below[i].d.next = occupied;
                self.kin_below[i].d.next = same_flow;
            }

            self.older[i].next = self.older_below[i].q.val();
            self.kin[i].next = self.kin_below[i].q.val();
            for j in 0..self.older.len() {
                if j > i {
                    let is_older = !self.older_below[j].q.val().get_bit(i);
                    let is_kin = self.kin_below[j].q.val().get_bit(i);
                    self.older[i].next = self.older[i].val().replace_bit(j, is_older);
                    self.kin[i].next = self.kin[i].val().replace_bit(j, is_kin);
                }
            }
        }
    }

    fn prove(&mut self) {
        self.skipped.next = 0.into();
        for i in 0..self.older.len() {
            let elders = self.older[i].val() & occupied;
            for j in 0..self.older.len() {
                if occupied.get_bit(i) & elders.get_bit(j) {
                    self.skipped.next =
                        self.skipped.val() | (self.older[j].val() & occupied & !elders);
                }
            }
        }
        assert("is_an_order", !self.skipped.val().any());

        // A packet that entered alone is younger than all that stayed, and akin to those of its flow.
        for i in 0..self.older.len() {
            let stayed = occupied & past(occupied);
            let others = stayed.replace_bit(i, false);
            let kin = self.kin[i].val();
            let older = self.older[i].val();
            if (occupied & !past(occupied)) == bits::<16>(1 << i) {
                assert(
                    "newcomer_is_youngest",
                    !past(true) | !(others & !older & self._slots).any(),
                );
                assert(
                    "newcomer_knows_its_kin",
                    !((kin ^ past(same_flow)) & others & self._slots).any(),
                );
            }
            if stayed.get_bit(i) {
                let changed = (kin ^ past(kin)) | (older ^ past(older));
                assert("pairs_keep_their_standing", !(changed & others & self._slots).any());
            }
        }
    }
}
