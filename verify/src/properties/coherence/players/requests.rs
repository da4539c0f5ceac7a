//! Turns a move into bursts, and enters them in the history.

use scivia_sim::Error;
use scivia_sim::axi::{Burst, BurstKind, WriteBeat};
use scivia_spec::coherence::LINE_BYTES;
use scivia_spec::lock::{Lock, Width};
use scivia_spec::registers::{COHERENCE_COMMAND, coherence_command};
use scivia_spec::window::Atomic;

use super::{Channel, Open, Player, Players, addresses};
use crate::designs::has_registers;
use crate::prelude::*;
use crate::properties::axi_cluster::Request;
use crate::properties::coherence::history::{Access, Byte};
use crate::properties::coherence::moves::Move;

impl Players<'_> {
    pub(super) fn make(
        &mut self,
        node: usize,
        player: &mut Player,
        next: Move,
    ) -> Result<(), Error> {
        let has_registers = has_registers(self.rig.design());
        let plot_of = |request: Request| self.plots[request.range % self.cached];
        match next {
            Move::Burst(request) => {
                let burst = request.burst(&plot_of(request).addresses());
                self.send(
                    node,
                    player,
                    burst,
                    request.is_write.then_some(request.holes_percent),
                    Vec::new(),
                );
            }
            Move::Uncached(request) if self.plots.len() > self.cached => {
                let whole = Request { kind: BurstKind::Incr, size: 8, ..request };
                let burst = whole.burst(&self.plots[self.cached].addresses());
                self.send(node, player, burst, request.is_write.then_some(0), Vec::new());
            }
            Move::Exclusive(request) => {
                let beats = (1 << (request.beats % 5)).min(LINE_BYTES / request.size);
                let place = request.place - request.place % (beats * request.size);
                let address = plot_of(request).address + place;
                let mut burst = Burst::new(BurstKind::Incr, address, request.size, beats as usize);
                let ids = 1u32 << self.rig.design().axi().expect("AXI4 nodes").id_bits;
                (burst.id, burst.is_exclusive) = ((u32::from(request.id) % ids) as u16, true);
                // A second read of the same id would renew the first one's reservation.
                let shares_id = |open: &Open| matches!(open, Open::Burst { burst: other, .. } if other.is_exclusive && other.id == burst.id);
                if !player.open.iter().any(shares_id) {
                    self.send(node, player, burst, None, Vec::new());
                }
            }
            Move::Swap(request) if has_registers => {
                let width = if request.size == 8 { Width::Eight } else { Width::Four };
                let (plot, place) =
                    (plot_of(request), request.place - request.place % width.bytes());
                let address = plot.address + place;
                let writes = Vec::from_iter(
                    (0..width.bytes()).map(|at| self.history.new_value(address + at)),
                );
                let data = writes.iter().rfold(0, |data, &(_, value)| data << 8 | u64::from(value));
                let atomic = Atomic {
                    lock: Lock::MaskSwap,
                    width,
                    offset: plot.offset + place,
                    data,
                    arg: u64::MAX,
                };
                let number = self.cluster.start_axi_atomic(node, plot.home as u16, atomic)?;
                let start = self.cluster.cycle();
                let access = self.history.push(Access { node, start, writes, ..Access::default() });
                player.open.push(Open::Swap { number, address, access });
            }
            Move::Flush if has_registers => self.cluster.set_axi_register(
                node,
                COHERENCE_COMMAND,
                coherence_command::FLUSH.put(1),
            )?,
            Move::Pause(cycles) => player.wakes = self.cluster.cycle() + cycles,
            Move::Uncached(_) | Move::Swap(_) | Move::Flush => {}
        }
        Ok(())
    }

    /// A write has the share of its strobes that are low. An exclusive one is a single access, which
    /// also reads what its read `saw`.
    pub(super) fn send(
        &mut self,
        node: usize,
        player: &mut Player,
        burst: Burst,
        holes: Option<u32>,
        saw: Vec<Byte>,
    ) {
        let is_write = holes.is_some();
        let is_cached =
            self.plots[..self.cached].iter().any(|plot| plot.addresses().contains(&burst.address));
        let (mut accesses, mut beats) = (Vec::new(), Vec::new());
        for beat in 0..burst.beats {
            if beat == 0 || !(is_write && burst.is_exclusive) {
                let (start, reads) = (self.cluster.cycle(), saw.clone());
                let number = self.history.accesses.len();
                let after = player.channels[usize::from(is_write)].enter(number, is_cached);
                accesses.push(self.history.push(Access {
                    node,
                    start,
                    after,
                    reads,
                    ..Access::default()
                }));
            }
            let (mut word, mut strobes): ([u8; 8], u8) = (self.rng.random(), 0);
            for address in addresses(burst, beat) {
                if holes.is_some_and(|percent| !self.rng.random_ratio(percent, 100)) {
                    let byte = self.history.new_value(address);
                    (word[address as usize % 8], strobes) = (byte.1, strobes | 1 << (address % 8));
                    self.history.accesses.last_mut().expect("it was pushed").writes.push(byte);
                }
            }
            beats.push(WriteBeat { data: u64::from_le_bytes(word), strobes });
        }
        let manager = self.cluster.manager(node);
        let ticket =
            if is_write { manager.write_burst(burst, &beats) } else { manager.read_burst(burst) };
        player.channels[usize::from(is_write)].open.push_back(ticket);
        player.open.push(Open::Burst { ticket, burst, is_write, accesses });
    }
}

impl Channel {
    /// Gives the accesses that this one follows.
    fn enter(&mut self, number: usize, is_cached: bool) -> Vec<usize> {
        let mut after = Vec::from_iter(self.last_cached);
        if is_cached {
            after.append(&mut self.uncached_since);
            self.last_cached = Some(number);
        } else {
            self.uncached_since.push(number);
        }
        after
    }
}
