//! The CPU's loads from the window BAR, with a stand-in for the block that answers them.

use scivia_sim::pcie::Settings;
use scivia_spec::pci::{PAGE_BYTES, REGISTER_BAR, WAITING_WINDOW_READS, WINDOW_BAR};
use scivia_spec::tlp::{Request, status};

use super::loads::any_read;
use super::slot::{Slot, any_stall, register_value};
use crate::prelude::*;

const OPEN_LOADS: usize = 8;

/// Tag, offset, bytes.
type Load = [u64; 3];

fn remote_word(offset: u64) -> u64 {
    (offset / 8 + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}

/// The peer fails each load in one of every five aligned 128 bytes.
fn fails(offset: u64) -> bool {
    offset / 128 % 5 == 3
}

fn remote_bytes(offset: u64, count: usize) -> Vec<u8> {
    let byte = |at| if fails(at) { 0xFF } else { remote_word(at).to_le_bytes()[at as usize % 8] };
    (offset..).take(count).map(byte).collect()
}

/// A failure shows on any word, and may end the answer.
fn answer(slot: &mut Slot, [tag, offset, bytes]: Load) {
    assert!(bytes >= 1 && offset % 128 + bytes <= 128, "{bytes} bytes at {offset:#x}");
    let words = offset / 8..(offset + bytes).div_ceil(8);
    let failing = fails(offset).then(|| slot.noise.random_range(words.clone()));
    let last = failing.filter(|_| slot.noise.random()).unwrap_or(words.end - 1);
    slot.window_words.send_all((words.start..=last).map(|word| {
        [tag, remote_word(word * 8), (word == last).into(), (Some(word) == failing).into()]
    }));
}

/// Answers loads late and in random order, until the host has had every reply.
fn serve(slot: &mut Slot, mut open: Vec<Load>) -> Verdict {
    slot.until("the answers", |slot| {
        for load in slot.window_loads.take_all() {
            assert!(open.iter().all(|other| other[0] != load[0]), "tag {} is in use", load[0]);
            open.push(load);
        }
        if !open.is_empty() && slot.noise.random_ratio(1, 12) {
            let load = open.swap_remove(slot.noise.random_range(0..open.len()));
            answer(slot, load);
        }
        slot.host.is_idle()
    })?;
    slot.drain()
}

/// The host checks each completion's header, and where it is cut.
fn loads_of_any_length_get_their_own_bytes(
    rig: &Rig,
    (host, stall, loads): (Settings, u8, Vec<(u32, Request)>),
) -> Verdict {
    let mut slot = Slot::new(rig, host, stall)?;
    let bar = slot.host.bar(WINDOW_BAR);
    let mut expected = Vec::new();
    for (page, read) in loads {
        let page = u64::from(page) * PAGE_BYTES % bar.bytes;
        let address = bar.address + page + read.address;
        let bytes = remote_bytes(page + read.first_byte(), read.byte_count());
        expected.push((slot.host.send(Request { address, ..read }, &[]), bytes));
    }
    serve(&mut slot, Vec::new())?;
    for (ticket, bytes) in expected {
        let reply = slot.reply(ticket)?;
        assert_eq!((reply.status, reply.bytes), (status::SUCCESS, bytes));
    }
    Ok(())
}

/// Both kinds of completion are made in one buffer.
fn registers_and_loads_at_once_get_their_own_bytes(
    rig: &Rig,
    (host, stall, reads): (Settings, u8, Vec<(bool, Request)>),
) -> Verdict {
    let mut slot = Slot::new(rig, host, stall)?;
    let register_byte = |at| register_value(REGISTER_BAR, at & !3).to_le_bytes()[at as usize % 4];
    let mut expected = Vec::new();
    for (is_register, read) in reads {
        let (first, count) = (read.first_byte(), read.byte_count());
        let (bar, bytes) = match is_register {
            true => (REGISTER_BAR, (first..).take(count).map(register_byte).collect()),
            false => (WINDOW_BAR, remote_bytes(first, count)),
        };
        let address = slot.host.bar(bar).address + read.address;
        expected.push((slot.host.send(Request { address, ..read }, &[]), bytes));
    }
    serve(&mut slot, Vec::new())?;
    for (ticket, bytes) in expected {
        assert_eq!(slot.reply(ticket)?.bytes, bytes);
    }
    Ok(())
}

/// Each read has two parts, and keeps its tag between them.
fn a_flood_of_unanswered_loads_blocks_nothing(
    rig: &Rig,
    (host, taken): (Settings, bool),
) -> Verdict {
    let host = Settings { open_loads: 1024, load_bytes: 4096, ..host };
    let mut slot = Slot::new(rig, host, 0)?;
    slot.window_loads.set_stall(if taken { 0 } else { 100 });
    let offsets = (0..WAITING_WINDOW_READS as u64).map(|load| 124 + load % 31 * 128);
    let mut loads: Vec<_> = offsets.map(|at| (slot.host.load(WINDOW_BAR, at, 8), at)).collect();
    slot.host.write(WINDOW_BAR, 0, &[1; 512]);
    slot.until("the stores", |slot| slot.stores.len() == 64)?;
    assert_eq!(slot.window_loads.len(), if taken { OPEN_LOADS } else { 0 });

    let page = slot.page();
    let expected = slot.start_read(0, page, 256);
    let register = slot.host.read(0, 0);
    slot.reply(register)?;
    slot.until("the read", |slot| slot.readers[0].words.len() == expected.len())?;

    // More than that hold up the port, and none is lost.
    loads.extend((0..60).map(|_| (slot.host.load(WINDOW_BAR, 124, 8), 124)));
    slot.run(host.latency + 600)?;
    slot.window_loads.set_stall(0);
    serve(&mut slot, Vec::new())?;
    for (ticket, at) in loads {
        assert_eq!(slot.reply(ticket)?.bytes, remote_bytes(at, 8));
    }
    Ok(())
}

fn a_load_that_is_not_answered_holds_up_no_other(rig: &Rig, host: Settings) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let slow = slot.host.load(WINDOW_BAR, 0, 8);
    slot.until("the first load", |slot| !slot.window_loads.is_empty())?;
    let unanswered = slot.window_loads.take_all();
    let quick = slot.host.load(WINDOW_BAR, 8, 2000);
    let mut reply = None;
    slot.until("the other loads", |slot| {
        slot.window_loads.take_all().into_iter().for_each(|load| answer(slot, load));
        reply = slot.host.reply(quick);
        reply.is_some()
    })?;
    assert_eq!(reply.map(|reply| reply.bytes), Some(remote_bytes(8, 2000)));
    serve(&mut slot, unanswered)?;
    assert_eq!(slot.reply(slow)?.bytes, remote_bytes(0, 8));
    Ok(())
}

fn completions_and_requests_take_turns(rig: &Rig, host: Settings) -> Verdict {
    const WRITES: usize = 60;
    let mut slot = Slot::new(rig, Settings { open_loads: 32, load_bytes: 64, ..host }, 0)?;
    let page = slot.page();
    slot.host.load(WINDOW_BAR, 0, PAGE_BYTES as usize);
    slot.until("the loads", |slot| slot.window_loads.len() == OPEN_LOADS)?;
    let register = slot.host.read(0, 0);
    for _ in 0..WRITES {
        slot.start_write(page, 64, 0);
    }
    let mut answered = 0;
    slot.until("half the writes", |slot| {
        for load in slot.window_loads.take_all() {
            answer(slot, load);
            answered += 1;
        }
        slot.written == WRITES / 2
    })?;
    assert!((OPEN_LOADS + 4..64).contains(&answered), "{answered} loads went with the writes");
    serve(&mut slot, Vec::new())?;
    slot.reply(register).map(drop)
}

properties! {
    loads_of_any_length_get_their_own_bytes(design):
        16 cases of (any_host(design), any_stall(), vec((any::<u32>(), any_read()), 1..40));
    registers_and_loads_at_once_get_their_own_bytes(design):
        12 cases of (any_host(design), any_stall(), vec((any::<bool>(), any_read()), 2..40));
    a_flood_of_unanswered_loads_blocks_nothing(design): 8 cases of (any_host(design), any::<bool>());
    a_load_that_is_not_answered_holds_up_no_other(design): 12 cases of any_host(design);
    completions_and_requests_take_turns(design): 16 cases of any_host(design);
}
