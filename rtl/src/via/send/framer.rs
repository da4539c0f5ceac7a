//! Joins each packet's header to its data.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command::{DATA_SIZES, MESSAGE00, MESSAGE16, MESSAGE64, MESSAGE256};
use scivia_spec::via::operation;

use super::records::{Cookie, Packet};
use crate::link::Beat;
use crate::tlb::DmaWord;
use crate::transport::Request;
use crate::via::{Action, Event, Fault, Offset, Queue};

const SHORT_BYTES: u64 = DATA_SIZES[1] as u64;
const MEDIUM_BYTES: u64 = DATA_SIZES[2] as u64;

states! { enum Step { Idle, Measuring, Prefix, Data } }

#[derive(LogicBlock, Default)]
pub(super) struct Framer {
    pub clock: Signal<In, Domain>,
    /// Ready stays high until a packet is given.
    pub packets: Sink<Packet>,
    pub prefixes: Sink<Beat>,
    pub words: Sink<DmaWord>,
    pub request: Source<Request>,
    pub request_data: Source<Beat>,
    pub report: Source<Event>,
    pub sent_inline: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    step: Reg<Step>,
    /// The transport has yet to take the header of `packet`.
    has_header: Reg<bool>,
    packet: DataReg<Packet>,
    span: DataReg<Bits<9>>,
    command: DataReg<Bits<7>>,
    refused: DataReg<bool>,
    failed: DataReg<bool>,
    /// Packets whose data may be on their way from the host.
    waiting: Fifo<Packet>,
    waiting_prefixes: Fifo<Beat>,
    /// Takes the first word while the header is on offer, so it adds no cycle.
    payload: Stage<Beat>,
    departures: Stage<Event>,
    taken: Ghost<DataReg<Packet>>,
}

/// Sends the shortest packet that holds the data, once their first word has come. Data that could
/// not be read go as zeros in a packet marked as an abort, which uses up the reservation and tells
/// the peer. A packet has left once the transport has its header, as its data are then on chip.
#[hdl]
impl Logic for Framer {
    fn update(&mut self) {
        dff_setup!(self, clock, step, has_header, packet, span, command, refused, failed);
        clock!(self, clock, waiting, waiting_prefixes, payload, departures);
        connect!(self.packets => self.waiting.push);
        connect!(self.prefixes => self.waiting_prefixes.push);
        let step = self.step.q.val();
        let packet = self.packet.q.val();
        let word = self.words.data.val();
        let prefix = self.waiting_prefixes.pop.data.val();
        let has_prefix = self.waiting_prefixes.pop.valid.val();
        let has_header = self.has_header.q.val();
        let moves = self.payload.push.ready.val();
        let offers = has_header & !self.departures.pop.valid.val();
        let sends = offers & self.request.ready.val();

        let is_idle = (step == Step::Idle) & !has_header;
        let front = self.waiting.pop.data.val();
        if is_idle {
            self.packet.d.next = front;
            self.span.d.next = front.offset.bytes + front.offset.lane.resize::<9>();
            self.command.d.next = if front.inline { MESSAGE16.into() } else { MESSAGE00.into() };
            self.refused.d.next = false;
            self.failed.d.next = false;
        }
        if sends {
            self.has_header.d.next = false;
        }

        match step {
            Step::Idle => {
                if is_idle & self.waiting.pop.valid.val() {
                    self.has_header.d.next = !front.fetched;
                    if front.fetched {
                        self.step.d.next = Step::Measuring;
                    } else if front.extended | front.inline {
                        self.step.d.next = Step::Prefix;
                    }
                }
            }
            Step::Measuring => {
                self.command.d.next = if self.span.q.val() <= SHORT_BYTES {
                    MESSAGE16.into()
                } else if self.span.q.val() <= MEDIUM_BYTES {
                    MESSAGE64.into()
                } else {
                    MESSAGE256.into()
                };
                self.refused.d.next = word.refused;
                self.failed.d.next = word.failed;
                if self.words.valid.val() {
                    self.has_header.d.next = true;
                    self.step.d.next =
                        if packet.extended | packet.inline { Step::Prefix } else { Step::Data };
                }
            }
            Step::Prefix => {
                if moves & has_prefix & prefix.last {
                    self.step.d.next = if packet.fetched { Step::Data } else { Step::Idle };
                }
            }
            Step::Data => {
                if moves & self.words.valid.val() & word.last {
                    self.step.d.next = Step::Idle;
                }
            }
        }
        self.waiting.pop.ready.next = is_idle;
        self.busy.next = !is_idle | self.payload.pop.valid.val();
        self.sent_inline.next = sends & packet.inline;

        let refused = self.refused.q.val();
        let failed = self.failed.q.val();
        let queue = packet.queue;
        let cookie =
            Cookie { vi: queue.vi, ends: packet.ends, refused, failed, receive: queue.receive };
        let offset = Offset {
            abort: packet.offset.abort | refused | failed,
            operation: if refused & queue.receive {
                operation::REFUSAL.into()
            } else {
                packet.offset.operation
            },
            ..packet.offset
        };
        self.request.valid.next = offers;
        self.request.data.next = Request {
            peer: packet.peer,
            command: self.command.q.val(),
            offset: offset.into(),
            extended: packet.extended,
            cookie: cookie.into(),
            ..Request::default()
        };
        self.waiting_prefixes.pop.ready.next = (step == Step::Prefix) & moves;
        self.words.ready.next = (step == Step::Data) & moves;
        self.payload.push.valid.next =
            ((step == Step::Prefix) & has_prefix) | ((step == Step::Data) & self.words.valid.val());
        self.payload.push.data.next = if step == Step::Prefix {
            Beat { data: prefix.data, last: prefix.last & !packet.fetched }
        } else {
            Beat { data: word.data, last: word.last }
        };
        connect!(self.payload.pop => self.request_data);

        self.departures.push.valid.next = sends & packet.early & (packet.ends | refused | failed);
        self.departures.push.data.next = Event {
            queue,
            action: Action::Leave,
            descriptor: packet.ends,
            fault: if refused {
                Fault::Protection
            } else if failed {
                Fault::Partial
            } else {
                Fault::None
            },
            ..Event::default()
        };
        connect!(self.departures.pop => self.report);
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, taken);
        if self.waiting.pop.fires() {
            self.taken.d.next = self.waiting.pop.data.val();
        }
        if self.request.valid.val() {
            let taken = self.taken.q.val();
            let request = self.request.data.val();
            let own = Cookie::from(request.cookie);
            let sent = Offset::from(request.offset);
            let is_same =
                Offset { abort: taken.offset.abort, operation: taken.offset.operation, ..sent }
                    == taken.offset;
            assert("sends_the_packet_that_it_took", is_same & (request.peer == taken.peer));
            assert(
                "remembers_its_queue",
                Queue { receive: own.receive, vi: own.vi } == taken.queue,
            );
            assert("reports_its_queue", self.departures.push.data.val().queue == taken.queue);
            cover("sends_a_packet", self.request.ready.val());
        }
    }
}
