//! Joins a node's links, host and steward, for requests or for responses.
//!
//! ```text
//! port ─ signpost ─┬─ exit ─ port
//! port ─ signpost ─┼─ exit ─ port
//!                  └─ exit: the bin
//! ```

mod exit;
mod rota;
mod signpost;
mod turn;
mod wait_limit;

use scivia_hdl::prelude::*;
use scivia_spec::fabric::{HOST_TICKS, STEWARD_TICKS};

use crate::link::{Beat, Header};
use exit::{Exit, Offer};
use signpost::Signpost;
use turn::Turn;
use wait_limit::WaitLimit;

/// The most exits: eight links, a host, the steward and the bin.
const WAYS: usize = 11;

/// A crossbar's ports, in their order. The bin is the exit after them.
#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub links: usize,
    pub host: bool,
    pub steward: bool,
}

impl Layout {
    fn ports(self) -> usize {
        self.links + usize::from(self.host) + usize::from(self.steward)
    }
}

#[derive(LogicInterface, Default)]
pub(super) struct CrossbarPort {
    /// A header must stay on offer until it is taken.
    pub entering: Sink<Beat>,
    /// With its header: the other words follow without a gap.
    pub enters_steadily: Signal<In, bool>,
    pub target: Signal<Out, Bits<16>>,
    /// A cycle later: the link that leads there, one-hot, or zero.
    pub route: Signal<In, Bits<8>>,
    /// A link's `ready` must hold from a header to the last word.
    pub leaving: Source<Beat>,
    pub leaves_steadily: Signal<Out, bool>,
    /// With its header: it is the host's.
    pub leaves_home: Signal<Out, bool>,
}

#[derive(LogicBlock, Default)]
pub(super) struct Crossbar {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// The links between which packets may change rings.
    pub forwarding: Signal<In, Bits<8>>,
    pub port: Vec<CrossbarPort>,
    /// For each link: the packet that it offers is too old.
    pub too_old: Vec<Signal<In, bool>>,
    pub age_tick: Signal<In, bool>,
    /// A packet is dropped for this reason.
    pub unroutable: Signal<Out, bool>,
    pub overdue: Signal<Out, bool>,
    pub occupied: Signal<Out, bool>,
    signposts: Vec<Signpost>,
    /// One for each link, and one for each other port.
    turns: Vec<Turn>,
    limits: Vec<WaitLimit>,
    exits: Vec<Exit>,
    was_unroutable: Reg<bool>,
    was_overdue: Reg<bool>,
    /// A bit for each port whose packet has an exit, whose word moves, and that is stale.
    served: Signal<Local, Bits<WAYS>>,
    moving: Signal<Local, Bits<WAYS>>,
    stale: Signal<Local, Bits<WAYS>>,
    /// Likewise for those whose header has just got an exit, and whose turn goes on.
    departing: Signal<Local, Bits<WAYS>>,
    going_on: Signal<Local, Bits<WAYS>>,
    wishes: Vec<Signal<Local, Bits<WAYS>>>,
    holding: Signal<Local, bool>,
    _links: usize,
    _link_mask: u64,
    _steward: usize,
    _bin: usize,
}

impl Crossbar {
    pub(super) fn new(nodes: usize, layout: Layout) -> Self {
        let ports = layout.ports();
        let limits = [(layout.host, HOST_TICKS), (layout.steward, STEWARD_TICKS)];
        Self {
            too_old: (0..layout.links).map(|_| Signal::default()).collect(),
            turns: (0..layout.links).map(|_| Turn::new(nodes)).collect(),
            limits: limits
                .iter()
                .filter(|port| port.0)
                .map(|port| WaitLimit::new(port.1))
                .collect(),
            port: (0..ports).map(|_| CrossbarPort::default()).collect(),
            signposts: (0..ports).map(|_| Signpost::new(layout)).collect(),
            exits: (0..=ports).map(|_| Exit::new(ports, layout.links)).collect(),
            wishes: (0..=ports).map(|_| Signal::default()).collect(),
            _links: layout.links,
            _link_mask: (1 << layout.links) - 1,
            _steward: layout.links + usize::from(layout.host),
            _bin: ports,
            ..Self::default()
        }
    }
}

/// Moves whole packets between ports, all pairs at once, in three cycles. A port's packets keep their
/// order. A packet starts towards a link only when that has a slot for it, so it waits in the queue
/// that it came from, where it grows old, and never here.
#[hdl]
impl Logic for Crossbar {
    fn update(&mut self) {
        dff_setup!(self, clock, was_unroutable, was_overdue);
        self.served.next = 0.into();
        self.moving.next = 0.into();
        self.holding.next = false;
        for e in 0..self.exits.len() {
            let owner = self.exits[e].owner.val();
            let moves = if self.exits[e].takes.val() { owner } else { bits::<WAYS>(0) };
            self.served.next = self.served.val() | owner;
            self.moving.next = self.moving.val() | moves;
            self.holding.next = self.holding.val() | self.exits[e].words.valid.val();
        }
        self.occupied.next = self.holding.val() | self.served.val().any();

        self.departing.next = 0.into();
        for p in 0..self.port.len() {
            self.departing.next =
                self.departing.val().replace_bit(p, self.signposts[p].departs.val());
        }
        self.stale.next = 0.into();
        self.going_on.next = 0.into();
        for p in 0..self.turns.len() {
            self.turns[p].clock.next = self.clock.val();
            self.turns[p].departs.next = self.departing.val().get_bit(p);
            self.turns[p].source.next = Header::from(self.port[p].entering.data.val().data).source;
            self.going_on.next = self.going_on.val().replace_bit(p, self.turns[p].goes_on.val());
            self.stale.next = self.stale.val().replace_bit(p, self.too_old[p].val());
        }
        for i in 0..self.limits.len() {
            self.limits[i].clock.next = self.clock.val();
            self.limits[i].waiting.next = self.port[self._links + i].entering.valid.val()
                & !self.served.val().get_bit(self._links + i);
            self.limits[i].age_tick.next = self.age_tick.val();
            self.stale.next =
                self.stale.val().replace_bit(self._links + i, self.limits[i].stale.val());
        }

        for p in 0..self.port.len() {
            let header = Header::from(self.port[p].entering.data.val().data);
            let forwarding = self.forwarding.val();
            let route = self.port[p].route.val() & self._link_mask;
            self.port[p].target.next = header.target;
            self.port[p].entering.ready.next = self.moving.val().get_bit(p);
            self.signposts[p].clock.next = self.clock.val();
            self.signposts[p].node_id.next = self.node_id.val();
            self.signposts[p].may_end.next = p != self._steward;
            self.signposts[p].offered.next = self.port[p].entering.valid.val();
            self.signposts[p].served.next = self.served.val().get_bit(p);
            self.signposts[p].header.next = header;
            self.signposts[p].links.next = if p >= self._links {
                route
            } else if forwarding.get_bit(p) {
                // Back on the ring that it came from, a packet could loop.
                route & forwarding.replace_bit(p, false)
            } else {
                0.into()
            };
            self.signposts[p].stale.next = self.stale.val().get_bit(p);
        }

        for e in 0..self.exits.len() {
            self.wishes[e].next = 0.into();
            for p in 0..self.port.len() {
                let within_node = (e == self._bin) | ((e == p) & (p != self._steward));
                if ((p < self._links) & (e != p))
                    | ((p >= self._links) & ((e < self._links) | within_node))
                {
                    let wished = self.signposts[p].wish.val().get_bit(e);
                    self.wishes[e].next = self.wishes[e].val().replace_bit(p, wished);
                    self.exits[e].offers[p].next = Offer {
                        valid: self.port[p].entering.valid.val(),
                        steady: self.port[p].enters_steadily.val(),
                        own: (p >= self._links) & (p != self._steward),
                        beat: self.port[p].entering.data.val(),
                    };
                } else {
                    self.exits[e].offers[p].next = Offer::default();
                }
            }
            self.exits[e].clock.next = self.clock.val();
            self.exits[e].going_on.next =
                if e == self._bin { bits::<WAYS>(0) } else { self.going_on.val() };
            self.exits[e].wishes.next = self.wishes[e].val();
        }

        for p in 0..self.port.len() {
            self.exits[p].open.next = (p >= self._links) | self.port[p].leaving.ready.val();
            connect!(self.exits[p].words => self.port[p].leaving);
            if p < self._links {
                // It was ready for the header, so nothing upstream need wait to hear it again.
                self.exits[p].words.ready.next = true;
            }
            self.port[p].leaves_steadily.next = self.exits[p].steady.val();
            self.port[p].leaves_home.next = self.exits[p].own.val();
        }
        let binned = self.exits[self._bin].owner.val() & self.departing.val();
        self.exits[self._bin].open.next = true;
        self.exits[self._bin].words.ready.next = true;
        self.was_unroutable.d.next = (binned & !self.stale.val()).any();
        self.was_overdue.d.next = (binned & self.stale.val()).any();
        self.unroutable.next = self.was_unroutable.q.val();
        self.overdue.next = self.was_overdue.q.val();
    }
}
