//! Works out the header of a turn's packet.

use scivia_hdl::prelude::*;
use scivia_spec::via::operation;

use super::cutter::Cut;
use super::records::Packet;
use super::tables::SendContext;
use crate::via::{Fault, Offset, Order, SendJob, Span};

record! {
    /// A job, and what the tables hold for it. The last three count only for a descriptor's turn.
    pub(super) struct Turn {
        job: SendJob,
        context: SendContext,
        /// What is left of the segment or answer.
        span: Span,
        order: Order,
        last: bool,
        fault: Fault,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Composer {
    pub clock: Signal<In, Domain>,
    pub turn: Signal<In, Turn>,
    pub cut: Signal<In, Cut>,
    /// At once: the packet asks to read.
    pub reads: Signal<Out, bool>,
    /// After a cycle: it has data in host memory.
    pub fetches: Signal<Out, bool>,
    /// After two, and a cycle after any cut. They hold only while `turn` does.
    pub packet: Signal<Out, Packet>,
    pub exhausts: Signal<Out, bool>,
    has_data: DataReg<bool>,
    ends_span: DataReg<bool>,
    ends_message: DataReg<bool>,
    has_immediate: DataReg<bool>,
    is_extended: DataReg<bool>,
}

/// A turn is a probe, a piece of an answer, a request to read a segment, or a piece of a message.
#[hdl]
impl Logic for Composer {
    fn update(&mut self) {
        dff_setup!(self, clock, has_data, ends_span, ends_message, has_immediate, is_extended);
        let turn = self.turn.val();
        let job = turn.job;
        let span = turn.span;
        let answers = job.queue.receive;
        let is_own = !answers & !job.probes;
        let own_operation = turn.order.operation.resize::<3>();
        let reads = is_own & (own_operation == operation::READ);
        let inline = is_own & turn.order.inline;
        let fetches = self.has_data.q.val();
        let exhausts = !fetches | self.cut.val().exhausts;
        let last = exhausts & (answers | (is_own & turn.last));
        let immediate = is_own & !reads & last & turn.order.immediate;
        let opens_write = is_own & !job.midway & (own_operation == operation::WRITE);
        let inline_bytes = if inline { span.length.resize::<5>() } else { 0.into() };
        self.has_data.d.next = !job.probes & !reads & !inline & span.length.any();
        self.ends_span.d.next = exhausts;
        self.ends_message.d.next = last;
        self.has_immediate.d.next = immediate;
        self.is_extended.d.next = reads | immediate | opens_write;

        let offset = Offset {
            vi: turn.context.peer.vi,
            connection: turn.context.peer.connection,
            sequence: job.sequence,
            abort: job.spoilt,
            first: !job.midway,
            last: self.ends_message.q.val(),
            immediate: self.has_immediate.q.val(),
            operation: if answers {
                operation::ANSWER.into()
            } else if job.probes {
                operation::PROBE.into()
            } else {
                own_operation
            },
            lane: if fetches { span.place.address.resize::<3>() } else { 0.into() },
            bytes: if fetches { self.cut.val().bytes } else { inline_bytes.resize::<9>() },
        };
        self.packet.next = Packet {
            queue: job.queue,
            peer: turn.context.peer.node,
            offset,
            extended: self.is_extended.q.val(),
            inline,
            fetched: fetches,
            ends: is_own & !reads & offset.last,
            early: is_own & !reads & job.early,
        };
        self.reads.next = reads;
        self.fetches.next = fetches;
        self.exhausts.next = self.ends_span.q.val();
    }
}
