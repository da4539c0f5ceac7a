//! The one way into the slots.

use scivia_hdl::prelude::*;

use super::records::{Copied, Parsed, Posting};
use crate::via::{Action, Bookmark, Event, Fault, Order, Pointer, PointerWrite, Reply, Segment};
use crate::via::{Slot, SlotWrite, Span};

#[derive(LogicBlock, Default)]
pub(super) struct Loader {
    pub clock: Signal<In, Domain>,
    /// In the next cycle only the tray may write, for a doorbell's `reply` or for `replayed`.
    pub copy_nears: Signal<In, bool>,
    pub posting: Signal<In, Posting>,
    pub reply: Signal<In, Reply>,
    pub replayed: Sink<Copied>,
    pub parsed: Sink<Parsed>,
    pub pointer_write: Signal<Out, PointerWrite>,
    pub slot_write: Signal<Out, SlotWrite>,
    pub report: Source<Event>,
    copies: Reg<bool>,
    reports: Stage<Event>,
}

/// Writes the slots' tables from the tray or else the parser, and then tells the ledger. A
/// doorbell's event has done that already. A replay is written in every cycle until its report has
/// room, which is harmless: no engine uses the slot before the report.
#[hdl]
impl Logic for Loader {
    fn update(&mut self) {
        dff_setup!(self, clock, copies);
        clock!(self, clock, reports);
        let copies = self.copies.q.val();
        let reply = self.reply.val();
        let is_free = !self.reports.pop.valid.val();
        let replays = self.replayed.valid.val();
        let parsed = self.parsed.data.val();
        let posting = self.posting.val();
        let summary = posting.summary;
        self.copies.d.next = self.copy_nears.val();
        self.replayed.ready.next = is_free;
        self.parsed.ready.next = is_free & !copies;

        let index = reply.number.resize::<3>();
        let rung = Copied {
            points: reply.valid & reply.leads,
            slot: Slot { index, queue: reply.queue },
            pointed: index,
        };
        let copied = if replays { self.replayed.data.val() } else { rung };
        let parses = is_free & !copies & self.parsed.valid.val();
        let copied_pointer = PointerWrite {
            enable: copied.points,
            slot: Slot { index: copied.pointed, ..copied.slot },
            pointer: Pointer { block: posting.bell.block, handle: posting.bell.handle },
        };
        let copied_write = SlotWrite {
            enable: replays | (reply.valid & reply.loads),
            first: true,
            slot: copied.slot,
            segment: Segment {
                span: Span { place: posting.near, length: summary.length.resize::<32>() },
                last: true,
                fault: Fault::None,
            },
            order: Order {
                remote: posting.far,
                immediate_data: summary.immediate_data,
                operation: summary.operation,
                immediate: summary.immediate,
                fence: summary.fence,
                inline: summary.inline,
            },
            // A copy has no further segments.
            bookmark: Bookmark { operation: summary.operation, ..parsed.write.bookmark },
        };
        let parsed_pointer =
            PointerWrite { enable: parses & parsed.pointer.enable, ..parsed.pointer };
        let write =
            if copies { copied_write } else { SlotWrite { enable: parses, ..parsed.write } };
        self.pointer_write.next = if copies { copied_pointer } else { parsed_pointer };
        self.slot_write.next = write;

        self.reports.push.valid.next = (is_free & replays) | (parses & parsed.ends);
        self.reports.push.data.next = Event {
            queue: write.slot.queue,
            action: if write.first { Action::Load } else { Action::Refill },
            ..Event::default()
        };
        connect!(self.reports.pop => self.report);
    }
}
