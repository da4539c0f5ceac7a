//! Simulation in three values, which finds what a reset leaves and what never changes.

use scivia_sim::RESET_CYCLES;

use super::circuit::Circuit;
use super::special::Special;
use crate::aig::{Gate, Graph, Literal};

/// `None` may be either.
pub type Level = Option<bool>;

#[derive(Clone, Copy)]
pub enum Choice {
    Sound,
    Mutant(u32),
    /// What holds both with and without the mutant.
    Either(u32),
}

/// The circuit with no mutant chosen.
pub struct Sound {
    pub circuit: Circuit,
    /// By register.
    pub after_reset: Vec<Level>,
    /// By register.
    pub constants: Vec<Level>,
}

impl Sound {
    pub fn new(circuit: Circuit) -> Self {
        let after_reset = after_reset(&circuit.graph, Choice::Sound);
        // Synthesis removes a register that is not reset and can be given nothing but 0.
        let mut constants = Vec::from_iter(after_reset.iter().map(|level| level.or(Some(false))));
        keep_constants(&circuit.graph, &mut constants, Choice::Sound);
        Self { circuit, after_reset, constants }
    }
}

/// Each register's level after a reset, from any state and with any inputs.
pub fn after_reset(graph: &Graph<Special>, choice: Choice) -> Vec<Level> {
    let mut state = vec![None; graph.next.len()];
    for _ in 0..RESET_CYCLES {
        let gates = evaluate(graph, &state, true, choice);
        let next = Vec::from_iter(graph.next.iter().map(|&next| level(&gates, next)));
        if next == state {
            break;
        }
        state = next;
    }
    state
}

/// Forgets the level of every register that can leave it. Returns the levels of the gates.
pub fn keep_constants(graph: &Graph<Special>, state: &mut [Level], choice: Choice) -> Vec<Level> {
    loop {
        let (gates, mut is_settled) = (evaluate(graph, state, false, choice), true);
        for (held, &next) in state.iter_mut().zip(&graph.next) {
            if held.is_some() && *held != level(&gates, next) {
                (*held, is_settled) = (None, false);
            }
        }
        if is_settled {
            return gates;
        }
    }
}

fn evaluate(graph: &Graph<Special>, state: &[Level], in_reset: bool, choice: Choice) -> Vec<Level> {
    let mut gates = Vec::with_capacity(graph.gates.len());
    for gate in &graph.gates {
        gates.push(match *gate {
            Gate::Zero => Some(false),
            Gate::Input | Gate::Special(Special::Lookup(_)) => None,
            Gate::Special(Special::Unknown(usual)) => {
                level(&gates, usual).filter(|high| !high && !in_reset)
            }
            Gate::Special(Special::Edge) => in_reset.then_some(true),
            Gate::Special(Special::Reset) => Some(in_reset),
            Gate::Register(index) => state[index],
            Gate::And([a, b]) => match (level(&gates, a), level(&gates, b)) {
                (Some(false), _) | (_, Some(false)) => Some(false),
                (a, b) => a.and(b),
            },
            Gate::Special(Special::Switch(number, operands)) => {
                let [plain, changed] = operands.map(|operand| level(&gates, operand));
                match choice {
                    Choice::Mutant(mutant) if mutant == number => changed,
                    Choice::Either(mutant) if mutant == number && plain != changed => None,
                    _ => plain,
                }
            }
        });
    }
    gates
}

fn level(gates: &[Level], literal: Literal) -> Level {
    Some(gates[literal.gate()]? != literal.is_inverted())
}
