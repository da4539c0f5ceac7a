//! Turns a netlist into gates, cycle by cycle, and only as far as it is asked.

use std::collections::HashMap;

use super::netlist::{Id, Netlist, Operator};
use crate::aig::{Graph, Literal};

/// An operand, in a cycle.
type Moment = (Id, usize);

pub struct Cycles<'a> {
    netlist: &'a Netlist,
    /// Otherwise the first cycle may have any state at all.
    from_start: bool,
    pub gates: Graph,
    /// By cycle, node and bit.
    values: Vec<Vec<Vec<Option<Literal>>>>,
    /// For a bit of an array's first words: each address that has been read, and what is there
    /// unless an earlier one is the same. So a RAM costs only as much as its accesses.
    seen: HashMap<(Id, usize), Vec<(Moment, Literal)>>,
    matches: HashMap<[Moment; 2], Literal>,
}

impl<'a> Cycles<'a> {
    pub fn new(netlist: &'a Netlist, cycles: usize, from_start: bool) -> Self {
        Self {
            netlist,
            from_start,
            gates: Graph::new(),
            values: vec![vec![Vec::new(); netlist.nodes.len()]; cycles],
            seen: HashMap::new(),
            matches: HashMap::new(),
        }
    }

    pub fn bit(&mut self, id: Id, at: usize, cycle: usize) -> Literal {
        if let Some(&Some(known)) = self.values[cycle][id].get(at) {
            return known;
        }
        let value = self.work_out(id, at, cycle);
        let word = &mut self.values[cycle][id];
        word.resize(self.netlist.nodes[id].width, None);
        word[at] = Some(value);
        value
    }

    fn word(&mut self, id: Id, cycle: usize) -> Vec<Literal> {
        (0..self.netlist.nodes[id].width).map(|at| self.bit(id, at, cycle)).collect()
    }

    fn work_out(&mut self, id: Id, at: usize, cycle: usize) -> Literal {
        let nodes = &self.netlist.nodes;
        let node = &nodes[id];
        let [a, b, c] = node.operands;
        match node.operator {
            // The start is a reset from any state, so a later one would find nothing new.
            Operator::Reset if self.from_start => (cycle == 0).into(),
            Operator::Input | Operator::Reset => self.gates.input(),
            Operator::Constant => node.bits[at].into(),
            Operator::State => match (cycle, node.first, node.next) {
                (0, Some(first), _) if self.from_start => self.bit(first, at, 0),
                (1.., _, Some(next)) => self.bit(next, at, cycle - 1),
                _ => self.gates.input(),
            },
            Operator::Slice => self.bit(a, c + at, cycle),
            Operator::Extend if at < nodes[a].width => self.bit(a, at, cycle),
            Operator::Extend => Literal::FALSE,
            Operator::Concat if at < nodes[b].width => self.bit(b, at, cycle),
            Operator::Concat => self.bit(a, at - nodes[b].width, cycle),
            Operator::Not => !self.bit(a, at, cycle),
            Operator::And | Operator::Or | Operator::Xor => {
                let (a, b) = (self.bit(a, at, cycle), self.bit(b, at, cycle));
                match node.operator {
                    Operator::And => self.gates.and(a, b),
                    Operator::Or => self.gates.or(a, b),
                    _ => self.gates.xor(a, b),
                }
            }
            Operator::Choose => {
                let condition = self.bit(a, 0, cycle);
                self.either(condition, |this, then| this.bit(if then { b } else { c }, at, cycle))
            }
            Operator::Read => self.stored((a, cycle), (b, cycle), at),
            _ => {
                let word = self.whole(id, cycle);
                self.values[cycle][id] = word[..node.width].iter().copied().map(Some).collect();
                word[at]
            }
        }
    }

    /// For the operators in which a bit of the result depends on many.
    fn whole(&mut self, id: Id, cycle: usize) -> Vec<Literal> {
        let node = &self.netlist.nodes[id];
        let (mut a, b) = (self.word(node.operands[0], cycle), self.word(node.operands[1], cycle));
        let gates = &mut self.gates;
        match node.operator {
            Operator::Equal => vec![gates.equal(&a, &b)],
            Operator::Unequal => vec![!gates.equal(&a, &b)],
            Operator::Any => vec![gates.any(a)],
            Operator::All => vec![gates.all(a)],
            Operator::Parity => {
                vec![a.into_iter().fold(Literal::FALSE, |sum, bit| gates.xor(sum, bit))]
            }
            Operator::Add => gates.add(&a, &b, Literal::FALSE),
            Operator::Subtract => gates.subtract(&a, &b),
            Operator::AtLeast => vec![gates.subtract(&a, &b)[a.len()]],
            Operator::Less => vec![!gates.subtract(&a, &b)[a.len()]],
            Operator::ShiftRight => gates.shift(a, &b),
            Operator::ShiftLeft => {
                a.reverse();
                gates.shift(a, &b).into_iter().rev().collect()
            }
            _ => unreachable!("only `stored` meets an array"),
        }
    }

    /// Builds no side that the condition rules out.
    fn either(&mut self, condition: Literal, side: impl Fn(&mut Self, bool) -> Literal) -> Literal {
        if condition == Literal::TRUE || condition == Literal::FALSE {
            return side(self, condition == Literal::TRUE);
        }
        let (then, otherwise) = (side(self, true), side(self, false));
        self.gates.choose(condition, then, otherwise)
    }

    fn stored(&mut self, (array, cycle): Moment, address: Moment, at: usize) -> Literal {
        let nodes = &self.netlist.nodes;
        let node = &nodes[array];
        let [a, b, c] = node.operands;
        match (node.operator, node.next) {
            (Operator::Write, _) => {
                let hits = self.same(address, (b, cycle));
                self.either(hits, |this, hits| match hits {
                    true => this.bit(c, at, cycle),
                    false => this.stored((a, cycle), address, at),
                })
            }
            // A write with an enable. Taken apart, it would double the work in each cycle.
            (Operator::Choose, _)
                if nodes[b].operator == Operator::Write && nodes[b].operands[0] == c =>
            {
                let [_, written, data] = nodes[b].operands;
                let (enabled, same) = (self.bit(a, 0, cycle), self.same(address, (written, cycle)));
                let hits = self.gates.and(enabled, same);
                self.either(hits, |this, hits| match hits {
                    true => this.bit(data, at, cycle),
                    false => this.stored((c, cycle), address, at),
                })
            }
            (Operator::Choose, _) => {
                let condition = self.bit(a, 0, cycle);
                self.either(condition, |this, then| {
                    this.stored((if then { b } else { c }, cycle), address, at)
                })
            }
            (_, Some(next)) if cycle > 0 => self.stored((next, cycle - 1), address, at),
            _ => self.first_stored(array, address, at),
        }
    }

    /// A RAM may start with any contents.
    fn first_stored(&mut self, array: Id, address: Moment, at: usize) -> Literal {
        // Working the address out may read this very RAM.
        self.same(address, address);
        let seen = self.seen.entry((array, at)).or_default();
        let position = seen.iter().position(|&(other, _)| other == address).unwrap_or_else(|| {
            seen.push((address, self.gates.input()));
            seen.len() - 1
        });
        let (earlier, mut value) = (seen[..position].to_vec(), seen[position].1);
        for (other, there) in earlier.into_iter().rev() {
            let same = self.same(address, other);
            value = self.gates.choose(same, there, value);
        }
        value
    }

    fn same(&mut self, one: Moment, other: Moment) -> Literal {
        if let Some(&known) = self.matches.get(&[one, other]) {
            return known;
        }
        let words = [one, other].map(|(id, cycle)| self.word(id, cycle));
        let same = self.gates.equal(&words[0], &words[1]);
        self.matches.insert([one, other], same);
        same
    }
}
