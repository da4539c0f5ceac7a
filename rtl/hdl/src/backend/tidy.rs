//! Removes the wires that would only obscure a circuit, and adds those that Verilog demands.

use std::collections::HashMap;

use super::Refusal;
use super::circuit::{Circuit, Pin, Role, Statement};
use super::expr::{Expr, Kind, NetId};

pub fn tidy(circuit: &mut Circuit) -> Refusal<()> {
    move_updates_into_registers(circuit);
    inline_inputs_of_parts(circuit);
    drop_unread(circuit);
    connect_outputs_directly(circuit);
    name_sliced_values(circuit)
}

/// For each net, the nets whose drivers read it; once for each use.
fn readers(circuit: &mut Circuit) -> Vec<Vec<NetId>> {
    let mut readers = vec![Vec::new(); circuit.nets.len()];
    circuit.each_expr(|reader, expr| expr.uses(&mut |net, _| readers[net].push(reader)));
    readers
}

/// `count_next = ..` and `count <= count_next` become `count <= ..`.
fn move_updates_into_registers(circuit: &mut Circuit) {
    fn retarget(statements: &mut [Statement], q: NetId) {
        for statement in statements {
            match statement {
                Statement::Assign(net, _) => *net = q,
                _ => statement.branches_mut().into_iter().for_each(|body| retarget(body, q)),
            }
        }
    }

    let readers = readers(circuit);
    for register in &mut circuit.registers {
        let [Statement::Assign(q, next)] = &register.update[..] else { continue };
        let (q, holds) = (*q, Statement::Assign(*q, Expr::net(next.width, *q)));
        let is_input = |d: &NetId| circuit.nets[*d].role == Role::ToPart;
        if let Some(d) = next.as_net().filter(|d| is_input(d) && readers[*d] == [q]) {
            register.update = circuit.processes.remove(&d).expect("every input is driven");
            retarget(&mut register.update, q);
            if register.update.len() > 1 && register.update[0] == holds {
                register.update.remove(0);
            }
        }
    }
}

fn inline_inputs_of_parts(circuit: &mut Circuit) {
    let readers = readers(circuit);
    let is_inlined = |net: NetId| circuit.nets[net].role == Role::ToPart;
    let mut inlined = HashMap::new();
    for net in (0..circuit.nets.len()).filter(|net| is_inlined(*net)) {
        let Some(value) = circuit.definition(net) else { continue };
        let mut stands_alone = true;
        value.uses(&mut |read, _| stands_alone &= !is_inlined(read));
        let is_wiring = value.operands().iter().all(|operand| operand.is_atom())
            && matches!(*value.kind, Kind::Const(..) | Kind::Net(_) | Kind::Slice(..));
        // An `always @*` that is left reading only constants never runs.
        let is_in_always = |reader: &NetId| {
            circuit.processes.contains_key(reader) && circuit.definition(*reader).is_none()
        };
        let must_stay = value.value().is_some() && readers[net].iter().any(is_in_always);
        if stands_alone && !must_stay && (is_wiring || readers[net].len() == 1) {
            inlined.insert(net, value.clone());
        }
    }
    circuit.each_expr(|_, expr| *expr = expr.substituted(&|net| inlined.get(&net).cloned()));
}

fn drop_unread(circuit: &mut Circuit) {
    let outputs = (0..circuit.nets.len()).filter(|net| circuit.nets[*net].role == Role::Output);
    let instances = circuit.instances.iter().map(|instance| instance.label);
    let claims = circuit.claims.iter().map(|claim| claim.label);
    let wanted = outputs.chain(instances).chain(claims).chain(circuit.kept.clone()).collect();
    let needed = circuit.needed_by(wanted);
    circuit.split_off(|net| !needed[net]);
}

/// An instance whose output only feeds one of the block's own drives that port itself.
fn connect_outputs_directly(circuit: &mut Circuit) {
    let readers = readers(circuit);
    let mut instances = std::mem::take(&mut circuit.instances);
    for pin in instances.iter_mut().flat_map(|instance| &mut instance.pins) {
        if let Pin::Output(wire) = pin
            && let [port] = readers[*wire][..]
            && circuit.nets[port].role == Role::Output
            && circuit.definition(port).and_then(Expr::as_net) == Some(*wire)
        {
            circuit.processes.remove(&port);
            circuit.replaced.push((*wire, port));
            *wire = port;
        }
    }
    circuit.instances = instances;
}

/// Verilog-2005 can select bits only from a name.
fn name_sliced_values(circuit: &mut Circuit) -> Refusal<()> {
    let mut wires = Wires { first: circuit.nets.len(), named: Vec::new() };
    circuit.each_expr(|reader, expr| *expr = wires.name_within(reader, expr));
    for (reader, value) in wires.named {
        let name = &circuit.nets[reader].name;
        if value.reads(reader) && circuit.processes.contains_key(&reader) {
            return Err(format!(
                "`{name}` takes bits from a sum or a shift of its own earlier value"
            ));
        }
        let net = circuit.add_net(format!("{name}_wide"), value.width, Role::Wire);
        circuit.processes.insert(net, vec![Statement::Assign(net, value)]);
    }
    Ok(())
}

struct Wires {
    first: NetId,
    /// Each value, after the net that first needed it.
    named: Vec<(NetId, Expr)>,
}

impl Wires {
    fn name_within(&mut self, reader: NetId, expr: &Expr) -> Expr {
        let expr = expr.rebuilt(|operand| self.name_within(reader, operand));
        match &*expr.kind {
            Kind::Slice(whole, lsb) if whole.as_net().is_none() => {
                let known = self.named.iter().position(|(_, value)| value == whole);
                let position = known.unwrap_or_else(|| {
                    self.named.push((reader, whole.clone()));
                    self.named.len() - 1
                });
                Expr::net(whole.width, self.first + position).slice(*lsb, expr.width)
            }
            _ => expr,
        }
    }
}
