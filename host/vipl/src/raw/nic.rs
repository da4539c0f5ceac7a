//! An open device: its system calls, its protection tags, and sleeping until it interrupts.

use std::{
    fmt,
    sync::{
        Arc, Mutex,
        atomic::{AtomicBool, AtomicU64, Ordering},
    },
    time::Duration,
};

use scivia_guest::System;
use scivia_host::agent::{Answer, Call, Reply};

use super::{Port, Queue, TagId, invalid, losses::Vis, regions::Regions};
use crate::{AsyncError, Error, NicInfo};

/// How often a wait polls before it sleeps: enough for a short message's round trip.
const POLLS: usize = 32;

pub struct Nic {
    pub(super) system: &'static dyn System,
    pub(super) regions: Mutex<Regions>,
    pub(super) vis: Mutex<Vis>,
    pub(super) restarts_seen: AtomicU64,
    info: NicInfo,
    closed: AtomicBool,
}

impl Nic {
    /// Opens the loopback device if the name is `loopback`, and otherwise this node's card.
    pub fn open(name: &str) -> Result<Arc<Self>, Error> {
        let system = scivia_guest::system().map_err(|error| Error::Resource(error.to_string()))?;
        let port = if name == "loopback" { Port::Loopback } else { Port::Nic };
        // SAFETY: the call names no memory.
        let Reply::Nic(info) = unsafe { system.call(Call::OpenNic { port }) }? else {
            return Err(Error::Resource("the agent gave no NIC handle".into()));
        };
        Ok(Arc::new(Self {
            system,
            regions: Mutex::default(),
            vis: Mutex::default(),
            restarts_seen: system.restarts().into(),
            info,
            closed: false.into(),
        }))
    }

    /// Ends everything that was made through this handle. The device then touches none of it.
    /// Refused while the device has failed, and may still reach the memory.
    pub fn close(&self) -> Result<(), Error> {
        ask!(self, Call::CloseNic { nic: self.info.nic })?;
        self.closed.store(true, Ordering::Release);
        Ok(())
    }

    pub(crate) fn is_closed(&self) -> bool {
        self.closed.load(Ordering::Acquire)
    }

    pub(super) fn check_open(&self) -> Result<(), Error> {
        if self.is_closed() { Err(invalid("the NIC is closed")) } else { Ok(()) }
    }

    pub(super) fn call(&self, call: Call) -> Answer {
        self.check_open()?;
        // SAFETY: this module opens only its own rings, or memory that an unsafe caller vouches for.
        unsafe { self.system.call(call) }
    }

    pub fn info(&self) -> &NicInfo {
        &self.info
    }

    /// Simulated time.
    pub fn now(&self) -> Duration {
        self.system.now()
    }

    /// Says that a poll found nothing, which lets simulated time pass.
    pub fn relax(&self) {
        self.system.relax();
    }

    pub fn create_tag(&self) -> Result<TagId, Error> {
        ask!(self, Call::CreateTag { nic: self.info.nic }, Reply::Tag(tag) => tag)
    }

    pub fn destroy_tag(&self, tag: TagId) -> Result<(), Error> {
        ask!(self, Call::DestroyTag { nic: self.info.nic, tag })
    }

    /// The nodes that answer, this one included.
    pub fn discover(&self) -> Result<Vec<u16>, Error> {
        if self.info.port == Port::Loopback {
            return Ok(vec![self.info.node]);
        }
        let probe = |node| match ask!(self, Call::Probe { nic: self.info.nic, node }) {
            Err(Error::NotReachable | Error::Timeout) => None,
            answer => Some(answer.map(|()| node)),
        };
        (0..self.info.nodes).filter_map(probe).collect()
    }

    /// The errors since the last call that no call or descriptor could report, oldest first.
    pub fn take_errors(&self) -> Result<Vec<AsyncError>, Error> {
        ask!(self, Call::TakeErrors { nic: self.info.nic }, Reply::Errors(errors) => errors)
    }

    /// Has the queue's next completion raise the count of wake-ups, and gives that count.
    /// To miss none: arm, poll once more, then [`sleep`](Self::sleep).
    pub fn arm(&self, queue: Queue) -> Result<u64, Error> {
        ask!(self, Call::Arm { queue }, Reply::Wakeups(count) => count)
    }

    /// Gives the count of wake-ups once it differs from `seen`. It starts at 0.
    pub fn sleep(&self, seen: u64, timeout: Option<Duration>) -> Result<u64, Error> {
        ask!(self, Call::Sleep { nic: self.info.nic, seen, timeout }, Reply::Wakeups(count) => count)
    }

    /// An endless [`sleep`](Self::sleep) for a thread that only runs handlers, and so is never
    /// blamed for a deadlock.
    #[doc(hidden)]
    pub fn stand_by(&self, seen: u64) -> Result<u64, Error> {
        ask!(self, Call::StandBy { nic: self.info.nic, seen }, Reply::Wakeups(count) => count)
    }

    /// Gives a deadlock's message the words for what this thread waits for, or takes them back.
    #[doc(hidden)]
    pub fn explain(&self, awaited: Option<String>) {
        self.system.explain(awaited);
    }

    /// Raises the count of wake-ups.
    pub fn wake(&self) -> Result<(), Error> {
        ask!(self, Call::Wake { nic: self.info.nic })
    }

    /// Polls briefly, then sleeps between polls. A timeout may run over by the brief polling.
    pub(super) fn wait<T>(
        &self,
        queue: Queue,
        timeout: Option<Duration>,
        mut poll: impl FnMut() -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        if let Some(found) = poll()? {
            return Ok(found);
        }
        let deadline = timeout.and_then(|timeout| self.now().checked_add(timeout));
        let polls = if timeout == Some(Duration::ZERO) { 1 } else { POLLS };
        for _ in 0..polls {
            self.relax();
            if let Some(found) = poll()? {
                return Ok(found);
            }
        }
        loop {
            let left = deadline.map(|deadline| deadline.saturating_sub(self.now()));
            if left == Some(Duration::ZERO) {
                return poll()?.ok_or(Error::Timeout);
            }
            let seen = self.arm(queue)?;
            if let Some(found) = poll()? {
                return Ok(found);
            }
            match self.sleep(seen, left) {
                Err(Error::Timeout) => return poll()?.ok_or(Error::Timeout),
                woken => woken?,
            };
            if let Some(found) = poll()? {
                return Ok(found);
            }
        }
    }
}

impl fmt::Debug for Nic {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.info.fmt(formatter)
    }
}

impl Drop for Nic {
    fn drop(&mut self) {
        let _ = self.close();
    }
}
