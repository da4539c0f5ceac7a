//! The packet check, a word at a time.

use scivia_hdl::prelude::*;
use scivia_spec::crc::{self, HEADER_MASK};

use super::linear::Linear;
use super::serial_crc::SerialCrc;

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
    flushed: Ghost<SerialCrc<16>>,
    body: Ghost<SerialCrc<48>>,
    tail: Ghost<SerialCrc<16>>,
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
            flushed: Ghost::default(),
            body: Ghost::default(),
            tail: Ghost::default(),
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

    /// The bit-serial register is always the CRC of `remainder`.
    fn prove(&mut self) {
        let remainder = self.remainder.val();
        self.flushed.before.next = 0.into();
        self.flushed.message.next = remainder;
        let register = self.flushed.after.val();
        let word = if self.first.val() { self.word.val() & HEADER_MASK } else { self.word.val() };
        self.body.before.next = if self.first.val() { 0.into() } else { register };
        self.body.message.next = word.get_bits::<48>(16);
        self.tail.before.next = self.body.after.val();
        self.tail.message.next = word.resize::<16>();

        // Each bit is masked before they are joined, or the prover's diagrams grow without end.
        let took_word = past(self.valid.val());
        let rested = past(!self.valid.val());
        let syndrome = past(self.body.after.val() ^ word.resize::<16>());
        let wrong = if took_word { remainder ^ syndrome } else { bits::<16>(0) };
        let lost = if took_word { register ^ past(self.tail.after.val()) } else { bits::<16>(0) };
        let moved = if rested { remainder ^ past(remainder) } else { bits::<16>(0) };
        assert("alone_equals_the_serial_crc", !wrong.any());
        assert("alone_carries_the_serial_register", !lost.any());
        assert("alone_rests_between_words", !moved.any());
        cover("finds_a_bad_packet", took_word & remainder.any());
    }
}
