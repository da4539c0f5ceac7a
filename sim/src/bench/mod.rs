//! A testbench around one block.

mod agents;
mod axi;
mod stream;

use std::cell::{RefCell, RefMut};
use std::path::Path;
use std::rc::Rc;

use agents::{Agent, Wires};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
pub use stream::{Receiver, Sender};

use crate::{Build, Fault, Instance, ModelError, Port, RESET_CYCLES, Rtl, Wave};

/// A port's name, or the [`Port`] that [`Bench::port`] found for it.
pub trait PortName {
    fn on(self, bench: &Bench) -> Port;
}

impl PortName for Port {
    fn on(self, _: &Bench) -> Port {
        self
    }
}

impl<T: AsRef<str> + ?Sized> PortName for &T {
    fn on(self, bench: &Bench) -> Port {
        bench.port(self.as_ref())
    }
}

/// One block with a clock, a reset and stream drivers. It starts in a random state with low inputs.
///
/// Naming a port that the block lacks is a mistake in the test, and panics.
pub struct Bench {
    instance: RefCell<Instance>,
    agents: Vec<Rc<RefCell<dyn Agent>>>,
    wave: Option<Wave>,
    rng: Xoshiro256PlusPlus,
    cycle: u64,
}

impl Bench {
    /// `seed` decides the block's first state and every stall.
    pub fn new(rtl: &Rtl, module: &str, seed: u64) -> Result<Self, ModelError> {
        Ok(Self::around(rtl.model(module)?.instance(seed), seed))
    }

    /// A bench that records every signal in the FST file at `path`.
    pub fn recording(rtl: &Rtl, module: &str, seed: u64, path: &Path) -> Result<Self, ModelError> {
        let model = rtl.build(module, Build::Waves)?;
        let wave = Wave::create(&model, path)?;
        let bench = Self::around(wave.instance(&model, "bench", seed), seed);
        Ok(Self { wave: Some(wave), ..bench })
    }

    /// A bench for an instance from any build; `seed` decides every stall.
    #[doc(hidden)]
    pub fn around(instance: Instance, seed: u64) -> Self {
        let rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        Self { instance: RefCell::new(instance), agents: Vec::new(), wave: None, rng, cycle: 0 }
    }

    pub fn port(&self, name: &str) -> Port {
        self.instance.borrow().model().port(name).unwrap_or_else(|error| panic!("{error}"))
    }

    /// For a test that drives further clocks between two calls of [`tick`](Self::tick).
    #[doc(hidden)]
    pub fn instance(&mut self) -> &mut Instance {
        self.instance.get_mut()
    }

    /// The bits in a port.
    pub fn width(&self, port: impl PortName) -> usize {
        let port = port.on(self);
        self.instance.borrow().model().width(port)
    }

    /// Drives an input, until it is set again, with as many low bits of `value` as it has.
    pub fn set(&self, port: impl PortName, value: u64) {
        self.set_port(port.on(self), value);
    }

    /// The value that the next clock edge would see.
    pub fn get(&self, port: impl PortName) -> u64 {
        self.get_port(port.on(self))
    }

    /// Like [`set`](Self::set) for a port of any width, low word first.
    pub fn set_wide(&self, port: impl PortName, words: &[u64]) {
        let port = port.on(self);
        self.instance.borrow_mut().set_wide(port, words);
    }

    /// Like [`get`](Self::get) for a port of any width, low word first.
    pub fn get_wide(&self, port: impl PortName) -> Vec<u64> {
        let port = port.on(self);
        self.settled().get_wide(port)
    }

    /// Drives the ports `<stream>_valid` and `<stream>_<field>`, and obeys `<stream>_ready`.
    /// A `*` in `stream` stands for the part that varies, as in `s_axis_pcie_t*`.
    pub fn sender<const N: usize>(&mut self, stream: &str, fields: [&str; N]) -> Sender<N> {
        let made = Sender::new(self.wires(stream, fields), self.rng.random());
        self.attach(made)
    }

    /// Drives `<stream>_ready`, and collects the items that pass.
    pub fn receiver<const N: usize>(&mut self, stream: &str, fields: [&str; N]) -> Receiver<N> {
        let made = Receiver::new(self.wires(stream, fields), Some(self.rng.random()));
        self.attach(made)
    }

    /// Collects the items that pass, and drives nothing.
    pub fn monitor<const N: usize>(&mut self, stream: &str, fields: [&str; N]) -> Receiver<N> {
        self.attach(Receiver::new(self.wires(stream, fields), None))
    }

    /// Holds `rst` high for 16 cycles, with all streams idle. Senders keep their pending items.
    pub fn reset(&mut self) -> Result<(), Fault> {
        self.set("rst", 1);
        for agent in &self.agents {
            agent.borrow_mut().reset(self.instance.get_mut());
        }
        (0..RESET_CYCLES).try_for_each(|_| self.edge())?;
        self.set("rst", 0);
        Ok(())
    }

    /// Cycles run so far, not counting resets.
    pub fn cycle(&self) -> u64 {
        self.cycle
    }

    /// Runs one cycle.
    pub fn tick(&mut self) -> Result<(), Fault> {
        let instance = self.settled();
        let sampled = (self.agents.iter())
            .try_for_each(|agent| agent.borrow_mut().sample(&instance, self.cycle));
        drop(instance);
        // The edge comes even after a broken handshake, so that the wave shows it.
        self.edge()?;
        sampled.map_err(|why| self.fault(&why))?;
        self.cycle += 1;
        Ok(())
    }

    pub fn run(&mut self, cycles: u64) -> Result<(), Fault> {
        (0..cycles).try_for_each(|_| self.tick())
    }

    /// Runs until `done`, and returns the cycles that took. After `limit`, fails and names `what`.
    pub fn until(
        &mut self,
        what: &str,
        limit: u64,
        mut done: impl FnMut(&Self) -> bool,
    ) -> Result<u64, Fault> {
        let start = self.cycle;
        while !done(self) {
            if self.cycle - start == limit {
                return Err(self.fault(&format!("waited {limit} cycles for {what}")));
            }
            self.tick()?;
        }
        Ok(self.cycle - start)
    }

    /// Takes the next item from `receiver`, running up to `limit` cycles for it.
    pub fn next<const N: usize>(
        &mut self,
        receiver: &Receiver<N>,
        limit: u64,
    ) -> Result<[u64; N], Fault> {
        self.until(&format!("`{}`", receiver.name()), limit, |_| !receiver.is_empty())?;
        Ok(receiver.take().expect("the wait ended with an item"))
    }

    // Not generic, so optimised even for a test that is not.
    #[inline(never)]
    fn set_port(&self, port: Port, value: u64) {
        self.instance.borrow_mut().set(port, value);
    }

    #[inline(never)]
    fn get_port(&self, port: Port) -> u64 {
        self.settled().get(port)
    }

    fn wires<const N: usize>(&self, stream: &str, fields: [&str; N]) -> Wires {
        let pattern = if stream.contains('*') { stream.to_owned() } else { format!("{stream}_*") };
        let port = |part| self.port(&pattern.replace('*', part));
        let (valid, ready) = (port("valid"), port("ready"));
        Wires { name: stream.to_owned(), valid, ready, fields: fields.map(port).into() }
    }

    fn attach<T>(&mut self, (handle, agent): (T, Rc<RefCell<dyn Agent>>)) -> T {
        self.agents.push(agent);
        handle
    }

    fn settled(&self) -> RefMut<'_, Instance> {
        let mut instance = self.instance.borrow_mut();
        for agent in &self.agents {
            agent.borrow().drive(&mut instance);
        }
        instance.settle();
        instance
    }

    fn edge(&mut self) -> Result<(), Fault> {
        let sample = || self.wave.as_ref().map_or(Ok(()), Wave::sample);
        let instance = self.instance.get_mut();
        instance.settle();
        let outcome = sample().and(instance.tick()).and(sample());
        outcome.map_err(|Fault(why)| self.fault(&why))
    }

    fn fault(&self, why: &str) -> Fault {
        Fault(format!("{}, cycle {}: {why}", self.instance.borrow().model().name(), self.cycle))
    }
}
