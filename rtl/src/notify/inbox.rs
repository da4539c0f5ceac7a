//! Holds other nodes' datagrams until the driver reads them.

use scivia_hdl::prelude::*;
use scivia_spec::notify::{self, INBOX_DWORDS, MAX_DATAGRAM_BYTES, datagram_status};
use scivia_spec::packet::command::{DATA_SIZES, MESSAGE16, MESSAGE64, MESSAGE256};
use scivia_spec::{registers, via};

use crate::bus::{RegisterAccess, RegisterReply};
use crate::link::Beat;
use crate::transport::{CommandShape, DeliveryResult, ResponderClient, Ticket};

/// With more than this in the inbox, a longest datagram and its heading might not fit.
const FULLEST: u64 = (INBOX_DWORDS - MAX_DATAGRAM_BYTES / 4 - 1) as u64;
const SHORT: u64 = DATA_SIZES[1] as u64;
const MEDIUM: u64 = DATA_SIZES[2] as u64;
const LONG: u64 = DATA_SIZES[3] as u64;

states! { enum Step { Idle, Judging, Heading, Lower, Upper, Answering } }

record! {
    struct Heading: Bits<32> = notify::heading { source: Bits<16>, bytes: Bits<9> }
}

#[derive(LogicBlock, Default)]
pub(super) struct Inbox {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub lane: ResponderClient,
    pub waits: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    step: Reg<Step>,
    heading: DataReg<Heading>,
    ticket: DataReg<Ticket>,
    command: DataReg<Bits<7>>,
    extended: DataReg<bool>,
    status: DataReg<Bits<3>>,
    /// Doublewords of this datagram that are still to be kept.
    left: DataReg<Bits<7>>,
    taken: Reg<bool>,
    shown: DataReg<Bits<32>>,
    shape: CommandShape,
    dwords: BlockFifo<Bits<32>>,
}

impl Inbox {
    pub fn new() -> Self {
        Self { dwords: BlockFifo::new(INBOX_DWORDS), ..Self::default() }
    }
}

/// Keeps each datagram whole or refuses it, so a driver that does not read holds up nobody. It
/// fills far faster than a driver can read, so a heading shows that the rest is there.
#[hdl]
impl Logic for Inbox {
    fn update(&mut self) {
        dff_setup!(self, clock, step, heading, ticket, command, extended, status);
        dff_setup!(self, clock, left, taken, shown);
        clock!(self, clock, dwords);
        let step = self.step.q.val();
        let delivery = self.lane.delivery.data.val();
        let word = self.lane.delivery_data.data.val();
        let heading = self.heading.q.val();
        let left = self.left.q.val();
        let accepted = self.status.q.val() == datagram_status::DELIVERED;
        self.shape.command.next = self.command.q.val();
        self.shape.extended.next = self.extended.q.val();
        let has_word =
            ((step == Step::Lower) & self.lane.delivery_data.valid.val()) | (step == Step::Upper);
        let keeps = accepted & has_word & left.any();
        if keeps {
            self.left.d.next = left - 1;
        }

        match step {
            Step::Idle => {
                self.heading.d.next =
                    Heading { source: delivery.source, bytes: delivery.offset.resize::<9>() };
                self.ticket.d.next = delivery.ticket;
                self.command.d.next = delivery.command;
                self.extended.d.next = delivery.extended;
                if self.lane.delivery.valid.val() {
                    self.step.d.next = Step::Judging;
                }
            }
            Step::Judging => {
                let capacity: Bits<9> = match self.command.q.val().to_u64() {
                    MESSAGE16 => SHORT.into(),
                    MESSAGE64 => MEDIUM.into(),
                    MESSAGE256 => LONG.into(),
                    _ => 0.into(),
                };
                let fits = heading.bytes.any() & (heading.bytes <= capacity);
                self.status.d.next = if !fits | self.extended.q.val() {
                    via::result::UNSUPPORTED.into()
                } else if self.dwords.level.val() > FULLEST {
                    datagram_status::FULL.into()
                } else {
                    datagram_status::DELIVERED.into()
                };
                self.left.d.next = (heading.bytes + 3).get_bits::<7>(2);
                self.step.d.next = Step::Heading;
            }
            Step::Heading => {
                let has_data = self.shape.payload_words.val().any();
                self.step.d.next = if has_data { Step::Lower } else { Step::Answering };
            }
            Step::Lower => {
                if self.lane.delivery_data.valid.val() {
                    self.step.d.next = Step::Upper;
                }
            }
            Step::Upper => {
                self.step.d.next = if word.last { Step::Answering } else { Step::Lower };
            }
            Step::Answering => {
                if self.lane.result.ready.val() {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        self.dwords.push.valid.next = keeps | (accepted & (step == Step::Heading));
        self.dwords.push.data.next = match step {
            Step::Heading => Bits::<32>::from(heading),
            Step::Lower => word.data.resize::<32>(),
            _ => word.data.get_bits::<32>(32),
        };
        self.lane.room.next = step == Step::Idle;
        self.lane.delivery.ready.next = step == Step::Idle;
        self.lane.delivery_data.ready.next = step == Step::Upper;
        self.lane.result.valid.next = step == Step::Answering;
        self.lane.result.data.next =
            DeliveryResult { ticket: self.ticket.q.val(), status: self.status.q.val() };
        self.lane.result_data.valid.next = false;
        self.lane.result_data.data.next = Beat::default();

        let access = self.access.val();
        let takes = access.reads & (access.offset == registers::DATAGRAM_IN);
        let waits = self.dwords.pop.valid.val();
        self.taken.d.next = takes & waits;
        self.dwords.pop.ready.next = self.taken.q.val();
        self.shown.d.next = if takes & waits { self.dwords.pop.data.val() } else { 0.into() };
        self.reply.next = RegisterReply { busy: false, value: self.shown.q.val() };
        self.waits.next = waits;
        self.busy.next = step != Step::Idle;
    }
}
