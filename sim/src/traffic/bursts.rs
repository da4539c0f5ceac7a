//! A flow's stores, loads and atomics on AXI4 nodes, from the CPU's request to the last response.
//!
//! A flow has one id, so its responses keep their order. AXI4 orders no read with a write, so an
//! op waits for all of another kind that came before it.

use std::collections::VecDeque;
use std::ops::Range;

use scivia_spec::axi::{Config, WINDOW_GRAIN};
use scivia_spec::window::Atomic;

use super::{FlowId, Op, Outcome, Traffic, Transfer};
use crate::axi::{Response, Ticket, reach};
use crate::{Buffer, Cluster, Error};

#[derive(Default)]
pub(super) struct Bursts {
    /// The flow's open messages, oldest first. Those that have started are all of one op.
    started: VecDeque<(Request, Handle)>,
    waiting: VecDeque<Request>,
}

struct Request {
    op: Op,
    /// The peer's offsets.
    remote: Range<u64>,
    /// Where what has yet to come back goes.
    local: Option<Buffer>,
    /// What a store writes.
    bytes: Vec<u8>,
    atomic: Option<Atomic>,
    /// It leaves the CPU's own buffer, so it faults before it reaches the node.
    is_refused: bool,
}

enum Handle {
    Write(Ticket),
    /// The pages that have yet to come, and the worst response so far. The CPU keeps each page as it
    /// comes, so that a long load is seen to make progress.
    Read(VecDeque<Ticket>, Response),
    Atomic(u64),
    Refused,
}

impl Bursts {
    pub fn is_empty(&self) -> bool {
        self.started.is_empty() && self.waiting.is_empty()
    }

    /// A node runs one atomic at a time.
    pub fn is_locking(&self) -> bool {
        let newest = self.waiting.back().or(self.started.back().map(|(request, _)| request));
        newest.is_some_and(|request| request.op == Op::Atomic)
    }

    fn start(&mut self, cluster: &mut Cluster, [from, to]: [usize; 2]) -> Result<(), Error> {
        while let Some(mut request) = (self.waiting)
            .pop_front_if(|next| self.started.back().is_none_or(|(last, _)| last.op == next.op))
        {
            let peer = to as u16;
            let handle = if request.is_refused {
                Handle::Refused
            } else if let Some(atomic) = request.atomic {
                Handle::Atomic(cluster.start_axi_atomic(from, peer, atomic)?)
            } else {
                let address = reach::address_of(config(cluster), peer, request.remote.clone());
                let (address, manager) = (address.map_err(Error::Input)?, cluster.manager(from));
                match request.local {
                    Some(into) => {
                        let pages = pages(address, into.length);
                        let tickets =
                            pages.map(|(start, length)| manager.read(peer, start, length));
                        Handle::Read(tickets.collect(), Response::Okay)
                    }
                    None => Handle::Write(manager.write(
                        peer,
                        address,
                        &std::mem::take(&mut request.bytes),
                    )),
                }
            };
            self.started.push_back((request, handle));
        }
        Ok(())
    }
}

impl Traffic {
    /// Starts a message that has been recorded. `source` is what its source holds.
    pub(super) fn burst(
        &mut self,
        cluster: &mut Cluster,
        flow: FlowId,
        transfer: &Transfer,
        source: Vec<u8>,
    ) -> Result<(), Error> {
        let (Transfer { op, size, .. }, nodes) = (transfer, self.nodes(flow));
        let ([own, peer], [local, remote]) =
            (nodes.map(|node| self.buffer(node)), transfer.places());
        let offset = peer.address + remote as u64;
        let into = if op.pulls() { Some(local) } else { transfer.result };
        let bursts = &mut self.flows[flow].bursts;
        bursts.waiting.push_back(Request {
            op: *op,
            remote: offset..offset + *size as u64,
            local: into.map(|place| own.slice(place..place + size)),
            atomic: (*op == Op::Atomic).then(|| Atomic { offset, ..transfer.atomic(&source) }),
            bytes: source,
            is_refused: local + size > own.length,
        });
        if !self.accessing.contains(&flow) {
            self.accessing.push(flow);
        }
        bursts.start(cluster, nodes)
    }

    /// Takes the responses that have reached the flow's CPU.
    pub(super) fn follow_bursts(
        &mut self,
        cluster: &mut Cluster,
        flow: FlowId,
    ) -> Result<(), Error> {
        let mut bursts = std::mem::take(&mut self.flows[flow].bursts);
        while let Some((request, handle)) = bursts.started.front_mut()
            && let Some(outcome) = self.outcome_of(cluster, flow, request, handle)
        {
            bursts.started.pop_front();
            self.end(flow, outcome, cluster.cycle());
        }
        let started = bursts.start(cluster, self.nodes(flow));
        self.flows[flow].bursts = bursts;
        started
    }

    /// How the flow's oldest open message has ended, if it has.
    fn outcome_of(
        &mut self,
        cluster: &mut Cluster,
        flow: FlowId,
        request: &mut Request,
        handle: &mut Handle,
    ) -> Option<Outcome> {
        let ([from, _], now) = (self.nodes(flow), cluster.cycle());
        let response = match handle {
            Handle::Refused => return Some(Outcome::Protection),
            Handle::Write(ticket) => cluster.manager(from).reply(*ticket)?.response,
            Handle::Read(tickets, worst) => {
                while let Some((&ticket, into)) = tickets.front().zip(request.local) {
                    let reply = cluster.manager(from).reply(ticket)?;
                    tickets.pop_front();
                    *worst = reply.response.max(*worst);
                    if worst.is_ok() {
                        cluster.write(into, &reply.bytes);
                        self.landed(from, into.address, &reply.bytes, now);
                    }
                    request.local = Some(into.slice(reply.bytes.len()..into.length));
                }
                *worst
            }
            Handle::Atomic(number) => {
                let old = match cluster.poll_axi_atomic(from, *number)? {
                    Ok(old) => old.to_le_bytes(),
                    Err(fault) => return Some(Outcome::of_fault(fault)),
                };
                let old = &old[..(request.remote.end - request.remote.start) as usize];
                request.local.iter().for_each(|&place| cluster.write(place, old));
                self.scoreboard.locked(flow, self.flows[flow].ended, old, now);
                Response::Okay
            }
        };
        Some(if response.is_ok() {
            Outcome::Ok
        } else {
            failure(config(cluster), request, response)
        })
    }
}

/// Cuts a run of bytes where bursts must end anyway: each piece's address and length.
fn pages(address: u64, length: usize) -> impl Iterator<Item = (u64, usize)> {
    let last = address + (length as u64 - 1);
    (address / WINDOW_GRAIN..=last / WINDOW_GRAIN).map(move |page| {
        let start = address.max(page * WINDOW_GRAIN);
        (start, (last.min(start | (WINDOW_GRAIN - 1)) - start + 1) as usize)
    })
}

/// SLVERR has two causes, which a CPU tells apart by what it knows of the exports.
fn failure(config: &Config, request: &Request, response: Response) -> Outcome {
    let is_forbidden =
        request.op == Op::Store && reach::is_read_only(config, request.remote.clone());
    if response == Response::DecErr || is_forbidden {
        Outcome::RdmaProtection
    } else {
        Outcome::Transport
    }
}

fn config(cluster: &Cluster) -> &Config {
    cluster.design().axi().expect("only AXI4 nodes have bursts")
}
