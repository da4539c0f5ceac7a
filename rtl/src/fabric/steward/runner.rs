//! Takes the steps of one errand at a time.

use scivia_hdl::prelude::*;
use scivia_spec::steward::{self, StepKind};

use super::records::{Filing, Heading, Order, Progress, Waiting};
use super::shelf::OUTBOX;
use crate::fabric::below::Below;

const HOP: u64 = StepKind::Hop as u64;
const READ: u64 = StepKind::Read as u64;
const WRITE: u64 = StepKind::Write as u64;
const DELIVER: u64 = StepKind::Deliver as u64;

states! {
    enum State {
        Idle, Seeking, Fetching, Loading, Opening, Decoding, Judging, Choosing, Repeating,
        Accessing, Awaiting, Keeping, Filing, Hopping, Dropping, Ending,
    }

    /// What the doubleword that is being fetched is for.
    enum Purpose { Heading, Step, Operand, Copy }
}

record! {
    pub(super) struct Step: Bits<32> = steward::step {
        kind: Bits<4>,
        count: Bits<6>,
        place: Bits<16>,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Runner {
    pub clock: Signal<In, Domain>,
    pub queued: Signal<In, Waiting>,
    pub frees: Signal<Out, bool>,
    /// The desk wants the shelf, or has it: no queued errand may begin.
    pub yields: Signal<In, bool>,
    /// Valid for a cycle, while the runner is idle: the host's errand begins.
    pub own: Signal<In, Waiting>,
    pub idle: Signal<Out, bool>,
    pub order: Signal<Out, Order>,
    pub progress: Signal<Out, Progress>,
    pub word: Signal<In, Bits<32>>,
    pub may_store: Signal<In, bool>,
    pub register_busy: Signal<In, bool>,
    pub inbox_full: Signal<In, bool>,
    pub inbox_address: Signal<In, Bits<9>>,
    pub filing: Signal<Out, Filing>,
    /// The courier is to send the errand as `step` says.
    pub hops: Signal<Out, bool>,
    pub step: Signal<Out, Step>,
    pub long: Signal<Out, bool>,
    /// The courier wants the next doubleword.
    pub advances: Signal<In, bool>,
    /// The index of that doubleword lies outside the errand.
    pub beyond: Signal<Out, bool>,
    pub sent: Signal<In, bool>,
    pub dropped: Signal<Out, bool>,
    state: Reg<State>,
    purpose: DataReg<Purpose>,
    is_own: DataReg<bool>,
    is_long: DataReg<bool>,
    index: DataReg<Bits<7>>,
    cursor: DataReg<Bits<7>>,
    values: DataReg<Bits<6>>,
    amends: Reg<bool>,
    present: DataReg<Step>,
    in_range: DataReg<bool>,
    is_link: Below,
    is_node: Below,
    _nodes: u64,
    _links: u64,
}

impl Runner {
    pub fn new(nodes: usize, links: usize) -> Self {
        Self { _nodes: nodes as u64, _links: links as u64, ..Self::default() }
    }
}

/// Runs an errand until it hops on or is delivered, with no other access to the registers between
/// its steps. Steps only go forward, so every errand ends. Drops one that reaches outside itself,
/// has an unknown step, names a link, node or offset that cannot exist, or finds the inbox full.
#[hdl]
impl Logic for Runner {
    fn update(&mut self) {
        dff_setup!(self, clock, state, purpose, is_own, is_long, index, cursor, values, amends);
        dff_setup!(self, clock, present, in_range);
        let state = self.state.q.val();
        let purpose = self.purpose.q.val();
        let index = self.index.q.val();
        let values = self.values.q.val();
        let step = self.present.q.val();
        let writes = step.kind == WRITE;
        let beyond = index.get_bit(6) | (!self.is_long.q.val() & index.get_bits::<2>(4).any());
        let files = (state == State::Filing) & !self.inbox_full.val();
        let is_last_value = index.resize::<6>() == values;
        self.is_link.value.next = step.count.resize::<16>();
        self.is_link.limit.next = self._links.into();
        self.is_node.value.next = step.place;
        self.is_node.limit.next = self._nodes.into();

        match state {
            State::Idle => {
                let own = self.own.val();
                self.is_own.d.next = own.valid;
                self.is_long.d.next = if own.valid { own.long } else { self.queued.val().long };
                self.index.d.next = 0.into();
                self.purpose.d.next = Purpose::Heading;
                if own.valid | (self.queued.val().valid & !self.yields.val()) {
                    self.state.d.next = State::Fetching;
                }
            }
            State::Seeking => {
                self.index.d.next = self.cursor.q.val();
                self.cursor.d.next = self.cursor.q.val() + 1;
                self.state.d.next = State::Fetching;
            }
            State::Fetching => {
                self.state.d.next = if beyond { State::Dropping } else { State::Loading };
            }
            State::Loading => {
                self.state.d.next = match purpose {
                    Purpose::Heading => State::Opening,
                    Purpose::Step => State::Decoding,
                    Purpose::Operand => State::Accessing,
                    Purpose::Copy => State::Filing,
                };
            }
            State::Opening => {
                self.cursor.d.next = Heading::from(self.word.val()).cursor;
                self.values.d.next = Heading::from(self.word.val()).values;
                self.purpose.d.next = Purpose::Step;
                self.state.d.next = State::Seeking;
            }
            State::Decoding => {
                self.present.d.next = self.word.val().into();
                self.state.d.next = State::Judging;
            }
            State::Judging => {
                self.in_range.d.next = self.is_link.holds.val() & self.is_node.holds.val();
                self.state.d.next = State::Choosing;
            }
            State::Choosing => {
                let is_register = !step.place.get_bits::<4>(12).any();
                self.index.d.next = 0.into();
                self.purpose.d.next = Purpose::Copy;
                self.state.d.next = if (step.kind == HOP) & self.in_range.q.val() {
                    State::Hopping
                } else if ((step.kind == READ) | writes) & is_register {
                    State::Repeating
                } else if step.kind == DELIVER {
                    State::Fetching
                } else {
                    State::Dropping
                };
            }
            State::Repeating => {
                let reads = step.count.any() & !writes;
                self.present.d.next.count = step.count - 1;
                self.index.d.next = values.resize::<7>() + 1;
                self.purpose.d.next =
                    if step.count.any() { Purpose::Operand } else { Purpose::Step };
                self.state.d.next = if reads { State::Accessing } else { State::Seeking };
            }
            State::Accessing => self.state.d.next = State::Awaiting,
            State::Awaiting => {
                if !self.register_busy.val() & writes {
                    self.state.d.next = State::Repeating;
                } else if !self.register_busy.val() {
                    self.state.d.next = if beyond { State::Dropping } else { State::Keeping };
                }
            }
            State::Keeping => {
                self.values.d.next = index.resize::<6>();
                if self.may_store.val() {
                    self.state.d.next = State::Repeating;
                }
            }
            State::Filing => {
                if !files {
                    self.state.d.next = State::Dropping;
                } else if self.may_store.val() {
                    self.index.d.next = index + 1;
                    self.state.d.next = if is_last_value { State::Ending } else { State::Fetching };
                }
            }
            State::Hopping => {
                if self.advances.val() {
                    self.index.d.next = index + 1;
                }
                if self.sent.val() {
                    self.state.d.next = State::Ending;
                }
            }
            State::Dropping | State::Ending => self.state.d.next = State::Idle,
        }

        let ends = matches!(state, State::Dropping | State::Ending);
        let shifts = matches!(state, State::Fetching | State::Loading) | self.advances.val();
        if shifts | ends {
            self.amends.d.next = !ends & (purpose == Purpose::Copy) & !index.any();
        }
        let part = self.queued.val().part + index.get_bits::<2>(4).resize::<4>();
        let address = if state == State::Filing {
            self.inbox_address.val()
        } else if self.is_own.q.val() {
            index.resize::<6>().resize::<9>() | OUTBOX
        } else {
            concat::<9>((false, part, index.get_bits::<4>(0)))
        };
        self.order.next = Order {
            shifts,
            stores: files | (state == State::Keeping),
            address,
            takes_reply: (state == State::Awaiting) & !writes,
            reads: (state == State::Accessing) & !writes,
            writes: (state == State::Accessing) & writes,
            offset: step.place.resize::<12>(),
        };
        self.progress.next =
            Progress { amends: self.amends.q.val(), cursor: self.cursor.q.val(), values };
        let adds = files & self.may_store.val();
        self.filing.next = Filing { adds, completes: state == State::Ending, ends };
        self.frees.next = ends & !self.is_own.q.val();
        self.idle.next = state == State::Idle;
        self.hops.next = state == State::Hopping;
        self.step.next = step;
        self.long.next = self.is_long.q.val();
        self.beyond.next = beyond;
        self.dropped.next = state == State::Dropping;
    }
}
