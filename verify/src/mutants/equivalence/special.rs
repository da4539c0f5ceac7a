//! The gates of a mutated node that are more than logic.

use crate::aig::{Gate, Literal};

pub enum Special {
    /// Whether a clock has an edge: always during reset, and at any time afterwards.
    Edge,
    /// Stays low once it has ended. What follows a later reset is just another start.
    Reset,
    /// The second operand if this mutant is chosen, or else the first.
    Switch(u32, [Literal; 2]),
    /// Any value, but the same one for the same address in the same cycle.
    Lookup(Box<[Literal]>),
    /// An X in place of this. Synthesis keeps no bit for an X alone, so it is 0 if this always is.
    Unknown(Literal),
}

impl Gate<Special> {
    /// What it reads in the same cycle, if no mutant but this may be chosen.
    pub fn operands(&self, mutant: u32) -> &[Literal] {
        match self {
            Self::Special(Special::Switch(number, operands)) if *number != mutant => &operands[..1],
            Self::And(operands) | Self::Special(Special::Switch(_, operands)) => operands,
            Self::Special(Special::Lookup(address)) => address,
            _ => &[],
        }
    }
}
