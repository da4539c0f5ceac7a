//! Unrolls a block's syntax tree into a circuit, and refuses what Verilog would do differently.

mod checks;
mod expressions;
mod ghosts;
mod operation;
mod parts;
mod signals;
mod statements;

use std::collections::{HashMap, HashSet};
use std::mem::take;

use rust_hdl_core::ast::VerilogStatement;

use super::Refusal;
use super::circuit::{Circuit, Processes, Role, stands_alone};
use super::expr::{Expr, NetId};
use super::hierarchy::Scope;
use super::inside::{Inside, Part};
use super::value::Value;
use crate::declaration::Described;

use operation::Operation;
pub use signals::ports;

pub struct Elaborator<'a> {
    scope: &'a Scope,
    block: &'a Described,
    /// `update`; and if the block has either, `check` and `prove`.
    sections: Vec<&'a [VerilogStatement]>,
    circuit: Circuit,
    /// By rust-hdl's path: `queues$2$push$valid`.
    signals: HashMap<String, Value>,
    /// Wires and loop variables in scope.
    locals: HashMap<String, Value>,
    /// The values of the loop variables, which tell the copies of a wire apart: `_2_0`.
    iteration: String,
    /// Nets whose value so far has been used, so that a later assignment would mean one thing in
    /// Rust and another in Verilog.
    read: HashSet<NetId>,
    /// Nets that keep fewer bits than their Rust signal.
    narrowed: HashSet<NetId>,
    /// The clock and reset of the checks that come next.
    domain: Option<[Expr; 2]>,
    /// The instances that checks can see into.
    parts: Vec<Part>,
}

impl<'a> Elaborator<'a> {
    pub fn new(scope: &'a Scope, block: &'a Described, tree: &'a [VerilogStatement]) -> Self {
        let is_mark = |statement: &VerilogStatement| {
            let VerilogStatement::Match(cases) = statement else { return false };
            Operation::of(&cases.test).is_some_and(|mark| mark.name == "section")
        };
        Self {
            scope,
            block,
            sections: tree.split(is_mark).collect(),
            circuit: Circuit::default(),
            signals: HashMap::new(),
            locals: HashMap::new(),
            iteration: String::new(),
            read: HashSet::new(),
            narrowed: HashSet::new(),
            domain: None,
            parts: Vec::new(),
        }
    }

    /// `modules` gives each child's place in the library; registers and RAMs have none.
    pub fn hardware(&mut self, modules: &[Option<usize>]) -> Refusal<Circuit> {
        self.declare_own(&self.scope.signals)?;
        for (child, module) in self.scope.children.iter().zip(modules) {
            self.declare_part(child, *module)?;
        }
        self.run_update()?;
        check_driven(&self.circuit, 0)?;
        Ok(if self.has_checks() { self.circuit.clone() } else { take(&mut self.circuit) })
    }

    /// Comes after [`Self::hardware`], with the instances as they were printed. Gives the hardware
    /// again with the checks added, if there are any.
    pub fn checks(&mut self, parts: Vec<Part>) -> Refusal<Option<Circuit>> {
        self.parts = parts;
        if !self.has_checks() {
            return Ok(None);
        }
        self.run_checks()?;
        check_driven(&self.circuit, 0)?;
        Ok(Some(take(&mut self.circuit)))
    }

    pub fn into_inside(self, nets: Vec<(String, usize)>) -> Inside {
        Inside { signals: self.signals, nets, parts: self.parts }
    }

    fn has_checks(&self) -> bool {
        self.sections.len() > 1
    }

    fn run_update(&mut self) -> Refusal<()> {
        let mut processes = Processes::new();
        self.statements(self.sections[0], &[], &mut processes)?;
        let nets = &self.circuit.nets;
        processes.retain(|&net, _| nets[net].width > 0 || nets[net].role != Role::Output);
        self.circuit.processes.append(&mut processes);
        Ok(())
    }
}

fn check_driven(circuit: &Circuit, first: NetId) -> Refusal<()> {
    for (id, net) in circuit.nets.iter().enumerate().skip(first) {
        if net.width == 0 || !matches!(net.role, Role::Output | Role::Wire | Role::ToPart) {
            continue;
        }
        match circuit.processes.get(&id) {
            None => return Err(format!("nothing assigns `{}`", net.name)),
            Some(process) if !stands_alone(process) => {
                return Err(format!("`{}` would be a latch: give it a default first", net.name));
            }
            Some(_) => {}
        }
    }
    Ok(())
}
