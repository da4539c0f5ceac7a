//! Atomic operations by the registers: each runs once, alone, and only where it may.

use scivia_sim::pcie::Settings;
use scivia_sim::{Cluster, Setup};
use scivia_spec::lock::{Lock, Width};
use scivia_spec::window::{Atomic, Fault};

use super::delivery::managed;
use super::map::Map;
use crate::designs::has_registers;
use crate::prelude::*;
use crate::properties::cluster::{SHORT_TIMEOUT, noise};

const MOST_ADDERS: usize = 8;
const ADDITIONS: usize = 6;

/// The offset of the last word that may be written, if atomics can be used at all.
fn last_word(rig: &Rig) -> Option<u64> {
    let map = Map::new(rig.design());
    let export = map.exports.iter().find(|export| export.is_writable);
    let word =
        export.filter(|_| has_registers(rig.design())).map(|export| export.base + export.size - 8);
    if word.is_none() {
        rig.note("atomics need a writable export, and a window to the registers");
    }
    word
}

fn value(cluster: &mut Cluster, node: usize, offset: u64) -> u64 {
    u64::from_le_bytes(cluster.ram(node).read(offset, 8).try_into().expect("it has 8 bytes"))
}

/// Each adds a bit of its own, so the old values show the order in which they ran.
fn additions_from_all_nodes_run_once_each_under_bit_errors(
    rig: &Rig,
    (target, host, damage): (usize, Settings, u8),
) -> Verdict {
    let Some(offset) = last_word(rig) else { return Ok(()) };
    let mut cluster = Cluster::new(rig.design(), rig.rtl(), Setup { host, ..managed(rig) })?;
    if rig.design().params().timeout >= SHORT_TIMEOUT {
        cluster.inject(noise(rig.design(), damage))?;
    } else {
        rig.note("there were no bit errors, since the timeout is short");
    }
    let adders = hosts(rig.design()).into_iter().take(MOST_ADDERS);
    let (mut open, mut steps) = (Vec::new(), Vec::new());
    for (bit, node) in adders.flat_map(|node| [node; ADDITIONS]).enumerate() {
        let (lock, width, data) = (Lock::LittleAdd, Width::Eight, 1 << bit);
        let atomic = Atomic { lock, width, offset, data, arg: 0 };
        open.push((node, cluster.start_axi_atomic(node, target as u16, atomic)?, data));
    }
    for (node, number, data) in open {
        let mut result = None;
        cluster.until("an addition", |cluster| {
            result = cluster.poll_axi_atomic(node, number);
            result.is_some()
        })?;
        steps.push((result.expect("the wait has ended")?, data));
    }
    steps.sort_unstable();
    let sum = steps.iter().fold(0, |sum, &(old, data)| {
        assert_eq!(old, sum, "the old values make no chain: {steps:x?}");
        sum + data
    });
    assert_eq!(value(&mut cluster, target, offset), sum);
    Ok(())
}

/// A step is a lock, which half or both it acts on, its data, and whether `arg` is what is there.
type Step = (Lock, u64, u64, bool);

fn each_lock_changes_only_its_own_bytes(
    rig: &Rig,
    ([from, target], host, steps): ([usize; 2], Settings, Vec<Step>),
) -> Verdict {
    let Some(word) = last_word(rig) else { return Ok(()) };
    let mut cluster = Cluster::new(rig.design(), rig.rtl(), Setup { host, ..managed(rig) })?;
    let mut held: u64 = rig.seed();
    cluster.ram(target).write(word, &held.to_le_bytes());
    for (lock, part, data, matches) in steps {
        let (width, offset) =
            if part == 2 { (Width::Eight, word) } else { (Width::Four, word + 4 * part) };
        let [old, data, other] = [held, data, rig.seed()].map(|word| width.pick(offset, word));
        let arg = if matches { old } else { other };
        let atomic = Atomic { lock, width, offset, data, arg };
        assert_eq!(cluster.axi_atomic(from, target as u16, atomic)?, Ok(old), "{atomic:x?}");
        held ^= width.place(offset, old ^ lock.apply(width, old, data, arg));
        assert_eq!(value(&mut cluster, target, word), held, "{atomic:x?}");
    }
    Ok(())
}

fn refused_locks_say_why_and_touch_nothing(rig: &Rig, [from, target]: [usize; 2]) -> Verdict {
    let map = Map::new(rig.design());
    if !has_registers(rig.design()) {
        rig.note("atomics need a window to the registers");
        return Ok(());
    }
    let mut cluster = Cluster::new(rig.design(), rig.rtl(), managed(rig))?;
    let exports = &map.exports;
    let export_at = |offset: u64| exports.iter().find(|e| offset.wrapping_sub(e.base) < e.size);
    let edges = exports.iter().flat_map(|e| [e.base.wrapping_sub(8), e.base, e.base + e.size]);
    let mut refusals = vec![(rig.design().nodes(), 0, Fault::NoSuchNode)];
    let is_cached = |offset| map.config.coherence.is_some_and(|it| it.holds(offset));
    for offset in edges.chain([0]).filter(|&offset| offset >> 48 == 0 && !is_cached(offset)) {
        refusals.push(match export_at(offset) {
            Some(export) if export.is_writable => (target, offset + 4, Fault::Unsupported),
            Some(_) => (target, offset, Fault::Forbidden),
            None => (target, offset, Fault::NoSuchAddress),
        });
    }
    for (node, offset, fault) in refusals {
        let atomic = Atomic { lock: Lock::LittleAdd, width: Width::Eight, offset, data: 1, arg: 0 };
        assert_eq!(cluster.axi_atomic(from, node as u16, atomic)?, Err(fault), "{atomic:x?}");
    }
    assert_eq!(cluster.ram(target).take_log().next(), None);
    Ok(())
}

properties! {
    design: super::RING;
    additions_from_all_nodes_run_once_each_under_bit_errors(design):
        3 cases of (any_node(design), any_host(design), 20..90u8);
    each_lock_changes_only_its_own_bytes(design): 2 cases of (
        any_pair(design),
        any_host(design),
        vec((prop::sample::select(&Lock::ALL), 0..3u64, any::<u64>(), any::<bool>()), 8..24),
    );
    refused_locks_say_why_and_touch_nothing(design): 1 cases of any_pair(design);
}
