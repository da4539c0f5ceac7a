//! The CPU's stores.

use scivia_sim::pcie::Settings;
use scivia_spec::pci::{
    DOORBELL_BAR, PAGE_BYTES, REGISTER_BAR, WINDOW_BAR, device_control, offset,
};
use scivia_spec::tlp::{Request, head, push_payload};

use super::slot::{Slot, any_stall};
use crate::prelude::*;

pub fn any_bar() -> impl Strategy<Value = u64> {
    prop_oneof![Just(REGISTER_BAR), Just(DOORBELL_BAR), Just(WINDOW_BAR)]
}

/// A BAR, a place in it, and a length.
fn any_store() -> impl Strategy<Value = (u64, u32, usize)> {
    (any_bar(), any::<u32>(), prop_oneof![1..20usize, 1..600usize])
}

/// The enabled bytes of the words that have come, as BAR, offset and value; and the count of TLPs.
fn stored(slot: &Slot) -> (Vec<(u64, u64, u8)>, usize) {
    let words = slot.stores.take_all();
    let bytes = words.iter().flat_map(|&[bar, offset, data, enables, _]| {
        assert_eq!(offset % 8, 0);
        let lanes = (0..8).filter(move |lane| enables >> lane & 1 == 1);
        lanes.map(move |lane| (bar, offset + lane, (data >> (8 * lane)) as u8))
    });
    (bytes.collect(), words.iter().filter(|word| word[4] == 1).count())
}

fn store_tlp(address: u64, bytes: &[u8]) -> Vec<u32> {
    let mut tlp = Vec::new();
    Request::memory_write(address, bytes.len()).encode(&mut tlp);
    push_payload(&mut tlp, address, bytes);
    tlp
}

fn stores_arrive_in_order_with_their_own_bytes(
    rig: &Rig,
    (host, gathering, stall, stores): (Settings, u32, u8, Vec<(u64, u32, usize)>),
) -> Verdict {
    let mut slot = Slot::new(rig, Settings { store_bytes: 4 << gathering, ..host }, stall)?;
    let mut expected = Vec::new();
    for (bar, place, count) in stores {
        let offset = u64::from(place) % (slot.host.bar(bar).bytes - count as u64 + 1);
        let bytes = slot.random_bytes(count);
        slot.host.write(bar, offset, &bytes);
        expected.extend((offset..).zip(bytes).map(|(at, byte)| (bar, at, byte)));
    }
    let tlps = slot.host.backlog();
    slot.drain()?;
    assert_eq!(stored(&slot), (expected, tlps));
    Ok(())
}

fn short_stores_keep_any_byte_enables(rig: &Rig, (host, bar): (Settings, u64)) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let base = slot.host.bar(bar).address;
    let mut expected = Vec::new();
    let singles = (0..32).map(|case| (case / 16 * 4, 1, case as u8 % 16));
    let doubles =
        (0..=255u8).filter(|both| both & 15 != 0 && both >> 4 != 0).map(|both| (8, 2, both));
    for (offset, dwords, enables) in singles.chain(doubles) {
        let bytes = slot.random_bytes(dwords * 4);
        let mut tlp = store_tlp(base + offset, &bytes);
        tlp[1] = tlp[1] & !0xFF | u32::from(enables);
        slot.host.send_raw(tlp);
        let enabled = (0..).zip(bytes).filter(|(lane, _)| enables >> lane & 1 == 1);
        expected.extend(enabled.map(|(lane, byte)| (bar, offset + lane, byte)));
    }
    slot.drain()?;
    assert_eq!(stored(&slot).0, expected);
    Ok(())
}

fn a_digest_is_not_taken_for_data(rig: &Rig, (host, bar): (Settings, u64)) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let mut expected = Vec::new();
    for (offset, dwords) in (1..=4).flat_map(|dwords| [(0, dwords), (4, dwords)]) {
        let bytes = slot.random_bytes(dwords * 4);
        let mut tlp = store_tlp(slot.host.bar(bar).address + offset, &bytes);
        tlp[0] |= head::DIGEST.mask() as u32;
        tlp.push(0xDEAD_BEEF);
        slot.host.send_raw(tlp);
        expected.extend((offset..).zip(bytes).map(|(at, byte)| (bar, at, byte)));
    }
    slot.drain()?;
    assert_eq!(stored(&slot), (expected, 8));
    assert!(!device_control::FATAL_ERROR.is_set(slot.read_config(offset::DEVICE_CONTROL)?));
    Ok(())
}

/// A cut TLP may give its first words, but only its own bytes, and the next TLP is whole.
fn a_store_cut_short_harms_no_other(
    rig: &Rig,
    (host, bar, offset, count): (Settings, u64, u64, usize),
) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let base = slot.host.bar(bar).address;
    let bytes = slot.random_bytes(count);
    let tlp = store_tlp(base + offset, &bytes);
    let whole: Vec<_> = (offset..).zip(bytes).map(|(at, byte)| (bar, at, byte)).collect();
    for kept in 1..tlp.len() {
        slot.host.send_raw(tlp[..kept].to_vec());
        slot.host.send_raw(tlp.clone());
        slot.drain()?;
        let (got, _) = stored(&slot);
        let part = got.strip_suffix(&whole[..]).ok_or("the next store was damaged")?;
        assert!(
            part.len() < whole.len() && whole.starts_with(part),
            "{kept} doublewords gave {part:x?}"
        );
        let flags = slot.read_config(offset::DEVICE_CONTROL)?;
        assert!(device_control::FATAL_ERROR.is_set(flags));
        slot.write_config(offset::DEVICE_CONTROL, flags)?;
    }
    Ok(())
}

fn a_store_of_the_maximum_payload_arrives_whole(
    rig: &Rig,
    (host, bar): (Settings, u64),
) -> Verdict {
    for max_payload in [128, 256, 512] {
        let mut slot = Slot::new(rig, Settings { max_payload, store_bytes: 4096, ..host }, 30)?;
        let bytes = slot.random_bytes(1024);
        slot.host.write(bar, 0, &bytes);
        slot.drain()?;
        let expected = (0..).zip(bytes).map(|(at, byte)| (bar, at, byte)).collect();
        assert_eq!(stored(&slot), (expected, 1024 / max_payload));
    }
    Ok(())
}

fn a_store_that_crosses_a_page_reaches_no_second_doorbell(rig: &Rig, host: Settings) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    slot.host.send_raw(store_tlp(slot.host.bar(DOORBELL_BAR).address + PAGE_BYTES - 8, &[9; 32]));
    slot.drain()?;
    let (bytes, tlps) = stored(&slot);
    assert!(tlps == 1 && bytes.iter().all(|&(_, offset, _)| offset < PAGE_BYTES));
    Ok(())
}

properties! {
    stores_arrive_in_order_with_their_own_bytes(design):
        24 cases of (any_host(design), 0..8u32, any_stall(), vec(any_store(), 1..20));
    short_stores_keep_any_byte_enables(design): 16 cases of (any_host(design), any_bar());
    a_digest_is_not_taken_for_data(design): 16 cases of (any_host(design), any_bar());
    a_store_cut_short_harms_no_other(design):
        16 cases of (any_host(design), any_bar(), 0..8u64, 1..24usize);
    a_store_of_the_maximum_payload_arrives_whole(design): 16 cases of (any_host(design), any_bar());
    a_store_that_crosses_a_page_reaches_no_second_doorbell(design): 16 cases of any_host(design);
}
