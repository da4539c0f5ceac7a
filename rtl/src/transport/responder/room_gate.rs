//! Lets a request wait a while for room in the bridge.

use scivia_hdl::prelude::*;

use crate::Params;

#[derive(LogicBlock, Default)]
pub(super) struct RoomGate {
    pub clock: Signal<In, Domain>,
    pub room: Signal<In, Bits<4>>,
    pub waiting: Signal<In, bool>,
    /// Steady from the cycle before `waiting` rises.
    pub lane: Signal<In, Bits<2>>,
    /// The request has room, or should not wait for it.
    pub passes: Signal<Out, bool>,
    pub stalled_lanes: Signal<Out, Bits<4>>,
    waited: Reg<Bits<16>>,
    /// The lanes in which a wait ran out and there has been no room since.
    stalled: Reg<Bits<4>>,
    passing: Reg<bool>,
    _last_cycle: u64,
}

impl RoomGate {
    pub(super) fn new(params: &Params) -> Self {
        let wait = params.transport_timing().room_wait;
        let waited = Reg::default().narrow(clog2(wait as usize));
        Self { waited, _last_cycle: wait - 1, ..Self::default() }
    }
}

/// A short pause of the host costs no resend. In a long one only the first request waits, so the
/// link's queue keeps draining and the ring stays free for others.
#[hdl]
impl Logic for RoomGate {
    fn update(&mut self) {
        dff_setup!(self, clock, waited, stalled, passing);
        let lane = self.lane.val().index();
        let stalled = self.stalled.q.val();
        let waits = self.waiting.val() & !self.passing.q.val();
        self.waited.d.next = if waits { self.waited.q.val() + 1 } else { 0.into() };
        let runs_out = waits & (self.waited.q.val() == self._last_cycle);
        let marked = if runs_out { stalled.replace_bit(lane, true) } else { stalled };
        self.stalled.d.next = marked & !self.room.val();
        self.passing.d.next = (self.room.val() | stalled).get_bit(lane);
        self.stalled_lanes.next = stalled;
        self.passes.next = self.passing.q.val();
    }

    fn prove(&mut self) {
        let waited = self.waited.q.val();
        let is_held = self.waiting.val() & !self.passes.val();
        for i in 0..4 {
            let is_stalled = self.stalled_lanes.val().get_bit(i);
            let has_room = self.room.val().get_bit(i);
            let is_asked = self.lane.val() == i as u64;
            let gives_up = is_asked & is_held & (waited == self._last_cycle);
            assert(
                "stalls_from_a_long_wait_until_room",
                is_stalled == past((is_stalled | gives_up) & !has_room),
            );
            if past(is_asked) {
                assert(
                    "holds_no_hopeless_request",
                    self.passes.val() == past(has_room | is_stalled),
                );
            }
        }
        if past(waited < self._last_cycle) {
            assert("times_the_wait", waited == past(if is_held { waited + 1 } else { 0.into() }));
        }
        cover("waits", waited.any());
    }
}
