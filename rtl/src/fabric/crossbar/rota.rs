//! Says which entrance an exit serves next.

use scivia_hdl::prelude::*;

use super::WAYS;

#[derive(LogicBlock, Default)]
pub(super) struct Rota {
    pub clock: Signal<In, Domain>,
    pub wishes: Signal<In, Bits<WAYS>>,
    /// The entrance that is being served, if any.
    pub owner: Signal<In, Bits<WAYS>>,
    /// Those whose next packet belongs to the same turn as their last.
    pub going_on: Signal<In, Bits<WAYS>>,
    /// One of the wishes, or none if there are none.
    pub grant: Signal<Out, Bits<WAYS>>,
    last_owner: Reg<Bits<WAYS>>,
    /// Those who go first.
    favoured: Reg<Bits<WAYS>>,
    after_owner: Signal<Local, Bits<WAYS>>,
    _entrances: usize,
    /// The entrances whose turns can have several packets.
    _link_mask: u64,
}

impl Rota {
    pub(super) fn new(entrances: usize, links: usize) -> Self {
        Self {
            last_owner: Reg::default().narrow(entrances),
            favoured: Reg::default().narrow(entrances),
            _entrances: entrances,
            _link_mask: (1 << links) - 1,
            ..Self::default()
        }
    }
}

/// A round robin that begins at the last owner while its turn goes on, and else after it. The order
/// follows `owner` two cycles later and `going_on` one, so that only the wishes can be late.
///
/// A turn that has ended stays ended. Otherwise a link that began each of its turns at another exit
/// could keep this one for ever.
#[hdl]
impl Logic for Rota {
    fn update(&mut self) {
        dff_setup!(self, clock, last_owner, favoured);
        let last_owner = self.last_owner.q.val();
        if self.owner.val().any() {
            self.last_owner.d.next = self.owner.val();
        }
        self.after_owner.next = 0.into();
        for i in 1..self._entrances {
            self.after_owner.next = self.after_owner.val() | (last_owner << i as u64);
        }
        let favoured = self.favoured.q.val();
        let staying = last_owner & self.going_on.val() & favoured;
        let serving = self.owner.val() & self._link_mask;
        self.favoured.d.next = self.after_owner.val() | staying | serving;

        self.grant.next = self.wishes.val();
        for i in 0..self._entrances {
            let lower = bits::<WAYS>((1 << i) - 1);
            let ahead = if favoured.get_bit(i) { favoured & lower } else { favoured | lower };
            if (self.wishes.val() & ahead).any() {
                self.grant.next = self.grant.val().replace_bit(i, false);
            }
        }
    }

    fn prove(&mut self) {
        let entrances = bits::<WAYS>((1 << self._entrances) - 1);
        let wishes = self.wishes.val() & entrances;
        let first = wishes & favoured;
        let waiting = if first.any() { first } else { wishes };
        let granted = self.grant.val() & entrances;
        assert("grants_the_lowest_of_the_favoured", granted == (waiting & !(waiting - 1)));
        if past(last_owner.any() & !(last_owner & (last_owner - 1)).any() & !self.owner.val().any())
        {
            let later = past(!((last_owner << 1) - 1)) & entrances;
            let stays = past((last_owner & self.going_on.val() & favoured).any());
            assert(
                "begins_after_the_last_turn",
                favoured == if stays { later | last_owner } else { later },
            );
            cover("begins_midway", first.any());
        }
    }
}
