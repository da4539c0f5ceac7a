//! From AR to packets of loads, and from their answers to R. Locks share the lane.

mod asker;
mod filler;
mod records;
mod responder;

use scivia_hdl::prelude::*;
use scivia_spec::axi::Config;

use super::cookie_ring::CookieRing;
use super::decoder::BurstDecoder;
use super::monitors::{BurstOrder, BurstTrail, Leg};
use super::records::{Command, ReadBeat};
use super::walker::BurstWalker;
use crate::axi::registers::{LockPort, RegisterLoad};
use crate::transport::RequesterClient;
use asker::BurstAsker;
use filler::AnswerFiller;
use records::{OPEN_PACKETS, Promise};
use responder::ReadResponder;

#[derive(LogicBlock, Default)]
pub(super) struct AxiReads {
    pub clock: Signal<In, Domain>,
    pub commands: Sink<Command>,
    pub beats: Source<ReadBeat>,
    pub lane: RequesterClient,
    pub register_loads: Source<RegisterLoad>,
    pub register_value: Signal<In, Bits<64>>,
    pub locks: LockPort,
    /// A pulse for each packet, and for each that fails.
    pub sends_load: Signal<Out, bool>,
    pub sends_lock: Signal<Out, bool>,
    pub fails: Signal<Out, bool>,
    /// Bit 0: it holds something that has not been sent. Bit 1: beats are owed for what has.
    pub occupied: Signal<Out, Bits<2>>,
    decoder: BurstDecoder,
    walker: BurstWalker,
    asker: BurstAsker,
    filler: AnswerFiller,
    ring: CookieRing<Promise>,
    responder: ReadResponder,
    r: Ghost<BurstOrder>,
    trail: Ghost<BurstTrail>,
}

impl AxiReads {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            decoder: BurstDecoder::new(config),
            ring: CookieRing::new(OPEN_PACKETS),
            trail: Ghost::new(BurstTrail::new(2, OPEN_PACKETS, 2, true)),
            ..Self::default()
        }
    }
}

/// Sends a load only when its answer has a place, so a manager that holds RREADY low stalls nothing
/// but its own reads.
#[hdl]
impl Logic for AxiReads {
    fn update(&mut self) {
        clock!(self, clock, decoder, walker, asker, filler, ring, responder);
        connect!(self.commands => self.decoder.commands);
        connect!(self.decoder.bursts => self.walker.bursts);
        connect!(self.walker.steps => self.asker.steps);
        self.walker.span.next = self.asker.span.val();
        self.asker.step_ends.next = self.walker.ends.val();
        connect!(self.locks.request => self.asker.locks);
        connect!(self.asker.reserve => self.lane.reserve);
        self.asker.granted.next = self.lane.granted.val();
        self.asker.refused.next = self.lane.refused.val();
        connect!(self.asker.request => self.lane.request);
        connect!(self.locks.operands => self.lane.request_data);

        self.asker.has_room.next = self.ring.has_room.val();
        self.asker.cookie.next = self.ring.cookie.val();
        self.ring.enters.next = self.asker.steps.ready.val();
        self.ring.entry.next = self.asker.promise.val();
        self.ring.fate.next = self.asker.fate.val();

        connect!(self.lane.outcome => self.filler.outcomes);
        connect!(self.lane.outcome_data => self.filler.words);
        self.locks.answer.next = self.filler.lock_answer.val();
        self.ring.outcomes.valid.next = self.filler.tells.val();
        self.ring.outcomes.data.next = self.filler.told.val();
        self.filler.ring_listens.next = self.ring.outcomes.ready.val();

        self.responder.fill.next = self.filler.fill.val();
        self.responder.starved.next = self.filler.starved.val();
        connect!(self.ring.oldest => self.responder.promises);
        self.responder.cookie.next = self.ring.oldest_cookie.val();
        self.responder.response.next = self.ring.oldest_response.val();
        connect!(self.responder.register_loads => self.register_loads);
        self.responder.register_value.next = self.register_value.val();
        connect!(self.responder.beats => self.beats);

        self.sends_load.next = self.asker.steps.ready.val() & !self.asker.fate.val().is_known;
        self.sends_lock.next = self.asker.locks.ready.val();
        self.fails.next = self.lane.outcome.fires() & self.lane.outcome.data.val().status.any();
        let has_unsent = self.decoder.busy.val()
            | self.walker.steps.valid.val()
            | self.locks.request.valid.val();
        self.occupied.next =
            concat::<2>((self.ring.busy.val() | self.responder.busy.val(), has_unsent));
    }

    fn check(&mut self) {
        clock!(self, clock, r);
        let beat = self.beats.data.val();
        self.r.asks.next = self.commands.fires();
        self.r.asked_id.next = self.commands.data.val().id;
        self.r.asked_length.next = self.commands.data.val().length;
        self.r.valid.next = self.beats.valid.val();
        self.r.ready.next = self.beats.ready.val();
        self.r.id.next = beat.id;
        self.r.last.next = beat.last;
        assume(
            "fewer_than_64_bursts_are_open",
            !(self.commands.fires() & self.r.open.q.val().all()),
        );
    }

    fn prove(&mut self) {
        clock!(self, clock, trail);
        self.trail.debt.next = self.r.debt.val();
        self.trail.front[0].next =
            Leg { is_held: self.beats.valid.val(), id: beat.id, ends: beat.last, ..Leg::default() };
        self.trail.front[1].next = self.responder.fetched_leg.val();
        self.trail.spent.next = self.responder.count.q.val();
        self.trail.oldest.next = self.ring.residents.oldest.val();
        self.trail.newest.next = self.ring.residents.newest.val();
        for i in 0..OPEN_PACKETS {
            let is_held = self.ring.residents.held.q.val().get_bit(i);
            let kept = self.ring.contents[i].val();
            let span = kept.further_beats;
            self.trail.ring[i].next =
                Leg { is_held, id: kept.id, further_beats: span.resize::<8>(), ends: kept.ends };
            assert("promises_a_block", !is_held | !(span & (span + 1)).any());
        }
        let promise = self.asker.promise.val();
        self.trail.entering.next = Leg {
            is_held: self.asker.steps.ready.val(),
            id: promise.id,
            further_beats: promise.further_beats.resize::<8>(),
            ends: promise.ends,
        };
        let oldest = self.ring.oldest.data.val();
        self.trail.leaving.next = Leg {
            is_held: self.ring.oldest.fires(),
            id: oldest.id,
            further_beats: oldest.further_beats.resize::<8>(),
            ends: oldest.ends,
        };
        for i in 0..2 {
            let burst =
                if i == 0 { self.walker.steps.data.val() } else { self.decoder.bursts.data.val() };
            self.trail.back[i].next = Leg {
                is_held: if i == 0 {
                    self.walker.steps.valid.val()
                } else {
                    self.decoder.busy.val()
                },
                id: burst.id,
                further_beats: burst.further_beats,
                ends: true,
            };
        }
    }
}
