//! Sends the driver's datagrams.

use scivia_hdl::prelude::*;
use scivia_spec::notify::{MAX_DATAGRAM_BYTES, datagram_status};
use scivia_spec::packet::command::{DATA_SIZES, MESSAGE16, MESSAGE64, MESSAGE256};
use scivia_spec::registers;
use scivia_spec::transport::lane;

use super::records::{Event, EventKind};
use crate::bus::{RegisterAccess, RegisterReply};
use crate::link::Beat;
use crate::transport::{Request, RequesterClient, Reservation};

/// The bits that number a word of a short or a medium packet, and a byte of a longest datagram.
const SHORT_BITS: u64 = (DATA_SIZES[1] / 8).ilog2() as u64;
const MEDIUM_BITS: u64 = (DATA_SIZES[2] / 8).ilog2() as u64;
const LONGEST_BITS: u64 = MAX_DATAGRAM_BYTES.ilog2() as u64;

states! { enum Step { Filling, Measuring, Reserving, Waiting, Header, Data, Refused } }

record! {
    struct Address: Bits<32> = registers::datagram_to { cookie: Bits<12>, node: Bits<16> }

    struct Send: Bits<32> = registers::datagram_send { bytes: Bits<9> }
}

#[derive(LogicBlock, Default)]
pub(super) struct Outbox {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    /// The transport answers reservations.
    pub awake: Signal<In, bool>,
    pub lane: RequesterClient,
    pub events: Source<Event>,
    pub busy: Signal<Out, bool>,
    step: Reg<Step>,
    address: Reg<Address>,
    filled: Reg<Bits<6>>,
    last_word: DataReg<Bits<5>>,
    next_word: DataReg<Bits<5>>,
    word: DataReg<Beat>,
    ended: Reg<Event>,
    halves: [LutRam<Bits<32>, 5>; 2],
}

/// Gathers a datagram from register writes, and holds the bus while the transport takes it. Never
/// waits for a peer: a datagram that the transport refuses ends at once.
#[hdl]
impl Logic for Outbox {
    fn update(&mut self) {
        dff_setup!(self, clock, step, address, filled, last_word, next_word, word, ended);
        let step = self.step.q.val();
        let access = self.access.val();
        let address = self.address.q.val();
        let filled = self.filled.q.val();
        let last_word = self.last_word.q.val();
        let next_word = self.next_word.q.val();
        let bytes = Send::from(access.value).bytes;
        let adds = access.writes & (access.offset == registers::DATAGRAM_OUT);
        for i in 0..2 {
            self.halves[i].clock.next = self.clock.val();
            self.halves[i].write_enable.next = adds & (filled.get_bit(0) == (i == 1));
            self.halves[i].write_address.next = filled.get_bits::<5>(1);
            self.halves[i].write_data.next = access.value;
            self.halves[i].read_address.next = next_word;
        }
        if adds {
            self.filled.d.next = filled + 1;
        }
        if access.writes & (access.offset == registers::DATAGRAM_TO) {
            self.address.d.next = access.value.into();
        }

        let moves = (step == Step::Data) & self.lane.request_data.ready.val();
        if moves | (step == Step::Measuring) {
            let data =
                concat::<64>((self.halves[1].read_data.val(), self.halves[0].read_data.val()));
            self.word.d.next = Beat { data, last: next_word == last_word };
            self.next_word.d.next = next_word + 1;
        }

        let has_ended = self.ended.q.val().kind != EventKind::None;
        let outcome = self.lane.outcome.data.val();
        let ending = Event {
            kind: EventKind::DatagramEnded,
            detail: outcome.status.resize::<5>(),
            index: outcome.cookie.resize::<12>(),
        };
        let gives_up = (step == Step::Refused) & !has_ended & !self.lane.outcome.valid.val();
        if gives_up {
            let detail: Bits<5> = datagram_status::BUSY.into();
            self.ended.d.next = Event { detail, index: address.cookie, ..ending };
        } else if self.lane.outcome.valid.val() & !has_ended {
            self.ended.d.next = ending;
        } else if self.events.ready.val() {
            self.ended.d.next.kind = EventKind::None;
        }

        match step {
            Step::Filling => {
                let last_byte = bytes - 1;
                self.last_word.d.next = last_byte.get_bits::<5>(3);
                self.next_word.d.next = 0.into();
                if access.writes & (access.offset == registers::DATAGRAM_SEND) {
                    self.filled.d.next = 0.into();
                    if !(last_byte >> LONGEST_BITS).any() {
                        self.step.d.next = Step::Measuring;
                    }
                }
            }
            Step::Measuring => {
                self.step.d.next = if self.awake.val() { Step::Reserving } else { Step::Refused };
            }
            Step::Reserving => {
                if self.lane.reserve.ready.val() {
                    self.step.d.next = Step::Waiting;
                }
            }
            Step::Waiting => {
                if self.lane.granted.val() {
                    self.step.d.next = Step::Header;
                } else if self.lane.refused.val() {
                    self.step.d.next = Step::Refused;
                }
            }
            Step::Header => {
                if self.lane.request.ready.val() {
                    self.step.d.next = Step::Data;
                }
            }
            Step::Data => {
                if moves & self.word.q.val().last {
                    self.step.d.next = Step::Filling;
                }
            }
            Step::Refused => {
                if gives_up {
                    self.step.d.next = Step::Filling;
                }
            }
        }

        self.reply.next = RegisterReply { busy: step != Step::Filling, value: 0.into() };
        self.busy.next = (step != Step::Filling) | has_ended;
        self.lane.reserve.valid.next = step == Step::Reserving;
        self.lane.reserve.data.next =
            Reservation { peer: address.node, lane: lane::DATAGRAMS.into() };
        self.lane.request.valid.next = step == Step::Header;
        self.lane.request.data.next = Request {
            peer: address.node,
            lane: lane::DATAGRAMS.into(),
            command: if !(last_word >> SHORT_BITS).any() {
                MESSAGE16.into()
            } else if !(last_word >> MEDIUM_BITS).any() {
                MESSAGE64.into()
            } else {
                MESSAGE256.into()
            },
            offset: bytes.resize::<48>(),
            extended: false,
            cookie: address.cookie.resize::<16>(),
        };
        self.lane.request_data.valid.next = step == Step::Data;
        self.lane.request_data.data.next = self.word.q.val();
        self.lane.outcome.ready.next = !has_ended;
        self.lane.outcome_data.ready.next = true;
        self.events.valid.next = has_ended;
        self.events.data.next = self.ended.q.val();
    }
}
