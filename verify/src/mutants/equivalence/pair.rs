//! What the structure of the circuit says about one mutant beside the sound design.

use super::circuit::Circuit;
use super::levels::{self, Choice, Level, Sound};
use super::special::Special;
use crate::aig::Gate;

pub struct Pair<'a> {
    pub circuit: &'a Circuit,
    pub mutant: u32,
    /// For the sound design and for the mutant, by register.
    pub after_reset: [Vec<Level>; 2],
    /// By gate: the levels that both designs always have.
    pub constants: Vec<Level>,
    /// The registers that can reach a pin.
    pub observed: Vec<usize>,
}

impl<'a> Pair<'a> {
    pub fn new(sound: &'a Sound, mutant: u32) -> Self {
        let Sound { circuit, after_reset: own, constants } = sound;
        let after_reset =
            [own.clone(), levels::after_reset(&circuit.graph, Choice::Mutant(mutant))];
        let common =
            |index: usize| constants[index].filter(|_| own[index] == after_reset[1][index]);
        let mut state = Vec::from_iter((0..constants.len()).map(common));
        let constants = levels::keep_constants(&circuit.graph, &mut state, Choice::Either(mutant));

        let mut is_done = Vec::from_iter(constants.iter().map(Option::is_some));
        let (mut unread, mut observed) = (circuit.pins.clone(), Vec::new());
        while let Some(literal) = unread.pop() {
            if std::mem::replace(&mut is_done[literal.gate()], true) {
                continue;
            }
            let gate = &circuit.graph.gates[literal.gate()];
            unread.extend(gate.operands(mutant));
            if let Gate::Register(index) = *gate {
                unread.extend(circuit.writes[index].iter().chain([&circuit.graph.next[index]]));
                observed.push(index);
            }
        }
        Self { circuit, mutant, after_reset, constants, observed }
    }

    /// By register, whether the mutant's reset leaves it otherwise.
    pub fn unlike_after_reset(&self) -> Vec<bool> {
        let [sound, mutant] = &self.after_reset;
        sound.iter().zip(mutant).map(|(a, b)| a != b).collect()
    }

    /// By gate, whether it can differ in a cycle in which only the `twins` do.
    pub fn touched(&self, twins: &[bool]) -> Vec<bool> {
        let mut touched: Vec<bool> = Vec::with_capacity(self.constants.len());
        for (gate, constant) in self.circuit.graph.gates.iter().zip(&self.constants) {
            touched.push(match *gate {
                _ if constant.is_some() => false,
                Gate::Register(index) => twins[index],
                Gate::Special(Special::Switch(number, _)) if number == self.mutant => true,
                _ => gate.operands(self.mutant).iter().any(|operand| touched[operand.gate()]),
            });
        }
        touched
    }
}
