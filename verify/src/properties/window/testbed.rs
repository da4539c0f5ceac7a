//! The window block alone, with a transport written in Rust on its lane of stores.

use std::collections::VecDeque;
use std::error::Error;

use scivia_spec::packet::command;
use scivia_spec::pci::WINDOW_BAR;
use scivia_spec::registers::{self as reg, import_map, import_peer};
use scivia_spec::window::{Layout, control};

use crate::prelude::*;

/// Import 1 is two pages from this offset of this node.
pub const REMOTE: u64 = 0x5a5a_0123_4000;
pub const PEER: u64 = 1;
pub const BYTES: u64 = 8192;

#[derive(Debug)]
pub struct Packet {
    pub granted: u64,
    pub requested: u64,
    pub command: u64,
    /// From the start of the import.
    pub offset: u64,
    pub cookie: u64,
    words: Vec<u64>,
}

impl Packet {
    /// Each byte that it writes, after its offset.
    pub fn bytes(&self) -> impl Iterator<Item = (u64, u8)> {
        let size = command::data_bytes(self.command).expect("a command") as u64;
        let start = self.offset / size.max(1) * size;
        let is_partial = (command::WRITESB..command::LOCKSB).contains(&self.command);
        let end = start + if is_partial { self.command % 16 + 1 } else { size };
        let word = move |at: u64| self.words[(at - start) as usize / 8];
        (self.offset..end).map(move |at| (at, word(at).to_le_bytes()[at as usize % 8]))
    }
}

pub struct Testbed {
    pub bench: Bench,
    pub stores: Sender<5>,
    pub outcomes: Sender<3>,
    pub answers: Receiver<2>,
    /// Each reservation takes the next of these: cycles until its answer, and whether that is a
    /// grant. After them, grants come in two cycles.
    pub verdicts: VecDeque<(u64, bool)>,
    pub packets: Vec<Packet>,
    layout: Layout,
    loads: Sender<3>,
    reservations: Receiver<1>,
    requests: Receiver<4>,
    beats: Receiver<2>,
    verdict: Option<(u64, bool)>,
    grants: VecDeque<u64>,
    payload: Vec<u64>,
    payloads: VecDeque<Vec<u64>>,
    heads: VecDeque<Packet>,
}

impl Testbed {
    /// The transport holds back in `stall` percent of all cycles.
    pub fn new(rig: &Rig, stall: u8) -> Result<Self, Box<dyn Error>> {
        let mut bench = rig.bench("window")?;
        let request = ["peer", "command", "offset", "cookie"];
        let mut testbed = Self {
            stores: bench.sender("stores", ["bar", "offset", "data", "enables", "last"]),
            outcomes: bench.sender("store_lane_outcome", ["cookie", "status", "has_data"]),
            answers: bench.receiver("answers", ["data", "failed"]),
            loads: bench.sender("loads", ["tag", "offset", "bytes"]),
            reservations: bench.receiver("store_lane_reserve", ["peer"]).stalling(stall),
            requests: bench.receiver("store_lane_request", request).stalling(stall),
            beats: bench.receiver("store_lane_request_data", ["data", "last"]).stalling(stall),
            bench,
            layout: rig.design().params().window_layout(),
            verdicts: VecDeque::new(),
            packets: Vec::new(),
            verdict: None,
            grants: VecDeque::new(),
            payload: Vec::new(),
            payloads: VecDeque::new(),
            heads: VecDeque::new(),
        };
        testbed.bench.reset()?;
        testbed.send_word(testbed.layout.control(1) + control::FAULT, 0, 0xff, true);
        testbed.finish()?;
        let peer = import_peer::NODE.put(PEER) | import_peer::OFFSET_HIGH.put(REMOTE >> 32);
        for (offset, value) in [
            (reg::IMPORT_OFFSET, REMOTE),
            (reg::IMPORT_PEER, peer),
            (reg::IMPORT_LAST, BYTES - 1),
            (reg::IMPORT_MAP, import_map::MAPPED.mask() | import_map::IMPORT.put(1)),
        ] {
            testbed.bench.set("register_access_offset", offset);
            testbed.bench.set("register_access_value", value);
            for writes in [1, 0, 0] {
                testbed.bench.set("register_access_writes", writes);
                testbed.bench.tick()?;
            }
        }
        Ok(testbed)
    }

    /// Stores to the word at `offset` in import 1.
    pub fn store(&self, offset: u64, data: u64, enables: u8, ends_tlp: bool) {
        self.send_word(self.layout.window(1) + offset, data, enables, ends_tlp);
    }

    fn send_word(&self, offset: u64, data: u64, enables: u8, ends_tlp: bool) {
        self.stores.send([WINDOW_BAR, offset, data, enables.into(), ends_tlp.into()]);
    }

    pub fn start_barrier(&self) {
        self.loads.send([0, self.layout.control(1) + control::FAULT, 4]);
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        (0..cycles).try_for_each(|_| self.tick())
    }

    /// Runs until every store has been taken, and no packet has been seen for a while.
    pub fn finish(&mut self) -> Verdict {
        let most_packets = self.packets.len() + 8 * self.stores.pending() + 256;
        loop {
            assert!(self.packets.len() <= most_packets, "the window sends without end");
            let before = (self.stores.pending(), self.packets.len(), self.verdicts.len());
            self.run(1000)?;
            if before == (self.stores.pending(), self.packets.len(), self.verdicts.len()) {
                assert_eq!(before.0, 0, "the window takes no more stores");
                assert!(self.grants.is_empty(), "a grant was never used");
                assert!(self.heads.is_empty() && self.payloads.is_empty(), "half a packet");
                return Ok(());
            }
        }
    }

    fn tick(&mut self) -> Verdict {
        let now = self.bench.cycle();
        let verdict = self.verdict.take_if(|(due, _)| *due == now).map(|(_, grants)| grants);
        self.bench.set("store_lane_granted", (verdict == Some(true)).into());
        self.bench.set("store_lane_refused", (verdict == Some(false)).into());
        self.grants.extend((verdict == Some(true)).then_some(now));
        self.bench.tick()?;

        if let Some([peer]) = self.reservations.take() {
            assert!(peer == PEER && self.verdict.is_none(), "a wrong reservation");
            let (delay, grants) = self.verdicts.pop_front().unwrap_or((2, true));
            self.verdict = Some((now + delay, grants));
        }
        if let Some([peer, command, offset, cookie]) = self.requests.take() {
            assert_eq!(peer, PEER);
            let granted = self.grants.pop_front().expect("a request without a grant");
            let (offset, words) = (offset - REMOTE, Vec::new());
            self.heads.push_back(Packet {
                granted,
                requested: now,
                command,
                offset,
                cookie,
                words,
            });
        }
        if let Some([word, last]) = self.beats.take() {
            self.payload.push(word);
            self.payloads.extend((last == 1).then(|| std::mem::take(&mut self.payload)));
        }
        while let Some(head) = self.heads.front() {
            let is_empty = command::data_bytes(head.command) == Some(0);
            let Some(words) = is_empty.then(Vec::new).or_else(|| self.payloads.pop_front()) else {
                break;
            };
            self.packets.extend(self.heads.pop_front().map(|head| Packet { words, ..head }));
        }
        Ok(())
    }
}
