//! From AW and W to packets of stores, and from their outcomes to B.

mod first_run;
mod gatherer;
mod payloads;
mod records;
mod responder;
mod sender;
mod splitter;

use scivia_hdl::prelude::*;
use scivia_spec::axi::Config;

use super::cookie_ring::CookieRing;
use super::decoder::BurstDecoder;
use super::monitors::{BurstOrder, BurstTrail, Leg};
use super::records::{Command, WriteBeat, WriteResponse};
use super::walker::BurstWalker;
use crate::axi::registers::RegisterStore;
use crate::transport::RequesterClient;
use gatherer::RunGatherer;
use payloads::RunPayloads;
pub(in crate::axi) use records::Receipt;
pub(in crate::axi) use responder::WriteResponder;
use sender::RunSender;
use splitter::StrobeSplitter;

/// Packets between their requests and B.
const OPEN_PACKETS: usize = 32;
/// The sender, the gatherer, the splitter, the walker and the decoder.
const STAGES: usize = 5;
/// Beats of W that it takes before their AW.
const EARLY_BEATS: u64 = 2;

#[derive(LogicBlock, Default)]
pub(super) struct AxiWrites {
    pub clock: Signal<In, Domain>,
    pub commands: Sink<Command>,
    pub beats: Sink<WriteBeat>,
    pub responses: Source<WriteResponse>,
    pub lane: RequesterClient,
    pub register_stores: Source<RegisterStore>,
    /// A pulse for each packet, and for each that fails.
    pub sends: Signal<Out, bool>,
    pub fails: Signal<Out, bool>,
    /// Bit 0: it holds something that has not been sent. Bit 1: a response is owed for what has.
    pub occupied: Signal<Out, Bits<2>>,
    /// Low during reset, when a beat would be lost.
    running: Reg<bool>,
    arrivals: Skid<WriteBeat>,
    decoder: BurstDecoder,
    walker: BurstWalker,
    splitter: StrobeSplitter,
    gatherer: RunGatherer,
    payloads: RunPayloads,
    sender: RunSender,
    ring: CookieRing<Receipt>,
    responder: WriteResponder,
    b: Ghost<BurstOrder>,
    /// Beats that AW has announced and W has not brought, plus [`EARLY_BEATS`]: those of all bursts, and
    /// those up to the end of the one that `b` follows.
    unsent: Ghost<Reg<Bits<10>>>,
    followed_unsent: Ghost<DataReg<Bits<10>>>,
    trail: Ghost<BurstTrail>,
}

impl AxiWrites {
    pub(super) fn new(config: &Config) -> Self {
        Self {
            decoder: BurstDecoder::new(config),
            payloads: RunPayloads::new(),
            ring: CookieRing::new(OPEN_PACKETS),
            trail: Ghost::new(BurstTrail::new(1, OPEN_PACKETS, STAGES, false)),
            unsent: Ghost::new(Reg::new(bits(EARLY_BEATS))),
            ..Self::default()
        }
    }
}

/// Sends the strobed bytes of each burst, in order, in as few packets as their blocks allow. Bytes of
/// different bursts never share a packet, nor do those of narrow or FIXED beats.
#[hdl]
impl Logic for AxiWrites {
    fn update(&mut self) {
        dff_setup!(self, clock, running);
        clock!(self, clock, arrivals, decoder, walker, splitter, gatherer);
        clock!(self, clock, payloads, sender, ring, responder);
        self.running.d.next = true;
        self.arrivals.push.valid.next = self.beats.valid.val() & self.running.q.val();
        self.arrivals.push.data.next = self.beats.data.val();
        self.beats.ready.next = self.arrivals.push.ready.val() & self.running.q.val();
        connect!(self.commands => self.decoder.commands);
        connect!(self.decoder.bursts => self.walker.bursts);
        self.walker.span.next = 0.into();
        connect!(self.walker.steps => self.splitter.steps);
        self.splitter.step_ends.next = self.walker.ends.val();
        connect!(self.arrivals.pop => self.splitter.beats);
        connect!(self.splitter.register_stores => self.register_stores);
        connect!(self.splitter.pieces => self.gatherer.pieces);
        connect!(self.gatherer.runs => self.sender.runs);

        connect!(self.sender.reserve => self.lane.reserve);
        self.sender.granted.next = self.lane.granted.val();
        self.sender.refused.next = self.lane.refused.val();
        connect!(self.sender.request => self.lane.request);
        let piece = self.splitter.pieces.data.val();
        self.payloads.keeps.next = self.splitter.pieces.fires() & !piece.run.is_empty;
        self.payloads.word.next = piece.data;
        self.payloads.starts.next = self.lane.request.fires();
        self.payloads.shape.next = self.sender.shape.val();
        connect!(self.payloads.payload => self.lane.request_data);

        self.sender.has_room.next = self.ring.has_room.val();
        self.sender.cookie.next = self.ring.cookie.val();
        self.ring.enters.next = self.sender.enters.val();
        self.ring.entry.next = self.sender.receipt.val();
        self.ring.fate.next = self.sender.fate.val();
        connect!(self.lane.outcome => self.ring.outcomes);
        self.lane.outcome_data.ready.next = true;
        connect!(self.ring.oldest => self.responder.receipts);
        self.responder.response.next = self.ring.oldest_response.val();
        connect!(self.responder.responses => self.responses);

        self.sends.next = self.sender.enters.val() & !self.sender.fate.val().is_known;
        self.fails.next = self.lane.outcome.fires() & self.lane.outcome.data.val().status.any();
        let has_unsent = self.arrivals.pop.valid.val()
            | self.decoder.busy.val()
            | self.walker.steps.valid.val()
            | self.splitter.pieces.valid.val()
            | self.gatherer.busy.val()
            | !self.sender.runs.ready.val();
        let owes = self.ring.busy.val() | self.responder.responses.valid.val();
        self.occupied.next = concat::<2>((owes, has_unsent));
    }

    fn check(&mut self) {
        clock!(self, clock, b);
        self.b.asks.next = self.commands.fires();
        self.b.asked_id.next = self.commands.data.val().id;
        self.b.asked_length.next = 0.into();
        self.b.valid.next = self.responses.valid.val();
        self.b.ready.next = self.responses.ready.val();
        self.b.id.next = self.responses.data.val().id;
        self.b.last.next = true;
        assume(
            "fewer_than_64_bursts_are_open",
            !(self.commands.fires() & self.b.open.q.val().all()),
        );
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, unsent, followed_unsent);
        let debt = self.b.debt.val();
        let followed_unsent = self.followed_unsent.q.val();
        let none = bits::<10>(0);
        let announced = if self.commands.fires() {
            self.commands.data.val().length.resize::<10>() + 1
        } else {
            none
        };
        let unsent = self.unsent.q.val() + announced - self.beats.fires().resize::<10>();
        self.unsent.d.next = unsent;
        if !debt.followed.is_open {
            self.followed_unsent.d.next = unsent;
        } else if self.beats.fires() & followed_unsent.any() {
            self.followed_unsent.d.next = followed_unsent - 1;
        }
        let has_its_data = followed_unsent <= EARLY_BEATS;
        if debt.followed.is_open & !debt.followed.ahead.any() & self.responses.valid.val() {
            assert("b_follows_the_last_beat_of_w", has_its_data);
        }

        let is_walking = self.walker.steps.valid.val();
        let is_decoding = self.decoder.busy.val();
        let walked = self.walker.steps.data.val();
        let decoded = self.decoder.bursts.data.val();
        let vacant = self.arrivals.push.ready.val().resize::<10>() + !self.arrivals.pop.valid.val();
        let through_walker =
            vacant + if is_walking { walked.further_beats.resize::<10>() + 1 } else { none };
        let in_decoder = if is_decoding { decoded.further_beats.resize::<10>() + 1 } else { none };
        let later = debt.bursts - debt.followed.ahead - 1;
        assert("counts_the_beats_of_w", self.unsent.q.val() == through_walker + in_decoder);
        if debt.followed.is_open {
            let bound = if is_decoding & !later.any() {
                self.unsent.q.val()
            } else if is_walking & (later == is_decoding.resize::<6>()) {
                through_walker
            } else {
                bits::<10>(EARLY_BEATS)
            };
            assert("walks_no_further_than_w", followed_unsent <= bound);
        }

        clock!(self, clock, trail);
        let whole = Leg { ends: true, ..Leg::default() };
        self.trail.debt.next = debt;
        self.trail.front[0].next =
            Leg { is_held: self.responses.valid.val(), id: self.responses.data.val().id, ..whole };
        self.trail.spent.next = 0.into();
        self.trail.oldest.next = self.ring.residents.oldest.val();
        self.trail.newest.next = self.ring.residents.newest.val();
        for i in 0..OPEN_PACKETS {
            let is_held = self.ring.residents.held.q.val().get_bit(i);
            let kept = self.ring.contents[i].val();
            self.trail.ring[i].next = Leg { is_held, id: kept.id, ends: kept.ends, ..whole };
        }
        let receipt = self.sender.receipt.val();
        let gathered = self.gatherer.runs.data.val();
        let sent_ends = self.sender.run.q.val().ends;
        let split_ends = self.splitter.ends.q.val();
        self.trail.entering.next =
            Leg { is_held: self.sender.enters.val(), id: receipt.id, ends: receipt.ends, ..whole };
        let oldest = self.ring.oldest.data.val();
        self.trail.leaving.next =
            Leg { is_held: self.ring.oldest.fires(), id: oldest.id, ends: oldest.ends, ..whole };
        self.trail.back[0].next = Leg {
            is_held: !self.sender.runs.ready.val(),
            id: receipt.id,
            ends: sent_ends,
            ..whole
        };
        self.trail.back[1].next = Leg {
            is_held: self.gatherer.busy.val(),
            id: gathered.id,
            ends: gathered.ends,
            ..whole
        };
        self.trail.back[2].next = Leg {
            is_held: self.splitter.pieces.valid.val(),
            id: piece.run.id,
            ends: split_ends,
            ..whole
        };
        self.trail.back[3].next = Leg { is_held: is_walking, id: walked.id, ..whole };
        self.trail.back[4].next = Leg { is_held: is_decoding, id: decoded.id, ..whole };
    }
}
