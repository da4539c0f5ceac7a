//! Decides which packets a queue accepts, so that no sender starves and none is overtaken.

use scivia_hdl::prelude::*;
use scivia_spec::packet::phase::{DONE, DOTRY, NOTRY, RETRY_A, RETRY_B};

use super::refusals::Refusals;
use super::retry_class::RetryClass;
use crate::Params;
use crate::link::ports::Answer;

states! { enum Serve { Na, A, Nb, B } }

#[derive(LogicBlock, Default)]
pub(super) struct BusyRetry {
    pub clock: Signal<In, Domain>,
    /// A header for this queue is here, with `phase` and `source`.
    pub arrives: Signal<In, bool>,
    pub phase: Signal<In, Bits<2>>,
    pub source: Signal<In, Bits<16>>,
    pub room: Signal<In, bool>,
    /// There is room for two.
    pub spare_room: Signal<In, bool>,
    /// From the next cycle until the next header.
    pub answer: Signal<Out, Answer>,
    /// The packet ended in the last cycle, and was good.
    pub confirmed: Signal<In, bool>,
    pub new_lap: Signal<In, bool>,
    serve: Reg<Serve>,
    class_a: RetryClass,
    class_b: RetryClass,
    quiet_laps: Reg<Bits<6>>,
    impatient: Reg<bool>,
    refusals: Refusals,
    decided: Reg<bool>,
    asked: DataReg<Bits<2>>,
    given: DataReg<Answer>,
    _patience: u64,
}

impl BusyRetry {
    pub(super) fn new(params: &Params) -> Self {
        let retries = params.ring_members * params.output_slots;
        // A sender gets a turn in each lap, and may spend one on each of its other slots first.
        let patience = 2 * params.output_slots + 4;
        Self {
            class_a: RetryClass::new(retries),
            class_b: RetryClass::new(retries),
            quiet_laps: Reg::default().narrow(clog2(patience + 1)),
            refusals: Refusals::new(params.nodes),
            _patience: patience as u64,
            ..Self::default()
        }
    }
}

/// SCI's A/B ageing. Once a retry finds the queue full, only its class may have the last slot, until
/// none of it is left or none has come for a while; other retries gather in the other class. The
/// other slots stay open to all, or the wire would carry only refusals until the retry came round.
///
/// After refusing a source, it refuses that source's first attempts too until it accepts a retry:
/// they were sent behind the refused packet, and must not overtake it.
#[hdl]
impl Logic for BusyRetry {
    fn update(&mut self) {
        dff_setup!(self, clock, serve, quiet_laps, impatient, decided, asked, given);
        clock!(self, clock, class_a, class_b, refusals);
        let serve = self.serve.q.val();
        let reserved = matches!(serve, Serve::A | Serve::B);
        let serves_a = matches!(serve, Serve::Na | Serve::A);
        let served = if serves_a { bits::<2>(RETRY_A) } else { bits::<2>(RETRY_B) };
        let deferred = if serves_a { bits::<2>(RETRY_B) } else { bits::<2>(RETRY_A) };

        self.refusals.source.next = self.source.val();
        let fresh = self.phase.val() == NOTRY;
        let overtakes = fresh & self.refusals.was_refused.val();
        let in_turn = !reserved | (self.phase.val() == served);
        let busy = overtakes | !if in_turn { self.room.val() } else { self.spare_room.val() };
        let class = if in_turn { served } else { deferred };
        let retry = if fresh { bits::<2>(DOTRY) } else { class };
        self.decided.d.next = self.arrives.val();
        if self.arrives.val() {
            self.asked.d.next = self.phase.val();
            self.given.d.next = Answer { busy, phase: if busy { retry } else { DONE.into() } };
        }

        // The source's next header may come before this packet's CRC has been judged.
        let given = self.given.q.val();
        self.answer.next = given;
        self.refusals.decided.next = self.decided.q.val();
        self.refusals.busy.next = given.busy;

        let confirmed = self.confirmed.val();
        let asked = self.asked.q.val();
        let impatient = self.impatient.q.val();
        self.class_a.answered.next = confirmed;
        self.class_a.came.next = asked == RETRY_A;
        self.class_a.returns.next = given.phase == RETRY_A;
        self.class_a.forget.next = impatient & (serve == Serve::A);
        self.class_b.answered.next = confirmed;
        self.class_b.came.next = asked == RETRY_B;
        self.class_b.returns.next = given.phase == RETRY_B;
        self.class_b.forget.next = impatient & (serve == Serve::B);

        self.impatient.d.next = reserved & (self.quiet_laps.q.val() == self._patience);
        if !reserved | (confirmed & (asked == served)) {
            self.quiet_laps.d.next = 0.into();
        } else if self.new_lap.val() {
            self.quiet_laps.d.next = self.quiet_laps.q.val() + 1;
        }
        let reserves = confirmed & (given.phase == served);
        self.serve.d.next = match serve {
            Serve::Na => {
                if reserves {
                    Serve::A
                } else {
                    serve
                }
            }
            Serve::A => {
                if self.class_a.empty.val() {
                    Serve::Nb
                } else {
                    serve
                }
            }
            Serve::Nb => {
                if reserves {
                    Serve::B
                } else {
                    serve
                }
            }
            Serve::B => {
                if self.class_b.empty.val() {
                    Serve::Na
                } else {
                    serve
                }
            }
        };
    }

    fn check(&mut self) {
        if confirmed {
            cover("busy_notry_accepted", (asked == NOTRY) & !given.busy);
            cover("busy_notry_refused", (asked == NOTRY) & given.busy);
            cover("busy_dotry_accepted", (asked == DOTRY) & !given.busy);
            cover("busy_dotry_refused", (asked == DOTRY) & given.busy);
            cover("busy_retry_a_accepted", (asked == RETRY_A) & !given.busy);
            cover("busy_retry_a_refused", (asked == RETRY_A) & given.busy);
            cover("busy_retry_b_accepted", (asked == RETRY_B) & !given.busy);
            cover("busy_retry_b_refused", (asked == RETRY_B) & given.busy);
        }
        if self.arrives.val() {
            cover("busy_serving_na", serve == Serve::Na);
            cover("busy_serving_a", serve == Serve::A);
            cover("busy_serving_nb", serve == Serve::Nb);
            cover("busy_serving_b", serve == Serve::B);
            cover("busy_with_room_to_keep_order", overtakes & self.room.val());
            cover("busy_last_slot_reserved", !in_turn & self.room.val() & !self.spare_room.val());
            cover("busy_spare_slot_out_of_turn", !in_turn & !busy);
        }
        cover("busy_reservation_lapses", impatient);
    }
}
