//! Which words of a queue's RAM are in use.

use crate::prelude::*;
use crate::prim::cursor::step;

/// Each set has a bit for each place in the round of a [`Cursor`].
#[derive(LogicBlock, Default)]
pub struct Residents {
    pub clock: Signal<In, Domain>,
    pub pushes: Signal<In, bool>,
    pub pops: Signal<In, bool>,
    /// The addresses of the next pop and the next push.
    pub head: Signal<In, Bits<16>>,
    pub tail: Signal<In, Bits<16>>,
    /// The address at each place.
    pub addresses: Vec<Constant<Bits<16>>>,
    pub at_head: Signal<Out, Bits<64>>,
    pub at_tail: Signal<Out, Bits<64>>,
    pub held: Reg<Bits<64>>,
    /// Of those that are held.
    pub oldest: Signal<Out, Bits<64>>,
    pub newest: Signal<Out, Bits<64>>,
    pub any: Signal<Out, bool>,
    pub all: Signal<Out, bool>,
    _last: u64,
}

impl Residents {
    pub fn new(depth: usize) -> Self {
        assert!(depth.is_power_of_two() && depth <= 64, "{depth} residents cannot be listed");
        let round = std::iter::successors(Some(0), |&at| Some(step(at, clog2(depth))));
        Self {
            addresses: round.take(depth).map(|address| Constant::new(bits(address))).collect(),
            held: Reg::default().narrow(depth),
            _last: depth as u64 - 1,
            ..Self::default()
        }
    }
}

/// Lets an invariant speak of every entry, each beside the next. That needs no arithmetic, and so
/// is quick to prove.
#[hdl]
impl Logic for Residents {
    fn update(&mut self) {
        dff_setup!(self, clock, held);
        self.at_head.next = 0.into();
        self.at_tail.next = 0.into();
        for i in 0..self.addresses.len() {
            let address = self.addresses[i].val();
            self.at_head.next = self.at_head.val().replace_bit(i, self.head.val() == address);
            self.at_tail.next = self.at_tail.val().replace_bit(i, self.tail.val() == address);
        }
        let at_head = self.at_head.val();
        let at_tail = self.at_tail.val();
        let held = self.held.q.val();
        let pushed: Bits<64> = if self.pushes.val() { at_tail } else { 0.into() };
        let popped: Bits<64> = if self.pops.val() { at_head } else { 0.into() };
        self.held.d.next = (held | pushed) & !popped;
        self.oldest.next = held & at_head;
        self.newest.next = held & ((at_tail >> 1) | ((at_tail & 1) << self._last));
        self.any.next = self.oldest.val().any();
        self.all.next = (held & at_tail).any();
    }

    fn prove(&mut self) {
        let follow_one = ((held & !(bits::<64>(1) << self._last)) << 1) | (held >> self._last);
        assert("lie_side_by_side", (held ^ follow_one) == (at_head ^ at_tail));
        assert("begin_at_the_head", self.any.val() | (at_head == at_tail));
    }
}
