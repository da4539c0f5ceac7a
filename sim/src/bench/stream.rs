//! Drivers and monitors of valid/ready streams.

use std::cell::RefCell;
use std::rc::Rc;

use super::agents::{Agent, Receiving, Sending, Wires};

/// Feeds a stream into a block. Its fields carry random bits whenever `valid` is low.
#[derive(Clone)]
pub struct Sender<const N: usize>(Rc<RefCell<Sending>>);

impl<const N: usize> Sender<N> {
    pub(super) fn new(wires: Wires, seed: u64) -> (Self, Rc<RefCell<dyn Agent>>) {
        let state = Rc::new(RefCell::new(Sending::new(wires, seed)));
        (Self(state.clone()), state)
    }

    /// Pauses between items in `percent` of all cycles.
    pub fn stalling(self, percent: u8) -> Self {
        self.set_stall(percent);
        self
    }

    pub fn set_stall(&self, percent: u8) {
        self.0.borrow_mut().stalls.percent = percent;
    }

    /// Queues an item, with a value for each field. It can be taken in the present cycle.
    pub fn send(&self, item: [u64; N]) {
        self.send_all([item]);
    }

    pub fn send_all(&self, items: impl IntoIterator<Item = [u64; N]>) {
        items.into_iter().for_each(|item| self.0.borrow_mut().push(&item));
    }

    /// Items that the block has not yet taken.
    pub fn pending(&self) -> usize {
        self.0.borrow().pending()
    }

    /// Withdraws every pending item, as a sender that is reset would.
    pub fn clear(&self) {
        self.0.borrow_mut().clear();
    }
}

/// Collects a stream's items, and fails the bench if one is withdrawn or changed before `ready`.
#[derive(Clone)]
pub struct Receiver<const N: usize>(Rc<RefCell<Receiving>>);

impl<const N: usize> Receiver<N> {
    /// Drives `ready` if it has a seed.
    pub(super) fn new(wires: Wires, seed: Option<u64>) -> (Self, Rc<RefCell<dyn Agent>>) {
        let state = Rc::new(RefCell::new(Receiving::new(wires, seed)));
        (Self(state.clone()), state)
    }

    /// Holds `ready` low in `percent` of all cycles.
    pub fn stalling(self, percent: u8) -> Self {
        self.set_stall(percent);
        self
    }

    /// # Panics
    /// On a monitor, which does not drive `ready`.
    pub fn set_stall(&self, percent: u8) {
        self.0.borrow_mut().stalls.as_mut().expect("a monitor cannot stall").percent = percent;
    }

    /// Lets the block withdraw or change an item that has not been taken.
    pub fn unchecked(self) -> Self {
        self.0.borrow_mut().checked = false;
        self
    }

    /// Items collected and not yet taken.
    pub fn len(&self) -> usize {
        self.0.borrow().items.len()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The oldest item.
    pub fn take(&self) -> Option<[u64; N]> {
        self.take_timed().map(|(_, item)| item)
    }

    /// The oldest item, after the cycle in which it passed.
    pub fn take_timed(&self) -> Option<(u64, [u64; N])> {
        let (cycle, item) = self.0.borrow_mut().items.pop_front()?;
        Some((cycle, item.try_into().expect("it has a value for each field")))
    }

    pub fn take_all(&self) -> Vec<[u64; N]> {
        std::iter::from_fn(|| self.take()).collect()
    }

    pub(super) fn name(&self) -> String {
        self.0.borrow().wires.name.clone()
    }
}
