//! Open calls that wait on a NIC handle, and the count of wake-ups that ends a sleep.

use std::time::Duration;

use super::{Caller, DONE, Ledger, Managers, Served};
use crate::Side;
use crate::agent::{
    Answer, NicId, ProcessId, Queue, Refusal, Reply, adapter::Source, messages::Message,
};

/// Calls that may wait on one NIC handle.
const MOST_WAITS: usize = 4096;
/// A lookup is repeated this often, in case its answer was lost.
const LOOKUP_PAUSE: Duration = Duration::from_millis(1);

#[derive(Debug)]
pub(super) struct Wait {
    pub caller: Caller,
    pub nic: NicId,
    pub awaited: Awaited,
    deadline: Option<Duration>,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Awaited {
    Wakeup,
    /// A wake-up, for a thread that stands by.
    Summons,
    Request {
        discriminator: Vec<u8>,
    },
    Probe {
        node: u16,
    },
    Lookup {
        node: u16,
        number: u64,
        ask_at: Duration,
    },
}

impl Wait {
    pub fn next_timer(&self) -> Option<Duration> {
        match self.awaited {
            Awaited::Lookup { ask_at, .. } => {
                Some(self.deadline.map_or(ask_at, |at| at.min(ask_at)))
            }
            _ => self.deadline,
        }
    }

    pub fn describe(&self) -> Option<String> {
        Some(match &self.awaited {
            Awaited::Summons => return None,
            Awaited::Wakeup => "a completion or an error".into(),
            Awaited::Request { discriminator } => {
                format!("a connection request for \"{}\"", discriminator.escape_ascii())
            }
            Awaited::Probe { node } => format!("node {node} to answer"),
            Awaited::Lookup { node, number, .. } => format!("export {number} of node {node}"),
        })
    }
}

impl Ledger {
    pub(super) fn end_wait(&mut self, wait: u64, answer: Answer) {
        if let Some(wait) = self.waits.remove(&wait) {
            self.answer(wait.caller, answer);
        }
    }

    pub(super) fn end_waits(&mut self, ends: impl Fn(&Wait) -> bool, answer: &Answer) {
        for (_, wait) in self.waits.extract_if(.., |_, wait| ends(wait)).collect::<Vec<_>>() {
            self.answer(wait.caller, answer.clone());
        }
    }

    pub(super) fn expire_waits(&mut self, now: Duration) {
        self.end_waits(|wait| wait.deadline.is_some_and(|at| at <= now), &Err(Refusal::Timeout));
        for (&query, wait) in &mut self.waits {
            if let Awaited::Lookup { node, number, ask_at } = &mut wait.awaited
                && *ask_at <= now
            {
                *ask_at = now + LOOKUP_PAUSE;
                self.messenger.post(*node, Message::Lookup { query, number: *number });
            }
        }
    }

    /// Raises a handle's count, which ends every sleep on it.
    pub(super) fn wake(&mut self, nic: NicId) {
        let Some(handle) = self.nics.get_mut(&nic) else { return };
        handle.wakeups += 1;
        let answer = Ok(Reply::Wakeups(handle.wakeups));
        let sleeps = |wait: &Wait| matches!(wait.awaited, Awaited::Wakeup | Awaited::Summons);
        self.end_waits(|wait| wait.nic == nic && sleeps(wait), &answer);
    }

    pub(super) fn woke(&mut self, source: Source) {
        let nics: Vec<_> = match source {
            Source::Work(context, _) => {
                self.vi_at(context).iter().flat_map(|vi| self.vis[vi].users()).collect()
            }
            Source::Completions(index) => {
                self.cq_at(index).map(|(_, nic)| nic).into_iter().collect()
            }
        };
        nics.into_iter().for_each(|nic| self.wake(nic));
    }
}

impl Managers<'_> {
    /// When a timeout that starts now ends. One beyond the clock's range never does.
    pub(super) fn deadline(&self, timeout: Option<Duration>) -> Option<Duration> {
        self.adapter.now().checked_add(timeout?)
    }

    /// Leaves a call open, and gives the number under which it waits.
    pub(super) fn wait(
        &mut self,
        caller: Caller,
        nic: NicId,
        awaited: Awaited,
        timeout: Option<Duration>,
    ) -> Result<u64, Refusal> {
        if self.ledger.waits.values().filter(|wait| wait.nic == nic).count() >= MOST_WAITS {
            return Err(Refusal::Resource("too many calls wait on this NIC handle".into()));
        }
        let (name, deadline) = (self.ledger.name(), self.deadline(timeout));
        self.ledger.waits.insert(name, Wait { caller, nic, awaited, deadline });
        Ok(name)
    }

    pub(super) fn arm(&mut self, process: ProcessId, queue: Queue) -> Served {
        let work = |vi, side| {
            self.ledger.used_vi(process, vi).map(|(nic, vi)| (nic, Source::Work(vi.context, side)))
        };
        let (nic, source) = match queue {
            Queue::Send(vi) => work(vi, Side::Send)?,
            Queue::Receive(vi) => work(vi, Side::Receive)?,
            Queue::Completions(cq) => {
                let (nic, index) = self.ledger.own_cq(process, cq)?;
                (nic, Source::Completions(index))
            }
        };
        self.adapter.arm(source)?;
        Ok(Some(Reply::Wakeups(self.ledger.nics[&nic].wakeups)))
    }

    pub(super) fn sleep(
        &mut self,
        caller: Caller,
        nic: NicId,
        seen: u64,
        awaited: Awaited,
        timeout: Option<Duration>,
    ) -> Served {
        self.ledger.check_nic(caller.process, nic)?;
        let wakeups = self.ledger.nics[&nic].wakeups;
        if wakeups != seen {
            return Ok(Some(Reply::Wakeups(wakeups)));
        }
        self.wait(caller, nic, awaited, timeout)?;
        Ok(None)
    }

    pub(super) fn wake(&mut self, process: ProcessId, nic: NicId) -> Served {
        self.ledger.check_nic(process, nic)?;
        self.ledger.wake(nic);
        DONE
    }
}
