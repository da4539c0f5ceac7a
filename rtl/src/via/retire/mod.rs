//! The end of a descriptor: its Status, and the news of it.

mod completer;
mod herald;
mod status;

use scivia_hdl::prelude::*;

use self::{completer::Completer, herald::Herald};
use super::directory::Listing;
use super::{Arrival, Event, Reply, RetireJob, Slot};
use crate::notify::ports::{Broke, Completed};
use crate::tlb::Access;

#[derive(LogicBlock, Default)]
pub(super) struct Retirer {
    pub clock: Signal<In, Domain>,
    /// For the directory, which does not look `slot` up in a cycle in which it `is_passed_over`.
    pub slot: Signal<Out, Slot>,
    pub is_passed_over: Signal<In, bool>,
    pub listing: Signal<In, Listing>,
    pub jobs: Sink<RetireJob>,
    pub arrivals: Sink<Arrival>,
    /// `arrivals` names the slot of the next one, and will go on doing so.
    pub announced: Signal<In, bool>,
    pub writes: Source<Access>,
    pub checked: Sink<bool>,
    pub words: Source<Bits<64>>,
    pub written: Signal<In, bool>,
    pub completed: Source<Completed>,
    pub broke: Source<Broke>,
    pub report: Source<Event>,
    pub reply: Signal<In, Reply>,
    /// A Status with an error is about to be written.
    pub errs: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    completer: Completer,
    herald: Herald,
}

/// Several Statuses can be on their way out of the node at once.
#[hdl]
impl Logic for Retirer {
    fn update(&mut self) {
        clock!(self, clock, completer, herald);
        self.slot.next = self.completer.slot.val();
        self.completer.is_passed_over.next = self.is_passed_over.val();
        self.completer.listing.next = self.listing.val();
        connect!(self.jobs => self.completer.jobs);
        connect!(self.arrivals => self.completer.arrivals);
        self.completer.announced.next = self.announced.val();
        connect!(self.completer.writes => self.writes);
        connect!(self.checked => self.completer.checked);
        connect!(self.completer.words => self.words);

        connect!(self.completer.news => self.herald.news);
        self.herald.written.next = self.written.val();
        self.herald.reply.next = self.reply.val();
        connect!(self.herald.completed => self.completed);
        connect!(self.herald.broke => self.broke);
        connect!(self.herald.report => self.report);
        self.errs.next = self.completer.errs.val();
        self.busy.next = self.jobs.valid.val() | self.herald.busy.val();
    }
}
