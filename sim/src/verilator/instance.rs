//! One running copy of a model.

use std::ffi::CStr;
use std::sync::Arc;
use std::{ptr, slice};

use super::meter::Meter;
use super::model::{Handle, World};
use super::trial::Entrant;
use super::{Fault, Model, Port, PortValues, Recording};

/// Where Verilator keeps a port: in the smallest integer that holds it, or in 32-bit words.
#[derive(Clone, Copy)]
struct Slot {
    address: *mut u8,
    width: usize,
    is_input: bool,
}

/// A running copy of a [`Model`], clocked by its port `clk`.
///
/// Ports are plain memory. A cycle takes two evaluations, whether or not [`settle`](Self::settle)
/// is called before [`tick`](Self::tick).
pub struct Instance {
    model: Model,
    /// Reads the world as it is dropped, so it comes before it.
    meter: Option<Meter>,
    entrant: Option<Entrant>,
    world: Arc<World>,
    top: Handle,
    slots: Box<[Slot]>,
    clock: Option<Port>,
    reset: Option<Port>,
    inputs_changed: bool,
    fault: Option<Fault>,
    recording: Option<Box<Recording>>,
}

// SAFETY: the pointers lead into the world, which the instance keeps alive and enters to use them.
unsafe impl Send for Instance {}

impl Instance {
    pub(super) fn new(model: &Model, world: Arc<World>, name: &CStr, seed: u64) -> Self {
        // Verilator takes 31 bits, and reads 0 as a request for a seed of its own.
        let seed = ((seed.wrapping_add(1).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 33) as i32).max(1);
        let ports = &model.ports;
        let (mut top, mut addresses) = (ptr::null_mut(), vec![ptr::null_mut(); ports.len()]);
        // SAFETY: the shim writes one address for each port in the header that `ports` came from.
        let added = world.call(|world| unsafe {
            (model.shim.add)(world, name.as_ptr(), seed, &mut top, addresses.as_mut_ptr())
        });
        let slots = (ports.iter().zip(addresses))
            .map(|(port, address)| Slot { address, width: port.width, is_input: port.is_input })
            .collect();
        // SAFETY: only a wave shares a world, and `meter` is dropped before `world`.
        let meter = model.meters.as_ref().map(|meters| unsafe { meters.attach(world.handle) });
        let (clock, reset, model) = (model.find("clk"), model.find("rst"), model.clone());
        let (entrant, inputs_changed, fault) = (Entrant::new(), false, added.err());
        Self {
            model,
            meter,
            entrant,
            world,
            top,
            slots,
            clock,
            reset,
            inputs_changed,
            fault,
            recording: None,
        }
    }

    pub fn model(&self) -> &Model {
        &self.model
    }

    /// A port's value at the last [`settle`](Self::settle) or [`tick`](Self::tick).
    ///
    /// # Panics
    /// If the port has more than 64 bits.
    #[inline]
    pub fn get(&self, port: Port) -> u64 {
        let Slot { address, width, .. } = self.slots[port.0];
        // SAFETY: the type follows from the width, and only `&mut self` methods write a port.
        unsafe {
            match width {
                ..=8 => address.read().into(),
                9..=16 => address.cast::<u16>().read().into(),
                17..=32 => address.cast::<u32>().read().into(),
                33..=64 => address.cast::<u64>().read(),
                _ => self.misused(port, "has more than 64 bits"),
            }
        }
    }

    /// Drives an input with as many low bits of `value` as it has.
    ///
    /// # Panics
    /// If the port is an output, or has more than 64 bits.
    #[inline]
    pub fn set(&mut self, port: Port, value: u64) {
        let (old, Slot { address, width, .. }) = (self.get(port), self.input(port));
        let value = value & (u64::MAX >> (64 - width));
        self.inputs_changed |= value != old;
        let _turn = self.world.enter();
        // SAFETY: the type follows from the width, and no evaluation or sample is under way.
        unsafe {
            match width {
                ..=8 => address.write(value as u8),
                9..=16 => address.cast::<u16>().write(value as u16),
                17..=32 => address.cast::<u32>().write(value as u32),
                _ => address.cast::<u64>().write(value),
            }
        }
    }

    /// Like [`get`](Self::get) for a port of any width, low word first.
    pub fn get_wide(&self, port: Port) -> Vec<u64> {
        let Slot { address, width, .. } = self.slots[port.0];
        if width <= 64 {
            return vec![self.get(port)];
        }
        // SAFETY: a wide port is this many words, and only `&mut self` methods write it.
        let halves = unsafe { slice::from_raw_parts(address.cast::<u32>(), width.div_ceil(32)) };
        let join = |pair: &[u32]| pair.iter().rev().fold(0, |word, &half| word << 32 | half as u64);
        halves.chunks(2).map(join).collect()
    }

    /// The low 128 bits of a port of any width.
    pub(crate) fn get_u128(&self, port: Port) -> u128 {
        let Slot { address, width, .. } = self.slots[port.0];
        if width <= 64 {
            return self.get(port).into();
        }
        // SAFETY: a wide port is this many words, and only `&mut self` methods write it.
        let parts = unsafe { slice::from_raw_parts(address.cast::<u32>(), width.div_ceil(32)) };
        parts.iter().rfold(0, |high, &part| high << 32 | u128::from(part))
    }

    /// Like [`set`](Self::set) for a port of any width, low word first; missing words are zero.
    pub fn set_wide(&mut self, port: Port, words: &[u64]) {
        let Slot { address, width, .. } = self.input(port);
        let word = |index: usize| words.get(index).copied().unwrap_or(0);
        if width <= 64 {
            return self.set(port, word(0));
        }
        self.inputs_changed = true;
        let _turn = self.world.enter();
        for low in (0..width).step_by(32) {
            let mask = u32::MAX >> (low + 32).saturating_sub(width);
            let half = (word(low / 64) >> (low % 64)) as u32 & mask;
            // SAFETY: the word is inside the port, and no evaluation or sample is under way.
            unsafe { address.cast::<u32>().add(low / 32).write(half) }
        }
    }

    /// Lowers the clock, and lets the outputs follow the inputs.
    #[inline]
    pub fn settle(&mut self) {
        self.drive_clock(0);
    }

    /// Lets the outputs follow the inputs, and leaves `clk` as it is: for edges of other clocks.
    #[inline]
    pub fn evaluate(&mut self) {
        self.evaluate_at(false);
    }

    #[inline]
    fn evaluate_at(&mut self, is_rising: bool) {
        if self.inputs_changed && self.fault.is_none() {
            self.inputs_changed = false;
            let is_sampled = self.meter.as_mut().is_some_and(|meter| meter.prepare(is_rising));
            // SAFETY: `top` belongs to this world.
            self.fault =
                self.world.call(|world| unsafe { (self.model.shim.eval)(world, self.top) }).err();
            if is_sampled {
                self.sample();
            }
            if let Some(Err(fault)) = self.entrant.as_mut().map(Entrant::count) {
                self.fault = Some(fault);
            }
            if let Some(mut recording) = self.recording.take() {
                recording.add_step(self);
                self.recording = Some(recording);
            }
        }
    }

    /// Notes its pins after every evaluation from now on.
    pub fn start_recording(&mut self) {
        self.recording = Some(Box::new(Recording::new(&self.model)));
    }

    /// Ends the recording, if one was started.
    pub fn take_recording(&mut self) -> Option<Recording> {
        self.recording.take().map(|recording| *recording)
    }

    fn sample(&mut self) {
        let reset = self.reset.map(|reset| self.get(reset) != 0);
        if let Some(meter) = &mut self.meter {
            meter.sample(reset);
        }
    }

    /// Settles, then raises the clock. Fails from the first failed assertion or endless loop on.
    #[inline]
    pub fn tick(&mut self) -> Result<(), Fault> {
        self.drive_clock(0);
        self.drive_clock(1);
        self.fault.clone().map_or(Ok(()), Err)
    }

    /// Adds to the ticks that its transport has counted. Tells whether the model shows those.
    pub(crate) fn set_forward(&mut self, ticks: u16) -> bool {
        let _turn = self.world.enter();
        // SAFETY: `top` belongs to this world, and no evaluation or sample is under way.
        let elapsed = unsafe { (self.model.shim.elapsed)(self.world.handle, self.top).as_mut() };
        elapsed.map(|elapsed| *elapsed = elapsed.wrapping_add(ticks)).is_some()
    }

    /// Clocks the instance with steady inputs in a plain C++ loop: the yardstick for speed.
    ///
    /// # Panics
    /// If the model has no input `clk`.
    #[doc(hidden)]
    pub fn run_bare(&mut self, cycles: u64) -> Result<(), Fault> {
        let clock = self.input(self.clock.expect("the model has a clock")).address;
        if self.fault.is_none() {
            // SAFETY: `top` and `clock` belong to this world.
            let run = |world| unsafe { (self.model.shim.run)(world, self.top, clock, cycles) };
            self.fault = self.world.call(run).err();
        }
        self.fault.clone().map_or(Ok(()), Err)
    }

    #[inline]
    fn drive_clock(&mut self, level: u64) {
        if let Some(clock) = self.clock {
            self.set(clock, level);
        }
        self.evaluate_at(level == 1);
    }

    #[inline]
    fn input(&self, port: Port) -> Slot {
        let slot = self.slots[port.0];
        if !slot.is_input {
            self.misused(port, "is an output");
        }
        slot
    }

    #[cold]
    fn misused(&self, port: Port, why: &str) -> ! {
        panic!("port `{}` of `{}` {why}", self.model().ports[port.0].name, self.model().name())
    }
}

impl PortValues for Instance {
    #[inline]
    fn get(&self, port: Port) -> u64 {
        Self::get(self, port)
    }

    #[inline]
    fn set(&mut self, port: Port, value: u64) {
        Self::set(self, port, value);
    }
}
