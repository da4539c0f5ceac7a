//! An arbiter that decides a cycle ahead.

use scivia_hdl::prelude::*;

#[derive(LogicBlock)]
pub(super) struct Turns<const N: usize> {
    pub clock: Signal<In, Domain>,
    /// Those who will ask in the next cycle, or have been asking.
    pub wanting: Signal<In, Bits<N>>,
    /// The one whose turn it is has been served.
    pub served: Signal<In, bool>,
    /// One-hot.
    pub turn: Signal<Out, Bits<N>>,
    current: Reg<Bits<N>>,
    /// For each, whether one who comes sooner in the round wants a turn.
    outranked: Signal<Local, Bits<N>>,
    client: Ghost<Patience>,
}

impl<const N: usize> Default for Turns<N> {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            wanting: Signal::default(),
            served: Signal::default(),
            turn: Signal::default(),
            current: Reg::new(bits(1 << (N - 1))),
            outranked: Signal::default(),
            client: Ghost::default(),
        }
    }
}

/// Gives fair turns from a register, so that a wide multiplexer does not wait for the choice. A
/// turn lasts until it is served or no longer wanted. While nobody wants one it rests with the last
/// of them, who therefore need give no warning.
#[hdl]
impl<const N: usize> Logic for Turns<N> {
    fn update(&mut self) {
        dff_setup!(self, clock, current);
        let wanting = self.wanting.val();
        let current = self.current.q.val();
        self.turn.next = current;
        // `wanting` comes late, so each pair's order is worked out first. That is shallower than
        // a `RoundRobin`.
        self.outranked.next = 0.into();
        for i in 0..N {
            let from_here = (current >> i as u64) | (current << (N - i) as u64);
            for distance in 1..N {
                let comes_sooner = (from_here << (N - distance) as u64).any();
                let yields = comes_sooner & wanting.get_bit((i + distance) % N);
                self.outranked.next = self.outranked.val() | (yields.resize::<N>() << i as u64);
            }
        }
        if self.served.val() | !(current & wanting).any() {
            let grant = wanting & !self.outranked.val();
            self.current.d.next = grant.replace_bit(N - 1, grant.get_bit(N - 1) | !wanting.any());
        }
    }

    fn prove(&mut self) {
        clock!(self, clock, client);
        let turn = self.turn.val();
        let client = bits::<N>(1) << any_constant::<Bits<8>>();
        let is_served = self.served.val() & (turn & client).any();
        self.client.waits.next = (wanting & client).any() & !is_served;
        self.client.chance.next = self.served.val();
        self.client.limit.next = bits(N as u64 - 1);
        assert("gives_one_turn", turn.any() & !(turn & (turn - 1)).any());
        if past(wanting.any() & (self.served.val() | !(turn & wanting).any())) {
            let later = past(wanting & !((turn << 1) - 1));
            let waiting = if later.any() { later } else { past(wanting) };
            assert("turns_to_the_next_in_order", turn == (waiting & !(waiting - 1)));
        } else if past(wanting.any()) {
            assert("stays_until_served", turn == past(turn));
        }
    }
}
