//! Gets one packet at a time into the transport.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(crate) struct Booking {
    pub clock: Signal<In, Domain>,
    /// Not again before the cycle of `done`.
    pub starts: Signal<In, bool>,
    /// With `starts`. Without this it only waits for room.
    pub needs_packet: Signal<In, bool>,
    /// There is a place for the outcome. It may fall only after `done`.
    pub has_room: Signal<In, bool>,
    pub reserves: Signal<Out, bool>,
    pub reserve_taken: Signal<In, bool>,
    pub granted: Signal<In, bool>,
    pub refused: Signal<In, bool>,
    pub requests: Signal<Out, bool>,
    pub request_taken: Signal<In, bool>,
    /// One cycle, the second after `starts` at the soonest.
    pub done: Signal<Out, bool>,
    reserving: Reg<bool>,
    lacking_room: Reg<bool>,
    has_packet: Reg<bool>,
    requesting: Reg<bool>,
    finished: Reg<bool>,
    awaiting: Ghost<Reg<bool>>,
    /// From the cycle after `starts` to that of `done`.
    pub is_busy: Ghost<Signal<Local, bool>>,
}

/// Reserves until it has a grant, waits for room, and offers the request. Every output is a register.
#[hdl]
impl Logic for Booking {
    fn update(&mut self) {
        dff_setup!(self, clock, reserving, lacking_room, has_packet, requesting, finished);
        let starts = self.starts.val();
        let needs_packet = self.needs_packet.val();
        let reserving = self.reserving.q.val();
        let requesting = self.requesting.q.val();
        let has_packet = self.has_packet.q.val();
        let wants_room = self.granted.val() | self.lacking_room.q.val();
        let proceeds = wants_room & self.has_room.val();
        if starts {
            self.has_packet.d.next = needs_packet;
        }
        self.reserving.d.next =
            (starts & needs_packet) | self.refused.val() | (reserving & !self.reserve_taken.val());
        self.lacking_room.d.next = (starts & !needs_packet) | (wants_room & !proceeds);
        self.requesting.d.next = (proceeds & has_packet) | (requesting & !self.request_taken.val());
        self.finished.d.next = (proceeds & !has_packet) | (requesting & self.request_taken.val());

        self.reserves.next = reserving;
        self.requests.next = requesting;
        self.done.next = self.finished.q.val();
    }

    fn check(&mut self) {
        dff_setup!(self, clock, awaiting);
        let awaiting = self.awaiting.q.val();
        let granted = self.granted.val();
        let refused = self.refused.val();
        self.awaiting.d.next =
            (reserving & self.reserve_taken.val()) | (awaiting & !granted & !refused);
        assume(
            "reservation_has_one_answer",
            if awaiting { !(granted & refused) } else { !granted & !refused },
        );
    }

    fn prove(&mut self) {
        let done = self.done.val();
        let steps = concat::<5>((reserving, awaiting, self.lacking_room.q.val(), requesting, done));
        self.is_busy.next = steps.any();
        assert("books_one_at_a_time", !(steps & (steps - 1)).any());
        assert("keeps_its_room", self.has_room.val() | !(requesting | done));
    }
}
