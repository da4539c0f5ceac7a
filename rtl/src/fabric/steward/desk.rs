//! Serves the host's accesses to the fabric's registers.

use scivia_hdl::prelude::*;
use scivia_spec::registers::{self, COUNTER_GROUP_BYTES, COUNTERS};
use scivia_spec::steward::{LONG_DWORDS, SHORT_DWORDS};

use super::inbox::Inbox;
use super::records::{Filing, Order, Waiting};
use super::shelf::OUTBOX;
use crate::bus::{RegisterAccess, RegisterReply};

/// The fabric has the links' counters, and the registers from here up to `0x7ff`.
const FABRIC: u64 = 0x600;
const FABRIC_MASK: u64 = 0xE00;
const GROUP_MASK: u64 = 0x1000 - COUNTER_GROUP_BYTES;
const SHORT: u64 = SHORT_DWORDS as u64;
const LONG: u64 = LONG_DWORDS as u64;

states! {
    enum State {
        Idle, Queuing, Choosing, Storing, Ending, Fetching, Loading, Accessing, Awaiting, Replying,
    }
}

record! {
    struct Command: Bits<32> = registers::errand_command { arm: bool, clear: bool, send: bool }

    struct Request { writes: bool, adds: bool, ends: bool, takes: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct Desk {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    /// The runner is to begin no errand from the queue.
    pub wants: Signal<Out, bool>,
    pub runner_idle: Signal<In, bool>,
    /// The shelf follows `order`, and not the runner's.
    pub has_shelf: Signal<Out, bool>,
    pub order: Signal<Out, Order>,
    pub takes_host_value: Signal<Out, bool>,
    pub word: Signal<In, Bits<32>>,
    pub may_store: Signal<In, bool>,
    pub register_busy: Signal<In, bool>,
    pub own: Signal<Out, Waiting>,
    pub filing: Signal<In, Filing>,
    pub inbox_address: Signal<Out, Bits<9>>,
    pub inbox_full: Signal<Out, bool>,
    pub arrived: Signal<Out, bool>,
    inbox: Inbox,
    state: Reg<State>,
    serving: Reg<bool>,
    request: DataReg<Request>,
    /// Doublewords of the host's errand. It stops at one too many.
    written: Reg<Bits<7>>,
    shown: DataReg<RegisterReply>,
}

/// Holds the host's access while an errand is running, and goes before the next. So the fabric's
/// registers have one master at a time, and the host never writes over its own last errand.
#[hdl]
impl Logic for Desk {
    fn update(&mut self) {
        dff_setup!(self, clock, state, serving, request, written, shown);
        clock!(self, clock, inbox);
        let state = self.state.q.val();
        let access = self.access.val();
        let request = self.request.q.val();
        let written = self.written.q.val();
        let command = Command::from(self.word.val());
        let is_fabric =
            ((access.offset & FABRIC_MASK) == FABRIC) | ((access.offset & GROUP_MASK) == COUNTERS);
        let begins = (access.reads | access.writes) & is_fabric;
        let is_full = written.get_bit(6);

        match state {
            State::Idle => {
                self.request.d.next = Request {
                    writes: access.writes,
                    adds: access.writes & (access.offset == registers::ERRAND_OUT),
                    ends: access.writes & (access.offset == registers::ERRAND_COMMAND),
                    takes: access.reads & (access.offset == registers::ERRAND_IN),
                };
                if begins {
                    self.state.d.next = State::Queuing;
                }
            }
            State::Queuing => {
                if self.runner_idle.val() {
                    self.serving.d.next = true;
                    self.state.d.next = State::Choosing;
                }
            }
            State::Choosing => {
                self.state.d.next = if request.adds {
                    State::Storing
                } else if request.ends {
                    State::Ending
                } else if request.takes & self.inbox.waits.val() {
                    State::Fetching
                } else {
                    State::Accessing
                };
            }
            State::Storing => {
                if self.may_store.val() {
                    self.written.d.next = if is_full { (LONG + 1).into() } else { written + 1 };
                    self.state.d.next = State::Replying;
                }
            }
            State::Ending => {
                self.written.d.next = 0.into();
                self.serving.d.next = false;
                self.state.d.next = State::Replying;
            }
            State::Fetching => self.state.d.next = State::Loading,
            State::Loading => self.state.d.next = State::Replying,
            State::Accessing => self.state.d.next = State::Awaiting,
            State::Awaiting => {
                if !self.register_busy.val() {
                    self.state.d.next = State::Replying;
                }
            }
            State::Replying => {
                self.serving.d.next = false;
                self.state.d.next = State::Idle;
            }
        }

        let outbox_address = written.resize::<6>().resize::<9>() | OUTBOX;
        self.order.next = Order {
            shifts: matches!(state, State::Fetching | State::Loading),
            stores: state == State::Storing,
            address: if request.adds { outbox_address } else { self.inbox.oldest_address.val() },
            takes_reply: (state == State::Awaiting) & !request.writes,
            reads: (state == State::Accessing) & !request.writes,
            writes: (state == State::Accessing) & request.writes,
            offset: access.offset,
        };
        self.takes_host_value.next = state == State::Choosing;
        self.wants.next = state != State::Idle;
        self.has_shelf.next = self.serving.q.val();
        let is_whole = (written == SHORT) | (written == LONG);
        let sends = (state == State::Ending) & command.send & is_whole;
        self.own.next = Waiting { valid: sends, long: is_full, part: 0.into() };
        self.shown.d.next = RegisterReply {
            busy: if state == State::Idle { begins } else { state != State::Replying },
            value: if state == State::Replying { self.word.val() } else { 0.into() },
        };
        self.reply.next = self.shown.q.val();

        self.inbox.filing.next = self.filing.val();
        self.inbox.takes.next = state == State::Fetching;
        self.inbox.clears.next = (state == State::Ending) & command.clear;
        self.inbox.arms.next = (state == State::Ending) & command.arm;
        self.inbox_address.next = self.inbox.free_address.val();
        self.inbox_full.next = self.inbox.full.val();
        self.arrived.next = self.inbox.arrived.val();
    }
}
