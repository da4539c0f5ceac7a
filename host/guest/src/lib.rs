//! What a real process links to reach a simulated machine.
//!
//! [`system`] gives a process that `scivia run` started its view of the node: the kernel agent,
//! the device's pages, and the simulated clock.
//!
//! This crate is internal to scivia: any release may change it. Programs use `scivia-vipl`.

mod connection;
mod fork;
mod guest;
mod host_name;
mod pin;
mod polls;
#[cfg(target_arch = "x86_64")]
mod window;

use std::io;
use std::ops::Range;
use std::ptr::NonNull;
use std::time::Duration;

use scivia_host::agent::{Answer, Call, Mapping, Region};

/// What a process sees of its machine. Any thread may use it, and one that waits holds up no other.
pub trait System: Sync {
    /// Makes a system call. The memory that it names is pinned for as long as the agent needs it.
    ///
    /// # Safety
    /// Memory that the call opens to the device or to another process must bear their writes.
    unsafe fn call(&self, call: Call) -> Answer;

    /// Reads registered bytes as the device would: from their frames, whatever the process has
    /// mapped at their address since. False if it cannot do so at once.
    fn read_registered(&self, region: Region, address: u64, bytes: &mut [u8]) -> bool;

    /// Whether these whole pages of a region still lead to the frames that the device reaches.
    fn still_maps(&self, region: Region, pages: Range<u64>) -> bool;

    /// Stores to a doorbell, a window or a control page. The bytes leave at once, behind all
    /// earlier stores.
    ///
    /// # Safety
    /// A doorbell's descriptor, and the memory that it names, must bear what the device does.
    unsafe fn store(&self, mapping: &Mapping, offset: u64, bytes: &[u8]) -> Result<(), Error>;

    /// Loads from the same, and waits for the bytes.
    fn load(&self, mapping: &Mapping, offset: u64, bytes: &mut [u8]) -> Result<(), Error>;

    /// Gives a window an address, for plain loads and stores.
    fn map(&self, mapping: &Mapping) -> Result<NonNull<u8>, Error>;

    /// Takes that address away.
    ///
    /// # Safety
    /// Nothing may use the window's addresses from now on.
    unsafe fn unmap(&self, window: NonNull<u8>);

    /// Time since the machine started.
    fn now(&self) -> Duration;

    /// Says that a poll has found nothing, and lets a little time pass.
    fn relax(&self);

    /// Says what this thread waits for, in case it is for ever. It takes no time.
    fn explain(&self, awaited: Option<String>);

    /// Has all ranks stopped as soon as one has failed, as this process is about to.
    fn abort(&self);

    /// How often the agent had taken its NIC over again, by the last call or poll. It takes no time.
    fn restarts(&self) -> u64;
}

/// Why the machine, or a page of its device, is out of reach.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("this program needs a simulated cluster; start it with `scivia run CONFIG -- PROGRAM`")]
    NoMachine,
    #[error("cannot reach the `scivia run` that started this program: {0}")]
    Unreachable(io::Error),
    #[error("the agent has not mapped that part of the device for this process")]
    Unmapped,
    #[error("a window can be a pointer only on x86-64; use the load and store functions")]
    Unsupported,
    #[error("cannot find addresses for a window: {0}")]
    NoAddresses(io::Error),
}

/// The machine that this process runs on. The child of a `fork` is a new process on the same node.
pub fn system() -> Result<&'static dyn System, Error> {
    fork::watch();
    connection::join()?;
    Ok(&guest::Guest)
}

/// Nothing here leaves its data half changed, so a panic elsewhere does not spoil a lock.
fn lock<T>(mutex: &std::sync::Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}
