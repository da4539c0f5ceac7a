//! The TLB between its clients and a host, with every outcome checked against the table.

use std::{collections::BTreeMap, error::Error};

use scivia_sim::Port;
use scivia_spec::page_table::{
    COUNTERS, DIRECTORY_SLOTS, ENTRIES_PER_PAGE, Entry, Handle, PAGE_BYTES, Rights,
};
use scivia_spec::registers::{self as reg, table_frame, table_install};

use super::{
    clients::{HostReads, Reader, Requests, Writes},
    table::{Access, Table},
};
use crate::prelude::*;

/// Clients 0 and 1 read; the others write.
pub const CLIENTS: usize = 6;
/// The last slot of the directory is installed, but not in use.
pub const PAGES_IN_USE: u64 = (DIRECTORY_SLOTS - 1) * ENTRIES_PER_PAGE;

pub struct Harness {
    pub bench: Bench,
    pub readers: [Reader; 2],
    pub writes: Writes,
    pub walker: HostReads,
    table: Table,
    /// The slot of each page of the table, by its frame.
    slots: BTreeMap<u64, u64>,
    frames: u64,
    reply: Port,
    awaits_invalidation: bool,
    counted: Port,
    counts: [u64; COUNTERS.len()],
}

impl Harness {
    /// A TLB that is ready, with directory slots for `pages`.
    pub fn new(
        rig: &Rig,
        pages: impl IntoIterator<Item = u64>,
        latency: u64,
        stall: u8,
    ) -> Result<Self, Box<dyn Error>> {
        let mut bench = rig.bench("tlb")?;
        let mut harness = Self {
            readers: ["send_data", "descriptors"]
                .map(|c| Reader::new(&mut bench, c, latency, stall)),
            writes: Writes::new(&mut bench, latency, stall),
            walker: HostReads::new(&mut bench, "page_walker", latency, stall),
            table: Table::default(),
            slots: BTreeMap::new(),
            frames: rig.seed(),
            reply: bench.port("register_reply_value"),
            awaits_invalidation: false,
            counted: bench.port("counted"),
            counts: Default::default(),
            bench,
        };
        harness.bench.reset()?;
        for slot in pages.into_iter().map(|page| page / ENTRIES_PER_PAGE) {
            if !harness.slots.values().any(|&installed| installed == slot) {
                harness.install(slot)?;
            }
        }
        harness.write(reg::TABLE_PAGES, PAGES_IN_USE / ENTRIES_PER_PAGE)?;
        let params = rig.design().params();
        harness.run((params.tlb_entries / params.tlb_ways) as u64)?;
        Ok(harness)
    }

    fn install(&mut self, slot: u64) -> Verdict {
        let frame = self.new_frame();
        self.slots.insert(frame, slot);
        let high = table_install::FRAME_HIGH.put(frame >> table_frame::FRAME_LOW.width);
        self.write(reg::TABLE_FRAME, table_frame::FRAME_LOW.get(frame))?;
        self.write(reg::TABLE_INSTALL, table_install::SLOT.put(slot) | high)
    }

    /// Scattered over all 36 bits, and never the same twice.
    fn new_frame(&mut self) -> u64 {
        self.frames = self.frames.wrapping_add(0x9_e377_9b97);
        self.frames % (1 << 36)
    }

    /// The register stays on the bus, and so in the reply, until the next write.
    fn write(&mut self, register: u64, value: u64) -> Verdict {
        self.bench.set("register_access_offset", register);
        self.bench.set("register_access_value", value);
        self.bench.set("register_access_writes", 1);
        self.tick()?;
        self.bench.set("register_access_writes", 0);
        self.run(2)
    }

    /// Writes slot 0 of the directory again in every cycle, or stops that.
    pub fn keep_installing(&mut self, on: bool) {
        let frame = *self.slots.keys().next().expect("there is a slot");
        self.bench.set("register_access_offset", reg::TABLE_INSTALL);
        self.bench.set("register_access_value", frame >> table_frame::FRAME_LOW.width);
        self.bench.set("register_access_writes", on.into());
    }

    /// Gives a page an entry with a new frame.
    pub fn map(&mut self, page: u64, tag: u16, key: u16, rights: Rights) {
        let entry = Entry { frame: self.new_frame(), tag, key, rights };
        self.table.set(page, entry.encode(), self.bench.cycle());
    }

    /// Clears only the valid bit, so that the rest of the entry would still let accesses pass.
    pub fn unmap(&mut self, page: u64) {
        self.table.set(page, self.table.word(page) & u64::MAX >> 1, self.bench.cycle());
    }

    /// A word of the page, with the tag and key that its entry has or last had.
    pub fn access(&self, page: u64) -> Access {
        let Entry { tag, key, .. } = Entry::decode(self.table.word(page) | 1 << 63).expect("valid");
        let address = (page.wrapping_mul(0x9e37_79b9) % (1 << 20)) * PAGE_BYTES;
        let handle = Handle::new(key, address, page);
        Access { address, handle, tag, bytes: 8, lane: 0, remote: false }
    }

    pub fn client(&mut self, client: usize) -> &mut Requests {
        match client {
            0 | 1 => &mut self.readers[client].requests,
            _ => &mut self.writes.writers[client - 2].requests,
        }
    }

    pub fn ask(&mut self, client: usize, access: Access) {
        let cycle = self.bench.cycle();
        self.client(client).ask(access, cycle);
    }

    /// Runs one good access to its end, and says whether it was allowed.
    pub fn touch(&mut self, client: usize, page: u64) -> Result<bool, Box<dyn Error>> {
        self.ask(client, self.access(page));
        self.finish()?;
        Ok(self.client(client).verdicts.ends_with(&[true]))
    }

    pub fn invalidate(&mut self) -> Verdict {
        self.table.invalidation_begins();
        self.awaits_invalidation = false;
        self.write(reg::TLB_INVALIDATE, 0)?;
        self.awaits_invalidation = true;
        Ok(())
    }

    pub fn is_invalidating(&self) -> bool {
        self.awaits_invalidation
    }

    pub fn tick(&mut self) -> Verdict {
        let counted = self.bench.get(self.counted);
        for (index, count) in self.counts.iter_mut().enumerate() {
            *count += counted >> index & 1;
        }
        self.bench.tick()?;
        let cycle = self.bench.cycle();
        if self.awaits_invalidation && self.bench.get(self.reply) == 0 {
            self.awaits_invalidation = false;
            self.table.invalidations_end(cycle);
        }
        self.walker.serve(cycle, |address| {
            let slot = self.slots.get(&(address / PAGE_BYTES)).expect("a walk stays in the table");
            let page = slot * ENTRIES_PER_PAGE + address % PAGE_BYTES / 8;
            assert!(page < PAGES_IN_USE, "a walk reads a slot that is not in use");
            self.table.word(page)
        });
        self.readers.iter_mut().for_each(|reader| reader.step(cycle, &self.table));
        self.writes.step(&self.bench, &self.table);
        Ok(())
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        (0..cycles).try_for_each(|_| self.tick())
    }

    /// Runs until `done`, which may also feed the clients.
    pub fn until(&mut self, what: &str, mut done: impl FnMut(&mut Self) -> bool) -> Verdict {
        for _ in 0..50_000 {
            if done(self) {
                return Ok(());
            }
            self.tick()?;
        }
        Err(format!("gave up waiting for {what}").into())
    }

    /// Runs until every access has ended, and the TLB says that it holds no work.
    pub fn finish(&mut self) -> Verdict {
        self.until("every access to end", |harness| {
            let readers_idle = harness.readers.iter().all(Reader::is_idle);
            let ports_idle = readers_idle && harness.writes.is_idle();
            ports_idle && !harness.is_invalidating() && harness.bench.get("occupied") == 0
        })
    }

    pub fn counter(&mut self, name: &str) -> Result<u64, Box<dyn Error>> {
        let index =
            COUNTERS.iter().position(|&counter| counter == name).ok_or("no such counter")?;
        self.run(40)?;
        Ok(self.counts[index])
    }
}
