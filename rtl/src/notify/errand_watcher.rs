//! Turns the steward's word of an answer into an event.

use scivia_hdl::prelude::*;

use super::records::{Event, EventKind};

#[derive(LogicBlock, Default)]
pub(super) struct ErrandWatcher {
    pub clock: Signal<In, Domain>,
    pub arrived: Signal<In, bool>,
    pub events: Source<Event>,
    untold: Reg<bool>,
}

/// Keeps the pulse until the event queue takes it.
#[hdl]
impl Logic for ErrandWatcher {
    fn update(&mut self) {
        dff_setup!(self, clock, untold);
        let untold = self.untold.q.val();
        self.untold.d.next = self.arrived.val() | (untold & !self.events.ready.val());
        self.events.valid.next = untold;
        self.events.data.next =
            Event { kind: EventKind::ErrandArrived, detail: 0.into(), index: 0.into() };
    }
}
