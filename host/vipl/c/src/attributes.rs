//! Attributes of VIs and memory, between C and Rust.

use scivia_vipl::{Reliability, Service, raw};

use crate::{
    handles::{Handle, Kind},
    nic::Nic,
    types::{Level, MemAttributes, Return, ViAttributes},
};

const LEVELS: [Reliability; 3] =
    [Reliability::Unreliable, Reliability::Delivery, Reliability::Reception];

pub fn level(reliability: Reliability) -> u16 {
    let level = match reliability {
        Reliability::Unreliable => Level::Unreliable,
        Reliability::Delivery => Level::ReliableDelivery,
        Reliability::Reception => Level::ReliableReception,
    };
    level as u16
}

impl ViAttributes {
    pub fn parse(self, nic: &Nic) -> Result<raw::ViAttributes, Return> {
        let reliability = LEVELS.into_iter().find(|&each| level(each) == self.ReliabilityLevel);
        let reliability = reliability.ok_or(Return::InvalidReliabilityLevel)?;
        let max_transfer = self.MaxTransferSize.try_into().map_err(|_| Return::InvalidMtu)?;
        let service = Service::new(reliability, max_transfer)
            .with_rdma_write(self.EnableRdmaWrite != 0)
            .with_rdma_read(self.EnableRdmaRead != 0);
        Ok(raw::ViAttributes::new(nic.tag(self.Ptag)?, service))
    }
}

/// A peer's attributes have no tag: tags never cross the wire.
impl From<Service> for ViAttributes {
    fn from(service: Service) -> Self {
        Self {
            ReliabilityLevel: level(service.reliability),
            MaxTransferSize: service.max_transfer.into(),
            QoS: 0,
            Ptag: Handle::NULL,
            EnableRdmaWrite: service.rdma_write.into(),
            EnableRdmaRead: service.rdma_read.into(),
        }
    }
}

impl From<raw::ViAttributes> for ViAttributes {
    fn from(attributes: raw::ViAttributes) -> Self {
        Self { Ptag: Handle::new(Kind::Tag, attributes.tag.0), ..attributes.service.into() }
    }
}

impl MemAttributes {
    pub fn parse(self, nic: &Nic, writable: bool) -> Result<raw::MemoryAttributes, Return> {
        let (rdma_write, rdma_read) = (self.EnableRdmaWrite != 0, self.EnableRdmaRead != 0);
        let attributes = raw::MemoryAttributes::new(nic.tag(self.Ptag)?).with_writable(writable);
        Ok(attributes.with_rdma_write(rdma_write).with_rdma_read(rdma_read))
    }
}

impl From<raw::MemoryAttributes> for MemAttributes {
    fn from(attributes: raw::MemoryAttributes) -> Self {
        Self {
            Ptag: Handle::new(Kind::Tag, attributes.tag.0),
            EnableRdmaWrite: attributes.rdma_write.into(),
            EnableRdmaRead: attributes.rdma_read.into(),
        }
    }
}
