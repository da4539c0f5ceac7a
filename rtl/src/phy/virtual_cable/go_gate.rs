//! Stops a link from sending faster than its cable.

use scivia_hdl::prelude::*;

use super::Pace;
use super::word_picker::LinkOutput;

/// From a word's going to the link until the send queue's level shows what came of it.
const SETTLING_CYCLES: usize = 6;

#[derive(LogicBlock, Default)]
pub(super) struct GoGate {
    pub clock: Signal<In, Domain>,
    pub link: Signal<In, LinkOutput>,
    pub above_mark: Signal<In, bool>,
    pub go_arrives: Signal<In, bool>,
    /// The link's next word is not an idle.
    pub packet_plays: Signal<In, bool>,
    /// It is a go idle.
    pub go: Signal<Out, bool>,
    withheld: Reg<bool>,
    open: Reg<bool>,
    /// A one for each cycle that is left.
    settling: Reg<Bits<SETTLING_CYCLES>>,
    _is_sparing: bool,
}

impl GoGate {
    pub fn new(pace: Pace) -> Self {
        Self { _is_sparing: pace.is_sparing, ..Self::default() }
    }
}

/// Withholds arriving go bits while the send queue is above its mark, and then gives one for all.
/// So the link starts nothing, and passes on no go bit that would start others.
///
/// A link that is extending a go bit would swallow another. That one is kept until a go idle has
/// been picked for the cable, since it may be the ring's last.
#[hdl]
impl Logic for GoGate {
    fn update(&mut self) {
        dff_setup!(self, clock, withheld, open, settling);
        let link = self.link.val();
        let withheld = self.withheld.q.val();
        let go = (withheld | self.go_arrives.val()) & self.open.q.val() & !self.packet_plays.val();
        self.go.next = go;
        self.withheld.d.next = !go & (self.go_arrives.val() | (withheld & !link.go_picked));

        let stirs = self.packet_plays.val() | link.packet | go;
        let settling = self.settling.q.val();
        self.settling.d.next = if stirs { !bits::<SETTLING_CYCLES>(0) } else { settling >> 1 };
        let unsettled = self._is_sparing & (stirs | settling.get_bit(0));
        self.open.d.next = !self.above_mark.val() & !link.go & !go & !unsettled;
    }

    fn prove(&mut self) {
        let arrives = self.go_arrives.val();
        if self.go.val() {
            assert("invents_no_go_bit", arrives | past(!self.go.val() & (arrives | withheld)));
            assert("waits_for_the_queue", !past(self.above_mark.val() | link.go | self.go.val()));
            assert("spoils_no_packet", !self.packet_plays.val());
            assert("lets_the_queue_settle", !self._is_sparing | !past(stirs | past(stirs)));
            cover("gives_a_withheld_go_bit", !arrives);
        }
        let is_owed = past(!self.go.val() & (arrives | (withheld & !link.go_picked)));
        assert("loses_no_go_bit", withheld == is_owed);
    }
}
