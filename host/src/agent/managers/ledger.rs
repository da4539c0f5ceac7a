//! All that the managers of one device keep between turns.

use std::{collections::BTreeMap, time::Duration};

use super::{
    Managers,
    completion_queues::Cq,
    connections::Incoming,
    mailboxes::Mailbox,
    memory::Registration,
    nics::Nic,
    tags::Tag,
    vis::{Link, Vi},
    waits::Wait,
    windows::{Export, Import},
};
use crate::agent::{
    Answer, Answered, CqId, ErrorCode, ExportId, ImportId, MailboxId, Mapping, NicId, Port,
    ProcessId, Refusal, RequestId, Resource, TagId, ViId,
    adapter::{Adapter, Facts},
    messages::Message,
    messenger::Messenger,
};

/// Whom to answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Caller {
    pub process: ProcessId,
    pub ticket: u64,
}

#[derive(Debug)]
pub(crate) struct Ledger {
    pub(super) port: Port,
    pub(super) facts: Facts,
    /// Counts on from the time of opening, in nanoseconds, so that no name returns after a restart.
    serial: u64,
    pub(super) nics: BTreeMap<NicId, Nic>,
    pub(super) tags: BTreeMap<TagId, Tag>,
    /// By their handles.
    pub(super) regions: BTreeMap<u32, Registration>,
    pub(super) vis: BTreeMap<ViId, Vi>,
    pub(super) cqs: BTreeMap<CqId, Cq>,
    pub(super) mailboxes: BTreeMap<MailboxId, Mailbox>,
    pub(super) incoming: BTreeMap<RequestId, Incoming>,
    pub(super) exports: BTreeMap<ExportId, Export>,
    pub(super) imports: BTreeMap<ImportId, Import>,
    pub(super) waits: BTreeMap<u64, Wait>,
    /// The number of each context's latest connection.
    pub(super) numbers: BTreeMap<u16, u16>,
    /// When each other node's agent started, by its latest message.
    pub(super) lives: BTreeMap<u16, u64>,
    pub(super) messenger: Messenger,
    /// What calls get, once the device has failed.
    pub(super) failure: Option<Refusal>,
    restarts: u64,
    answers: Vec<Answered>,
}

impl Ledger {
    pub fn new(port: Port, adapter: &dyn Adapter) -> Self {
        let life = adapter.now().as_nanos() as u64;
        Self {
            port,
            facts: adapter.facts(),
            serial: life,
            nics: BTreeMap::new(),
            tags: BTreeMap::new(),
            regions: BTreeMap::new(),
            vis: BTreeMap::new(),
            cqs: BTreeMap::new(),
            mailboxes: BTreeMap::new(),
            incoming: BTreeMap::new(),
            exports: BTreeMap::new(),
            imports: BTreeMap::new(),
            waits: BTreeMap::new(),
            numbers: BTreeMap::new(),
            lives: BTreeMap::new(),
            messenger: Messenger::new(life),
            failure: None,
            restarts: 0,
            answers: Vec::new(),
        }
    }

    pub fn facts(&self) -> Facts {
        self.facts
    }

    pub fn turn<'a>(&'a mut self, adapter: &'a mut dyn Adapter) -> Managers<'a> {
        Managers { ledger: self, adapter }
    }

    pub fn has_failed(&self) -> bool {
        self.failure.is_some()
    }

    pub fn restarts(&self) -> u64 {
        self.restarts
    }

    /// Starts afresh on a failed device that has let go of everything. Only the NIC handles
    /// survive, each with a list of what it has lost.
    pub fn restart(&mut self, adapter: &dyn Adapter) {
        let old = std::mem::replace(self, Self::new(self.port, adapter));
        (self.nics, self.answers) = (old.nics, old.answers);
        self.serial = self.serial.max(old.serial);
        self.restarts = old.restarts + 1;
        self.nics.keys().copied().collect::<Vec<_>>().into_iter().for_each(|nic| self.wake(nic));
        for node in (0..self.facts.nodes).filter(|&node| node != self.facts.node) {
            self.messenger.post(node, Message::Restarted);
        }
    }

    /// Gives up on the device: ends the calls that need it, and counts its objects as lost.
    /// It may still reach their memory, so none can be released before a restart.
    pub fn fail(&mut self, why: &str) -> Refusal {
        if let Some(refusal) = &self.failure {
            return refusal.clone();
        }
        let refusal = Refusal::Resource(format!("the device has failed: {why}"));
        for nic in self.nics.keys().copied().collect::<Vec<_>>() {
            self.report(nic, ErrorCode::Catastrophic, Resource::Nic);
        }
        let mut callers: Vec<_> = self.waits.values().map(|wait| wait.caller).collect();
        callers.extend(self.vis.values().flat_map(Vi::callers));
        callers.extend(self.imports.values().filter_map(Import::caller));
        callers.into_iter().for_each(|caller| self.answer(caller, Err(refusal.clone())));
        self.note_losses();
        self.waits.clear();
        self.vis.clear();
        self.cqs.clear();
        self.mailboxes.clear();
        self.imports.clear();
        self.messenger = Messenger::new(0);
        self.failure.insert(refusal).clone()
    }

    /// A name for a new object, which tells its device too.
    pub(super) fn name(&mut self) -> u64 {
        self.serial += 1;
        self.port.name(self.serial)
    }

    pub(super) fn answer(&mut self, Caller { process, ticket }: Caller, answer: Answer) {
        self.answers.push(Answered { process, ticket, answer });
    }

    /// Drops the answers that a dead process has not taken.
    pub(super) fn drop_calls_of(&mut self, process: ProcessId) {
        self.answers.retain(|answered| answered.process != process);
    }

    pub fn take_answers(&mut self) -> Vec<Answered> {
        std::mem::take(&mut self.answers)
    }

    pub fn next_timer(&self) -> Option<Duration> {
        let waits = self.waits.values().filter_map(Wait::next_timer);
        let vis = self.vis.values().filter_map(Vi::next_timer);
        let imports = self.imports.values().filter_map(Import::next_timer);
        waits.chain(vis).chain(imports).chain(self.messenger.next_timer()).min()
    }

    pub fn is_quiet(&self) -> bool {
        self.messenger.is_quiet()
            && !self.vis.values().any(|vi| matches!(vi.link, Link::Closing(_) | Link::Draining(..)))
            && self.imports.values().all(|import| import.next_timer().is_none())
    }

    /// No process has left anything.
    #[cfg(test)]
    pub fn is_empty(&self) -> bool {
        let objects =
            [self.nics.len(), self.tags.len(), self.regions.len(), self.vis.len(), self.cqs.len()];
        objects == [0; _]
            && self.mailboxes.is_empty()
            && [self.incoming.len(), self.exports.len(), self.imports.len(), self.waits.len()]
                == [0; _]
    }

    /// Every mapping, with the process that has it.
    pub fn mappings(&self) -> impl Iterator<Item = (ProcessId, Mapping)> {
        let vis = self.vis.values().flat_map(|vi| vi.users().map(|nic| (nic, vi.doorbell)));
        let cqs = self.cqs.values().map(|cq| (cq.owner, cq.doorbell));
        let imports = self.imports.values().flat_map(Import::mappings);
        let mailboxes = self.mailboxes.values().map(|it| (it.owner, it.doorbell));
        let all = vis.chain(cqs).chain(mailboxes).chain(imports);
        all.filter_map(|(nic, mapping)| Some((self.nics.get(&nic)?.process, mapping)))
    }

    /// What each of a process's open calls waits for.
    pub fn waiting(&self, process: ProcessId) -> impl Iterator<Item = String> {
        let waits = self.waits.values().filter_map(|wait| Some((wait.caller, wait.describe()?)));
        let vis =
            self.vis.values().flat_map(|vi| vi.callers().into_iter().map(|c| (c, vi.describe())));
        let imports = self.imports.values().filter_map(Import::caller);
        let all =
            waits.chain(vis).chain(imports.map(|caller| (caller, "a window to close".into())));
        all.filter(move |(caller, _)| caller.process == process).map(|(_, what)| what)
    }
}
