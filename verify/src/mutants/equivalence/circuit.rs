//! Turns a flat netlist into a graph of all that can reach its pins.

use std::collections::HashMap;

use serde_json::Value;

use super::special::Special;
use crate::aig::{Graph, Literal};
use crate::mutants::build::switch_number;
use crate::mutants::netlist::{Bit, Cell, Module, Netlist};
use crate::mutants::workshop::Workshop;

/// A RAM of more words than this may read as anything, as long as both designs write it alike.
const MOST_EXACT_WORDS: usize = 16;

pub struct Circuit {
    pub graph: Graph<Special>,
    /// By register, if it stands for one bit of all the words of a RAM: what is written, and where.
    pub writes: Vec<Vec<Literal>>,
    /// What a mutant must not change: the outputs, the clocks, and the inputs of unknown cells.
    pub pins: Vec<Literal>,
    pub has_loop: bool,
}

/// One bit of a register; or of a RAM's word; or, with no word, whether any word may have a 1 there.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct State {
    cell: usize,
    word: Option<usize>,
    bit: usize,
}

struct Reader<'a> {
    workshop: &'a Workshop,
    netlist: &'a Netlist,
    cells: Vec<&'a Cell>,
    /// For each net, a cell and a bit of its result.
    drivers: HashMap<Bit, (usize, usize)>,
    /// Holds `None` while the net is being followed.
    nets: HashMap<Bit, Option<Literal>>,
    /// By cell, and by step of its model.
    steps: HashMap<(usize, usize), Literal>,
    states: HashMap<State, Literal>,
    /// By register.
    unfinished: Vec<(usize, State)>,
    /// Whether an edge comes in this cycle, by clock and polarity.
    edges: HashMap<(Bit, bool), Literal>,
    watched: Vec<Bit>,
    circuit: Circuit,
}

impl Circuit {
    pub fn read(workshop: &Workshop, netlist: &Netlist, top: &str) -> Self {
        let module = &netlist.modules[top];
        let mut reader = Reader::new(workshop, netlist, module);
        for (name, port) in module.ports.iter().filter(|(_, port)| port.direction != "input") {
            let valid = valid_of(module, name).map_or(Literal::TRUE, |valid| reader.net(valid));
            port.bits.iter().for_each(|&bit| reader.watch(bit, valid));
        }
        loop {
            if let Some(bit) = reader.watched.pop() {
                reader.watch(bit, Literal::TRUE);
            } else if let Some((register, state)) = reader.unfinished.pop() {
                reader.finish(register, state);
            } else {
                return reader.circuit;
            }
        }
    }
}

/// The output without which this one means nothing, as `m_axi_wvalid` is to `m_axi_wdata`.
fn valid_of(module: &Module, output: &str) -> Option<Bit> {
    module.ports.iter().find_map(|(name, port)| {
        let channel = name.strip_suffix("valid").filter(|channel| !channel.is_empty())?;
        let field = output.strip_prefix(channel)?;
        let is_payload = !field.contains('_') && field != "valid" && field != "ready";
        (is_payload && port.direction == "output").then_some(port.bits[0])
    })
}

/// The clock and the polarity of a register, or of a RAM's port for writing.
fn edge_of(cell: &Cell, port: usize) -> Option<(Bit, bool)> {
    let clock = ["CLK", "WR_CLK"].into_iter().find(|name| cell.connections.contains_key(*name))?;
    let net = *cell.connections[clock].get(port)?;
    Some((net, cell.number(&format!("{clock}_POLARITY")) >> port & 1 == 1))
}

impl<'a> Reader<'a> {
    fn new(workshop: &'a Workshop, netlist: &'a Netlist, module: &'a Module) -> Self {
        let cells = Vec::from_iter(module.cells.values());
        let (mut drivers, mut edges, mut graph) = (HashMap::new(), HashMap::new(), Graph::new());
        let mut watched = Vec::new();
        for (index, cell) in cells.iter().enumerate() {
            for (_, bits) in cell.connections.iter().filter(|(port, _)| cell.drives(port)) {
                drivers.extend(bits.iter().enumerate().map(|(bit, &net)| (net, (index, bit))));
            }
            // Of several clocks, any may have an edge in any cycle.
            for edge in (0..).map_while(|port| edge_of(cell, port)) {
                edges.entry(edge).or_insert_with(|| {
                    watched.push(edge.0);
                    graph.special(Special::Edge)
                });
            }
        }
        if edges.len() == 1 {
            edges.values_mut().for_each(|edge| *edge = Literal::TRUE);
        }
        let reset =
            module.ports.get("rst").map(|port| (port.bits[0], Some(graph.special(Special::Reset))));
        let (steps, states, unfinished) = Default::default();
        let circuit = Circuit { graph, writes: Vec::new(), pins: Vec::new(), has_loop: false };
        let nets = HashMap::from_iter(reset);
        Self {
            workshop,
            netlist,
            cells,
            drivers,
            nets,
            steps,
            states,
            unfinished,
            edges,
            watched,
            circuit,
        }
    }

    fn graph(&mut self) -> &mut Graph<Special> {
        &mut self.circuit.graph
    }

    fn watch(&mut self, bit: Bit, valid: Literal) {
        let value = self.net(bit);
        let pin = self.graph().and(value, valid);
        self.circuit.pins.push(pin);
    }

    fn net(&mut self, net: Bit) -> Literal {
        match (net, self.nets.get(&net)) {
            (Bit::Constant('0'), _) => Literal::FALSE,
            (Bit::Constant('1'), _) => Literal::TRUE,
            (Bit::Constant(_), _) => self.graph().input(),
            (_, Some(&Some(known))) => known,
            (_, Some(None)) => {
                self.circuit.has_loop = true;
                Literal::FALSE
            }
            (_, None) => {
                self.nets.insert(net, None);
                let value = match self.drivers.get(&net) {
                    Some(&(cell, bit)) => self.result(cell, bit),
                    None => self.graph().input(),
                };
                self.nets.insert(net, Some(value));
                value
            }
        }
    }

    fn port(&mut self, cell: usize, port: &str, bit: usize) -> Literal {
        self.net(self.cells[cell].connections[port][bit])
    }

    fn result(&mut self, index: usize, bit: usize) -> Literal {
        let cell = self.cells[index];
        if cell.kind == "$mux" && cell.connections["B"][bit] == Bit::Constant('x') {
            let [usual, is_unknown] = [self.port(index, "A", bit), self.port(index, "S", 0)];
            let unknown = self.graph().special(Special::Unknown(usual));
            return self.graph().choose(is_unknown, unknown, usual);
        }
        if let Some(model) = &cell.model {
            // A step that gives results ends in a pair such as `"Y", 3` for each.
            let gives =
                |step: &Vec<Value>| step.windows(2).any(|pair| pair[0] == "Y" && pair[1] == bit);
            let model = &self.netlist.models[model];
            let step = model.iter().position(gives).expect("a model gives every bit");
            return self.step(index, model, step);
        }
        if let Some(mutant) = switch_number(self.workshop, &cell.kind) {
            let operands = ["A", "B"].map(|port| self.port(index, port, 0));
            return self.graph().special(Special::Switch(mutant, operands));
        }
        match cell.kind.as_str() {
            "$dff" => self.state(State { cell: index, word: None, bit }),
            "$mem_v2" => self.read(index, bit),
            _ => {
                let inputs = cell.connections.iter().filter(|(port, _)| !cell.drives(port));
                self.watched.extend(inputs.flat_map(|(_, bits)| bits));
                self.graph().input()
            }
        }
    }

    fn step(&mut self, cell: usize, model: &[Vec<Value>], step: usize) -> Literal {
        if let Some(&known) = self.steps.get(&(cell, step)) {
            return known;
        }
        let text = |index: usize| model[step][index].as_str().expect("a name comes here");
        let number = |index: usize| model[step][index].as_u64().expect("a number comes here");
        let value = match text(0) {
            "port" | "nport" => self.port(cell, text(1), number(2) as usize),
            "and" | "nand" => {
                let [a, b] = [1, 2].map(|index| self.step(cell, model, number(index) as usize));
                self.graph().and(a, b)
            }
            _ => Literal::FALSE,
        };
        let value = value.inverted_if(matches!(text(0), "nport" | "nand" | "true"));
        self.steps.insert((cell, step), value);
        value
    }

    fn state(&mut self, state: State) -> Literal {
        *self.states.entry(state).or_insert_with(|| {
            let (register, value) = self.circuit.graph.register();
            self.circuit.writes.push(Vec::new());
            self.unfinished.push((register, state));
            value
        })
    }

    /// Gives a register its next value.
    fn finish(&mut self, register: usize, state: State) {
        let (State { cell, word, bit }, mut next) = (state, self.states[&state]);
        let own = self.cells[cell];
        for (port, edge) in (0..).map_while(|port| edge_of(own, port)).enumerate() {
            let edge = self.edges[&edge];
            if own.kind == "$dff" {
                let data = self.port(cell, "D", bit);
                next = self.graph().choose(edge, data, next);
                continue;
            }
            let place = port * own.number("WIDTH") + bit;
            let [enable, data] = ["WR_EN", "WR_DATA"].map(|name| self.port(cell, name, place));
            let (enable, address) =
                (self.graph().and(edge, enable), self.address(cell, "WR", port));
            if let Some(word) = word {
                let writes = self.selects(enable, &address, word);
                next = self.graph().choose(writes, data, next);
            } else {
                let written = [data, Literal::TRUE].into_iter().chain(address);
                let written = Vec::from_iter(written.map(|part| self.graph().and(enable, part)));
                next = self.graph().or(next, written[0]);
                self.circuit.writes[register].extend(written);
            }
        }
        self.graph().next[register] = if has_contents(own) { Literal::TRUE } else { next };
    }

    fn read(&mut self, cell: usize, place: usize) -> Literal {
        let ram = self.cells[cell];
        let (words, width) = (ram.number("SIZE"), ram.number("WIDTH"));
        let (address, bit) = (self.address(cell, "RD", place / width), place % width);
        if words > MOST_EXACT_WORDS || ram.number("OFFSET") != 0 || has_contents(ram) {
            let may_be_one = self.state(State { cell, word: None, bit });
            let value = self.graph().special(Special::Lookup(address.into()));
            return self.graph().and(may_be_one, value);
        }
        let is_full = address.len() <= words.ilog2() as usize;
        let mut value = if is_full { Literal::FALSE } else { self.graph().input() };
        for word in 0..words {
            let held = self.state(State { cell, word: Some(word), bit });
            let is_read = self.selects(Literal::TRUE, &address, word);
            value = self.graph().choose(is_read, held, value);
        }
        value
    }

    fn address(&mut self, cell: usize, side: &str, port: usize) -> Vec<Literal> {
        let (name, width) = (format!("{side}_ADDR"), self.cells[cell].number("ABITS"));
        (0..width).map(|bit| self.port(cell, &name, port * width + bit)).collect()
    }

    fn selects(&mut self, enable: Literal, address: &[Literal], word: usize) -> Literal {
        let is_reached = word >> address.len() == 0;
        let bits = address.iter().enumerate().map(|(i, bit)| bit.inverted_if(word >> i & 1 == 0));
        self.graph().all([is_reached.into(), enable].into_iter().chain(bits))
    }
}

/// Whether the cell is a RAM that holds ones from the start.
fn has_contents(cell: &Cell) -> bool {
    cell.parameters.get("INIT").is_some_and(|contents| contents.contains('1'))
}
