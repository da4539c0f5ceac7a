//! A node and its host, as the agent sees them.

use std::cell::RefCell;
use std::time::Duration;

use corosensei::Yielder;
use scivia_host::agent::ProcessId;
use scivia_host::{Device, DeviceError};
use scivia_spec::pci::PAGE_BYTES;

use super::world::World;

/// What a fresh page of the agent's holds: it looks like a finished descriptor, not like zeros.
const JUNK: [u8; PAGE_BYTES as usize] = [0xA5; PAGE_BYTES as usize];

pub(super) struct Bus<'a> {
    pub world: &'a RefCell<World>,
    pub node: usize,
    /// The process whose pages may be pinned.
    pub caller: Option<ProcessId>,
    pub yielder: &'a Yielder<(), ()>,
}

impl Bus<'_> {
    /// Lets the rest of the machine run for a cycle.
    pub fn pause(&self) {
        self.yielder.suspend(());
    }

    /// Waits until the host has enumerated the card, and from then on reaches that life of it.
    pub fn adopt_card(&self) {
        while !self.world.borrow_mut().cluster.host(self.node).is_ready() {
            self.pause();
        }
        let world = &mut *self.world.borrow_mut();
        world.nodes[self.node].life = world.cluster.life(self.node);
    }

    pub fn has_lost_card(&self) -> bool {
        self.world.borrow().has_lost_card(self.node)
    }
}

impl Device for Bus<'_> {
    fn store(&mut self, bar: u64, offset: u64, bytes: &[u8]) {
        if !self.has_lost_card() {
            let World { cluster, nodes, activity, .. } = &mut *self.world.borrow_mut();
            *activity += 1;
            nodes[self.node].cpu.flush(cluster.host(self.node));
            cluster.host(self.node).write(bar, offset, bytes);
        }
    }

    fn load(&mut self, bar: u64, offset: u64, bytes: &mut [u8]) -> Result<(), DeviceError> {
        let mut ticket = None;
        let patience = self.world.borrow().cluster.patience();
        for _ in 0..patience {
            if self.has_lost_card() {
                return Err("the card has been reset".into());
            }
            let mut world = self.world.borrow_mut();
            let World { cluster, nodes, activity, .. } = &mut *world;
            let host = cluster.host(self.node);
            let ticket = *ticket.get_or_insert_with(|| {
                *activity += 1;
                nodes[self.node].cpu.flush(host);
                host.load(bar, offset, bytes.len())
            });
            if let Some(reply) = host.reply(ticket) {
                bytes.copy_from_slice(&reply.bytes);
                return Ok(());
            }
            drop(world);
            self.pause();
        }
        Err(format!("the card has not answered in {patience} cycles").into())
    }

    /// Only a manager asks, and it has a device of its own.
    fn hold_window_stores(&mut self, _: bool) {}

    fn take_interrupt(&mut self) -> bool {
        self.world.borrow_mut().cluster.host(self.node).take_interrupt()
    }

    fn allocate_page(&mut self) -> Option<u64> {
        let World { cluster, nodes, .. } = &mut *self.world.borrow_mut();
        let memory = &mut cluster.host(self.node).memory;
        let frame = memory.allocate(1);
        memory.write(frame, &JUNK);
        Some(nodes[self.node].memory.hold(frame))
    }

    fn pin_page(&mut self, address: u64) -> Option<u64> {
        let spaces = &mut self.world.borrow_mut().nodes[self.node].memory;
        spaces.frame(self.caller?, address).map(|frame| spaces.hold(frame))
    }

    fn release_page(&mut self, physical: u64) {
        let World { cluster, nodes, .. } = &mut *self.world.borrow_mut();
        nodes[self.node].memory.release(&mut cluster.host(self.node).memory, physical);
    }

    fn read_memory(&mut self, physical: u64, bytes: &mut [u8]) {
        self.world.borrow_mut().cluster.host(self.node).memory.read(physical, bytes);
    }

    fn write_memory(&mut self, physical: u64, bytes: &[u8]) {
        let World { cluster, nodes, .. } = &mut *self.world.borrow_mut();
        nodes[self.node].writes += 1;
        cluster.host(self.node).memory.write(physical, bytes);
    }

    fn now(&self) -> Duration {
        self.world.borrow().now()
    }
}
