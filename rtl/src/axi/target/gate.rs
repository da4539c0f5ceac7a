//! Judges each request against the exports, and works out its transfer.

use scivia_hdl::prelude::*;
use scivia_spec::axi::{Export, MAX_RANGES};
use scivia_spec::export::status;

use super::monitors::BurstShape;
use super::records::{Extent, Job, Pending, Transfer};
use crate::axi::address_range::AddressRange;
use crate::export::{LockCommand, RequestDecoder, Shape};
use crate::transport::{Delivery, Ticket};

#[derive(LogicBlock, Default)]
pub(super) struct AxiGate {
    pub clock: Signal<In, Domain>,
    /// At most one of the two.
    pub takes_store: Signal<In, bool>,
    pub takes_load: Signal<In, bool>,
    pub delivery: Signal<In, Delivery>,
    /// `pending` is a request of that lane, allowed or not.
    pub gives_store: Signal<Out, bool>,
    pub gives_load: Signal<Out, bool>,
    pub pending: Signal<Out, Pending>,
    /// `job` has a payload, allowed or not.
    pub gives_payload: Signal<Out, bool>,
    /// `job` is a load or a lock that is allowed.
    pub gives_read: Signal<Out, bool>,
    pub job: Signal<Out, Job>,
    pub counted: Signal<Out, Bits<4>>,
    decoder: RequestDecoder,
    ranges: Vec<AddressRange>,
    holders: Signal<Local, Bits<MAX_RANGES>>,
    has_store: Reg<bool>,
    has_load: Reg<bool>,
    shape: DataReg<Shape>,
    /// The aligned 256 bytes that hold all of the request.
    block: DataReg<Bits<40>>,
    lock: DataReg<Bits<3>>,
    ticket: DataReg<Ticket>,
    /// A bit for each export, set if it holds the block.
    held_by: DataReg<Bits<MAX_RANGES>>,
    pulses: Reg<Bits<4>>,
    burst: Ghost<BurstShape>,
    _writable: u64,
}

impl AxiGate {
    pub fn new(exports: &[Export]) -> Self {
        let range = |(index, export): (usize, &Export)| {
            AddressRange::new(format!("export_range{index}"), export.base, export.size)
        };
        let writable = exports.iter().enumerate().filter(|(_, export)| export.is_writable);
        Self {
            ranges: exports.iter().enumerate().map(range).collect(),
            held_by: DataReg::default().narrow(exports.len()),
            _writable: writable.map(|(index, _)| 1 << index).sum(),
            ..Self::default()
        }
    }
}

/// Gives its verdict in the cycle after a delivery. A transfer is the smallest naturally aligned
/// one that covers the request's bytes. It lies in one aligned block of 256, and so in one export.
#[hdl]
impl Logic for AxiGate {
    fn update(&mut self) {
        dff_setup!(self, clock, has_store, has_load, shape, block, lock, ticket, held_by, pulses);
        let delivery = self.delivery.val();
        self.decoder.command.next = delivery.command;
        self.decoder.extended.next = delivery.extended;
        self.decoder.offset.next = delivery.offset.resize::<8>();
        self.decoder.on_store_lane.next = self.takes_store.val();
        self.holders.next = 0.into();
        for i in 0..self.ranges.len() {
            self.ranges[i].address.next = delivery.offset.resize::<64>();
            self.holders.next = self.holders.val().replace_bit(i, self.ranges[i].holds.val());
        }
        self.has_store.d.next = self.takes_store.val();
        self.has_load.d.next = self.takes_load.val();
        self.shape.d.next = self.decoder.shape.val();
        self.block.d.next = delivery.offset.get_bits::<40>(8);
        self.lock.d.next = LockCommand::from(delivery.command.resize::<4>()).lock;
        self.ticket.d.next = delivery.ticket;
        self.held_by.d.next = self.holders.val();

        let shape = self.shape.q.val();
        let is_exported = self.held_by.q.val().any();
        let is_permitted = !shape.writes | (self.held_by.q.val() & self._writable).any();
        let is_allowed = shape.supported & is_exported & is_permitted;
        let is_lock = shape.reads & shape.writes;
        // The highest bit in which the ends differ gives the size.
        let span = shape.first ^ shape.last;
        let over_four = span.get_bits::<2>(2).any();
        let over_two = over_four | span.get_bit(1);
        let over_one = over_two | span.get_bit(0);
        let start = shape.first & !concat::<3>((over_four, over_two, over_one)).resize::<8>();
        let extent = Extent {
            starts_late: shape.first.get_bit(3) & !is_lock,
            first: shape.first.resize::<3>(),
            last: shape.last.resize::<3>(),
        };
        self.job.next = Job {
            is_allowed,
            is_lock,
            lock: self.lock.q.val(),
            extent,
            transfer: Transfer {
                size: concat::<2>((over_two, over_four | (over_one & !over_two))),
                length: span.get_bits::<5>(3),
                address: concat::<48>((self.block.q.val(), start)),
            },
        };
        self.pending.next = Pending {
            status: if !shape.supported {
                bits::<3>(status::UNSUPPORTED)
            } else if !is_exported {
                bits::<3>(status::NO_SUCH_ADDRESS)
            } else if !is_permitted {
                bits::<3>(status::FORBIDDEN)
            } else {
                bits::<3>(status::DONE)
            },
            extent,
            ticket: self.ticket.q.val(),
        };

        let has_store = self.has_store.q.val();
        let has_load = self.has_load.q.val();
        self.gives_store.next = has_store;
        self.gives_load.next = has_load;
        self.gives_payload.next = (has_store | has_load) & shape.has_payload;
        self.gives_read.next = has_load & is_allowed;
        self.pulses.d.next = concat::<4>((
            (has_store | has_load) & !is_allowed,
            has_load & is_allowed & is_lock,
            has_load & is_allowed & !is_lock,
            has_store & is_allowed,
        ));
        self.counted.next = self.pulses.q.val();
    }

    fn prove(&mut self) {
        let job = self.job.val();
        let all = !bits::<8>(0);
        self.burst.transfer.next = job.transfer;
        self.burst.strobes.next = (all << extent.first) & (all >> !extent.last);
        if is_allowed & (has_store | has_load) {
            let is_one_beat = !job.transfer.length.any();
            assert(
                "allows_only_legal_bursts",
                self.burst.is_legal.val() & (is_one_beat | !is_lock),
            );
        }
    }
}
