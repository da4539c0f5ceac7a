//! A cable: a delay line that can flip bits, and be cut.

use std::collections::VecDeque;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_spec::packet::Word;

/// Wires in a cable: 64 of data and 4 of flags.
const WIRES: u64 = 68;

named! {
    /// What a receiver reads when nothing drives its cable.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Floating("reading") {
        /// Every wire is low.
        #[default]
        Zeros = "zeros",
        /// Every wire is high.
        Ones = "ones",
        /// Every wire is random in every cycle.
        Noise = "noise",
    }
}

/// Carries one word a cycle, with bit errors if asked.
pub struct Cable {
    in_flight: VecDeque<Word>,
    /// The word that has entered last, as it will arrive.
    pub(crate) entered: Word,
    pub(crate) floating: Floating,
    pub cut: bool,
    error_rate: f64,
    /// Bits that pass unharmed before the next error. Drawing the gap keeps a clean cycle cheap.
    clean_bits: u64,
    pub flipped_bits: u64,
    random: Xoshiro256PlusPlus,
}

impl Cable {
    pub fn new(cycles: usize, floating: Floating, seed: u64) -> Self {
        let mut in_flight = VecDeque::with_capacity(cycles + 1);
        in_flight.resize(cycles, Word::default());
        Self {
            in_flight,
            entered: Word::default(),
            floating,
            cut: false,
            error_rate: 0.0,
            clean_bits: u64::MAX,
            flipped_bits: 0,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
        }
    }

    pub fn set_error_rate(&mut self, rate: f64) {
        self.error_rate = rate;
        self.clean_bits = self.draw_gap();
    }

    /// Takes this cycle's word from the sender, if it has power, and gives the receiver's.
    pub fn carry(&mut self, sent: Option<Word>) -> Word {
        self.entered = match sent {
            Some(word) if !self.cut => self.damage(word),
            _ => self.float(),
        };
        self.in_flight.push_back(self.entered);
        self.in_flight.pop_front().unwrap_or(self.entered)
    }

    /// The words that will arrive in the next cycles, whatever happens to the cable.
    pub(crate) fn in_flight(&self) -> impl Iterator<Item = Word> {
        self.in_flight.iter().copied()
    }

    fn damage(&mut self, word: Word) -> Word {
        let errors = self.errors(WIRES as usize);
        Word { data: word.data ^ errors as u64, flag: word.flag ^ (errors >> 64) as u8 }
    }

    /// Which of the next `bits` to enter the cable flip, the first in bit 0. There are 128 at most.
    #[inline]
    pub(crate) fn errors(&mut self, bits: usize) -> u128 {
        let mut errors = 0;
        while self.clean_bits < bits as u64 {
            errors |= 1 << self.clean_bits;
            self.flipped_bits += 1;
            self.clean_bits = self.draw_gap().saturating_add(self.clean_bits + 1);
        }
        self.clean_bits -= bits as u64;
        errors
    }

    pub(crate) fn floating(&self) -> Floating {
        self.floating
    }

    /// What any number of undriven wires read as, this time.
    pub(crate) fn float_wires(&mut self) -> u128 {
        match self.floating {
            Floating::Zeros => 0,
            Floating::Ones => u128::MAX,
            Floating::Noise => self.random.random(),
        }
    }

    /// For whatever else a PHY's cable leaves to chance.
    pub(crate) fn random(&mut self) -> &mut Xoshiro256PlusPlus {
        &mut self.random
    }

    /// A sample of the geometric distribution.
    fn draw_gap(&mut self) -> u64 {
        if self.error_rate == 0.0 {
            return u64::MAX;
        }
        let uniform = 1.0 - self.random.random::<f64>();
        (uniform.ln() / (-self.error_rate).ln_1p()) as u64
    }

    fn float(&mut self) -> Word {
        match self.floating {
            Floating::Zeros => Word::default(),
            Floating::Ones => Word { data: u64::MAX, flag: 0xF },
            Floating::Noise => {
                Word { data: self.random.random(), flag: self.random.random_range(0..16) }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use super::*;

    fn word(data: u64) -> Option<Word> {
        Some(Word { data, flag: 0 })
    }

    #[test]
    fn a_word_arrives_after_the_cycles_of_flight() {
        for cycles in [0, 1, 5] {
            let mut cable = Cable::new(cycles, Floating::Zeros, 1);
            let arrival = (1..).position(|data| cable.carry(word(data)).data == 1);
            assert_eq!(arrival, Some(cycles));
        }
    }

    #[test]
    fn every_data_and_flag_wire_errs_at_the_given_rate() {
        let mut cable = Cable::new(0, Floating::Zeros, 1);
        cable.set_error_rate(0.01);
        let mut errors = [0; WIRES as usize];
        for _ in 0..100_000 {
            let word = cable.carry(Some(Word::default()));
            let wires = u128::from(word.flag) << 64 | u128::from(word.data);
            for (wire, count) in errors.iter_mut().enumerate() {
                *count += (wires >> wire) as u64 & 1;
            }
        }
        assert!(errors.iter().all(|count| (870..1130).contains(count)), "{errors:?}");
        assert_eq!(errors.iter().sum::<u64>(), cable.flipped_bits);
    }

    #[test]
    fn a_rate_of_one_flips_every_bit_and_zero_none() {
        let mut cable = Cable::new(0, Floating::Zeros, 1);
        cable.set_error_rate(1.0);
        assert_eq!(cable.carry(word(0)), Word { data: u64::MAX, flag: 0xF });
        cable.set_error_rate(0.0);
        assert_eq!(Some(cable.carry(word(7))), word(7));
    }

    #[test]
    fn a_cut_or_undriven_cable_floats_until_it_is_driven_again() {
        for (floating, distinct) in
            [(Floating::Zeros, 1), (Floating::Ones, 1), (Floating::Noise, 8)]
        {
            let mut cable = Cable::new(0, floating, 1);
            let mut read: HashSet<u64> = (0..4).map(|_| cable.carry(None).data).collect();
            cable.cut = true;
            read.extend((0..4).map(|_| cable.carry(word(7)).data));
            assert_eq!((read.len(), read.contains(&7)), (distinct, false));
            cable.cut = false;
            assert_eq!(Some(cable.carry(word(7))), word(7));
        }
    }
}
