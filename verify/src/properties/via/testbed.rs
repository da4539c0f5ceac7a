//! The VIA block alone, with one connected VI, a host that allows every write and at first answers
//! no read, and a transport that delivers whatever a property likes.

use std::collections::HashMap;

use scivia_spec::descriptor::{self, ALIGNMENT, Descriptor, Doorbell, Side};
use scivia_spec::packet::command::{MESSAGE00, MESSAGE16};
use scivia_spec::page_table::Handle;
use scivia_spec::pci::DOORBELL_BAR;
use scivia_spec::registers::{self as reg, context_access, context_command, context_status};
use scivia_spec::via::{Command, Reliability, State, offset, result};

use super::pair::Fallible;
use crate::prelude::*;

/// Long enough for all that follows from a doorbell or a packet.
pub const SETTLING: u64 = 200;

/// A packet from the peer, with at most 16 bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Packet {
    pub operation: u64,
    pub sequence: u64,
    pub first: bool,
    pub last: bool,
    pub bytes: u64,
    pub extension: Option<[u64; 2]>,
}

/// One word of a CPU's write: its BAR, offset, data and enables, and whether it is the last.
pub type Store = [u64; 5];

/// The stores of a doorbell's write to context 0.
pub fn stores_of(doorbell: &Doorbell) -> Vec<Store> {
    let words = doorbell.words();
    let store = |(n, &word): (u64, &u64)| {
        let last = n + 1 == words.len() as u64;
        [DOORBELL_BAR, doorbell.offset() + 8 * n, word, 0xff, last.into()]
    };
    (0..).zip(words).map(store).collect()
}

/// The host's end of a read port.
struct Reader {
    accesses: Receiver<2>,
    words: Sender<2>,
}

impl Reader {
    fn new(via: &mut Bench, port: &str) -> Self {
        Self {
            accesses: via.receiver(&format!("{port}_reads"), ["address", "bytes"]),
            words: via.sender(&format!("{port}_words"), ["data", "last"]),
        }
    }

    /// Answers a read if there is one, and gives its address.
    fn step(&self, memory: &HashMap<u64, u8>) -> Option<u64> {
        let [address, bytes] = self.accesses.take()?;
        let end = address + bytes;
        self.words.send_all((address & !7..end).step_by(8).map(|start| {
            let byte = |n| memory.get(&(start + n as u64)).copied().unwrap_or(0);
            [u64::from_le_bytes(std::array::from_fn(byte)), (start + 8 >= end).into()]
        }));
        Some(address)
    }
}

/// The host's end of a write port.
struct Writer {
    accesses: Receiver<3>,
    checked: Sender<1>,
    words: Receiver<1>,
    written: String,
    unfinished: Vec<[u64; 3]>,
}

impl Writer {
    fn new(via: &mut Bench, port: &str) -> Self {
        Self {
            accesses: via.receiver(&format!("{port}_writes"), ["address", "bytes", "lane"]),
            checked: via.sender(&format!("{port}_checked"), ["data"]),
            words: via.receiver(&format!("{port}_words"), ["data"]),
            written: format!("{port}_written"),
            unfinished: Vec::new(),
        }
    }

    fn step(&mut self, via: &Bench, memory: &mut HashMap<u64, u8>, stalls: bool) {
        via.set(self.written.as_str(), 0);
        if let Some(access) = self.accesses.take() {
            self.checked.send([1]);
            self.unfinished.push(access);
        }
        let Some(&[address, bytes, lane]) = self.unfinished.first() else { return };
        let count = (lane + bytes).div_ceil(8) as usize;
        if stalls || self.checked.pending() > 0 || self.words.len() < count {
            return;
        }
        let words: Vec<_> = (0..count).flat_map(|_| self.words.take()).collect();
        let data = words.into_iter().flat_map(|[word]| word.to_le_bytes());
        memory.extend((address..address + bytes).zip(data.skip(lane as usize)));
        self.unfinished.remove(0);
        via.set(self.written.as_str(), 1);
    }
}

pub struct Testbed {
    /// The host finishes no write.
    pub stalls: bool,
    /// The transport gives no outcome.
    pub is_silent: bool,
    /// The offset of each packet that the block has sent.
    pub sent: Vec<u64>,
    /// Their payloads, one after another.
    pub sent_words: Receiver<1>,
    /// The address of each read that the host has answered.
    pub reads: Vec<u64>,
    /// The host's bytes, by address.
    pub memory: HashMap<u64, u8>,
    via: Bench,
    readers: Vec<Reader>,
    writers: [Writer; 2],
    stores: Sender<5>,
    reservations: Receiver<1>,
    requests: Receiver<2>,
    outcomes: Sender<2>,
    deliveries: Sender<3>,
    payloads: Sender<2>,
    results: Receiver<1>,
    posted: u64,
}

impl Testbed {
    /// Connects context 0 to context 0 of node 0, with every right.
    pub fn new(rig: &Rig, level: Reliability) -> Fallible<Self> {
        let mut via = rig.bench("via")?;
        for port in ["completed_ready", "broke_ready"] {
            via.set(port, 1);
        }
        let mut bed = Self {
            stalls: false,
            is_silent: false,
            sent: Vec::new(),
            sent_words: via.receiver("requester_request_data", ["data"]),
            reads: Vec::new(),
            memory: HashMap::new(),
            readers: Vec::new(),
            writers: ["status", "incoming"].map(|port| Writer::new(&mut via, port)),
            stores: via.sender("stores", ["bar", "offset", "data", "enables", "last"]),
            reservations: via.receiver("requester_reserve", ["peer"]),
            requests: via.receiver("requester_request", ["offset", "cookie"]),
            outcomes: via.sender("requester_outcome", ["cookie", "status"]),
            deliveries: via.sender("responder_delivery", ["command", "offset", "extended"]),
            payloads: via.sender("responder_delivery_data", ["data", "last"]),
            results: via.receiver("responder_result", ["status"]),
            posted: 0,
            via,
        };
        bed.via.reset()?;
        let rights = context_access::RDMA_WRITE.mask() | context_access::RDMA_READ.mask();
        bed.write(reg::CONTEXT_ACCESS, rights | context_access::RELIABILITY.put(level as u64))?;
        bed.command(Command::Open)?;
        assert_eq!(bed.command(Command::Connect)?, State::Connected);
        Ok(bed)
    }

    pub fn answer_reads(&mut self) {
        self.readers = ["descriptor", "data"].map(|port| Reader::new(&mut self.via, port)).into();
    }

    pub fn run(&mut self, cycles: u64) -> Verdict {
        for _ in 0..cycles {
            self.via.set("requester_granted", self.reservations.take().is_some().into());
            if let Some([offset, cookie]) = self.requests.take() {
                self.sent.push(offset);
                self.outcomes.send_all((!self.is_silent).then_some([cookie, result::TAKEN]));
            }
            self.reads.extend(self.readers.iter().filter_map(|reader| reader.step(&self.memory)));
            for writer in &mut self.writers {
                writer.step(&self.via, &mut self.memory, self.stalls);
            }
            self.via.tick()?;
        }
        Ok(())
    }

    fn write(&mut self, offset: u64, value: u64) -> Verdict {
        self.via.set("register_access_offset", offset);
        self.via.set("register_access_value", value);
        self.via.set("register_access_writes", 1);
        self.run(1)?;
        self.via.set("register_access_writes", 0);
        while self.via.get("register_reply_busy") == 1 {
            assert!(self.via.cycle() < 1_000_000, "a command never ends");
            self.run(1)?;
        }
        self.run(2)
    }

    /// Gives the state that the command left.
    pub fn command(&mut self, command: Command) -> Fallible<State> {
        self.write(reg::CONTEXT_COMMAND, context_command::COMMAND.put(command as u64))?;
        self.via.set("register_access_offset", reg::CONTEXT_STATUS);
        self.run(2)?;
        let code = context_status::STATE.get(self.via.get("register_reply_value"));
        Ok(State::from_code(code).expect("every code is a state"))
    }

    /// Offers these without a gap, and returns as soon as the last has been taken.
    pub fn store(&mut self, stores: &[Store]) -> Verdict {
        self.stores.send_all(stores.iter().copied());
        while self.stores.pending() > 0 {
            assert!(self.via.cycle() < 1_000_000, "a store is never taken");
            self.run(1)?;
        }
        Ok(())
    }

    /// Posts a descriptor of 64 bytes at most, in the first page, and gives its address. One that
    /// does not fit in its doorbell needs [`answer_reads`](Self::answer_reads).
    pub fn post(&mut self, side: Side, work: &Descriptor) -> Fallible<u64> {
        let address = self.posted * ALIGNMENT;
        self.posted += 1;
        let bytes = work.encode().expect("it is short");
        self.memory.extend((address..).zip(bytes.iter().copied()));
        let doorbell = Doorbell::new(side, address, Handle(1), &bytes, |_, _| false);
        self.store(&stores_of(&doorbell))?;
        self.run(SETTLING)?;
        Ok(address)
    }

    /// The Status of a descriptor, or 0 if none has been written.
    pub fn status(&self, address: u64) -> u32 {
        let byte = |n| self.memory.get(&(address + descriptor::STATUS + n)).copied().unwrap_or(0);
        u32::from_le_bytes([0, 1, 2, 3].map(byte))
    }

    pub fn deliver(&mut self, packet: Packet) -> Verdict {
        let offset = offset::OPERATION.put(packet.operation)
            | offset::SEQUENCE.put(packet.sequence)
            | offset::FIRST.put(packet.first.into())
            | offset::LAST.put(packet.last.into())
            | offset::BYTES.put(packet.bytes);
        let data = (packet.bytes > 0).then_some([u64::MAX; 2]);
        let command = if data.is_some() { MESSAGE16 } else { MESSAGE00 };
        self.deliveries.send([command, offset, packet.extension.is_some().into()]);
        let words: Vec<_> = packet.extension.into_iter().chain(data).flatten().collect();
        let beats = (1..).zip(&words).map(|(n, &word)| [word, (n == words.len()).into()]);
        self.payloads.send_all(beats);
        self.run(SETTLING)
    }

    /// The results since the last call, once all has settled.
    pub fn results(&mut self) -> Fallible<Vec<u64>> {
        self.run(SETTLING)?;
        Ok(self.results.take_all().concat())
    }
}
