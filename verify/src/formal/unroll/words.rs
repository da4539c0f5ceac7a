//! Arithmetic on words of gates, which have their lowest bit first.

use std::ops::Not;

use crate::aig::{Graph, Literal};

impl Graph {
    pub fn equal(&mut self, a: &[Literal], b: &[Literal]) -> Literal {
        let alike: Vec<_> = a.iter().zip(b).map(|(&a, &b)| !self.xor(a, b)).collect();
        self.all(alike)
    }

    /// The sum has the last carry on top.
    pub fn add(&mut self, a: &[Literal], b: &[Literal], mut carry: Literal) -> Vec<Literal> {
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
    pub fn subtract(&mut self, a: &[Literal], b: &[Literal]) -> Vec<Literal> {
        self.add(a, &Vec::from_iter(b.iter().copied().map(Literal::not)), Literal::TRUE)
    }

    /// Towards the lowest bit.
    pub fn shift(&mut self, mut word: Vec<Literal>, distance: &[Literal]) -> Vec<Literal> {
        for (power, &moves) in
            distance.iter().enumerate().filter(|(_, moves)| **moves != Literal::FALSE)
        {
            let step = 1 << power.min(16);
            let moved = |at: usize| word.get(at + step).copied().unwrap_or(Literal::FALSE);
            word = (0..word.len()).map(|at| self.choose(moves, moved(at), word[at])).collect();
        }
        word
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn word(value: usize, width: usize) -> Vec<Literal> {
        (0..width).map(|at| Literal::from(value >> at & 1 == 1)).collect()
    }

    /// Gates on constants fold to constants, so this runs the very circuits.
    #[test]
    fn circuits_compute_what_their_names_say() {
        let mut gates = Graph::new();
        for (a, b) in (0..16).flat_map(|a| (0..16).map(move |b| (a, b))) {
            let (left, right) = (word(a, 4), word(b, 4));
            assert!(gates.add(&left, &right, Literal::FALSE) == word(a + b, 5));
            assert!(gates.subtract(&left, &right) == word(16 + a - b, 5));
            assert!(gates.equal(&left, &right) == Literal::from(a == b));
            assert!(gates.shift(left, &right) == word(a >> b, 4));
        }
    }
}
