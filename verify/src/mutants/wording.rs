//! Describes a change to the netlist in terms of the source.

use super::draw::Change;
use super::netlist::{Bit, Cell, Module, Span};

/// Characters of the source that are quoted.
const QUOTED: usize = 70;

/// The first named signal that the cell's result reaches, or else the instance's port.
pub fn signal(Change { module, cell, port, bit, .. }: &Change) -> String {
    let mut cell = *cell;
    let mut net = if cell.drives(port) { cell.connections[*port][*bit] } else { result(cell) };
    for _ in 0..module.cells.len() {
        if let Some(memory) = cell.parameters.get("MEMID") {
            return memory.trim_start_matches('\\').to_owned();
        }
        if let Some((name, _)) = name_of(module, net) {
            return name.to_owned();
        }
        let mut readers = module.cells.iter().flat_map(|(label, cell)| {
            let reads = move |(port, bits): &(&String, &Vec<Bit>)| {
                !cell.drives(port) && bits.contains(&net)
            };
            cell.connections.iter().filter(reads).map(move |(port, _)| (label, cell, port))
        });
        let Some((label, reader, port)) = readers.next() else { break };
        if !reader.kind.starts_with('$') {
            return format!("{label}.{port}");
        }
        (cell, net) = (reader, result(reader));
    }
    "nothing".into()
}

/// Such as "the second operand of `a && b` (`b`) is stuck at 1".
pub fn change(change: &Change, source: &str) -> String {
    let Change { module, cell, span, port, bit, mode, control } = change;
    let text = quote(span, source);
    let whole = match (cell.kind.as_str(), *port) {
        (_, "D") => "the register's next value".into(),
        (_, "Q") => "the register's value".into(),
        (_, "ARST") => "the register's reset".into(),
        (_, "RD_ADDR") => "the read address".into(),
        (_, "RD_DATA") => "the word read".into(),
        (_, "WR_ADDR") => "the write address".into(),
        (_, "WR_DATA") => "the word written".into(),
        (_, "WR_EN") => "the write enable".into(),
        ("$mux" | "$pmux", "S") => format!("the condition at `{text}`"),
        ("$mux" | "$pmux", "B") => format!("the value if true at `{text}`"),
        ("$mux" | "$pmux", "A") => format!("the value if false at `{text}`"),
        ("$mux" | "$pmux", _) => format!("the value chosen at `{text}`"),
        (_, "Y") => format!("the result of `{text}`"),
        (_, "B") => format!("the second operand of `{text}`"),
        _ if cell.connections.contains_key("B") => format!("the first operand of `{text}`"),
        _ => format!("the operand of `{text}`"),
    };
    let bits = &cell.connections[*port];
    let part = if bits.len() == 1 { whole } else { format!("bit {bit} of {whole}") };
    let name = match (bits[*bit], name_of(module, bits[*bit])) {
        (Bit::Constant(level), _) => format!(" (a constant {level})"),
        (_, Some((name, Some(index)))) => format!(" (`{name}[{index}]`)"),
        (_, Some((name, None))) => format!(" (`{name}`)"),
        (_, None) => String::new(),
    };
    match (mode.strip_prefix("const"), mode.strip_prefix("cnot").zip(*control)) {
        (Some(level), _) => format!("{part}{name} is stuck at {level}"),
        (_, Some((level, other))) => format!("{part}{name} is inverted if bit {other} is {level}"),
        _ => format!("{part}{name} is inverted"),
    }
}

/// The lowest bit that a cell drives.
fn result(cell: &Cell) -> Bit {
    let output = cell.connections.iter().find(|(port, _)| cell.drives(port));
    output.and_then(|(_, bits)| bits.first().copied()).unwrap_or(Bit::Constant('x'))
}

/// The narrowest named wire that carries `net`, and its place there unless it is alone.
fn name_of(module: &Module, net: Bit) -> Option<(&str, Option<usize>)> {
    let named = module.netnames.iter().filter(|(name, _)| !name.starts_with('$'));
    let places = named.filter_map(|(name, wire)| {
        Some((wire.bits.len(), name, wire.bits.iter().position(|&bit| bit == net)?))
    });
    places.min().map(|(width, name, index)| (name.as_str(), (width > 1).then_some(index)))
}

fn quote(span: &Span, source: &str) -> String {
    let lines = (1..).zip(source.lines()).filter(|(number, _)| span.lines.contains(number));
    let pieces = lines.map(|(number, line)| {
        let start = if number == *span.lines.start() { span.first_column } else { 1 };
        let end = if number == *span.lines.end() { span.end_column } else { line.len() + 1 };
        line.get(start.saturating_sub(1)..end.saturating_sub(1)).unwrap_or(line).trim()
    });
    let text = Vec::from_iter(pieces).join(" ");
    match text.char_indices().nth(QUOTED) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text,
    }
}
