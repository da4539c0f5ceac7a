//! The library's state, and the way into it.

use std::cell::{Cell, OnceCell, RefCell};
use std::ffi::c_int;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use super::objects::{Comm, Handle, Handler, Key, Pending, Reaction, Table, new_handle};
use crate::communicator::{Communicator, Group, Process};
use crate::datatype::{self, Datatype};
use crate::device::Device;
use crate::error::{Class, Error, Result, abort};
use crate::operation::{Operation, Predefined};
use crate::request::Attached;

pub const COMM_NULL: Handle = 0x100;
pub const COMM_WORLD: Handle = 0x101;
pub const COMM_SELF: Handle = 0x102;
pub const GROUP_EMPTY: Handle = 0x109;
pub const ERRORS_ARE_FATAL: Handle = 0x141;
pub const ERRORS_ABORT: Handle = 0x142;
pub const ERRORS_RETURN: Handle = 0x143;

pub struct Library {
    pub process: Rc<Process>,
    pub comms: Table<Comm>,
    pub groups: Table<Group>,
    pub datatypes: Table<Datatype>,
    pub operations: Table<Operation>,
    pub requests: Table<Pending>,
    pub handlers: Table<Handler>,
    pub keys: Table<Key>,
    pub attached: RefCell<Attached>,
    /// Whose handler gets an error of the present call.
    blamed: RefCell<Option<Rc<Comm>>>,
}

impl Library {
    fn new(device: Device) -> Result<Self> {
        let mpi = Self {
            process: Process::new(device),
            comms: Table::new(COMM_NULL, "communicator", Class::COMM),
            groups: Table::new(0x108, "group", Class::GROUP),
            datatypes: Table::new(0x200, "datatype", Class::TYPE),
            operations: Table::new(0x20, "operation", Class::OP),
            requests: Table::new(0x180, "request", Class::REQUEST),
            handlers: Table::new(0x140, "error handler", Class::ARG),
            keys: Table::new(0, "attribute key", Class::KEYVAL),
            attached: RefCell::default(),
            blamed: RefCell::default(),
        };
        let reactions = [
            (ERRORS_ARE_FATAL, Reaction::Abort),
            (ERRORS_ABORT, Reaction::Abort),
            (ERRORS_RETURN, Reaction::Return),
        ];
        for (handle, reaction) in reactions {
            mpi.handlers.put(handle, Handler { handle, reaction, loans: 0.into() });
        }
        for (handle, inner) in
            [COMM_WORLD, COMM_SELF].into_iter().zip(Communicator::predefined(&mpi.process))
        {
            mpi.comms.put(handle, Comm::new(handle, inner, mpi.handlers.get(ERRORS_ARE_FATAL)?));
        }
        for operation in Predefined::ALL {
            mpi.operations.put(operation as Handle, Operation::Predefined(operation));
        }
        for (_, handle, datatype) in datatype::predefined() {
            mpi.datatypes.put(handle, datatype);
        }
        mpi.groups.put(GROUP_EMPTY, Group::default());
        Ok(mpi)
    }

    /// A new communicator takes its parent's error handler.
    pub fn adopt(&self, inner: Option<Communicator>, parent: &Comm) -> Handle {
        inner.map_or(COMM_NULL, |inner| {
            let handle = new_handle();
            self.comms.put(handle, Comm::new(handle, inner, parent.handler.borrow().clone()))
        })
    }

    pub fn blame(&self, comm: &Rc<Comm>) {
        self.blamed.replace(Some(comm.clone()));
    }

    fn raise(&self, name: &str, comm: &Comm, error: Error) -> c_int {
        let reaction = comm.handler.borrow().reaction;
        let (mut handle, mut code) = (comm.handle, error.class.0);
        match reaction {
            Reaction::Return => {}
            // SAFETY: the program gave it as a handler.
            Reaction::Call(function) => unsafe { function(&mut handle, &mut code) },
            Reaction::Abort => {
                let class =
                    error.class.describe().map_or(format!("error {code}"), |it| it.0.into());
                abort(
                    1,
                    format_args!("rank {}: {class} in {name}: {}", self.process.rank, error.why),
                )
            }
        }
        error.class.0
    }
}

struct Serialized(OnceCell<Library>);

// SAFETY: it is reached only through `with_lock`.
unsafe impl Sync for Serialized {}

pub static HAS_STARTED: AtomicBool = AtomicBool::new(false);
pub static HAS_ENDED: AtomicBool = AtomicBool::new(false);

/// Threads take turns. A program's callback may call in again.
fn with_lock<T>(work: impl FnOnce(&OnceCell<Library>) -> T) -> T {
    static LIBRARY: Serialized = Serialized(OnceCell::new());
    static LOCK: Mutex<()> = Mutex::new(());
    thread_local!(static IS_INSIDE: Cell<bool> = const { Cell::new(false) });
    let was_inside = IS_INSIDE.replace(true);
    let _turn = (!was_inside).then(|| LOCK.lock().unwrap_or_else(PoisonError::into_inner));
    let result = work(&LIBRARY.0);
    IS_INSIDE.set(was_inside);
    result
}

pub fn start(open: impl FnOnce() -> Result<Device>) -> Result {
    with_lock(|library| {
        Class::OTHER.unless(library.get().is_none(), || "MPI can start only once".into())?;
        let new = Library::new(open()?)?;
        library.get_or_init(|| new);
        HAS_STARTED.store(true, Ordering::Release);
        Ok(())
    })
}

/// Makes a call. An error goes to the handler of `comm`, or else the world's.
pub fn enter(
    name: &'static str,
    comm: Option<Handle>,
    call: impl FnOnce(&Library) -> Result,
) -> c_int {
    with_lock(|library| {
        let mpi = match library.get() {
            None => abort(1, format_args!("{name} was called before MPI_Init")),
            Some(_) if HAS_ENDED.load(Ordering::Acquire) => {
                abort(1, format_args!("{name} was called after MPI_Finalize"))
            }
            Some(mpi) => mpi,
        };
        let outer = mpi.blamed.replace(comm.and_then(|comm| mpi.comms.get(comm).ok()));
        let rename = |name| std::mem::replace(&mut mpi.process.device.borrow_mut().call, name);
        let outer_name = rename(name);
        let (result, blamed) = (call(mpi), mpi.blamed.replace(outer));
        rename(outer_name);
        let Err(error) = result else { return 0 };
        let world = || mpi.comms.get(COMM_WORLD).expect("it cannot be freed");
        mpi.raise(name, &blamed.unwrap_or_else(world), error)
    })
}

/// Makes a call that any thread may make at any time.
pub fn at_any_time(name: &'static str, call: impl FnOnce() -> Result) -> c_int {
    let is_running = || HAS_STARTED.load(Ordering::Acquire) && !HAS_ENDED.load(Ordering::Acquire);
    match call() {
        Ok(()) => 0,
        Err(error) if is_running() => enter(name, None, |_| Err(error)),
        Err(error) => abort(1, format_args!("{name}: {}", error.why)),
    }
}
