//! Puts all the mutants into one set of Verilog, each behind a switch that the simulator sets.

use std::cmp::Reverse;
use std::collections::BTreeMap;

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

/// `rtl`, with its netlist in place of each module that has a mutant. Leaves `mutated.il`.
pub fn with_all(
    workshop: &Workshop,
    netlist: &Netlist,
    mutants: &[Mutant],
    rtl: &Rtl,
) -> Result<Rtl, Error> {
    // `-ctrl` leaves a `$mux`, which becomes the switch. It adds no ports if its wire is there.
    let mut script = String::from("read_rtlil sound.il\nadd -wire mutant_control 1\n");
    let mut switches = BTreeMap::<&str, String>::new();
    for Mutant { number, module, command, .. } in mutants {
        let switch = format!("{}mutant_{number}", workshop.prefix);
        script += &format!("{command} -ctrl mutant_control 1 1\n");
        script += &format!("chtype -map $mux {switch} {module}/c:$auto$mutate*\n");
        *switches.entry(module).or_default() += &Trial::switch(&switch, *number);
    }
    // Verilator takes a wire that has several drivers for a loop, if one of them reads it.
    script += "write_rtlil mutated.il\nsplitnets -driver w:$*\nwrite_verilog -noattr mutated.v";
    let verilog = workshop.product(&script, "mutated.v")?;

    let span = |module| netlist.modules[module].attributes.span().expect("a module has a place");
    let mut switches = Vec::from_iter(switches);
    // From the bottom up, in case a file has several modules.
    switches.sort_by_key(|(module, _)| Reverse(*span(*module).lines.start()));
    let mut rtl = rtl.clone();
    for (module, switches) in switches {
        let (short, place) = (&module[workshop.prefix.len()..], span(module).lines);
        let lines = Vec::from_iter(rtl.source(short)?.split_inclusive('\n'));
        let (first, last) = (place.start() - 1, place.end() - 1);
        let start = verilog.find(&format!("\nmodule {module}(")).expect("Yosys writes it");
        let logic = verilog[start..].split("\nendmodule").next().unwrap_or_default();
        let text = format!(
            "{}`default_nettype wire{logic}\n{}endmodule\n{switches}{}",
            lines[..first].concat(),
            checks(&lines[first..last].concat()),
            lines[last + 1..].concat(),
        );
        rtl = rtl.with_source(short, text)?;
    }
    Ok(rtl)
}

/// A module's checks, after the constants that they may name. Yosys has seen none of them.
fn checks(module: &str) -> String {
    let Some((logic, checks)) = module.split_once(CHECKS) else { return String::new() };
    let lines = logic.split_inclusive('\n');
    let constants = String::from_iter(lines.filter(|line| line.starts_with("  localparam ")));
    [&constants, CHECKS, checks].concat()
}
