//! Logic as AND gates and inversions, as ABC reads it. Equal gates are one, and every gate comes
//! after its operands.

use std::collections::HashMap;
use std::convert::Infallible;
use std::ops::Not;

/// A gate's value or its inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(u32);

pub enum Gate<Special> {
    Zero,
    /// Any value, in every cycle.
    Input,
    Register(usize),
    And([Literal; 2]),
    /// One that only the graph's maker understands.
    Special(Special),
}

pub struct Graph<Special = Infallible> {
    pub gates: Vec<Gate<Special>>,
    /// Each register's next value.
    pub next: Vec<Literal>,
    ands: HashMap<[Literal; 2], Literal>,
}

impl Literal {
    pub const FALSE: Self = Self(0);
    pub const TRUE: Self = Self(1);

    pub fn gate(self) -> usize {
        self.0 as usize >> 1
    }

    pub fn is_inverted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn inverted_if(self, inverts: bool) -> Self {
        Self(self.0 ^ u32::from(inverts))
    }
}

impl From<bool> for Literal {
    fn from(level: bool) -> Self {
        Self::FALSE.inverted_if(level)
    }
}

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

impl<Special> Graph<Special> {
    pub fn new() -> Self {
        Self { gates: vec![Gate::Zero], next: Vec::new(), ands: HashMap::new() }
    }

    fn push(&mut self, gate: Gate<Special>) -> Literal {
        self.gates.push(gate);
        Literal(2 * (self.gates.len() as u32 - 1))
    }

    pub fn input(&mut self) -> Literal {
        self.push(Gate::Input)
    }

    pub fn special(&mut self, gate: Special) -> Literal {
        self.push(Gate::Special(gate))
    }

    /// A register's index and value. Its next value is 1 until it is given another.
    pub fn register(&mut self) -> (usize, Literal) {
        let index = self.next.len();
        self.next.push(Literal::TRUE);
        (index, self.push(Gate::Register(index)))
    }

    pub fn and(&mut self, a: Literal, b: Literal) -> Literal {
        let operands @ [low, high] = [a.min(b), a.max(b)];
        if low == Literal::FALSE || low == !high {
            return Literal::FALSE;
        }
        if low == Literal::TRUE || low == high {
            return high;
        }
        if let Some(&known) = self.ands.get(&operands) {
            return known;
        }
        let made = self.push(Gate::And(operands));
        self.ands.insert(operands, made);
        made
    }

    pub fn or(&mut self, a: Literal, b: Literal) -> Literal {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        self.choose(a, !b, b)
    }

    pub fn all(&mut self, bits: impl IntoIterator<Item = Literal>) -> Literal {
        bits.into_iter().fold(Literal::TRUE, |all, bit| self.and(all, bit))
    }

    pub fn any(&mut self, bits: impl IntoIterator<Item = Literal>) -> Literal {
        !self.all(bits.into_iter().map(Literal::not))
    }

    pub fn choose(&mut self, condition: Literal, then: Literal, otherwise: Literal) -> Literal {
        if then == otherwise {
            return then;
        }
        let [a, b] = [self.and(condition, then), self.and(!condition, otherwise)];
        self.or(a, b)
    }
}

impl Graph {
    /// In binary AIGER. The registers start at 0.
    pub fn aiger(&self, outputs: &[Literal]) -> Vec<u8> {
        let mut order = Vec::from_iter(0..self.gates.len());
        order.sort_by_key(|&gate| match self.gates[gate] {
            Gate::Zero => 0,
            Gate::Input => 1,
            Gate::Register(_) => 2,
            Gate::And(_) => 3,
            Gate::Special(never) => match never {},
        });
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &gate)| places[gate] = 2 * place);
        let code = |literal: Literal| places[literal.gate()] + usize::from(literal.is_inverted());

        let (all, registers, ands) = (order.len() - 1, self.next.len(), self.ands.len());
        let inputs = all - registers - ands;
        let mut text = format!("aig {all} {inputs} {registers} {} {ands}\n", outputs.len());
        text.extend(self.next.iter().chain(outputs).map(|&line| format!("{}\n", code(line))));
        let mut bytes = text.into_bytes();
        for gate in order {
            let Gate::And(operands) = self.gates[gate] else { continue };
            let [a, b] = operands.map(code);
            for mut step in [places[gate] - a.max(b), a.abs_diff(b)] {
                while step > 0x7f {
                    bytes.push(step as u8 | 0x80);
                    step >>= 7;
                }
                bytes.push(step as u8);
            }
        }
        bytes
    }
}
