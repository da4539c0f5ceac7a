//! The queue of requests, or of responses, that this node puts on the ring.

mod arbiter;
mod loader;
mod reader;
mod seniority;
mod slot;
mod slot_table;

use scivia_hdl::prelude::*;

use super::packet_length::PacketLength;
use super::ports::{Beat, Echo, Header, Reply};
use crate::Params;
pub(super) use arbiter::OutputArbiter;
use loader::Loader;
use reader::Reader;
use slot::{Ids, OutputEvents, Surroundings};
use slot_table::SlotTable;

/// Words of RAM for each slot, so that an address is a slot's number and a word's index.
const SLOT_WORDS: usize = 64;

#[derive(LogicBlock, Default)]
pub(super) struct OutputQueue {
    pub clock: Signal<In, Domain>,
    pub packets: Sink<Beat>,
    /// With a header: the other words follow without a gap.
    pub steady: Signal<In, bool>,
    /// With a header: the packet's source is this node's host.
    pub own: Signal<In, bool>,
    pub words: Source<Beat>,
    pub coming: Signal<Out, bool>,
    /// The word at the receive pins, and whether it would answer this queue if it were an echo.
    pub echo: Signal<In, Echo>,
    pub echo_for_queue: Signal<In, bool>,
    /// A cycle later: a slot awaits that echo.
    pub claims: Signal<Out, bool>,
    /// Another cycle later: whether it was one, and what it says.
    pub reply: Signal<In, Reply>,
    pub up: Signal<In, bool>,
    pub new_lap: Signal<In, bool>,
    pub age_tick: Signal<In, bool>,
    pub occupied: Signal<Out, bool>,
    pub events: Signal<Out, OutputEvents>,
    pub loader: Loader,
    length: PacketLength,
    slots: SlotTable,
    store: Ram<Bits<64>, 10>,
    pub reader: Reader,
    _id_mask: u64,
}

impl OutputQueue {
    pub(super) fn new(params: &Params) -> Self {
        let slots = params.output_slots;
        // A crossbar drops packets for ids that are no node's. On a plain ring any id may come.
        let ids = if params.forwards() { params.nodes.next_power_of_two() } else { 1 << 16 };
        Self {
            loader: Loader::new(slots),
            slots: SlotTable::new(params),
            store: Ram::new(slots * SLOT_WORDS),
            reader: Reader::new(slots),
            _id_mask: ids as u64 - 1,
            ..Self::default()
        }
    }
}

/// Keeps each packet until a target has taken it or it is given up, and sends it as often as that
/// takes. Packets for one target arrive in order; a busy target delays only its own.
#[hdl]
impl Logic for OutputQueue {
    fn update(&mut self) {
        clock!(self, clock, loader, slots, store, reader);
        let header = Header::from(self.packets.data.val().data);
        connect!(self.packets => self.loader.packets);
        self.loader.steady.next = self.steady.val();
        self.loader.free.next = self.slots.free.val();
        self.store.write_enable.next = self.loader.write_enable.val();
        self.store.write_address.next = self.loader.write_address.val();
        self.store.write_data.next = self.loader.write_data.val();

        let echo = self.echo.val();
        let id_mask = bits::<16>(self._id_mask);
        let may_cut = self.steady.val() & self.slots.quiet.val();
        self.length.command.next = header.command;
        self.length.extended.next = header.extended;
        self.slots.around.next = Surroundings {
            header: Ids {
                target: header.target & id_mask,
                source: header.source & id_mask,
                foreign: ((header.target | header.source) & !id_mask).any(),
                transaction: header.transaction,
            },
            own: self.own.val(),
            last_index: self.length.last_index.val(),
            echo: Ids {
                target: echo.source & id_mask,
                source: echo.target & id_mask,
                foreign: ((echo.target | echo.source) & !id_mask).any(),
                transaction: echo.transaction,
            },
            echo_for_queue: self.echo_for_queue.val(),
            reply: self.reply.val(),
            may_cut,
            misses: self.reader.misses.val(),
            up: self.up.val(),
            new_lap: self.new_lap.val(),
            age_tick: self.age_tick.val(),
        };
        self.slots.opens.next = self.loader.opens.val();
        self.slots.opened_slot.next = self.loader.slot.val();
        self.slots.reader_free.next = self.reader.free.val();
        self.slots.finishes.next = self.reader.finishes.val();
        self.slots.finished_slot.next = self.reader.finished_slot.val();
        self.claims.next = self.slots.claims.val();
        self.occupied.next = self.slots.busy.val();
        self.events.next = self.slots.events.val();

        self.reader.has_job.next = self.slots.has_job.val();
        self.reader.job.next = self.slots.job.val();
        self.reader.job_slot.next = self.slots.job_slot.val();
        self.reader.doomed.next = self.slots.doomed.val();
        self.reader.loading.next = self.loader.loading.val();
        self.reader.loading_slot.next = self.loader.slot.val();
        self.reader.cuts.next = self.loader.opens.val() & may_cut;
        self.reader.loads_last.next = self.packets.data.val().last;
        self.reader.loaded.next = self.loader.write_data.val();
        self.store.read_enable.next = self.reader.read_enable.val();
        self.store.read_address.next = self.reader.read_address.val();
        self.reader.read_data.next = self.store.read_data.val();
        connect!(self.reader.words => self.words);
        self.coming.next = self.reader.coming.val();
    }

    fn prove(&mut self) {
        let sending = self.slots.sending.val();
        let eligible = self.slots.eligible_set.val();
        let loading_slot = bits::<16>(1) << self.loader.slot.val();
        let in_packet = self.loader.in_packet.q.val();
        assert("reads_only_slots_that_send", !(self.reader.held.val() & !sending).any());
        assert(
            "takes_each_job_once",
            !(eligible & !self.slots.waiting.val() & !(sending & self.reader.begun.val())).any(),
        );
        assert(
            "cuts_only_while_idle",
            !self.slots.quiet.val() | (!eligible.any() & (in_packet | !sending.any())),
        );
        if self.packets.ready.val() & !in_packet {
            assert("loads_a_free_slot", (self.slots.free.val() & loading_slot).any());
        }
        if self.reader.cutting.q.val() & !self.words.data.val().last {
            assert(
                "cuts_a_word_behind",
                self.loader.steady_index.val() == self.reader.given.index.q.val() + 1,
            );
        }
    }
}
