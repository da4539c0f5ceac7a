//! The cache: its entries, its data, and the rules that move them.
//!
//! ```text
//! access, heard, asked ─ controller ─ ledger ─ clerk ─ rulebook ─ errand, answer
//!                                   └ store ─ words
//! ```

mod clerk;
mod controller;
mod hold;
mod rulebook;
mod slot;
mod store;
mod usher;

use scivia_hdl::prelude::*;
use scivia_spec::coherence::CacheState;

use super::desk::StepDesk;
use super::ledger::LineLedger;
use super::messenger::Fill;
use super::ports::{CachePort, PeekPort};
use super::records::{Ending, Entry, Errand, Line, Sizes, Write};
use crate::transport::ResponderClient;
use clerk::{CacheClerk, Cause};
pub(super) use controller::Events;
use controller::{CacheController, Finding};
use hold::LineHold;
use slot::SlotHash;
use store::LineStore;
pub(super) use usher::Usher;

#[derive(LogicBlock, Default)]
pub(super) struct Cache {
    pub clock: Signal<In, Domain>,
    pub is_open: Signal<In, bool>,
    pub is_alone: Signal<In, bool>,
    pub port: CachePort,
    /// The line that is granted. With `disturbs`, it was written or changed its state in the last cycle.
    pub visited: Signal<Out, Line>,
    pub disturbs: Signal<Out, bool>,
    /// Other caches' steps.
    pub lane: ResponderClient,
    /// The rest is the messenger's.
    pub sends: Signal<Out, bool>,
    pub errand: Signal<Out, Errand>,
    pub has_word: Signal<Out, bool>,
    pub heard: Sink<Ending>,
    pub fill: Signal<In, Fill>,
    pub is_filling: Signal<In, bool>,
    pub peek: PeekPort<Entry>,
    pub events: Signal<Out, Events>,
    pub busy: Signal<Out, bool>,
    desk: StepDesk,
    controller: CacheController,
    own_slot: SlotHash,
    asked_slot: SlotHash,
    slots: LineLedger<Entry>,
    clerk: CacheClerk,
    store: LineStore,
    hold: LineHold,
    tag: DataReg<Line>,
    copying_for_desk: Reg<bool>,
    disturbed: Reg<bool>,
}

impl Cache {
    pub fn new(sizes: Sizes) -> Self {
        let lines = sizes.config.cache_lines;
        Self {
            desk: StepDesk::new(sizes, false),
            own_slot: SlotHash::new(lines),
            asked_slot: SlotHash::new(lines),
            slots: LineLedger::new(lines),
            clerk: CacheClerk::new(sizes),
            store: LineStore::new(lines),
            ..Self::default()
        }
    }
}

/// Direct-mapped. An access reads its word along with its entry, so a hit has its data in the next cycle.
#[hdl]
impl Logic for Cache {
    fn update(&mut self) {
        dff_setup!(self, clock, tag, copying_for_desk, disturbed);
        clock!(self, clock, desk, controller, slots, clerk, store, hold);
        ResponderClient::link(&mut self.lane, &mut self.desk.lane);
        PeekPort::<Entry>::link(&mut self.peek, &mut self.slots.peek);
        let access = self.port.access.val();
        let asked = self.desk.asked.val();
        let asked_tag = Line { home: asked.offset.home, line: asked.offset.line };
        let cause = self.controller.cause.val();
        let stores = self.controller.stores.val();
        let granted = self.controller.granted.val();
        self.controller.is_open.next = self.is_open.val();
        self.controller.is_alone.next = self.is_alone.val();
        self.controller.may_visit.next = self.slots.may_read.val() & !self.store.is_copying.val();
        self.controller.is_filling.next = self.is_filling.val();
        self.controller.has_access.next = self.port.asks.val();
        self.controller.want.next = access.want;
        self.controller.leaves.next = self.port.leaves.val();
        self.controller.has_heard.next = self.heard.valid.val();
        self.controller.heard_status.next = self.heard.data.val().status;
        self.controller.is_asked.next = self.desk.asks.val();
        self.port.hits.next = self.controller.hits.val();
        self.port.granted.next = granted;
        self.port.fails.next = self.controller.fails.val();
        self.port.status.next = self.controller.status.val();
        self.events.next = self.controller.events.val();

        let serves_others = self.controller.serves_others.val();
        self.own_slot.tag.next = access.tag;
        self.asked_slot.tag.next = asked_tag;
        let slot =
            if serves_others { self.asked_slot.slot.val() } else { self.own_slot.slot.val() };
        if self.controller.visits.val() {
            self.tag.d.next = if serves_others { asked_tag } else { access.tag };
        }
        self.slots.clears.next = false;
        self.slots.reads.next = self.controller.visits.val();
        self.slots.wanted.next = slot.resize::<16>();
        self.slots.writes.next = stores & self.clerk.has_changed.val();
        self.slots.written.next = self.clerk.entry.val();

        self.clerk.cause.next = cause;
        self.clerk.tag.next = self.tag.q.val();
        self.clerk.want.next = access.want;
        self.clerk.heard.next = self.heard.data.val();
        self.clerk.asked.next = asked;
        self.clerk.is_held.next = self.hold.is_held.val();
        self.clerk.fetches.next = self.controller.fetches.val();
        self.clerk.fetched.next = self.slots.entry.val();
        self.clerk.rules.next = self.controller.rules.val();
        self.controller.serves.next = self.clerk.serves.val();
        self.controller.finding.next = Finding {
            has_given_up: self.clerk.has_given_up.val(),
            is_own_line: self.clerk.is_own_line.val(),
            has_step: self.clerk.has_step.val(),
            errand: self.clerk.errand.val(),
            verdict: self.clerk.answer.val().verdict,
        };
        self.sends.next = self.controller.sends.val();
        self.errand.next = self.clerk.errand.val();
        self.heard.ready.next = stores & (cause == Cause::Heard);
        self.desk.ends.next = stores & (cause == Cause::Asked);
        self.desk.ending.next = Ending { status: 0.into(), answer: self.clerk.answer.val() };
        self.desk.has_payload.next = true;
        self.busy.next = self.desk.busy.val();

        let write = self.port.write.val();
        let strobes: Bits<8> = if granted { write.strobes } else { 0.into() };
        self.store.slot.next = self.own_slot.slot.val();
        self.store.index.next = access.word;
        self.store.reads.next =
            self.controller.reads_ahead.val() | (granted & self.port.reads.val());
        self.store.write.next = Write { strobes, data: write.data };
        self.store.fill.next = self.fill.val();
        self.store.copies.next = self.controller.copies.val();
        self.store.copied_slot.next = self.slots.index.val().resize::<12>();
        if self.controller.copies.val() {
            self.copying_for_desk.d.next = cause == Cause::Asked;
        }
        self.port.word.next = self.store.word.val();
        self.desk.word.next = self.store.word.val();
        self.desk.has_word.next = self.store.has_copy.val() & self.copying_for_desk.q.val();
        self.has_word.next = self.store.has_copy.val() & !self.copying_for_desk.q.val();

        self.visited.next = self.clerk.entry.val().tag;
        self.disturbed.d.next = self.slots.writes.val() | strobes.any();
        self.disturbs.next = self.disturbed.q.val();
        self.hold.slot.next = self.slots.index.val().resize::<12>();
        self.hold.starts.next = self.controller.ends_miss.val() & access.holds;
        self.hold.disturbs.next = self.disturbs.val();
    }

    fn check(&mut self) {
        let state = self.clerk.entry.val().links.state;
        assert(
            "writes_only_its_own_dirty_line",
            !strobes.any() | (state == CacheState::OnlyDirty as u64),
        );
    }
}
