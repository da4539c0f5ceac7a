//! The CPU's loads from the register and doorbell BARs.

use scivia_sim::pcie::{NODE_ID, Settings};
use scivia_spec::pci::{DOORBELL_BAR, PAGE_BYTES, REGISTER_BAR, WINDOW_BAR, offset};
use scivia_spec::tlp::{Request, Transaction, status};

use super::has_hard_block;
use super::slot::{Slot, any_stall, register_value};
use crate::prelude::*;

prop_compose! {
    pub fn any_transaction()(
        requester: u16, tag in 0..1024u16, class in 0..8u8, attributes in 0..4u8,
    ) -> Transaction {
        Transaction { requester, tag, class, attributes }
    }
}

/// A read within the first page, with any length and any legal byte enables.
pub fn any_read() -> impl Strategy<Value = Request> {
    let count = prop_oneof![4 => 1..=8u64, 4 => 1..=300u64, 1 => Just(PAGE_BYTES)];
    let run = (0..PAGE_BYTES, count)
        .prop_map(|(at, count)| Request::memory_read(at.min(PAGE_BYTES - count), count as usize));
    let single = (0..1024u64, 0..16u8).prop_map(|(at, first_enables)| Request {
        first_enables,
        ..Request::memory_read(at * 4, 4)
    });
    let double = (0..512u64, 1..16u8, 1..16u8).prop_map(|(at, first_enables, last_enables)| {
        Request { first_enables, last_enables, ..Request::memory_read(at * 8, 8) }
    });
    (prop_oneof![3 => run, 1 => single, 1 => double], any_transaction())
        .prop_map(|(read, transaction)| Request { transaction, ..read })
}

/// The host checks each completion's header, and where it is cut.
fn loads_of_any_length_are_answered_however_many_wait(
    rig: &Rig,
    (host, stall, loads): (Settings, u8, Vec<(bool, u32, Request)>),
) -> Verdict {
    let mut slot = Slot::new(rig, host, stall)?;
    let mut expected = Vec::new();
    for (is_register, page, read) in loads {
        let number = if is_register { REGISTER_BAR } else { DOORBELL_BAR };
        let bar = slot.host.bar(number);
        let page = u64::from(page) * PAGE_BYTES % bar.bytes;
        let address = bar.address + page + read.address;
        let bytes: Vec<_> = (page + read.first_byte()..)
            .take(read.byte_count())
            .map(|at| register_value(number, at & !3).to_le_bytes()[at as usize % 4])
            .collect();
        expected.push((slot.host.send(Request { address, ..read }, &[]), bytes));
    }
    for (ticket, bytes) in expected {
        let reply = slot.reply(ticket)?;
        assert_eq!((reply.status, reply.bytes, reply.completer), (status::SUCCESS, bytes, NODE_ID));
    }
    Ok(())
}

fn a_load_waits_for_earlier_stores_but_not_for_a_flood(
    rig: &Rig,
    (host, stall, before): (Settings, u8, usize),
) -> Verdict {
    const FLOOD: usize = 256;
    let mut slot = Slot::new(rig, Settings { store_bytes: 64, ..host }, 0)?;
    slot.stores.set_stall(stall);
    slot.host.write(DOORBELL_BAR, 0, &vec![1; before * 8]);
    slot.host.read(REGISTER_BAR, 0);
    slot.host.write(DOORBELL_BAR, 0, &[2; FLOOD * 8]);
    slot.until("the load", |slot| slot.load_values.pending() == 1)?;
    let passed = slot.stores.len().checked_sub(before).ok_or("the load passed a store")?;
    assert!(passed < 8, "{passed} later words went first");
    Ok(())
}

fn no_request_passes_a_store_that_waits(rig: &Rig, (host, words): (Settings, usize)) -> Verdict {
    // A hard block answers configuration requests itself.
    for kind in u8::from(has_hard_block(rig.design()))..3 {
        let mut slot = Slot::new(rig, host, 0)?;
        slot.stores.set_stall(100);
        slot.host.write(WINDOW_BAR, 0, &vec![1; words * 8]);
        let ticket = match kind {
            0 => slot.host.read_config(offset::ID),
            1 => slot.host.read(REGISTER_BAR, 0),
            _ => slot.host.read(WINDOW_BAR, 0),
        };
        slot.run(2 * host.latency + 300)?;
        assert!(slot.host.reply(ticket).is_none() && slot.window_loads.is_empty());
        slot.stores.set_stall(0);
        slot.until("the request", |slot| {
            slot.host.reply(ticket).is_some() || !slot.window_loads.is_empty()
        })?;
        assert_eq!(slot.stores.len(), words);
    }
    Ok(())
}

fn completions_and_stores_pass_loads_that_wait(rig: &Rig, host: Settings) -> Verdict {
    let mut slot = Slot::new(rig, Settings { open_loads: 12, ..host }, 0)?;
    let page = slot.page();
    slot.loads.set_stall(100);
    let tickets: Vec<_> = (0..12).map(|at| slot.host.read(REGISTER_BAR, at * 4)).collect();
    slot.run(host.latency + 100)?;
    slot.host.write(DOORBELL_BAR, 0, &[5; 8 * 40]);
    let expected = slot.start_read(1, page, 64);
    slot.until("the read", |slot| slot.readers[1].words.len() == expected.len())?;
    slot.until("the stores", |slot| slot.stores.len() == 40)?;
    assert_eq!(slot.readers[1].words.take_all(), expected);
    slot.loads.set_stall(0);
    tickets.into_iter().try_for_each(|ticket| slot.reply(ticket).map(drop))
}

properties! {
    loads_of_any_length_are_answered_however_many_wait(design): 16 cases of
        (any_host(design), any_stall(), vec((any::<bool>(), any::<u32>(), any_read()), 1..30));
    a_load_waits_for_earlier_stores_but_not_for_a_flood(design):
        16 cases of (any_host(design), 0..90u8, 0..40usize);
    no_request_passes_a_store_that_waits(design): 16 cases of (any_host(design), 1..8usize);
    completions_and_stores_pass_loads_that_wait(design): 16 cases of any_host(design);
}
