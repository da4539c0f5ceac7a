//! Event counters that share one adder and one LUT RAM.

use scivia_hdl::prelude::*;

/// Counters that a select can name, and cycles in which each is visited once.
const ROUND: usize = 16;

#[derive(LogicBlock)]
pub(crate) struct Counters {
    pub clock: Signal<In, Domain>,
    /// Each bit adds one to its counter in every cycle in which it is high.
    pub events: Signal<In, Bits<16>>,
    pub select: Signal<In, Bits<4>>,
    /// The selected counter, within 20 cycles of a steady select. Zero if there is none.
    pub value: Signal<Out, Bits<32>>,
    seen: Reg<Bits<16>>,
    /// Each counter's events between two visits.
    tallies: Vec<Reg<Bits<4>>>,
    totals: LutRam<Bits<32>, 4>,
    /// The RAM has been written all over since reset.
    swept: Reg<bool>,
    /// The counter being read, one-hot.
    turn: Reg<Bits<16>>,
    reading: Reg<Bits<4>>,
    adding: Reg<Bits<4>>,
    writing: Reg<Bits<4>>,
    total: Reg<Bits<32>>,
    /// The visited tally, and below it the event in the cycle of the visit.
    gain: Reg<Bits<5>>,
    sum: Reg<Bits<32>>,
    shown: Reg<Bits<32>>,
    visited: Signal<Local, Bits<5>>,
    /// The events of the counter that the prover follows: all, those before its last visit, and the rest.
    truth: Ghost<Reg<Bits<32>>>,
    at_visit: Ghost<Reg<Bits<32>>>,
    gathered: Ghost<Signal<Local, Bits<32>>>,
}

impl Counters {
    pub(crate) fn new(count: usize) -> Self {
        assert!(count <= ROUND, "a select cannot name {count} counters");
        Self {
            clock: Signal::default(),
            events: Signal::default(),
            select: Signal::default(),
            value: Signal::default(),
            seen: Reg::default().narrow(count),
            tallies: (0..count).map(|_| Reg::default()).collect(),
            totals: LutRam::new(ROUND),
            swept: Reg::default(),
            turn: Reg::new(1.into()),
            reading: Reg::default(),
            adding: Reg::default(),
            writing: Reg::default(),
            total: Reg::default(),
            gain: Reg::default(),
            sum: Reg::default(),
            shown: Reg::default(),
            visited: Signal::default(),
            truth: Ghost::default(),
            at_visit: Ghost::default(),
            gathered: Ghost::default(),
        }
    }
}

impl Default for Counters {
    fn default() -> Self {
        Self::new(ROUND)
    }
}

/// Up to 16 counters of 32 bits, which start at zero and wrap. Events gather in a small tally for
/// each, and one adder moves the tallies into the totals in turn, so that none is ever missed.
#[hdl]
impl Logic for Counters {
    fn update(&mut self) {
        dff_setup!(self, clock, seen, swept, turn, reading, adding, writing);
        dff_setup!(self, clock, total, gain, sum, shown);
        clock!(self, clock, totals);
        let turn = self.turn.q.val();
        self.seen.d.next = self.events.val();
        self.visited.next = 0.into();
        for i in 0..self.tallies.len() {
            let tally = self.tallies[i].q.val();
            let seen = self.seen.q.val().get_bit(i);
            let share = if turn.get_bit(i) { concat::<5>((tally, seen)) } else { bits::<5>(0) };
            self.tallies[i].clock.next = self.clock.val();
            self.tallies[i].d.next = if turn.get_bit(i) {
                0.into()
            } else if seen {
                tally + 1
            } else {
                tally
            };
            self.visited.next = self.visited.val() | share;
        }

        self.turn.d.next = concat::<16>((turn.get_bits::<15>(0), turn.get_bit(15)));
        self.swept.d.next = self.swept.q.val() | turn.get_bit(15);
        self.reading.d.next = self.reading.q.val() + 1;
        self.totals.read_address.next = self.reading.q.val();
        self.total.d.next = if self.swept.q.val() { self.totals.read_data.val() } else { 0.into() };
        self.gain.d.next = self.visited.val();

        self.adding.d.next = self.reading.q.val();
        // That event enters as a carry, which needs one adder and not two.
        let sum = concat::<33>((self.total.q.val(), true)) + self.gain.q.val().resize::<33>();
        self.sum.d.next = sum.get_bits::<32>(1);

        self.writing.d.next = self.adding.q.val();
        self.totals.write_enable.next = true;
        self.totals.write_address.next = self.writing.q.val();
        self.totals.write_data.next = self.sum.q.val();
        if self.writing.q.val() == self.select.val() {
            self.shown.d.next = self.sum.q.val();
        }
        self.value.next = self.shown.q.val();
    }

    /// Each event of one counter is in exactly one place on its way to the RAM.
    fn prove(&mut self) {
        dff_setup!(self, clock, truth, at_visit);
        let which = any_constant::<Bits<4>>();
        let reading = self.reading.q.val();
        let adding = self.adding.q.val();
        let writing = self.writing.q.val();
        let swept = self.swept.q.val();
        let at_visit = self.at_visit.q.val();
        self.gathered.next = 0.into();
        for i in 0..self.tallies.len() {
            let tally = self.tallies[i].q.val();
            assert("tally_has_room", tally <= reading - bits::<4>(i as u64) - 1);
            if which == i as u64 {
                self.truth.d.next = self.truth.q.val() + self.events.val().get_bit(i);
                self.gathered.next = tally.resize::<32>() + self.seen.q.val().get_bit(i);
            }
        }
        if reading == which {
            self.at_visit.d.next = self.truth.q.val();
        }
        if past((writing == which) & (self.select.val() == which)) {
            assert("shows_every_event", self.value.val() == past(at_visit));
        }
        if past(writing != self.select.val()) {
            assert("shows_no_other_counter", self.value.val() == past(self.value.val()));
        }
        cover("shows_an_event", self.value.val().any());

        let gain = self.gain.q.val();
        let added = self.total.q.val() + (gain >> 1).resize::<32>() + gain.get_bit(0);
        let adds = swept | reading.any();
        let writes = swept | (reading > 1);
        let stored = if adding == which {
            added
        } else if writing == which {
            self.sum.q.val()
        } else if swept | (which < reading) {
            self.totals.word_at(which)
        } else {
            0.into()
        };
        assert("keeps_the_total", stored == at_visit);
        assert("gathers_the_rest", at_visit + self.gathered.val() == self.truth.q.val());
        assert("turns_with_the_ram", turn == bits::<16>(1) << reading);
        assert("adds_next", adding == if adds { reading - 1 } else { 0.into() });
        assert("writes_last", writing == if writes { reading - 2 } else { 0.into() });
        assert("starts_at_zero", adds | !(added | self.truth.q.val()).any());
        assert("writes_zero_at_first", writes | !(self.sum.q.val() | at_visit).any());
    }
}
