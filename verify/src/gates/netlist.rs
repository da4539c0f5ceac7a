//! Repeats a run on a module's netlist. Verilator takes a fraction of Icarus's time for that.

use std::fs;
use std::path::Path;

use scivia_gen::synth::{Synthesis, Tool};
use scivia_sim::{Build, ModelError, Rtl};

use super::run::{Repeat, Run, difference};
use super::{from_tool, unusable};
use crate::Error;

const CELLS: &str = "cells.v";
const NETLIST: &str = "netlist.v";
/// Each port of a `DP16KD` has a pin for each bit of these.
const BUSES: [(&str, usize); 4] = [("DI", 18), ("AD", 14), ("CS", 3), ("DO", 18)];
const INITVALS: usize = 64;

/// The netlist, Yosys's models of its cells, and ours of the one that Yosys has none of.
pub fn synthesise(module: &str, sources: Vec<String>, folder: &Path) -> Result<String, Error> {
    // Only the router looks at the clock.
    let synthesis = Synthesis::new(module.to_owned(), sources, 0.0);
    let models = synthesis.write_netlist(folder, NETLIST).map_err(from_tool)?;
    let gather = ["-E", "-grelative-include", "-o", CELLS, &models.to_string_lossy()];
    Tool::iverilog(folder).and_then(|tool| tool.run(&gather)).map_err(from_tool)?;
    let read = |file| fs::read_to_string(folder.join(file)).map_err(unusable(folder));
    let netlist = read(NETLIST)?.replace("\n  DP16KD #(", "\n  block_ram_model #(");
    Ok([netlist, read(CELLS)?, block_ram()].concat())
}

/// `netlist` holds the module `<design>_<module>`.
pub fn repeat(design: &str, module: &str, netlist: &str, run: &Run) -> Result<Repeat, ModelError> {
    let model = Rtl::from_files(design, [(NETLIST, netlist)]).build(module, Build::Netlist)?;
    let (pins, mut node) = (&run.recording.pins, model.instance(0));
    let ports = pins.iter().map(|pin| model.port(&pin.name)).collect::<Result<Vec<_>, _>>()?;
    let mut recorded = Vec::from_iter(pins.iter().map(|pin| vec![0; pin.width.div_ceil(64)]));
    let mut cycles = 0;
    for (step, changes) in run.recording.steps.iter().enumerate() {
        let is_compared = step >= run.equal_from;
        for (index, value) in changes {
            recorded[*index].clone_from(value);
            if pins[*index].is_input {
                node.set_wide(ports[*index], value);
            }
            cycles += u64::from(is_compared && pins[*index].name == "clk" && value[0] == 1);
        }
        node.evaluate();
        let outputs = (0..pins.len()).filter(|&index| is_compared && !pins[index].is_input);
        let differences = Vec::from_iter(outputs.filter_map(|index| {
            let (pin, seen) = (&pins[index], node.get_wide(ports[index]));
            let [seen, recorded] = [&seen, &recorded[index]];
            (seen != recorded).then(|| difference(&pin.name, &hex(seen), &hex(recorded)))
        }));
        if !differences.is_empty() {
            return Ok(Repeat { cycles, fault: Some(differences.join("; ")) });
        }
    }
    Ok(Repeat { cycles, fault: None })
}

fn hex(words: &[u64]) -> String {
    let digits = String::from_iter(words.iter().rev().map(|word| format!("{word:016x}")));
    format!("{:0>1}", digits.trim_start_matches('0'))
}

/// `block_ram.v`, with its buses joined to the cell's pins and its contents to the parameters.
fn block_ram() -> String {
    let (mut ports, mut lines) = (Vec::new(), Vec::new());
    for side in ["A", "B"] {
        ports.extend(["CLK", "CE", "OCE", "WE", "RST"].map(|pin| format!("input {pin}{side}")));
        for (bus, width) in BUSES {
            let pins = Vec::from_iter((0..width).rev().map(|bit| format!("{bus}{side}{bit}")));
            let (bus_name, pins) = (format!("{bus}{side}"), pins.join(", "));
            let (direction, joint) = match bus {
                "DO" => ("output", format!("{{{pins}}} = {bus_name}")),
                _ => ("input", format!("{bus_name} = {{{pins}}}")),
            };
            ports.push(format!("{direction} {pins}"));
            lines.push(format!("wire [{}:0] {bus_name}; assign {joint};", width - 1));
        }
    }
    lines.push(format!("reg [319:0] contents [0:{}];", INITVALS - 1));
    let mut copies = Vec::new();
    for index in 0..INITVALS {
        lines.push(format!("parameter [319:0] INITVAL_{index:02X} = 0;"));
        copies.push(format!("contents[{index}] = INITVAL_{index:02X};"));
    }
    include_str!("block_ram.v")
        .replace("// PORTS", &ports.join(",\n  "))
        .replace("// CONTENTS", &copies.join("\n    "))
        .replace("// DECLARATIONS", &lines.join("\n  "))
}
