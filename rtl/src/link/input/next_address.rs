//! The order in which a packet buffer uses its RAM.

use scivia_hdl::prelude::*;

const NARROWEST: usize = 7;
/// For each width from there, the taps of a shift register with the longest period.
const TAPS: [u64; 4] = [0x60, 0xb8, 0x110, 0x240];

#[derive(LogicBlock, Default)]
pub(super) struct NextAddress {
    pub address: Signal<In, Bits<10>>,
    pub following: Signal<Out, Bits<10>>,
    _taps: u64,
}

impl NextAddress {
    pub(super) fn new(width: usize) -> Self {
        Self { _taps: TAPS[width - NARROWEST], ..Self::default() }
    }
}

/// Leads from zero through every address but the last. A shift needs logic for one bit only.
/// The bits of `following` above the width mean nothing.
#[hdl]
impl Logic for NextAddress {
    fn update(&mut self) {
        let address = self.address.val();
        self.following.next = concat::<10>((address.resize::<9>(), !(address & self._taps).xor()));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taps_lead_through_every_address_but_one() {
        for (width, taps) in (NARROWEST..).zip(TAPS) {
            let last = (1 << width) - 1;
            let step = |at: &u64| {
                let feedback = u64::from(!(at & taps).count_ones() & 1);
                Some((at << 1 | feedback) & last).filter(|&next| next != 0)
            };
            let round = std::iter::successors(Some(0), step).take(1 << width);
            assert_eq!(round.count() as u64, last, "{width} bits");
        }
    }
}
