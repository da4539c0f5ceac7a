//! Cuts runs into packets.

use scivia_hdl::prelude::*;
use scivia_spec::transport::lane;

use super::payloads::Shape;
use super::records::{Receipt, Run};
use crate::axi::initiator::records::Fate;
use crate::transport::{Booking, Request, Reservation};
use crate::window::{Cut, Cutter};

#[derive(LogicBlock, Default)]
pub(super) struct RunSender {
    pub clock: Signal<In, Domain>,
    pub runs: Sink<Run>,
    pub reserve: Source<Reservation>,
    pub granted: Signal<In, bool>,
    pub refused: Signal<In, bool>,
    pub request: Source<Request>,
    /// Of that request's payload.
    pub shape: Signal<Out, Shape>,
    /// The ring's.
    pub has_room: Signal<In, bool>,
    pub cookie: Signal<In, Bits<16>>,
    pub enters: Signal<Out, bool>,
    pub receipt: Signal<Out, Receipt>,
    pub fate: Signal<Out, Fate>,
    booking: Booking,
    cutter: Cutter,
    has_run: Reg<bool>,
    pub run: DataReg<Run>,
    /// It follows `run` by a cycle, and a grant takes longer.
    cut: DataReg<Cut>,
}

/// Sends the largest packet that the front of the run fills, and enters each in the ring. It reserves
/// for the next while the transport takes the payload of the last.
#[hdl]
impl Logic for RunSender {
    fn update(&mut self) {
        dff_setup!(self, clock, has_run, run, cut);
        clock!(self, clock, booking);
        let has_run = self.has_run.q.val();
        let run = self.run.q.val();
        let cut = self.cut.q.val();
        let done = self.booking.done.val();
        let is_spent = run.is_empty | cut.ends;
        self.cutter.first.next = run.first;
        self.cutter.last.next = run.last;
        self.cut.d.next = self.cutter.cut.val();
        self.runs.ready.next = !has_run;
        if !has_run {
            self.has_run.d.next = self.runs.valid.val();
            self.run.d.next = self.runs.data.val();
        } else if done {
            self.has_run.d.next = !is_spent;
            self.run.d.next.first = cut.rest;
        }

        self.booking.starts.next = self.runs.fires() | (done & !is_spent);
        self.booking.needs_packet.next = has_run | !self.runs.data.val().is_empty;
        self.booking.has_room.next = self.has_room.val();
        self.booking.reserve_taken.next = self.reserve.ready.val();
        self.booking.granted.next = self.granted.val();
        self.booking.refused.next = self.refused.val();
        self.booking.request_taken.next = self.request.ready.val();
        self.reserve.valid.next = self.booking.reserves.val();
        self.reserve.data.next = Reservation { peer: run.page.node, lane: lane::STORES.into() };
        self.request.valid.next = self.booking.requests.val();
        self.request.data.next = Request {
            peer: run.page.node,
            lane: lane::STORES.into(),
            command: cut.command,
            offset: concat::<48>((run.page.number, run.block, run.first)),
            extended: false,
            cookie: self.cookie.val(),
        };
        self.shape.next =
            Shape { further_words: cut.further_words, starts_blank: run.first.get_bit(3) };

        self.enters.next = done;
        self.receipt.next = Receipt { ends: run.ends & is_spent, id: run.id };
        self.fate.next = Fate { is_known: run.is_empty, response: run.response };
    }

    fn prove(&mut self) {
        assert("books_while_it_has_a_run", has_run == self.booking.is_busy.val());
    }
}
