//! An address that goes round a RAM.

use super::monitors::{Round, Spot};
use crate::prelude::*;

/// For each width, the taps of a shift register that passes through every value but zero.
const TAPS: [u64; 16] = [
    0, 0x1, 0x3, 0x6, 0xc, 0x14, 0x30, 0x60, 0xb8, 0x110, 0x240, 0x500, 0x829, 0x100d, 0x2015,
    0x6000,
];

/// The most addresses whose table a solver can check in every proof.
const SHORT_ROUND: u64 = 16;

/// The address after `at`, in a round of `2^width`.
pub(super) fn step(at: u64, width: usize) -> u64 {
    let last = (1 << width) - 1;
    let feedback = ((at & TAPS[width]).count_ones() % 2 == 1) ^ (at & (last >> 1) == 0);
    ((at << 1) | u64::from(feedback)) & last
}

#[derive(LogicBlock, Default)]
pub struct Cursor {
    pub clock: Signal<In, Domain>,
    pub steps: Signal<In, bool>,
    pub address: Signal<Out, Bits<16>>,
    /// What `address` will be after a step.
    pub following: Signal<Out, Bits<16>>,
    here: Reg<Bits<16>>,
    ahead: Reg<Bits<16>>,
    /// For proofs: the steps so far, modulo the depth, and what they will be after one more.
    pub place: Ghost<Reg<Bits<16>>>,
    pub next_place: Ghost<Signal<Local, Bits<16>>>,
    pub(super) spot: Ghost<Signal<Local, Spot>>,
    now: Ghost<Round>,
    then: Ghost<Round>,
    _last: u64,
    _shifts: bool,
    _taps: u64,
    /// The bits that a shift keeps.
    _kept: u64,
}

impl Cursor {
    pub fn new(depth: usize) -> Self {
        assert!((1..1 << 16).contains(&depth), "a cursor cannot go round {depth} addresses");
        let width = clog2(depth);
        let last = depth as u64 - 1;
        let shifts = depth.is_power_of_two();
        Self {
            here: Reg::default().narrow(width),
            ahead: Reg::new(bits(last.min(1))).narrow(width),
            place: Ghost::new(Reg::default().narrow(width)),
            now: Ghost::new(Round::new(depth)),
            then: Ghost::new(Round::new(depth)),
            _last: last,
            _shifts: shifts,
            _taps: if shifts { TAPS[width] } else { 0 },
            _kept: last >> 1,
            ..Self::default()
        }
    }
}

/// Visits each address once in a round, from zero. For a power of two it is a shift register, which
/// needs logic for one bit only, so the addresses do not come in order.
#[hdl]
impl Logic for Cursor {
    fn update(&mut self) {
        dff_setup!(self, clock, here, ahead);
        let ahead = self.ahead.q.val();
        self.address.next = self.here.q.val();
        self.following.next = ahead;
        // The second term puts zero into the round.
        let feedback = (ahead & self._taps).xor() ^ !(ahead & self._kept).any();
        if self.steps.val() {
            self.here.d.next = ahead;
            self.ahead.d.next = if self._shifts {
                concat::<16>((ahead.resize::<15>(), feedback))
            } else if ahead == self._last {
                0.into()
            } else {
                ahead + 1
            };
        }
    }

    /// It first comes back to zero after as many steps as there are addresses, so none comes twice.
    /// Two addresses are thus equal just if their places are, which is every `lemma` of the FIFOs.
    fn prove(&mut self) {
        dff_setup!(self, clock, place);
        let address = self.address.val();
        let place = self.place.q.val();
        self.spot.next = Spot { address, place };
        self.next_place.next = if place == self._last { 0.into() } else { place + 1 };
        if self.steps.val() {
            self.place.d.next = self.next_place.val();
        }
        assert("is_in_the_round", (place <= self._last) & (address <= self._last));
        assert("stays_in_the_round", ahead <= self._last);

        self.now.place.next = place;
        self.then.place.next = self.next_place.val();
        // Proofs of the blocks above get as much of this as is cheap.
        if self._last < SHORT_ROUND {
            assert("keeps_to_its_short_table", address == self.now.address.val());
        }
        let next_bit = (address & self._taps).xor() ^ !(address & self._kept).any();
        let shifted = concat::<16>((address.resize::<15>(), next_bit)) & self._last;
        let counted: Bits<16> = if address == self._last { 0.into() } else { address + 1 };
        assert("is_a_step_ahead", ahead == if self._shifts { shifted } else { counted });
        assert("alone_keeps_to_the_table", address == self.now.address.val());
        assert("alone_knows_the_next", self.following.val() == self.then.address.val());
        assert("alone_returns_after_a_round", address.any() == place.any());
        cover("steps", past(self.steps.val()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taps_lead_through_every_address() {
        for width in 0..TAPS.len() {
            let step = |at: &u64| Some(step(*at, width)).filter(|&next| next != 0);
            let round = std::iter::successors(Some(0), step).take(2 << width);
            assert_eq!(round.count(), 1 << width, "{width} bits");
        }
    }
}
