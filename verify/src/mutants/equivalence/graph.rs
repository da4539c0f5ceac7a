//! Logic as AND gates and inversions, in which every gate comes after its operands.

use std::collections::HashMap;
use std::ops::Not;

/// A gate's value or its inverse.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Literal(u32);

pub enum Gate {
    Zero,
    /// Any value, in every cycle.
    Input,
    /// Whether a clock has an edge: always during reset, and at any time afterwards.
    Edge,
    /// Stays low once it has ended. What follows a later reset is just another start.
    Reset,
    Register(usize),
    And([Literal; 2]),
    /// The second operand if this mutant is chosen, or else the first.
    Switch(u32, [Literal; 2]),
    /// Any value, but the same one for the same address in the same cycle.
    Lookup(Box<[Literal]>),
}

pub struct Register {
    pub next: Literal,
    /// If it stands for one bit of all the words of a RAM: what is written there, and where.
    pub writes: Vec<Literal>,
}

pub struct Graph {
    pub gates: Vec<Gate>,
    pub registers: Vec<Register>,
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

impl Not for Literal {
    type Output = Self;

    fn not(self) -> Self {
        self.inverted_if(true)
    }
}

impl Gate {
    /// What it reads in the same cycle, if no mutant but this may be chosen.
    pub fn operands(&self, mutant: u32) -> &[Literal] {
        match self {
            Self::Zero | Self::Input | Self::Edge | Self::Reset | Self::Register(_) => &[],
            Self::Switch(number, operands) if *number != mutant => &operands[..1],
            Self::And(operands) | Self::Switch(_, operands) => operands,
            Self::Lookup(address) => address,
        }
    }
}

impl Graph {
    pub fn new() -> Self {
        Self { gates: vec![Gate::Zero], registers: Vec::new(), ands: HashMap::new() }
    }

    pub fn add(&mut self, gate: Gate) -> Literal {
        self.gates.push(gate);
        Literal(2 * (self.gates.len() as u32 - 1))
    }

    pub fn input(&mut self) -> Literal {
        self.add(Gate::Input)
    }

    /// A register's index and value. Its next value is 1 until it is given another.
    pub fn register(&mut self) -> (usize, Literal) {
        let index = self.registers.len();
        self.registers.push(Register { next: Literal::TRUE, writes: Vec::new() });
        (index, self.add(Gate::Register(index)))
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
        let made = self.add(Gate::And(operands));
        self.ands.insert(operands, made);
        made
    }

    pub fn or(&mut self, a: Literal, b: Literal) -> Literal {
        !self.and(!a, !b)
    }

    pub fn xor(&mut self, a: Literal, b: Literal) -> Literal {
        self.choose(a, !b, b)
    }

    pub fn choose(&mut self, condition: Literal, then: Literal, otherwise: Literal) -> Literal {
        let [a, b] = [self.and(condition, then), self.and(!condition, otherwise)];
        self.or(a, b)
    }

    /// The binary AIGER file of a miter. Its registers start at 0.
    pub fn aiger(&self, output: Literal) -> Vec<u8> {
        let rank = |gate: &Gate| match gate {
            Gate::Zero => 0,
            Gate::Input => 1,
            Gate::Register(_) => 2,
            Gate::And(_) => 3,
            _ => unreachable!("a miter has no other gates"),
        };
        let mut order = Vec::from_iter(0..self.gates.len());
        order.sort_by_key(|&gate| rank(&self.gates[gate]));
        let mut places = vec![0; order.len()];
        order.iter().enumerate().for_each(|(place, &gate)| places[gate] = 2 * place);
        let code = |literal: Literal| places[literal.gate()] + usize::from(literal.is_inverted());

        let (all, registers, ands) = (order.len() - 1, self.registers.len(), self.ands.len());
        let mut text = format!("aig {all} {} {registers} 1 {ands}\n", all - registers - ands);
        let lines = self.registers.iter().map(|register| register.next).chain([output]);
        text.extend(lines.map(|literal| format!("{}\n", code(literal))));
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
