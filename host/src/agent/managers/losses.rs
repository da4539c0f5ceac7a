//! The objects that a failure or a reset has taken from a NIC handle.
//!
//! Their process still holds their names, and cleans up as it would after any error. So each can
//! be released once, and a lost VI looks like a broken one that will never connect again.

use std::collections::{BTreeMap, BTreeSet};

use super::{Ledger, Managers, Served};
use crate::agent::{
    Call, CqId, ExportId, ImportId, MailboxId, NicId, ProcessId, Queue, Region, Reply, TagId,
    ViAttributes, ViId, ViState,
};

#[derive(Debug, Default)]
pub(super) struct Losses {
    vis: BTreeMap<ViId, (ViState, ViAttributes)>,
    others: BTreeSet<Lost>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Lost {
    Tag(TagId),
    Region(Region),
    Cq(CqId),
    Mailbox(MailboxId),
    Export(ExportId),
    Import(ImportId),
}

impl Losses {
    /// `None` unless the call is one that a lost object takes, and names one.
    fn serve(&mut self, call: &Call, wakeups: u64) -> Option<Reply> {
        let mut release = |lost| self.others.remove(&lost).then_some(Reply::Done);
        match *call {
            Call::DestroyTag { tag, .. } => release(Lost::Tag(tag)),
            Call::Deregister { region } => release(Lost::Region(region)),
            Call::DestroyCq { cq } => release(Lost::Cq(cq)),
            Call::CloseMailbox { mailbox } => release(Lost::Mailbox(mailbox)),
            Call::Revoke { export } => release(Lost::Export(export)),
            Call::Unimport { import } => release(Lost::Import(import)),
            Call::DestroyVi { vi } => self.vis.remove(&vi).map(|_| Reply::Done),
            Call::Disconnect { vi } => {
                self.vis.get_mut(&vi)?.0 = ViState::Idle;
                Some(Reply::Done)
            }
            Call::QueryVi { vi } => {
                self.vis.get(&vi).map(|&(state, attributes)| Reply::ViStatus { state, attributes })
            }
            Call::Arm { queue: Queue::Send(vi) | Queue::Receive(vi) } => {
                self.vis.contains_key(&vi).then_some(Reply::Wakeups(wakeups))
            }
            Call::Arm { queue: Queue::Completions(cq) } => {
                self.others.contains(&Lost::Cq(cq)).then_some(Reply::Wakeups(wakeups))
            }
            _ => None,
        }
    }
}

impl Ledger {
    /// Counts every object as lost.
    pub(super) fn note_losses(&mut self) {
        for (&id, vi) in &self.vis {
            for user in vi.users() {
                if let Some(nic) = self.nics.get_mut(&user) {
                    nic.losses.vis.insert(id, (ViState::Error, vi.attributes));
                }
            }
        }
        let tags = self.tags.iter().filter_map(|(&id, tag)| Some((tag.owner?, Lost::Tag(id))));
        let regions = self.regions.values().map(|it| (it.region.nic, Lost::Region(it.region)));
        let cqs = self.cqs.iter().map(|(&id, cq)| (cq.owner, Lost::Cq(id)));
        let exports = self.exports.iter().map(|(&id, it)| (it.region.nic, Lost::Export(id)));
        let imports = self.imports.iter().map(|(&id, it)| (it.owner, Lost::Import(id)));
        let mailboxes = self.mailboxes.iter().map(|(&id, it)| (it.owner, Lost::Mailbox(id)));
        let queues = cqs.chain(mailboxes);
        for (owner, lost) in tags.chain(regions).chain(queues).chain(exports).chain(imports) {
            if let Some(nic) = self.nics.get_mut(&owner) {
                nic.losses.others.insert(lost);
            }
        }
    }

    /// Only while the device works, which means that it has let go of all that is lost.
    pub(super) fn serve_lost(&mut self, process: ProcessId, call: &Call) -> Option<Reply> {
        // Keys come round, so a lost region may have a living namesake.
        if matches!(call, Call::Deregister { region } if self.region(process, *region).is_ok()) {
            return None;
        }
        let mut own = self.nics.values_mut().filter(|nic| nic.process == process);
        own.find_map(|nic| nic.losses.serve(call, nic.wakeups))
    }
}

impl Managers<'_> {
    pub(super) fn list_lost(&mut self, process: ProcessId, nic: NicId) -> Served {
        self.ledger.check_nic(process, nic)?;
        Ok(Some(Reply::Lost(self.ledger.nics[&nic].losses.vis.keys().copied().collect())))
    }
}
