//! The steps that make and use VIs.

use scivia_host::agent::{
    Address, Call, Mapping, Reliability, Reply, Service, ViAttributes, ViInfo,
};
use scivia_sim::run::Outcome;
use scivia_spec::descriptor::{Descriptor, Doorbell, Operation, Remote, Segment, Side};
use scivia_spec::page_table::Handle;

use super::super::grants::Door;
use super::super::memory::span;
use super::super::steps::*;
use super::oracle::{Channel, Posted};
use super::{Fallible, Player, reply};
use crate::prelude::*;

/// A link's two VIs, or what a death has left of them.
pub struct Link([Option<Half>; 2]);

#[derive(Clone, Copy)]
struct Half {
    process: usize,
    tag: usize,
    info: ViInfo,
    /// The latest descriptor on each queue.
    tails: [Option<usize>; 2],
}

impl Link {
    /// False if the process had no part in it.
    pub fn lose(&mut self, process: usize) -> bool {
        self.0.iter_mut().any(|half| half.take_if(|half| half.process == process).is_some())
    }

    pub fn doorbell(&self, process: usize) -> Option<Mapping> {
        Some(self.0.iter().flatten().find(|half| half.process == process)?.info.doorbell)
    }
}

impl Player {
    fn half(&mut self, vi: Vi) -> &mut Half {
        let link = self.links[vi.link].as_mut();
        link.and_then(|link| link.0[vi.end].as_mut()).expect("the grants allowed the step")
    }

    pub fn connect(&mut self, link: usize, ends: [End; 2], reliability: Reliability) -> Verdict {
        self.settle()?;
        for old in 0..LINKS {
            let is_over = old == link || self.grants.links[old].is_none();
            let halves = self.links[old].take_if(|_| is_over).into_iter().flat_map(|link| link.0);
            for Half { process, info, .. } in halves.flatten() {
                self.call(process, Call::Disconnect { vi: info.vi })?;
                self.call(process, Call::DestroyVi { vi: info.vi })?;
            }
        }
        let mut halves = [None; 2];
        for (half, End { process, tag, rdma_write, rdma_read }) in halves.iter_mut().zip(ends) {
            let (tenant, max_transfer) = (&self.tenants[process], AREA_BYTES as u32);
            let service = Service::new(reliability, max_transfer)
                .with_rdma_write(rdma_write)
                .with_rdma_read(rdma_read);
            let attributes = ViAttributes::new(tenant.tags[tag], service);
            let call =
                Call::CreateVi { nic: tenant.nic, attributes, send_cq: None, receive_cq: None };
            let info = reply!(self.insist(process, call)?, Vi);
            *half = Some(Half { process, tag, info, tails: [None; 2] });
        }
        self.links[link] = Some(Link(halves));
        self.shake_hands(link)
    }

    fn shake_hands(&mut self, link: usize) -> Verdict {
        let [server, client] = [0, 1].map(|end| *self.half(Vi { link, end }));
        let (nic, node) = (self.tenants[server.process].nic, self.grants.nodes[server.process]);
        let listen = Call::ConnectWait { nic, discriminator: vec![], timeout: None };
        let listening = self.start(server.process, listen);
        // An agent takes calls in order, so after this one the server listens.
        self.call(server.process, Call::Wake { nic })?;
        let remote = Address { node: node as u16, discriminator: vec![] };
        let request =
            Call::ConnectRequest { vi: client.info.vi, local: vec![], remote, timeout: None };
        let requesting = self.start(client.process, request);
        let Reply::Incoming { request, .. } = self.answer(listening)?? else {
            return Err("the server heard no request".into());
        };
        self.call(server.process, Call::ConnectAccept { request, vi: server.info.vi })?;
        reply!(self.answer(requesting)??, Connected);
        self.spoilt.remove(&Channel::Link(link));
        Ok(())
    }

    /// Connects a link's VIs again, if they may have broken.
    fn mend(&mut self, link: usize) -> Verdict {
        if !self.spoilt.contains(&Channel::Link(link)) {
            return Ok(());
        }
        self.settle()?;
        for end in 0..2 {
            let Half { process, info, .. } = *self.half(Vi { link, end });
            self.call(process, Call::Disconnect { vi: info.vi })?;
        }
        self.shake_hands(link)
    }

    /// Nothing is promised of an RDMA that is under way, so this waits for them.
    pub fn permit(&mut self, vi: Vi, rdma_write: bool, rdma_read: bool) -> Verdict {
        self.mend(vi.link)?;
        self.settle()?;
        let Half { process, info: ViInfo { vi, mut attributes, .. }, .. } = *self.half(vi);
        attributes.service =
            attributes.service.with_rdma_write(rdma_write).with_rdma_read(rdma_read);
        self.call(process, Call::SetVi { vi, attributes }).map(drop)
    }

    pub fn disconnect(&mut self, vi: Vi, moment: Moment) -> Verdict {
        let Half { process, info, .. } = *self.half(vi);
        self.wait_for(moment, process)?;
        self.call(process, Call::Disconnect { vi: info.vi })?;
        self.audit()?;
        self.spoil(Channel::Link(vi.link));
        self.withdraw(|_, channel, claim| {
            channel == Channel::Link(vi.link)
                && matches!(claim.door, Door::Local(end) | Door::Remote(end) if end.process == process)
        });
        Ok(())
    }

    pub fn post(&mut self, post: Post) -> Verdict {
        let Post { vi, verb, near, far, length, copy, .. } = post;
        let (claims, level) = (self.grants.claims(post), self.grants.level(vi.link));
        let (claims, level) = claims.zip(level).expect("the grants allowed the step");
        let (channel, needs_receive) =
            (Channel::Link(vi.link), verb == Verb::Send || post.immediate);
        // An unreliable message that is lost leaves its receive to the next.
        let may_shift = needs_receive && level == Reliability::Unreliable && self.is_busy(channel);
        if may_shift || self.is_in_use(near, length) || self.is_in_use(far, length) {
            self.settle()?;
        }
        self.mend(vi.link)?;

        let (near, far) = (self.segment(near, length), self.segment(far, length));
        let mut receive = None;
        if needs_receive {
            let segments = if verb == Verb::Send { &[far][..] } else { &[] };
            let work = Descriptor::new(Operation::Message, segments);
            receive = Some(self.enqueue(vi.peer(), Side::Receive, &work, copy)?);
            // This reads a register, and so follows the doorbell.
            let Half { process, info, .. } = *self.half(vi.peer());
            self.call(process, Call::QueryVi { vi: info.vi })?;
        }
        let remote = Remote { address: far.address, handle: far.handle };
        let operation = match verb {
            Verb::Send => Operation::Message,
            Verb::Write => Operation::RdmaWrite(remote),
            Verb::Read => Operation::RdmaRead(remote),
        };
        let immediate = post.immediate.then(|| self.random.random());
        let work = Descriptor { immediate, ..Descriptor::new(operation, &[near]) };
        let send = self.enqueue(vi, Side::Send, &work, copy)?;
        self.expect_post(
            channel,
            claims,
            length,
            Posted { verb, level, immediate, send: Some(send), receive },
        );
        Ok(())
    }

    fn segment(&self, place: Place, length: usize) -> Segment {
        let address = self.tenants[owner(place.area)].memory.address(span(place, length).start);
        let handle = Handle(self.region(place.area, place.stale).handle);
        Segment { address, handle, length: length as u32 }
    }

    /// Writes a descriptor in a new slot, and gives the slot and its doorbell.
    fn compose(
        &mut self,
        (process, tag): (usize, usize),
        side: Side,
        work: &Descriptor,
        copy: bool,
    ) -> Fallible<(usize, Doorbell)> {
        self.audit()?;
        let (tenant, bytes) = (&mut self.tenants[process], work.encode().ok_or("too long")?);
        let slot = tenant.new_slot(tag);
        tenant.memory.write(&mut self.machine, slot, &bytes);
        let (address, handle) = (tenant.memory.address(slot), Handle(tenant.slot_handles[tag]));
        // Data that travel in a doorbell are the CPU's to read, and test no grant.
        let with_copy = Doorbell::new(side, address, handle, &bytes, |_, _| false);
        Ok((slot, if copy { with_copy } else { Doorbell::plain(side, address, handle) }))
    }

    /// Posts a descriptor, and gives its process and slot. No time passes after the store.
    fn enqueue(
        &mut self,
        vi: Vi,
        side: Side,
        work: &Descriptor,
        copy: bool,
    ) -> Fallible<(usize, usize)> {
        let Half { process, tag, info, .. } = *self.half(vi);
        let (slot, doorbell) = self.compose((process, tag), side, work, copy)?;
        let previous = self.half(vi).tails[side as usize].replace(slot);
        let tenant = &mut self.tenants[process];
        if let Some(previous) = previous {
            let (address, handle) = (tenant.memory.address(slot), tenant.slot_handles[tag]);
            let next = [&address.to_le_bytes()[..], &handle.to_le_bytes()].concat();
            tenant.memory.write(&mut self.machine, previous, &next);
        }
        tenant.posted.push(slot);
        self.machine.store(
            tenant.memory.process,
            &info.doorbell,
            doorbell.offset(),
            &bytes_of(doorbell),
        );
        Ok((process, slot))
    }

    pub fn intrude(&mut self, vi: Vi, intruder: usize) -> Verdict {
        let (info, nic) = (self.half(vi).info, self.tenants[intruder].nic);
        for call in [Call::AttachVi { nic, vi: info.vi }, Call::Disconnect { vi: info.vi }] {
            let ticket = self.start(intruder, call.clone());
            if self.answer(ticket)?.is_ok() {
                return Err(format!("{call:?} was granted for another's VI").into());
            }
        }
        let (_, doorbell) =
            self.compose((intruder, 0), Side::Send, &Descriptor::default(), true)?;
        self.seen.insert(Sight::AnothersDoorbell);
        match self.put(intruder, info.doorbell, doorbell.offset(), &bytes_of(doorbell))? {
            Outcome::Unmapped => Ok(()),
            _ => Err("a store reached another's doorbell".into()),
        }
    }

    /// The descriptor is not posted, so its Status has no licence.
    pub fn forge(&mut self, vi: Vi, victim: usize, tag: usize) -> Verdict {
        self.mend(vi.link)?;
        // Behind an unfinished descriptor, the node would follow Next instead.
        if self.is_busy(Channel::Link(vi.link)) {
            self.settle()?;
        }
        let copy = self.random.random();
        let (_, doorbell) =
            self.compose((victim, tag), Side::Send, &Descriptor::default(), copy)?;
        let Half { process, info, .. } = *self.half(vi);
        self.put(process, info.doorbell, doorbell.offset(), &bytes_of(doorbell))?;
        self.seen.insert(Sight::AnothersDescriptor);
        self.spoil(Channel::Link(vi.link));
        Ok(())
    }
}

fn bytes_of(doorbell: Doorbell) -> Vec<u8> {
    doorbell.words().iter().flat_map(|word| word.to_le_bytes()).collect()
}
