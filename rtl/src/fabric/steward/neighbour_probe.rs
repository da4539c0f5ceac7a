//! Keeps each node of a torus told of its downstream neighbour's last link.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command::NEIGHBOUR;
use scivia_spec::steward;

use super::upstream::Upstream;
use crate::Params;
use crate::link::{Beat, EndHeader};

states! { enum State { Idle, Header, Seal } }

record! {
    struct News: Bits<16> = steward::neighbour { confirms: bool, down: bool, number: Bits<4> }
}

#[derive(LogicBlock, Default)]
pub(crate) struct NeighbourProbe {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// The ring of the last dimension but one works. All packets travel on it.
    pub ring_up: Signal<In, bool>,
    /// What this node has to tell: its link of the last dimension is not to be used.
    pub down: Signal<In, bool>,
    /// `header` is the first word of a steward's packet that has arrived.
    pub arrives: Signal<In, bool>,
    pub header: Signal<In, Bits<64>>,
    pub packets: Source<Beat>,
    /// What the downstream neighbour last told. Low while the ring is down.
    pub neighbour_down: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    upstream: Upstream,
    was_up: Reg<bool>,
    mine: Reg<News>,
    confirmed: Reg<bool>,
    /// Cycles until it is told again.
    patience: Reg<Bits<32>>,
    due: Reg<bool>,
    hears: Reg<bool>,
    heard: DataReg<News>,
    speaker: DataReg<Bits<16>>,
    theirs: Reg<News>,
    teller: DataReg<Bits<16>>,
    owes: Reg<bool>,
    state: Reg<State>,
    sending: DataReg<News>,
    target: DataReg<Bits<16>>,
    _interval: u64,
}

impl NeighbourProbe {
    /// For a torus with at least two axes.
    pub fn new(params: &Params) -> Self {
        let id = || DataReg::default().narrow(clog2(params.nodes));
        let interval = params.link_timing().longest_lap;
        Self {
            upstream: Upstream::new(params.topology.axes()),
            patience: Reg::default().narrow(clog2(interval as usize + 1)),
            speaker: id(),
            teller: id(),
            target: id(),
            _interval: interval,
            ..Self::default()
        }
    }
}

/// Tells the upstream neighbour of `down` whenever it changes or the ring starts, and again in each
/// longest lap until that very news is confirmed. Otherwise it sends nothing but confirmations.
///
/// Assumes that a reset of either node takes their ring down.
#[hdl]
impl Logic for NeighbourProbe {
    fn update(&mut self) {
        dff_setup!(self, clock, was_up, mine, confirmed, patience, due, hears, heard, speaker);
        dff_setup!(self, clock, theirs, teller, owes, state, sending, target);
        clock!(self, clock, upstream);
        self.upstream.node_id.next = self.node_id.val();
        let up = self.ring_up.val() & self.upstream.known.val();
        let state = self.state.q.val();
        let mine = self.mine.q.val();
        let patience = self.patience.q.val();
        let unconfirmed = self.was_up.q.val() & !self.confirmed.q.val();
        if patience.any() {
            self.patience.d.next = patience - 1;
        }
        self.due.d.next = unconfirmed & !patience.any();

        match state {
            State::Idle => {
                if self.owes.q.val() {
                    self.sending.d.next = News { confirms: true, ..self.theirs.q.val() };
                    self.target.d.next = self.teller.q.val();
                    self.owes.d.next = false;
                    self.state.d.next = State::Header;
                } else if self.due.q.val() {
                    self.sending.d.next = mine;
                    self.target.d.next = self.upstream.id.val();
                    self.patience.d.next = self._interval.into();
                    self.state.d.next = State::Header;
                }
            }
            State::Header => {
                if self.packets.ready.val() {
                    self.state.d.next = State::Seal;
                }
            }
            State::Seal => {
                if self.packets.ready.val() {
                    self.state.d.next = State::Idle;
                }
            }
        }

        let header = EndHeader::from(self.header.val());
        let heard = self.heard.q.val();
        self.hears.d.next = self.arrives.val() & (header.command == NEIGHBOUR);
        self.heard.d.next = header.control.into();
        self.speaker.d.next = header.source;
        if self.hears.q.val() & heard.confirms {
            // Old news that is confirmed last may have overtaken the new.
            self.confirmed.d.next = (heard.down == mine.down) & (heard.number == mine.number);
        } else if self.hears.q.val() {
            self.theirs.d.next = heard;
            self.teller.d.next = self.speaker.q.val();
            self.owes.d.next = true;
        }

        self.was_up.d.next = up;
        if (self.down.val() != mine.down) | (up & !self.was_up.q.val()) {
            self.mine.d.next =
                News { confirms: false, down: self.down.val(), number: mine.number + 1 };
            self.confirmed.d.next = false;
            self.patience.d.next = 0.into();
        }
        if !up {
            self.theirs.d.next.down = false;
            self.owes.d.next = false;
        }

        let first = EndHeader {
            target: self.target.q.val(),
            extended: false,
            command: NEIGHBOUR.into(),
            source: self.node_id.val(),
            control: self.sending.q.val().into(),
        };
        let last = state == State::Seal;
        self.packets.valid.next = state != State::Idle;
        self.packets.data.next =
            Beat { data: if last { bits::<64>(0) } else { Bits::<64>::from(first) }, last };
        self.neighbour_down.next = self.theirs.q.val().down;
        self.busy.next =
            unconfirmed | self.hears.q.val() | self.owes.q.val() | (state != State::Idle);
    }

    fn prove(&mut self) {
        assert(
            "holds_what_it_offers",
            self.packets.is_steady() | (self.node_id.val() != past(self.node_id.val())),
        );
        let is_told = past(self.hears.q.val() & !heard.confirms);
        let teller = self.teller.q.val();
        assert(
            "confirms_to_the_last_teller",
            !past(true)
                | (teller == if is_told { past(self.speaker.q.val()) } else { past(teller) }),
        );
        let has_news = past((self.down.val() != mine.down) | (up & !self.was_up.q.val()));
        let tells = past((state == State::Idle) & !self.owes.q.val() & self.due.q.val());
        let left = if tells {
            self._interval.into()
        } else {
            past(patience - patience.any().resize::<32>())
        };
        assert("repeats_once_a_lap", patience == if has_news { 0.into() } else { left });
        let is_confirmed = self.confirmed.q.val();
        if !past(self.hears.q.val()) {
            assert("stays_confirmed_until_news", is_confirmed == (past(is_confirmed) & !has_news));
        }
        cover("offers", self.packets.valid.val());
    }
}
