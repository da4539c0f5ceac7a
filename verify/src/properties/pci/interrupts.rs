//! MSI. The host checks each message's address and data.

use scivia_sim::pcie::Settings;
use scivia_spec::pci::{msi_control, offset};
use scivia_spec::xilinx7;

use super::has_hard_block;
use super::slot::{Slot, any_stall};
use crate::prelude::*;

fn an_interrupt_follows_the_data_that_were_written(
    rig: &Rig,
    (host, stall, lengths): (Settings, u8, Vec<usize>),
) -> Verdict {
    let mut slot = Slot::new(rig, host, stall)?;
    let (mut writes, busy_page) = (0, slot.page());
    for &count in &lengths {
        let page = slot.page();
        let bytes = slot.start_write(page, count, 0);
        slot.start_write(busy_page, 200, 3);
        slot.start_read(1, busy_page + 256, 64);
        slot.until("written", |slot| slot.written > writes)?;
        slot.interrupt()?;
        slot.until("the interrupt", |slot| slot.host.take_interrupt())?;
        assert_eq!(slot.peek(page, count), bytes);
        writes += 2;
    }
    slot.drain()?;
    assert_eq!((slot.host.interrupts(), slot.written), (lengths.len() as u64, writes));
    Ok(())
}

/// A pulse may share the write of the one before it, but only while that write has not been chosen.
fn an_interrupt_comes_after_each_pulse(rig: &Rig, host: Settings) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    for gap in 0..12 {
        let before = slot.host.interrupts();
        slot.interrupt()?;
        slot.run(gap)?;
        slot.interrupt()?;
        slot.run(4)?;
        slot.drain()?;
        let count = slot.host.interrupts() - before;
        assert!(count == 2 || (count, gap) == (1, 0), "{count} for pulses {gap} cycles apart");
    }
    Ok(())
}

fn an_interrupt_waits_while_it_may_not_be_sent(
    rig: &Rig,
    (host, register): (Settings, u64),
) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let msi = if has_hard_block(rig.design()) { xilinx7::MSI } else { offset::MSI };
    let register = if register == offset::MSI { msi } else { register };
    let on = slot.read_config(register)?;
    let off = match register {
        offset::COMMAND => slot.host.set_bus_master(false),
        offset::POWER_CONTROL => slot.host.write_config(register, &[3]),
        _ => slot.host.write_config(register + 2, &[0]),
    };
    slot.reply(off)?;
    for _ in 0..3 {
        slot.interrupt()?;
        slot.run(host.latency + 50)?;
    }
    assert_eq!(slot.host.interrupts(), 0);
    slot.host.set_bus_master(true);
    slot.write_config(register, on)?;
    slot.run(10)?;
    slot.drain()?;
    assert_eq!(slot.host.interrupts(), 1);
    assert!(msi_control::ENABLED.is_set(slot.read_config(msi)?));
    Ok(())
}

fn a_storm_of_interrupts_starves_nothing_and_ends_with_bus_mastering(
    rig: &Rig,
    host: Settings,
) -> Verdict {
    let mut slot = Slot::new(rig, host, 0)?;
    let page = slot.page();
    slot.start_write(page, 256, 0);
    slot.start_read(0, page + 256, 8);
    for _ in 0..2 * host.latency + host.completion_jitter + 1000 {
        slot.interrupt()?;
    }
    assert_eq!((slot.written, slot.readers[0].words.len()), (1, 1));
    assert!(slot.host.interrupts() > 10);
    // The host reports a write that follows this one's completion.
    let ticket = slot.host.set_bus_master(false);
    for _ in 0..2 * host.latency + 1000 {
        slot.interrupt()?;
    }
    assert!(slot.host.reply(ticket).is_some());
    Ok(())
}

properties! {
    an_interrupt_follows_the_data_that_were_written(design):
        16 cases of (any_host(design), any_stall(), vec(1..=256usize, 1..8));
    an_interrupt_comes_after_each_pulse(design): 16 cases of any_host(design);
    an_interrupt_waits_while_it_may_not_be_sent(design): 16 cases of (
        any_host(design),
        prop::sample::select(&[offset::COMMAND, offset::MSI, offset::POWER_CONTROL][..]),
    );
    a_storm_of_interrupts_starves_nothing_and_ends_with_bus_mastering(design):
        16 cases of any_host(design);
}
