//! Takes apart the operations that `#[hdl]` spells as sums: `op::name::detail + a + b`.

use rust_hdl_core::ast::{VerilogExpression as Tree, VerilogOp};

pub struct Operation<'a> {
    pub name: &'a str,
    /// Names of fields and wires, or numbers of the block's constants and types.
    pub details: Vec<&'a str>,
    pub operands: Vec<&'a Tree>,
}

impl<'a> Operation<'a> {
    pub fn of(tree: &'a Tree) -> Option<Self> {
        let mut tree = tree;
        while let Tree::Paren(inner) = tree {
            tree = inner;
        }
        let mut operands = Vec::new();
        while let Tree::Binary(rest, VerilogOp::Add, operand) = tree {
            operands.insert(0, &**operand);
            tree = rest;
        }
        let Tree::Signal(path) = tree else { return None };
        Self::named(path).map(|operation| Self { operands, ..operation })
    }

    /// An operation without operands, from its path alone.
    pub fn named(path: &'a str) -> Option<Self> {
        let mut words = path.strip_prefix("op$")?.split('$').map(str::trim);
        Some(Self { name: words.next()?, details: words.collect(), operands: Vec::new() })
    }
}

/// The place of a constant or a type in the block's declaration: `n3`.
pub fn number(detail: &str) -> usize {
    detail[1..].parse().expect("the macro writes `n` and a number")
}
