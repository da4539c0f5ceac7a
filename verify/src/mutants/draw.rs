//! Draws mutants with Yosys: every cell is as likely as any other, whatever its width.

use std::collections::BTreeMap;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use super::netlist::{Bit, Cell, Module, Netlist, Span};
use super::workshop::Workshop;
use super::{Error, wording};

/// Of the ways in which `mutate -list` can pick, these are switched off. That leaves `weight_pq_c`,
/// which takes a cell that it has not taken before, and then any change of any bit of its ports.
const UNUSED_WEIGHTS: [&str; 9] = [
    "pick_cover_prcnt",
    "weight_cover",
    "weight_pq_w",
    "weight_pq_b",
    "weight_pq_s",
    "weight_pq_mw",
    "weight_pq_mb",
    "weight_pq_mc",
    "weight_pq_ms",
];

/// One wrong bit in every instance of one module.
#[derive(Clone, Debug)]
pub struct Mutant {
    /// Its place in the draw, from 1.
    pub number: u32,
    pub block: String,
    pub module: String,
    /// In the file that holds the module.
    pub line: usize,
    /// The nearest named signal that it affects.
    pub signal: String,
    /// In words.
    pub change: String,
    /// For Yosys.
    pub(super) command: String,
}

/// What a line of `mutate -list` does.
pub struct Change<'a> {
    pub module: &'a Module,
    pub cell: &'a Cell,
    pub span: Span,
    pub port: &'a str,
    pub bit: usize,
    pub mode: &'a str,
    /// For `cnot0` and `cnot1`: the bit of the same port that says when.
    pub control: Option<usize>,
}

/// `count` mutants of the modules in `blocks`. A longer draw begins with a shorter one.
pub fn draw(
    workshop: &Workshop,
    netlist: &Netlist,
    blocks: &BTreeMap<String, String>,
    count: u32,
    seed: u64,
) -> Result<Vec<Mutant>, Error> {
    let cells = blocks.keys().flat_map(|name| netlist.modules[name].cells.values());
    let cells = cells.filter(|cell| cell.kind.starts_with('$')).count();
    // Some are dropped. Yosys would never return if it were asked for more than the cells.
    let asked = cells.min(2 * count as usize + 32);
    if asked < count as usize {
        return Err(Error::TooFew(cells));
    }
    // Yosys takes 31 bits, and its first picks from close seeds are alike.
    let seed = Xoshiro256PlusPlus::seed_from_u64(seed).random::<u32>() >> 1;
    let mut script = format!("read_rtlil sound.il\nmutate -list {asked} -seed {seed} -o list.txt");
    script.extend(UNUSED_WEIGHTS.map(|weight| format!(" -cfg {weight} 0")));
    script.extend(blocks.keys().map(|name| format!(" {name}/t:$*")));
    let list = workshop.product(&script, "list.txt")?;

    let changes = list.lines().filter_map(|line| {
        // What follows these options only describes the change.
        let command = line.split(" -src ").next()?.split(" -wire ").next()?;
        let change = Change::of(command, netlist)?;
        change.is_worth_trying(&workshop.sources).then_some((command, change))
    });
    let mutants = (1..=count).zip(changes).map(|(number, (command, change))| {
        let module = option(command, "-module").expect("the change has a module");
        Mutant {
            number,
            block: blocks[module].clone(),
            module: module.to_owned(),
            line: *change.span.lines.start(),
            signal: wording::signal(&change),
            change: wording::change(&change, &workshop.sources[change.span.file]),
            command: command.to_owned(),
        }
    });
    let mutants = Vec::from_iter(mutants);
    if mutants.len() < count as usize { Err(Error::TooFew(mutants.len())) } else { Ok(mutants) }
}

fn option<'a>(command: &'a str, name: &str) -> Option<&'a str> {
    command.split(' ').skip_while(|word| *word != name).nth(1)
}

impl<'a> Change<'a> {
    fn of(command: &'a str, netlist: &'a Netlist) -> Option<Self> {
        let module = netlist.modules.get(option(command, "-module")?)?;
        let cell = module.cells.get(option(command, "-cell")?)?;
        Some(Self {
            module,
            cell,
            span: cell.attributes.span().or_else(|| module.attributes.span())?,
            port: option(command, "-port")?,
            bit: option(command, "-portbit")?.parse().ok()?,
            mode: option(command, "-mode")?,
            control: option(command, "-ctrlbit").and_then(|bit| bit.parse().ok()),
        })
    }

    /// Not if it gates a clock, changes nothing, or is in logic that only simulators see.
    fn is_worth_trying(&self, sources: &[String]) -> bool {
        let is_absent = matches!(self.port, "RD_EN" | "RD_ARST" | "RD_SRST");
        let is_idle = matches!(
            (self.cell.connections[self.port][self.bit], self.mode),
            (Bit::Constant('x'), _)
                | (Bit::Constant('0'), "const0")
                | (Bit::Constant('1'), "const1")
        );
        let before = sources[self.span.file].lines().take(*self.span.lines.start());
        let directive = before.map(str::trim).filter(|line| line.starts_with('`')).last();
        let is_simulated = directive == Some("`ifndef SYNTHESIS");
        !(self.port.ends_with("CLK") || is_absent || is_idle || is_simulated)
    }
}
