//! Checks a packet against itself and against its context.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command::DATA_SIZES;
use scivia_spec::via::operation;

use super::packet_buffer::Header;
use crate::Params;
use crate::via::{ContextWrite, Fault, Tag, context_table};

record! {
    struct TargetContext { tag: Tag, node: Bits<16>, connection: Bits<12> }

    struct Permits { write: bool, read: bool }

    /// All but `well_formed` are meaningless unless the context is connected.
    pub(super) struct Findings {
        /// It is a VIA packet that holds the bytes that it claims.
        well_formed: bool,
        /// It comes from the context's peer, on this connection.
        from_peer: bool,
        /// Its sender gave up, or it asks for what the VI does not allow.
        objection: Fault,
        tag: Tag,
        sends: bool,
        writes: bool,
        reads: bool,
        probes: bool,
        needs_receive: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Inspector {
    pub clock: Signal<In, Domain>,
    pub context_write: Signal<In, ContextWrite>,
    pub header: Signal<In, Header>,
    /// After three cycles; the kind of packet after one.
    pub findings: Signal<Out, Findings>,
    contexts: Ram<TargetContext, 12>,
    permits: LutRam<Permits, 12>,
    context: DataReg<TargetContext>,
    permitted: DataReg<Permits>,
    span: DataReg<Bits<10>>,
    capacity: DataReg<Bits<10>>,
    found: DataReg<Findings>,
}

impl Inspector {
    pub fn new(params: &Params) -> Self {
        Self {
            contexts: context_table(params),
            permits: LutRam::new(params.contexts),
            ..Self::default()
        }
    }
}

/// Follows a steady header, and the context too if that changes meanwhile.
#[hdl]
impl Logic for Inspector {
    fn update(&mut self) {
        dff_setup!(self, clock, context, permitted, span, capacity, found);
        clock!(self, clock, contexts, permits);
        let header = self.header.val();
        let offset = header.offset;
        let write = self.context_write.val();
        self.contexts.write_enable.next = write.connects;
        self.contexts.write_address.next = write.vi;
        self.contexts.write_data.next = TargetContext {
            tag: write.tag,
            node: write.peer.node,
            connection: write.peer.connection,
        };
        self.contexts.read_enable.next = true;
        self.contexts.read_address.next = header.queue.vi;
        self.context.d.next = self.contexts.read_data.val();
        self.permits.write_enable.next = write.permits;
        self.permits.write_address.next = write.vi;
        self.permits.write_data.next = Permits { write: write.rdma_write, read: write.rdma_read };
        self.permits.read_address.next = header.queue.vi;
        self.permitted.d.next = self.permits.read_data.val();

        let lane: Bits<10> = if offset.bytes.any() { offset.lane.resize::<10>() } else { 0.into() };
        self.span.d.next = offset.bytes.resize::<10>() + lane;
        self.capacity.d.next = match header.size.index() {
            0 => 0.into(),
            1 => (DATA_SIZES[1] as u64).into(),
            2 => (DATA_SIZES[2] as u64).into(),
            _ => (DATA_SIZES[3] as u64).into(),
        };

        let sends = offset.operation == operation::SEND;
        let writes = offset.operation == operation::WRITE;
        let reads = offset.operation == operation::READ;
        let may_extend = offset.last & (sends | writes);
        let is_known = header.is_message
            & (offset.operation <= operation::REFUSAL)
            & (may_extend | !offset.immediate)
            & (header.extended == (reads | offset.immediate | (writes & offset.first)));
        let context = self.context.q.val();
        let permitted = self.permitted.q.val();
        self.found.d.next = Findings {
            well_formed: is_known & (self.span.q.val() <= self.capacity.q.val()),
            from_peer: (context.node == header.source) & (context.connection == offset.connection),
            objection: if offset.operation == operation::REFUSAL {
                Fault::RemoteProtection
            } else if offset.abort {
                Fault::Partial
            } else if writes & !permitted.write {
                Fault::WriteRefused
            } else if reads & !permitted.read {
                Fault::ReadRefused
            } else {
                Fault::None
            },
            tag: context.tag,
            sends,
            writes,
            reads,
            probes: offset.operation == operation::PROBE,
            needs_receive: sends | offset.immediate,
        };
        self.findings.next = self.found.q.val();
    }

    fn prove(&mut self) {
        let findings = self.findings.val();
        if past(past(true)) & (past(past(header)) == past(header)) & findings.well_formed {
            let checked = past(header);
            let end = checked.offset.bytes.index() + checked.offset.lane.index();
            let is_short = (checked.size == 1) & (end <= DATA_SIZES[1]);
            let is_medium = (checked.size == 2) & (end <= DATA_SIZES[2]);
            let is_long = (checked.size == 3) & (end <= DATA_SIZES[3]);
            let fits = !checked.offset.bytes.any() | is_short | is_medium | is_long;
            assert("passes_only_bytes_that_the_packet_holds", fits & checked.is_message);
            cover("passes_a_long_packet", is_long);
        }
    }
}
