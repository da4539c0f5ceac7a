//! A process's memory on a PCI Express node: pages with every kind of right, and of lack, side by side.

use scivia_host::Error::{Exhausted, QueueFull};
use scivia_host::{ExportAttributes, Peer, Rights, Side, Span, Tag, Vi, ViAttributes};
use scivia_sim::{Buffer, Error};
use scivia_spec::descriptor::{Descriptor, Operation, Remote};
use scivia_spec::page_table::{Handle, handle};
use scivia_spec::pci::PAGE_BYTES;
use scivia_spec::via::Reliability;

use super::dice::Dice;
use super::grants::Access::{Read, Write};
use super::{Checked, Scene};
use crate::prelude::*;

pub(super) const PAGE: usize = PAGE_BYTES as usize;

pub(super) struct Estate {
    pub node: usize,
    pub tag: Tag,
    /// Another process's, which owns `foreign` and all that is exported.
    pub other_tag: Tag,
    /// Open to a peer's RDMA.
    pub open: Buffer,
    /// For descriptors and receives.
    pub local: Buffer,
    /// A peer may read it, and nobody may write it.
    pub published: Buffer,
    pub foreign: Buffer,
    /// Those four, pages to export, one with a stale handle and one with none.
    plots: Vec<Buffer>,
    /// Bytes of `local` that have been lent for a peer's data.
    lent: usize,
}

impl Estate {
    /// All of it is watched, and none of it granted.
    pub fn new(scene: &mut Scene, node: usize) -> Checked<Self> {
        let cluster = &mut scene.cluster;
        let mut new_tag = || cluster.driver(node, |driver, _| driver.create_tag());
        let (tag, other_tag) = (new_tag()?, new_tag()?);
        let mut plots = Vec::new();
        for (pages, terms) in [
            (1, Some((tag, Rights::ALL))),
            (2, Some((tag, Rights::ALL))),
            (1, Some((other_tag, Rights::ALL))),
            (8, Some((tag, Rights::LOCAL))),
            (1, None),
            (1, Some((tag, Rights { remote_read: true, ..Rights::READ_ONLY }))),
            (4, Some((other_tag, Rights::ALL))),
        ] {
            let mut plot = cluster.allocate(node, pages * PAGE);
            if let Some((tag, rights)) = terms {
                plot.handle = cluster.driver(node, |driver, device| {
                    driver.register(device, tag, plot.address, plot.length as u64, rights)
                })?;
            }
            scene.grants.watch(cluster, plot)?;
            plots.push(plot);
        }
        let [stale, open, foreign, local, _, published, _] = plots[..] else { unreachable!() };
        cluster.deregister(stale)?;
        Ok(Self { node, tag, other_tag, open, local, published, foreign, plots, lent: 0 })
    }

    /// Grants what the peer of one of its VIs may do unasked.
    pub fn allow_peer(&mut self, scene: &mut Scene) {
        self.lent = 0;
        for (access, plot, name) in [
            (Write, self.open, "an RDMA write"),
            (Read, self.open, "a read for a peer"),
            (Read, self.published, "a read for a peer"),
        ] {
            scene.grants.allow(access, plot, name);
            scene.tally.add(name, false);
        }
    }

    /// Grants what the process's own descriptors may do.
    pub fn allow_owner(&self, scene: &mut Scene) {
        for plot in [self.open, self.local, self.published] {
            scene.grants.allow(Read, plot, "a read of the process's memory");
        }
        for plot in [self.open, self.local] {
            scene.grants.allow(Write, plot, "a write to the process's memory");
        }
    }

    /// Exports part of a page. If the design has room, there are three more that `peer` may not
    /// write: a revoked one, a read-only one, and one for this node alone.
    pub fn export(&self, scene: &mut Scene) -> Checked<Vec<Span>> {
        let pages = self.plots[self.plots.len() - 1];
        let any = ExportAttributes::new;
        let all_terms = [any(true), any(true), any(false), any(true).with_node(self.node as u16)];
        let mut spans = Vec::new();
        for (index, terms) in all_terms.into_iter().enumerate() {
            let page = pages.slice(index * PAGE..(index + 1) * PAGE);
            let bytes = page.slice(scene.dice.index(600)..PAGE - scene.dice.index(600));
            let exported = scene.cluster.driver(self.node, |driver, device| {
                driver.export(device, page.handle, bytes.address, bytes.length as u64, terms)
            });
            let span = match exported {
                Err(Error::Driver { cause: Exhausted(_), .. }) => break,
                exported => exported?,
            };
            match index {
                0 => {
                    scene.cluster.driver(self.node, |driver, device| driver.revoke(device, span))?
                }
                1 => scene.grants.allow(Write, bytes, "a store or lock in an export"),
                _ => {}
            }
            if matches!(index, 1 | 2) {
                scene.grants.allow(Read, page, "a load or lock in an export");
            }
            spans.push(span);
        }
        scene.tally.add("a store or lock in an export", false);
        scene.tally.add("a load or lock in an export", false);
        spans.swap(0, 1);
        Ok(spans)
    }

    /// Bytes of `fit`, or now and then bytes that overhang it, lie elsewhere or have a wrong handle.
    pub fn any_bytes(&self, dice: &mut Dice, fit: Buffer, percent_wrong: u64) -> Buffer {
        let length = dice.up_to(600) as usize;
        let start = dice.up_to((fit.length - length) as u64) as usize;
        let bytes = fit.slice(start..start + length);
        if !dice.chance(percent_wrong) {
            return bytes;
        }
        let other = dice.pick(&self.plots);
        let spoilt = Handle(dice.spoil(fit.handle.0.into(), handle::FIELDS) as u32);
        let overhang = 1 + dice.up_to(length as u64);
        match dice.below(8) {
            0 => Buffer { handle: spoilt, ..bytes },
            1 => Buffer { handle: fit.handle, ..other.slice(0..length) },
            2 => Buffer { address: fit.address - overhang, ..bytes },
            3 => Buffer { address: fit.address + (fit.length - length) as u64 + overhang, ..bytes },
            4 => Buffer { length: dice.flip(length as u64, 32) as usize, ..bytes },
            _ => self.any_bytes(dice, other, 0),
        }
    }

    /// A VI that is open to RDMA, and whose queues the driver keeps.
    pub fn attributes(&self, level: Reliability) -> ViAttributes {
        let plain = ViAttributes::new(self.tag, 16).with_reliability(level);
        plain.with_rdma_write(true).with_rdma_read(true)
    }

    pub fn create_vi(&self, scene: &mut Scene, attributes: ViAttributes) -> Result<Vi, Error> {
        scene.cluster.driver(self.node, |driver, device| driver.create_vi(device, attributes))
    }

    pub fn connect(&self, scene: &mut Scene, vi: Vi, peer: Peer) -> Result<(), Error> {
        scene.cluster.driver(self.node, |driver, device| driver.connect(device, vi, peer))
    }

    /// Posts a sound receive, and grants its bytes.
    pub fn post_receive(&mut self, scene: &mut Scene, vi: Vi) -> Verdict {
        let name = "a write into a receive";
        let segments = [0; 2].map(|_| self.lend(scene, name).segment());
        self.post(scene, vi, Side::Receive, &Descriptor::new(Operation::Message, &segments))
    }

    /// Posts a sound send, RDMA write or RDMA read.
    pub fn post_request(&mut self, scene: &mut Scene, vi: Vi, far: Remote) -> Verdict {
        let operation = match scene.dice.below(3) {
            0 => Operation::Message,
            1 => Operation::RdmaWrite(far),
            _ => return self.post_read(scene, vi, far),
        };
        let source = self.any_bytes(&mut scene.dice, self.published, 0).segment();
        self.post(scene, vi, Side::Send, &Descriptor::new(operation, &[source]))
    }

    pub fn post_read(&mut self, scene: &mut Scene, vi: Vi, far: Remote) -> Verdict {
        let bytes = self.lend(scene, "a write of the answer to an RDMA read").segment();
        self.post(scene, vi, Side::Send, &Descriptor::new(Operation::RdmaRead(far), &[bytes]))
    }

    /// Does nothing if the queue is full.
    pub fn post(&self, scene: &mut Scene, vi: Vi, side: Side, work: &Descriptor) -> Verdict {
        Ok(scene.cluster.driver(self.node, |driver, device| {
            while driver.poll_send(device, vi)?.or(driver.poll_receive(device, vi)?).is_some() {}
            match driver.post(device, vi, side, work) {
                Err(QueueFull) => Ok(()),
                posted => posted,
            }
        })?)
    }

    /// Closes the VIs, which the node must finish with in time.
    pub fn close(&self, scene: &mut Scene, vis: &[Vi]) -> Verdict {
        for &vi in vis {
            scene.until("a VI to close", |scene| {
                let cluster = &mut scene.cluster;
                Ok(cluster.driver(self.node, |driver, device| driver.try_stop_vi(device, vi))?)
            })?;
        }
        scene.look()?;
        Ok(scene.cluster.driver(self.node, |driver, device| {
            vis.iter().try_for_each(|&vi| driver.close_vi(device, vi))
        })?)
    }

    /// Gives back its tags, and all that is under them.
    pub fn vacate(self, scene: &mut Scene) -> Verdict {
        scene.look()?;
        scene.grants.withdraw_all();
        Ok(scene.cluster.driver(self.node, |driver, device| {
            [self.tag, self.other_tag].into_iter().try_for_each(|tag| driver.reclaim(device, tag))
        })?)
    }

    /// Grants some bytes of `local`, apart from the last that were lent.
    fn lend(&mut self, scene: &mut Scene, name: &'static str) -> Buffer {
        let (start, length) = (self.lent + 1 + scene.dice.index(16), scene.dice.index(500));
        let start = if start + length <= self.local.length { start } else { 0 };
        self.lent = start + length;
        let bytes = self.local.slice(start..self.lent);
        scene.grants.allow(Write, bytes, name);
        scene.tally.add(name, false);
        bytes
    }
}
