//! Sends this node's steps, and takes their answers.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::{self, Party, Step, Verdict};
use scivia_spec::packet::command::{CSTEP, CWRITE64};
use scivia_spec::transport::{lane, status};

use super::line_buffer::LineBuffer;
use super::records::{Answer, Ending, Errand, Sizes};
use super::step_timer::StepTimer;
use crate::Params;
use crate::transport::{Booking, Request, RequesterClient, Reservation};

states! { enum Trip { Idle, Awaiting, Resting, Hearing, Filling } }

record! {
    /// A word of the line that answers a step.
    pub(super) struct Fill { writes: bool, word: Bits<3>, data: Bits<64> }
}

#[derive(LogicBlock, Default)]
pub(super) struct Messenger {
    pub clock: Signal<In, Domain>,
    /// A pulse, once the last step has been heard.
    pub sends: Signal<In, bool>,
    pub errand: Signal<In, Errand>,
    /// The line of a write-back, a word a cycle from soon after.
    pub has_word: Signal<In, bool>,
    pub word: Signal<In, Bits<64>>,
    /// That of the homes, then that of the caches.
    pub lanes: [RequesterClient; 2],
    /// A line is offered while its last words are still coming.
    pub heard: Source<Ending>,
    pub fill: Signal<Out, Fill>,
    pub is_filling: Signal<Out, bool>,
    /// A home has let this cache join a list, or has answered the roll call and will hold none itself.
    pub has_met: Signal<Out, bool>,
    pub met: Signal<Out, Bits<12>>,
    booking: Booking,
    timer: StepTimer,
    line: LineBuffer,
    trip: Reg<Trip>,
    sent: DataReg<Errand>,
    to_cache: Reg<bool>,
    writes_back: Reg<bool>,
    fetches: DataReg<bool>,
    offering: Reg<bool>,
    ending: DataReg<Ending>,
    words: DataReg<Bits<3>>,
    meeting: Reg<bool>,
    /// A bit for each step.
    _to_caches: Bits<16>,
    _fetching: Bits<16>,
    _id_mask: u64,
}

impl Messenger {
    pub fn new(params: &Params) -> Self {
        let those = |fits: fn(&Step) -> bool| {
            bits(Step::ALL.iter().copied().filter(fits).map(|step| 1 << step as u64).sum())
        };
        Self {
            timer: StepTimer::new(params),
            _to_caches: those(|step| step.target() != Party::Home),
            _fetching: those(|step| step.fetches()),
            _id_mask: Sizes::new(params).id_mask,
            ..Self::default()
        }
    }
}

/// Has one step open at a time. It fails one that has been refused for too long. If one times out,
/// it says so only after the transport's rest. A late copy could break a new list, and a resting flow
/// would fail the next step unsent, which may be a write-back.
#[hdl]
impl Logic for Messenger {
    fn update(&mut self) {
        dff_setup!(self, clock, trip, sent, to_cache, writes_back, fetches);
        dff_setup!(self, clock, offering, ending, words, meeting);
        clock!(self, clock, booking, timer, line);
        let sends = self.sends.val();
        let step = self.errand.val().offset.step;
        if sends {
            self.sent.d.next = self.errand.val();
            self.to_cache.d.next = self._to_caches.get_bit(step.index());
            self.fetches.d.next = self._fetching.get_bit(step.index());
            self.writes_back.d.next = step == Step::WriteBack as u64;
        }

        let trip = self.trip.q.val();
        let sent = self.sent.q.val();
        let to_cache = self.to_cache.q.val();
        let writes_back = self.writes_back.q.val();
        let takes_words = matches!(trip, Trip::Hearing | Trip::Filling);
        let peer = sent.target.resize::<16>();
        for i in 0..2 {
            let is_used = to_cache == (i == 1);
            let lane: Bits<2> = if i == 1 { lane::CACHES.into() } else { lane::HOMES.into() };
            self.lanes[i].reserve.valid.next = is_used & self.booking.reserves.val();
            self.lanes[i].reserve.data.next = Reservation { peer, lane };
            self.lanes[i].request.valid.next = is_used & self.booking.requests.val();
            self.lanes[i].request.data.next = Request {
                peer,
                lane,
                command: if writes_back { CWRITE64.into() } else { CSTEP.into() },
                offset: sent.offset.into(),
                ..Request::default()
            };
            self.lanes[i].request_data.valid.next = is_used & self.line.words.valid.val();
            self.lanes[i].request_data.data.next = self.line.words.data.val();
            self.lanes[i].outcome.ready.next = true;
            self.lanes[i].outcome_data.ready.next = takes_words;
        }
        self.booking.starts.next = sends;
        self.booking.needs_packet.next = true;
        self.booking.has_room.next = true;
        self.booking.reserve_taken.next =
            self.lanes[0].reserve.fires() | self.lanes[1].reserve.fires();
        self.booking.granted.next = self.lanes[0].granted.val() | self.lanes[1].granted.val();
        self.booking.refused.next = self.lanes[0].refused.val() | self.lanes[1].refused.val();
        self.booking.request_taken.next =
            self.lanes[0].request.fires() | self.lanes[1].request.fires();
        self.line.empties.next = sends;
        self.line.has_word.next = self.has_word.val();
        self.line.word.next = self.word.val();
        self.line.words.ready.next = self.lanes[0].request_data.ready.val();

        let has_outcome = self.lanes[0].outcome.valid.val() | self.lanes[1].outcome.valid.val();
        let outcome = if to_cache {
            self.lanes[1].outcome.data.val()
        } else {
            self.lanes[0].outcome.data.val()
        };
        let has_beat =
            self.lanes[0].outcome_data.valid.val() | self.lanes[1].outcome_data.valid.val();
        let beat = if to_cache {
            self.lanes[1].outcome_data.data.val()
        } else {
            self.lanes[0].outcome_data.data.val()
        };
        let words = self.words.q.val();
        let ending = self.ending.q.val();
        self.fill.next = Fill {
            writes: takes_words & has_beat & self.fetches.q.val(),
            word: words,
            data: beat.data,
        };
        self.is_filling.next = trip == Trip::Filling;
        self.timer.restarts.next = (sends & !self.errand.val().is_retry)
            | (has_outcome & (outcome.status == status::TIMEOUT));
        self.words.d.next = if takes_words { words + has_beat } else { 0.into() };
        if self.heard.ready.val() {
            self.offering.d.next = false;
        }
        match trip {
            Trip::Idle => {
                if sends {
                    self.trip.d.next = Trip::Awaiting;
                }
            }
            Trip::Awaiting => {
                self.ending.d.next = Ending { status: outcome.status, answer: Answer::default() };
                if has_outcome & outcome.has_data {
                    self.trip.d.next = Trip::Hearing;
                } else if has_outcome & (outcome.status == status::TIMEOUT) {
                    self.trip.d.next = Trip::Resting;
                } else if has_outcome {
                    self.trip.d.next = Trip::Idle;
                    self.offering.d.next = true;
                }
            }
            Trip::Resting => {
                if self.timer.has_rested.val() {
                    self.trip.d.next = Trip::Idle;
                    self.offering.d.next = true;
                }
            }
            Trip::Hearing => {
                if !words.any() {
                    self.ending.d.next.answer = Answer::from(beat.data.resize::<15>());
                } else if has_beat & !beat.last {
                    self.ending.d.next.answer.verdict = (Verdict::Line as u64).into();
                    self.trip.d.next = Trip::Filling;
                    self.offering.d.next = true;
                } else if has_beat {
                    let verdict = ending.answer.verdict;
                    if verdict == Verdict::Lost as u64 {
                        self.ending.d.next.status = coherence::LOST.into();
                    } else if (verdict == Verdict::Busy as u64) & self.timer.has_run_out.val() {
                        self.ending.d.next.status = status::TIMEOUT.into();
                    }
                    self.trip.d.next = Trip::Idle;
                    self.offering.d.next = true;
                }
            }
            Trip::Filling => {
                if has_beat & beat.last {
                    self.trip.d.next = Trip::Idle;
                }
            }
        }
        self.heard.valid.next = self.offering.q.val();
        self.heard.data.next = Ending {
            status: ending.status,
            answer: Answer { pointer: ending.answer.pointer & self._id_mask, ..ending.answer },
        };

        let is_served = !ending.status.any() & (ending.answer.verdict != Verdict::Busy as u64);
        let joins = !to_cache & self.fetches.q.val() & is_served;
        let is_settled = (ending.status == coherence::LOST)
            | (!ending.status.any() & (ending.answer.verdict == Verdict::Done as u64));
        let meets = joins | (is_settled & (sent.offset.step == Step::RollCall as u64));
        self.meeting.d.next = !sends & (self.meeting.q.val() | (self.offering.q.val() & meets));
        self.has_met.next = self.meeting.q.val();
        self.met.next = sent.target;
    }

    fn check(&mut self) {
        if past(trip == Trip::Hearing) {
            cover("error_line_lost", ending.status == coherence::LOST);
            cover("error_step_refused_too_long", ending.status == status::TIMEOUT);
        }
        cover("error_step_timed_out", trip == Trip::Resting);
    }
}
