//! A device in software, which joins the processes of one node.
//!
//! It takes the NIC's doorbells, descriptors and control pages, and writes the same statuses and
//! queue entries. It takes no time: a store to a doorbell has had its whole effect on return.

mod adapter;
mod completion_queues;
mod contexts;
mod descriptors;
mod memory;
mod transfers;
mod windows;

use std::collections::BTreeMap;

use scivia_spec::{
    descriptor::{DOORBELL_PAGE_BYTES, Doorbell},
    notify::queue_doorbell,
    pci::{DOORBELL_BAR, WINDOW_BAR},
};

use crate::{
    Device,
    agent::{
        Limits,
        adapter::{Event, Facts},
    },
    nic::Tags,
};

/// Of VIs, and likewise of completion queues.
const CONTEXTS: u16 = 1024;

#[derive(Debug)]
pub(crate) struct Loopback {
    facts: Facts,
    tags: Tags,
    memory: memory::Memory,
    contexts: BTreeMap<u16, contexts::Context>,
    queues: BTreeMap<u16, completion_queues::Ring>,
    windows: windows::Windows,
    events: Vec<Event>,
}

impl Loopback {
    /// It has the limits of the NIC beside it, so that one program suits both.
    pub fn new(nic: Facts) -> Self {
        let limits =
            Limits { vis: CONTEXTS.into(), cqs: CONTEXTS.into(), mailboxes: 0, ..nic.limits };
        Self {
            facts: Facts { limits, ..nic },
            tags: Tags::default(),
            memory: memory::Memory::new(),
            contexts: BTreeMap::new(),
            queues: BTreeMap::new(),
            windows: windows::Windows::default(),
            events: Vec::new(),
        }
    }

    pub fn has_events(&self) -> bool {
        !self.events.is_empty()
    }

    pub fn store(&mut self, device: &mut dyn Device, bar: u64, offset: u64, bytes: &[u8]) {
        match bar {
            DOORBELL_BAR => self.ring(device, offset, bytes),
            WINDOW_BAR => self.windows.store(device, &self.memory, offset, bytes),
            _ => {}
        }
    }

    pub fn load(&mut self, device: &mut dyn Device, bar: u64, offset: u64, bytes: &mut [u8]) {
        bytes.fill(0xff);
        if bar == WINDOW_BAR {
            self.windows.load(device, &self.memory, offset, bytes);
        }
    }

    /// A copy that rides with a doorbell is ignored, since the descriptor is at hand.
    fn ring(&mut self, device: &mut dyn Device, offset: u64, bytes: &[u8]) {
        let within = offset % DOORBELL_PAGE_BYTES;
        let page =
            |first: u64| u16::try_from(offset.checked_sub(first)? / DOORBELL_PAGE_BYTES).ok();
        if let Some(queue) = page(queue_doorbell(CONTEXTS.into(), 0)) {
            if let (Some(ring), 0, Some(&taken)) =
                (self.queues.get_mut(&queue), within, bytes.first_chunk())
            {
                ring.taken = u32::from_le_bytes(taken) as u16;
            }
        } else if let (Some(context), Some(doorbell)) = (page(0), Doorbell::decode(within, bytes)) {
            self.post(device, context, doorbell);
        }
    }
}

/// For tests in which it stands in for a NIC.
#[cfg(test)]
impl Loopback {
    pub fn raise(&mut self, event: Event) {
        self.events.push(event);
    }

    pub fn far_ends(&self) -> impl Iterator<Item = (u16, crate::agent::adapter::FarEnd)> {
        self.contexts.iter().filter_map(|(&index, context)| Some((index, context.far_end?)))
    }
}

/// The lowest index in `range` that is not a key.
fn free_index<T>(taken: &BTreeMap<u16, T>, mut range: std::ops::Range<u16>) -> Option<u16> {
    range.find(|index| !taken.contains_key(index))
}
