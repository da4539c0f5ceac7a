//! What every queue promises.

use crate::prelude::*;

#[derive(LogicBlock)]
pub struct InOrder<T: Pack> {
    pub clock: Signal<In, Domain>,
    pub enters: Signal<In, bool>,
    pub entering: Signal<In, T>,
    pub offers: Signal<In, bool>,
    pub offered: Signal<In, T>,
    pub ready: Signal<In, bool>,
    /// Entries that came and have not left.
    pub held: Reg<Bits<16>>,
    /// One of them is followed: it is `entry`, and `ahead` others must leave before it.
    pub follows: Reg<bool>,
    pub entry: DataReg<T>,
    pub ahead: DataReg<Bits<16>>,
    /// Cycles for which the queue has held something and offered nothing.
    pub silent: Reg<Bits<4>>,
    _delay: u64,
}

impl<T: Pack> InOrder<T> {
    /// For a queue of up to `capacity` entries that may be silent for `delay` cycles.
    pub fn new(capacity: usize, delay: usize) -> Self {
        let width = clog2(capacity + 2);
        Self {
            clock: Signal::default(),
            enters: Signal::default(),
            entering: Signal::default(),
            offers: Signal::default(),
            offered: Signal::default(),
            ready: Signal::default(),
            follows: Reg::default(),
            entry: DataReg::default(),
            held: Reg::default().narrow(width),
            ahead: DataReg::default().narrow(width),
            silent: Reg::default().narrow(clog2(delay + 1)),
            _delay: delay as u64,
        }
    }
}

/// For a pipeline register.
impl<T: Pack> Default for InOrder<T> {
    fn default() -> Self {
        Self::new(2, 0)
    }
}

/// Follows one entry through a queue. The prover chooses which, so the proof is of them all.
#[hdl]
impl<T: Pack> Logic for InOrder<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, held, silent);
        let held = self.held.q.val();
        let leaves = self.offers.val() & self.ready.val();
        let staying = held - leaves.resize::<16>();
        let is_silent = held.any() & !self.offers.val();
        self.held.d.next = staying + self.enters.val();
        self.silent.d.next = if is_silent { self.silent.q.val() + 1 } else { 0.into() };
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, follows, entry, ahead);
        let follows = self.follows.q.val();
        let is_next = follows & !self.ahead.q.val().any();
        if !follows {
            self.follows.d.next = self.enters.val() & any_value::<bool>();
            self.entry.d.next = self.entering.val();
            self.ahead.d.next = staying;
        } else if leaves {
            self.follows.d.next = !is_next;
            self.ahead.d.next = self.ahead.q.val() - 1;
        }

        assert("invents_nothing", held.any() | !self.offers.val());
        assert("loses_nothing", !is_silent | (self.silent.q.val() < self._delay));
        assert(
            "keeps_order",
            !(is_next & self.offers.val()) | (self.offered.val() == self.entry.q.val()),
        );
        assert("holds_what_it_follows", !follows | (self.ahead.q.val() < held));
        cover("entry_leaves", is_next & leaves);
    }
}
