//! The port's rate, latency and fairness, to the cycle, with the default host.

use scivia_sim::pcie::{Placement, Settings};
use scivia_spec::pci::{PAGE_BYTES, WINDOW_BAR};

use super::slot::{Fallible, Slot};
use crate::prelude::*;

const BLOCKS: u64 = 24;

fn any_side() -> impl Strategy<Value = Placement> {
    prop_oneof![Just(Placement::Low), Just(Placement::High)]
}

fn default_slot(rig: &Rig, placement: Placement) -> Fallible<Slot> {
    Slot::new(rig, Settings { placement, ..Settings::default() }, 0)
}

/// The cycles that each further block of 256 bytes adds to a long run.
fn cycles_a_block(slot: &mut Slot, reads: bool, write_lane: Option<usize>) -> Fallible<f64> {
    let page = slot.page();
    let mut run = |blocks: u64| -> Fallible<u64> {
        let start = slot.cycle();
        for address in (0..blocks).map(|block| page + block * 256 % PAGE_BYTES) {
            if reads {
                slot.start_read(0, address, 256);
            }
            if let Some(lane) = write_lane {
                slot.start_write(address, 256, lane);
            }
        }
        slot.drain()?;
        Ok(slot.cycle() - start)
    };
    let short = run(BLOCKS)?;
    Ok((run(2 * BLOCKS)? - short) as f64 / BLOCKS as f64)
}

/// A completion or write of 256 bytes is 34 beats, and a read request is 2: no cycle is idle.
fn a_block_takes_34_cycles_one_way_and_36_both_ways(
    rig: &Rig,
    (side, lane): (Placement, usize),
) -> Verdict {
    let mut slot = default_slot(rig, side)?;
    assert_eq!(cycles_a_block(&mut slot, true, None)?, 34.0);
    assert_eq!(cycles_a_block(&mut slot, false, Some(0))?, 34.0);
    let both = cycles_a_block(&mut slot, true, Some(lane))?;
    assert!(both <= 36.0, "{both}");
    Ok(())
}

fn eight_bytes_cross_in_a_few_cycles(rig: &Rig, side: Placement) -> Verdict {
    let mut slot = default_slot(rig, side)?;
    let (page, latency) = (slot.page(), slot.host.settings().latency);
    slot.host.write(WINDOW_BAR, 0, &[1; 8]);
    let store = slot.until("the store", |slot| !slot.stores.is_empty())? - 1 - latency;
    slot.start_read(0, page, 8);
    let read = slot.until("the read", |slot| !slot.readers[0].words.is_empty())? - 1 - 2 * latency;
    slot.start_write(page, 8, 0);
    let write = slot.until("the write", |slot| !slot.landed.is_empty())? - latency;
    assert_eq!((store, read, write), (3, 11, 5));
    Ok(())
}

/// Either way, a TLP of 64 bytes is 10 beats, and one of 8 bytes is 3.
fn short_tlps_follow_each_other_without_a_gap(rig: &Rig, side: Placement) -> Verdict {
    for (bytes, beats) in [(64, 10), (8, 3)] {
        let host = Settings { placement: side, store_bytes: bytes, ..Settings::default() };
        let mut slot = Slot::new(rig, host, 0)?;
        let (page, tlps) = (slot.page(), PAGE_BYTES / bytes as u64);
        slot.host.write(WINDOW_BAR, 0, &[1; PAGE_BYTES as usize]);
        for at in 0..tlps {
            slot.start_write(page + at * bytes as u64, bytes, 0);
        }
        slot.drain()?;
        let stores = std::iter::from_fn(|| slot.stores.take_timed());
        let ends: Vec<_> = stores.filter(|(_, word)| word[4] == 1).map(|(at, _)| at).collect();
        let landings: Vec<_> = slot.landed.iter().map(|write| write.0).collect();
        // The first writes find the port idle, and so may be a little ahead.
        for cycles in [&ends, &landings[4..]] {
            assert_eq!(cycles[cycles.len() - 1] - cycles[0], (cycles.len() as u64 - 1) * beats);
        }
    }
    Ok(())
}

fn a_window_read_of_64_bytes_takes_30_cycles(rig: &Rig, side: Placement) -> Verdict {
    let mut slot = default_slot(rig, side)?;
    let mut run = |reads: u64| -> Fallible<u64> {
        let ticket = slot.host.load(WINDOW_BAR, 0, 64 * reads as usize);
        slot.until("the answers", |slot| {
            for [tag, ..] in slot.window_loads.take_all() {
                slot.window_words.send_all((0..8).map(|word| [tag, word, (word == 7).into(), 0]));
            }
            slot.host.reply(ticket).is_some()
        })
    };
    let short = run(BLOCKS)?;
    assert_eq!(run(2 * BLOCKS)? - short, 30 * BLOCKS);
    Ok(())
}

fn a_read_passes_a_long_run_of_writes(rig: &Rig, (side, delay): (Placement, u64)) -> Verdict {
    let mut slot = default_slot(rig, side)?;
    let page = slot.page();
    for _ in 0..BLOCKS {
        slot.start_write(page, 256, 0);
    }
    slot.run(delay)?;
    slot.start_read(2, page, 8);
    let waited = slot.until("the read", |slot| !slot.readers[2].words.is_empty())?;
    // It waits for the write on the port and the one already chosen.
    assert!(waited <= 2 * slot.host.settings().latency + 14 + 2 * 34, "{waited}");
    Ok(())
}

fn a_flood_of_reads_starves_no_port_and_no_write(rig: &Rig, side: Placement) -> Verdict {
    const READS: usize = 200;
    let mut slot =
        Slot::new(rig, Settings { placement: side, latency: 1, ..Settings::default() }, 0)?;
    let page = slot.page();
    for read in 0..4 * READS {
        slot.start_read(read % 4, page, 4);
    }
    slot.run(50)?;
    slot.start_write(page, 8, 0);
    assert!(slot.until("the write", |slot| slot.written == 1)? <= 20);
    slot.until("one port", |slot| slot.readers.iter().any(|reader| reader.words.len() == READS))?;
    assert!(slot.readers.iter().all(|reader| reader.words.len() >= READS - 1));
    Ok(())
}

properties! {
    a_block_takes_34_cycles_one_way_and_36_both_ways: 12 cases of (any_side(), 0..8usize);
    eight_bytes_cross_in_a_few_cycles: 16 cases of any_side();
    short_tlps_follow_each_other_without_a_gap: 16 cases of any_side();
    a_window_read_of_64_bytes_takes_30_cycles: 16 cases of any_side();
    a_read_passes_a_long_run_of_writes: 16 cases of (any_side(), 100..200u64);
    a_flood_of_reads_starves_no_port_and_no_write: 16 cases of any_side();
}
