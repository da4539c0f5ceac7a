//! The write port, and its order among reads and completions.

use scivia_sim::pcie::Settings;
use scivia_spec::pci::{PAGE_BYTES, REGISTER_BAR, WINDOW_BAR};

use super::slot::{Slot, any_stall};
use crate::prelude::*;

const PAGE: usize = PAGE_BYTES as usize;

/// An offset in a page, a length and a first lane.
type Write = (usize, usize, usize);

fn any_write() -> impl Strategy<Value = Write> {
    (prop_oneof![0..PAGE, Just(PAGE)], prop_oneof![1..=72usize, 1..=256usize], 0..8usize)
        .prop_map(|(offset, bytes, lane)| (offset.min(PAGE - bytes), bytes, lane))
}

/// Checks each byte that reaches memory, so that none around a write can change unseen.
fn assert_lands(slot: &mut Slot, writes: impl IntoIterator<Item = Write>) -> Verdict {
    let pages = [slot.page(), slot.page(), slot.page()];
    let mut expected = Vec::new();
    let mut requests = 0;
    for (offset, bytes, lane) in writes {
        let address = pages[requests % pages.len()] + offset as u64;
        expected.extend((address..).zip(slot.start_write(address, bytes, lane)));
        requests += 1;
    }
    slot.drain()?;
    let mut landed =
        slot.landed.iter().flat_map(|(_, at, bytes)| (*at..).zip(bytes.iter().copied()));
    for byte in expected {
        assert_eq!(landed.next(), Some(byte), "(address, value)");
    }
    assert_eq!(landed.next(), None);
    assert_eq!((slot.written, slot.write_words.pending()), (requests, 0));
    Ok(())
}

fn writes_land_in_order_and_touch_nothing_else(
    rig: &Rig,
    (host, stall, writes): (Settings, u8, Vec<Write>),
) -> Verdict {
    assert_lands(&mut Slot::new(rig, host, stall)?, writes)
}

fn every_length_is_written(rig: &Rig, (host, offset, lane): (Settings, usize, usize)) -> Verdict {
    assert_lands(&mut Slot::new(rig, host, 0)?, (1..=256).map(|bytes| (offset, bytes, lane)))
}

/// The lengths are those at which a word, a doubleword or a payload just fills or overflows.
fn every_alignment_is_written_from_every_lane(
    rig: &Rig,
    (host, bytes): (Settings, usize),
) -> Verdict {
    let writes = (0..64).map(|pair| (pair % 8, bytes, pair / 8));
    let short = (0..64 * 9).map(|case| (case % 8, case / 64 + 1, case / 8 % 8));
    assert_lands(&mut Slot::new(rig, host, 0)?, writes.chain(short))
}

fn a_read_after_written_sees_the_write(
    rig: &Rig,
    (host, writes): (Settings, Vec<usize>),
) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let page = slot.page();
    for (count, words) in writes.into_iter().enumerate() {
        let bytes = slot.start_write(page, words * 8, 0);
        slot.until("written", |slot| slot.written > count)?;
        slot.start_read(2, page, words * 8);
        slot.drain()?;
        let read = slot.readers[2].words.take_all();
        assert!(read.iter().flat_map(|word| word[0].to_le_bytes()).eq(bytes));
    }
    Ok(())
}

fn a_register_value_never_passes_an_earlier_write(
    rig: &Rig,
    (host, stall, delay): (Settings, u8, u64),
) -> Verdict {
    const WRITES: usize = 40;
    let mut slot = Slot::new(rig, host, stall)?;
    let page = slot.page();
    for _ in 0..WRITES {
        slot.start_write(page + 1, 256, 0);
    }
    slot.run(delay)?;
    let ticket = slot.host.read(REGISTER_BAR, 0);
    slot.until("the load", |slot| slot.load_values.pending() == 1)?;
    slot.until("its value", |slot| slot.load_values.pending() == 0)?;
    let accepted = WRITES - slot.write_requests.pending();
    slot.reply(ticket)?;
    let landed: usize = slot.landed.iter().map(|(_, _, bytes)| bytes.len()).sum();
    assert!(landed >= accepted * 256, "{landed} bytes of {accepted} writes came first");
    assert!(landed < WRITES * 256, "the writes starved the completion");
    Ok(())
}

/// The host reports any request that follows the completion which turned bus mastering off.
fn requests_wait_while_bus_mastering_is_off(
    rig: &Rig,
    (host, stall, delay): (Settings, u8, u64),
) -> Verdict {
    let mut slot = Slot::new(rig, host, stall)?;
    let (source, target) = (slot.page(), slot.page());
    let blocks = (0..PAGE_BYTES).step_by(256);
    let read: Vec<_> = blocks.clone().flat_map(|at| slot.start_read(0, source + at, 256)).collect();
    let written: Vec<_> = blocks.flat_map(|at| slot.start_write(target + at, 256, 3)).collect();
    slot.run(delay)?;
    let ticket = slot.host.set_bus_master(false);
    slot.reply(ticket)?;
    slot.run(300)?;
    let ticket = slot.host.read(REGISTER_BAR, 8);
    slot.reply(ticket)?;
    assert!(slot.written < 16, "there was nothing left to hold back");

    slot.host.set_bus_master(true);
    slot.drain()?;
    assert_eq!(slot.readers[0].words.take_all(), read);
    assert_eq!(slot.peek(target, PAGE), written);
    Ok(())
}

fn a_reset_in_mid_traffic_leaves_nothing_behind(
    rig: &Rig,
    (host, delay): (Settings, u64),
) -> Verdict {
    let mut slot = Slot::new(rig, host, 10)?;
    let page = slot.page();
    for at in 0..8 {
        slot.start_read(at as usize % 4, page + at * 256, 256);
        slot.start_write(page + at * 256 + 2048, 255, 1);
        slot.host.read(REGISTER_BAR, at * 4);
        slot.host.load(WINDOW_BAR, at * 8, 8);
        slot.host.write(REGISTER_BAR, 0, &[7; 60]);
    }
    slot.run(delay)?;
    slot.restart()?;
    slot.run(100)?;
    assert_eq!((slot.occupied(), slot.written, slot.stores.len()), (0, 0, 0));
    slot.assert_works()
}

properties! {
    writes_land_in_order_and_touch_nothing_else(design):
        32 cases of (any_host(design), any_stall(), vec(any_write(), 1..40));
    every_length_is_written(design): 12 cases of (any_host(design), 0..=PAGE - 256, 0..8usize);
    every_alignment_is_written_from_every_lane(design):
        16 cases of (any_host(design), prop_oneof![125..=129usize, 249..=256usize]);
    a_read_after_written_sees_the_write(design):
        16 cases of (any_host(design), vec(1..=32usize, 1..6));
    a_register_value_never_passes_an_earlier_write(design):
        16 cases of (any_host(design), any_stall(), 0..100u64);
    requests_wait_while_bus_mastering_is_off(design):
        16 cases of (any_host(design), any_stall(), 0..100u64);
    a_reset_in_mid_traffic_leaves_nothing_behind(design): 16 cases of (any_host(design), 0..300u64);
}
