//! Says which block each module belongs to.

use std::collections::{BTreeMap, BTreeSet};

use super::Error;
use super::netlist::Netlist;
use super::workshop::Workshop;
use crate::built_in;

/// A node holds a bridge and a network, whose parts are the blocks.
const BLOCK_DEPTH: usize = 2;

/// Each module with the first block that uses it. If some are `wanted`, no other may use it.
///
/// A block is an instance near the top, or a module for which a group of properties is named.
pub fn by_module(
    workshop: &Workshop,
    netlist: &Netlist,
    wanted: &[String],
) -> Result<BTreeMap<String, String>, Error> {
    let properties = built_in();
    let groups = BTreeSet::from_iter(properties.iter().flat_map(|p| p.name().split("::").next()));
    let mut uses = BTreeSet::new();
    let mut unread = Vec::from_iter(workshop.tops.iter().map(|top| (top, "", 0)));
    while let Some((name, holder, depth)) = unread.pop() {
        let short = name.strip_prefix(&workshop.prefix);
        let (Some(module), Some(short)) = (netlist.modules.get(name), short) else { continue };
        let is_block = depth == 0 || groups.contains(short);
        // As the docs and the coverage report call them.
        let block = if is_block { short.trim_start_matches("axi_") } else { holder };
        uses.insert((block, name));
        for (label, cell) in &module.cells {
            let label = label.trim_end_matches(|c: char| c.is_ascii_digit() || c == '_');
            unread.push((&cell.kind, if depth < BLOCK_DEPTH { label } else { block }, depth + 1));
        }
    }
    let known = BTreeSet::from_iter(uses.iter().map(|(block, _)| block.to_string()));
    if let Some(name) = wanted.iter().find(|name| !known.contains(*name)) {
        return Err(Error::NoBlock { name: name.clone(), known: Vec::from_iter(known) });
    }
    let is_wanted = |block: &str| wanted.is_empty() || wanted.iter().any(|name| name == block);
    let others = uses.iter().filter(|(block, _)| !is_wanted(block));
    let others = BTreeSet::from_iter(others.map(|&(_, name)| name));
    uses.retain(|(_, name)| !others.contains(name));
    Ok(uses.into_iter().rev().map(|(block, name)| (name.clone(), block.to_owned())).collect())
}
