//! A compiled module, loaded into this process.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::{fmt, fs, mem};

use libloading::os::unix::{Library, RTLD_LOCAL, RTLD_NOW};

use super::alias::Alias;
use super::compile::{HEADER, LIBRARY};
use super::meter::Meters;
use super::ports::{self, Declaration};
use super::{Build, Fault, Instance, ModelError, Port, trial};

pub(super) type Handle = *mut c_void;

/// The functions of `shim.cpp`. Those that return text return null unless they failed.
#[derive(Clone, Copy)]
pub(super) struct Shim {
    world: unsafe extern "C" fn() -> Handle,
    free: unsafe extern "C" fn(Handle),
    pub add: unsafe extern "C" fn(
        Handle,
        *const c_char,
        c_int,
        *mut Handle,
        *mut *mut u8,
    ) -> *const c_char,
    pub elapsed: unsafe extern "C" fn(Handle, Handle) -> *mut u16,
    pub eval: unsafe extern "C" fn(Handle, Handle) -> *const c_char,
    pub run: unsafe extern "C" fn(Handle, Handle, *mut u8, u64) -> *const c_char,
    pub sample: unsafe extern "C" fn(Handle, *const c_char) -> *const c_char,
}

/// A compiled module, from which any number of instances can be made. Clones are cheap.
#[derive(Clone)]
pub struct Model {
    module: Arc<str>,
    alias: Alias,
    pub(super) ports: Arc<[Declaration]>,
    pub(super) shim: Shim,
    pub(super) build: Build,
    pub(super) meters: Option<Meters>,
}

impl Model {
    pub(super) fn load(
        module: &str,
        alias: Alias,
        build: Build,
        entry: &Path,
    ) -> Result<Self, ModelError> {
        let header = fs::read_to_string(entry.join(HEADER)).map_err(ModelError::at(entry))?;
        // SAFETY: the library was built from `shim.cpp`, whose signatures `Shim` repeats.
        let (shim, meters) = unsafe {
            let library = Library::open(Some(entry.join(LIBRARY)), RTLD_NOW | RTLD_LOCAL)?;
            let shim = Shim {
                world: *library.get(b"scivia_world")?,
                free: *library.get(b"scivia_free")?,
                add: *library.get(b"scivia_add")?,
                elapsed: *library.get(b"scivia_elapsed")?,
                eval: *library.get(b"scivia_eval")?,
                run: *library.get(b"scivia_run")?,
                sample: *library.get(b"scivia_sample")?,
            };
            let meters = (build == Build::Coverage).then(|| Meters::load(&library, &alias));
            trial::attach(&library);
            // It stays loaded: it has destructors on every thread that used it.
            mem::forget(library);
            (shim, meters.transpose()?)
        };
        let mut ports = ports::declared_in(&header);
        ports.iter_mut().for_each(|port| port.name = alias.restore(&port.name));
        Ok(Self { module: module.into(), alias, ports: ports.into(), shim, build, meters })
    }

    /// The module's name in the Verilog.
    pub fn name(&self) -> &str {
        &self.module
    }

    pub fn port(&self, name: &str) -> Result<Port, ModelError> {
        self.find(name).ok_or_else(|| ModelError::NoPort {
            module: self.name().to_owned(),
            port: name.to_owned(),
            ports: self.ports.iter().map(|port| port.name.clone()).collect(),
        })
    }

    pub(crate) fn find(&self, name: &str) -> Option<Port> {
        self.ports.iter().position(|port| port.name == name).map(Port)
    }

    /// Each port, and whether it is an input.
    pub(crate) fn all_ports(&self) -> impl Iterator<Item = (Port, bool)> {
        self.ports.iter().enumerate().map(|(index, port)| (Port(index), port.is_input))
    }

    /// The bits in a port.
    pub fn width(&self, port: Port) -> usize {
        self.ports[port.0].width
    }

    /// A new instance with low inputs. `seed` decides its registers, its RAMs and the values of X.
    pub fn instance(&self, seed: u64) -> Instance {
        Instance::new(self, Arc::new(World::new(self, false)), c"top", seed)
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Model").field(&self.module).finish()
    }
}

/// Owns the C++ side of one instance, or of all the instances in a wave file.
pub(super) struct World {
    /// That of the model which made it.
    pub shim: Shim,
    alias: Alias,
    pub handle: Handle,
    /// Present if the world is shared; otherwise its one instance has it alone.
    turn: Option<Mutex<()>>,
}

// SAFETY: the shim keeps no state for a thread between calls.
unsafe impl Send for World {}
// SAFETY: whoever uses `handle` holds `enter`'s guard, or is the world's only user.
unsafe impl Sync for World {}

impl World {
    pub fn new(model: &Model, shared: bool) -> Self {
        // SAFETY: the call has no preconditions.
        let handle = unsafe { (model.shim.world)() };
        let turn = shared.then(Mutex::default);
        Self { shim: model.shim, alias: model.alias.clone(), handle, turn }
    }

    #[inline]
    pub fn enter(&self) -> Option<MutexGuard<'_, ()>> {
        self.turn.as_ref().map(|turn| turn.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// Makes a call into the shim, with the world to itself.
    #[inline]
    pub fn call(&self, call: impl FnOnce(Handle) -> *const c_char) -> Result<(), Fault> {
        let _turn = self.enter();
        let message = call(self.handle);
        if message.is_null() {
            return Ok(());
        }
        // SAFETY: the shim's message lasts until the next call on this world.
        Err(Fault(self.alias.restore(&unsafe { CStr::from_ptr(message) }.to_string_lossy())))
    }
}

impl Drop for World {
    fn drop(&mut self) {
        // SAFETY: every instance holds the world, so none is left.
        unsafe { (self.shim.free)(self.handle) }
    }
}
