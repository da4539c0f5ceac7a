//! What a manager's accesses do in the model, and how long they take.

use std::cell::RefCell;
use std::time::Duration;

use corosensei::Yielder;

use super::super::orders::{Letter, Post, State};
use super::world::{Host, READ_CYCLES, Shared, TIMEOUT};
use crate::Error;

/// One manager's view of the world.
pub struct Desk<'a> {
    pub shared: &'a RefCell<Shared>,
    pub node: usize,
    pub yielder: &'a Yielder<(), u64>,
}

impl Desk<'_> {
    fn load(&self, count: u64) {
        let Host { floods, holds_stores, .. } = self.shared.borrow().hosts[self.node];
        self.yielder.suspend(if floods && !holds_stores { TIMEOUT } else { count * READ_CYCLES });
    }
}

impl Post for Desk<'_> {
    fn send(&mut self, tag: u16, letter: &Letter) -> Result<(), Error> {
        self.shared.borrow_mut().send(self.node, tag, letter);
        Ok(())
    }

    fn receive(&mut self) -> Result<Option<(u16, State)>, Error> {
        let answer = self.shared.borrow_mut().network.nodes[self.node].inbox.pop_front();
        self.load(if answer.is_some() { 3 } else { 1 });
        Ok(answer)
    }

    fn clear(&mut self) {
        self.shared.borrow_mut().network.nodes[self.node].inbox.clear();
    }

    fn take_beat(&mut self) -> Result<bool, Error> {
        self.load(1);
        Ok(std::mem::take(&mut self.shared.borrow_mut().network.nodes[self.node].beat))
    }

    fn hold_window_stores(&mut self, held: bool) {
        self.shared.borrow_mut().hosts[self.node].holds_stores = held;
    }

    fn now(&self) -> Duration {
        Duration::from_nanos(self.shared.borrow().network.now)
    }
}
