//! Packets, and a network that loses, duplicates, reorders and delays them.

/// Ticks that a packet can live. One sent at time 0 may still arrive at time 1.
pub const LIFETIME: u8 = 1;
/// Ticks after which every packet sent so far, and every prompt reply to one, is dead.
pub const SILENCE: u8 = 2 * LIFETIME + 1;
/// Requests that a flow may have unacknowledged, and so the statuses in an acknowledgement.
pub const WINDOW: usize = 2;

/// A request's place in its scenario.
pub type Id = u8;
/// The requests that have changed memory, a bit each. Reads and locks return it.
pub type Memory = u8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Verdict {
    #[default]
    Progress,
    Resend,
    Conflict,
    Closed,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Acknowledgement {
    pub done: u8,
    /// Newest first. A request's status is its own id, so that a mix-up shows.
    pub statuses: [Option<Id>; WINDOW],
    pub verdict: Verdict,
    pub answer: Option<Memory>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Packet {
    Request {
        sequence: u8,
        id: Id,
    },
    /// Names the first request that has not been sent.
    Probe {
        sequence: u8,
    },
    Open,
    Acknowledgement(Acknowledgement),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flight {
    pub lane: u8,
    pub packet: Packet,
    age: u8,
}

/// A set, in which a packet stays when it is delivered: so it may arrive any number of times, in
/// any order, until it is lost or too old.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Network([Option<Flight>; Network::CAPACITY]);

impl Network {
    /// One more than any scenario allows, so that an excess shows.
    const CAPACITY: usize = 4;

    pub fn flights(&self) -> impl Iterator<Item = Flight> {
        self.0.into_iter().flatten()
    }

    pub fn send(&mut self, lane: u8, packet: Packet) {
        self.rewrite(|other| ((other.lane, other.packet) != (lane, packet)).then_some(other));
        self.0[0].get_or_insert(Flight { lane, packet, age: 0 });
        self.0.sort_unstable();
    }

    pub fn lose(&mut self, flight: Flight) {
        self.rewrite(|other| (other != flight).then_some(other));
    }

    pub fn tick(&mut self) {
        self.rewrite(|flight| {
            (flight.age < LIFETIME).then_some(Flight { age: flight.age + 1, ..flight })
        });
    }

    /// Sorting makes equal sets equal states.
    fn rewrite(&mut self, change: impl Fn(Flight) -> Option<Flight>) {
        self.0 = self.0.map(|cell| cell.and_then(&change));
        self.0.sort_unstable();
    }
}
