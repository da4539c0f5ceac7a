//! The packet check, a word at a time.

use scivia_hdl::prelude::*;
use scivia_spec::crc::{self, HEADER_MASK};

use super::linear::Linear;

/// The remainder of `word`, read as a polynomial.
fn remainder(word: u64) -> u16 {
    crc::advance(0, word, 48) ^ word as u16
}

#[derive(LogicBlock)]
pub(super) struct Crc {
    pub clock: Signal<In, Domain>,
    pub valid: Signal<In, bool>,
    /// This word begins a packet.
    pub first: Signal<In, bool>,
    pub word: Signal<In, Bits<64>>,
    pub remainder: Signal<Out, Bits<16>>,
    of_word: Linear<64>,
    carried: Linear<16>,
    so_far: DataReg<Bits<16>>,
}

impl Default for Crc {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            valid: Signal::default(),
            first: Signal::default(),
            word: Signal::default(),
            remainder: Signal::default(),
            of_word: Linear::new("crc_word", "The remainder of one word.", remainder),
            carried: Linear::new(
                "crc_carry",
                "What a remainder becomes a word later.",
                |earlier| crc::advance(earlier as u16, 0, 64),
            ),
            so_far: DataReg::default(),
        }
    }
}

/// Divides a packet by the CRC polynomial. The cycle after its last word, `remainder` is that
/// word's last symbol XOR the correct CRC: zero for a good packet. So one circuit serves to check
/// a CRC, to stomp it and to fill it in.
#[hdl]
impl Logic for Crc {
    fn update(&mut self) {
        dff_setup!(self, clock, so_far);
        let first = self.first.val();
        self.of_word.bits_in.next =
            if first { self.word.val() & HEADER_MASK } else { self.word.val() };
        self.carried.bits_in.next = self.so_far.q.val();
        let earlier = if first { bits::<16>(0) } else { self.carried.bits_out.val() };
        if self.valid.val() {
            self.so_far.d.next = self.of_word.bits_out.val() ^ earlier;
        }
        self.remainder.next = self.so_far.q.val();
    }
}
