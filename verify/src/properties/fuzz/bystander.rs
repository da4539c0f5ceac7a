//! Sound traffic through the victim, which no input may fail or corrupt.

use std::ops::Range;

use scivia_sim::axi::Ticket;
use scivia_sim::{Buffer, Cluster, Endpoint};
use scivia_spec::axi::{Config, EXPORT_GRAIN};

use super::dice::Dice;
use super::{Checked, Tally};
use crate::prelude::*;
use crate::properties::cluster::SHORT_TIMEOUT;

pub(super) const BLOCK: usize = EXPORT_GRAIN as usize;
/// With fewer contexts, all are left to the input.
const LEAST_CONTEXTS: usize = 4;

/// Writes bytes to the other end and reads them back, again and again.
pub(super) struct Bystander {
    path: Path,
    dice: Dice,
    bytes: Vec<u8>,
    state: State,
    is_last: bool,
}

enum Path {
    /// The ends take turns. Each buffer is a block to send, one to be written and one to read into.
    Via([(Endpoint, Buffer); 2]),
    Axi {
        from: usize,
        address: u64,
        offset: u64,
        ticket: Option<Ticket>,
    },
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    Idle,
    Writing,
    Reading,
    Over,
}

impl Bystander {
    /// `None`, with a note, if the design has no room for one.
    pub fn new(rig: &Rig, cluster: &mut Cluster, [from, to]: [usize; 2]) -> Checked<Option<Self>> {
        let path = match rig.design().axi() {
            Some(config) => writable_block(config, to).map(|(address, offset)| Path::Axi {
                from,
                address,
                offset,
                ticket: None,
            }),
            None if rig.design().params().contexts < LEAST_CONTEXTS => None,
            None => {
                let [a, b] = cluster.connect(from, to)?;
                let mut end = |end: Endpoint| cluster.buffer(end.node, 3 * BLOCK).map(|b| (end, b));
                Some(Path::Via([end(a)?, end(b)?]))
            }
        };
        if path.is_none() {
            rig.note("the design has no room for sound traffic beside the input");
        }
        let (dice, bytes) = (Dice::new(rig), Vec::new());
        Ok(path.map(|path| Self { path, dice, bytes, state: State::Idle, is_last: false }))
    }

    /// The doorbell pages that it has on a PCI Express node.
    pub fn doorbells(&self, node: usize) -> Vec<u64> {
        let Path::Via(ends) = &self.path else { return Vec::new() };
        let own = ends.iter().filter(|(end, _)| end.node == node);
        own.map(|(end, _)| end.vi.doorbell_page()).collect()
    }

    /// The offsets that it uses in an AXI4 node's export, which any node has the right to write.
    pub fn offsets(&self) -> Range<u64> {
        match self.path {
            Path::Axi { offset, .. } => offset..offset + EXPORT_GRAIN,
            Path::Via(_) => 0..0,
        }
    }

    pub fn wind_down(&mut self) {
        self.is_last = true;
    }

    pub fn is_over(&self) -> bool {
        self.state == State::Over
    }

    pub fn step(&mut self, rig: &Rig, cluster: &mut Cluster, tally: &Tally) -> Verdict {
        let ending = match self.state {
            State::Over => return Ok(()),
            State::Idle => return self.write(cluster),
            State::Writing | State::Reading => self.poll(cluster)?,
        };
        match ending {
            None => {}
            Some(Err(_)) if rig.design().params().timeout < SHORT_TIMEOUT => {
                rig.note("failed transfers were accepted, since the timeout is short");
                self.state = State::Over;
            }
            Some(Err(status)) => panic!("a bystander's transfer failed with {status}"),
            Some(Ok(_)) if self.state == State::Writing => self.read(cluster)?,
            Some(Ok(bytes)) => {
                assert!(bytes == self.bytes, "a bystander read back other bytes than it wrote");
                tally.add("a bystander's write and read", true);
                self.state = if self.is_last { State::Over } else { State::Idle };
            }
        }
        Ok(())
    }

    fn write(&mut self, cluster: &mut Cluster) -> Verdict {
        let length = 1 + self.dice.index(BLOCK);
        (self.bytes, self.state) = (self.dice.bytes(length), State::Writing);
        match &mut self.path {
            Path::Via(ends) => {
                ends.reverse();
                let [(end, own), (_, far)] = *ends;
                cluster.write(own, &self.bytes);
                cluster.post_rdma_write(end, &[block(own, 0, length)], block(far, 1, length))?;
            }
            Path::Axi { from, address, ticket, .. } => {
                *ticket = Some(cluster.manager(*from).write(0, *address, &self.bytes));
            }
        }
        Ok(())
    }

    fn read(&mut self, cluster: &mut Cluster) -> Verdict {
        let length = self.bytes.len();
        self.state = State::Reading;
        match &mut self.path {
            Path::Via([(end, own), (_, far)]) => {
                cluster.post_rdma_read(*end, &[block(*own, 2, length)], block(*far, 1, length))?;
            }
            Path::Axi { from, address, ticket, .. } => {
                *ticket = Some(cluster.manager(*from).read(0, *address, length));
            }
        }
        Ok(())
    }

    /// Once the transfer has ended: the bytes of a read, or the error.
    fn poll(&self, cluster: &mut Cluster) -> Checked<Option<Result<Vec<u8>, String>>> {
        Ok(match self.path {
            Path::Via([(end, own), _]) => cluster.poll_send(end)?.map(|done| match done.is_ok() {
                true => Ok(cluster.read(block(own, 2, self.bytes.len()))),
                false => Err(format!("Status {:#x}", done.status)),
            }),
            Path::Axi { from, ticket, .. } => {
                let reply = ticket.and_then(|ticket| cluster.manager(from).reply(ticket));
                reply.map(|reply| match reply.response.is_ok() {
                    true => Ok(reply.bytes),
                    false => Err(format!("{:?}", reply.response)),
                })
            }
        })
    }
}

fn block(buffer: Buffer, index: usize, length: usize) -> Buffer {
    buffer.slice(index * BLOCK..index * BLOCK + length)
}

/// The address and the offset of a block of `node` that hosts may write. It keeps off the edges of its
/// export if it can.
pub(super) fn writable_block(config: &Config, node: usize) -> Option<(u64, u64)> {
    config.uncached_exports().iter().filter(|export| export.is_writable).find_map(|export| {
        let middle = export.base + export.size / 2 / EXPORT_GRAIN * EXPORT_GRAIN;
        let shown = config.windows.iter().map(|window| window.offset.max(export.base));
        let mut offsets =
            [middle].into_iter().chain(shown).filter(|at| at - export.base < export.size);
        offsets.find_map(|offset| Some((config.address_of(node as u16, offset)?, offset)))
    })
}
