//! What one of the host's ports may be asked for.

use scivia_hdl::prelude::*;
use scivia_spec::page_table::PAGE_BITS;

use super::Wish;

record! {
    /// Requests that have been offered and have not finished: all, and those up to the last that
    /// grants the wish.
    pub struct Backlog { open: Bits<5>, awaited: Bits<5> }
}

#[derive(LogicBlock, Default)]
pub(super) struct Grants {
    pub clock: Signal<In, Domain>,
    pub wish: Signal<In, Wish>,
    pub is_licensed: Signal<In, bool>,
    pub valid: Signal<In, bool>,
    pub ready: Signal<In, bool>,
    pub address: Signal<In, Bits<48>>,
    pub bytes: Signal<In, Bits<9>>,
    /// The request stands for the wish's access.
    pub is_wished: Signal<In, bool>,
    /// The oldest read has returned, or the oldest write has left the node.
    pub finishes: Signal<In, bool>,
    /// The host had taken the request that finishes.
    pub is_sound: Signal<Out, bool>,
    pub backlog: Signal<Out, Backlog>,
    stalled: Reg<bool>,
    were_open: Reg<Bits<5>>,
    were_awaited: Reg<Bits<5>>,
}

/// The wish reaches the host only under a licence, which cannot end before that DMA has.
#[hdl]
impl Logic for Grants {
    fn update(&mut self) {
        dff_setup!(self, clock, stalled, were_open, were_awaited);
        let wish = self.wish.val();
        let valid = self.valid.val();
        let address = self.address.val();
        let asks = valid & self.is_wished.val();
        let grants = asks & (address.get_bits::<36>(PAGE_BITS) == wish.frame);
        let is_new = valid & !self.stalled.q.val();
        let open = self.were_open.q.val() + is_new;
        let awaited = if grants & is_new { open } else { self.were_awaited.q.val() };
        let finished = self.finishes.val().resize::<5>();
        self.stalled.d.next = valid & !self.ready.val();
        self.were_open.d.next = open - finished;
        self.were_awaited.d.next = if awaited.any() { awaited - finished } else { awaited };
        self.is_sound.next = (open > valid.resize::<5>()) | !self.finishes.val();
        self.backlog.next = Backlog { open, awaited };
    }

    fn prove(&mut self) {
        let is_licensed = self.is_licensed.val();
        let has_offset = address.resize::<PAGE_BITS>() == wish.access.address.resize::<PAGE_BITS>();
        assert("grants_only_under_a_licence", is_licensed | !grants);
        assert("finishes_before_the_licence_ends", is_licensed | !awaited.any());
        assert(
            "asks_for_the_same_bytes",
            !asks | (has_offset & (self.bytes.val() == wish.access.bytes)),
        );

        assert("keeps_its_offer", valid | !self.stalled.q.val());
        assert(
            "awaits_what_is_open",
            (awaited <= open) & (open.any() | !valid) & (!grants | (awaited == open)),
        );
    }
}
