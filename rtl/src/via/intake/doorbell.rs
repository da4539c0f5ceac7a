//! Turns stores to the doorbell pages into posted descriptors.

use scivia_hdl::prelude::*;
use scivia_spec::{descriptor, pci};

use super::records::{Bell, Summary};
use crate::Params;
use crate::pci::ports::MmioWrite;
use crate::via::{Action, Event, Queue, Reply};

const WORD_BYTES: u64 = 8;

states! { enum Step { Listening, Ringing, Waiting, Lending } }

#[derive(LogicBlock, Default)]
pub(super) struct Doorbell {
    pub clock: Signal<In, Domain>,
    pub stores: Sink<MmioWrite>,
    pub report: Source<Event>,
    pub reply: Signal<In, Reply>,
    /// For the tray, which takes the data of `stores`.
    pub shifts: Signal<Out, bool>,
    pub newest: Signal<In, Bits<64>>,
    /// The tray holds a copy, up to the ledger's reply.
    pub has_copy: Signal<Out, bool>,
    /// That reply may come in the next cycle.
    pub waiting: Signal<Out, bool>,
    /// The cache would like the tray, has it, and needs it no longer.
    pub borrows: Signal<In, bool>,
    pub lent: Signal<Out, bool>,
    pub returns: Signal<In, bool>,
    step: Reg<Step>,
    /// The newest word has just come, and is no doorbell.
    fresh: Reg<bool>,
    /// Which of the last three words were whole, and in the present write. The latest is lowest.
    run: Reg<Bits<3>>,
    /// Cycles without a store.
    pause: Reg<Bits<4>>,
    /// The words before the newest are a copy that suits a send queue, or a receive queue.
    suits_send: Reg<bool>,
    suits_receive: Reg<bool>,
    queue: DataReg<Queue>,
    _contexts: u64,
}

impl Doorbell {
    pub fn new(params: &Params) -> Self {
        Self { _contexts: params.contexts as u64, ..Self::default() }
    }
}

/// Takes every store, after a wait that only the ledger bounds, and ignores all but doorbells.
/// A copy counts only if it makes sense and all of it came in the doorbell's write. So processes
/// that share a page cannot mix theirs, and none can send what another left in the tray.
///
/// Lends the tray between writes. A write that stalls half way does not hold up the cache, and may
/// lose its copy to it.
#[hdl]
impl Logic for Doorbell {
    fn update(&mut self) {
        dff_setup!(self, clock, step, fresh, run, pause, suits_send, suits_receive, queue);
        let step = self.step.q.val();
        let store = self.stores.data.val();
        let has_store = self.stores.valid.val();
        let page = store.offset.get_bits::<20>(12);
        let within = store.offset.get_bits::<12>(0);
        let whole = store.enables.all();
        let receive = within == descriptor::RECEIVE_DOORBELL;
        let is_bell = receive | (within == descriptor::SEND_DOORBELL);
        let exists = (store.bar == pci::DOORBELL_BAR) & (page < self._contexts);

        let run = self.run.q.val();
        let summary = Summary::from(self.newest.val());
        let is_message = summary.operation == descriptor::SEND_OR_RECEIVE;
        let is_write = summary.operation == descriptor::RDMA_WRITE;
        let is_read = summary.operation == descriptor::RDMA_READ;
        let length = summary.length.resize::<5>();
        let is_short = !(summary.length >> 5).any();
        let fits = (is_message & (length <= descriptor::INLINE_SEND_BYTES))
            | (is_write & (length <= descriptor::INLINE_WRITE_BYTES));
        let may_send =
            if summary.inline { is_short & fits } else { is_message | is_write | is_read };
        let needs_far = !is_message | (summary.inline & (length > WORD_BYTES));
        let is_complete = run.resize::<2>().all() & (run.get_bit(2) | !needs_far);
        if self.fresh.q.val() {
            self.suits_send.d.next = is_complete & may_send;
            self.suits_receive.d.next = is_complete & is_message & !summary.inline;
        }

        let reply = self.reply.val();
        let answered = (step == Step::Waiting) & reply.valid & (reply.action == Action::Ring);
        let borrows = self.borrows.val();
        let pause = self.pause.q.val();
        self.pause.d.next = if has_store { 0.into() } else { pause + 1 };
        self.fresh.d.next = (step == Step::Listening) & has_store & !is_bell;
        match step {
            Step::Listening => {
                let may_lend = if has_store { store.last } else { !run.get_bit(0) | pause.all() };
                self.queue.d.next = Queue { receive, vi: page.resize::<12>() };
                if has_store {
                    let goes_on = whole & !store.last & !is_bell;
                    self.run.d.next = if goes_on { (run << 1) | 1 } else { 0.into() };
                }
                if has_store & is_bell & whole & exists {
                    self.step.d.next = Step::Ringing;
                } else if borrows & may_lend {
                    self.step.d.next = Step::Lending;
                }
            }
            Step::Ringing => {
                if self.report.ready.val() {
                    self.step.d.next = Step::Waiting;
                }
            }
            Step::Waiting => {
                if answered {
                    self.step.d.next =
                        if reply.waits | borrows { Step::Lending } else { Step::Listening };
                }
            }
            Step::Lending => {
                self.run.d.next = 0.into();
                if self.returns.val() {
                    self.step.d.next = Step::Listening;
                }
            }
        }
        let is_spent = (step == Step::Listening) & !self.fresh.q.val() & !run.get_bit(0);
        if is_spent {
            self.suits_send.d.next = false;
            self.suits_receive.d.next = false;
        }

        let queue = self.queue.q.val();
        let suits =
            if queue.receive { self.suits_receive.q.val() } else { self.suits_send.q.val() };
        let has_copy = suits & Bell::from(self.newest.val()).with_copy;
        self.stores.ready.next = step == Step::Listening;
        self.shifts.next = self.fresh.q.val();
        self.has_copy.next = has_copy;
        self.waiting.next = (step == Step::Waiting) & !answered;
        self.lent.next = step == Step::Lending;
        self.report.valid.next = step == Step::Ringing;
        self.report.data.next =
            Event { queue, action: Action::Ring, descriptor: has_copy, ..Event::default() };
    }

    fn prove(&mut self) {
        let event = self.report.data.val();
        let own_page = event.queue.vi.resize::<32>() << 12;
        let bell = if event.queue.receive {
            own_page | descriptor::RECEIVE_DOORBELL
        } else {
            own_page | descriptor::SEND_DOORBELL
        };
        if self.report.valid.val() & !past(self.report.valid.val()) {
            let rung = past(store);
            let is_its_bell =
                (rung.bar == pci::DOORBELL_BAR) & (rung.offset == bell) & rung.enables.all();
            assert("rings_only_for_a_whole_doorbell", past(self.stores.fires()) & is_its_bell);
            assert("rings_only_for_a_context", event.queue.vi.resize::<13>() < self._contexts);
            cover("rings", true);
        }
        assert("lends_the_tray_between_stores", !(self.lent.val() & self.stores.ready.val()));
    }
}
