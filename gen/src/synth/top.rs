//! Joins a module to the harness, as a netlist for Yosys to read.

use std::collections::BTreeMap;

use scivia_rtl::{HARNESS_BITS, harness};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::Error;
use crate::ports::is_clock;

/// As much of Yosys's JSON as tells a module's ports.
#[derive(Deserialize)]
pub struct Netlist {
    modules: BTreeMap<String, Module>,
}

#[derive(Deserialize)]
struct Module {
    ports: BTreeMap<String, Port>,
}

#[derive(Deserialize)]
struct Port {
    direction: String,
    bits: Vec<Value>,
}

// Yosys numbers the bits of a netlist from 2.
const CLOCK: usize = 2;
const SERIAL: usize = 3;
const TO_BLOCK: usize = 4;
const FROM_BLOCK: usize = TO_BLOCK + HARNESS_BITS;
const CAPTURED: usize = FROM_BLOCK + HARNESS_BITS;
const FURTHER_CLOCKS: usize = CAPTURED + HARNESS_BITS;

/// The harness's Verilog, and the netlist of the top module `measured`.
pub fn surround(module: &str, netlist: &Netlist) -> Result<(String, Value), Error> {
    let block = netlist.modules.get(module).ok_or_else(|| Error::NoModule(module.into()))?;
    let bits = |first: usize, count: usize| Value::from_iter(first..first + count);
    let (mut inputs, mut outputs) = (0, 0);
    let mut clocks = 0;
    let mut connections = Map::new();
    let input = |bit: usize| json!({ "direction": "input", "bits": [bit] });
    let mut pins = Map::from_iter([("clk".into(), input(CLOCK)), ("serial".into(), input(SERIAL))]);
    for (name, port) in &block.ports {
        let (base, used) = match port.direction.as_str() {
            "input" if name == "clk" => (CLOCK, &mut 0),
            "input" if is_clock(name, port.bits.len()) => {
                pins.insert(name.clone(), input(FURTHER_CLOCKS + clocks));
                (FURTHER_CLOCKS, &mut clocks)
            }
            "input" => (TO_BLOCK, &mut inputs),
            _ => (FROM_BLOCK, &mut outputs),
        };
        connections.insert(name.clone(), bits(base + *used, port.bits.len()));
        *used += port.bits.len();
    }
    if inputs.max(outputs) > HARNESS_BITS {
        return Err(Error::TooManyPorts { module: module.into() });
    }
    let harness = harness(inputs, outputs).expect("the harness prints at any size");
    let top = json!({ "modules": { "measured": {
        "ports": pins,
        "cells": {
            "block": { "type": module, "connections": connections },
            "harness": { "type": harness.name, "connections": {
                "clk": [CLOCK],
                "rst": ["0"],
                "serial": [SERIAL],
                "to_block": bits(TO_BLOCK, HARNESS_BITS),
                "from_block": bits(FROM_BLOCK, HARNESS_BITS),
                "captured": bits(CAPTURED, HARNESS_BITS),
            }},
        },
        // Kept, or all that drives them would be swept away.
        "netnames": {
            "captured": { "bits": bits(CAPTURED, outputs), "attributes": { "keep": 1 } },
        },
    }}});
    Ok((harness.text, top))
}
