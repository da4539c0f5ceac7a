//! The completion timeout.

use scivia_sim::pcie::{ReadFault, Settings};
use scivia_spec::pci::{WINDOW_BAR, device_control, offset, timeout};

use super::reads::{
    failed, more_failed_reads_than_tags_spoil_no_other, reads_in_flight, shorten_timeout,
};
use super::slot::Slot;
use crate::prelude::*;

fn a_read_times_out_in_one_to_two_periods(rig: &Rig, phase: u64) -> Verdict {
    let mut slot = Slot::new(rig, Settings::default(), 0)?;
    let page = slot.page();
    shorten_timeout(&mut slot)?;
    slot.run(phase)?;
    slot.host.hold_completions(true);
    let start = slot.cycle();
    let expected: Vec<_> = failed(slot.start_read(1, page, 64)).collect();
    assert!(device_control::TRANSACTIONS_PENDING.is_set(slot.read_config(offset::DEVICE_CONTROL)?));
    slot.until("the timeout", |slot| !slot.readers[1].words.is_empty())?;
    let waited = slot.cycle() - start;
    assert!((timeout::SHORT_CYCLES..2 * timeout::SHORT_CYCLES + 8).contains(&waited), "{waited}");

    // The completion comes after all, and is dropped.
    slot.host.hold_completions(false);
    slot.drain()?;
    assert_eq!(slot.readers[1].words.take_all(), expected);
    let flags = slot.read_config(offset::DEVICE_CONTROL)?;
    assert!(device_control::NONFATAL_ERROR.is_set(flags));
    assert!(!device_control::TRANSACTIONS_PENDING.is_set(flags));
    slot.assert_works()
}

/// The new reads are as long as the old, so only the tag could tell their completions apart.
fn a_late_completion_is_not_taken_for_a_later_read(rig: &Rig, port: usize) -> Verdict {
    /// Longer than the reads take once the host answers, and far shorter than a period.
    const SOON: u64 = 1500;
    for lateness in [100, timeout::SHORT_CYCLES - SOON] {
        let mut slot = Slot::new(rig, Settings::default(), 0)?;
        let (old, new) = (slot.page(), slot.page());
        shorten_timeout(&mut slot)?;
        slot.host.hold_completions(true);
        let mut expected: Vec<_> = (0..reads_in_flight(rig, port) as u64)
            .flat_map(|at| failed(slot.start_read(port, old + at * 64, 64)))
            .collect();
        slot.until("the timeouts", |slot| slot.readers[port].words.len() == expected.len())?;
        expected.extend((0..8).flat_map(|at| slot.start_read(port, new + at * 64, 64)));
        slot.run(lateness)?;
        slot.host.hold_completions(false);
        let start = slot.cycle();
        slot.drain()?;
        assert_eq!(slot.readers[port].words.take_all(), expected);
        assert!(slot.cycle() - start < SOON, "the tags stayed out of use");
    }
    Ok(())
}

fn tags_of_lost_reads_come_back(rig: &Rig, port: usize) -> Verdict {
    let reads = vec![(port, 0, 64); 17];
    more_failed_reads_than_tags_spoil_no_other(
        rig,
        (Settings::default(), 0, ReadFault::Lost, reads),
    )
}

fn a_read_that_a_stalled_host_has_not_taken_does_not_time_out(rig: &Rig, port: usize) -> Verdict {
    let mut slot = Slot::new(rig, Settings::default(), 0)?;
    let page = slot.page();
    shorten_timeout(&mut slot)?;
    slot.host.set_stalled(true);
    let expected: Vec<_> = (0..4).flat_map(|at| slot.start_read(port, page + at * 8, 8)).collect();
    slot.run(2 * timeout::SHORT_CYCLES + 100)?;
    slot.host.set_stalled(false);
    slot.drain()?;
    assert_eq!(slot.readers[port].words.take_all(), expected);
    Ok(())
}

fn a_completion_behind_stores_that_wait_does_not_time_out(rig: &Rig, port: usize) -> Verdict {
    let mut slot = Slot::new(rig, Settings::default(), 0)?;
    let page = slot.page();
    shorten_timeout(&mut slot)?;
    slot.stores.set_stall(100);
    slot.host.write(WINDOW_BAR, 0, &[0; 512]);
    let expected = slot.start_read(port, page, 8);
    slot.run(2 * timeout::SHORT_CYCLES + 100)?;
    assert!(slot.readers[port].words.is_empty());
    slot.stores.set_stall(0);
    slot.drain()?;
    assert_eq!(slot.readers[port].words.take_all(), expected);
    Ok(())
}

fn a_read_times_out_while_completions_fill_the_port(rig: &Rig, port: usize) -> Verdict {
    /// Completions go first at the table of tags, which may delay a timeout a little.
    const SLACK: u64 = 64;
    let mut slot = Slot::new(rig, Settings::default(), 0)?;
    let page = slot.page();
    shorten_timeout(&mut slot)?;
    slot.host.fail_read(ReadFault::Lost);
    let lost: Vec<_> = failed(slot.start_read(port, page, 8)).collect();
    slot.run(10)?;
    let others: Vec<_> = (0..500).flat_map(|_| slot.start_read(0, page, 256)).collect();
    let waited = slot.until("the timeout", |slot| !slot.readers[port].words.is_empty())?;
    assert!(waited < 2 * timeout::SHORT_CYCLES + SLACK, "{waited}");
    slot.drain()?;
    assert_eq!(slot.readers[port].words.take_all(), lost);
    assert_eq!(slot.readers[0].words.take_all(), others);
    Ok(())
}

fn each_timeout_code_has_its_period(rig: &Rig, other: u64) -> Verdict {
    let mut bench = rig.bench("completion_timer")?;
    let tick = bench.port("tick");
    for (code, period) in [(1, 6_250), (2, 262_144), (other, 2_097_152)] {
        bench.set("code", code);
        bench.reset()?;
        // Two registers delay the first tick.
        assert_eq!(bench.until("a tick", 1 << 22, |bench| bench.get(tick) == 1)?, period + 2);
    }
    Ok(())
}

properties! {
    a_read_times_out_in_one_to_two_periods: 12 cases of 0..timeout::SHORT_CYCLES;
    a_late_completion_is_not_taken_for_a_later_read: 4 cases of 0..4usize;
    tags_of_lost_reads_come_back: 1 cases of 0..4usize;
    a_read_that_a_stalled_host_has_not_taken_does_not_time_out: 8 cases of 0..4usize;
    a_read_times_out_while_completions_fill_the_port: 4 cases of 1..4usize;
    each_timeout_code_has_its_period: 1 cases of prop_oneof![Just(0), 3..16u64];
    a_completion_behind_stores_that_wait_does_not_time_out: 8 cases of 0..4usize;
}
