//! Atomic operations on a cached line. The histories show that they are atomic.

use scivia_spec::lock::{Lock, Width};
use scivia_spec::window::{Atomic, Fault};

use super::arena::{Plot, any_plot, brisk_cluster};
use crate::designs::has_registers;
use crate::prelude::*;

/// A step is a lock, which half or both it acts on, its data, and whether `arg` is what is there.
type Step = (Lock, u64, u64, bool);

/// One node locks, and another reads the whole word.
fn each_lock_changes_only_its_own_bytes(
    rig: &Rig,
    (plot, word, [locker, reader], steps): (Plot, u64, [usize; 2], Vec<Step>),
) -> Verdict {
    let (mut cluster, mut held) = (brisk_cluster(rig)?, rig.seed());
    let (home, offset, address) =
        (plot.home as u16, plot.offset + 8 * word, plot.address + 8 * word);
    cluster.ram(plot.home).write(offset, &held.to_le_bytes());
    for (lock, part, data, matches) in steps {
        let (width, offset) =
            if part == 2 { (Width::Eight, offset) } else { (Width::Four, offset + 4 * part) };
        let [old, data, other] = [held, data, rig.seed()].map(|word| width.pick(offset, word));
        let arg = if matches { old } else { other };
        let atomic = Atomic { lock, width, offset, data, arg };
        assert_eq!(cluster.axi_atomic(locker, home, atomic)?, Ok(old), "{atomic:x?}");
        held ^= width.place(offset, old ^ lock.apply(width, old, data, arg));
        assert_eq!(cluster.axi_read(reader, address, 8)?.value(), held, "{atomic:x?}");
    }
    for (width, skew) in [(Width::Eight, 4), (Width::Four, 2), (Width::Four, 1)] {
        let atomic =
            Atomic { lock: Lock::LittleAdd, width, offset: offset + skew, data: 1, arg: 0 };
        assert_eq!(cluster.axi_atomic(locker, home, atomic)?, Err(Fault::Unsupported));
    }
    assert_eq!(cluster.axi_read(locker, address, 8)?.value(), held);
    Ok(())
}

properties! {
    design: super::RING;
    needs: super::is_coherent;
    each_lock_changes_only_its_own_bytes(design) if has_registers: 4 cases of (
        any_plot(design),
        0..16u64,
        any_pair(design),
        vec((prop::sample::select(&Lock::ALL), 0..3u64, any::<u64>(), any::<bool>()), 16..32),
    );
}
