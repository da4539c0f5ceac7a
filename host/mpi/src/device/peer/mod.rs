//! The protocols between this process and one other. [`Packet`] draws them.

mod incoming;
mod outgoing;
mod wire;

use std::collections::{BTreeMap, VecDeque};
use std::mem;
use std::rc::Rc;

use super::connection::{Connection, Received};
use super::matching::Matcher;
use super::messages::{Ending, Found, Receive, Send};
use super::packet::Packet;
use super::port::Refused;
use super::registrations::{Pin, Registrations};
use super::settings::Settings;
use super::statistics::Statistics;
use crate::datatype::Buffer;
use crate::error::{Class, Error};
use outgoing::Job;
use wire::Wire;

/// What all peers use.
pub struct Common {
    pub settings: Settings,
    pub statistics: Statistics,
    pub matcher: Matcher,
    pub registrations: Registrations,
}

impl Common {
    fn pin(&mut self, buffer: &Buffer, length: usize, is_writable: bool) -> Option<Pin> {
        let limit = self.settings.pin_limit;
        self.registrations.pin(buffer, length, is_writable, limit, &mut self.statistics)
    }
}

/// What rides with a descriptor until it is done.
#[derive(Debug)]
pub enum Rider {
    /// Keeps an RDMA's memory registered.
    Pin(#[expect(dead_code, reason = "it acts by being dropped")] Pin),
    /// The queue is in order, so the RDMAs before this packet are done too.
    Ends(Party),
}

#[derive(Debug)]
pub enum Party {
    Sender(Rc<Send>),
    Receiver(Rc<Receive>, Found),
}

impl Party {
    fn end(&self, failure: Option<Error>) {
        let ending = |success| failure.map_or(success, Ending::Failed);
        match self {
            Self::Sender(send) => send.outcome.set(ending(Ending::Sent)),
            Self::Receiver(receive, found) => receive.outcome.set(ending(Ending::Received(*found))),
        }
    }
}

/// A receive whose sender has been told to go ahead.
struct Filling {
    receive: Rc<Receive>,
    found: Found,
    done: usize,
    _pin: Option<Pin>,
}

pub struct Peer {
    rank: usize,
    wire: Wire,
    jobs: VecDeque<Job>,
    is_stalled: bool,
    /// The numbers of the next message each way.
    to_send: u32,
    to_come: u32,
    /// The parts of an eager message.
    assembling: Vec<u8>,
    offered: BTreeMap<u32, (Rc<Send>, Option<Pin>)>,
    recalled: BTreeMap<u32, Rc<Send>>,
    filling: BTreeMap<u32, Filling>,
    failure: Option<Error>,
}

impl Peer {
    /// With no connection, the peer is this process.
    pub fn new(rank: usize, connection: Option<Connection<Rider>>) -> Self {
        Self {
            rank,
            wire: connection.map(Box::new).map_or(Wire::Loop(VecDeque::new()), Wire::Card),
            jobs: VecDeque::new(),
            is_stalled: false,
            to_send: 0,
            to_come: 0,
            assembling: Vec::new(),
            offered: BTreeMap::new(),
            recalled: BTreeMap::new(),
            filling: BTreeMap::new(),
            failure: None,
        }
    }

    pub fn connection(&mut self) -> Option<&mut Connection<Rider>> {
        self.wire.connection()
    }

    pub fn failure(&self) -> Option<&Error> {
        self.failure.as_ref()
    }

    pub fn has_jobs(&self) -> bool {
        !self.jobs.is_empty()
    }

    pub fn offers(&self) -> impl Iterator<Item = &Send> {
        self.offered.values().map(|(send, _)| &**send)
    }

    pub fn is_sending(&self) -> bool {
        matches!(&self.wire, Wire::Card(connection) if connection.is_sending())
    }

    /// Deals with a send descriptor that is done.
    pub fn sent(&mut self) -> Refused {
        let connection = self.wire.connection().expect("only a VI has descriptors");
        if let (Some(Rider::Ends(party)), has_left) = connection.sent()? {
            party.end((!has_left).then(|| self.lost("its connection broke")));
        }
        Ok(())
    }

    /// Deals with the oldest receive descriptor, and tells whether it was done. Only this gives a
    /// connected peer up, so what it sent before it went is still taken.
    pub fn receive(&mut self, common: &mut Common) -> Refused<bool> {
        match self.wire.connection().map_or(Ok(None), Connection::receive)? {
            Some(Received::Packet(packet, data)) => self.take(packet, data, common),
            Some(Received::Break) => self.give_up("it has ended, or its connection broke"),
            None => return Ok(false),
        }
        Ok(true)
    }

    pub fn give_up(&mut self, why: &str) {
        let failure = self.lost(why);
        self.failure.get_or_insert(failure);
    }

    fn lost(&self, why: &str) -> Error {
        Class::PROC_ABORTED.because(format!("cannot reach rank {}: {why}", self.rank))
    }

    /// Does all that can be done without waiting. It follows every change.
    pub fn advance(&mut self, common: &mut Common) -> Refused {
        while self.failure.is_none() {
            self.transmit(common)?;
            let Some((packet, data)) = self.wire.looped() else { return Ok(()) };
            self.take(packet, data, common);
        }
        self.fail_all(common);
        Ok(())
    }

    fn fail_all(&mut self, common: &mut Common) {
        let Some(failure) = &self.failure else { return };
        let offered = mem::take(&mut self.offered).into_values().map(|(send, _)| send);
        let recalled = mem::take(&mut self.recalled).into_values();
        let sends = offered.chain(recalled.inspect(|send| send.is_recalled.set(false)));
        let filling = mem::take(&mut self.filling).into_values();
        (sends.map(Party::Sender))
            .chain(filling.map(|it| Party::Receiver(it.receive, it.found)))
            .chain(self.jobs.drain(..).filter_map(Job::into_party))
            .for_each(|party| party.end(Some(failure.clone())));
        while let Some(receive) = common.matcher.orphan_of(self.rank) {
            receive.outcome.set(Ending::Failed(failure.clone()));
        }
    }

    fn tell(&mut self, packet: Packet) {
        self.jobs.push_back(Job::Tell(packet, None));
    }
}
