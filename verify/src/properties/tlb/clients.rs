//! The two ends of each port through the TLB: a client, and the host that serves it.

use std::collections::VecDeque;

use super::table::{Access, Asked, Table};
use crate::prelude::*;

/// A client's requests.
pub struct Requests {
    sender: Sender<6>,
    write: bool,
    /// Those that have no verdict yet.
    pub open: VecDeque<Asked>,
    /// Whether each of the others was allowed.
    pub verdicts: Vec<bool>,
}

impl Requests {
    fn new(bench: &mut Bench, client: &str, write: bool) -> Self {
        let fields = ["address", "handle", "tag", "bytes", "lane", "remote"];
        let sender = bench.sender(&format!("{client}_request"), fields);
        Self { sender, write, open: VecDeque::new(), verdicts: Vec::new() }
    }

    pub fn ask(&mut self, access: Access, cycle: u64) {
        let Access { address, handle, tag, bytes, lane, remote } = access;
        self.sender.send([address, handle.0.into(), tag.into(), bytes, lane, remote.into()]);
        self.open.push_back(Asked { access, write: self.write, cycle });
    }

    fn judge(&mut self, allowed: bool) -> Asked {
        self.verdicts.push(allowed);
        self.open.pop_front().expect("a verdict follows a request")
    }
}

/// A read port of the host.
pub struct HostReads {
    pub requests: Receiver<2>,
    pub words: Sender<3>,
    pub latency: u64,
    /// Makes the next reads fail.
    pub failures: usize,
    /// The cycle in which the latest read was asked for.
    pub latest: u64,
    due: VecDeque<(u64, Vec<[u64; 3]>)>,
}

impl HostReads {
    pub fn new(bench: &mut Bench, port: &str, latency: u64, stall: u8) -> Self {
        let requests = bench.receiver(&format!("host_{port}_request"), ["address", "bytes"]);
        let words = bench.sender(&format!("host_{port}_data"), ["data", "last", "failed"]);
        let (requests, words) = (requests.stalling(stall), words.stalling(stall));
        Self { requests, words, latency, failures: 0, latest: 0, due: VecDeque::new() }
    }

    /// Returns the address and length of a new read, and whether it fails. Memory is read at once
    /// and the answer delayed, which leaves the most time for it to become stale.
    pub fn serve(&mut self, cycle: u64, memory: impl Fn(u64) -> u64) -> Option<(u64, u64, bool)> {
        if let Some((_, words)) = self.due.pop_front_if(|(due, _)| *due <= cycle) {
            self.words.send_all(words);
        }
        let (asked, [address, bytes]) = self.requests.take_timed()?;
        assert!(bytes > 0 && address % 256 + bytes <= 256, "{bytes} bytes read at {address:#x}");
        let fails = self.failures > 0;
        self.failures -= usize::from(fails);
        let last = (address + bytes - 1) / 8;
        let word =
            |word| [if fails { 0 } else { memory(word * 8) }, (word == last).into(), fails.into()];
        self.due.push_back((cycle + self.latency, (address / 8..=last).map(word).collect()));
        self.latest = asked;
        Some((address, bytes, fails))
    }
}

/// A client that reads. Each word of its host's memory holds its own address.
pub struct Reader {
    pub requests: Requests,
    pub host: HostReads,
    pub words: Receiver<4>,
    unanswered: VecDeque<(u64, u64, bool)>,
    arrived: Vec<[u64; 4]>,
}

impl Reader {
    pub fn new(bench: &mut Bench, client: &str, latency: u64, stall: u8) -> Self {
        let words =
            bench.receiver(&format!("{client}_data"), ["data", "last", "failed", "refused"]);
        Self {
            requests: Requests::new(bench, client, false),
            host: HostReads::new(bench, client, latency, stall),
            words: words.stalling(stall),
            unanswered: VecDeque::new(),
            arrived: Vec::new(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.requests.open.is_empty() && self.unanswered.is_empty() && self.arrived.is_empty()
    }

    pub fn step(&mut self, cycle: u64, table: &Table) {
        self.unanswered.extend(self.host.serve(cycle, |address| address));
        let Some((passed, word @ [_, last, _, refused])) = self.words.take_timed() else { return };
        self.arrived.push(word);
        if last == 0 {
            return;
        }
        let asked = self.requests.judge(refused == 0);
        let Access { address, bytes, .. } = asked.access;
        let count = (address % 8 + bytes).div_ceil(8);
        let expected: Vec<_> = if refused == 1 {
            table.justify_refusal(&asked);
            (1..=count).map(|n| [0, (n == count).into(), 0, 1]).collect()
        } else {
            let (physical, length, failed) =
                self.unanswered.pop_front().expect("the host was read");
            assert_eq!(length, bytes);
            table.justify_dma(&asked, physical, passed);
            let data = |n| if failed { 0 } else { (physical / 8 + n - 1) * 8 };
            (1..=count).map(|n| [data(n), (n == count).into(), failed.into(), 0]).collect()
        };
        assert_eq!(std::mem::take(&mut self.arrived), expected, "the words of {asked:x?}");
    }
}

/// A client that writes.
pub struct Writer {
    pub requests: Requests,
    pub checked: Receiver<1>,
    words: Sender<1>,
    /// Each allowed write that has not left, after the cycle in which it was checked.
    allowed: VecDeque<(u64, Asked)>,
    /// `written` pulses that are still to come.
    owed: usize,
    written: scivia_sim::Port,
    /// The cycle of the latest verdict.
    pub latest: u64,
}

/// The writers, and the host's write port. A data word holds its writer and its place.
pub struct Writes {
    pub writers: [Writer; 4],
    pub requests: Receiver<3>,
    words: Receiver<1>,
    latency: u64,
    /// Writes whose words have all come: when each leaves, its request and its writer.
    leaving: VecDeque<(u64, [u64; 3], usize)>,
    collecting: Option<[u64; 3]>,
    /// When the youngest of the writes that have left was asked for.
    youngest: u64,
    written: scivia_sim::Port,
}

impl Writes {
    pub fn new(bench: &mut Bench, latency: u64, stall: u8) -> Self {
        let writers = ["incoming_data", "status", "queue_entries", "mail"].map(|client| Writer {
            requests: Requests::new(bench, client, true),
            checked: bench.receiver(&format!("{client}_checked"), ["data"]).stalling(stall),
            words: bench.sender(&format!("{client}_data"), ["data"]).stalling(stall),
            allowed: VecDeque::new(),
            owed: 0,
            written: bench.port(&format!("{client}_written")),
            latest: 0,
        });
        let requests = bench.receiver("host_writes_request", ["address", "bytes", "lane"]);
        Self {
            writers,
            requests: requests.stalling(stall),
            words: bench.receiver("host_writes_data", ["data"]).stalling(stall),
            latency,
            leaving: VecDeque::new(),
            collecting: None,
            youngest: 0,
            written: bench.port("host_writes_written"),
        }
    }

    pub fn is_idle(&self) -> bool {
        let done = |w: &Writer| w.requests.open.is_empty() && w.allowed.is_empty() && w.owed == 0;
        self.writers.iter().all(done) && self.collecting.is_none() && self.words.is_empty()
    }

    pub fn step(&mut self, bench: &Bench, table: &Table) {
        let cycle = bench.cycle();
        for (index, writer) in (0..).zip(&mut self.writers) {
            writer.step(bench, index, table);
        }
        self.collecting = self.collecting.or_else(|| self.requests.take());
        let is_whole = |&mut [_, bytes, lane]: &mut [u64; 3]| {
            self.words.len() as u64 >= (lane + bytes).div_ceil(8)
        };
        if let Some(request @ [_, bytes, lane]) = self.collecting.take_if(is_whole) {
            let count = (lane + bytes).div_ceil(8);
            let words: Vec<_> = (0..count).flat_map(|_| self.words.take()).collect();
            let index = words[0][0] >> 62;
            assert_eq!(words, data(index, count).collect::<Vec<_>>());
            self.leaving.push_back((cycle + self.latency, request, index as usize));
        }
        let leaves = self.leaving.pop_front_if(|(due, ..)| *due <= cycle);
        bench.set(self.written, leaves.is_some().into());
        if let Some((_, [physical, bytes, lane], index)) = leaves {
            let writer = &mut self.writers[index];
            let (checked, asked) = writer.allowed.pop_front().expect("the write was allowed");
            assert_eq!((bytes, lane), (asked.access.bytes, asked.access.lane));
            table.justify_dma(&asked, physical, cycle);
            assert!(self.youngest <= checked, "{asked:x?} was overtaken by a later write");
            self.youngest = self.youngest.max(asked.cycle);
            writer.owed += 1;
        }
    }
}

impl Writer {
    fn step(&mut self, bench: &Bench, index: u64, table: &Table) {
        if bench.get(self.written) == 1 {
            self.owed = self.owed.checked_sub(1).expect("`written` follows the host's");
        }
        let Some((cycle, [allowed])) = self.checked.take_timed() else { return };
        let asked = self.requests.judge(allowed == 1);
        self.latest = cycle;
        if allowed == 1 {
            self.words.send_all(data(index, (asked.access.lane + asked.access.bytes).div_ceil(8)));
            self.allowed.push_back((cycle, asked));
        } else {
            table.justify_refusal(&asked);
        }
    }
}

/// Words that between them set and clear every bit.
fn data(writer: u64, count: u64) -> impl Iterator<Item = [u64; 1]> {
    (1..=count).map(move |n| [writer << 62 | n.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 2])
}
