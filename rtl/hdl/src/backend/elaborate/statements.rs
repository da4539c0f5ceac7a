//! Runs the statements of the syntax tree, and sorts their effects into one process a net.

use std::collections::BTreeSet;

use rust_hdl_core::ast::{
    VerilogBlockOrConditional as Otherwise, VerilogConditional, VerilogExpression as Tree,
    VerilogLink, VerilogMatch, VerilogStatement,
};

use super::Elaborator;
use super::operation::Operation;
use crate::backend::Refusal;
use crate::backend::circuit::{Arm, Processes, Role, Statement};
use crate::backend::expr::{Expr, NetId};
use crate::backend::value::Value;

impl Elaborator<'_> {
    /// `indexes` fill the brackets in the paths that these statements assign or join.
    pub(super) fn statements(
        &mut self,
        statements: &[VerilogStatement],
        indexes: &[u128],
        into: &mut Processes,
    ) -> Refusal<()> {
        statements.iter().try_for_each(|statement| match statement {
            VerilogStatement::Assignment(Tree::Signal(target), value) => {
                self.assignment(target, indexes, value, into)
            }
            VerilogStatement::If(choice) => self.choice(choice, into),
            VerilogStatement::Match(cases) => self.marked(cases, into),
            VerilogStatement::Macro(body) => self.statements(body, &[], into),
            VerilogStatement::Link(links) => {
                links.iter().try_for_each(|link| self.link(link, indexes, into))
            }
            _ => unreachable!("the macro lowers every other statement"),
        })
    }

    /// A `match`, which may be the macro's way to mark a wire, a loop or an indexed place.
    fn marked(&mut self, cases: &VerilogMatch, into: &mut Processes) -> Refusal<()> {
        let Some(mark) = Operation::of(&cases.test) else { return self.cases(cases, into) };
        let body = &cases.cases[0].block;
        match (mark.name, &body[..]) {
            ("at", _) => {
                let indexes = self.fixed(&mark.operands)?;
                self.statements(body, &indexes, into)
            }
            ("bind", _) => {
                let value = self.sized(mark.operands[0])?;
                self.bind(mark.details[0], &value)
            }
            ("claim", _) => self.claim(&mark.details, mark.operands[0], into),
            ("checked_on", _) => self.checked_on(mark.operands[0]),
            ("ascending" | "descending", [VerilogStatement::Loop(repeat)]) => {
                let mut values: Vec<_> = (repeat.from.as_usize()..repeat.to.as_usize()).collect();
                if mark.name == "descending" {
                    values.reverse();
                }
                let outer = self.iteration.clone();
                for value in values {
                    self.iteration = format!("{outer}_{value}");
                    self.locals.insert(repeat.index.clone(), Value::integer(value as u128));
                    self.statements(&repeat.block, &[], into)?;
                }
                self.iteration = outer;
                Ok(())
            }
            _ => self.cases(cases, into),
        }
    }

    fn bind(&mut self, name: &str, value: &Value) -> Refusal<()> {
        let mut wires = Vec::new();
        for (field, bits) in value.leaves() {
            self.note_reads(&bits, None);
            wires.push(if bits.is_atom() {
                bits
            } else {
                let name = format!("{name}{}{field}", self.iteration);
                let kept = bits.resize(bits.significant_width());
                let net = self.circuit.add_net(name, kept.width, Role::Wire);
                let wire = if kept.is_atom() { kept.clone() } else { Expr::net(kept.width, net) };
                self.circuit.processes.insert(net, vec![Statement::Assign(net, kept)]);
                wire.resize(bits.width)
            });
        }
        self.locals.insert(name.into(), value.refilled(&mut wires.into_iter()));
        Ok(())
    }

    fn assignment(
        &mut self,
        target: &str,
        indexes: &[u128],
        value: &Tree,
        into: &mut Processes,
    ) -> Refusal<()> {
        let path = target.trim().strip_suffix("$next").expect("the macro assigns only `.next`");
        let mut place = self.signal(path, &mut indexes.iter().copied())?;
        let mut value = value;
        if let Some(store) = Operation::of(value).filter(|operation| operation.name == "store") {
            for field in store.details {
                place = place.field(field)?;
            }
            value = store.operands[0];
        }
        let assigned = self.value(value).and_then(|value| self.assign(&place, &value, into));
        assigned.map_err(|reason| format!("assigning `{}`: {reason}", path.replace('$', ".")))
    }

    fn link(&mut self, link: &VerilogLink, indexes: &[u128], into: &mut Processes) -> Refusal<()> {
        let (VerilogLink::Forward(ends) | VerilogLink::Backward(ends)) = link else {
            return Err("inout is not supported".into());
        };
        let (member, mut indexes) = (ends.my_name.replace('.', "$"), indexes.iter().copied());
        let first = self.signal(&format!("{}{member}", ends.owner_name), &mut indexes)?;
        let second = self.signal(&format!("{}{member}", ends.other_name), &mut indexes)?;
        match link {
            VerilogLink::Forward(_) => self.assign(&second, &first, into),
            _ => self.assign(&first, &second, into),
        }
    }

    fn assign(&mut self, place: &Value, value: &Value, into: &mut Processes) -> Refusal<()> {
        let pairs = place.leaves().into_iter().zip(value.convert_like(place)?.leaves());
        for ((_, target), (_, value)) in pairs {
            let roles = [Role::Output, Role::Wire, Role::ToPart];
            let net = target.as_net().filter(|net| roles.contains(&self.circuit.nets[*net].role));
            let net = net.ok_or("it is an input, or the output of a child")?;
            let (name, role) = (&self.circuit.nets[net].name, self.circuit.nets[net].role);
            if self.circuit.processes.contains_key(&net) {
                return Err(format!("`{name}` has its value already, and no check can change it"));
            }
            // A child's input reads as its settled value in Rust too, wherever it is assigned.
            if role == Role::ToPart && value.reads(net) {
                return Err(format!("`{name}` depends on itself"));
            }
            if role != Role::ToPart && self.read.contains(&net) {
                return Err(format!("`{name}` is read before this, its last assignment"));
            }
            let value = value.resize(self.circuit.nets[net].width);
            self.note_reads(&value, Some(net));
            append(into, net, Statement::Assign(net, value));
        }
        Ok(())
    }

    pub(super) fn note_reads(&mut self, value: &Expr, own: Option<NetId>) {
        value.uses(&mut |net, _| {
            if own != Some(net) {
                self.read.insert(net);
            }
        });
    }

    fn branch(&mut self, body: &[VerilogStatement]) -> Refusal<Processes> {
        let mut processes = Processes::new();
        self.statements(body, &[], &mut processes)?;
        Ok(processes)
    }

    fn choice(&mut self, choice: &VerilogConditional, into: &mut Processes) -> Refusal<()> {
        let condition = self.bits(&choice.test)?;
        let otherwise = match &choice.otherwise {
            Otherwise::Block(body) => &body[..],
            Otherwise::Conditional(next) => std::slice::from_ref(&**next),
            Otherwise::None => &[],
        };
        if let Some(truth) = condition.value() {
            return self.statements(if truth == 1 { &choice.then } else { otherwise }, &[], into);
        }
        self.note_reads(&condition, None);
        let branches = vec![self.branch(&choice.then)?, self.branch(otherwise)?];
        distribute(branches, into, |mut bodies| {
            let otherwise = bodies.remove(1);
            Statement::If(condition.clone(), bodies.remove(0), otherwise)
        });
        Ok(())
    }

    fn cases(&mut self, cases: &VerilogMatch, into: &mut Processes) -> Refusal<()> {
        let subject = self.bits(&cases.test)?;
        let subject = subject.resize(subject.significant_width());
        self.note_reads(&subject, None);
        let (mut labels, mut branches) = (Vec::new(), Vec::new());
        for (position, case) in cases.cases.iter().enumerate() {
            let constants = Operation::named(&case.condition).expect("lowered labels").details;
            let values = constants.iter().map(|constant| Ok(self.constant(constant)?.pack()));
            let values = values.collect::<Refusal<Vec<_>>>()?;
            // Rust has checked that the arms are exhaustive.
            let is_last = values.is_empty() || position + 1 == cases.cases.len();
            if let Some(known) = subject.value() {
                if is_last || values.iter().any(|value| value.value() == Some(known)) {
                    return self.statements(&case.block, &[], into);
                }
                continue;
            }
            let reachable =
                values.iter().filter(|value| value.significant_width() <= subject.width);
            let reachable: Vec<_> = reachable.map(|value| value.resize(subject.width)).collect();
            if is_last || !reachable.is_empty() {
                labels.push(if values.is_empty() { Vec::new() } else { reachable });
                branches.push(self.branch(&case.block)?);
            }
            if is_last {
                break;
            }
        }
        distribute(branches, into, |bodies| {
            let arms = labels.iter().cloned().zip(bodies);
            Statement::Case(
                subject.clone(),
                arms.map(|(labels, body)| Arm { labels, body }).collect(),
            )
        });
        Ok(())
    }
}

/// Gives each net that a branch assigns its own copy of the branching statement.
fn distribute(
    mut branches: Vec<Processes>,
    into: &mut Processes,
    statement: impl Fn(Vec<Vec<Statement>>) -> Statement,
) {
    let nets: BTreeSet<NetId> = branches.iter().flat_map(|branch| branch.keys().copied()).collect();
    for net in nets {
        let bodies = branches.iter_mut().map(|branch| branch.remove(&net).unwrap_or_default());
        append(into, net, statement(bodies.collect()));
    }
}

fn append(processes: &mut Processes, net: NetId, mut statement: Statement) {
    let process = processes.entry(net).or_default();
    // `x = a; x = x | b` is `x = a | b`, unless writing it so would repeat much of `a`.
    if let ([Statement::Assign(_, before)], Statement::Assign(_, value)) =
        (&process[..], &statement)
    {
        let merged = value.substituted(&|read| (read == net).then(|| before.clone()));
        if merged.size() <= before.size() + value.size() && !merged.reads(net) {
            statement = Statement::Assign(net, merged);
        }
    }
    if statement.overwrites() {
        process.clear();
    }
    process.push(statement);
}
