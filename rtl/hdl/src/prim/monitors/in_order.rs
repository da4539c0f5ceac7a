//! What every queue promises.

use crate::prelude::*;

/// Its outputs are for the invariants that the queue's induction needs.
#[derive(LogicBlock)]
pub struct InOrder<T: Pack> {
    pub clock: Signal<In, Domain>,
    pub push: Tap<T>,
    pub pop: Tap<T>,
    /// Entries that came and have not left.
    pub held: Signal<Out, Bits<16>>,
    /// One of them is followed: it is `entry`, and `ahead` others must leave before it.
    pub follows: Signal<Out, bool>,
    pub entry: Signal<Out, T>,
    pub ahead: Signal<Out, Bits<16>>,
    /// Cycles for which the queue has held something and offered nothing.
    pub silent: Signal<Out, Bits<4>>,
    count: Reg<Bits<16>>,
    following: Reg<bool>,
    followed: DataReg<T>,
    older: DataReg<Bits<16>>,
    silence: Reg<Bits<4>>,
    _delay: u64,
}

impl<T: Pack> InOrder<T> {
    /// For a queue of up to `capacity` entries that may be silent for `delay` cycles.
    pub fn new(capacity: usize, delay: usize) -> Self {
        let width = clog2(capacity + 2);
        Self {
            clock: Signal::default(),
            push: Tap::default(),
            pop: Tap::default(),
            held: Signal::default(),
            follows: Signal::default(),
            entry: Signal::default(),
            ahead: Signal::default(),
            silent: Signal::default(),
            count: Reg::default().narrow(width),
            following: Reg::default(),
            followed: DataReg::default(),
            older: DataReg::default().narrow(width),
            silence: Reg::default().narrow(clog2(delay + 1)),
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
        dff_setup!(self, clock, count, silence);
        self.held.next = self.count.q.val();
        self.follows.next = self.following.q.val();
        self.entry.next = self.followed.q.val();
        self.ahead.next = self.older.q.val();
        self.silent.next = self.silence.q.val();

        let staying = self.count.q.val() - self.pop.fires().resize::<16>();
        let is_silent = self.count.q.val().any() & !self.pop.valid.val();
        self.count.d.next = staying + self.push.fires();
        self.silence.d.next = if is_silent { self.silence.q.val() + 1 } else { 0.into() };
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, following, followed, older);
        let offers = self.pop.valid.val();
        let is_next = self.follows.val() & !self.ahead.val().any();
        if !self.follows.val() {
            self.following.d.next = self.push.fires() & any_value::<bool>();
            self.followed.d.next = self.push.data.val();
            self.older.d.next = staying;
        } else if self.pop.fires() {
            self.following.d.next = !is_next;
            self.older.d.next = self.ahead.val() - 1;
        }

        assert("invents_nothing", self.held.val().any() | !offers);
        assert("loses_nothing", !is_silent | (self.silent.val() < self._delay));
        assert("keeps_order", !(is_next & offers) | (self.pop.data.val() == self.entry.val()));
        assert("holds_what_it_follows", !self.follows.val() | (self.ahead.val() < self.held.val()));
        cover("entry_leaves", is_next & self.pop.fires());
    }
}
