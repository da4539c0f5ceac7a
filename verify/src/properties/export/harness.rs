//! The export block joined to the TLB, between two lanes, a driver and a host.

use std::error::Error;

use scivia_sim::Port;
use scivia_spec::export::Span;
use scivia_spec::page_table::{Entry, PAGE_BYTES, Rights};
use scivia_spec::registers::{self as reg, export_access, export_install};

use super::grants::{Grant, Grants};
use super::host::{Host, Pace};
use super::lanes::Lane;
use super::oracle::Oracle;
use super::packets::{LOADS, Operation, Packet, STORES, scramble};
use crate::prelude::*;

/// The export's write ports, with the TLB's, in the order of the lanes.
const WRITE_PORTS: [[&str; 2]; 2] = [["store_writes", "exported1"], ["lock_writes", "exported0"]];

pub struct Harness {
    pub export: Bench,
    pub tlb: Bench,
    pub lanes: [Lane; 2],
    pub host: Host,
    pub oracle: Oracle,
    pub grants: Grants,
    /// The pulses of each counter.
    pub counted: [usize; 4],
    /// A port of the export and one of the TLB, for each wire to the TLB and then each wire back.
    wires: [Vec<(Port, Port)>; 2],
    admitted: [Receiver<1>; 2],
    counters: Port,
}

fn wires(export: &Bench, tlb: &Bench, resident: &[&str], writes: &[&str]) -> Vec<(Port, Port)> {
    let groups = [(["resident"; 2], resident), (WRITE_PORTS[0], writes), (WRITE_PORTS[1], writes)];
    let wire = |[ours, theirs]: [&str; 2], part| {
        (export.port(&format!("{ours}_{part}")), tlb.port(&format!("{theirs}_{part}")))
    };
    groups
        .iter()
        .flat_map(|&(ends, parts)| parts.iter().map(move |part| wire(ends, part)))
        .collect()
}

impl Harness {
    pub fn new(rig: &Rig, pace: Pace) -> Result<Self, Box<dyn Error>> {
        let (mut export, mut tlb) = (rig.bench("export")?, rig.bench("tlb")?);
        let claim = ["page", "claim_key", "claim_tag", "claim_read", "claim_write", "claim_remote"];
        let request = ["request_valid", "request_address", "request_bytes", "request_lane"];
        let writes = [&request[..], &["data_valid", "data_data"]].concat();
        let verdict = ["ready", "verdict_allowed", "verdict_frame"];
        let mut harness = Self {
            lanes: [STORES, LOADS].map(|lane| Lane::new(&mut export, lane, pace.stall)),
            host: Host::new(&mut export, &mut tlb, pace),
            oracle: Oracle::default(),
            grants: Grants::default(),
            counted: [0; 4],
            wires: [
                wires(&export, &tlb, &claim, &writes),
                wires(&export, &tlb, &verdict, &["request_ready", "data_ready", "written"]),
            ],
            admitted: WRITE_PORTS
                .map(|[port, _]| export.monitor(&format!("{port}_request"), ["address"])),
            counters: export.port("counted"),
            export,
            tlb,
        };
        harness.export.reset()?;
        harness.tlb.reset()?;
        Ok(harness)
    }

    /// A harness in which every node may do anything to the first page, and that page's offset.
    pub fn with_one_page(rig: &Rig, pace: Pace) -> Result<(Self, u64), Box<dyn Error>> {
        let mut harness = Self::new(rig, pace)?;
        let span = Span::new(0, 9, 0, PAGE_BYTES);
        let entry = Entry { frame: 0x9_8765_4321, tag: 7, key: 9, rights: Rights::ALL };
        harness.map(0, &[entry.encode()])?;
        harness.install(Grant { span, tag: 7, writable: true, node: None })?;
        harness.use_slots(1)?;
        Ok((harness, span.offset))
    }

    pub fn tick(&mut self) -> Verdict {
        self.lanes.iter_mut().for_each(|lane| lane.launch(&self.export));
        // Nothing that goes to the TLB depends on what comes back in the same cycle.
        let there: Vec<_> = self.wires[0].iter().map(|wire| self.export.get(wire.0)).collect();
        self.wires[0].iter().zip(there).for_each(|(wire, value)| self.tlb.set(wire.1, value));
        let back: Vec<_> = self.wires[1].iter().map(|wire| self.tlb.get(wire.1)).collect();
        self.wires[1].iter().zip(back).for_each(|(wire, value)| self.export.set(wire.0, value));
        let pulses = self.export.get(self.counters) as usize;
        self.counted.iter_mut().enumerate().for_each(|(bit, count)| *count += pulses >> bit & 1);
        self.export.tick()?;
        self.tlb.tick()?;
        for lane in [STORES, LOADS] {
            self.host.writers.extend(self.admitted[lane].take().map(|_| lane));
            self.lanes[lane].collect(&self.grants, &mut self.oracle);
        }
        self.host.step(&self.tlb, &mut self.oracle);
        Ok(())
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        (0..cycles).try_for_each(|_| self.tick())
    }

    /// Runs until `done`, which may also feed the lanes.
    pub fn until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) -> Verdict {
        for _ in 0..100_000 {
            if done(self) {
                return Ok(());
            }
            self.tick()?;
        }
        Err(format!("gave up waiting for {what}").into())
    }

    /// Runs until every request has its result, and checks that the block then holds no work.
    pub fn finish(&mut self) -> Verdict {
        self.until("every result", |harness| harness.lanes.iter().all(Lane::is_idle))?;
        assert!(self.oracle.is_idle() && self.host.writers.is_empty());
        // A lock can be refused before its two operands have been dropped.
        self.run(2)?;
        assert_eq!(self.export.get("occupied"), 0);
        Ok(())
    }

    pub fn send(&mut self, packet: Packet) {
        self.lanes[packet.lane].waiting.push_back(packet);
    }

    /// Sends a sound packet from node 0.
    pub fn ask(&mut self, operation: Operation, offset: u64) {
        let noise = scramble(self.export.cycle() << 16 | self.lanes[STORES].waiting.len() as u64);
        self.send(Packet::new(operation, offset, 0, noise));
    }

    /// Writes a register, and makes the `change` that it means for all later deliveries.
    pub fn write(&mut self, offset: u64, value: u64, change: impl FnOnce(&mut Grants)) -> Verdict {
        for bench in [&self.export, &self.tlb] {
            bench.set("register_access_offset", offset);
            bench.set("register_access_value", value);
            bench.set("register_access_writes", 1);
        }
        self.tick()?;
        change(&mut self.grants);
        self.export.set("register_access_writes", 0);
        self.tlb.set("register_access_writes", 0);
        self.run(2)
    }

    /// Writes the resident entries from `first` on.
    pub fn map(&mut self, first: u64, entries: &[u64]) -> Verdict {
        self.write(reg::RESIDENT_PAGE, first, |_| ())?;
        for (page, &entry) in (first..).zip(entries) {
            self.write(reg::RESIDENT_LOW, entry, |_| ())?;
            self.write(reg::RESIDENT_HIGH, entry >> 32, |grants| {
                grants.entries.insert(page, entry);
            })?;
        }
        Ok(())
    }

    pub fn install(&mut self, grant: Grant) -> Verdict {
        let Grant { span, tag, writable, node } = grant;
        let access = export_access::WRITABLE.put(writable.into())
            | export_access::ANY_NODE.put(node.is_none().into())
            | export_access::TAG.put(tag.into())
            | export_access::NODE.put(node.unwrap_or(0).into());
        let slot = span.export().into();
        self.write(reg::EXPORT_FIRST, span.address(), |_| ())?;
        self.write(reg::EXPORT_LAST, span.address() + span.length - 1, |_| ())?;
        self.write(reg::EXPORT_ACCESS, access, |_| ())?;
        self.write(reg::EXPORT_INSTALL, export_install::VALID.put(1) | slot, |grants| {
            grants.exports.insert(slot, grant);
        })
    }

    pub fn revoke(&mut self, slot: u64) -> Verdict {
        self.write(reg::EXPORT_INSTALL, slot, |grants| {
            grants.exports.remove(&slot);
        })
    }

    pub fn use_slots(&mut self, count: u64) -> Verdict {
        self.write(reg::EXPORT_SLOTS, count, |grants| grants.slots_in_use = count)
    }

    /// Waits for a fence, while `meanwhile` runs. Earlier requests may not reach memory afterwards.
    pub fn fence(&mut self, mut meanwhile: impl FnMut(&mut Self)) -> Verdict {
        let began = self.export.cycle();
        self.write(reg::EXPORT_FENCE, 0, |_| ())?;
        self.until("the fence", |harness| {
            meanwhile(harness);
            harness.export.get("register_reply_value") == 0
        })?;
        self.oracle.sealed = began;
        Ok(())
    }
}
