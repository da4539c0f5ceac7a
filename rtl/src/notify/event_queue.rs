//! Holds events until the driver reads them, and asks for interrupts.

use scivia_hdl::prelude::*;
use scivia_spec::{notify, registers};

use super::records::{Event, EventKind};
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};

const SOURCES: usize = 5;

record! {
    struct EventRegister: Bits<32> = registers::event {
        more: bool,
        datagram: bool,
        kind: EventKind,
        detail: Bits<5>,
        index: Bits<12>,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct EventQueue {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    /// Counts unless its kind is `None`, and goes before the others, of which a lower goes first.
    pub urgent: Signal<In, Event>,
    pub events: [Sink<Event>; SOURCES],
    pub datagram_waits: Signal<In, bool>,
    pub interrupt: Signal<Out, bool>,
    /// An event or an interrupt is still on its way.
    pub busy: Signal<Out, bool>,
    outranked: Signal<Local, Bits<{ SOURCES + 1 }>>,
    picked: Reg<Event>,
    queue: BlockFifo<Event>,
    lost: Reg<bool>,
    /// The two cycles of a read: it takes an event, and then sees whether more wait.
    taking: Reg<bool>,
    looking: Reg<bool>,
    shown: Reg<EventRegister>,
    /// The driver has seen that nothing waits.
    listening: Reg<bool>,
    interrupts: Reg<bool>,
}

impl EventQueue {
    pub fn new(params: &Params) -> Self {
        Self {
            queue: BlockFifo::new(notify::event_depth(params.contexts)),
            listening: Reg::new(true),
            ..Self::default()
        }
    }
}

/// Takes an event a cycle, and never waits for the driver: what does not fit is dropped, and one
/// `Lost` follows the rest. Interrupts once, and again only after a read has found nothing more.
#[hdl]
impl Logic for EventQueue {
    fn update(&mut self) {
        dff_setup!(self, clock, picked, lost, taking, looking, shown, listening, interrupts);
        clock!(self, clock, queue);
        self.outranked.next =
            (self.urgent.val().kind != EventKind::None).resize::<{ SOURCES + 1 }>();
        for i in 0..SOURCES {
            self.outranked.next =
                self.outranked.val().replace_bit(i + 1, self.events[i].valid.val());
        }
        self.picked.d.next = self.urgent.val();
        for i in 0..SOURCES {
            let has_turn = !(self.outranked.val() << (SOURCES - i) as u64).any();
            self.events[i].ready.next = has_turn;
            if has_turn & self.events[i].valid.val() {
                self.picked.d.next = self.events[i].data.val();
            }
        }
        let adds = self.picked.q.val().kind != EventKind::None;
        self.queue.push.valid.next = adds;
        self.queue.push.data.next = self.picked.q.val();

        let access = self.access.val();
        let lost = self.lost.q.val();
        let has_event = self.queue.pop.valid.val();
        let oldest = self.queue.pop.data.val();
        let takes = self.taking.q.val();
        let looks = self.looking.q.val();
        let waits = has_event | lost | self.datagram_waits.val();
        self.queue.pop.ready.next = takes;
        self.taking.d.next = access.reads & (access.offset == registers::EVENT);
        self.looking.d.next = takes;
        self.lost.d.next = (lost & !(takes & !has_event)) | (adds & !self.queue.push.ready.val());
        self.interrupts.d.next = self.listening.q.val() & waits;
        self.listening.d.next = (self.listening.q.val() | looks) & !waits;
        if looks {
            self.shown.d.next.more = has_event | lost;
            self.shown.d.next.datagram = self.datagram_waits.val();
        } else {
            self.shown.d.next = EventRegister::default();
            if takes & has_event {
                self.shown.d.next.kind = oldest.kind;
                self.shown.d.next.detail = oldest.detail;
                self.shown.d.next.index = oldest.index;
            } else if takes & lost {
                self.shown.d.next.kind = EventKind::Lost;
            }
        }
        self.reply.next = RegisterReply { busy: takes | looks, value: self.shown.q.val().into() };
        self.interrupt.next = self.interrupts.q.val();
        let arrives = self.listening.q.val() & (waits | self.queue.backed_up.val());
        self.busy.next = adds | arrives | self.interrupts.q.val();
    }

    fn prove(&mut self) {
        let is_queued = self.queue.push.valid.val();
        for i in 0..SOURCES {
            if past(self.events[i].fires()) {
                assert(
                    "queues_each_event_that_it_takes",
                    self.queue.push.data.val() == past(self.events[i].data.val()),
                );
            }
        }
        if past(self.urgent.val().kind != EventKind::None) {
            assert(
                "queues_an_urgent_event",
                is_queued & (self.queue.push.data.val() == past(self.urgent.val())),
            );
            cover("takes_an_urgent_event", true);
        }
        assert("remembers_a_loss", !past(is_queued & !self.queue.push.ready.val()) | lost);
        assert("listens_only_when_all_is_told", !(self.listening.q.val() & past(has_event | lost)));
        assert("interrupts_once", !(self.interrupt.val() & past(self.interrupt.val())));
    }
}
