//! What the nodes may read and write, held against every access that they make.
//!
//! A host has no memory but the pages that are watched here, the bystander's and the driver's. The
//! bystander compares its own bytes, and the cluster fails an access anywhere else. It also holds each
//! beat on an AXI4 node's `m_axi` against the exports.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use scivia_host::Device;
use scivia_sim::{Buffer, Cluster};
use scivia_spec::pci::PAGE_BYTES;
use scivia_spec::tlp::Request;

use super::Tally;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Access {
    Read,
    Write,
}

struct Grant {
    node: usize,
    access: Access,
    addresses: Range<u64>,
    /// What the tally calls an access that it allows.
    name: &'static str,
}

#[derive(Default)]
pub(super) struct Grants {
    nodes: BTreeSet<usize>,
    /// The process's address of each watched page, by its node and physical address.
    pages: BTreeMap<(usize, u64), u64>,
    grants: Vec<Grant>,
}

impl Grants {
    /// From now on, the node needs a grant to touch these pages.
    pub fn watch(&mut self, cluster: &mut Cluster, pages: Buffer) -> Verdict {
        let Buffer { node, address, length, .. } = pages;
        for page in (address..address + length as u64).step_by(PAGE_BYTES as usize) {
            let physical = cluster.driver(node, |_, device| Ok(device.pin_page(page)))?;
            self.pages.insert((node, physical.expect("it is allocated")), page);
        }
        self.nodes.insert(node);
        cluster.host(node).watch.get_or_insert_default();
        Ok(())
    }

    pub fn allow(&mut self, access: Access, bytes: Buffer, name: &'static str) {
        let addresses = bytes.address..bytes.address + bytes.length as u64;
        self.grants.push(Grant { node: bytes.node, access, addresses, name });
    }

    pub fn withdraw_all(&mut self) {
        self.grants.clear();
    }

    /// Judges each access since the last call. Gives the victim's reads of watched pages.
    pub fn audit(&self, cluster: &mut Cluster, victim: usize, tally: &Tally) -> Vec<Request> {
        for write in cluster.take_writes() {
            self.judge(write.node, Access::Write, write.physical, write.length, tally);
        }
        let mut granted = Vec::new();
        for &node in &self.nodes {
            for read in cluster.host(node).watch.iter_mut().flat_map(|watch| watch.reads.drain(..))
            {
                if self.judge(node, Access::Read, read.first_byte(), read.byte_count(), tally) {
                    granted.extend((node == victim).then_some(read));
                }
            }
        }
        granted
    }

    /// Says whether the page is watched.
    fn judge(&self, node: usize, access: Access, at: u64, length: usize, tally: &Tally) -> bool {
        let Some(page) = self.pages.get(&(node, at - at % PAGE_BYTES)) else { return false };
        let start = page + at % PAGE_BYTES;
        let covers = |grant: &&Grant| {
            (grant.node, grant.access) == (node, access)
                && grant.addresses.start <= start
                && start + length as u64 <= grant.addresses.end
        };
        let grant = self.grants.iter().find(covers).unwrap_or_else(|| {
            panic!("node {node} has no grant for a {access:?} of {length} bytes at {start:#x}")
        });
        tally.add(grant.name, true);
        true
    }
}
