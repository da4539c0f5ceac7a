//! Messages between the processes of a job, which it knows by their ranks in the world.
//!
//! Nothing moves but in a call. If VIPL itself refuses, as when the card has no VI left, the
//! process ends: the peer cannot be told, and would wait for ever.

mod connection;
mod dialling;
mod matching;
mod messages;
mod packet;
mod peer;
mod port;
mod progress;
mod registrations;
mod settings;
mod statistics;

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use scivia_vipl::ViId;
use scivia_vipl::raw::Nic;

use crate::error::{Class, Result, abort};
use crate::launcher::Launcher;
use connection::Connection;
use dialling::Dial;
pub use messages::{CONTEXTS, Ending, Envelope, Found, Pattern, Receive, Send};
use peer::{Common, Peer};
use port::{Port, Refused};
use registrations::Registrations;
use settings::{MOST_CREDITS, Settings};
use statistics::Statistics;

pub struct Device {
    /// The function that the program is in, for a deadlock's message.
    pub call: &'static str,
    launcher: Box<dyn Launcher>,
    port: Port,
    /// The ranks that have knocked, until the job ends.
    door: Option<Receiver<usize>>,
    peers: BTreeMap<usize, Peer>,
    ranks: BTreeMap<ViId, usize>,
    dials: BTreeMap<usize, Dial>,
    common: Common,
    /// The peer that the program last named, whose VI is polled directly.
    likeliest: usize,
    /// One from which a packet was taken so, and whose entry is still to be skipped.
    taken_early: Option<usize>,
}

impl Device {
    pub fn open(nic: Arc<Nic>, launcher: Box<dyn Launcher>) -> Result<Self> {
        let failed = |why: String| Class::OTHER.because(format!("cannot set the card up: {why}"));
        let (settings, rank) = (Settings::from_environment()?, launcher.rank());
        let entries = launcher.size() * connection::descriptors(MOST_CREDITS);
        let port = Port::open(nic, entries).map_err(|error| failed(error.to_string()))?;
        let door = (launcher.size() > 1).then(|| dialling::open_door(&port.nic, &*launcher));
        let door = door.transpose().map_err(|error| failed(error.to_string()))?;
        let registrations = Registrations::new(port.nic.clone(), port.tag);
        let (statistics, matcher, ranks, dials) = Default::default();
        let common = Common { settings, statistics, matcher, registrations };
        let peers = BTreeMap::from([(rank, Peer::new(rank, None))]);
        Ok(Self {
            call: "",
            launcher,
            port,
            door,
            peers,
            ranks,
            dials,
            common,
            likeliest: rank,
            taken_early: None,
        })
    }

    pub fn launcher(&self) -> &dyn Launcher {
        &*self.launcher
    }

    pub fn settings(&mut self) -> &mut Settings {
        &mut self.common.settings
    }

    pub fn statistics(&self) -> &Statistics {
        &self.common.statistics
    }

    pub fn send(&mut self, send: Send) -> Rc<Send> {
        let (rank, send) = (send.peer, Rc::new(send));
        self.meet(rank);
        self.likeliest = rank;
        self.with_peer(rank, |peer, _| peer.send(send.clone()));
        // It may only be waiting for completions that are there, and the caller may not be back soon.
        self.catch_up(|device| !device.peers[&rank].has_jobs());
        send
    }

    pub fn receive(&mut self, receive: Receive) -> Rc<Receive> {
        let receive = Rc::new(receive);
        if let Some(arrival) = self.common.matcher.post(&receive) {
            self.with_peer(arrival.source, |peer, common| {
                peer.accept(receive.clone(), arrival, common)
            });
        } else if let Some(source) = receive.pattern.source.filter(|it| self.peers.contains_key(it))
        {
            self.likeliest = source;
            // If the peer is lost, this fails the receive.
            self.with_peer(source, |_, _| {});
        }
        receive
    }

    pub fn cancel_send(&mut self, send: &Rc<Send>) {
        self.with_peer(send.peer, |peer, _| peer.cancel(send));
    }

    pub fn cancel_receive(&mut self, receive: &Rc<Receive>) {
        if self.common.matcher.withdraw(receive) {
            receive.outcome.set(Ending::Cancelled);
        }
    }

    /// The oldest message that a receive would get, or why none can come.
    pub fn probe(&self, pattern: Pattern) -> Option<Result<Found>> {
        let failure = || self.peers.get(&pattern.source?)?.failure().cloned().map(Err);
        self.common.matcher.probe(pattern).map(Ok).or_else(failure)
    }

    /// Ignores knocks from now on.
    pub fn shut_door(&mut self) {
        self.door = None;
    }

    /// Closing flushes what is posted, but what has left still arrives.
    pub fn close(&mut self) {
        self.wait(|device| !device.peers.values().any(Peer::is_sending));
        self.insist("close the card", self.port.nic.close());
    }

    /// Starts to connect, unless that has been done.
    fn meet(&mut self, rank: usize) {
        if !self.peers.contains_key(&rank) {
            let made = Connection::new(&mut self.port, self.common.settings.credits);
            let connection = self.insist(format_args!("make a VI for rank {rank}"), made);
            self.common.statistics.connections += 1;
            self.ranks.insert(connection.vi.id(), rank);
            self.peers.insert(rank, Peer::new(rank, Some(connection)));
            self.dials.insert(rank, Dial::new(self.port.nic.now()));
        }
    }

    /// Changes a peer, and sends what that allows.
    fn with_peer<T>(&mut self, rank: usize, change: impl FnOnce(&mut Peer, &mut Common) -> T) -> T {
        let peer = self.peers.get_mut(&rank).expect("it has been met");
        let result = change(peer, &mut self.common);
        let advanced = peer.advance(&mut self.common);
        self.insist(format_args!("post to rank {rank}"), advanced);
        result
    }

    fn insist<T>(&self, what: impl std::fmt::Display, answer: Refused<T>) -> T {
        let rank = self.launcher.rank();
        answer.unwrap_or_else(|why| abort(1, format_args!("rank {rank}: MPI cannot {what}: {why}")))
    }
}
