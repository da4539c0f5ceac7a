//! Proves which bits of a node never change after reset, and which branches it never takes.
//!
//! Every module gains an output with its own bits, a bit for each arm of each choice, and the like
//! outputs of its parts. Yosys flattens the node to gates. ABC resets it, and then finds by
//! induction the gates that no inputs can move.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use scivia_gen::synth::Tool;
use scivia_sim::remember;

use super::Error;
use super::survey::{Outline, Survey};

const ABSTRACTION: &str = include_str!("abstraction.v");
const WATCHED: &str = "\\coverage_watched";

const YOSYS: &str = "read_rtlil watched.il; read_verilog harness.v; hierarchy -top coverage_harness
proc -norom -noopt; memory_collect; flatten
techmap -map abstraction.v; setundef -zero; techmap; aigmap; setundef -zero -init
write_aiger node.aig";
/// The steps outlast the harness's reset.
const ABC: &str = "read_aiger node.aig; cycle -F 256; zero; scleanup; &get; &scorr; &put; \
    write_aiger proved.aig";

/// By module: for each bit, whether it is constant in every instance; then for each arm, whether
/// no instance takes it.
pub type Constants = BTreeMap<String, Vec<bool>>;

pub fn prove(survey: &Survey, folder: &Path) -> Result<Constants, Error> {
    let (yosys, abc) = (Tool::yosys(folder)?, Tool::abc(folder)?);
    yosys.run(&["-V"])?;
    let version = yosys.log()?;
    let modules = survey.modules.iter();
    let rtlil = String::from_iter(modules.map(|(name, outline)| watched(name, outline, survey)));
    let mut constants = Constants::new();
    for top in &survey.tops {
        let width = width(top, survey);
        let harness = harness(top, width);
        let inputs = [&version, YOSYS, ABC, ABSTRACTION, &harness, &rtlil];
        let values = remember("constants", &inputs, || {
            let files = [
                ("watched.il", rtlil.as_str()),
                ("harness.v", &harness),
                ("abstraction.v", ABSTRACTION),
                ("gates.ys", YOSYS),
            ];
            files.iter().try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
            yosys.run(&["-q", "gates.ys"])?;
            abc.run(&["-c", ABC])?;
            // ABC exits with 0 whatever happens.
            let proved = folder.join("proved.aig");
            let values = fs::read(&proved).ok().and_then(|aiger| outputs(&aiger));
            let Some(values) = values.filter(|values| values.len() == width) else {
                return Err(Error::Unmeasurable(format!("ABC failed:\n{}", abc.log()?)));
            };
            fs::remove_file(proved)?;
            Ok(values)
        })?;
        merge(top, survey, &mut values.chars(), &mut constants);
    }
    Ok(constants)
}

fn width(module: &str, survey: &Survey) -> usize {
    let outline = &survey.modules[module];
    let below: usize = outline.parts.iter().map(|(_, part)| width(part, survey)).sum();
    outline.bits() + outline.arms() + below
}

/// The module, with its new output.
fn watched(name: &str, outline: &Outline, survey: &Survey) -> String {
    let mut text = format!("module \\{name}\n");
    _ = writeln!(text, "wire width {} output 1000000 {WATCHED}", width(name, survey));
    let slice = |low: usize, width: usize| match width {
        0 => "{ }".to_owned(),
        _ => format!("{WATCHED} [{}:{low}]", low + width - 1),
    };
    let (mut next_arm, mut next_part) = (outline.bits(), outline.bits() + outline.arms());
    let mut parts = outline.parts.iter();
    for (index, line) in outline.rtlil.iter().enumerate() {
        _ = writeln!(text, "{line}");
        if line.starts_with("process ") {
            let rest = outline.rtlil[index + 1..].iter();
            let process = rest.take_while(|line| !line.starts_with("process "));
            for arm in 0..process.filter(|line| is_arm(line)).count() {
                _ = writeln!(text, "assign {} 1'0", slice(next_arm + arm, 1));
            }
        } else if is_arm(line) {
            _ = writeln!(text, "assign {} 1'1", slice(next_arm, 1));
            next_arm += 1;
        } else if line.starts_with("cell \\") {
            let width = width(&parts.next().expect("the survey saw it").1, survey);
            _ = writeln!(text, "connect {WATCHED} {}", slice(next_part, width));
            next_part += width;
        }
    }
    let mut next_bit = 0;
    for signal in &outline.signals {
        _ = writeln!(text, "connect {} \\{}", slice(next_bit, signal.width), signal.name);
        next_bit += signal.width;
    }
    text + "end\n"
}

fn is_arm(line: &str) -> bool {
    line.split(' ').next() == Some("case")
}

/// Holds the node in reset at first. From then on every input is free, `rst` included.
fn harness(top: &str, width: usize) -> String {
    format!(
        "module coverage_harness (output [{width}-1:0] watched);
           wire reset_again;
           reg [8:0] steps = 0;
           always @($global_clock) if (!steps[8]) steps <= steps + 1;
           {top} node (.rst(!steps[8] || reset_again), .{WATCHED} (watched));
         endmodule\n"
    )
}

/// `0`, `1` or `-` for each output of an AIGER file. They follow its header and its latches.
fn outputs(aiger: &[u8]) -> Option<String> {
    let mut lines = aiger.split(|&byte| byte == b'\n');
    let header = Vec::from_iter(str::from_utf8(lines.next()?).ok()?.split(' '));
    let count = |field: usize| header.get(field)?.parse::<usize>().ok();
    let value = |literal: &[u8]| match literal {
        b"0" => '0',
        b"1" => '1',
        _ => '-',
    };
    Some(lines.skip(count(3)?).take(count(4)?).map(value).collect())
}

/// Takes the values of one instance and of all below it.
fn merge(
    module: &str,
    survey: &Survey,
    values: &mut impl Iterator<Item = char>,
    constants: &mut Constants,
) {
    let outline = &survey.modules[module];
    let (bits, arms) = (outline.bits(), outline.arms());
    let known = constants.entry(module.to_owned()).or_insert_with(|| vec![true; bits + arms]);
    for (index, (known, value)) in known.iter_mut().zip(values.by_ref()).enumerate() {
        *known &= value == '0' || (value == '1' && index < bits);
    }
    for (_, part) in &outline.parts {
        merge(part, survey, values, constants);
    }
}
