//! One packet's life in an output queue.

use scivia_hdl::prelude::*;
use scivia_spec::link::OUTPUT_TICKS;
use scivia_spec::packet::phase::{DONE, DOTRY, NOTRY};

use crate::Params;
use crate::link::monitors::LAST_INDEX;
use crate::link::ports::{FLOW_BITS, Reply};

/// The slowest echo is the scrubber's NONE to itself, which takes three laps. The first lap that
/// begins after a send may begin at once, and one more covers the pipelines.
const ECHO_LAPS: usize = 5;

states! { enum Step { Free, Waiting, Sending, Awaiting } }

record! {
    /// What ties an echo to its send. Ids keep only the bits that a node's can have.
    pub(super) struct Ids {
        target: Bits<16>,
        source: Bits<16>,
        /// One of the two ids had a higher bit set, and so is no node's.
        foreign: bool,
        transaction: Bits<6>,
    }

    /// What is the same for all slots of a queue.
    pub(super) struct Surroundings {
        /// The word that the queue is being offered.
        header: Ids,
        own: bool,
        last_index: Bits<6>,
        /// The word at the receive pins, and whether it would answer this queue.
        echo: Ids,
        echo_for_queue: bool,
        /// That word, two cycles later.
        reply: Reply,
        /// If that header is taken, it is offered to the ring at once.
        may_cut: bool,
        /// The ring did not take it.
        misses: bool,
        up: bool,
        new_lap: bool,
        age_tick: bool,
    }

    /// What a slot tells the others.
    pub(super) struct Standing {
        occupied: bool,
        /// The offered header is of this packet's flow.
        same_flow: bool,
        /// Younger packets of its flow must wait.
        blocking: bool,
        in_flight: bool,
        /// It has a use for the reader, now or later.
        active: bool,
        /// It may be sent now.
        eligible: bool,
        /// `reply` has its ids.
        addressed: bool,
        /// It is doomed, and not in the reader's hands.
        leaving: bool,
        /// The reader has it for a retry.
        resending: bool,
    }

    /// The standings of the slots, a bit each.
    pub(super) struct Standings {
        occupied: Bits<16>,
        blocking: Bits<16>,
        in_flight: Bits<16>,
        eligible: Bits<16>,
        addressed: Bits<16>,
        /// Of lower slots only.
        leaving: Bits<16>,
        resending: bool,
    }

    /// What the reader needs to send a packet.
    pub(super) struct Job { last_index: Bits<6>, phase: Bits<2> }

    pub(in crate::link) struct OutputEvents { sent: bool, busied: bool, dropped: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct OutputSlot {
    pub clock: Signal<In, Domain>,
    pub around: Signal<In, Surroundings>,
    pub peers: Signal<In, Standings>,
    /// Peers whose packets, if they hold any, came before this one.
    pub older: Signal<In, Bits<16>>,
    /// Likewise those of the same flow.
    pub kin: Signal<In, Bits<16>>,
    /// The offered header goes into this slot.
    pub opens: Signal<In, bool>,
    /// The reader takes the slot that is next, if any is.
    pub reader_free: Signal<In, bool>,
    /// The packet's last word has left the reader.
    pub read: Signal<In, bool>,
    pub standing: Signal<Out, Standing>,
    /// It is the oldest that may be sent.
    pub is_next: Signal<Out, bool>,
    pub job: Signal<Out, Job>,
    /// A cycle after the pins: if that word is an echo, it is this slot's.
    pub claims: Signal<Out, bool>,
    /// The packet is too old or lost, and must not be sent again.
    pub doomed: Signal<Out, bool>,
    pub events: Signal<Out, OutputEvents>,
    step: Reg<Step>,
    header: DataReg<Ids>,
    last_index: DataReg<Bits<6>>,
    phase: DataReg<Bits<2>>,
    eligible: Reg<bool>,
    matched: Reg<Bits<3>>,
    addressed: Reg<bool>,
    own: DataReg<bool>,
    /// A bit for each age tick that it has seen, and for each lap without its echo. Unlike counts,
    /// these need no logic.
    ticks: DataReg<Bits<16>>,
    laps: DataReg<Bits<ECHO_LAPS>>,
    given_up: Reg<bool>,
    /// A retry has gone out behind it.
    fenced: Reg<bool>,
    pub is_waiting: Ghost<Signal<Local, bool>>,
    pub is_sending: Ghost<Signal<Local, bool>>,
    _forwards: bool,
    _own_ticks: usize,
}

impl OutputSlot {
    pub(super) fn new(params: &Params) -> Self {
        let own_ticks = params.link_timing().own_ticks as usize;
        Self {
            ticks: DataReg::default().narrow(own_ticks - 1),
            _forwards: params.forwards(),
            _own_ticks: own_ticks,
            ..Self::default()
        }
    }
}

/// Keeps a packet until its echo says that it was taken, and has it sent again if that says busy.
/// Gives it up if the echo is NONE, bad or missing, if it grows too old, or if the ring is down.
///
/// First attempts of a flow follow each other without waiting for echoes. After a busy echo, the
/// flow goes oldest first and one at a time. Either way its echoes return in order of age, so
/// slots that hold the same ids are told apart by that.
///
/// A taker that has refused a source trusts its first attempts again after any retry from it. If the
/// taker forwards, that retry may be of another flow. So nothing follows a packet in flight across a
/// retry: it waits for that packet's echo.
#[hdl]
impl Logic for OutputSlot {
    fn update(&mut self) {
        dff_setup!(self, clock, step, header, last_index, phase, eligible);
        dff_setup!(self, clock, matched, addressed, own, ticks, laps, given_up, fenced);
        let around = self.around.val();
        let peers = self.peers.val();
        let step = self.step.q.val();
        let header = self.header.q.val();
        let older = self.older.val();
        let kin = self.kin.val();
        let doomed = self.given_up.q.val();
        let eligible = self.eligible.q.val();
        let waiting = step == Step::Waiting;
        let awaiting = step == Step::Awaiting;
        let retrying = self.phase.q.val() != NOTRY;
        let same_flow = !(around.header.target ^ header.target).get_bits::<FLOW_BITS>(0).any();
        let addressed = self.addressed.q.val();
        let leaving = doomed & !eligible & (waiting | awaiting);
        let in_flight = matches!(step, Step::Sending | Step::Awaiting);
        let fenced = self._forwards & self.fenced.q.val();
        self.fenced.d.next = in_flight & (fenced | peers.resending);
        self.standing.next = Standing {
            occupied: step != Step::Free,
            same_flow,
            blocking: waiting | (in_flight & (retrying | fenced)),
            in_flight,
            active: waiting | retrying | fenced | (step == Step::Sending),
            eligible,
            addressed,
            leaving,
            resending: retrying & (step == Step::Sending),
        };

        let obstacles = if retrying {
            (older & peers.occupied) | peers.in_flight
        } else {
            older & peers.blocking
        };
        let oldest_eligible = eligible & !(older & peers.eligible).any();
        self.eligible.d.next = waiting & !doomed & !(kin & obstacles).any();
        self.is_next.next = oldest_eligible;
        self.job.next = Job { last_index: self.last_index.q.val(), phase: self.phase.q.val() };
        self.doomed.next = doomed;

        // In three parts, which synthesis maps to far fewer LUTs than one wide comparison.
        self.matched.d.next = concat::<3>((
            (around.echo.source == header.source) & (around.echo.foreign == header.foreign),
            around.echo.target == header.target,
            awaiting & around.echo_for_queue & (around.echo.transaction == header.transaction),
        ));
        self.claims.next = self.matched.q.val().all();

        let reply = around.reply;
        let answered = reply.valid & addressed & !(older & peers.addressed).any();
        let busied = answered & reply.good & reply.answer.busy;
        let sent = answered & reply.good & !reply.answer.busy & (reply.answer.phase == DONE);
        // One at a time, so that each is counted.
        let dropped = leaving & !peers.leaving.any();
        let ticks = self.ticks.q.val();
        let in_last_tick = if self._forwards & self.own.q.val() {
            ticks.get_bit(self._own_ticks - 2)
        } else {
            ticks.get_bit(OUTPUT_TICKS as usize - 2)
        };
        let too_old = around.age_tick & in_last_tick;
        let unanswered = awaiting & self.laps.q.val().get_bit(ECHO_LAPS - 1);
        self.events.next = OutputEvents { sent, busied, dropped };
        let is_lost = doomed | too_old | !around.up;
        self.given_up.d.next = is_lost | if answered { !busied } else { unanswered };
        self.addressed.d.next =
            self.matched.q.val().all() & awaiting & !is_lost & !answered & !unanswered;
        if busied {
            // The phase lies outside the CRC, and a retry must never pass for a first attempt.
            let lost_phase = reply.answer.phase == NOTRY;
            self.phase.d.next = if lost_phase { DOTRY.into() } else { reply.answer.phase };
        }
        if around.age_tick {
            self.ticks.d.next = (ticks << 1) | 1;
        }
        if !awaiting {
            self.laps.d.next = 0.into();
        } else if around.new_lap {
            self.laps.d.next = (self.laps.q.val() << 1) | 1;
        }

        match step {
            Step::Free => {
                self.header.d.next = around.header;
                self.last_index.d.next = around.last_index;
                self.phase.d.next = NOTRY.into();
                self.own.d.next = around.own;
                self.ticks.d.next = 0.into();
                self.given_up.d.next = false;
                if self.opens.val() {
                    self.step.d.next = if around.may_cut { Step::Sending } else { Step::Waiting };
                }
            }
            Step::Waiting => {
                if oldest_eligible & self.reader_free.val() {
                    self.step.d.next = Step::Sending;
                }
            }
            Step::Sending => {
                if self.read.val() {
                    self.step.d.next = Step::Awaiting;
                } else if around.misses {
                    self.step.d.next = Step::Waiting;
                }
            }
            Step::Awaiting => {
                if busied {
                    self.step.d.next = Step::Waiting;
                }
            }
        }
        if sent | dropped {
            self.step.d.next = Step::Free;
        }
    }

    fn prove(&mut self) {
        let last_index = self.last_index.q.val();
        self.is_waiting.next = waiting;
        self.is_sending.next = step == Step::Sending;
        assert("is_answered_only_once_sent", awaiting | !addressed);
        assert(
            "holds_2_to_36_words",
            (step == Step::Free) | (last_index.any() & (last_index <= LAST_INDEX)),
        );
        assert("offers_no_doomed_packet", !(eligible & past(doomed)));
        let flows =
            around.header.target.resize::<FLOW_BITS>() == header.target.resize::<FLOW_BITS>();
        assert("tells_flows_apart", self.standing.val().same_flow == flows);
    }
}
