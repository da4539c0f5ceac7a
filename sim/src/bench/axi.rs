//! An AXI4 manager or RAM on a bench.

use std::cell::RefCell;
use std::rc::Rc;

use rand::Rng;

use super::Bench;
use super::agents::Agent;
use crate::axi::{Manager, Ram, Wires};
use crate::{Instance, Model, ModelError};

struct Attached<T> {
    model: Rc<RefCell<T>>,
    wires: Wires,
}

impl Bench {
    /// Drives the ports `<prefix>_awvalid` and so on. A broken rule fails the cycle, and a reset
    /// drops every open burst. Hold no borrow while the bench runs.
    ///
    /// A port with no `awlen` is AXI4-Lite with 32-bit data: use `write` and `read` on it, not bursts.
    pub fn axi_manager(&mut self, prefix: &str) -> Rc<RefCell<Manager>> {
        let wires = self.axi_wires(prefix, Wires::of_subordinate);
        let seed = self.rng.random();
        let model = Rc::new(RefCell::new(wires.manager(self.instance.borrow().model(), seed)));
        self.attach((Rc::clone(&model), Rc::new(RefCell::new(Attached { model, wires }))))
    }

    /// Answers those ports, likewise. The memory survives a reset.
    pub fn axi_ram(&mut self, prefix: &str) -> Rc<RefCell<Ram>> {
        let wires = self.axi_wires(prefix, Wires::of);
        let model = Rc::new(RefCell::new(Ram::new(self.rng.random())));
        self.attach((Rc::clone(&model), Rc::new(RefCell::new(Attached { model, wires }))))
    }

    fn axi_wires(
        &self,
        prefix: &str,
        find: fn(&Model, &str) -> Result<Wires, ModelError>,
    ) -> Wires {
        find(self.instance.borrow().model(), prefix).unwrap_or_else(|error| panic!("{error}"))
    }
}

impl Agent for Attached<Manager> {
    fn drive(&self, instance: &mut Instance) {
        self.wires.drive_manager(&self.model.borrow(), instance);
    }

    fn sample(&mut self, instance: &Instance, _: u64) -> Result<(), String> {
        self.wires.sample(Some(instance), |bus| self.model.borrow_mut().tick(bus))
    }

    fn reset(&mut self, instance: &mut Instance) {
        self.model.borrow_mut().reset();
        self.drive(instance);
    }
}

impl Agent for Attached<Ram> {
    fn drive(&self, instance: &mut Instance) {
        self.wires.drive_ram(&self.model.borrow(), instance);
    }

    fn sample(&mut self, instance: &Instance, _: u64) -> Result<(), String> {
        self.wires.sample(Some(instance), |bus| self.model.borrow_mut().tick(bus))
    }

    fn reset(&mut self, instance: &mut Instance) {
        self.model.borrow_mut().reset();
        self.drive(instance);
    }
}
