//! One block with its loops unrolled: nets, and for each the process that drives it.

use std::collections::BTreeMap;

use super::checks::{Claim, Peek};
use super::expr::{Expr, NetId};

#[derive(Clone, Default)]
pub struct Circuit {
    pub nets: Vec<Net>,
    /// A process drives one net, so two that feed each other never form a false loop.
    pub processes: Processes,
    pub registers: Vec<Register>,
    pub memories: Vec<Memory>,
    pub instances: Vec<Instance>,
    pub claims: Vec<Claim>,
    pub peeks: Vec<Peek>,
    /// Nets that stay though nothing reads them.
    pub kept: Vec<NetId>,
    /// Each wire that a port has replaced, and that port.
    pub replaced: Vec<(NetId, NetId)>,
}

pub type Processes = BTreeMap<NetId, Vec<Statement>>;

#[derive(Clone)]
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
    /// What the prover chooses: once, or in each cycle.
    AnyConstant,
    AnyValue,
    /// A net inside an instance. Its name is the way to it.
    Below,
}

impl Role {
    pub fn is_only_for_proofs(self) -> bool {
        matches!(self, Self::AnyConstant | Self::AnyValue | Self::Below)
    }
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

#[derive(Clone)]
pub struct Register {
    pub q: NetId,
    pub clock: Expr,
    /// The reset signal, and the value that it gives.
    pub reset: Option<(Expr, Expr)>,
    /// Assigns `q`.
    pub update: Vec<Statement>,
}

#[derive(Clone)]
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

#[derive(Clone)]
pub struct Instance {
    /// Holds the instance's name.
    pub label: NetId,
    /// Its place in the library.
    pub module: usize,
    /// In the order of the module's ports.
    pub pins: Vec<Pin>,
}

#[derive(Clone)]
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
        for Claim { label, domain, guard, truth, .. } in &mut self.claims {
            domain.iter_mut().flatten().chain([guard, truth]).for_each(|expr| visit(*label, expr));
        }
        for peek in &mut self.peeks {
            visit(peek.word, &mut peek.address);
            visit(peek.word, &mut peek.read_port);
        }
    }

    /// For each net, whether one of these depends on it.
    pub fn needed_by(&mut self, mut pending: Vec<NetId>) -> Vec<bool> {
        let mut sources = vec![Vec::new(); self.nets.len()];
        self.each_expr(|reader, expr| expr.uses(&mut |net, _| sources[reader].push(net)));
        let mut needed = vec![false; self.nets.len()];
        while let Some(net) = pending.pop() {
            if !std::mem::replace(&mut needed[net], true) {
                pending.append(&mut sources[net]);
            }
        }
        needed
    }

    /// Moves what drives the chosen nets, instances aside, to a circuit that has no nets yet.
    pub fn split_off(&mut self, is_chosen: impl Fn(NetId) -> bool) -> Self {
        Self {
            processes: self.processes.extract_if(.., |net, _| is_chosen(*net)).collect(),
            registers: self.registers.extract_if(.., |part| is_chosen(part.q)).collect(),
            memories: self.memories.extract_if(.., |part| is_chosen(part.word)).collect(),
            claims: self.claims.extract_if(.., |claim| is_chosen(claim.label)).collect(),
            peeks: self.peeks.extract_if(.., |peek| is_chosen(peek.word)).collect(),
            ..Self::default()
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
