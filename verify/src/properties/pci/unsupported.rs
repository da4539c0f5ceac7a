//! TLPs that the port does not support.

use scivia_sim::pcie::{NODE_ID, Settings};
use scivia_spec::pci::{DOORBELL_BAR, REGISTER_BAR, WINDOW_BAR, device_control, offset};
use scivia_spec::tlp::{Request, Transaction, head, kind, status};

use super::loads::any_transaction;
use super::mmio::any_bar;
use super::slot::Slot;
use crate::prelude::*;

fn unsupported_requests_get_their_completion(
    rig: &Rig,
    (host, transaction, at, bytes): (Settings, Transaction, u64, usize),
) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let (registers, doorbells) =
        (slot.host.bar(REGISTER_BAR).address, slot.host.bar(DOORBELL_BAR).address);
    let (read, write) = (Request::memory_read, Request::memory_write);
    let unsupported = [
        read(0x1000 + at, bytes),
        read(0x1000, 4096),
        read(registers + 4092, bytes),
        read(slot.host.bar(WINDOW_BAR).address + 8, 4096),
        Request { kind: kind::LOCKED_READ, ..read(registers + at, bytes) },
        Request { kind: kind::IO, ..read(registers, 4) },
        Request { kind: kind::IO, ..write(registers + 4, 4) },
        Request { kind: kind::FETCH_ADD, ..write(doorbells, 8) },
        Request { kind: kind::SWAP, ..write(registers, 4) },
        Request { kind: kind::COMPARE_SWAP, ..write(doorbells, 32) },
        Request { kind: kind::BRIDGE_CONFIG, ..Request::config_read(NODE_ID, 0, 4) },
        Request::config_read(NODE_ID + 1, 0, 4),
        // Either of these would turn the BARs off, and so fail the last check.
        Request::config_write(NODE_ID + 4, offset::COMMAND, 2),
        Request { poisoned: true, ..Request::config_write(NODE_ID, offset::COMMAND, 2) },
    ];
    for request in unsupported {
        let ticket = slot.host.send(Request { transaction, ..request }, &[]);
        assert_eq!(slot.reply(ticket)?.status, status::UNSUPPORTED, "{request:x?}");
    }
    assert!(device_control::UNSUPPORTED_REQUEST.is_set(slot.read_config(offset::DEVICE_CONTROL)?));
    assert!(slot.stores.is_empty() && slot.window_loads.is_empty());
    slot.assert_works()
}

fn an_address_one_bit_outside_a_bar_reaches_nothing(
    rig: &Rig,
    (host, bar): (Settings, u64),
) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let bars = [REGISTER_BAR, DOORBELL_BAR, WINDOW_BAR].map(|bar| slot.host.bar(bar));
    let own = slot.host.bar(bar);
    let outside = (own.bytes.ilog2()..64)
        .map(|bit| own.address ^ 1 << bit)
        .chain([own.address as u32 as u64, own.address << 32])
        .filter(|address| !bars.iter().any(|bar| address.wrapping_sub(bar.address) < bar.bytes));
    for address in outside {
        slot.host.send(Request::memory_write(address, 8), &[1; 8]);
    }
    let poisoned = Request { poisoned: true, ..Request::memory_write(own.address, 8) };
    let message = Request { kind: kind::MESSAGE | 4, ..Request::memory_write(own.address, 4) };
    for request in [poisoned, message, Request { has_data: false, dwords: 0, ..message }] {
        slot.host.send(request, &[]);
    }
    // Without the bit of a prefix, this would be a store.
    let mut prefixed = Vec::new();
    Request::memory_write(own.address, 4).encode(&mut prefixed);
    prefixed[0] |= head::PREFIX.mask() as u32;
    slot.host.send_raw([prefixed, vec![1]].concat());
    slot.drain()?;
    assert!(slot.stores.is_empty());
    assert!(device_control::UNSUPPORTED_REQUEST.is_set(slot.read_config(offset::DEVICE_CONTROL)?));
    Ok(())
}

/// The junk is of posted and completion types, as the host would not know an answer to others.
fn random_tlps_never_hang_the_port(
    rig: &Rig,
    (host, junk): (Settings, Vec<(u64, Vec<u32>)>),
) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    for (kind, mut tlp) in junk {
        let has_data = head::HAS_DATA.put((kind == kind::MEMORY).into());
        let length = head::LENGTH.with(tlp[0].into(), u64::from(tlp[0]) % 12);
        tlp[0] = (head::KIND.with(length, kind) | has_data) as u32;
        slot.host.send_raw(tlp);
    }
    slot.drain()?;
    assert!(slot.readers.iter().all(|reader| reader.words.is_empty()));
    slot.assert_works()
}

fn any_junk() -> impl Strategy<Value = (u64, Vec<u32>)> {
    let kinds = [kind::MEMORY, kind::COMPLETION, kind::LOCKED_COMPLETION, kind::MESSAGE, 0x1F];
    (prop::sample::select(kinds.to_vec()), vec(any::<u32>(), 1..14))
}

properties! {
    unsupported_requests_get_their_completion(design):
        16 cases of (any_host(design), any_transaction(), 0..2048u64, 5..2048usize);
    an_address_one_bit_outside_a_bar_reaches_nothing(design):
        16 cases of (any_host(design), any_bar());
    random_tlps_never_hang_the_port(design): 16 cases of (any_host(design), vec(any_junk(), 1..60));
}
