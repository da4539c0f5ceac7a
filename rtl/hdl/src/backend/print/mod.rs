//! Writes a circuit as a Verilog-2005 module.

mod checks;
mod expressions;
mod parts;
mod statements;

use std::collections::BTreeSet;

use super::Port;
use super::circuit::{Circuit, Pin, Role};
use super::expr::{Expr, NetId};
use super::names::Names;

const COLUMNS: usize = 100;

/// Stands around a module's number in the library until it has a name; around nothing, for its own.
const MARK: char = '\u{1}';

/// A module's text, without the names of modules.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Text(String);

impl Text {
    pub fn with_names(&self, own: &str, names: &[String]) -> String {
        let pieces = self.0.split(MARK).enumerate().map(|(position, piece)| match position % 2 {
            0 => piece,
            _ => piece.parse().map_or(own, |module: usize| &names[module]),
        });
        pieces.collect()
    }
}

#[derive(Default)]
pub struct Printer {
    text: String,
    names: Names,
    /// By net; empty for one that is not printed.
    pub nets: Vec<String>,
    /// Each `localparam`: the name wished for, its width and value, and the name given.
    constants: Vec<(String, usize, u128, String)>,
}

/// Writes all of a module but its checks and its last line.
pub fn module<'a>(
    circuit: &mut Circuit,
    doc: &str,
    ports: impl Fn(usize) -> &'a Vec<Port>,
) -> Printer {
    let mut unread: Vec<_> = circuit.nets.iter().map(|net| vec![true; net.width]).collect();
    circuit.each_expr(|_, expr| expr.uses(&mut |net, bits| unread[net][bits].fill(false)));
    let circuit = &*circuit;

    let is_port = |net: &NetId| matches!(circuit.nets[*net].role, Role::Input | Role::Output);
    let has_bits = |net: &NetId| circuit.nets[*net].width > 0;
    let own_ports: Vec<_> = (0..circuit.nets.len()).filter(is_port).filter(has_bits).collect();
    let internal: Vec<_> = driven(circuit).into_iter().filter(|net| !is_port(net)).collect();
    let labels = circuit.instances.iter().map(|instance| instance.label);
    let arrays = circuit.memories.iter().map(|memory| memory.array);
    let mut printer =
        Printer { nets: vec![String::new(); circuit.nets.len()], ..Printer::default() };
    for net in own_ports.iter().chain(&internal).copied().chain(labels).chain(arrays) {
        printer.nets[net] = printer.names.unique(&circuit.nets[net].name);
    }

    printer.declarations(circuit, &internal);
    printer.processes(circuit);
    printer.registers(circuit);
    circuit.memories.iter().for_each(|memory| printer.memory(circuit, memory));
    circuit.instances.iter().for_each(|part| printer.instance(part, ports(part.module)));
    let sources = own_ports.iter().chain(&internal).copied();
    printer.unused(sources.filter(|net| circuit.nets[*net].role != Role::Output), &unread);
    let body = std::mem::take(&mut printer.text);

    printer.enclose(circuit, doc, &own_ports, &body);
    for &(wire, port) in &circuit.replaced {
        printer.nets[wire] = printer.nets[port].clone();
    }
    printer
}

/// A module whose body is given.
pub fn primitive(ports: &[Port], doc: &str, body: &str) -> Text {
    let mut circuit = Circuit::default();
    let role = |port: &Port| if port.is_input { Role::Input } else { Role::Output };
    let nets = ports.iter().map(|port| circuit.add_net(port.name.clone(), port.width, role(port)));
    let nets: Vec<_> = nets.collect();
    let names = ports.iter().map(|port| port.name.clone()).collect();
    let mut printer = Printer { nets: names, ..Printer::default() };
    printer.enclose(&circuit, doc, &nets, &format!("\n{}\n", body.trim_matches('\n')));
    printer.finish()
}

fn driven(circuit: &Circuit) -> BTreeSet<NetId> {
    let pins = circuit.instances.iter().flat_map(|instance| &instance.pins);
    let from_instances = pins.filter_map(|pin| match pin {
        Pin::Output(net) => Some(*net),
        Pin::Input(_) => None,
    });
    (circuit.processes.keys().copied())
        .chain(circuit.registers.iter().map(|register| register.q))
        .chain(circuit.memories.iter().map(|memory| memory.word))
        .chain(circuit.peeks.iter().map(|peek| peek.word))
        .chain(from_instances)
        .collect()
}

/// `wire [7:0] `, padded so that the names after it line up.
fn declaration(circuit: &Circuit, net: NetId) -> String {
    let in_process = circuit.processes.contains_key(&net) && circuit.definition(net).is_none();
    let is_variable = in_process || circuit.nets[net].role == Role::Stored;
    format!("{:4} {:7}", if is_variable { "reg" } else { "wire" }, range(circuit.nets[net].width))
}

fn range(width: usize) -> String {
    if width == 1 { String::new() } else { format!("[{}:0] ", width - 1) }
}

impl Printer {
    /// Writes a line, folded at spaces if it is long.
    fn line(&mut self, depth: usize, line: &str) {
        let mut indent = 2 * depth;
        let mut rest = line;
        while indent + rest.len() > COLUMNS {
            let spaces = || rest.match_indices(' ').map(|(position, _)| position);
            let last_that_fits =
                spaces().take_while(|position| indent + position <= COLUMNS).last();
            let Some(fold) = last_that_fits.or_else(|| spaces().next()) else { break };
            self.text += &format!("{:indent$}{}\n", "", &rest[..fold]);
            (indent, rest) = (2 * depth + 4, &rest[fold + 1..]);
        }
        self.text += &format!("{:indent$}{rest}\n", "");
    }

    fn gap(&mut self) {
        self.text.push('\n');
    }

    fn enclose(&mut self, circuit: &Circuit, doc: &str, ports: &[NetId], body: &str) {
        self.header(circuit, doc, ports);
        self.text += body;
        self.gap();
    }

    pub fn finish(self) -> Text {
        Text(self.text + "endmodule\n\n`default_nettype wire\n")
    }

    fn header(&mut self, circuit: &Circuit, doc: &str, ports: &[NetId]) {
        // Tools take a comment that starts with `verilator` or `synopsys` for a directive.
        self.text += &format!("// Module {MARK}{MARK}\n//\n");
        for line in doc.lines() {
            self.text += format!("// {}", line.strip_prefix(' ').unwrap_or(line)).trim_end();
            self.gap();
        }
        self.text += "//\n// Generated by scivia.\n\n`default_nettype none\n\n";
        self.text += &format!("module {MARK}{MARK} (\n");
        for (position, &port) in ports.iter().enumerate() {
            let direction =
                if circuit.nets[port].role == Role::Input { "input " } else { "output" };
            let comma = if position + 1 < ports.len() { "," } else { "" };
            let (kind, name) = (declaration(circuit, port), &self.nets[port]);
            self.text += &format!("  {direction} {kind}{name}{comma}\n");
        }
        self.text += ");\n";
        self.constants.sort();
        if !self.constants.is_empty() {
            self.gap();
        }
        self.localparams(0);
    }

    fn localparams(&mut self, first: usize) {
        for (_, width, value, name) in &self.constants[first..] {
            let value = expressions::number(*width, *value);
            self.text += &format!("  localparam [{}:0] {name} = {value};\n", width - 1);
        }
    }

    fn declarations(&mut self, circuit: &Circuit, nets: &[NetId]) {
        if !nets.is_empty() {
            self.gap();
        }
        for &net in nets {
            self.text += &format!("  {}{};\n", declaration(circuit, net), self.nets[net]);
        }
    }

    /// Lint tools take a net called `unused` as the statement that these bits are ignored.
    fn unused(&mut self, nets: impl Iterator<Item = NetId>, unread: &[Vec<bool>]) {
        let mut runs = Vec::new();
        for net in nets {
            let mut lsb = 0;
            for run in unread[net].chunk_by(|a, b| a == b) {
                if run[0] {
                    runs.push(self.expr(&Expr::net(unread[net].len(), net).slice(lsb, run.len())));
                }
                lsb += run.len();
            }
        }
        if !runs.is_empty() {
            let name = self.names.unique("unused");
            self.gap();
            self.line(1, &format!("wire {name} = &{{1'b0, {}}};", runs.join(", ")));
        }
    }
}
