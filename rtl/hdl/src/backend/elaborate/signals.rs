//! Gives a block's signals their nets, and finds them again by name.

use rust_hdl_core::prelude::{AtomKind, VerilogLiteral};

use super::Elaborator;
use crate::backend::circuit::Role;
use crate::backend::expr::Expr;
use crate::backend::hierarchy::{Scope, Signal};
use crate::backend::names::{flat, legal};
use crate::backend::types::Type;
use crate::backend::value::Value;
use crate::backend::{Port, Refusal};

/// A signal's value with every bit zero, and a Verilog name for each of its leaves.
pub(super) fn shape(signal: &Signal) -> Refusal<(Value, Vec<String>)> {
    let kind = Type::of(&signal.descriptor)?;
    let zero = Value::unpack(&kind, &Expr::constant(kind.width(), 0));
    let path = signal.path.as_str();
    let stem = match kind {
        _ if kind.is_domain() && signal.kind != AtomKind::InputParameter => {
            return Err(format!("`{}`: a clock may only be passed downward", flat(path)));
        }
        _ if kind.is_domain() => path.strip_suffix("clock").unwrap_or(path),
        // A stream's fields stand beside its valid and ready.
        Type::Record(_) => path.strip_suffix("$data").unwrap_or(path),
        _ => path,
    };
    let names = zero.leaves().into_iter().map(|(field, _)| flat(&format!("{stem}{field}")));
    Ok((zero.clone(), names.collect()))
}

pub fn ports(scope: &Scope) -> Refusal<Vec<Port>> {
    let mut ports: Vec<Port> = Vec::new();
    for signal in scope.signals.iter().filter(|signal| is_port(signal) && signal.kept != Some(0)) {
        let (zero, names) = shape(signal)?;
        let is_input = signal.kind == AtomKind::InputParameter;
        let leaves = names.iter().zip(zero.leaves());
        ports.extend(leaves.map(|(name, (_, bits))| Port {
            name: legal(name),
            width: signal.kept.unwrap_or(bits.width).min(bits.width),
            is_input,
        }));
    }
    let mut names = std::collections::HashSet::new();
    match ports.iter().find(|port| port.width == 0 || !names.insert(&port.name)) {
        Some(port) if port.width == 0 => Err(format!("the port `{}` has no bits", port.name)),
        Some(port) => Err(format!("two ports would both be called `{}`", port.name)),
        None => Ok(ports),
    }
}

pub(super) fn is_port(signal: &Signal) -> bool {
    matches!(signal.kind, AtomKind::InputParameter | AtomKind::OutputParameter)
}

pub(super) fn literal(literal: &VerilogLiteral) -> Expr {
    let text = format!("{literal:x}");
    let (width, digits) = text.split_once("'h").expect("rust-hdl prints `width'hdigits`");
    let nibbles = digits.chars().rev().filter_map(|digit| digit.to_digit(16));
    let bits: Vec<_> = nibbles.flat_map(|n| (0..4).map(move |bit| n >> bit & 1 == 1)).collect();
    Expr::from_bits(&bits).resize(width.parse().expect("rust-hdl prints `width'hdigits`"))
}

impl Elaborator<'_> {
    pub(super) fn declare_own(&mut self, signals: &[Signal]) -> Refusal<()> {
        for signal in signals {
            let value = match (signal.kind, &signal.value) {
                (_, Some(value)) => {
                    let kind = Type::of(&signal.descriptor)?;
                    let name = flat(&signal.path).to_uppercase();
                    Value::unpack(&kind, &literal(value).resize(kind.width()).named(&name))
                }
                (AtomKind::InputParameter, _) => self.add_nets(signal, "", Role::Input)?,
                (AtomKind::OutputParameter, _) => self.add_nets(signal, "", Role::Output)?,
                (AtomKind::LocalSignal, _) => self.add_nets(signal, "", Role::Wire)?,
                _ => return Err(format!("`{}`: inout is not supported", flat(&signal.path))),
            };
            self.signals.insert(signal.path.clone(), value);
        }
        Ok(())
    }

    pub(super) fn add_nets(&mut self, signal: &Signal, owner: &str, role: Role) -> Refusal<Value> {
        let (zero, names) = shape(signal)?;
        let mut nets = names.iter().zip(zero.leaves()).map(|(name, (_, bits))| {
            let width = signal.kept.unwrap_or(bits.width).min(bits.width);
            let net = self.circuit.add_net(flat(&format!("{owner}_{name}")), width, role);
            if matches!(role, Role::Input | Role::FromPart) {
                return Expr::net(width, net).resize(bits.width);
            }
            if width < bits.width {
                self.narrowed.insert(net);
            }
            // Full width, so that what is assigned to it is checked against the Rust type.
            Expr::net(bits.width, net)
        });
        Ok(zero.refilled(&mut nets))
    }

    /// Finds `queues[i]$push$valid`, taking the value of each index from `indexes`.
    pub(super) fn signal(
        &mut self,
        path: &str,
        indexes: &mut impl Iterator<Item = u128>,
    ) -> Refusal<Value> {
        let mut key = String::new();
        let mut depth = 0;
        for letter in path.chars().filter(|letter| !letter.is_whitespace()) {
            match letter {
                '[' if depth == 0 => key += &format!("${}", indexes.next().unwrap_or(u128::MAX)),
                _ if depth == 0 => key.push(letter),
                _ => {}
            }
            depth += i32::from(letter == '[') - i32::from(letter == ']');
        }
        let found = match self.signals.get(&key) {
            Some(own) => Some(own.clone()),
            None => self.reach(&key)?,
        };
        found.ok_or_else(|| {
            format!("`{}` is no signal of this block or port of a child", flat(&key))
        })
    }
}
