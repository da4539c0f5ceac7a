//! NIC handles, each of which owns what was made through it.

use std::collections::VecDeque;

use super::{
    Caller, DONE, Ledger, Managers, Served, Stop, losses::Losses, unknown, waits::Awaited,
};
use crate::{
    Error,
    agent::{AsyncError, NicId, NicInfo, Port, ProcessId, Refusal, Reply, messages::Message},
};

/// Handles that one process may have on one device.
const MOST_HANDLES: usize = 256;

#[derive(Debug)]
pub(super) struct Nic {
    pub process: ProcessId,
    pub errors: VecDeque<AsyncError>,
    pub wakeups: u64,
    pub losses: Losses,
}

impl Ledger {
    pub(super) fn owns(&self, process: ProcessId, nic: NicId) -> bool {
        self.nics.get(&nic).is_some_and(|nic| nic.process == process)
    }

    pub(super) fn check_nic(&self, process: ProcessId, nic: NicId) -> Result<(), Refusal> {
        self.owns(process, nic).then_some(()).ok_or_else(|| unknown("NIC handle"))
    }

    pub(super) fn nics_of(&self, process: ProcessId) -> Vec<NicId> {
        self.nics.keys().copied().filter(|&nic| self.owns(process, nic)).collect()
    }

    pub(super) fn check_node(&self, node: u16) -> Result<(), Refusal> {
        let reachable = match self.port {
            Port::Nic => node < self.facts.nodes,
            Port::Loopback => node == self.facts.node,
        };
        reachable.then_some(()).ok_or(Refusal::NotReachable)
    }

    /// Removes a handle, and ends the calls that wait on it.
    pub(super) fn forget_nic(&mut self, nic: NicId) {
        self.end_waits(|wait| wait.nic == nic, &Err(closed()));
        self.nics.remove(&nic);
    }
}

/// What a call gets whose NIC handle is closed meanwhile.
pub(super) fn closed() -> Refusal {
    Refusal::InvalidParameter("the NIC handle has been closed".into())
}

impl Managers<'_> {
    pub(super) fn open_nic(&mut self, process: ProcessId) -> Served {
        if self.ledger.nics_of(process).len() >= MOST_HANDLES {
            return Err(Error::Exhausted("NIC handles").into());
        }
        let nic = NicId(self.ledger.name());
        let (errors, losses) = (VecDeque::new(), Losses::default());
        self.ledger.nics.insert(nic, Nic { process, errors, wakeups: 0, losses });
        let (port, facts) = (self.ledger.port, self.ledger.facts);
        let (node, nodes, limits) = (facts.node, facts.nodes, facts.limits);
        Ok(Some(Reply::Nic(NicInfo { nic, port, process, node, nodes, limits })))
    }

    pub(super) fn close_nic(&mut self, process: ProcessId, nic: NicId) -> Served {
        self.ledger.check_nic(process, nic)?;
        self.reclaim(nic).map_err(Stop::Failed)?;
        self.ledger.forget_nic(nic);
        DONE
    }

    /// Takes back a handle's memory at once. Its VIs and imports may wait for a dead peer, so they
    /// close in later turns, and its tags are freed after them.
    pub(super) fn reclaim(&mut self, nic: NicId) -> Result<(), Error> {
        self.ledger.reject_requests_of(nic);
        // Closed first, a VI flushes its sends instead of faulting on their memory.
        self.abandon_vis(nic)?;
        self.abandon_mailboxes(nic)?;
        self.abandon_regions(nic)?;
        self.abandon_cqs(nic)?;
        self.abandon_imports(nic);
        self.ledger.abandon_tags(nic);
        self.sweep_tags()
    }

    pub(super) fn probe(&mut self, caller: Caller, nic: NicId, node: u16) -> Served {
        self.ledger.check_nic(caller.process, nic)?;
        self.ledger.check_node(node)?;
        let wait = self.wait(caller, nic, Awaited::Probe { node }, None)?;
        self.ledger.messenger.post(node, Message::Probe(wait));
        Ok(None)
    }
}
