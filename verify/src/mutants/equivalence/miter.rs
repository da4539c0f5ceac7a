//! Joins the sound design and a mutant in one small circuit, whose output says that they differ.
//!
//! Only some registers have twins. The rest are shared, and it counts as a
//! difference if one would be given another value, so by induction they are rightly shared.
//! Registers far from those comparisons may hold anything.

use std::collections::{HashMap, VecDeque};

use super::pair::Pair;
use super::special::Special;
use crate::aig::{Gate, Graph, Literal};

const SOUND: usize = 0;
const MUTANT: usize = 1;

/// Each output says that the two designs differ.
pub struct Joined {
    pub graph: Graph,
    /// The first is for the pins and what RAMs are given. Each other is for one of `shared`.
    pub outputs: Vec<Literal>,
    pub shared: Vec<usize>,
}

struct Miter<'a> {
    pair: &'a Pair<'a>,
    twins: &'a [bool],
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

/// The miter's first cycle is the one after a reset. It has the `twins`, and `context` more registers.
pub fn build(pair: &Pair, twins: &[bool], context: usize) -> Joined {
    let (touched, mut graph) = (pair.touched(twins), Graph::new());
    let next = &pair.circuit.graph.next;
    let mut shared = pair.observed.clone();
    shared.retain(|&index| !twins[index] && touched[next[index].gate()]);
    let mut ends = pair.circuit.pins.clone();
    ends.extend(pair.observed.iter().flat_map(|&index| &pair.circuit.writes[index]));

    let ((_, has_started), room) = (graph.register(), context);
    let (made, accidents, unfinished) = Default::default();
    let mut miter =
        Miter { pair, twins, touched, graph, made, accidents, unfinished, room, has_started };
    let mut outputs = vec![miter.any_differs(&ends)];
    outputs.extend(shared.iter().map(|&index| miter.any_differs(&[next[index]])));
    while let Some((register, next, side)) = miter.unfinished.pop_front() {
        miter.graph.next[register] = miter.copy(next, side);
    }
    Joined { graph: miter.graph, outputs, shared }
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
            Gate::Input
            | Gate::Special(Special::Edge | Special::Lookup(_) | Special::Unknown(_)) => {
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
