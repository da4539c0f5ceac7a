//! What a user promises by calling a packet steady.

use scivia_hdl::prelude::*;

use super::LAST_INDEX;
use crate::link::Beat;

#[derive(LogicBlock, Default)]
pub(in crate::link) struct SteadyPackets {
    pub clock: Signal<In, Domain>,
    pub packets: Tap<Beat>,
    pub steady: Signal<In, bool>,
    pub are_whole: Signal<Out, bool>,
    pub ends: Signal<Out, bool>,
    pub in_packet: Reg<bool>,
    /// The words of an unfinished steady packet that have gone.
    pub index: Reg<Bits<6>>,
}

/// A steady packet has 2 to 36 words and no gap. Nothing is asked of the others.
#[hdl]
impl Logic for SteadyPackets {
    fn update(&mut self) {
        dff_setup!(self, clock, in_packet, index);
        let index = self.index.q.val();
        let moves = self.packets.fires();
        let last = self.packets.data.val().last;
        let is_steady =
            if self.in_packet.q.val() { index.any() } else { moves & self.steady.val() };
        let fits = if last { index.any() } else { index < LAST_INDEX };
        self.are_whole.next = !is_steady | (moves & fits);
        self.ends.next = is_steady & moves & last;
        if moves {
            self.in_packet.d.next = !last;
            self.index.d.next = if is_steady & !last { index + 1 } else { 0.into() };
        }
    }
}
