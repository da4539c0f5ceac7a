//! Fits `bench.v` to a module's pins.

use std::fmt::Write;

use scivia_sim::Pin;

use super::pins::{Guards, guards, is_clock};

/// With `has_unknowns`, an input is X whenever its bus leaves it undefined.
pub fn text(module: &str, pins: &[Pin], has_unknowns: bool) -> String {
    let recorded = |index: usize| format!("recorded[{index}][{}:0]", pins[index].width - 1);
    let those = |is_one: fn(&Pin) -> bool| {
        Vec::from_iter((0..pins.len()).filter(|&index| is_one(&pins[index])))
    };
    let (clocks, outputs) = (those(is_clock), those(|pin| !pin.is_input));
    let joined = |indices: &[usize], name: &dyn Fn(usize) -> String| {
        format!("{{{}}}", Vec::from_iter(indices.iter().map(|&index| name(index))).join(", "))
    };
    let wire = |index: usize| format!("pin{index}");
    let top = |indices: &[usize]| indices.iter().map(|&index| pins[index].width).sum::<usize>() - 1;

    let widest = pins.iter().map(|pin| pin.width.next_multiple_of(64)).max().unwrap_or(1);
    let mut lines = vec![
        format!("localparam PINS = {};", pins.len()),
        format!("reg [{}:0] value, recorded [0:PINS-1];", widest - 1),
        format!("reg [{}:0] clocks = 0;", top(&clocks)),
    ];
    for (index, pin) in pins.iter().enumerate() {
        let driver = match guards(pin, pins).filter(|_| has_unknowns) {
            _ if is_clock(pin) || !pin.is_input => String::new(),
            Some(guards) => format!(" = {}", defined_bits(index, pin.width, guards)),
            None => format!(" = {}", recorded(index)),
        };
        lines.push(format!("wire [{}:0] {}{driver};", pin.width - 1, wire(index)));
    }
    lines.push(format!("assign {} = clocks;", joined(&clocks, &wire)));
    for (name, indices, value) in [
        ("recorded_clocks", &clocks, joined(&clocks, &recorded)),
        ("recorded_outputs", &outputs, joined(&outputs, &recorded)),
        ("outputs", &outputs, joined(&outputs, &wire)),
    ] {
        lines.push(format!("wire [{}:0] {name} = {value};", top(indices)));
    }

    let connection = |(index, pin): (usize, &Pin)| format!(".{}({})", pin.name, wire(index));
    let connections = Vec::from_iter(pins.iter().enumerate().map(connection));
    lines.push(format!("{module} node (\n    {});", connections.join(",\n    ")));

    let mut task = "task name_differences;\n    begin\n".to_owned();
    for &index in &outputs {
        let (name, seen, wanted) = (&pins[index].name, wire(index), recorded(index));
        let display = format!("$display(\"differs {name} %h %h\", {seen}, {wanted})");
        _ = writeln!(
            task,
            "      if (must_equal ? {seen} !== {wanted} : ^{seen} === 1'bx) {display};"
        );
    }
    lines.push(task + "    end\n  endtask");
    include_str!("bench.v").replace("// DECLARATIONS", &lines.join("\n  "))
}

fn defined_bits(index: usize, width: usize, Guards { valid, bytes }: Guards) -> String {
    let bits = match bytes {
        None => format!("recorded[{index}][{}:0]", width - 1),
        Some(mask) => {
            let byte =
                |n| format!("recorded[{mask}][{n}] ? recorded[{index}][{} +: 8] : 8'bx", 8 * n);
            format!("{{{}}}", Vec::from_iter((0..width / 8).rev().map(byte)).join(", "))
        }
    };
    format!("recorded[{valid}][0] ? {bits} : {width}'bx")
}
