//! A simulated node as its driver sees it.

use std::time::Duration;

use scivia_host::{Device, DeviceError, Driver, Tag};
use scivia_spec::pci::{PAGE_BYTES, WINDOW_BAR};

use super::Cluster;
use super::host::Load;
use crate::Error;
use crate::axi::reach;

/// What the rest of the cluster's software does after each cycle, while one CPU waits.
pub(crate) type Meanwhile<'a> = &'a mut dyn FnMut(&mut Cluster) -> Result<(), Error>;

/// What a fresh page of the driver's holds: it looks like a finished descriptor, not like zeros.
const JUNK: [u8; PAGE_BYTES as usize] = [0xA5; PAGE_BYTES as usize];

/// A node's open driver.
pub(super) struct Agent {
    driver: Driver,
    tag: Tag,
    /// The life of the node in which it was opened.
    life: u64,
}

/// One node and its host. A load runs the whole cluster until the answer comes.
pub struct NodeDevice<'a> {
    cluster: &'a mut Cluster,
    meanwhile: Meanwhile<'a>,
    node: usize,
    life: u64,
    /// Why a read failed, which says more than the driver can.
    failure: Option<Error>,
    /// It is in the hands of a caller of [`Cluster::driver`].
    is_lent: bool,
    /// The last load, and the cycle since which every load has been like it.
    polled: Option<(Poll, u64)>,
}

/// A load's BAR, offset and answer.
type Poll = (u64, u64, Vec<u8>);

impl Cluster {
    /// Calls the node's driver, for all that the other methods do not offer. The driver is opened
    /// at first use, and again after a reset.
    pub fn driver<T>(
        &mut self,
        node: usize,
        call: impl FnOnce(&mut Driver, &mut NodeDevice) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        self.call(node, &mut |_| Ok(()), |driver, device, _| {
            device.is_lent = true;
            call(driver, device)
        })
    }

    /// Uses the node's registers, on either bus.
    #[doc(hidden)]
    pub fn registers<T>(
        &mut self,
        node: usize,
        call: impl FnOnce(&mut NodeDevice) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        let Some(config) = self.design.axi() else {
            return self.driver(node, |_, device| call(device));
        };
        reach::registers(config, "this call needs").map_err(Error::Input)?;
        let life = self.driver_life(node).ok_or(Error::Down(node))?;
        NodeDevice::new(self, &mut |_| Ok(()), node, life).serve(call)
    }

    /// The protection tag of the node's [`Buffer`](super::Buffer)s and [`Endpoint`](super::Endpoint)s.
    pub fn tag(&mut self, node: usize) -> Result<Tag, Error> {
        self.call(node, &mut |_| Ok(()), |_, _, tag| Ok(tag))
    }

    pub(crate) fn call<T>(
        &mut self,
        node: usize,
        meanwhile: Meanwhile,
        call: impl FnOnce(&mut Driver, &mut NodeDevice, Tag) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        self.need_pcie()?;
        if self.driver_life(node) != Some(self.life(node)) {
            self.open(node, meanwhile)?;
        }
        self.call_open(node, meanwhile, call)
    }

    /// The life of the node to which its driver belongs, unless that is closed or in use. An AXI4
    /// node needs none, and can be used whenever it has power.
    pub(crate) fn driver_life(&self, node: usize) -> Option<u64> {
        if self.is_axi() {
            return (!self.is_killed(node)).then(|| self.life(node));
        }
        self.agents[node].as_ref().map(|agent| agent.life)
    }

    /// Calls the driver as it is. One that has outlived its node can still poll memory.
    pub(super) fn call_open<T>(
        &mut self,
        node: usize,
        meanwhile: Meanwhile,
        call: impl FnOnce(&mut Driver, &mut NodeDevice, Tag) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        let mut agent = self.agents[node].take().ok_or(Error::Down(node))?;
        let device = NodeDevice::new(self, meanwhile, node, agent.life);
        let result = device.serve(|device| call(&mut agent.driver, device, agent.tag));
        self.agents[node] = Some(agent);
        result
    }

    fn open(&mut self, node: usize, meanwhile: Meanwhile) -> Result<(), Error> {
        self.wait("a host to enumerate its node", meanwhile, |cluster| {
            let board = &cluster.boards[node];
            if board.is_killed() {
                return Err(Error::Down(node));
            }
            Ok(board.host.pcie().host.is_ready().then_some(()))
        })?;
        // The last driver cannot close, since its node has forgotten it.
        self.agents[node] = None;
        let pcie = self.boards[node].host.pcie_mut();
        for (page, _) in pcie.driver_pages.extract_if(.., |_, is_lent| !*is_lent) {
            pcie.host.memory.free(page);
        }
        let life = self.life(node);
        let agent = NodeDevice::new(self, meanwhile, node, life).serve(|device| {
            let mut driver = Driver::open(device)?;
            device.cluster.scatter_driver(node, &mut driver);
            Ok(Agent { tag: driver.create_tag()?, driver, life })
        })?;
        self.agents[node] = Some(agent);
        Ok(())
    }
}

impl<'a> NodeDevice<'a> {
    fn new(cluster: &'a mut Cluster, meanwhile: Meanwhile<'a>, node: usize, life: u64) -> Self {
        Self { cluster, meanwhile, node, life, failure: None, is_lent: false, polled: None }
    }

    fn serve<T>(
        mut self,
        call: impl FnOnce(&mut Self) -> Result<T, scivia_host::Error>,
    ) -> Result<T, Error> {
        let result = call(&mut self);
        result.map_err(|cause| self.failure.unwrap_or(Error::Driver { node: self.node, cause }))
    }

    /// A driver that has outlived its node must not reach the next one.
    fn is_current(&self) -> bool {
        self.cluster.life(self.node) == self.life
    }

    fn await_load(&mut self, bar: u64, offset: u64, count: usize) -> Result<Vec<u8>, Error> {
        let Self { node, life, .. } = *self;
        let what = if bar == WINDOW_BAR { "a load from a window" } else { "a register read" };
        let mut load = None;
        self.cluster.wait(what, self.meanwhile, |cluster| {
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
        let (load, now) = ((bar, offset, bytes.clone()), self.cluster.age);
        let since = self.polled.take_if(|(last, _)| *last == load).map_or(now, |(_, since)| since);
        self.polled = Some((load, since));
        if now - since > self.cluster.patience() {
            return Err(self.cluster.hang(&format!("the register at {offset:#x} to change")));
        }
        Ok(bytes)
    }
}

impl Device for NodeDevice<'_> {
    fn store(&mut self, bar: u64, offset: u64, bytes: &[u8]) {
        match (self.is_current(), self.cluster.is_axi()) {
            (true, true) => self.cluster.boards[self.node].host.store(offset, bytes),
            (true, false) => self.cluster.host(self.node).write(bar, offset, bytes),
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
        self.is_current() && self.cluster.host(self.node).take_interrupt()
    }

    fn allocate_page(&mut self) -> Option<u64> {
        let pcie = self.cluster.boards[self.node].host.pcie_mut();
        let physical = pcie.host.memory.allocate(1);
        pcie.host.memory.write(physical, &JUNK);
        pcie.driver_pages.insert(physical, self.is_lent);
        Some(physical)
    }

    fn pin_page(&mut self, address: u64) -> Option<u64> {
        self.cluster.boards[self.node].host.pcie().process.physical(address)
    }

    /// The driver's own pages vanish, so that a late write to one is a violation.
    fn release_page(&mut self, physical: u64) {
        let pcie = self.cluster.boards[self.node].host.pcie_mut();
        if pcie.driver_pages.remove(&physical).is_some() {
            pcie.host.memory.free(physical);
        }
    }

    fn read_memory(&mut self, physical: u64, bytes: &mut [u8]) {
        self.cluster.host(self.node).memory.read(physical, bytes);
    }

    fn write_memory(&mut self, physical: u64, bytes: &[u8]) {
        self.cluster.host(self.node).memory.write(physical, bytes);
    }

    fn now(&self) -> Duration {
        let hertz = u128::from(self.cluster.design.clock_hz());
        Duration::from_nanos((u128::from(self.cluster.age) * 1_000_000_000 / hertz) as u64)
    }
}
