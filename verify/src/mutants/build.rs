//! Puts mutants into Verilog, each behind a switch.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use scivia_sim::{Rtl, Trial};

use super::netlist::Netlist;
use super::workshop::Workshop;
use super::{Error, Mutant};

/// From this line to its end, a module has only checks.
const CHECKS: &str = "`ifdef SCIVIA_CHECKS";

/// The number of the mutant whose switch is a module of this name.
pub fn switch_number(workshop: &Workshop, module: &str) -> Option<u32> {
    module.strip_prefix(&workshop.prefix)?.strip_prefix("mutant_")?.parse().ok()
}

/// The netlist of each module that has a mutant, from the bottom of a file up.
pub struct Mutated(Vec<Module>);

struct Module {
    /// Without the design's prefix.
    name: String,
    /// Where its source is in its file.
    lines: RangeInclusive<usize>,
    /// Verilog, without its `endmodule`.
    logic: String,
    /// Each mutant's number, and the module of its switch.
    switches: Vec<(u32, String)>,
}

impl Mutated {
    /// Leaves `mutated.il`.
    pub fn new(workshop: &Workshop, netlist: &Netlist, mutants: &[Mutant]) -> Result<Self, Error> {
        // `-ctrl` leaves a `$mux`, which becomes the switch. It adds no ports if its wire is there.
        let mut script = String::from("read_rtlil sound.il\nadd -wire mutant_control 1\n");
        let mut switches = BTreeMap::<&str, Vec<_>>::new();
        for Mutant { number, module, command, .. } in mutants {
            let switch = format!("{}mutant_{number}", workshop.prefix);
            script += &format!("{command} -ctrl mutant_control 1 1\n");
            script += &format!("chtype -map $mux {switch} {module}/c:$auto$mutate*\n");
            switches.entry(module).or_default().push((*number, switch));
        }
        // Verilator takes a wire that has several drivers for a loop, if one of them reads it.
        script += "write_rtlil mutated.il\nsplitnets -driver\nwrite_verilog -noattr mutated.v";
        let verilog = workshop.product(&script, "mutated.v")?;

        let mut modules = Vec::from_iter(switches.into_iter().map(|(name, switches)| {
            let start = verilog.find(&format!("\nmodule {name}(")).expect("Yosys writes it");
            let logic = verilog[start..].split("\nendmodule").next().unwrap_or_default();
            Module {
                name: name[workshop.prefix.len()..].to_owned(),
                lines: netlist.modules[name].attributes.span().expect("it has a place").lines,
                logic: [logic, &rejoined(logic)].concat(),
                switches,
            }
        }));
        modules.sort_by_key(|module| Reverse(*module.lines.start()));
        Ok(Self(modules))
    }

    /// `sound` with all the mutants, which the simulator switches on.
    pub fn for_simulation(&self, sound: &Rtl) -> Result<Rtl, Error> {
        self.0.iter().try_fold(sound.clone(), |rtl, module| module.put_in(&rtl, Trial::switch))
    }

    /// `sound` with the netlist of this mutant's module, in which it alone is on, or none is.
    pub fn for_proof(&self, sound: &Rtl, mutant: u32, is_on: bool) -> Result<Rtl, Error> {
        let holds = |module: &&Module| module.switches.iter().any(|(number, _)| *number == mutant);
        self.0.iter().find(holds).expect("it was drawn").put_in(sound, |name, number| {
            format!(
                "module {name} #(parameter WIDTH = 1) (input A, input B, input S, output Y);\n  \
                 assign Y = {};\nendmodule\n",
                if is_on && number == mutant { "B" } else { "A" }
            )
        })
    }
}

impl Module {
    fn put_in(&self, rtl: &Rtl, switch: impl Fn(&str, u32) -> String) -> Result<Rtl, Error> {
        let lines = Vec::from_iter(rtl.source(&self.name)?.split_inclusive('\n'));
        let (first, last) = (self.lines.start() - 1, self.lines.end() - 1);
        let text = format!(
            "{}`default_nettype wire{}\n{}endmodule\n{}{}",
            lines[..first].concat(),
            self.logic,
            checks(&lines[first..last].concat()),
            String::from_iter(self.switches.iter().map(|(number, name)| switch(name, *number))),
            lines[last + 1..].concat(),
        );
        Ok(rtl.with_source(&self.name, text)?)
    }
}

/// Declares again each wire that Yosys has split into parts such as `\count[3:2] `, since checks
/// may read it.
fn rejoined(logic: &str) -> String {
    let mut wires = BTreeMap::<&str, Vec<(u32, &str)>>::new();
    for line in logic.lines().filter(|line| line.starts_with("  wire") || line.starts_with("  reg"))
    {
        let part = line.split_whitespace().find_map(|word| word.strip_prefix('\\'));
        if let Some((name, range)) = part.and_then(|part| part.split_once('['))
            && let Some(Ok(top)) = range.split([':', ']']).next().map(str::parse)
        {
            wires.entry(name).or_default().push((top, range));
        }
    }
    String::from_iter(wires.into_iter().map(|(name, mut parts)| {
        parts.sort_by_key(|&part| Reverse(part));
        let joined = Vec::from_iter(parts.iter().map(|(_, range)| format!("\\{name}[{range} ")));
        format!("\n  wire [{}:0] {name} = {{{}}};", parts[0].0, joined.join(", "))
    }))
}

/// A module's checks, after the constants that they may name. Yosys has seen none of them.
fn checks(module: &str) -> String {
    let Some((logic, checks)) = module.split_once(CHECKS) else { return String::new() };
    let lines = logic.split_inclusive('\n');
    let constants = String::from_iter(lines.filter(|line| line.starts_with("  localparam ")));
    [&constants, CHECKS, checks].concat()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wire_that_was_split_keeps_its_name() {
        let logic =
            "  wire \\sum[0] ;\n  reg [10:2] \\sum[10:2] ;\n  wire \\sum[1] ;\n  wire [3:0] whole;";
        assert_eq!(rejoined(logic), "\n  wire [10:0] sum = {\\sum[10:2] , \\sum[1] , \\sum[0] };");
    }
}
