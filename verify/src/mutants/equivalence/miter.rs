//! Joins the sound design and a mutant in one small circuit, whose output says that they differ.
//!
//! Only the registers nearest to the mutant have twins. The rest are shared, and it counts as a
//! difference if one would be given another value, so by induction they are rightly shared.
//! Registers far from those comparisons may hold anything.

use std::collections::{HashMap, VecDeque};

use super::pair::Pair;
use super::special::Special;
use crate::aig::{Gate, Graph, Literal};

const SOUND: usize = 0;
const MUTANT: usize = 1;

/// How many registers a miter has.
#[derive(Clone, Copy)]
pub struct Window {
    pub twins: usize,
    /// Shared ones.
    pub context: usize,
}

struct Miter<'a> {
    pair: &'a Pair<'a>,
    twins: Vec<bool>,
    touched: Vec<bool>,
    graph: Graph,
    /// By the circuit's gate and the side.
    made: HashMap<(usize, usize), Literal>,
    /// By the circuit's register: what both sides start with, if reset does not say.
    accidents: HashMap<usize, Literal>,
    /// The miter's register, the circuit's literal that it takes next, and the side.
    unfinished: VecDeque<(usize, Literal, usize)>,
    room: usize,
    has_started: Literal,
}

/// The miter, and its output. Its first cycle is the one after a reset.
pub fn build(pair: &Pair, window: Window) -> (Graph, Literal) {
    let twins = pair.twins(window.twins);
    let mut compared = pair.circuit.pins.clone();
    for &index in &pair.observed {
        compared.extend(&pair.circuit.writes[index]);
        compared.extend((!twins[index]).then_some(pair.circuit.graph.next[index]));
    }
    let (touched, mut graph) = (pair.touched(&twins), Graph::new());
    let ((_, has_started), room) = (graph.register(), window.context);
    let (made, accidents, unfinished) = Default::default();
    let mut miter =
        Miter { pair, twins, touched, graph, made, accidents, unfinished, room, has_started };
    let differs = miter.any_differs(&compared);
    while let Some((register, next, side)) = miter.unfinished.pop_front() {
        miter.graph.next[register] = miter.copy(next, side);
    }
    (miter.graph, differs)
}

impl Miter<'_> {
    fn any_differs(&mut self, literals: &[Literal]) -> Literal {
        let mut any = Literal::FALSE;
        for &literal in literals {
            if self.touched[literal.gate()] {
                let [sound, mutant] = [SOUND, MUTANT].map(|side| self.copy(literal, side));
                let differs = self.graph.xor(sound, mutant);
                any = self.graph.or(any, differs);
            }
        }
        any
    }

    fn copy(&mut self, literal: Literal, side: usize) -> Literal {
        let gate = literal.gate();
        let side = if self.touched[gate] { side } else { SOUND };
        let value = match (self.pair.constants[gate], self.made.get(&(gate, side))) {
            (Some(level), _) => level.into(),
            (_, Some(&made)) => made,
            _ => {
                let made = self.make(literal.inverted_if(literal.is_inverted()), side);
                self.made.insert((gate, side), made);
                made
            }
        };
        value.inverted_if(literal.is_inverted())
    }

    fn make(&mut self, literal: Literal, side: usize) -> Literal {
        let pair = self.pair;
        match &pair.circuit.graph.gates[literal.gate()] {
            Gate::Register(index) => self.register(*index, side),
            Gate::And(operands) => {
                let [a, b] = operands.map(|operand| self.copy(operand, side));
                self.graph.and(a, b)
            }
            Gate::Special(Special::Switch(number, [plain, changed])) => {
                let is_chosen = side == MUTANT && *number == pair.mutant;
                self.copy(if is_chosen { *changed } else { *plain }, side)
            }
            Gate::Special(Special::Lookup(address)) if side == MUTANT => {
                let (same, other) = (self.copy(literal, SOUND), self.graph.input());
                let is_elsewhere = self.any_differs(address);
                self.graph.choose(is_elsewhere, other, same)
            }
            Gate::Input | Gate::Special(Special::Edge) | Gate::Special(Special::Lookup(_)) => {
                self.graph.input()
            }
            Gate::Zero | Gate::Special(Special::Reset) => Literal::FALSE,
        }
    }

    fn register(&mut self, index: usize, side: usize) -> Literal {
        if !self.twins[index] {
            let Some(room) = self.room.checked_sub(1) else { return self.graph.input() };
            self.room = room;
        }
        let start = self.pair.after_reset[side][index];
        // A miter's registers start at 0, so one that starts at 1 is kept inverted.
        let (inverts, (register, value)) = (start == Some(true), self.graph.register());
        let next = self.pair.circuit.graph.next[index];
        self.unfinished.push_back((register, next.inverted_if(inverts), side));
        if start.is_some() {
            return value.inverted_if(inverts);
        }
        let accident = *self.accidents.entry(index).or_insert_with(|| self.graph.input());
        self.graph.choose(self.has_started, value, accident)
    }
}
