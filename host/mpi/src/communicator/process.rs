//! What all the communicators of one process share.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::rc::Rc;

use super::Lane;
use crate::device::{CONTEXTS, Device};
use crate::error::{Class, Result};

const LANES: u32 = Lane::Collective as u32 + 1;

pub struct Process {
    pub rank: usize,
    pub size: usize,
    pub device: RefCell<Device>,
    taken: RefCell<BTreeSet<u32>>,
    /// Contexts go round, so that a message that nobody received stays in its old communicator.
    next: Cell<u32>,
}

impl Process {
    pub fn new(device: Device) -> Rc<Self> {
        let (rank, size) = (device.launcher().rank(), device.launcher().size());
        Rc::new(Self {
            rank,
            size,
            device: device.into(),
            taken: RefCell::default(),
            next: 0.into(),
        })
    }
}

/// A process's own name for a communicator. Members need not agree on it, and only tell each other.
pub struct Context {
    process: Rc<Process>,
    first: u32,
}

impl Context {
    pub fn new(process: &Rc<Process>) -> Result<Self> {
        let (mut taken, next) = (process.taken.borrow_mut(), process.next.get());
        let mut all = (next..next + CONTEXTS).step_by(LANES as usize).map(|id| id % CONTEXTS);
        let exhausted = || {
            Class::OTHER
                .because(format!("a process has at most {} communicators", CONTEXTS / LANES))
        };
        let first = all.find(|&id| taken.insert(id)).ok_or_else(exhausted)?;
        process.next.set(first + LANES);
        Ok(Self { process: process.clone(), first })
    }

    pub fn id(&self, lane: Lane) -> u32 {
        self.first + lane as u32
    }

    pub fn process(&self) -> &Rc<Process> {
        &self.process
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        self.process.taken.borrow_mut().remove(&self.first);
    }
}
