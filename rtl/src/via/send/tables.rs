//! What the sending side remembers of each VI.

use scivia_hdl::prelude::*;
use scivia_spec::descriptor;

use crate::Params;
use crate::via::{ContextWrite, Fault, Order, Peer, Place, Queue, SIDE_SLOT_BITS, SLOTS, Segment};
use crate::via::{SendJob, SlotWrite, Span, Tag, Transfer, context_table};

record! {
    pub(super) struct SendContext { tag: Tag, peer: Peer }

    /// `needs_care` if its descriptor may have to wait or fail before it is sent.
    pub(super) struct SendSegment { segment: Segment, needs_care: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct SendTables {
    pub clock: Signal<In, Domain>,
    pub context_write: Signal<In, ContextWrite>,
    pub slot_write: Signal<In, SlotWrite>,
    pub owed: Sink<Transfer>,
    pub job: Signal<In, SendJob>,
    /// Reads the job's entries. The outputs come straight from the RAMs, a cycle later.
    pub look_up: Signal<In, bool>,
    pub context: Signal<Out, SendContext>,
    pub order: Signal<Out, Order>,
    pub segment: Signal<Out, SendSegment>,
    /// What is left to send of the job's segment or answer.
    pub span: Signal<Out, Span>,
    /// Keeps `rest`, but for its handle, which has not changed.
    pub save: Signal<In, bool>,
    pub rest: Signal<In, Span>,
    contexts: Ram<SendContext, 12>,
    orders: Ram<Order, SIDE_SLOT_BITS>,
    segments: Ram<SendSegment, SIDE_SLOT_BITS>,
    owed_handles: Ram<Bits<32>, 12>,
    addresses: Ram<Bits<32>, 13>,
    lengths: Ram<Bits<32>, 13>,
}

impl SendTables {
    pub fn new(params: &Params) -> Self {
        Self {
            contexts: context_table(params),
            orders: Ram::new(SLOTS * params.contexts),
            segments: Ram::new(SLOTS * params.contexts),
            owed_handles: context_table(params),
            addresses: Ram::new(2 * params.contexts),
            lengths: Ram::new(2 * params.contexts),
            ..Self::default()
        }
    }
}

/// Holds each VI's peer and fetched send descriptors, and each queue's place in what it is sending.
#[hdl]
impl Logic for SendTables {
    fn update(&mut self) {
        clock!(self, clock, contexts, orders, segments, owed_handles, addresses, lengths);
        let job = self.job.val();
        let look_up = self.look_up.val();

        let context = self.context_write.val();
        self.contexts.write_enable.next = context.connects;
        self.contexts.write_address.next = context.vi;
        self.contexts.write_data.next = SendContext { tag: context.tag, peer: context.peer };
        self.contexts.read_enable.next = look_up;
        self.contexts.read_address.next = job.queue.vi;
        self.context.next = self.contexts.read_data.val();

        let write = self.slot_write.val();
        let loads = write.enable & !write.slot.queue.receive;
        let loaded = concat::<SIDE_SLOT_BITS>((write.slot.queue.vi, write.slot.index));
        let slot = concat::<SIDE_SLOT_BITS>((job.queue.vi, job.index));
        self.orders.write_enable.next = loads & write.first;
        self.orders.write_address.next = loaded;
        self.orders.write_data.next = write.order;
        self.orders.read_enable.next = look_up;
        self.orders.read_address.next = slot;
        self.order.next = self.orders.read_data.val();

        let may_wait = write.order.fence | (write.order.operation == descriptor::RDMA_READ);
        let needs_care = (write.first & may_wait) | (write.segment.fault != Fault::None);
        self.segments.write_enable.next = loads;
        self.segments.write_address.next = loaded;
        self.segments.write_data.next = SendSegment { segment: write.segment, needs_care };
        self.segments.read_enable.next = look_up;
        self.segments.read_address.next = slot;
        self.segment.next = self.segments.read_data.val();

        let save = self.save.val();
        let owed = self.owed.data.val();
        let owes = self.owed.valid.val();
        let debtor = Queue { receive: true, vi: owed.vi };
        let queue = if save { job.queue } else { debtor };
        let span = if save { self.rest.val() } else { owed.span };
        self.owed.ready.next = !save;
        self.owed_handles.write_enable.next = owes & owed.first;
        self.owed_handles.write_address.next = owed.vi;
        self.owed_handles.write_data.next = owed.span.place.handle;
        self.owed_handles.read_enable.next = look_up;
        self.owed_handles.read_address.next = job.queue.vi;
        self.addresses.write_enable.next = save | (owes & owed.first);
        self.addresses.write_address.next = queue.resize::<13>();
        self.addresses.write_data.next = span.place.address;
        self.addresses.read_enable.next = look_up;
        self.addresses.read_address.next = job.queue.resize::<13>();
        self.lengths.write_enable.next = save | owes;
        self.lengths.write_address.next = queue.resize::<13>();
        self.lengths.write_data.next = span.length;
        self.lengths.read_enable.next = look_up;
        self.lengths.read_address.next = job.queue.resize::<13>();

        let whole = self.segments.read_data.val().segment.span;
        self.span.next = Span {
            place: Place {
                address: if job.partway {
                    self.addresses.read_data.val()
                } else {
                    whole.place.address
                },
                handle: if job.queue.receive {
                    self.owed_handles.read_data.val()
                } else {
                    whole.place.handle
                },
            },
            length: if job.partway { self.lengths.read_data.val() } else { whole.length },
        };
    }
}
