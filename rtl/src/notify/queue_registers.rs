//! The registers and doorbells of the completion queues.

use scivia_hdl::prelude::*;
use scivia_spec::{pci, registers};

use super::records::{Progress, QueueCommand, QueueVerb, Ring};
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};
use crate::pci::ports::MmioWrite;

record! {
    struct Shape: Bits<32> = registers::queue_shape { entries: Bits<15>, tag: Bits<12> }
}

#[derive(LogicBlock, Default)]
pub(super) struct QueueRegisters {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub stores: Sink<MmioWrite>,
    pub commands: Source<QueueCommand>,
    /// The operands of `Open`.
    pub ring: Signal<Out, Ring>,
    pub doorbells: Source<Progress>,
    /// An entry is on its way to the host.
    pub writing: Signal<In, bool>,
    handle: Reg<Bits<32>>,
    shape: Reg<Shape>,
    commanding: Reg<bool>,
    /// The entry that was on its way at the last `Open` still is.
    lingers: Reg<bool>,
    shows_lingering: DataReg<bool>,
    rung: Reg<bool>,
    progress: DataReg<Progress>,
    _contexts: u64,
    _first_page: u64,
    _index_bits: u64,
    /// Every index below `_first_page` names a context, which spares the comparators.
    _is_dense: bool,
}

impl QueueRegisters {
    pub fn new(params: &Params) -> Self {
        let _first_page = params.contexts.next_power_of_two() as u64;
        Self {
            _contexts: params.contexts as u64,
            _first_page,
            _index_bits: _first_page.ilog2().into(),
            _is_dense: params.contexts.is_power_of_two(),
            ..Self::default()
        }
    }
}

/// Holds the bus until a command has run, and a store until the doorbell before it has been
/// counted. Neither waits for the host. Passes on nothing that names a missing queue.
#[hdl]
impl Logic for QueueRegisters {
    fn update(&mut self) {
        dff_setup!(self, clock, handle, shape, commanding, lingers, shows_lingering);
        dff_setup!(self, clock, rung, progress);
        let access = self.access.val();
        let command = QueueCommand::from(access.value);
        let exists = if self._is_dense {
            !((command.queue | command.vi).resize::<13>() >> self._index_bits).any()
        } else {
            (command.queue.resize::<13>() < self._contexts)
                & (command.vi.resize::<13>() < self._contexts)
        };
        let busy = self.commanding.q.val();
        self.commanding.d.next = busy & !self.commands.ready.val();
        if access.writes {
            match access.offset.to_u64() {
                registers::QUEUE_RING => self.handle.d.next = access.value,
                registers::QUEUE_SHAPE => self.shape.d.next = access.value.into(),
                registers::QUEUE_COMMAND => self.commanding.d.next = exists,
                _ => {}
            }
        }
        self.commands.valid.next = busy;
        self.commands.data.next = command;
        let shape = self.shape.q.val();
        self.ring.next =
            Ring { handle: self.handle.q.val(), tag: shape.tag, entries: shape.entries };

        let opens = busy & (command.command == QueueVerb::Open);
        self.lingers.d.next = (self.lingers.q.val() | opens) & self.writing.val();
        self.shows_lingering.d.next =
            (access.offset == registers::QUEUE_STATUS) & self.lingers.q.val();
        self.reply.next =
            RegisterReply { busy, value: self.shows_lingering.q.val().resize::<32>() };

        let store = self.stores.data.val();
        let page = store.offset.get_bits::<14>(12);
        let queue = page & (self._first_page - 1);
        let is_queue =
            ((page ^ queue) == self._first_page) & (self._is_dense | (queue < self._contexts));
        let is_count = !store.offset.get_bits::<12>(0).any() & store.enables.get_bits::<4>(0).all();
        let rung = self.rung.q.val();
        self.stores.ready.next = !rung;
        self.doorbells.valid.next = rung;
        self.doorbells.data.next = self.progress.q.val();
        if rung {
            self.rung.d.next = !self.doorbells.ready.val();
        } else {
            self.rung.d.next =
                self.stores.valid.val() & (store.bar == pci::DOORBELL_BAR) & is_queue & is_count;
            self.progress.d.next =
                Progress { queue: queue.resize::<12>(), taken: store.data.resize::<16>() };
        }
    }

    fn prove(&mut self) {
        let ring = self.ring.val();
        let sets_ring = access.writes & (access.offset == registers::QUEUE_RING);
        let sets_shape = access.writes & (access.offset == registers::QUEUE_SHAPE);
        let shown = Shape { entries: ring.entries, tag: ring.tag };
        assert(
            "keeps_the_last_ring",
            ring.handle == past(if sets_ring { access.value } else { ring.handle }),
        );
        assert(
            "keeps_the_last_shape",
            shown == past(if sets_shape { Shape::from(access.value) } else { shown }),
        );
        assert("holds_a_doorbell", self.doorbells.is_steady());
        if self.doorbells.valid.val() & past(self.stores.ready.val()) {
            let progress = self.doorbells.data.val();
            let own_page = progress.queue.resize::<14>() + self._first_page;
            assert(
                "rings_the_queue_of_its_page",
                past(self.stores.valid.val()) & (own_page == past(page)),
            );
            assert("passes_the_count", progress.taken == past(store.data.resize::<16>()));
            cover("rings", true);
        }
    }
}
