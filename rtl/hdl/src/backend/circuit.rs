//! One block with its loops unrolled: nets, and for each the process that drives it.

use std::collections::BTreeMap;

use super::expr::{Expr, NetId};

#[derive(Default)]
pub struct Circuit {
    pub nets: Vec<Net>,
    /// A process drives one net, so two that feed each other never form a false loop.
    pub processes: Processes,
    pub registers: Vec<Register>,
    pub memories: Vec<Memory>,
    pub instances: Vec<Instance>,
}

pub type Processes = BTreeMap<NetId, Vec<Statement>>;

pub struct Net {
    /// Not yet unique or legal.
    pub name: String,
    pub width: usize,
    pub role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Input,
    Output,
    /// A `Local` signal or a `let`.
    Wire,
    /// An input of a register, a RAM or an instance.
    ToPart,
    /// An output of an instance, or the word that a LUT RAM reads.
    FromPart,
    /// The value of a register, or the word that a block RAM has read.
    Stored,
}

#[derive(Clone, PartialEq)]
pub enum Statement {
    Assign(NetId, Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    Case(Expr, Vec<Arm>),
}

#[derive(Clone, PartialEq)]
pub struct Arm {
    /// None for the default arm, which is the last.
    pub labels: Vec<Expr>,
    pub body: Vec<Statement>,
}

pub struct Register {
    pub q: NetId,
    pub clock: Expr,
    /// The reset signal, and the value that it gives.
    pub reset: Option<(Expr, Expr)>,
    /// Assigns `q`.
    pub update: Vec<Statement>,
}

pub struct Memory {
    /// Holds the array's name, and its width.
    pub array: NetId,
    pub depth: usize,
    pub clock: Expr,
    pub write_enable: Expr,
    pub write_address: Expr,
    pub write_data: Expr,
    /// None if it reads in the same cycle.
    pub read_enable: Option<Expr>,
    pub read_address: Expr,
    pub word: NetId,
}

pub struct Instance {
    /// Holds the instance's name.
    pub label: NetId,
    /// Its place in the library.
    pub module: usize,
    /// In the order of the module's ports.
    pub pins: Vec<Pin>,
}

pub enum Pin {
    Input(Expr),
    Output(NetId),
}

impl Circuit {
    pub fn add_net(&mut self, name: String, width: usize, role: Role) -> NetId {
        self.nets.push(Net { name, width, role });
        self.nets.len() - 1
    }

    /// The expression that drives a net, if its process is nothing more.
    pub fn definition(&self, net: NetId) -> Option<&Expr> {
        match self.processes.get(&net)?.as_slice() {
            [Statement::Assign(_, value)] => Some(value),
            _ => None,
        }
    }

    /// Visits every expression, with the net that it helps to drive.
    pub fn each_expr(&mut self, mut visit: impl FnMut(NetId, &mut Expr)) {
        for (&net, process) in &mut self.processes {
            each_expr(process, &mut |expr| visit(net, expr));
        }
        for register in &mut self.registers {
            let q = register.q;
            visit(q, &mut register.clock);
            if let Some((reset, value)) = &mut register.reset {
                visit(q, reset);
                visit(q, value);
            }
            each_expr(&mut register.update, &mut |expr| visit(q, expr));
        }
        for memory in &mut self.memories {
            let Memory { clock, write_enable, write_address, write_data, read_address, .. } =
                memory;
            let always = [clock, write_enable, write_address, write_data, read_address];
            for expr in always.into_iter().chain(&mut memory.read_enable) {
                visit(memory.word, expr);
            }
        }
        for instance in &mut self.instances {
            for pin in &mut instance.pins {
                if let Pin::Input(expr) = pin {
                    visit(instance.label, expr);
                }
            }
        }
    }
}

fn each_expr(statements: &mut [Statement], visit: &mut impl FnMut(&mut Expr)) {
    for statement in statements {
        match statement {
            Statement::Assign(_, value) => visit(value),
            Statement::If(condition, then, otherwise) => {
                visit(condition);
                each_expr(then, visit);
                each_expr(otherwise, visit);
            }
            Statement::Case(subject, arms) => {
                visit(subject);
                arms.iter_mut().for_each(|arm| each_expr(&mut arm.body, visit));
            }
        }
    }
}

impl Statement {
    /// The lists of statements of which exactly one runs.
    pub fn branches(&self) -> Vec<&Vec<Self>> {
        match self {
            Self::Assign(..) => vec![],
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Case(_, arms) => arms.iter().map(|arm| &arm.body).collect(),
        }
    }

    pub fn branches_mut(&mut self) -> Vec<&mut Vec<Self>> {
        match self {
            Self::Assign(..) => vec![],
            Self::If(_, then, otherwise) => vec![then, otherwise],
            Self::Case(_, arms) => arms.iter_mut().map(|arm| &mut arm.body).collect(),
        }
    }

    /// Whether it gives its net a value on every path, without using the one before.
    pub fn overwrites(&self) -> bool {
        match self {
            Self::Assign(net, value) => !value.reads(*net),
            _ => self.branches().into_iter().all(|branch| stands_alone(branch)),
        }
    }
}

/// Whether a process gives its net a value on every path, and never uses it before that.
pub fn stands_alone(process: &[Statement]) -> bool {
    process.iter().any(Statement::overwrites)
}
