//! What a design's exports and windows let a host reach. An error is `cause; fix`.

use std::ops::Range;

use scivia_spec::axi::{Config, OFFSET_BITS, REGISTER_BYTES, REGISTERS, WINDOW_GRAIN};

use crate::Op;

/// The end of a node's offsets. Memory beyond it is its CPU's alone.
pub(crate) const OFFSETS: u64 = 1 << OFFSET_BITS;

/// The address of `s_axi` at which one window shows all of these offsets of `node`.
pub(crate) fn address_of(config: &Config, node: u16, offsets: Range<u64>) -> Result<u64, String> {
    let Range { start, end } = offsets;
    if end > OFFSETS {
        return Err(format!("the bytes from {start:#x} pass the last offset; move them down"));
    }
    if config.windows.is_empty() {
        return Ok(u64::from(node) << OFFSET_BITS | start);
    }
    let mut windows = config.windows.iter().filter(|window| window.node == node);
    let window =
        windows.find(|window| window.offset <= start && end <= window.offset + window.size);
    window.map(|window| window.base + (start - window.offset)).ok_or_else(|| {
        let fix = add_window(config, node, offsets);
        format!("no one window shows {start:#x} to {:#x} of node {node}; {fix}", end - 1)
    })
}

/// The address of a node's own registers, on `s_axil` if it has that. `purpose` is what needs them.
pub(crate) fn registers(config: &Config, purpose: &str) -> Result<u64, String> {
    if config.has_register_port {
        return Ok(0);
    }
    address_of(config, REGISTERS, 0..REGISTER_BYTES).map_err(|_| {
        let fix = add_window(config, REGISTERS, 0..REGISTER_BYTES);
        format!("no window leads to the registers, which {purpose}; {fix}")
    })
}

/// The runs of a node's offsets that `op` can use, each within one export and one window, in the
/// order of the exports. There is at least one.
pub(crate) fn areas(config: &Config, node: u16, op: Op) -> Result<Vec<Range<u64>>, String> {
    let uncached = config.uncached_exports();
    let allowed = uncached.iter().filter(|export| export.is_writable || op.pulls());
    let exports = Vec::from_iter(allowed.map(|export| export.base..export.base + export.size));
    let Some(first) = exports.first() else {
        return Err(if let (Some(cached), []) = (config.coherence, &uncached[..]) {
            format!(
                "workloads do not use the coherent range, and the nodes export nothing else; \
                 use `scivia sharing`, or add `export: [{{base: {:#x}, size: 1MiB}}]` under `host`",
                if cached.base < 1 << 20 { cached.base + cached.size } else { 0 }
            )
        } else if uncached.is_empty() {
            format!(
                "the nodes export nothing, so no {op} has a place to go; \
                 add `export: [{{base: 0x0, size: 1MiB, access: rw}}]` under `host`"
            )
        } else {
            format!("every export is read-only, which refuses each {op}; give one `access: rw`")
        });
    };
    if op == Op::Atomic {
        return registers(config, "an atomic needs").map(|_| exports);
    }
    if config.windows.is_empty() {
        return Ok(exports);
    }
    let shown = exports.iter().flat_map(|export| {
        let windows = config.windows.iter().filter(|window| window.node == node);
        windows.map(|far| export.start.max(far.offset)..export.end.min(far.offset + far.size))
    });
    let shown = Vec::from_iter(shown.filter(|area| !area.is_empty()));
    if shown.is_empty() {
        let fix = add_window(config, node, first.clone());
        return Err(format!("no window leads to memory of node {node} that a {op} may use; {fix}"));
    }
    Ok(shown)
}

/// Where a script's buffer starts: at the first area that stores can use, or else loads, or atomics.
pub(crate) fn buffer_start(config: &Config, node: u16) -> u64 {
    let mut ops = [Op::Store, Op::Load, Op::Atomic].into_iter();
    ops.find_map(|op| areas(config, node, op).ok()).map_or(0, |areas| areas[0].start)
}

/// Whether a write to these offsets meets an export that forbids it.
pub(crate) fn is_read_only(config: &Config, offsets: Range<u64>) -> bool {
    let mut read_only = config.exports.iter().filter(|export| !export.is_writable);
    read_only.any(|export| export.base < offsets.end && offsets.start < export.base + export.size)
}

/// Suggests a window onto these offsets, in the lowest gap that holds it.
fn add_window(config: &Config, node: u16, offsets: Range<u64>) -> String {
    let offset = offsets.start - offsets.start % WINDOW_GRAIN;
    let size = (offsets.end - offset).next_multiple_of(WINDOW_GRAIN);
    let taken = config.windows.iter().map(|window| (window.base, window.base + (window.size - 1)));
    let is_free = |&base: &u64| {
        taken.clone().all(|(first, last)| last < base || base.saturating_add(size) <= first)
    };
    let gaps = taken.clone().filter_map(|(_, last)| last.checked_add(1)).chain([0]);
    let base = gaps.filter(is_free).min().unwrap_or(0);
    let node = if node == REGISTERS { format!("{node:#x}") } else { node.to_string() };
    format!(
        "add `{{base: {base:#x}, size: {}KiB, node: {node}, offset: {offset:#x}}}` to `host.windows`",
        size >> 10
    )
}
