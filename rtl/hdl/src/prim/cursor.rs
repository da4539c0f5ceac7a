//! An address that goes round a RAM.

use crate::prelude::*;

/// For each width, the taps of a shift register that passes through every value but zero.
const TAPS: [u64; 16] = [
    0, 0x1, 0x3, 0x6, 0xc, 0x14, 0x30, 0x60, 0xb8, 0x110, 0x240, 0x500, 0x829, 0x100d, 0x2015,
    0x6000,
];

#[derive(LogicBlock, Default)]
pub struct Cursor {
    pub clock: Signal<In, Domain>,
    pub steps: Signal<In, bool>,
    pub address: Signal<Out, Bits<16>>,
    /// What `address` will be after a step.
    pub following: Signal<Out, Bits<16>>,
    here: Reg<Bits<16>>,
    ahead: Reg<Bits<16>>,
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
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taps_lead_through_every_address() {
        for (width, taps) in TAPS.into_iter().enumerate() {
            let last = (1 << width) - 1;
            let step = |at: &u64| {
                let feedback = ((at & taps).count_ones() % 2 == 1) ^ (at & (last >> 1) == 0);
                Some(((at << 1) | u64::from(feedback)) & last).filter(|&next| next != 0)
            };
            let round = std::iter::successors(Some(0), step).take(2 << width);
            assert_eq!(round.count(), 1 << width, "{width} bits");
        }
    }
}
