//! Coverage as text and as JSON.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use scivia_verify::coverage::{Bin, Coverage, Item, Module, Score};
use serde_json::{Value, json};

pub const UNTAKEN: &str = "proved never to be taken after reset, in any instance of any node";
pub const CONSTANT: &str = "proved never to change after reset, in any instance of any node";

/// How many of the modules with most gaps the text names.
const WORST: usize = 10;

/// Line and toggle coverage.
fn scores<'a>(modules: impl IntoIterator<Item = &'a Module> + Clone) -> [Score; 2] {
    [Module::line, Module::toggle].map(|score| modules.clone().into_iter().map(score).sum())
}

fn blocks(coverage: &Coverage) -> BTreeMap<&str, [Score; 2]> {
    let of = |block: &str| scores(coverage.modules.iter().filter(|module| module.block == block));
    let mut blocks = BTreeMap::new();
    for Module { block, .. } in &coverage.modules {
        blocks.entry(block.as_str()).or_insert_with(|| of(block));
    }
    blocks
}

/// Each group that the design has, with the names of its bins: those hit, and those missed.
fn groups(coverage: &Coverage) -> Vec<(&'static str, [Vec<String>; 2])> {
    let names = |group: &str, hit: bool| {
        let bins = coverage.modules.iter().flat_map(|m| m.bins.iter().map(move |bin| (m, bin)));
        let bins = bins.filter(|(_, bin)| bin.group() == group && bin.hit == hit);
        bins.map(|(module, bin)| format!("{}::{}", module.name, bin.name)).collect()
    };
    let groups = Bin::GROUPS.map(|(_, group)| (group, [true, false].map(|hit| names(group, hit))));
    groups.into_iter().filter(|(_, bins): &(_, [Vec<_>; 2])| !bins.concat().is_empty()).collect()
}

/// Rounded down, so that a gap never reads as 100%.
fn percent(fraction: f64) -> String {
    format!("{:.1}%", (fraction * 1000.0 + 1e-9).floor() / 10.0)
}

pub fn headline(coverage: &Coverage) -> String {
    let [line, toggle] = scores(&coverage.modules);
    let mut text = String::new();
    for (name, items, score, reason) in
        [("line", "branches", line, UNTAKEN), ("toggle", "bits", toggle, CONSTANT)]
    {
        let [net, raw] = [score.fraction(), score.raw_fraction()].map(percent);
        let Score { hit, total, raw_hit, raw_total, .. } = score;
        _ = writeln!(
            text,
            "{name} coverage: {net}, {hit} of {total} {items}; raw: {raw}, {raw_hit} of {raw_total}"
        );
        _ = writeln!(text, "  {} in whole nodes alone", percent(score.fraction_in_nodes()));
        _ = writeln!(text, "  {} excluded: {reason}", score.excluded());
    }
    text.trim_end().to_owned()
}

pub fn text(coverage: &Coverage) -> String {
    let row = |name: &str, cells: [[String; 3]; 2]| {
        let cells = cells.map(|[net, raw, gaps]| format!("  {net:>7} {raw:>7} {gaps:>6}"));
        format!("{name:<44}{}\n", cells.concat())
    };
    let heading =
        |name| row(name, ["line", "toggle"].map(|it| [it, "raw", "gaps"].map(Into::into)));
    let cells =
        |it: Score| [percent(it.fraction()), percent(it.raw_fraction()), it.gaps().to_string()];

    let mut text = heading("block");
    for (block, scores) in blocks(coverage) {
        text += &row(block, scores.map(cells));
    }
    let mut worst =
        Vec::from_iter(coverage.modules.iter().map(|module| (module, scores([module]))));
    worst.retain(|(_, [line, toggle])| line.gaps() + toggle.gaps() > 0);
    worst.sort_by_key(|(_, [line, toggle])| Reverse((line.gaps(), toggle.gaps())));
    if !worst.is_empty() {
        text += &format!("\n{}", heading("modules with most gaps"));
    }
    for (Module { name, block, .. }, scores) in worst.into_iter().take(WORST) {
        text += &row(&format!("{name} ({block})"), scores.map(cells));
    }
    text.push('\n');
    for (group, [hit, missed]) in groups(coverage) {
        _ = writeln!(text, "{group}: {} of {} covers hit", hit.len(), hit.len() + missed.len());
        text.extend(missed.iter().map(|name| format!("  missed {name}\n")));
    }
    text + &headline(coverage)
}

pub fn json(coverage: &Coverage) -> Value {
    let figures = |[line, toggle]: [Score; 2]| {
        let counts =
            |it: Score| json!({"hit": it.hit, "total": it.total, "excluded": it.excluded()});
        json!({
            "line": line.fraction(),
            "toggle": toggle.fraction(),
            "raw": {"line": line.raw_fraction(), "toggle": toggle.raw_fraction()},
            "whole_nodes": {"line": line.fraction_in_nodes(), "toggle": toggle.fraction_in_nodes()},
            "branches": counts(line),
            "bits": counts(toggle),
        })
    };
    let blocks = blocks(coverage).into_iter().map(|(block, scores)| (block, figures(scores)));
    let groups = groups(coverage).into_iter();
    let groups =
        groups.map(|(group, [hit, missed])| (group, json!({"hit": hit, "missed": missed})));
    let mut report = figures(scores(&coverage.modules));
    report["blocks"] = blocks.collect();
    report["functional"] = groups.collect();
    report["gaps"] = listing(coverage, Item::is_gap, [None; 2]);
    report["exclusions"] = listing(coverage, Item::is_excluded, [Some(UNTAKEN), Some(CONSTANT)]);
    report["refuted_exclusions"] = coverage.refuted().into();
    json!({ "coverage": report })
}

/// The chosen branches of each module, and its chosen bits.
fn listing(coverage: &Coverage, chosen: fn(Item) -> bool, reasons: [Option<&str>; 2]) -> Value {
    let mut entries = Vec::new();
    for Module { name, block, branches, signals, .. } in &coverage.modules {
        let branches = branches.iter().filter(|branch| chosen(branch.item));
        let branches = Vec::from_iter(branches.map(|it| json!({"line": it.line, "kind": it.kind})));
        let bits = signals.iter().flat_map(|signal| signal.runs(chosen)).map(Value::from).collect();
        for ((key, items), reason) in
            [("branches", branches), ("bits", bits)].into_iter().zip(reasons)
        {
            if !items.is_empty() {
                let mut entry = json!({"block": block, "module": name, key: items});
                if let Some(reason) = reason {
                    entry["reason"] = reason.into();
                }
                entries.push(entry);
            }
        }
    }
    entries.into()
}
