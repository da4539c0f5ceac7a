//! Where a workload's messages lie on AXI4 nodes, whose buffers are their whole memories.
//!
//! A slot that another node reaches lies in the largest area that it can. The others lie beyond
//! every offset, and so take no room in an export.

use std::collections::BTreeMap;
use std::ops::Range;

use scivia_spec::axi::{Config, EXPORT_GRAIN, WINDOW_GRAIN};

use super::layout::{Layout, Slots, check_total};
use super::plan::{Plan, Workload};
use crate::axi::reach::{self, OFFSETS};

/// Each pair gets as many slots as fit, up to `window`. An error is `cause; fix`.
pub(super) fn lay_out(
    &Workload { op, size, .. }: &Workload,
    plan: &Plan,
    config: &Config,
    window: u64,
    nodes: usize,
) -> Result<Layout, String> {
    let mut areas = BTreeMap::new();
    for &(_, to) in plan.keys() {
        let all = reach::areas(config, to as u16, op)?.into_iter().rev();
        areas.extend(all.max_by_key(|area| area.end - area.start).map(|area| (to, area)));
    }
    // With a gap after each slot, and aligned so that no 4 KiB boundary cuts a burst short.
    let (bytes, grain) = (size as u64, WINDOW_GRAIN);
    let alignment = (bytes + 1).next_power_of_two().clamp(EXPORT_GRAIN, grain);
    let roomy = [(bytes + 1).next_multiple_of(alignment), alignment];
    let tight = [bytes.next_multiple_of(8), 8];
    let mut cramped = 0;
    for (window, [stride, alignment]) in (1..=window).rev().flat_map(|n| [(n, roomy), (n, tight)]) {
        match place(plan, &areas, window, stride, alignment) {
            Ok(mut slots) => {
                let count: u64 = slots.iter().flatten().map(|slots| slots.count).sum();
                check_total((count * stride) as usize)?;
                slots.iter_mut().filter(|_| op.pulls()).for_each(|pair| pair.reverse());
                let lengths = vec![2 * OFFSETS as usize; nodes];
                return Ok(Layout { stride: stride as usize, slots, lengths });
            }
            Err(node) => cramped = node,
        }
    }
    let peers = plan.keys().filter(|&&(_, to)| to == cramped).count() as u64;
    let (needed, room) = (peers * tight[0], areas[&cramped].end - areas[&cramped].start);
    let keys = if config.windows.is_empty() { "" } else { " and `host.windows`" };
    Err(format!(
        "a message from each sender takes {needed} bytes of node {cramped}, and the largest range \
         that they can use has {room}; use a smaller size, or enlarge it in `host.export`{keys}"
    ))
}

/// The sender's and the receiver's slots of each pair, or the node that has no room.
fn place(
    plan: &Plan,
    areas: &BTreeMap<usize, Range<u64>>,
    window: u64,
    stride: u64,
    alignment: u64,
) -> Result<Vec<[Slots; 2]>, usize> {
    let (mut private, mut exported) = (BTreeMap::new(), BTreeMap::new());
    let pairs = plan.iter().map(|(&(from, to), dues)| {
        let count = window.min(dues.count);
        let take = |next: &mut u64| {
            *next += count * stride;
            Slots { offset: (*next - count * stride) as usize, count }
        };
        let own = take(private.entry(from).or_insert(OFFSETS));
        let next = exported.entry(to).or_insert(areas[&to].start.next_multiple_of(alignment));
        let far = take(next);
        if *next <= areas[&to].end { Ok([own, far]) } else { Err(to) }
    });
    pairs.collect()
}
