//! The read ports.

use scivia_sim::pcie::{NODE_ID, ReadFault, Settings};
use scivia_spec::pci::{command, offset, size_of_code, timeout};
use scivia_spec::tlp::{Request, Transaction, status};
use scivia_spec::xilinx7::READS_IN_FLIGHT;

use super::has_hard_block;
use super::slot::{Slot, any_stall};
use crate::prelude::*;

/// A port, an offset in a page, and a length that keeps to the offset's block of 256.
fn any_read() -> impl Strategy<Value = (usize, u64, usize)> {
    (0..4usize, 0..16u64, 0..256usize, 0..256usize).prop_map(|(port, block, one, other)| {
        (port, block * 256 + one.min(other) as u64, one.abs_diff(other) + 1)
    })
}

pub fn failed(words: Vec<[u64; 3]>) -> impl Iterator<Item = [u64; 3]> {
    words.into_iter().map(|[_, last, _]| [0, last, 1])
}

pub fn reads_in_flight(rig: &Rig, port: usize) -> usize {
    if has_hard_block(rig.design()) { READS_IN_FLIGHT[port] } else { 7 }
}

pub fn shorten_timeout(slot: &mut Slot) -> Verdict {
    slot.write_config(offset::DEVICE_CONTROL_2, timeout::SHORT)
}

fn reads_return_their_own_bytes_in_order(
    rig: &Rig,
    (host, stall, reads): (Settings, u8, Vec<(usize, u64, usize)>),
) -> Verdict {
    let mut slot = Slot::new(rig, host, stall)?;
    let mut expected: [Vec<_>; 4] = Default::default();
    for (port, offset, bytes) in reads {
        let page = slot.page();
        expected[port].extend(slot.start_read(port, page + offset, bytes));
    }
    slot.drain()?;
    assert_eq!(slot.readers.each_ref().map(|reader| reader.words.take_all()), expected);
    assert_eq!(slot.refusals, 0, "a completion had to wait");
    Ok(())
}

fn every_size_of_request_and_completion_is_served(rig: &Rig, host: Settings) -> Verdict {
    for max_read_request in (0..6).map(size_of_code) {
        for (max_payload, completion_bytes) in [(128, 64), (128, 4096), (256, 128), (512, 4096)] {
            let host = Settings { max_read_request, max_payload, completion_bytes, ..host };
            let reads = vec![(0, 0, 256), (1, 1, 255), (2, 127, 2), (3, 60, 130), (0, 3840, 256)];
            reads_return_their_own_bytes_in_order(rig, (host, 0, reads))?;
        }
    }
    Ok(())
}

fn every_length_is_read_without_a_gap(rig: &Rig, (host, start): (Settings, u64)) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let page = slot.page();
    let expected: Vec<_> = (1..=256 - start as usize)
        .flat_map(|bytes| slot.start_read(0, page + start, bytes))
        .collect();
    slot.drain()?;
    let mut due = None;
    for word in expected {
        let (cycle, got) = slot.readers[0].words.take_timed().ok_or("a word is missing")?;
        assert_eq!((cycle, got), (due.unwrap_or(cycle), word));
        due = (word[1] == 0).then_some(cycle + 1);
    }
    Ok(())
}

fn a_port_that_is_not_emptied_blocks_no_other(
    rig: &Rig,
    (host, stuck): (Settings, usize),
) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let page = slot.page();
    slot.readers[stuck].words.set_stall(100);
    let expected = [0, 1, 2, 3].map(|port| {
        (0..16).flat_map(|block| slot.start_read(port, page + block * 256, 256)).collect::<Vec<_>>()
    });
    slot.until("the other ports", |slot| {
        (0..4).all(|port| port == stuck || slot.readers[port].words.len() == expected[port].len())
    })?;
    assert_ne!(slot.occupied() & 1 << stuck, 0, "the watchdog could not name the port");
    slot.readers[stuck].words.set_stall(0);
    slot.drain()?;
    assert_eq!(slot.readers.each_ref().map(|reader| reader.words.take_all()), expected);
    assert_eq!(slot.refusals, 0, "a completion had to wait");
    Ok(())
}

pub fn more_failed_reads_than_tags_spoil_no_other(
    rig: &Rig,
    (host, stall, fault, reads): (Settings, u8, ReadFault, Vec<(usize, u64, usize)>),
) -> Verdict {
    // Each read is then one request, which meets one fault.
    let mut slot = Slot::new(rig, Settings { max_read_request: 256, ..host }, stall)?;
    let page = slot.page();
    let mut expected: [Vec<_>; 4] = Default::default();
    shorten_timeout(&mut slot)?;
    for (port, offset, bytes) in reads {
        slot.host.fail_read(fault);
        expected[port].extend(failed(slot.start_read(port, page + offset, bytes)));
    }
    slot.drain()?;
    assert_eq!(slot.readers.each_ref().map(|reader| reader.words.take_all()), expected);
    slot.assert_works()?;

    let flags = slot.read_config(offset::COMMAND)?;
    assert_eq!(command::RECEIVED_UNSUPPORTED.is_set(flags), fault == ReadFault::Unsupported);
    assert_eq!(command::RECEIVED_ABORT.is_set(flags), fault == ReadFault::Abort);
    assert_eq!(command::RECEIVED_POISON.is_set(flags), fault == ReadFault::Poisoned);
    Ok(())
}

/// The buffer still holds an earlier read's data, which must not show.
fn a_fault_in_any_part_fails_the_whole_read_and_no_other(
    rig: &Rig,
    (host, stall, faults): (Settings, u8, Vec<(ReadFault, usize)>),
) -> Verdict {
    let mut slot = Slot::new(rig, host, stall)?;
    let page = slot.page();
    shorten_timeout(&mut slot)?;
    for (fault, spared) in faults {
        let requests_a_read = 256 / host.max_read_request.min(256);
        slot.host.fail_read_after(spared, fault);
        let mut expected = Vec::new();
        for read in 0..6 {
            let words = slot.start_read(0, page + read as u64 * 256 + 5, 250);
            if read == spared / requests_a_read {
                expected.extend(failed(words));
            } else {
                expected.extend(words);
            }
        }
        slot.drain()?;
        assert_eq!(slot.readers[0].words.take_all(), expected, "after {fault:?}");
    }
    Ok(())
}

fn completions_for_others_are_ignored(rig: &Rig, (host, flipped): (Settings, u32)) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let page = slot.page();
    slot.host.hold_completions(true);
    let expected = slot.start_read(0, page, 8);
    slot.until("the request", |slot| !slot.host.is_idle())?;

    // All is as for the open read, whose tag is 0, but for one bit of the tag or the requester.
    let wrong = 1u32 << flipped;
    let transaction = Transaction {
        requester: NODE_ID ^ (wrong >> 10) as u16,
        tag: wrong as u16 & 0x3FF,
        ..Transaction::default()
    };
    let mut stray =
        Request { transaction, ..Request::memory_read(page, 8) }.completion(0, status::SUCCESS);
    stray.dwords = 2;
    let mut tlp = Vec::new();
    stray.encode(&mut tlp);
    tlp.extend([!0, !0]);
    slot.host.send_raw(tlp);
    slot.host.hold_completions(false);
    slot.drain()?;
    assert_eq!(slot.readers[0].words.take_all(), expected);
    slot.assert_works()
}

fn any_fault() -> impl Strategy<Value = ReadFault> {
    use ReadFault::*;
    prop::sample::select(&[Unsupported, Abort, Poisoned, Truncated, Lost][..])
}

fn each_port_keeps_its_share_of_reads_in_flight(rig: &Rig, port: usize) -> Verdict {
    let mut slot = Slot::new(rig, Settings::default(), 0)?;
    let page = slot.page();
    slot.host.hold_completions(true);
    for _ in 0..10 {
        slot.start_read(port, page, 256);
    }
    slot.run(100)?;
    slot.host.hold_completions(false);
    assert_eq!(slot.host.backlog(), reads_in_flight(rig, port));
    Ok(())
}

properties! {
    reads_return_their_own_bytes_in_order(design):
        32 cases of (any_host(design), any_stall(), vec(any_read(), 1..60));
    every_size_of_request_and_completion_is_served(design): 4 cases of any_host(design);
    every_length_is_read_without_a_gap(design):
        16 cases of (any_host(design), prop_oneof![0..8u64, 0..256u64]);
    a_port_that_is_not_emptied_blocks_no_other(design): 16 cases of (any_host(design), 0..4usize);
    more_failed_reads_than_tags_spoil_no_other(design):
        20 cases of (any_host(design), any_stall(), any_fault(), vec(any_read(), 33..40));
    a_fault_in_any_part_fails_the_whole_read_and_no_other(design):
        8 cases of (any_host(design), any_stall(), vec((any_fault(), 0..6usize), 2..6));
    completions_for_others_are_ignored(design): 24 cases of (any_host(design), 0..26u32);
    each_port_keeps_its_share_of_reads_in_flight: 16 cases of 0..4usize;
}
