//! Calls of one node's driver, which run the whole cluster while they wait.

use scivia_host::{Driver, Tag};

use super::device::{Pace, Turn};
use super::{Cluster, Meanwhile, NodeDevice};
use crate::Error;
use crate::axi::reach;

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
        self.driver_life(node).ok_or(Error::Down(node))?;
        self.with_device(node, &mut |_| Ok(()), |device| device.serve(call))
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
        self.with_device(node, meanwhile, |device| device.call(call))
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
        self.with_device(node, meanwhile, |device| device.call_open(call))
    }

    fn with_device<T>(
        &mut self,
        node: usize,
        meanwhile: Meanwhile,
        work: impl FnOnce(&mut NodeDevice) -> T,
    ) -> T {
        // SAFETY: the device ends with this call, which holds the cluster.
        let turn = unsafe { Turn::new(self, false) };
        work(&mut NodeDevice::new(turn, Pace::Ticks(meanwhile), node))
    }
}
