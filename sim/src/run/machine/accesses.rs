//! A process's stores and loads: checked against its mappings, gathered, and given to the host.

use scivia_host::agent::{Mapping, Port};

use super::kernel::Errand;
use super::world::World;
use super::{Machine, Outcome, Process, Ticket};
use crate::pcie::{self, Host};

/// A write-combining buffer holds consecutive bytes of one such line.
const LINE_BYTES: u64 = 64;
/// It is written out when no store has joined it for this many cycles.
const LINGER_CYCLES: u64 = 2;

/// One node's CPU.
#[derive(Default)]
pub(super) struct Cpu {
    line: Option<Line>,
    /// Stores that end when the host has room again.
    stores: Vec<Ticket>,
    loads: Vec<(Ticket, pcie::Ticket)>,
}

struct Line {
    bar: u64,
    offset: u64,
    bytes: Vec<u8>,
    leaves_at: u64,
}

impl Cpu {
    /// Writes out what it has gathered. Every other access does this first, to keep the order.
    pub fn flush(&mut self, host: &mut Host) {
        if let Some(Line { bar, offset, bytes, .. }) = self.line.take() {
            host.write(bar, offset, &bytes);
        }
    }

    fn gather(&mut self, host: &mut Host, bar: u64, mut offset: u64, mut bytes: &[u8]) {
        while !bytes.is_empty() {
            let follows =
                |line: &Line| (line.bar, line.offset + line.bytes.len() as u64) == (bar, offset);
            if !self.line.as_ref().is_some_and(follows) {
                self.flush(host);
            }
            let (part, rest) =
                bytes.split_at(bytes.len().min((LINE_BYTES - offset % LINE_BYTES) as usize));
            let line =
                self.line.get_or_insert(Line { bar, offset, bytes: Vec::new(), leaves_at: 0 });
            line.bytes.extend(part);
            line.leaves_at = host.now() + Machine::store_cycles(part.len()) + LINGER_CYCLES;
            (offset, bytes) = (offset + part.len() as u64, rest);
            if offset.is_multiple_of(LINE_BYTES) {
                self.flush(host);
            }
        }
    }
}

impl World {
    /// Does what falls to a node's CPU after a cycle.
    pub(super) fn step_cpu(&mut self, node: usize) {
        let has_lost_card = self.has_lost_card(node);
        let (cpu, host) = (&mut self.nodes[node].cpu, self.cluster.host(node));
        cpu.line.take_if(|_| has_lost_card);
        if cpu.line.as_ref().is_some_and(|line| line.leaves_at <= host.now()) {
            cpu.flush(host);
        }
        if !cpu.stores.is_empty() && !host.cpu_is_stalled() {
            self.outcomes.extend(cpu.stores.drain(..).map(|ticket| (ticket, Outcome::Stored)));
        }
        cpu.loads.retain(|&(ticket, load)| {
            host.reply(load)
                .map(|reply| self.outcomes.insert(ticket, Outcome::Loaded(reply.bytes)))
                .is_none()
        });
    }
}

impl Machine {
    /// Stores at `offset` in one of the process's mappings. The bytes leave at once.
    pub fn store(
        &mut self,
        process: Process,
        mapping: &Mapping,
        offset: u64,
        bytes: &[u8],
    ) -> Ticket {
        let ticket = self.store_gathered(process, mapping, offset, bytes);
        let World { cluster, nodes, .. } = &mut *self.world.borrow_mut();
        nodes[process.node].cpu.flush(cluster.host(process.node));
        ticket
    }

    /// Like [`store`](Self::store), but bytes that do not fill their line wait a moment for more.
    pub(crate) fn store_gathered(
        &mut self,
        process: Process,
        mapping: &Mapping,
        offset: u64,
        bytes: &[u8],
    ) -> Ticket {
        self.access(process, mapping, offset, bytes.len(), |world, ticket, offset| {
            let (has_card, bar) = (!world.has_lost_card(process.node), mapping.bar);
            let node = &mut world.nodes[process.node];
            if mapping.port == Port::Loopback {
                let store =
                    Errand::Store { ticket, mapping: *mapping, offset, bytes: bytes.to_vec() };
                return node.errands.push_back((process.id, store));
            }
            node.cpu.stores.push(ticket);
            if has_card {
                node.cpu.gather(world.cluster.host(process.node), bar, offset, bytes);
            }
        })
    }

    /// Loads from `offset` in one of the process's mappings, behind all earlier stores.
    pub fn load(
        &mut self,
        process: Process,
        mapping: &Mapping,
        offset: u64,
        length: usize,
    ) -> Ticket {
        self.access(process, mapping, offset, length, |world, ticket, offset| {
            let (has_card, bar) = (!world.has_lost_card(process.node), mapping.bar);
            let (node, host) = (&mut world.nodes[process.node], world.cluster.host(process.node));
            if mapping.port == Port::Loopback {
                let load = Errand::Load { ticket, mapping: *mapping, offset, length };
                node.errands.push_back((process.id, load));
            } else if has_card {
                node.cpu.flush(host);
                node.cpu.loads.push((ticket, host.load(bar, offset, length)));
            } else {
                world.outcomes.insert(ticket, Outcome::Loaded(vec![0xFF; length]));
            }
        })
    }

    /// The CPU stores a word a cycle.
    pub(in crate::run) fn store_cycles(length: usize) -> u64 {
        length.div_ceil(8) as u64
    }

    /// Has `start` begin an access at its offset in the BAR, if the process may make it.
    fn access(
        &mut self,
        process: Process,
        mapping: &Mapping,
        offset: u64,
        length: usize,
        start: impl FnOnce(&mut World, Ticket, u64),
    ) -> Ticket {
        let (ticket, world) = (self.ticket(), &mut *self.world.borrow_mut());
        let granted = world.nodes[process.node].mappings.get(&process.id);
        if mapping.holds(offset, length) && granted.is_some_and(|all| all.contains(mapping)) {
            world.activity += 1;
            start(world, ticket, mapping.offset + offset);
        } else {
            world.outcomes.insert(ticket, Outcome::Unmapped);
        }
        ticket
    }
}
