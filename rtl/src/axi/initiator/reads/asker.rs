//! Sends loads and locks on their lane.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command::{LOCKSB, NREAD, READSB};
use scivia_spec::transport::lane;

use super::records::{LOCK_COOKIE, Promise};
use crate::axi::initiator::records::{Burst, Fate};
use crate::axi::registers::{LockRequest, RegisterLoad};
use crate::transport::{Booking, Request, Reservation};

/// In an offset, asks for the whole block of 256 bytes.
const LONG_READ: u64 = 1 << scivia_spec::export::LONG_READ;

#[derive(LogicBlock, Default)]
pub(super) struct BurstAsker {
    pub clock: Signal<In, Domain>,
    pub steps: Sink<Burst>,
    pub span: Signal<Out, Bits<5>>,
    pub step_ends: Signal<In, bool>,
    pub locks: Sink<LockRequest>,
    pub reserve: Source<Reservation>,
    pub granted: Signal<In, bool>,
    pub refused: Signal<In, bool>,
    pub request: Source<Request>,
    /// The ring's. The promise enters it as the step is taken.
    pub has_room: Signal<In, bool>,
    pub cookie: Signal<In, Bits<16>>,
    pub promise: Signal<Out, Promise>,
    pub fate: Signal<Out, Fate>,
    booking: Booking,
    busy: Reg<bool>,
    locking: Reg<bool>,
    /// It follows the step by a cycle, and all of `packet` but its peer by two. A grant takes longer.
    further_beats: DataReg<Bits<5>>,
    packet: DataReg<Request>,
}

/// Asks for the largest aligned block that the rest of the burst fills: of 256, 64 or 16 bytes, or
/// else one beat. So it reads no byte outside the burst. A lock goes between any two packets.
#[hdl]
impl Logic for BurstAsker {
    fn update(&mut self) {
        dff_setup!(self, clock, busy, locking, further_beats, packet);
        clock!(self, clock, booking);
        let step = self.steps.data.val();
        let low = step.address.resize::<8>();
        let left = step.further_beats;
        let may_join = step.is_wide & step.is_remote;
        let fills_256 = may_join & !low.any() & ((left >> 5).any() | left.resize::<5>().all());
        let fills_64 =
            may_join & !low.resize::<6>().any() & ((left >> 3).any() | left.resize::<3>().all());
        let joins_two = may_join & !low.get_bit(3) & left.any();
        self.further_beats.d.next =
            concat::<5>((fills_256, fills_256, fills_64, fills_64, joins_two));
        let span = self.further_beats.q.val();
        self.span.next = span;

        let busy = self.busy.q.val();
        let done = self.booking.done.val();
        let lock = self.locks.data.val();
        let locks = if busy { self.locking.q.val() } else { self.locks.valid.val() };
        let starts = !busy & (self.locks.valid.val() | self.steps.valid.val());
        self.busy.d.next = starts | (busy & !done);
        self.locking.d.next = locks;
        self.locks.ready.next = done & self.locking.q.val();
        self.steps.ready.next = done & !self.locking.q.val();

        let last_byte = low.resize::<4>() | concat::<4>((span.get_bit(0), step.unit));
        let long: Bits<12> = if span.get_bit(4) { LONG_READ.into() } else { 0.into() };
        let load = Request {
            peer: step.page.node,
            lane: lane::LOADS.into(),
            command: if span.get_bit(2) { NREAD.into() } else { last_byte.resize::<7>() | READSB },
            offset: concat::<48>((step.page.number, step.address | long)),
            extended: false,
            cookie: self.cookie.val(),
        };
        self.packet.d.next = if locks {
            Request {
                peer: lock.node,
                command: lock.code.resize::<7>() | LOCKSB,
                offset: lock.offset,
                cookie: LOCK_COOKIE.into(),
                ..load
            }
        } else {
            load
        };

        let packet = self.packet.q.val();
        self.booking.starts.next = starts;
        self.booking.needs_packet.next = self.locks.valid.val() | step.is_remote;
        self.booking.has_room.next = self.locking.q.val() | self.has_room.val();
        self.booking.reserve_taken.next = self.reserve.ready.val();
        self.booking.granted.next = self.granted.val();
        self.booking.refused.next = self.refused.val();
        self.booking.request_taken.next = self.request.ready.val();
        self.reserve.valid.next = self.booking.reserves.val();
        self.reserve.data.next = Reservation { peer: packet.peer, lane: packet.lane };
        self.request.valid.next = self.booking.requests.val();
        self.request.data.next = packet;

        self.promise.next = Promise {
            place: RegisterLoad {
                dword: step.address.get_bits::<10>(2),
                is_double: step.unit.get_bit(2) & !low.get_bit(2),
            },
            is_register: step.is_register,
            further_beats: span,
            ends: self.step_ends.val(),
            id: step.id,
        };
        self.fate.next = Fate { is_known: !step.is_remote, response: step.response };
    }

    fn prove(&mut self) {
        assert("books_while_busy", busy == self.booking.is_busy.val());
        if busy & !self.locking.q.val() {
            assert(
                "asks_for_part_of_its_burst",
                self.steps.valid.val() & (span.resize::<8>() <= left),
            );
            assert("asks_for_a_block", !(span & (span + 1)).any());
        }
    }
}
