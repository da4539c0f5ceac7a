//! What AXI4 asks of the responses on R or B.

use scivia_hdl::prelude::*;

record! {
    /// One open burst, and how many are `ahead` of it.
    pub struct Followed { is_open: bool, ahead: Bits<6>, id: Bits<16>, beats: Bits<9> }

    /// All that a port owes.
    pub struct Debt {
        bursts: Bits<6>,
        /// Beats that the oldest has had.
        paid: Bits<9>,
        /// It has its last now.
        settles: bool,
        followed: Followed,
    }
}

#[derive(LogicBlock, Default)]
pub(in crate::axi::initiator) struct BurstOrder {
    pub clock: Signal<In, Domain>,
    /// AR or AW has a transfer. The length is that of its response, so 0 for a write.
    pub asks: Signal<In, bool>,
    pub asked_id: Signal<In, Bits<16>>,
    pub asked_length: Signal<In, Bits<8>>,
    pub valid: Signal<In, bool>,
    pub ready: Signal<In, bool>,
    pub id: Signal<In, Bits<16>>,
    pub last: Signal<In, bool>,
    pub debt: Ghost<Signal<Local, Debt>>,
    /// The burst that `asks` is the one to follow.
    pub picks: Ghost<Signal<Local, bool>>,
    pub open: Reg<Bits<6>>,
    beat: Reg<Bits<9>>,
    followed: Ghost<Reg<Followed>>,
}

/// Each burst is answered once, in its order, with its id and its number of beats. The prover
/// chooses which burst to follow, so the proof is of them all.
#[hdl]
impl Logic for BurstOrder {
    fn update(&mut self) {
        dff_setup!(self, clock, open, beat);
        let open = self.open.q.val();
        let beat = self.beat.q.val();
        let answers = self.valid.val() & self.ready.val();
        let settles = answers & self.last.val();
        let staying = open - settles.resize::<6>();
        self.open.d.next = staying + self.asks.val();
        if answers {
            self.beat.d.next = if settles { 0.into() } else { beat + 1 };
        }
    }

    fn check(&mut self) {
        assert("answers_only_what_was_asked", open.any() | !self.valid.val());
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, followed);
        let followed = self.followed.q.val();
        let is_due = followed.is_open & !followed.ahead.any();
        self.debt.next = Debt { bursts: open, paid: beat, settles, followed };
        self.picks.next = !followed.is_open & self.asks.val() & any_value::<bool>();
        if !followed.is_open {
            self.followed.d.next = Followed {
                is_open: self.picks.val(),
                ahead: staying,
                id: self.asked_id.val(),
                beats: self.asked_length.val().resize::<9>() + 1,
            };
        } else if settles {
            self.followed.d.next =
                Followed { is_open: !is_due, ahead: followed.ahead - 1, ..followed };
        }

        if is_due & self.valid.val() {
            assert("answers_with_the_id", self.id.val() == followed.id);
            assert("ends_where_the_length_says", self.last.val() == (beat + 1 == followed.beats));
        }
        assert(
            "owes_what_it_follows",
            !followed.is_open | ((followed.ahead < open) & (followed.beats <= 256)),
        );
        cover("answers_a_burst", is_due & settles);
    }
}
