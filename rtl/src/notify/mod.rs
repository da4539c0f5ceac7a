//! Tells the host what has happened: completion queues, events, datagrams and interrupts.
//!
//! ```text
//! via ─ queue_keeper ─ entry_writer ─ tlb
//!            └──────────────┴─ event_queue ─ interrupt
//! transport ─ outbox, inbox ───────┤
//! fabric ─ link_watcher ───────────┘
//! ```

mod entry_writer;
mod errand_watcher;
mod event_queue;
mod inbox;
mod link_watcher;
mod outbox;
pub mod ports;
mod queue_keeper;
mod queue_registers;
mod queue_table;
mod records;

use scivia_hdl::prelude::*;

use self::entry_writer::EntryWriter;
use self::errand_watcher::ErrandWatcher;
use self::event_queue::EventQueue;
use self::inbox::Inbox;
use self::link_watcher::LinkWatcher;
use self::outbox::Outbox;
use self::ports::{Broke, Completed};
use self::queue_keeper::QueueKeeper;
use self::queue_registers::QueueRegisters;
use self::records::{Event, EventKind};
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};
use crate::pci::ports::MmioWrite;
use crate::tlb::Access;
use crate::transport::{RequesterClient, ResponderClient};

#[derive(LogicBlock, Default)]
pub(crate) struct Notify {
    pub clock: Signal<In, Domain>,
    pub register_access: Signal<In, RegisterAccess>,
    pub register_reply: Signal<Out, RegisterReply>,
    pub stores: Sink<MmioWrite>,
    pub completed: Sink<Completed>,
    pub broke: Sink<Broke>,
    /// Ignored on a plain ring.
    pub usable_links: Signal<In, Bits<3>>,
    /// Likewise.
    pub errand_arrived: Signal<In, bool>,
    pub interrupt: Signal<Out, bool>,

    pub writes: Source<Access>,
    pub checked: Sink<bool>,
    pub words: Source<Bits<64>>,
    pub written: Signal<In, bool>,

    pub awake: Signal<In, bool>,
    pub requester: RequesterClient,
    pub responder: ResponderClient,
    /// A bit for each of `scivia_spec::notify::QUEUES`.
    pub occupied: Signal<Out, Bits<8>>,
    registers: QueueRegisters,
    keeper: QueueKeeper,
    writer: EntryWriter,
    events: EventQueue,
    outbox: Outbox,
    inbox: Inbox,
    link_watcher: Vec<LinkWatcher>,
    errand_watcher: Vec<ErrandWatcher>,
}

impl Notify {
    pub fn new(params: &Params) -> Self {
        let has_fabric = !params.topology.is_plain_ring();
        Self {
            registers: QueueRegisters::new(params),
            keeper: QueueKeeper::new(params),
            writer: EntryWriter::new(params),
            events: EventQueue::new(params),
            inbox: Inbox::new(),
            link_watcher: Vec::from_iter(has_fabric.then(LinkWatcher::default)),
            errand_watcher: Vec::from_iter(has_fabric.then(ErrandWatcher::default)),
            ..Self::default()
        }
    }
}

/// An entry follows the Status that it names, and an event the entry or Status that it tells of.
#[hdl]
impl Logic for Notify {
    fn update(&mut self) {
        clock!(self, clock, registers, keeper, writer, events, outbox, inbox);
        let access = self.register_access.val();
        self.registers.access.next = access;
        self.events.access.next = access;
        self.outbox.access.next = access;
        self.inbox.access.next = access;
        let queues = self.registers.reply.val();
        let events = self.events.reply.val();
        let outbox = self.outbox.reply.val();
        let inbox = self.inbox.reply.val();
        self.register_reply.next = RegisterReply {
            busy: queues.busy | events.busy | outbox.busy | inbox.busy,
            value: queues.value | events.value | outbox.value | inbox.value,
        };

        let writing = !self.writer.postings.ready.val();
        connect!(self.stores => self.registers.stores);
        self.registers.writing.next = writing;
        connect!(self.registers.commands => self.keeper.commands);
        connect!(self.registers.doorbells => self.keeper.doorbells);
        connect!(self.completed => self.keeper.completed);
        self.keeper.ring.next = self.registers.ring.val();
        connect!(self.keeper.postings => self.writer.postings);
        self.writer.arms.next = self.keeper.arms.val();
        self.writer.opens.next = self.keeper.opens.val();
        connect!(self.writer.writes => self.writes);
        connect!(self.checked => self.writer.checked);
        connect!(self.writer.words => self.words);
        self.writer.written.next = self.written.val();

        self.outbox.awake.next = self.awake.val();
        RequesterClient::link(&mut self.requester, &mut self.outbox.lane);
        ResponderClient::link(&mut self.responder, &mut self.inbox.lane);

        let broke = self.broke.data.val();
        self.events.urgent.next = self.keeper.event.val();
        connect!(self.outbox.events => self.events.events[0]);
        connect!(self.writer.events => self.events.events[1]);
        self.events.events[2].valid.next = self.broke.valid.val();
        self.events.events[2].data.next =
            Event { kind: EventKind::Broke, detail: broke.fault, index: broke.vi };
        self.broke.ready.next = self.events.events[2].ready.val();
        self.events.events[3].valid.next = false;
        self.events.events[3].data.next = Event::default();
        for i in 0..self.link_watcher.len() {
            self.link_watcher[i].clock.next = self.clock.val();
            self.link_watcher[i].usable.next = self.usable_links.val();
            self.link_watcher[i].awake.next = self.awake.val();
            connect!(self.link_watcher[i].events => self.events.events[3]);
        }
        self.events.events[4].valid.next = false;
        self.events.events[4].data.next = Event::default();
        for i in 0..self.errand_watcher.len() {
            self.errand_watcher[i].clock.next = self.clock.val();
            self.errand_watcher[i].arrived.next = self.errand_arrived.val();
            connect!(self.errand_watcher[i].events => self.events.events[4]);
        }
        self.events.datagram_waits.next = self.inbox.waits.val();
        self.interrupt.next = self.events.interrupt.val();

        self.occupied.next = concat::<4>((
            self.inbox.busy.val(),
            self.outbox.busy.val(),
            self.events.busy.val(),
            writing | self.completed.valid.val() | self.registers.doorbells.valid.val(),
        ))
        .resize::<8>();
    }
}
