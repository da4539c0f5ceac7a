//! A graph of and-gates and inverters, in which equal gates are one.

use std::collections::HashMap;
use std::ops::Not;

/// Twice a node's number, and one more if it is inverted, as in AIGER.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Bit(u32);

pub const LOW: Bit = Bit(0);
pub const HIGH: Bit = Bit(1);

impl Not for Bit {
    type Output = Self;

    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

#[derive(Default)]
pub struct Gates {
    /// From node 1 up. A free input has no operands.
    nodes: Vec<Option<[Bit; 2]>>,
    known: HashMap<u64, Bit>,
}

impl Gates {
    pub fn free(&mut self) -> Bit {
        self.nodes.push(None);
        Bit(2 * self.nodes.len() as u32)
    }

    pub fn and(&mut self, a: Bit, b: Bit) -> Bit {
        let (low, high) = if a.0 < b.0 { (a.0, b.0) } else { (b.0, a.0) };
        if low == LOW.0 || low ^ 1 == high {
            return LOW;
        }
        if low == HIGH.0 || low == high {
            return Bit(high);
        }
        *self.known.entry(u64::from(high) << 32 | u64::from(low)).or_insert_with(|| {
            self.nodes.push(Some([a, b]));
            Bit(2 * self.nodes.len() as u32)
        })
    }

    pub fn all(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        bits.into_iter().fold(HIGH, |all, bit| self.and(all, bit))
    }

    pub fn any(&mut self, bits: impl IntoIterator<Item = Bit>) -> Bit {
        !self.all(bits.into_iter().map(Bit::not))
    }

    pub fn choose(&mut self, condition: Bit, then: Bit, otherwise: Bit) -> Bit {
        if then == otherwise {
            return then;
        }
        let cases = [self.and(condition, then), self.and(!condition, otherwise)];
        !self.and(!cases[0], !cases[1])
    }

    pub fn xor(&mut self, a: Bit, b: Bit) -> Bit {
        self.choose(a, !b, b)
    }

    pub fn equal(&mut self, a: &[Bit], b: &[Bit]) -> Bit {
        let alike: Vec<_> = a.iter().zip(b).map(|(&a, &b)| !self.xor(a, b)).collect();
        self.all(alike)
    }

    /// Words have their lowest bit first. The sum has the last carry on top.
    pub fn add(&mut self, a: &[Bit], b: &[Bit], mut carry: Bit) -> Vec<Bit> {
        let mut sum = Vec::new();
        for (&a, &b) in a.iter().zip(b) {
            let differ = self.xor(a, b);
            sum.push(self.xor(differ, carry));
            carry = self.choose(differ, carry, a);
        }
        sum.push(carry);
        sum
    }

    /// The top bit is set if `a` is at least `b`.
    pub fn subtract(&mut self, a: &[Bit], b: &[Bit]) -> Vec<Bit> {
        self.add(a, &Vec::from_iter(b.iter().copied().map(Bit::not)), HIGH)
    }

    /// Towards the lowest bit.
    pub fn shift(&mut self, mut word: Vec<Bit>, distance: &[Bit]) -> Vec<Bit> {
        for (power, &moves) in distance.iter().enumerate().filter(|(_, moves)| **moves != LOW) {
            let step = 1 << power.min(16);
            let moved = |at: usize| word.get(at + step).copied().unwrap_or(LOW);
            word = (0..word.len()).map(|at| self.choose(moves, moved(at), word[at])).collect();
        }
        word
    }

    /// In binary AIGER, with one idle latch, since ABC's `bmc3` takes no circuit without.
    pub fn aiger(&self, outputs: &[Bit]) -> Vec<u8> {
        // The format numbers the inputs first, then the latches, and then the gates.
        let inputs = self.nodes.iter().filter(|node| node.is_none()).count() as u32;
        let (mut last_input, mut last_gate) = (0, inputs + 1);
        let mut numbers = vec![0];
        for node in &self.nodes {
            let last = if node.is_none() { &mut last_input } else { &mut last_gate };
            *last += 1;
            numbers.push(*last);
        }
        let literal = |Bit(bit): Bit| 2 * numbers[bit as usize / 2] + bit % 2;

        let gates = last_gate - inputs - 1;
        let mut text = format!("aig {last_gate} {inputs} 1 {} {gates}\n0\n", outputs.len());
        outputs.iter().for_each(|&output| text += &format!("{}\n", literal(output)));
        let mut bytes = text.into_bytes();
        for (node, number) in self.nodes.iter().zip(&numbers[1..]) {
            let Some([a, b]) = node.map(|operands| operands.map(literal)) else { continue };
            for mut difference in [2 * number - a.max(b), a.abs_diff(b)] {
                while difference >= 0x80 {
                    bytes.push(difference as u8 | 0x80);
                    difference >>= 7;
                }
                bytes.push(difference as u8);
            }
        }
        bytes
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn word(value: usize, width: usize) -> Vec<Bit> {
        (0..width).map(|at| Bit((value >> at & 1) as u32)).collect()
    }

    /// Gates on constants fold to constants, so this runs the very circuits.
    #[test]
    fn circuits_compute_what_their_names_say() {
        let mut gates = Gates::default();
        for (a, b) in (0..16).flat_map(|a| (0..16).map(move |b| (a, b))) {
            let (left, right) = (word(a, 4), word(b, 4));
            assert!(gates.add(&left, &right, LOW) == word(a + b, 5));
            assert!(gates.subtract(&left, &right) == word(16 + a - b, 5));
            assert!(gates.equal(&left, &right) == if a == b { HIGH } else { LOW });
            assert!(gates.shift(left, &right) == word(a >> b, 4));
        }
    }
}
