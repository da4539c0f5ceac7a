//! Configuration space. The numbers are written out, to check those of `scivia_spec::pci`.

use scivia_sim::pcie::{NODE_ID, Settings};
use scivia_spec::pci::{DOORBELL_BAR, REGISTER_BAR, WINDOW_BAR, command, offset};
use scivia_spec::tlp::{Request, status};

use super::slot::Slot;
use crate::prelude::*;

/// Each register that is not zero: its offset, its fixed bits, and those that software can set.
fn registers(doorbell_bytes: u64, window_bytes: u64) -> [(u64, u64, u64); 24] {
    [
        (0x00, 0x5C1A_1234, 0),
        (0x04, 0x0010_0000, 0x0146),
        (0x08, 0x0280_0001, 0),
        (0x0C, 0, 0xFF),
        (0x10, 0, 0xFFF0_0000),
        (0x18, 0xC, (1 << 32) - doorbell_bytes),
        (0x1C, 0, 0xFFFF_FFFF),
        (0x20, 0xC, (1 << 32) - window_bytes),
        (0x24, 0, 0xFFFF_FFFF),
        (0x2C, 0x5C1A_1234, 0),
        (0x34, 0x40, 0),
        (0x40, 0x0003_5001, 0),
        (0x44, 0x8, 0x3),
        (0x50, 0x0080_6005, 0x0071_0000),
        (0x54, 0, 0xFFFF_FFFC),
        (0x58, 0, 0xFFFF_FFFF),
        (0x5C, 0, 0xFFFF),
        (0x60, 0x0002_0010, 0),
        (0x64, 0x8002, 0),
        (0x68, 0, 0x70EF),
        (0x6C, 0x41, 0),
        (0x70, 0x0041_0000, 0xCB),
        (0x84, 0x1, 0),
        (0x88, 0, 0xF),
    ]
}

fn only_writable_bits_change(rig: &Rig, (host, extended): (Settings, u64)) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let params = rig.design().params();
    let registers = registers(params.doorbell_bar_bytes(), params.window_bar_bytes());
    let mut checks = Vec::new();
    for offset in (0..0x100).step_by(4).chain([0x100, 0x104, extended * 4]) {
        let known = registers.iter().find(|register| register.0 == offset);
        let (_, fixed, writable) = known.copied().unwrap_or_default();
        for (byte, expected) in [(0xFF, fixed | writable), (0, fixed)] {
            slot.host.write_config(offset, &[byte; 4]);
            checks.push((offset, slot.host.read_config(offset), expected));
        }
    }
    for (offset, ticket, expected) in checks {
        assert_eq!(u64::from(slot.reply(ticket)?.value), expected, "at {offset:#x}");
    }
    Ok(())
}

fn a_write_changes_only_its_enabled_bytes(rig: &Rig, writes: Vec<(u32, u8)>) -> Verdict {
    let mut slot = Slot::new(rig, Settings { latency: 1, ..Settings::default() }, 0)?;
    let mut expected = (slot.read_config(offset::BAR3)? as u32).to_le_bytes();
    for (value, first_enables) in writes {
        let write = Request { first_enables, ..Request::config_write(NODE_ID, offset::BAR3, 4) };
        let bytes = value.to_le_bytes();
        slot.host.send(write, &bytes[write.first_byte() as usize % 4..]);
        for lane in (0..4).filter(|lane| first_enables >> lane & 1 == 1) {
            expected[lane] = bytes[lane];
        }
        assert_eq!(slot.read_config(offset::BAR3)?, u64::from(u32::from_le_bytes(expected)));
    }
    Ok(())
}

fn an_error_bit_clears_only_when_a_one_is_written(rig: &Rig, host: Settings) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let before = slot.read_config(offset::COMMAND)?;
    let after = before | command::RECEIVED_POISON.mask();
    let store = Request::memory_write(slot.host.bar(REGISTER_BAR).address, 8);
    slot.host.send(Request { poisoned: true, ..store }, &[]);
    slot.write_config(offset::COMMAND, before)?;
    slot.host.set_bus_master(true);
    assert_eq!(slot.read_config(offset::COMMAND)?, after);
    slot.write_config(offset::COMMAND, after)?;
    assert_eq!(slot.read_config(offset::COMMAND)?, before);
    Ok(())
}

fn bars_answer_only_when_enabled_and_awake(
    rig: &Rig,
    (host, by_power): (Settings, bool),
) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let (register, off) = if by_power { (offset::POWER_CONTROL, 3) } else { (offset::COMMAND, 0) };
    // D1 is not supported, so asking for it changes nothing.
    slot.write_config(offset::POWER_CONTROL, 1)?;
    let on = slot.read_config(register)?;
    slot.write_config(register, off)?;
    let page = slot.page();
    slot.start_write(page, 8, 0);
    for bar in [REGISTER_BAR, DOORBELL_BAR, WINDOW_BAR] {
        slot.host.write(bar, 0, &[1; 8]);
        let ticket = slot.host.read(bar, 0);
        assert_eq!(slot.reply(ticket)?.status, status::UNSUPPORTED);
    }
    assert_eq!((slot.stores.len(), slot.written), (0, 0));
    slot.write_config(register, on)?;
    slot.assert_works()
}

fn the_function_takes_its_id_from_a_write(rig: &Rig, bus_and_device: u16) -> Verdict {
    let mut slot = Slot::new(rig, Settings::default(), 0)?;
    let id = bus_and_device << 3;
    let read = slot.host.send(Request::config_read(id, offset::ID, 4), &[]);
    assert_eq!(slot.reply(read)?.completer, NODE_ID);
    let write = slot.host.send(Request::config_write(id, offset::CACHE_LINE, 1), &[16]);
    assert_eq!(slot.reply(write)?.completer, id);
    Ok(())
}

/// The host would report a completion, as it knows of no such request.
fn a_write_cut_short_is_dropped(rig: &Rig, (host, kept): (Settings, usize)) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let mut tlp = Vec::new();
    Request::config_write(NODE_ID, offset::COMMAND, 2).encode(&mut tlp);
    slot.host.send_raw(tlp[..kept].to_vec());
    slot.assert_works()
}

properties! {
    design: "topology: {ring: 4}";
    needs: super::has_config_space;
    only_writable_bits_change(design): 16 cases of (any_host(design), 0x40..0x400u64);
    a_write_changes_only_its_enabled_bytes: 16 cases of vec((any::<u32>(), 0..16u8), 8..32);
    an_error_bit_clears_only_when_a_one_is_written(design): 16 cases of any_host(design);
    bars_answer_only_when_enabled_and_awake(design): 16 cases of (any_host(design), any::<bool>());
    the_function_takes_its_id_from_a_write: 16 cases of 0..1u16 << 13;
    a_write_cut_short_is_dropped(design): 16 cases of (any_host(design), 1..=3usize);
}
