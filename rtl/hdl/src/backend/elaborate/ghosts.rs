//! Builds a ghost into the circuit of its holder, so that a design has the same modules without it.

use std::mem::take;
use std::ops::Range;

use rust_hdl_core::prelude::Verilog;

use super::{Elaborator, check_driven};
use crate::backend::Refusal;
use crate::backend::checks::ClaimKind;
use crate::backend::circuit::Role;
use crate::backend::expr::NetId;
use crate::backend::hierarchy::Scope;
use crate::backend::names::flat;
use crate::declaration::Declaration;

#[derive(Default)]
pub(super) struct Placed {
    pub inputs: Vec<NetId>,
    /// Its own, among the circuit's.
    pub claims: Range<usize>,
}

impl Elaborator<'_> {
    pub(super) fn declare_ghost(&mut self, part: &Scope) -> Refusal<Placed> {
        let name = flat(&part.field);
        let mut inner = match (&part.declaration, &part.tree) {
            (Some(Declaration::Described(block)), Verilog::Combinatorial(tree)) => {
                Elaborator::new(part, block, tree)
            }
            _ if part.is_built_in() => {
                return self.declare_part(part, None).map(|()| Placed::default());
            }
            _ => return Err(format!("the ghost `{name}` needs #[hdl]")),
        };
        let (first, first_claim) = (self.circuit.nets.len(), self.circuit.claims.len());
        inner.circuit = take(&mut self.circuit);
        inner.run_as_ghost(first).map_err(|reason| format!("in `{name}`: {reason}"))?;
        self.circuit = inner.circuit;
        self.narrowed.extend(inner.narrowed);
        for (path, value) in inner.signals {
            self.signals.insert(format!("{}${path}", part.field), value);
        }

        let mut inputs = Vec::new();
        for (id, net) in self.circuit.nets.iter_mut().enumerate().skip(first) {
            net.name = format!("{name}_{}", net.name);
            match net.role {
                Role::Input => {
                    net.role = Role::ToPart;
                    inputs.push(id);
                }
                Role::Output => net.role = Role::Wire,
                _ => {}
            }
        }
        // It sits inside another block, so what it assumes is checked.
        for claim in &mut self.circuit.claims[first_claim..] {
            if claim.kind == ClaimKind::Assume {
                claim.kind = ClaimKind::Assert;
            }
        }
        Ok(Placed { inputs, claims: first_claim..self.circuit.claims.len() })
    }

    fn run_as_ghost(&mut self, first: NetId) -> Refusal<()> {
        self.declare_own(&self.scope.signals)?;
        for child in &self.scope.children {
            self.declare_ghost(child)?;
        }
        self.run_update()?;
        let kept = self.circuit.kept.len();
        self.run_checks()?;
        // The holder decides what to keep.
        self.circuit.kept.truncate(kept);
        check_driven(&self.circuit, first)
    }
}
