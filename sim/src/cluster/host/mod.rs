//! What a node's host ports are plugged into. A board calls [`HostSide::drive`] and
//! [`HostSide::tick`] once for each cycle of its own clock, and knows no more of it.

mod atomics;
mod axi;
mod caches;
mod pcie;
mod registers;
mod transactions;

use scivia_gen::Design;

use super::{Cluster, DmaWrite};
use crate::pcie::Settings;
use crate::{Error, Model, ModelError, PortValues};
pub(super) use axi::AxiHost;
use pcie::Streams;
pub(super) use pcie::{PcieHost, Stream};
pub(super) use registers::Load;

pub(super) enum HostSide {
    Pcie(Box<PcieHost>, Streams),
    Axi(Box<AxiHost>),
    /// A switch. Its host is plugged into nothing, and never runs.
    None(Box<PcieHost>),
}

impl HostSide {
    pub fn new(
        design: &Design,
        node: usize,
        model: &Model,
        settings: Settings,
    ) -> Result<Self, ModelError> {
        Ok(if design.topology().is_switch(node) {
            Self::None(Box::new(PcieHost::new(design, node, settings)))
        } else if let Some(config) = design.axi() {
            Self::Axi(Box::new(AxiHost::new(config, model, settings)?))
        } else {
            Self::Pcie(Box::new(PcieHost::new(design, node, settings)), Streams::of(design, model)?)
        })
    }

    /// Sets the node's inputs for this cycle. May be called more than once a cycle.
    pub fn drive(&self, node: &mut impl PortValues) {
        match self {
            Self::Pcie(pcie, streams) => streams.drive(&pcie.host, node),
            Self::Axi(axi) => axi.drive(node),
            Self::None(_) => {}
        }
    }

    /// Ends a cycle, given the settled node unless it is off or in reset. Fails with the rule that
    /// the node has broken.
    pub fn tick(&mut self, node: Option<&impl PortValues>) -> Result<(), String> {
        match self {
            Self::Pcie(pcie, streams) => {
                let shown = node.map(|node| streams.sample(&mut pcie.host, node));
                pcie.tick(shown.unwrap_or_default())
            }
            Self::Axi(axi) => axi.tick(node),
            Self::None(_) => Ok(()),
        }
    }

    /// The cycles, this one included, for which it knows what it will drive.
    pub fn foresight(&self) -> u64 {
        match self {
            Self::Pcie(pcie, _) => pcie.host.foresight(),
            Self::Axi(_) => 1,
            Self::None(_) => u64::MAX,
        }
    }

    /// Follows the node's loss of its state. Memory survives.
    pub fn reset(&mut self) {
        match self {
            Self::Pcie(pcie, _) | Self::None(pcie) => pcie.host.reset(),
            Self::Axi(axi) => axi.reset(),
        }
    }

    pub fn set_stalled(&mut self, stalled: bool) {
        match self {
            Self::Pcie(pcie, _) | Self::None(pcie) => pcie.host.set_stalled(stalled),
            Self::Axi(axi) => axi.set_stalled(stalled),
        }
    }

    /// Whether it has done all that it must before it uses the node.
    pub fn is_ready(&self) -> bool {
        match self {
            Self::Pcie(pcie, _) => pcie.host.is_ready(),
            Self::Axi(_) | Self::None(_) => true,
        }
    }

    /// Whether nothing is on its way, and nothing is owed.
    pub fn is_idle(&self) -> bool {
        match self {
            Self::Pcie(pcie, _) => pcie.host.is_idle(),
            Self::Axi(axi) => axi.is_idle(),
            Self::None(_) => true,
        }
    }

    pub fn settings(&self) -> &Settings {
        match self {
            Self::Pcie(pcie, _) | Self::None(pcie) => pcie.host.settings(),
            Self::Axi(axi) => &axi.settings,
        }
    }

    /// Looks at memory, by the addresses of the host's process.
    pub fn read(&self, address: u64, bytes: &mut [u8]) {
        match self {
            Self::Pcie(pcie, _) | Self::None(pcie) => {
                pcie.process.read(&pcie.host.memory, address, bytes)
            }
            Self::Axi(axi) => axi.ram.read_into(address, bytes),
        }
    }

    pub fn write(&mut self, address: u64, bytes: &[u8]) {
        match self {
            Self::Pcie(pcie, _) | Self::None(pcie) => {
                pcie.process.write(&mut pcie.host.memory, address, bytes)
            }
            Self::Axi(axi) => axi.ram.write(address, bytes),
        }
    }

    fn axi_mut(&mut self) -> Option<&mut AxiHost> {
        if let Self::Axi(axi) = self { Some(axi) } else { None }
    }

    /// # Panics
    /// On an AXI4 node.
    pub fn pcie(&self) -> &PcieHost {
        match self {
            Self::Pcie(pcie, _) | Self::None(pcie) => pcie,
            Self::Axi(_) => no_pcie(),
        }
    }

    /// # Panics
    /// On an AXI4 node.
    pub fn pcie_mut(&mut self) -> &mut PcieHost {
        match self {
            Self::Pcie(pcie, _) | Self::None(pcie) => pcie,
            Self::Axi(_) => no_pcie(),
        }
    }
}

fn no_pcie() -> ! {
    panic!("an AXI4 node has no PCI Express host; use `Cluster::manager` and `Cluster::ram`")
}

impl Cluster {
    /// Refuses AXI4 nodes.
    pub(super) fn need_pcie(&self) -> Result<(), Error> {
        if !self.is_axi() {
            return Ok(());
        }
        Err(Error::Input("an AXI4 node has no driver, VIs or imports; use `axi_write`, `axi_read` and `axi_atomic`".into()))
    }

    /// Lists and judges the writes that have landed in the hosts' memory during `cycle`.
    pub(super) fn collect_writes(&mut self, cycle: u64) -> Result<(), Error> {
        for (node, board) in self.boards.iter_mut().enumerate() {
            if let Some(axi) = board.host.axi_mut() {
                self.writes.extend(axi.writes.drain(..).map(|(physical, length)| DmaWrite {
                    node,
                    cycle: cycle + 1,
                    physical,
                    address: Some(physical),
                    length,
                }));
            }
            let HostSide::Pcie(pcie, _) = &mut board.host else { continue };
            for (physical, length) in pcie.writes.drain(..) {
                let address = pcie.process.address(physical);
                let write = DmaWrite { node, cycle: cycle + 1, physical, address, length };
                if write.is_stray() {
                    let cause =
                        format!("it wrote {length} bytes over the driver's at {physical:#x}");
                    return Err(Error::Hardware { node, cycle, cause });
                }
                self.writes.push(write);
            }
        }
        Ok(())
    }
}
