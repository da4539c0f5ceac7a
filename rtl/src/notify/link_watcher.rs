//! Turns changes of the links into events.

use scivia_hdl::prelude::*;

use super::records::{Event, EventKind};

#[derive(LogicBlock, Default)]
pub(super) struct LinkWatcher {
    pub clock: Signal<In, Domain>,
    pub usable: Signal<In, Bits<3>>,
    pub awake: Signal<In, bool>,
    pub events: Source<Event>,
    seen: Reg<Bits<3>>,
    changed: Reg<Bits<3>>,
}

/// One event tells of all the links that have changed since the last. The hold-down bounds their
/// rate. Links that come up as the node starts are no news, so nothing counts until it is awake.
#[hdl]
impl Logic for LinkWatcher {
    fn update(&mut self) {
        dff_setup!(self, clock, seen, changed);
        let seen = self.seen.q.val();
        let changed = self.changed.q.val();
        let untold = if self.events.ready.val() { bits::<3>(0) } else { changed };
        self.seen.d.next = self.usable.val();
        if self.awake.val() {
            self.changed.d.next = untold | (seen ^ self.usable.val());
        }
        self.events.valid.next = changed.any();
        self.events.data.next = Event {
            kind: EventKind::LinksChanged,
            detail: changed.resize::<5>(),
            index: seen.resize::<12>(),
        };
    }
}
