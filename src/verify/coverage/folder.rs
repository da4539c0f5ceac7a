//! The files of `--coverage-dir`. They name the Verilog by its paths in a `gen` folder.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use scivia_verify::coverage::{Branch, Coverage, Item, Module};

use super::summary::{CONSTANT, UNTAKEN};
use crate::cli::{Failure, unwritable};

pub fn create(folder: &Path) -> Result<(), Failure> {
    fs::create_dir_all(folder)
        .and_then(|()| tempfile::tempfile_in(folder).map(drop))
        .map_err(unwritable(folder))
}

pub fn write(folder: &Path, coverage: &Coverage) -> Result<(), Failure> {
    let mut modules = Vec::from_iter(&coverage.modules);
    modules.sort_by_key(|module| &module.block);
    let each = |text: fn(&Module) -> String| String::from_iter(modules.iter().map(|it| text(it)));
    let files = [
        ("gaps.txt", each(gaps)),
        ("exclusions.txt", each(|module| listing(module, Item::is_excluded, [UNTAKEN, CONSTANT]))),
        ("lcov.info", each(lcov)),
    ];
    files.into_iter().try_for_each(|(name, text)| {
        fs::write(folder.join(name), text).map_err(unwritable(&folder.join(name)))
    })
}

fn gaps(module: &Module) -> String {
    let missed = module.bins.iter().filter(|bin| !bin.hit);
    let missed =
        missed.map(|bin| entry(module, bin.line, &format!("cover {}", bin.name), "not hit"));
    listing(module, Item::is_gap, ["not taken", "not toggled"]) + &String::from_iter(missed)
}

fn listing(module: &Module, chosen: fn(Item) -> bool, [untaken, still]: [&str; 2]) -> String {
    let mut text = String::new();
    for Branch { line, kind, source, .. } in module.branches.iter().filter(|it| chosen(it.item)) {
        text += &entry(module, *line, &format!("{kind} at `{source}`"), untaken);
    }
    for signal in &module.signals {
        text.extend(signal.runs(chosen).iter().map(|bits| entry(module, signal.line, bits, still)));
    }
    text
}

/// As a compiler writes a warning, so that an editor can go to it.
fn entry(Module { file, block, .. }: &Module, line: usize, what: &str, why: &str) -> String {
    format!("rtl/{file}:{line}: {block}: {what}: {why}\n")
}

/// A line is hit if all its branches, bits and covers are. Those that are excluded are left out.
fn lcov(module: &Module) -> String {
    let branches = module.branches.iter().map(|branch| (branch.line, branch.item));
    let bits = module.signals.iter().flat_map(|it| it.bits.iter().map(|&bit| (it.line, bit)));
    let items = branches.chain(bits).filter(|(_, item)| !item.excluded);
    let bins = module.bins.iter().map(|bin| (bin.line, bin.hit));
    let mut lines = BTreeMap::new();
    for (line, hit) in items.map(|(line, item)| (line, item.hit)).chain(bins) {
        *lines.entry(line).or_insert(true) &= hit;
    }
    let mut text = format!("SF:rtl/{}\n", module.file);
    for (line, &hit) in &lines {
        _ = writeln!(text, "DA:{line},{}", u8::from(hit));
    }
    let hit = lines.values().filter(|&&hit| hit).count();
    text + &format!("LF:{}\nLH:{hit}\nend_of_record\n", lines.len())
}
