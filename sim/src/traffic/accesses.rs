//! A flow's stores, loads and atomics, from the CPU's first access to their end.
//!
//! A store has no completion of its own, so a barrier follows it. One barrier is open at a time,
//! and covers all that came before it.

use std::collections::VecDeque;

use scivia_spec::lock::Width;
use scivia_spec::window::{Atomic, Fault};

use super::connection::Link;
use super::{Flow, FlowId, Op, Outcome, Traffic, Transfer};
use crate::bytes::little_endian;
use crate::{Buffer, Cluster, Error, OpenAtomic, OpenBarrier, OpenLoad, Window};

#[derive(Default)]
pub(super) struct Accesses {
    /// Every open message of the flow, oldest first.
    open: VecDeque<Access>,
    barrier: Option<OpenBarrier>,
}

enum Access {
    Loading {
        load: OpenLoad,
        into: Buffer,
    },
    Locking {
        lock: OpenAtomic,
        width: Width,
        result: Option<Buffer>,
    },
    /// It needs a barrier's word: a store, or a load that may have failed.
    Unconfirmed {
        is_covered: bool,
        loaded: Option<Loaded>,
    },
    Over(Outcome),
}

struct Loaded {
    into: Buffer,
    bytes: Vec<u8>,
    cycle: u64,
}

impl Accesses {
    /// A window takes one lock at a time.
    pub fn is_locking(&self) -> bool {
        self.open.iter().any(|access| matches!(access, Access::Locking { .. }))
    }
}

impl Transfer {
    /// Its places in the sender's buffer and in the receiver's.
    pub(super) fn places(&self) -> [usize; 2] {
        let Self { op, source, destination, .. } = *self;
        if op.pulls() { [destination, source] } else { [source, destination] }
    }

    /// The lock that this is, with the operand that its source holds.
    pub(super) fn atomic(&self, source: &[u8]) -> Atomic {
        let width = if self.size == 4 { Width::Four } else { Width::Eight };
        let (lock, arg) = (self.lock, self.arg);
        Atomic { lock, width, offset: self.destination as u64, data: little_endian(source), arg }
    }
}

impl Traffic {
    /// Starts a message that has been recorded. `source` is what its source holds.
    pub(super) fn access(
        &mut self,
        cluster: &mut Cluster,
        flow: FlowId,
        window: Window,
        transfer: &Transfer,
        source: &[u8],
    ) -> Result<(), Error> {
        let Transfer { op, size, .. } = *transfer;
        let own = self.buffer(window.node);
        let [local, remote] = transfer.places();
        // Beyond its own pages and the window's slot, a CPU would fault before it reached the node.
        let access = if local + size > own.length {
            Access::Over(Outcome::Protection)
        } else if (remote + size) as u64 > cluster.design().params().import_bytes {
            Access::Over(Outcome::RdmaProtection)
        } else if op == Op::Store {
            cluster.store(window, remote as u64, source)?;
            Access::Unconfirmed { is_covered: false, loaded: None }
        } else if op == Op::Load {
            let load = cluster.start_load(window, remote as u64, size)?;
            Access::Loading { load, into: own.slice(local..local + size) }
        } else {
            let atomic = transfer.atomic(source);
            let result = transfer.result.map(|place| own.slice(place..place + size));
            Access::Locking {
                lock: cluster.start_atomic(window, atomic)?,
                width: atomic.width,
                result,
            }
        };
        self.flows[flow].accesses.open.push_back(access);
        if !self.accessing.contains(&flow) {
            self.accessing.push(flow);
        }
        self.confirm(cluster, flow, window)
    }

    /// Takes the answers that have reached the CPUs.
    pub(super) fn follow_accesses(&mut self, cluster: &mut Cluster) -> Result<(), Error> {
        let mut accessing = std::mem::take(&mut self.accessing);
        for &flow in &accessing {
            let end = self.connections[flow / 2].live_end(cluster, flow % 2);
            match end.map(|end| end.link) {
                Some(Link::Window(window)) => self.follow(cluster, flow, window)?,
                Some(Link::Axi) => self.follow_bursts(cluster, flow)?,
                _ => {}
            }
        }
        accessing.retain(|&flow| {
            let Flow { accesses, bursts, .. } = &self.flows[flow];
            !(accesses.open.is_empty() && bursts.is_empty())
        });
        self.accessing = accessing;
        Ok(())
    }

    fn follow(&mut self, cluster: &mut Cluster, flow: FlowId, window: Window) -> Result<(), Error> {
        let mut accesses = std::mem::take(&mut self.flows[flow].accesses);
        let verdict = accesses.barrier.as_ref().map(|barrier| cluster.poll_barrier(barrier));
        let verdict = verdict.transpose()?.flatten();
        accesses.barrier.take_if(|_| verdict.is_some());
        let first = self.flows[flow].ended;
        for (number, access) in (first..).zip(&mut accesses.open) {
            if let Some(next) = self.advance(cluster, (flow, number), access, verdict)? {
                *access = next;
            }
        }
        while let Some(&Access::Over(outcome)) = accesses.open.front() {
            accesses.open.pop_front();
            self.end(flow, outcome, cluster.cycle());
        }
        self.flows[flow].accesses = accesses;
        self.confirm(cluster, flow, window)
    }

    /// What an access becomes in this cycle. A fault stops the whole import, and the barrier does
    /// not say whose it was, so it fails all that are open.
    fn advance(
        &mut self,
        cluster: &mut Cluster,
        (flow, number): (FlowId, u64),
        access: &mut Access,
        verdict: Option<Result<(), Fault>>,
    ) -> Result<Option<Access>, Error> {
        let cycle = cluster.cycle();
        Ok(match (access, verdict) {
            (Access::Over(_), _) => None,
            (_, Some(Err(fault))) => Some(Access::Over(Outcome::of_fault(fault))),
            (Access::Unconfirmed { is_covered: true, loaded }, Some(Ok(()))) => {
                loaded.take().into_iter().for_each(|loaded| self.keep(cluster, loaded));
                Some(Access::Over(Outcome::Ok))
            }
            (Access::Unconfirmed { .. }, _) => None,
            (Access::Loading { load, into }, _) => cluster.poll_load(load)?.map(|bytes| {
                let loaded = Loaded { into: *into, bytes, cycle };
                if may_have_failed(&loaded.bytes) {
                    return Access::Unconfirmed { is_covered: false, loaded: Some(loaded) };
                }
                self.keep(cluster, loaded);
                Access::Over(Outcome::Ok)
            }),
            (Access::Locking { lock, width, result }, _) => {
                cluster.poll_atomic(lock)?.map(|answer| match answer {
                    Ok(old) => {
                        let old = &old.to_le_bytes()[..width.bytes() as usize];
                        result.iter().for_each(|&place| cluster.write(place, old));
                        self.scoreboard.locked(flow, number, old, cycle);
                        Access::Over(Outcome::Ok)
                    }
                    Err(fault) => Access::Over(Outcome::of_fault(fault)),
                })
            }
        })
    }

    /// The CPU puts what it has loaded in its own memory.
    fn keep(&mut self, cluster: &mut Cluster, Loaded { into, bytes, cycle }: Loaded) {
        cluster.write(into, &bytes);
        self.landed(into.node, into.address, &bytes, cycle);
    }

    /// Starts a barrier, if one is needed and none is open.
    fn confirm(
        &mut self,
        cluster: &mut Cluster,
        flow: FlowId,
        window: Window,
    ) -> Result<(), Error> {
        let Accesses { open, barrier: barrier @ None } = &mut self.flows[flow].accesses else {
            return Ok(());
        };
        let mut is_needed = false;
        for access in open {
            if let Access::Unconfirmed { is_covered, .. } = access {
                (*is_covered, is_needed) = (true, true);
            }
        }
        *barrier = is_needed.then(|| cluster.start_barrier(window)).transpose()?;
        Ok(())
    }
}

/// A request that fails reads all ones, and only the first and last of a load are under four bytes.
fn may_have_failed(bytes: &[u8]) -> bool {
    [bytes.first(), bytes.last()].contains(&Some(&0xFF))
        || bytes.array_windows().any(|dword| *dword == [0xFF; 4])
}
