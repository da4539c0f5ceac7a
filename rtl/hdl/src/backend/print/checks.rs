//! Writes a block's checks at the end of its module, where only a define lets a tool see them.

use std::mem::take;

use super::{Printer, driven, range};
use crate::backend::checks::{Checks, Claim, ClaimKind};
use crate::backend::circuit::{Circuit, Role};
use crate::backend::expr::Expr;

impl Printer {
    pub fn checks(&mut self, Checks { simulated, mut proved }: Checks) {
        self.nets.resize(proved.nets.len(), String::new());
        let mut claims: Vec<_> = simulated.claims.iter().chain(&proved.claims).cloned().collect();
        claims.sort_by_key(|claim| claim.label);
        for claim in &claims {
            let name = format!("{}_{}", claim.kind.prefix(), proved.nets[claim.label].name);
            self.nets[claim.label] = self.names.unique(&name);
        }
        let (hardware, known_constants) = (take(&mut self.text), self.constants.len());

        self.logic(&simulated);
        self.text += "\n`ifdef FORMAL";
        self.sources(&mut proved);
        self.logic(&proved);
        self.for_provers(&claims);
        if !simulated.claims.is_empty() {
            self.text += "`else";
            self.for_simulators(&simulated.claims);
        }
        let body = std::mem::replace(&mut self.text, hardware + "`ifdef SCIVIA_CHECKS\n");
        self.localparams(known_constants);
        self.text += &format!("{}`endif\n`endif\n", body.trim_start_matches('\n'));
    }

    fn logic(&mut self, circuit: &Circuit) {
        let nets = Vec::from_iter(driven(circuit));
        for &net in nets.iter().chain(circuit.memories.iter().map(|memory| &memory.array)) {
            self.nets[net] = self.names.unique(&circuit.nets[net].name);
        }
        self.declarations(circuit, &nets);
        self.processes(circuit);
        self.registers(circuit);
        circuit.memories.iter().for_each(|memory| self.memory(circuit, memory));
        for peek in &circuit.peeks {
            let address = self.address(&peek.address);
            let (word, array) = (&self.nets[peek.word], &self.nets[peek.array]);
            self.line(1, &format!("assign {word} = {array}[{address}];"));
        }
    }

    /// Declares the nets that nothing here drives.
    fn sources(&mut self, circuit: &mut Circuit) {
        let mut is_read = vec![false; circuit.nets.len()];
        circuit.each_expr(|_, expr| expr.uses(&mut |net, _| is_read[net] = true));
        let nets = circuit.nets.iter().enumerate();
        for (id, net) in nets.filter(|(id, net)| is_read[*id] && net.role.is_only_for_proofs()) {
            let range = range(net.width);
            let declaration = if net.role == Role::Below {
                // Yosys has no hierarchical names, but joins such a wire to its own as it flattens.
                self.nets[id] = net.name.clone();
                format!("(* hierconn *) wire {range}\\{} ", net.name)
            } else {
                self.nets[id] = self.names.unique(&net.name);
                let attribute = if net.role == Role::AnyConstant { "anyconst" } else { "anyseq" };
                format!("(* {attribute} *) reg {range}{}", self.nets[id])
            };
            self.text += &format!("\n  {declaration};");
        }
        if self.text.ends_with(';') {
            self.gap();
        }
    }

    fn for_provers(&mut self, claims: &[Claim]) {
        for (domain, claims) in by_domain(claims) {
            self.gap();
            if let Some([_, reset]) = domain {
                let label = self.names.unique("assume_starts_in_reset");
                let (resets, runs) = (self.expr(reset), self.expr(&reset.not()));
                self.line(1, &format!("always @* if ($initstate) {label}: assume ({resets});"));
                self.line(1, &format!("always @* if ({runs}) begin"));
            } else {
                self.line(1, "always @* begin");
            }
            claims.into_iter().for_each(|claim| self.claim(claim, true));
            self.line(1, "end");
        }
    }

    fn for_simulators(&mut self, claims: &[Claim]) {
        for (domain, claims) in by_domain(claims) {
            let [clock, reset] = domain.as_ref().expect("a simulated claim has a clock");
            let always = format!("always @(posedge {})", self.expr(clock));
            let (resets, runs) = (self.expr(reset), self.operand(&reset.not()));
            let armed = self.names.unique("was_reset");
            self.gap();
            self.line(1, &format!("reg {armed} = 1'b0;"));
            self.line(1, &format!("{always} if ({resets}) {armed} <= 1'b1;"));
            self.line(1, &format!("{always} if ({armed} && {runs}) begin"));
            // Icarus takes no label, but reports the name of a block.
            let (covers, others): (Vec<_>, Vec<_>) =
                claims.into_iter().partition(|claim| claim.kind == ClaimKind::Cover);
            others.into_iter().for_each(|claim| self.claim(claim, false));
            if !covers.is_empty() {
                self.line(0, "`ifndef __ICARUS__");
                covers.into_iter().for_each(|claim| self.claim(claim, true));
                self.line(0, "`endif");
            }
            self.line(1, "end");
        }
    }

    fn claim(&mut self, claim: &Claim, is_labelled: bool) {
        let guard = match claim.guard.value() {
            Some(1) => String::new(),
            _ => format!("if ({}) ", self.expr(&claim.guard)),
        };
        let statement = format!("{} ({});", claim.kind.keyword(), self.expr(&claim.truth));
        let name = &self.nets[claim.label];
        let named = match is_labelled {
            true => format!("{name}: {statement}"),
            false => format!("begin : {name} {statement} end"),
        };
        self.line(2, &(guard + &named));
    }
}

fn by_domain(claims: &[Claim]) -> Vec<(&Option<[Expr; 2]>, Vec<&Claim>)> {
    let mut groups: Vec<(_, Vec<_>)> = Vec::new();
    for claim in claims {
        match groups.iter_mut().find(|(domain, _)| *domain == &claim.domain) {
            Some((_, group)) => group.push(claim),
            None => groups.push((&claim.domain, vec![claim])),
        }
    }
    groups
}
