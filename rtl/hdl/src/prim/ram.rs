//! RAMs with one write port and one read port. They print as arrays of the block that holds them.
//!
//! Contents are unknown until written. Address bits above those that the depth needs are ignored.

use std::collections::HashMap;

use super::register::Edge;
use crate::declaration::Declaration;
use crate::prelude::*;

/// A block RAM: `read_data` follows a cycle after `read_enable`, and holds until the next.
///
/// Reading a word in the cycle that writes it gives X, as it may on a real device.
#[derive(LogicBlock, Default)]
pub struct Ram<T: Pack, const A: usize> {
    pub clock: Signal<In, Domain>,
    pub write_enable: Signal<In, bool>,
    pub write_address: Signal<In, Bits<A>>,
    pub write_data: Signal<In, T>,
    pub read_enable: Signal<In, bool>,
    pub read_address: Signal<In, Bits<A>>,
    pub read_data: Signal<Out, T>,
    _words: Words<T, A>,
}

/// A RAM in LUTs: `read_data` follows `read_address` at once, and shows a write from the next cycle.
#[derive(LogicBlock, Default)]
pub struct LutRam<T: Pack, const A: usize> {
    pub clock: Signal<In, Domain>,
    pub write_enable: Signal<In, bool>,
    pub write_address: Signal<In, Bits<A>>,
    pub write_data: Signal<In, T>,
    pub read_address: Signal<In, Bits<A>>,
    pub read_data: Signal<Out, T>,
    _words: Words<T, A>,
}

impl<T: Pack, const A: usize> Ram<T, A> {
    pub fn new(depth: usize) -> Self {
        Self { _words: Words::new(depth), ..Self::default() }
    }
}

impl<T: Pack, const A: usize> LutRam<T, A> {
    pub fn new(depth: usize) -> Self {
        Self { _words: Words::new(depth), ..Self::default() }
    }
}

impl<T: Pack, const A: usize> Logic for Ram<T, A> {
    fn update(&mut self) {
        if self._words.edge.rises(self.clock.val()) {
            if self.read_enable.val() {
                self.read_data.next = self._words.read(self.read_address.val());
            }
            if self.write_enable.val() {
                self._words.write(self.write_address.val(), self.write_data.val());
            }
        }
    }

    fn hdl(&self) -> Verilog {
        self._words.declare(true)
    }
}

impl<T: Pack, const A: usize> Logic for LutRam<T, A> {
    fn update(&mut self) {
        if self._words.edge.rises(self.clock.val()) && self.write_enable.val() {
            self._words.write(self.write_address.val(), self.write_data.val());
        }
        self.read_data.next = self._words.read(self.read_address.val());
    }

    fn hdl(&self) -> Verilog {
        self._words.declare(false)
    }
}

/// The Rust model's contents.
struct Words<T, const A: usize> {
    depth: usize,
    written: HashMap<usize, T>,
    edge: Edge,
}

/// As deep as the address reaches.
impl<T: Pack, const A: usize> Default for Words<T, A> {
    fn default() -> Self {
        Self::new(1 << A)
    }
}

impl<T: Pack, const A: usize> Words<T, A> {
    fn new(depth: usize) -> Self {
        assert!((1..=1 << A).contains(&depth), "{A} address bits cannot serve {depth} words");
        Self { depth, written: HashMap::new(), edge: Edge::default() }
    }

    fn index(&self, address: Bits<A>) -> usize {
        address.index() % self.depth.next_power_of_two()
    }

    fn read(&self, address: Bits<A>) -> T {
        self.written.get(&self.index(address)).copied().unwrap_or_default()
    }

    fn write(&mut self, address: Bits<A>, word: T) {
        self.written.insert(self.index(address), word);
    }

    fn declare(&self, registered_read: bool) -> Verilog {
        Declaration::Memory { depth: self.depth, registered_read }.announce();
        Verilog::Empty
    }
}
