//! The agent's entry points, which join each device to its managers.

use std::{
    collections::{BTreeMap, BTreeSet},
    time::Duration,
};

use super::{
    Answered, Call, Mapping, Port, ProcessId,
    managers::{Caller, Ledger, Managers},
};
use crate::{Device, Error, loopback::Loopback, nic::Nic};

/// The kernel agent of one node. Every call must be given the same [`Device`].
///
/// Its host passes on calls, interrupts, timers and deaths, and after each hands out
/// [`take_answers`](Self::take_answers). It lets a process touch only the pages that
/// [`is_mapped`](Self::is_mapped) allows.
#[derive(Debug)]
pub struct Agent {
    nic: (Nic, Ledger),
    loopback: (Loopback, Ledger),
    /// Kept from the end of each turn, since a host asks for these far more often.
    next_timer: Option<Duration>,
    mappings: BTreeMap<ProcessId, BTreeSet<Mapping>>,
}

impl Agent {
    /// Takes the node over, as [`Driver::open`](crate::Driver::open) does.
    pub fn open(device: &mut impl Device) -> Result<Self, Error> {
        let mut nic = Nic::open(device)?;
        let nic_ledger = Ledger::new(Port::Nic, &nic.on(device));
        let mut loopback = Loopback::new(nic_ledger.facts());
        let loopback_ledger = Ledger::new(Port::Loopback, &loopback.on(device));
        Ok(Self {
            nic: (nic, nic_ledger),
            loopback: (loopback, loopback_ledger),
            next_timer: None,
            mappings: BTreeMap::new(),
        })
    }

    /// Takes the node over again after a reset, and tells the other nodes. Each process keeps its
    /// NIC handles and gets a catastrophic error on them; all else on the NIC is gone.
    pub fn restart(&mut self, device: &mut impl Device) -> Result<(), Error> {
        self.nic.1.fail("the node was reset");
        self.reopen(device)
    }

    /// How often the NIC has been taken over again. Each time, its processes have lost their VIs.
    pub fn restarts(&self) -> u64 {
        self.nic.1.restarts()
    }

    fn reopen(&mut self, device: &mut impl Device) -> Result<(), Error> {
        let (nic, ledger) = &mut self.nic;
        let reopened = nic.reopen(device).map(|()| ledger.restart(&nic.on(device)));
        // The interrupts of a failed NIC were not served.
        self.turn(device, Port::Nic, |managers| _ = managers.interrupt());
        reopened
    }

    /// A NIC that has failed may only have been slow. If it is not back, it stays failed.
    fn recover(&mut self, device: &mut impl Device) {
        if self.nic.1.has_failed() {
            let _ = self.reopen(device);
        }
    }

    /// Serves a call. [`Device::pin_page`] is used only here, and must mean this process's page.
    pub fn call(&mut self, device: &mut impl Device, process: ProcessId, ticket: u64, call: Call) {
        if call.port() == Port::Nic && call.needs_device() {
            self.recover(device);
        }
        self.turn(device, call.port(), |managers| managers.call(Caller { process, ticket }, call));
    }

    /// Serves the node's interrupt. A needless call does no harm.
    pub fn interrupt(&mut self, device: &mut impl Device) {
        self.recover(device);
        self.turn(device, Port::Nic, |managers| _ = managers.interrupt());
    }

    /// Does what is due by [`next_timer`](Self::next_timer).
    pub fn tick(&mut self, device: &mut impl Device) {
        for port in [Port::Nic, Port::Loopback] {
            self.turn(device, port, |managers| managers.tick());
        }
    }

    /// Reclaims all that a process held, and tells its peers. From then on nothing reads or writes
    /// its memory, unless the NIC has failed; those pages stay pinned until it restarts.
    pub fn exit(&mut self, device: &mut impl Device, process: ProcessId) {
        self.recover(device);
        for port in [Port::Nic, Port::Loopback] {
            self.turn(device, port, |managers| managers.exit(process));
        }
    }

    /// A process's store to one of the loopback device's BARs, which are laid out as the NIC's.
    /// Whatever it starts has ended on return.
    pub fn loopback_store(
        &mut self,
        device: &mut impl Device,
        bar: u64,
        offset: u64,
        bytes: &[u8],
    ) {
        self.loopback.0.store(device, bar, offset, bytes);
        if self.loopback.0.has_events() {
            self.turn(device, Port::Loopback, |_| {});
        }
    }

    /// Likewise a load.
    pub fn loopback_load(
        &mut self,
        device: &mut impl Device,
        bar: u64,
        offset: u64,
        bytes: &mut [u8],
    ) {
        self.loopback.0.load(device, bar, offset, bytes);
    }

    /// The answers that have become ready.
    pub fn take_answers(&mut self) -> Vec<Answered> {
        [&mut self.nic.1, &mut self.loopback.1].into_iter().flat_map(Ledger::take_answers).collect()
    }

    /// When [`tick`](Self::tick) is next due, by [`Device::now`]. `None` if nothing is timed.
    pub fn next_timer(&self) -> Option<Duration> {
        self.next_timer
    }

    /// No message to another agent is on its way, and nothing is closing.
    #[doc(hidden)]
    pub fn is_quiet(&self) -> bool {
        self.ledgers().all(Ledger::is_quiet)
    }

    /// The doorbells, windows and control pages that a process may touch.
    pub fn mappings(&self, process: ProcessId) -> Vec<Mapping> {
        self.mappings.get(&process).into_iter().flatten().copied().collect()
    }

    /// Whether the process has this mapping, and not merely another of the same pages.
    pub fn is_mapped(&self, process: ProcessId, mapping: &Mapping) -> bool {
        self.mappings.get(&process).is_some_and(|own| own.contains(mapping))
    }

    /// What each of a process's open calls waits for, in words.
    pub fn waiting(&self, process: ProcessId) -> Vec<String> {
        self.ledgers().flat_map(|ledger| ledger.waiting(process)).collect()
    }

    fn ledgers(&self) -> impl Iterator<Item = &Ledger> {
        [&self.nic.1, &self.loopback.1].into_iter()
    }

    fn turn(&mut self, device: &mut impl Device, port: Port, work: impl FnOnce(Managers)) {
        match port {
            Port::Nic => work(self.nic.1.turn(&mut self.nic.0.on(device))),
            Port::Loopback => {
                let (adapter, ledger) = (&mut self.loopback.0.on(device), &mut self.loopback.1);
                work(ledger.turn(adapter));
                // It has no interrupt: its events are served until they cause no more.
                while adapter.has_events() && ledger.turn(adapter).interrupt() {}
            }
        }
        self.next_timer = self.ledgers().filter_map(Ledger::next_timer).min();
        let mut mappings = BTreeMap::<_, BTreeSet<_>>::new();
        for (process, mapping) in self.ledgers().flat_map(Ledger::mappings) {
            mappings.entry(process).or_default().insert(mapping);
        }
        self.mappings = mappings;
    }
}
