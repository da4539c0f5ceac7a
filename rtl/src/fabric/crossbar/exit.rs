//! One way out of a crossbar.

use scivia_hdl::prelude::*;

use super::WAYS;
use super::rota::Rota;
use crate::link::Beat;

record! {
    /// What an entrance shows to the exits.
    pub(super) struct Offer { valid: bool, steady: bool, own: bool, beat: Beat }

    struct Crossing { steady: bool, own: bool, beat: Beat }
}

#[derive(LogicBlock, Default)]
pub(super) struct Exit {
    pub clock: Signal<In, Domain>,
    pub offers: Vec<Signal<In, Offer>>,
    /// The entrances whose header wants this exit.
    pub wishes: Signal<In, Bits<WAYS>>,
    /// Those whose packet belongs to the same turn as their last.
    pub going_on: Signal<In, Bits<WAYS>>,
    /// A packet may begin.
    pub open: Signal<In, bool>,
    /// The entrance that it serves, from the cycle after its choice to its last word.
    pub owner: Signal<Out, Bits<WAYS>>,
    /// The owner's word moves.
    pub takes: Signal<Out, bool>,
    pub words: Source<Beat>,
    pub steady: Signal<Out, bool>,
    pub own: Signal<Out, bool>,
    rota: Rota,
    owned_by: Reg<Bits<WAYS>>,
    owned: Reg<bool>,
    stage: Stage<Crossing>,
    valid: Signal<Local, bool>,
    last: Signal<Local, bool>,
    gapless: Signal<Local, bool>,
    from_host: Signal<Local, bool>,
    data: Signal<Local, Bits<64>>,
    /// The last owner, until its turn ends.
    in_turn: Ghost<Reg<Bits<WAYS>>>,
    client: Ghost<Patience>,
}

impl Exit {
    pub(super) fn new(entrances: usize, links: usize) -> Self {
        Self {
            offers: (0..entrances).map(|_| Signal::default()).collect(),
            owned_by: Reg::default().narrow(entrances),
            rota: Rota::new(entrances, links),
            ..Self::default()
        }
    }
}

/// Gives the entrances turns of one or more whole packets, and adds one cycle. It chooses only once
/// the last packet has left, so that `open` is about the next one.
#[hdl]
impl Logic for Exit {
    fn update(&mut self) {
        dff_setup!(self, clock, owned_by, owned);
        clock!(self, clock, rota, stage);
        let owner = self.owned_by.q.val();
        self.valid.next = false;
        self.last.next = false;
        self.gapless.next = false;
        self.from_host.next = false;
        self.data.next = 0.into();
        for i in 0..self.offers.len() {
            let offer = if owner.get_bit(i) { self.offers[i].val() } else { Offer::default() };
            self.valid.next = self.valid.val() | offer.valid;
            self.last.next = self.last.val() | (offer.valid & offer.beat.last);
            self.gapless.next = self.gapless.val() | offer.steady;
            self.from_host.next = self.from_host.val() | offer.own;
            self.data.next = self.data.val() | offer.beat.data;
        }
        self.stage.push.valid.next = self.valid.val();
        self.stage.push.data.next = Crossing {
            steady: self.gapless.val(),
            own: self.from_host.val(),
            beat: Beat { data: self.data.val(), last: self.last.val() },
        };
        self.stage.pop.ready.next = self.words.ready.val();
        self.words.valid.next = self.stage.pop.valid.val();
        self.words.data.next = self.stage.pop.data.val().beat;
        self.steady.next = self.stage.pop.data.val().steady;
        self.own.next = self.stage.pop.data.val().own;

        let chooses = self.open.val() & !self.owned.q.val() & !self.stage.pop.valid.val();
        self.rota.wishes.next = self.wishes.val();
        self.rota.owner.next = owner;
        self.rota.going_on.next = self.going_on.val();
        if chooses {
            self.owned_by.d.next = self.rota.grant.val();
            self.owned.d.next = self.wishes.val().any();
        } else if self.last.val() & self.stage.push.ready.val() {
            self.owned_by.d.next = 0.into();
            self.owned.d.next = false;
        }
        self.owner.next = owner;
        self.takes.next = self.stage.push.ready.val();
    }

    fn check(&mut self) {
        assume("only_entrances_wish", !(self.wishes.val() >> self.offers.len() as u64).any());
    }

    /// An entrance waits for one turn of each other. [`Turn`](super::turn::Turn) ends the turns.
    fn prove(&mut self) {
        dff_setup!(self, clock, in_turn);
        clock!(self, clock, client);
        let served = self.owner.val();
        let wished = past(self.wishes.val());
        let was_free = past(self.open.val() & !served.any() & !self.words.valid.val());
        self.in_turn.d.next =
            if served.any() { served } else { self.in_turn.q.val() & self.going_on.val() };
        if was_free {
            assert("alone_serves_one_wish", !((served & !wished) | (served & (served - 1))).any());
            assert("alone_serves_if_wished", served.any() == wished.any());
        }

        let client = bits::<WAYS>(1) << any_constant::<Bits<4>>();
        self.client.waits.next = (wished & client & !served).any();
        self.client.chance.next = was_free & !(served & past(self.in_turn.q.val())).any();
        self.client.limit.next = bits(self.offers.len() as u64 - 1);
    }
}
