//! Holds the mailboxes' slots, and gives their messages to the transport.

use scivia_hdl::prelude::*;
use scivia_spec::mailbox::{self, status};
use scivia_spec::transport::lane;

use super::records::{Attempt, Ending, Offer};
use crate::link::Beat;
use crate::mailbox::envelope::{Envelope, Packaging};
use crate::mailbox::records::{Label, MAIL_COOKIE, Number, PageStore};
use crate::transport::{Request, RequesterClient, Reservation};

const SLOT_WORDS: usize = mailbox::CELL_BYTES as usize / 8;
const BELL: u64 = mailbox::LAST_WORD / 8;
const FULL_A: u64 = status::FULL;
const FULL_B: u64 = status::FULL + 1;

states! { enum Step { Idle, Choosing, Reading, Loading, Reserving, Priming, Waiting, Rebuffed, Header, Data } }

record! {
    struct Bell: Bits<64> = mailbox::bell {
        key: Bits<24>,
        mailbox: Bits<5>,
        node: Bits<16>,
        bytes: Bits<7>,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct MailSender {
    pub clock: Signal<In, Domain>,
    pub stored: Signal<In, PageStore>,
    /// That of the mailbox that `stored` is for.
    pub express: Signal<In, Offer>,
    /// Another mailbox may have an offer, and gets its turn.
    pub has_candidate: Signal<In, bool>,
    pub candidate: Signal<In, Number>,
    pub serves: Signal<Out, bool>,
    /// That of the mailbox that `attempt` names.
    pub offer: Signal<In, Offer>,
    pub attempt: Signal<Out, Attempt>,
    pub ending: Signal<Out, Ending>,
    /// The transport answers reservations.
    pub awake: Signal<In, bool>,
    pub lane: RequesterClient,
    pub busy: Signal<Out, bool>,
    step: Reg<Step>,
    mailbox: Reg<Number>,
    chosen: DataReg<Offer>,
    /// A copy, since the owner may write the slot at any time.
    bell: DataReg<Bell>,
    packaging: DataReg<Packaging>,
    /// Of the word to be read next.
    index: DataReg<Bits<4>>,
    word: DataReg<Beat>,
    granted: Reg<bool>,
    ended: Reg<Ending>,
    envelope: Envelope,
    slots: Ram<Bits<64>, 11>,
    _numbers: u64,
}

impl MailSender {
    pub fn new(mailboxes: usize) -> Self {
        let numbers = mailboxes.next_power_of_two();
        Self {
            mailbox: Reg::default().narrow(clog2(mailboxes)),
            slots: Ram::new(numbers * usize::from(mailbox::SLOTS) * SLOT_WORDS),
            _numbers: numbers as u64 - 1,
            ..Self::default()
        }
    }
}

/// Sends one message at a time, and waits for nothing but the transport's ports. While it is idle,
/// it asks for room two cycles after a bell's store.
#[hdl]
impl Logic for MailSender {
    fn update(&mut self) {
        dff_setup!(self, clock, step, mailbox, chosen, bell, packaging, index, word);
        dff_setup!(self, clock, granted, ended);
        clock!(self, clock, slots);
        let step = self.step.q.val();
        let stored = self.stored.val();
        let mailbox = self.mailbox.q.val();
        let chosen = self.chosen.q.val();
        let bell = self.bell.q.val();
        let index = self.index.q.val();
        let packaging = self.packaging.q.val();
        self.envelope.bytes.next = bell.bytes;
        self.packaging.d.next = self.envelope.packaging.val();

        self.slots.write_enable.next = stored.fills;
        self.slots.write_address.next = concat::<11>((stored.mailbox, stored.slot, stored.index));
        self.slots.write_data.next = stored.data;
        let moves = (step == Step::Data) & self.lane.request_data.ready.val();
        let loads = moves | ((step == Step::Waiting) & self.lane.granted.val());
        let reads = loads | matches!(step, Step::Reading | Step::Priming);
        self.slots.read_enable.next = reads;
        self.slots.read_address.next = concat::<11>((mailbox, chosen.slot, index));
        if reads {
            self.index.d.next = index + 1;
        }
        if loads {
            self.word.d.next = Beat { data: self.slots.read_data.val(), last: index == BELL };
        }

        let serves = (step == Step::Idle) & self.awake.val() & self.has_candidate.val();
        match step {
            Step::Idle => {
                self.mailbox.d.next = if serves { self.candidate.val() } else { stored.mailbox };
                self.chosen.d.next = self.express.val();
                self.bell.d.next = stored.data.into();
                if serves {
                    self.step.d.next = Step::Choosing;
                } else if self.awake.val() & self.express.val().valid {
                    self.step.d.next = Step::Reserving;
                }
            }
            Step::Choosing => {
                self.chosen.d.next = self.offer.val();
                self.index.d.next = BELL.into();
                self.step.d.next = if self.offer.val().valid { Step::Reading } else { Step::Idle };
            }
            Step::Reading => self.step.d.next = Step::Loading,
            Step::Loading => {
                self.bell.d.next = self.slots.read_data.val().into();
                self.step.d.next = Step::Reserving;
            }
            Step::Reserving => {
                // `!words` is 15 - words. An empty message takes one word along.
                let words = self.envelope.packaging.val().words;
                self.index.d.next = if words.any() { !words } else { (BELL - 1).into() };
                if self.lane.reserve.ready.val() {
                    self.step.d.next = Step::Priming;
                }
            }
            Step::Priming => self.step.d.next = Step::Waiting,
            Step::Waiting => {
                if self.lane.granted.val() {
                    self.step.d.next = Step::Header;
                } else if self.lane.refused.val() {
                    self.step.d.next = Step::Rebuffed;
                }
            }
            Step::Rebuffed => self.step.d.next = Step::Idle,
            Step::Header => {
                if self.lane.request.ready.val() {
                    self.step.d.next = Step::Data;
                }
            }
            Step::Data => {
                if moves & self.word.q.val().last {
                    self.step.d.next = Step::Idle;
                }
            }
        }
        self.serves.next = serves;
        self.busy.next = step != Step::Idle;
        self.granted.d.next = self.lane.granted.val();
        self.attempt.next = Attempt {
            departs: self.granted.q.val(),
            rebuffed: step == Step::Rebuffed,
            mailbox,
            slot: chosen.slot,
        };

        let lane: Bits<2> = lane::DATAGRAMS.into();
        self.lane.reserve.valid.next = step == Step::Reserving;
        self.lane.reserve.data.next = Reservation { peer: bell.node, lane };
        self.lane.request.valid.next = step == Step::Header;
        self.lane.request.data.next = Request {
            peer: bell.node,
            lane,
            command: packaging.command,
            offset: Bits::<48>::from(Label {
                mail: true,
                leads: chosen.leads,
                waits: chosen.waits,
                group: chosen.group,
                bytes: bell.bytes,
                from: mailbox,
                to: bell.mailbox,
                key: bell.key,
            }),
            extended: packaging.extended,
            cookie: concat::<7>((mailbox, chosen.slot))
                .resize::<16>()
                .replace_bit(MAIL_COOKIE, true),
        };
        self.lane.request_data.valid.next = step == Step::Data;
        self.lane.request_data.data.next = self.word.q.val();

        let outcome = self.lane.outcome.data.val();
        let full = matches!(outcome.status.to_u64(), FULL_A | FULL_B);
        self.lane.outcome.ready.next = true;
        self.lane.outcome_data.ready.next = true;
        self.ended.d.next = Ending {
            valid: self.lane.outcome.valid.val(),
            mailbox: outcome.cookie.get_bits::<5>(2) & self._numbers,
            slot: outcome.cookie.resize::<2>(),
            status: outcome.status,
            deferred: full | (outcome.status == status::AGAIN),
            full,
        };
        self.ending.next = self.ended.q.val();
    }

    fn check(&mut self) {
        cover("mailbox_sends_at_once", (step == Step::Reserving) & past(step == Step::Idle));
        cover("mailbox_is_rebuffed", self.attempt.val().rebuffed);
    }
}
