//! The bench's ends of valid/ready streams, cycle by cycle.
//!
//! Nothing here is generic, so it is optimised with this crate even for a test that is not.

use std::collections::VecDeque;

use rand::Rng;

use crate::stalls::Stalls;
use crate::{Instance, Port};

/// The bench's end of a stream.
pub(super) trait Agent {
    /// Sets this cycle's inputs. May be called more than once a cycle.
    fn drive(&self, instance: &mut Instance);
    /// Observes the settled ports just before the clock rises.
    fn sample(&mut self, instance: &Instance, cycle: u64) -> Result<(), String>;
    /// Takes no part in the cycles of a reset.
    fn reset(&mut self, instance: &mut Instance);
}

pub(super) struct Wires {
    pub name: String,
    pub valid: Port,
    pub ready: Port,
    pub fields: Vec<Port>,
}

/// A value for each field.
type Item = Vec<u64>;

pub(super) struct Sending {
    wires: Wires,
    pub stalls: Stalls,
    queue: VecDeque<Item>,
    /// The first item was offered and not taken, so it must stay.
    committed: bool,
    junk: Item,
}

impl Sending {
    pub fn new(wires: Wires, seed: u64) -> Self {
        let junk = vec![0; wires.fields.len()];
        Self { wires, stalls: Stalls::new(seed), queue: VecDeque::new(), committed: false, junk }
    }

    pub fn push(&mut self, item: &[u64]) {
        self.queue.push_back(item.to_vec());
    }

    pub fn pending(&self) -> usize {
        self.queue.len()
    }

    pub fn clear(&mut self) {
        self.queue.clear();
        self.committed = false;
    }

    fn offer(&self) -> Option<&Item> {
        self.queue.front().filter(|_| self.committed || !self.stalls.now())
    }
}

impl Agent for Sending {
    fn drive(&self, instance: &mut Instance) {
        let offer = self.offer();
        instance.set(self.wires.valid, offer.is_some().into());
        for (&port, &value) in self.wires.fields.iter().zip(offer.unwrap_or(&self.junk)) {
            instance.set(port, value);
        }
    }

    fn sample(&mut self, instance: &Instance, _cycle: u64) -> Result<(), String> {
        let (offered, ready) = (self.offer().is_some(), instance.get(self.wires.ready) != 0);
        if offered && ready {
            self.queue.pop_front();
        }
        self.committed = offered && !ready;
        self.stalls.advance();
        self.stalls.rng.fill(&mut self.junk[..]);
        Ok(())
    }

    fn reset(&mut self, instance: &mut Instance) {
        self.committed = false;
        instance.set(self.wires.valid, 0);
    }
}

pub(super) struct Receiving {
    pub wires: Wires,
    /// Absent in a monitor.
    pub stalls: Option<Stalls>,
    pub items: VecDeque<(u64, Item)>,
    /// What was offered and not taken in the last cycle.
    waiting: Option<Item>,
    pub checked: bool,
}

impl Receiving {
    /// Drives `ready` if it has a seed.
    pub fn new(wires: Wires, seed: Option<u64>) -> Self {
        let stalls = seed.map(Stalls::new);
        Self { wires, stalls, items: VecDeque::new(), waiting: None, checked: true }
    }
}

impl Agent for Receiving {
    fn drive(&self, instance: &mut Instance) {
        if let Some(stalls) = &self.stalls {
            instance.set(self.wires.ready, (!stalls.now()).into());
        }
    }

    fn sample(&mut self, instance: &Instance, cycle: u64) -> Result<(), String> {
        let Wires { name, valid, ready, fields } = &self.wires;
        let read = || fields.iter().map(|&port| instance.get(port)).collect::<Item>();
        let offer = (instance.get(*valid) != 0).then(read);
        match (self.waiting.take().filter(|_| self.checked), offer) {
            (Some(old), None) => return Err(format!("`{name}` withdrew {old:x?} before ready")),
            (Some(old), Some(new)) if old != new => {
                return Err(format!("`{name}` changed from {old:x?} to {new:x?} before ready"));
            }
            (_, Some(item)) if instance.get(*ready) != 0 => self.items.push_back((cycle, item)),
            (_, offer) => self.waiting = offer,
        }
        if let Some(stalls) = &mut self.stalls {
            stalls.advance();
        }
        Ok(())
    }

    fn reset(&mut self, instance: &mut Instance) {
        self.waiting = None;
        if self.stalls.is_some() {
            instance.set(self.wires.ready, 0);
        }
    }
}
