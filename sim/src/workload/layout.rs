//! Where a workload's messages lie in the nodes' buffers. Each has a slot with a gap after it.

use scivia_gen::Design;
use scivia_spec::pci::PAGE_BYTES;
use scivia_spec::via::BLOCK_BYTES;

use super::exported::lay_out;
use super::plan::{Plan, Workload};
use crate::traffic::{MAX_BUFFER_BYTES, MAX_OPEN, Path, window_bytes};
use crate::{Error, Op};

/// What a sender keeps under way to one peer: several round trips at the wire's rate.
const WINDOW_BYTES: usize = 16 << 10;

pub(super) struct Layout {
    /// Bytes from one slot to the next.
    pub stride: usize,
    /// The sources and the destinations of each pair, in the plan's order.
    pub slots: Vec<[Slots; 2]>,
    /// Bytes in each node's buffer.
    pub lengths: Vec<usize>,
}

/// Places in a node's buffer that messages take in turn.
#[derive(Clone, Copy)]
pub(super) struct Slots {
    pub offset: usize,
    pub count: u64,
}

impl Workload {
    /// The messages that a sender keeps under way to one peer.
    pub(crate) fn window(&self) -> u64 {
        ((WINDOW_BYTES / self.size.max(1)) as u64).clamp(2, MAX_OPEN / 2)
    }
}

impl Layout {
    pub fn new(workload: &Workload, plan: &Plan, design: &Design) -> Result<Self, Error> {
        let Workload { op, size, .. } = *workload;
        let window = workload.window();
        if let Some(config) = design.axi() {
            return lay_out(workload, plan, config, window, design.nodes()).map_err(Error::Input);
        }
        let alignment = if size as u64 >= PAGE_BYTES { PAGE_BYTES } else { BLOCK_BYTES };
        let stride = (size + 1).next_multiple_of(alignment as usize);
        let (mut slots, mut lengths) = (Vec::new(), vec![0; design.nodes()]);
        for (&(from, to), dues) in plan {
            let mut take = |node: usize, wanted: u64| {
                let slots = Slots { offset: lengths[node], count: wanted.min(dues.count) };
                lengths[node] += slots.count as usize * stride;
                slots
            };
            // Receives run a window ahead of their sends, since no credit travels between hosts.
            let [giver, taker] = op.holders([from, to]);
            let receives = if op == Op::Send { 2 * window } else { window };
            slots.push([take(giver, window), take(taker, receives)]);
        }
        check_room(&lengths, op.path(), design).map_err(Error::Input)?;
        Ok(Self { stride, slots, lengths })
    }
}

pub(super) fn check_total(total: usize) -> Result<(), String> {
    if total > MAX_BUFFER_BYTES {
        let [total, limit] = [total, MAX_BUFFER_BYTES].map(|bytes| bytes >> 20);
        return Err(format!(
            "the buffers would take {total} MiB, and the limit is {limit}; use a smaller size"
        ));
    }
    Ok(())
}

fn check_room(lengths: &[usize], path: Path, design: &Design) -> Result<(), String> {
    check_total(lengths.iter().sum())?;
    let longest = lengths.iter().copied().max().unwrap_or(0);
    if path == Path::Window && longest > window_bytes(design) {
        let [needed, limit] = [longest, window_bytes(design)].map(|bytes| bytes.div_ceil(1024));
        return Err(format!(
            "a node would export {needed} KiB, and a window shows {limit}; \
             use a smaller size, or raise window.export_size and window.import_size"
        ));
    }
    Ok(())
}
