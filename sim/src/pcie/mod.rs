//! A PCI Express host, stepped a cycle at a time: root complex, CPU accesses and memory.
//!
//! Each cycle, drive the node with [`Host::to_node`], then pass what the node showed before the
//! clock edge to [`Host::tick`]. A new host enumerates the node by itself; wait for
//! [`Host::is_ready`]. Ordering is strict: nothing passes an earlier write in either direction.

mod cpu;
mod dma;
mod enumeration;
mod flight;
mod foresight;
mod interrupts;
mod memory;
mod requests;
mod rules;
mod settings;
#[cfg(test)]
mod tests;
mod watch;
mod xilinx7;

pub use enumeration::Bar;
pub use memory::Memory;
pub use requests::{Reply, Ticket};
pub use rules::Violation;
pub use settings::{Placement, ReadFault, Settings};
#[doc(hidden)]
pub use watch::Watch;
#[doc(hidden)]
pub use xilinx7::SideWires;

use cpu::Unsent;
use enumeration::Enumeration;
use flight::Flight;
use interrupts::Interrupts;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use requests::Requests;
use rules::{Handshake, Limits};
use scivia_spec::pci::BARS;
use scivia_spec::tlp::{Beat, Header, Request};
use std::collections::VecDeque;
use xilinx7::HardBlock;

/// The bus, device and function that the host gives the node.
pub const NODE_ID: u16 = 0xA500;
/// The root complex's own.
const HOST_ID: u16 = 0x0008;

/// What one side drives in one cycle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pins {
    /// `tdata`, `tkeep` and `tlast` of the stream that it sends, if `tvalid` is high.
    pub beat: Option<Beat>,
    /// `tready` of the stream that it receives.
    pub ready: bool,
}

/// The host of one node.
pub struct Host {
    pub memory: Memory,
    #[doc(hidden)]
    pub watch: Option<Watch>,
    settings: Settings,
    random: Xoshiro256PlusPlus,
    now: u64,
    pins: Pins,
    stalled: bool,
    violation: Option<Violation>,

    /// What stands between the host and a node with no configuration space.
    block: Option<Box<HardBlock>>,
    downstream: Flight,
    /// The TLP on the node's input, and how many of its doublewords have gone.
    sending: Option<(Vec<u32>, usize)>,
    upstream: Flight,
    receiving: Vec<u32>,
    handshake: Handshake,
    limits: Limits,

    enumeration: Enumeration,
    bars: [Bar; BARS],
    unsent: VecDeque<Unsent>,
    /// What the CPUs have asked for since [`Host::pause_cpus`].
    paused: Option<Vec<Unsent>>,
    /// The CPU's TLPs that have set out, and that the node has not taken.
    on_the_way: usize,
    requests: Requests,
    interrupts: Interrupts,
    /// The fate of each of the next read requests.
    read_faults: VecDeque<Option<ReadFault>>,
    /// Completions that [`Host::hold_completions`] keeps back.
    held: Option<Vec<Vec<u32>>>,
    /// A payload on its way to or from memory.
    bytes: Vec<u8>,
}

impl Host {
    /// # Panics
    /// If a setting is out of its range.
    pub fn new(settings: Settings) -> Self {
        settings.check().unwrap_or_else(|cause| panic!("{cause}"));
        let mut random = Xoshiro256PlusPlus::seed_from_u64(settings.seed);
        Self {
            memory: Memory::new(settings.placement, random.random()),
            watch: None,
            settings,
            random,
            now: 0,
            pins: Pins::default(),
            stalled: false,
            violation: None,
            block: None,
            downstream: Flight::default(),
            sending: None,
            upstream: Flight::default(),
            receiving: Vec::new(),
            handshake: Handshake::default(),
            limits: Limits::default(),
            enumeration: Enumeration::Start,
            bars: Default::default(),
            unsent: VecDeque::new(),
            paused: None,
            on_the_way: 0,
            requests: Requests::default(),
            interrupts: Interrupts::default(),
            read_faults: VecDeque::new(),
            held: None,
            bytes: Vec::new(),
        }
    }

    /// Follows a reset of the node: forgets all TLPs but the writes already accepted, fails the
    /// CPU's open reads, and enumerates again. Tick next when the node is out of reset.
    pub fn reset(&mut self) {
        self.upstream.retain(|tlp| {
            matches!(Header::decode(tlp), Ok((Header::Request(Request { has_data: true, .. }), _)))
        });
        self.downstream.retain(|_| false);
        self.held.iter_mut().for_each(Vec::clear);
        self.block.iter_mut().for_each(|block| block.reset());
        self.unsent.clear();
        self.paused = None;
        self.on_the_way = 0;
        self.requests.fail_all();
        self.receiving.clear();
        self.sending = None;
        self.pins = Pins::default();
        self.handshake = Handshake::default();
        self.limits = Limits::default();
        self.enumeration = Enumeration::Start;
    }

    /// What the host drives in this cycle.
    pub fn to_node(&self) -> Pins {
        self.pins
    }

    /// Ends the cycle in which the node drove `node`. Calls `on_write` with the address and bytes
    /// of each of the node's writes, just after it lands in memory.
    pub fn tick(&mut self, node: Pins, mut on_write: impl FnMut(u64, &[u8])) {
        if self.tick_outage(node) {
            return;
        }
        let accepted = self.accept(node.beat);
        self.note(accepted);
        self.now += 1;
        while let Some(tlp) = self.upstream.arrival(self.now) {
            let served = self.serve(&tlp, &mut on_write);
            self.note(served);
            self.upstream.recycle(tlp);
        }
        if !self.is_ready() && self.unsent.is_empty() && self.requests.open_count() == 0 {
            let stepped = self.enumerate();
            self.note(stepped);
        }
        self.issue();
        let stepped = self.step_block();
        self.note(stepped);
        self.offer(node.ready);
        self.pins.ready = !self.stalled && !self.chance(self.settings.busy_percent);
    }

    /// Cycles ticked so far.
    pub fn now(&self) -> u64 {
        self.now
    }

    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The first rule that the node broke.
    pub fn violation(&self) -> Option<&Violation> {
        self.violation.as_ref()
    }

    /// Whether no TLP is on its way, and none is owed.
    pub fn is_idle(&self) -> bool {
        self.backlog() == 0
            && self.upstream.len() == 0
            && self.block.as_ref().is_none_or(|block| block.is_idle())
            && self.receiving.is_empty()
            && self.limits.tags_in_use == 0
            && self.requests.open_count() == 0
    }

    /// How many TLPs the node has yet to take.
    pub fn backlog(&self) -> usize {
        let in_block = self.block.as_ref().map_or(0, |block| block.backlog());
        self.unsent.len() + self.downstream.len() + in_block + usize::from(self.sending.is_some())
    }

    /// A stalled host accepts no beat, from the next cycle on. It still sends.
    pub fn set_stalled(&mut self, stalled: bool) {
        self.stalled = stalled;
    }

    fn accept(&mut self, beat: Option<Beat>) -> Result<(), Violation> {
        self.handshake.check(beat, self.pins.ready)?;
        let Some(beat) = beat.filter(|_| self.pins.ready) else { return Ok(()) };
        self.receiving.extend(beat.dwords());
        if beat.last {
            let tlp = std::mem::replace(&mut self.receiving, self.upstream.buffer());
            self.admit(rules::exact_header(&tlp)?)?;
            self.upstream.send(self.now + self.settings.latency, tlp);
        }
        Ok(())
    }

    /// Rules are judged at the port, where the order of events is the node's own.
    fn admit(&mut self, header: Header) -> Result<(), Violation> {
        match header {
            Header::Request(request) => {
                if let Some(watch) = self.watch.as_mut().filter(|_| !request.has_data) {
                    if !self.memory.contains(request.address) {
                        return Err(Violation::Request("reads where there is no memory", request));
                    }
                    if watch.forgives_tags {
                        self.limits.tags_in_use = 0;
                    }
                    watch.reads.push(request);
                }
                self.limits.check(&request)?;
                if !request.has_data {
                    self.limits.tags_in_use |= 1 << request.transaction.tag;
                }
            }
            Header::Completion(answer) => {
                if self.requests.ends_bus_mastering(&answer) {
                    self.limits.bus_master = false;
                }
            }
        }
        Ok(())
    }

    fn serve(&mut self, tlp: &[u32], on_write: impl FnMut(u64, &[u8])) -> Result<(), Violation> {
        match Header::decode(tlp)? {
            (Header::Completion(answer), payload) => match &mut self.watch {
                Some(watch) if answer.transaction.requester != HOST_ID => {
                    watch.unclaimed.push(answer);
                    Ok(())
                }
                _ => self.requests.answer(&answer, payload, self.limits.max_payload.max(128)),
            },
            (Header::Request(write), payload) if write.has_data => {
                self.serve_write(&write, payload, on_write)
            }
            (Header::Request(read), _) => {
                self.serve_read(&read);
                Ok(())
            }
        }
    }

    fn offer(&mut self, node_ready: bool) {
        if let Some(beat) = self.pins.beat {
            if !node_ready {
                return;
            }
            self.pins.beat = None;
            if let Some((tlp, _)) = self.sending.take_if(|_| beat.last) {
                self.retire(tlp);
            }
        }
        if self.sending.is_none() {
            self.sending = self.next_for_node().map(|tlp| (tlp, 0));
        }
        let paused = self.sending.is_some() && self.chance(self.settings.pause_percent);
        if let Some((tlp, sent)) = self.sending.as_mut().filter(|_| !paused) {
            self.pins.beat = Some(Beat::first_of(&tlp[*sent..]));
            *sent += 2;
        }
    }

    /// The TLP has reached its end.
    fn retire(&mut self, tlp: Vec<u32>) {
        self.release_tag(&tlp);
        self.leave_backlog(&tlp);
        self.downstream.recycle(tlp);
    }

    fn chance(&mut self, percent: u8) -> bool {
        percent > 0 && self.random.random_range(0..100) < percent
    }

    fn note(&mut self, result: Result<(), Violation>) {
        if let Err(violation) = result {
            self.violation.get_or_insert(violation);
        }
    }
}
