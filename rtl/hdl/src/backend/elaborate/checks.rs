//! Runs `check` and `prove`, and works out the values that only they have.

use rust_hdl_core::ast::VerilogExpression as Tree;
use rust_hdl_core::prelude::clog2;

use super::Elaborator;
use crate::backend::checks::{Claim, ClaimKind, Peek};
use crate::backend::circuit::{Processes, Register, Role, Statement};
use crate::backend::expr::{Expr, Operator};
use crate::backend::types::Type;
use crate::backend::value::Value;
use crate::backend::{Refusal, inside};

impl Elaborator<'_> {
    /// Adds the ghosts and the claims to the circuit.
    pub(super) fn run_checks(&mut self) -> Refusal<()> {
        let first = self.circuit.nets.len();
        self.declare_own(&self.scope.ghost_signals)?;
        let ghosts = self.scope.ghosts.iter().map(|ghost| self.declare_ghost(ghost));
        let ghosts = ghosts.collect::<Refusal<Vec<_>>>()?;
        self.keep_ghosts_from(first);

        let mut processes = Processes::new();
        for (section, is_simulated) in self.sections.clone().into_iter().skip(1).zip([true, false])
        {
            self.domain = self.signals.get("clock").map(domain).transpose()?;
            let earlier = self.circuit.claims.len();
            self.statements(section, &[], &mut processes)?;
            for claim in &mut self.circuit.claims[earlier..] {
                let process = processes.remove(&claim.label).expect("its statement was run");
                (claim.guard, claim.truth) = guarded(&process);
                claim.is_simulated = is_simulated;
            }
            // A ghost's own claims are simulated only if `check` drives all of it.
            for ghost in &ghosts {
                let is_driven = ghost.inputs.iter().all(|net| processes.contains_key(net));
                let claims = &mut self.circuit.claims[ghost.claims.clone()];
                claims.iter_mut().for_each(|claim| claim.is_simulated &= is_driven);
            }
        }
        self.circuit.processes.append(&mut processes);
        Ok(())
    }

    /// A proof of a block above may read these, though no claim here does.
    fn keep_ghosts_from(&mut self, first: usize) {
        for (_, bits) in self.signals.values().flat_map(Value::leaves) {
            bits.uses(&mut |net, _| {
                if net >= first && self.circuit.nets[net].role != Role::ToPart {
                    self.circuit.kept.push(net);
                }
            });
        }
    }

    /// Assigns the claim's label like any net, so that its process gathers the conditions round it.
    pub(super) fn claim(
        &mut self,
        details: &[&str],
        truth: &Tree,
        into: &mut Processes,
    ) -> Refusal<()> {
        let kind = match details[0] {
            "assert" => ClaimKind::Assert,
            "assume" => ClaimKind::Assume,
            "lemma" => ClaimKind::Lemma,
            _ => ClaimKind::Cover,
        };
        let name = format!("{}{}", &details[1][1..], self.iteration);
        let truth = self.bits(truth).map_err(|reason| format!("in `{name}`: {reason}"))?;
        self.note_reads(&truth, None);
        let label = self.circuit.add_net(name, 1, Role::FromPart);
        into.insert(label, vec![Statement::Assign(label, truth.clone())]);
        let (domain, guard) = (self.domain.clone(), Expr::truth(true));
        self.circuit.claims.push(Claim { kind, label, domain, guard, truth, is_simulated: false });
        Ok(())
    }

    pub(super) fn checked_on(&mut self, clock: &Tree) -> Refusal<()> {
        self.domain = Some(domain(&self.value(clock)?)?);
        Ok(())
    }

    pub(super) fn past(&mut self, value: &Value) -> Refusal<Value> {
        let [clock, reset] = self.domain.clone().ok_or("`past` needs a clock")?;
        let mut leaves = value.leaves().into_iter().map(|(_, bits)| {
            self.note_reads(&bits, None);
            let now = bits.resize(bits.significant_width());
            let known = self.circuit.registers.iter().find(|register| {
                register.clock == clock
                    && register.reset == Some((reset.clone(), Expr::constant(now.width, 0)))
                    && register.update == [Statement::Assign(register.q, now.clone())]
            });
            let q = known.map(|register| register.q).unwrap_or_else(|| {
                let name = now.as_net().map(|net| format!("past_{}", self.circuit.nets[net].name));
                let q =
                    self.circuit.add_net(name.unwrap_or("past".into()), now.width, Role::Stored);
                self.circuit.registers.push(Register {
                    q,
                    clock: clock.clone(),
                    reset: Some((reset.clone(), Expr::constant(now.width, 0))),
                    update: vec![Statement::Assign(q, now.clone())],
                });
                q
            });
            Expr::net(now.width, q).resize(bits.width)
        });
        Ok(value.refilled(&mut leaves))
    }

    pub(super) fn free(&mut self, name: &str, kind: &Type) -> Value {
        let role = if name == "any_constant" { Role::AnyConstant } else { Role::AnyValue };
        let net = self.circuit.add_net(name.into(), kind.width(), role);
        Value::unpack(kind, &Expr::net(kind.width(), net))
    }

    /// `port` is the RAM's `read_data`, which tells the RAM and the shape of its words.
    pub(super) fn word_at(&mut self, port: &Value, address: &Expr) -> Refusal<Value> {
        let memory = self.circuit.memories.iter().find(|memory| port.pack().reads(memory.word));
        let memory = memory.ok_or("`word_at` reads only the block's own RAMs")?;
        let (array, bits) = (memory.array, clog2(memory.depth));
        let (name, width) = (&self.circuit.nets[array].name, self.circuit.nets[array].width);
        let read_port = Expr::net(width, memory.word);
        let word = self.circuit.add_net(format!("{name}_seen"), width, Role::FromPart);
        let address = address.resize(bits).resize(bits.max(1));
        self.note_reads(&address, None);
        self.circuit.peeks.push(Peek { word, array, address, read_port });
        let seen = |_| Some(Expr::net(width, word));
        Ok(port.refilled(&mut port.leaves().iter().map(|(_, bits)| bits.substituted(&seen))))
    }

    /// A signal inside an instance, if there is one by this path.
    pub(super) fn reach(&mut self, path: &str) -> Refusal<Option<Value>> {
        let Some(found) = inside::find(&self.parts, path) else { return Ok(None) };
        let mut leaves = Vec::new();
        for (_, bits) in found.value.leaves() {
            // Each leaf of a signal comes from one net at most.
            let mut source = None;
            bits.uses(&mut |net, _| source = Some(&found.holder.nets[net]));
            leaves.push(match source {
                None => bits,
                Some((_, 0)) => Expr::constant(bits.width, 0),
                Some((name, _)) if name.is_empty() => {
                    let path = path.replace('$', ".");
                    return Err(format!("`{path}` has no name in Verilog: copy it to a `Ghost`"));
                }
                Some((name, width)) => {
                    let name = format!("{}{name}", found.way);
                    let known = self.circuit.nets.iter().position(|net| net.name == name);
                    let net =
                        known.unwrap_or_else(|| self.circuit.add_net(name, *width, Role::Below));
                    bits.substituted(&|_| Some(Expr::net(*width, net))).resize(bits.width)
                }
            });
        }
        Ok(Some(found.value.refilled(&mut leaves.into_iter())))
    }
}

fn domain(clock: &Value) -> Refusal<[Expr; 2]> {
    Ok([clock.field("clk")?.pack(), clock.field("rst")?.pack()])
}

/// The condition under which a process reaches its only assignment, and the value assigned.
fn guarded(process: &[Statement]) -> (Expr, Expr) {
    let (condition, body) = match &process[0] {
        Statement::Assign(_, truth) => return (Expr::truth(true), truth.clone()),
        Statement::If(condition, then, otherwise) if then.is_empty() => {
            (condition.not(), otherwise)
        }
        Statement::If(condition, then, _) => (condition.clone(), then),
        Statement::Case(subject, arms) => {
            let or_is =
                |any: Expr, label| any.apply(Operator::Or, &subject.apply(Operator::Eq, label));
            let taken = arms.iter().position(|arm| !arm.body.is_empty()).expect("one arm has it");
            let condition = if taken + 1 == arms.len() {
                let others = arms[..taken].iter().flat_map(|arm| &arm.labels);
                others.fold(Expr::truth(false), or_is).not()
            } else {
                arms[taken].labels.iter().fold(Expr::truth(false), or_is)
            };
            (condition, &arms[taken].body)
        }
    };
    let (guard, truth) = guarded(body);
    (condition.apply(Operator::And, &guard), truth)
}
