//! The registers alone: what each reads, `irq`, and the rules of the atomic ones.

use std::collections::BTreeMap;

use scivia_sim::Fault;
use scivia_spec::registers::{self as reg, Bus, atomic_status, irq_status};
use scivia_spec::{link, transport};

use crate::prelude::*;

const PATIENCE: u64 = 100;

pub struct Registers {
    pub bench: Bench,
    pub stores: Sender<3>,
    pub loads: Sender<2>,
}

impl Registers {
    pub fn new(rig: &Rig) -> Result<Self, Box<dyn std::error::Error>> {
        let mut bench = rig.bench("axi_registers")?;
        let stores = bench.sender("port_stores", ["word", "data", "strobes"]);
        let loads = bench.sender("port_loads", ["dword", "is_double"]);
        bench.reset()?;
        Ok(Self { bench, stores, loads })
    }

    /// One register, or with 8 `bytes` two.
    pub fn write(&mut self, offset: u64, bytes: u64, value: u64) -> Result<(), Fault> {
        let skipped = offset % 8;
        self.stores.send([offset / 8, value << (8 * skipped), ((1 << bytes) - 1) << skipped]);
        self.bench.run(12)
    }

    pub fn read(&mut self, offset: u64, bytes: u64) -> Result<u64, Fault> {
        self.loads.send([offset / 4, (bytes == 8).into()]);
        self.bench.until("a register", PATIENCE, |_| self.loads.pending() == 0)?;
        Ok(self.bench.get("port_loaded") >> (offset % 8 * 8))
    }

    fn pulse(&mut self, port: &str) -> Result<(), Fault> {
        self.bench.set(port, 1);
        self.bench.tick()?;
        self.bench.set(port, 0);
        self.bench.run(4)
    }
}

fn each_offset_reads_what_the_design_says(rig: &Rig, (id, export): (u16, usize)) -> Verdict {
    let params = rig.design().params();
    let exports = &params.axi.as_ref().expect("an AXI4 design").exports;
    let export = export % (exports.len() + 1) % 16;
    let mut expected = BTreeMap::from([
        (reg::IDENTITY, 0x5649_4353),
        (reg::VERSION, 1),
        (reg::NODE, (params.nodes as u64) << 16 | u64::from(id)),
        (reg::TIMEOUT, params.timeout),
        (reg::BUS, (exports.len() as u64) << 16 | 1),
        (reg::ATOMIC_TURN, 1),
        (reg::EXPORTED_SELECT, export as u64),
    ]);
    if let Some(export) = exports.get(export) {
        let last = export.base + export.size - 1;
        expected.extend([
            (reg::EXPORTED_FIRST_LOW, export.base & 0xffff_ffff),
            (reg::EXPORTED_FIRST_HIGH, u64::from(export.is_writable) << 16 | export.base >> 32),
            (reg::EXPORTED_LAST_LOW, last & 0xffff_ffff),
            (reg::EXPORTED_LAST_HIGH, last >> 32),
        ]);
    }
    let mut registers = Registers::new(rig)?;
    registers.bench.set("node_id", id.into());
    for choice in (0..16).chain([export as u64]) {
        registers.write(reg::EXPORTED_SELECT, 4, choice)?;
        assert_eq!(registers.read(reg::EXPORTED_SELECT, 4)?, choice);
        let last = exports.get(choice as usize).map_or(0, |it| it.base + it.size - 1);
        assert_eq!(registers.read(reg::EXPORTED_LAST_LOW, 8)?, last, "export {choice}");
    }
    let value = |offset| expected.get(&offset).copied().unwrap_or(0);
    for offset in (0..4096).step_by(8) {
        assert_eq!(
            registers.read(offset, 8)?,
            value(offset + 4) << 32 | value(offset),
            "{offset:#x}"
        );
    }
    for offset in (0..0x20).step_by(4) {
        assert_eq!(registers.read(offset, 4)?, value(offset), "{offset:#x}");
    }
    Ok(())
}

fn irq_follows_each_enabled_cause_until_it_is_cleared(rig: &Rig, enabled: u64) -> Verdict {
    let mut registers = Registers::new(rig)?;
    registers.pulse("links_up")?;
    registers.bench.set("awake", 1);
    assert_eq!(registers.read(reg::IRQ_STATUS, 8)?, 0, "the silence hides the links");
    registers.write(reg::IRQ_ENABLE, 4, !enabled)?;
    registers.write(reg::IRQ_ENABLE, 4, enabled)?;
    for (port, cause) in [
        ("links_up", irq_status::LINKS),
        ("usable_links", irq_status::LINKS),
        ("errand_arrived", irq_status::ERRAND),
        ("locks_answer_ends", irq_status::ATOMIC),
    ] {
        registers.pulse(port)?;
        registers.write(reg::IRQ_CLEAR, 4, 7 & !cause.mask())?;
        assert_eq!(registers.read(reg::IRQ_STATUS, 8)?, enabled << 32 | cause.mask(), "{port}");
        assert_eq!(registers.bench.get("irq"), cause.get(enabled), "{port}");
        registers.write(reg::IRQ_CLEAR, 4, cause.mask())?;
        assert_eq!([registers.read(reg::IRQ_STATUS, 4)?, registers.bench.get("irq")], [0, 0]);
    }
    Ok(())
}

/// `banks` has the 16 counters of the link, and the 16 of the transport and the bridge.
fn each_counter_is_read_from_its_place(rig: &Rig, banks: [[u32; 16]; 2]) -> Verdict {
    let bridge = "export_stores export_loads export_locks export_faults \
        window_stores window_loads window_locks window_faults";
    let second = Vec::from_iter(transport::COUNTERS.iter().copied().chain(bridge.split(' ')));
    let named = [link::COUNTERS, &second].into_iter().zip(banks);
    let values =
        BTreeMap::from_iter(named.flat_map(|(names, bank)| names.iter().copied().zip(bank)));
    let Registers { mut bench, loads, .. } = Registers::new(rig)?;
    for (name, offset) in Bus::Axi4.counters() {
        // The fabric answers for its own.
        let Some(&value) = values.get(name) else { continue };
        loads.send([offset / 4, 0]);
        bench.until("a counter", PATIENCE, |bench| {
            for (port, bank) in ["link_counter", "transport_counter"].into_iter().zip(banks) {
                bench.set(port, bank[bench.get("counter_select") as usize].into());
            }
            loads.pending() == 0
        })?;
        assert_eq!((bench.get("port_loaded") >> (offset % 8 * 8)) as u32, value, "{name}");
    }
    Ok(())
}

/// An address, two operands, the old value, the command and the status.
type Operation = ([u64; 4], u64, u64);

fn an_atomic_runs_once_and_ignores_writes_meanwhile(rig: &Rig, all: Vec<Operation>) -> Verdict {
    let mut registers = Registers::new(rig)?;
    let requests = registers.bench.receiver("locks_request", ["node", "offset", "code"]);
    let operands = registers.bench.receiver("locks_operands", ["data", "last"]);
    for ([address, data, arg, old], code, status) in all {
        requests.set_stall(100);
        operands.set_stall(100);
        for flip in [0, u64::MAX] {
            for (value, offset) in [address, data, arg, code].into_iter().zip((0x540..).step_by(8))
            {
                registers.write(offset, 8, value ^ flip)?;
            }
        }
        requests.set_stall(0);
        operands.set_stall(0);
        assert_eq!(registers.read(reg::ATOMIC_STATUS, 4)?, atomic_status::BUSY.mask());
        assert_eq!(requests.take_all(), [[address >> 48, address % (1 << 48), code]]);
        assert_eq!(operands.take_all(), [[data, 0], [arg, 1]]);

        registers.bench.set("locks_answer_old", old);
        registers.bench.set("locks_answer_status", status);
        if status == 0 {
            registers.pulse("locks_answer_has_old")?;
        }
        registers.pulse("locks_answer_ends")?;
        assert_eq!(registers.read(reg::ATOMIC_STATUS, 4)?, status);
        assert_eq!(registers.read(reg::ATOMIC_RESULT_LOW, 8)?, if status == 0 { old } else { 0 });
    }
    Ok(())
}

fn only_one_reader_gets_the_turn(rig: &Rig, (): ()) -> Verdict {
    let mut registers = Registers::new(rig)?;
    for bytes in [4, 8] {
        registers.read(reg::ATOMIC_TURN + 4, 4)?;
        assert_eq!(registers.read(reg::ATOMIC_TURN, bytes)?, 1);
        registers.write(reg::ATOMIC_TURN + 4, 4, 0)?;
        assert_eq!(registers.read(reg::ATOMIC_TURN, bytes)?, 0);
        assert_eq!(registers.read(reg::ATOMIC_TURN, bytes)?, 0);
        registers.write(reg::ATOMIC_TURN, bytes, 1)?;
    }
    Ok(())
}

properties! {
    design: super::EXAMPLE;
    needs: is_axi;
    each_offset_reads_what_the_design_says: 16 cases of (any::<u16>(), 0..1000usize);
    irq_follows_each_enabled_cause_until_it_is_cleared: 16 cases of 0..8u64;
    an_atomic_runs_once_and_ignores_writes_meanwhile:
        16 cases of vec((any::<[u64; 4]>(), 0..16u64, prop_oneof![Just(0), 1..=10u64]), 1..6);
    each_counter_is_read_from_its_place: 16 cases of any::<[[u32; 16]; 2]>();
    only_one_reader_gets_the_turn: 1 cases of Just(());
}
