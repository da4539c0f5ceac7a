//! A simulated node as its driver sees it.

use std::ptr::NonNull;
use std::time::Duration;

use corosensei::Yielder;
use scivia_host::{Device, DeviceError, Driver, Tag};
use scivia_spec::pci::WINDOW_BAR;

use super::Cluster;
use super::host::{HostSide, Load};
use crate::Error;

/// What the rest of the cluster's software does after each cycle, while one CPU waits.
pub(crate) type Meanwhile<'a> = &'a mut dyn FnMut(&mut Cluster) -> Result<(), Error>;

/// What a fresh page of the driver's holds: it looks like a finished descriptor, not like zeros.
const JUNK: u8 = 0xA5;

/// A node's open driver.
pub(super) struct Agent {
    driver: Driver,
    tag: Tag,
    /// The life of the node in which it was opened.
    pub life: u64,
}

/// The cluster, lent to one CPU until it waits.
pub(super) struct Turn {
    cluster: NonNull<Cluster>,
    /// The cluster cannot go on, so every wait fails.
    is_last: bool,
}

impl Turn {
    /// # Safety
    /// Nothing else may use the cluster until the CPU that gets the turn has waited or finished.
    pub unsafe fn new(cluster: &mut Cluster, is_last: bool) -> Self {
        Self { cluster: cluster.into(), is_last }
    }
}

/// How time passes while a CPU waits.
pub(super) enum Pace<'a> {
    Ticks(Meanwhile<'a>),
    /// It has a stack of its own, and gets a turn in each cycle.
    Yields(&'a Yielder<Turn, ()>),
}

/// One node and its host. A load runs the whole cluster until the answer comes.
pub struct NodeDevice<'a> {
    turn: Turn,
    pace: Pace<'a>,
    node: usize,
    life: u64,
    /// Why a read failed, which says more than the driver can.
    failure: Option<Error>,
    /// It is in the hands of a caller of [`Cluster::driver`].
    pub(super) is_lent: bool,
    /// The last load, and the cycle since which every load has been like it.
    polled: Option<(Poll, u64)>,
}

/// A load's BAR, offset and answer.
type Poll = (u64, u64, Vec<u8>);

impl<'a> NodeDevice<'a> {
    pub(super) fn new(turn: Turn, pace: Pace<'a>, node: usize) -> Self {
        let mut device =
            Self { turn, pace, node, life: 0, failure: None, is_lent: false, polled: None };
        device.life = device.cluster().life(node);
        device
    }

    fn cluster(&self) -> &Cluster {
        // SAFETY: it runs only in its turn, and `wait`, which ends that, needs all of it.
        unsafe { self.turn.cluster.as_ref() }
    }

    fn cluster_mut(&mut self) -> &mut Cluster {
        // SAFETY: likewise.
        unsafe { self.turn.cluster.as_mut() }
    }

    fn host(&mut self) -> &mut HostSide {
        let node = self.node;
        &mut self.cluster_mut().boards[node].host
    }

    /// The life of the node to which its driver belongs.
    pub(super) fn life(&self) -> u64 {
        self.life
    }

    fn wait<T>(
        &mut self,
        awaited: &str,
        mut poll: impl FnMut(&mut Cluster) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        let yielder = match &mut self.pace {
            Pace::Ticks(meanwhile) => {
                // SAFETY: as in `cluster`.
                return unsafe { self.turn.cluster.as_mut() }.wait(awaited, meanwhile, poll);
            }
            Pace::Yields(yielder) => *yielder,
        };
        for _ in 0..self.cluster().patience() {
            if self.turn.is_last {
                return Err(Error::Down(self.node));
            }
            if let Some(value) = poll(self.cluster_mut())? {
                return Ok(value);
            }
            self.turn = yielder.suspend(());
        }
        Err(self.cluster().hang(awaited))
    }

    /// Opens the driver first, unless it is of the node's present life.
    pub(super) fn call<T>(
        &mut self,
        call: impl FnOnce(&mut Driver, &mut NodeDevice, Tag) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        let cluster = self.cluster();
        cluster.need_pcie()?;
        if cluster.driver_life(self.node) != Some(cluster.life(self.node)) {
            self.open()?;
        }
        self.call_open(call)
    }

    pub(super) fn call_open<T>(
        &mut self,
        call: impl FnOnce(&mut Driver, &mut NodeDevice, Tag) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        let node = self.node;
        let mut agent = self.cluster_mut().agents[node].take().ok_or(Error::Down(node))?;
        self.life = agent.life;
        let result = self.serve(|device| call(&mut agent.driver, device, agent.tag));
        self.cluster_mut().agents[node] = Some(agent);
        result
    }

    fn open(&mut self) -> Result<(), Error> {
        let node = self.node;
        self.life = self.wait("a host to enumerate its node", |cluster| {
            let board = &cluster.boards[node];
            if board.is_killed() {
                return Err(Error::Down(node));
            }
            Ok(board.host.is_ready().then_some(board.life))
        })?;
        // The last driver cannot close, since its node has forgotten it.
        self.cluster_mut().agents[node] = None;
        let pcie = self.host().pcie_mut();
        for (page, _) in pcie.driver_pages.extract_if(.., |_, is_lent| !*is_lent) {
            pcie.host.memory.free(page);
        }
        let agent = self.serve(|device| {
            let mut driver = Driver::open(device)?;
            device.cluster().scatter_driver(node, &mut driver);
            Ok(Agent { tag: driver.create_tag()?, driver, life: device.life })
        })?;
        self.cluster_mut().agents[node] = Some(agent.into());
        Ok(())
    }

    pub(super) fn serve<T>(
        &mut self,
        call: impl FnOnce(&mut Self) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        (self.failure, self.polled) = (None, None);
        let (result, node) = (call(self), self.node);
        result.map_err(|cause| self.failure.take().unwrap_or(Error::Driver { node, cause }))
    }

    /// A driver that has outlived its node must not reach the next one.
    fn is_current(&self) -> bool {
        self.cluster().life(self.node) == self.life
    }

    fn await_load(&mut self, bar: u64, offset: u64, count: usize) -> Result<Vec<u8>, Error> {
        let Self { node, life, .. } = *self;
        let what = if bar == WINDOW_BAR { "a load from a window" } else { "a register read" };
        let mut load = None;
        self.wait(what, |cluster| {
            if cluster.life(node) != life {
                return Err(Error::Down(node));
            }
            let load = *load.get_or_insert_with(|| match cluster.is_axi() {
                true => cluster.boards[node].host.load(offset, count),
                false => Load::Pcie(cluster.host(node).load(bar, offset, count)),
            });
            Ok(cluster.boards[node].host.loaded(load))
        })
    }

    /// The driver's own limit allows for the slowest board, and would take hours to simulate.
    fn load_patiently(&mut self, bar: u64, offset: u64, count: usize) -> Result<Vec<u8>, Error> {
        let bytes = self.await_load(bar, offset, count)?;
        let (load, now) = ((bar, offset, bytes.clone()), self.cluster().age);
        let since = self.polled.take_if(|(last, _)| *last == load).map_or(now, |(_, since)| since);
        self.polled = Some((load, since));
        if now - since > self.cluster().patience() {
            return Err(self.cluster().hang(&format!("the register at {offset:#x} to change")));
        }
        Ok(bytes)
    }
}

impl Device for NodeDevice<'_> {
    fn store(&mut self, bar: u64, offset: u64, bytes: &[u8]) {
        match (self.is_current(), self.cluster().is_axi()) {
            (true, true) => self.host().store(offset, bytes),
            (true, false) => self.host().pcie_mut().host.write(bar, offset, bytes),
            (false, _) => {}
        }
    }

    fn load(&mut self, bar: u64, offset: u64, bytes: &mut [u8]) -> Result<(), DeviceError> {
        let loaded = self.load_patiently(bar, offset, bytes.len());
        bytes.copy_from_slice(&loaded.map_err(|error| self.failure.insert(error).to_string())?);
        Ok(())
    }

    /// The caller is the only CPU that stores.
    fn hold_window_stores(&mut self, _: bool) {}

    fn take_interrupt(&mut self) -> bool {
        self.is_current() && self.host().pcie_mut().host.take_interrupt()
    }

    fn allocate_page(&mut self) -> Option<u64> {
        let (is_lent, pcie) = (self.is_lent, self.host().pcie_mut());
        let physical = pcie.host.memory.allocate_filled(JUNK);
        pcie.driver_pages.insert(physical, is_lent);
        Some(physical)
    }

    fn pin_page(&mut self, address: u64) -> Option<u64> {
        self.host().pcie().process.physical(address)
    }

    /// The driver's own pages vanish, so that a late write to one is a violation.
    fn release_page(&mut self, physical: u64) {
        let pcie = self.host().pcie_mut();
        if pcie.driver_pages.remove(&physical).is_some() {
            pcie.host.memory.free(physical);
        }
    }

    fn read_memory(&mut self, physical: u64, bytes: &mut [u8]) {
        self.host().pcie_mut().host.memory.read(physical, bytes);
    }

    fn write_memory(&mut self, physical: u64, bytes: &[u8]) {
        self.host().pcie_mut().host.memory.write(physical, bytes);
    }

    fn now(&self) -> Duration {
        let hertz = u128::from(self.cluster().design.clock_hz());
        Duration::from_nanos((u128::from(self.cluster().age) * 1_000_000_000 / hertz) as u64)
    }
}
