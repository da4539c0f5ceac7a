//! The VIA engines that work for other nodes: receiving, and being written or asked to read.
//!
//! ```text
//! packet_buffer ─┬─ gate ─ scatter ── tlb       checks, then addresses
//!                └──────── mover ──── tlb       data
//!                          results              answers, once the data have left
//! ```

mod cutter;
mod gate;
mod inspector;
mod judge;
mod mover;
mod packet_buffer;
mod results;
mod scatter;
mod segment_buffer;
mod tables;

use scivia_hdl::prelude::*;
use scivia_spec::via::result;

use self::gate::Gate;
use self::mover::{Mover, Piece};
use self::packet_buffer::PacketBuffer;
use self::results::Results;
use self::scatter::Scatter;
use crate::Params;
use crate::link::Beat;
use crate::tlb::Access;
use crate::transport::ResponderClient;
use crate::via::{Arrival, ContextWrite, Event, Ordinal, Reply, SlotIndex, SlotWrite, Transfer};

/// How far the checks may run ahead of the data, in writes or packets.
const BACKLOG: usize = 4;

#[derive(LogicBlock, Default)]
pub(super) struct Target {
    pub clock: Signal<In, Domain>,
    pub lane: ResponderClient,

    pub writes: Source<Access>,
    pub checked: Sink<bool>,
    pub words: Source<Bits<64>>,
    pub written: Signal<In, bool>,

    pub claims: Source<Event>,
    pub settlements: Source<Event>,
    pub reply: Signal<In, Reply>,
    pub context_write: Signal<In, ContextWrite>,
    pub upcoming: Signal<In, SlotIndex>,
    pub slot_write: Signal<In, SlotWrite>,
    pub wanted: Signal<Out, Ordinal>,
    pub owed: Source<Transfer>,
    pub landings: Sink<Transfer>,
    pub arrivals: Source<Arrival>,
    pub announced: Signal<Out, bool>,

    /// A pulse for a packet that is taken, and one for a packet that is refused.
    pub counted: Signal<Out, Bits<2>>,
    pub occupied: Signal<Out, Bits<8>>,
    packet_buffer: PacketBuffer,
    gate: Gate,
    scatter: Scatter,
    mover: Mover,
    results: Results,
}

impl Target {
    pub fn new(params: &Params) -> Self {
        Self {
            packet_buffer: PacketBuffer::new(params),
            gate: Gate::new(params),
            scatter: Scatter::new(params),
            mover: Mover::new(),
            results: Results::new(),
            ..Self::default()
        }
    }
}

/// Writes packets to host memory in the order of their delivery, and gives each one result.
/// Packets of different VIs may interleave freely.
#[hdl]
impl Logic for Target {
    fn update(&mut self) {
        clock!(self, clock, packet_buffer, gate, scatter, mover, results);
        self.lane.room.next = self.packet_buffer.has_room.val();
        connect!(self.lane.delivery => self.packet_buffer.delivery);
        connect!(self.lane.delivery_data => self.packet_buffer.delivery_data);

        connect!(self.packet_buffer.headers => self.gate.headers);
        connect!(self.packet_buffer.extensions => self.gate.extensions);
        connect!(self.gate.report => self.claims);
        self.gate.reply.next = self.reply.val();
        self.gate.context_write.next = self.context_write.val();
        self.gate.verdict.next = self.scatter.verdict.val();

        connect!(self.gate.owed => self.owed);
        connect!(self.gate.arrivals => self.arrivals);
        self.announced.next = self.gate.announced.val();

        self.scatter.prepare.next = self.gate.prepare.val();
        self.scatter.index.next = self.upcoming.val();
        self.scatter.start.next = self.gate.start.val();
        self.scatter.job.next = self.gate.job.val();
        self.scatter.slot_write.next = self.slot_write.val();
        self.wanted.next = self.scatter.wanted.val();
        connect!(self.landings => self.scatter.landings);
        connect!(self.scatter.writes => self.writes);
        connect!(self.checked => self.scatter.checked);

        // A receipt follows its packet's pieces, and goes to the mover too, to end the packet.
        let receipt = self.gate.receipts.data.val();
        let closes = self.gate.receipts.valid.val();
        let mover_ready = self.mover.pieces.ready.val();
        let results_ready = self.results.receipts.ready.val();
        self.gate.receipts.ready.next = mover_ready & results_ready;
        self.scatter.pieces.ready.next = mover_ready;
        self.mover.pieces.valid.next =
            self.scatter.pieces.valid.val() | (closes & results_ready & receipt.has_data);
        self.mover.pieces.data.next =
            Piece { ends_packet: closes, ..self.scatter.pieces.data.val() };
        connect!(self.packet_buffer.words => self.mover.words);
        connect!(self.mover.data => self.words);

        self.results.receipts.valid.next = closes & mover_ready;
        self.results.receipts.data.next = receipt;
        self.results.asked.next = self.scatter.pieces.valid.val();
        self.results.written.next = self.written.val();
        connect!(self.packet_buffer.tickets => self.results.tickets);
        connect!(self.results.report => self.settlements);
        connect!(self.results.result => self.lane.result);
        self.lane.result_data.valid.next = false;
        self.lane.result_data.data.next = Beat::default();

        let answers = self.results.result.valid.val() & self.lane.result.ready.val();
        let taken = self.results.result.data.val().status == result::TAKEN;
        self.counted.next = concat::<2>((answers & !taken, answers & taken));
        self.occupied.next = concat::<4>((
            self.results.busy.val(),
            self.mover.busy.val(),
            self.gate.announced.val(),
            self.packet_buffer.headers.valid.val(),
        ))
        .resize::<8>();
    }
}
