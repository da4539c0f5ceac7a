//! Whether the page table allows a wish, as far as the node can know.

use scivia_hdl::prelude::*;
use scivia_spec::page_table::PAGE_BITS;
use scivia_spec::registers::TLB_INVALIDATE;

use super::{Permit, Wish};
use crate::bus::{RegisterAccess, RegisterReply};
use crate::pci::ports::ReadWord;
use crate::tlb::ports::Claim;
use crate::tlb::records::{Entry, Handle, READERS};

#[derive(LogicBlock, Default)]
pub(super) struct Licence {
    pub clock: Signal<In, Domain>,
    pub wish: Signal<In, Wish>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<In, RegisterReply>,
    /// The host takes a read of the table.
    pub walks: Signal<In, bool>,
    /// It gives the entry of a page.
    pub arrives: Signal<In, bool>,
    pub arriving_page: Signal<In, Bits<20>>,
    pub word: Signal<In, ReadWord>,
    /// What the wish means to the cache.
    pub page: Signal<Out, Bits<20>>,
    pub claim: Signal<Out, Claim>,
    /// It is a write that would leave its page.
    pub spills: Signal<Out, bool>,
    pub holds: Signal<Out, bool>,
    /// An entry that permits it has come, from a read that began after the last write to
    /// `TLB_INVALIDATE`; or from one before that, and the driver has not seen `BUSY` low since.
    pub fresh: Reg<bool>,
    pub stale: Reg<bool>,
    /// There has been such a write since the last read of the table began.
    pub walk_is_old: Reg<bool>,
    /// `reply` shows `BUSY`.
    pub polled: Reg<bool>,
    pub written: Reg<bool>,
    permit: Permit,
}

/// A licence begins with a valid entry that permits the wish, and ends with the next invalidation.
#[hdl]
impl Logic for Licence {
    fn update(&mut self) {
        dff_setup!(self, clock, fresh, stale, walk_is_old, polled, written);
        let wish = self.wish.val();
        let handle = Handle::from(wish.access.handle);
        let page = wish.access.address.get_bits::<20>(PAGE_BITS) + handle.delta;
        let write = wish.client >= READERS as u64;
        let claim = Claim {
            key: handle.key,
            tag: wish.access.tag,
            read: !write,
            write,
            remote: wish.access.remote,
        };
        let offset = wish.access.address.resize::<PAGE_BITS>();
        let spills = write & (offset.resize::<13>() + wish.access.bytes.resize::<13>() > 4096);
        self.page.next = page;
        self.claim.next = claim;
        self.spills.next = spills;

        let word = self.word.val();
        let entry = Entry::from(word.data);
        self.permit.entry.next = entry;
        self.permit.claim.next = claim;
        self.permit.frame.next = wish.frame;
        let is_its_entry = self.arrives.val() & (self.arriving_page.val() == page) & !word.failed;
        let begins = is_its_entry & entry.valid & self.permit.permits.val() & !spills;

        let access = self.access.val();
        let names_it = access.offset == TLB_INVALIDATE;
        let invalidates = access.writes & names_it;
        // On the register bus, a read is never this close behind a write.
        self.written.d.next = invalidates;
        self.polled.d.next = access.reads & names_it & !invalidates & !self.written.q.val();
        let has_finished = self.polled.q.val() & !self.reply.val().value.get_bit(0);

        let walk_is_old = self.walk_is_old.q.val();
        let is_fresh = self.fresh.q.val() | (begins & !walk_is_old);
        self.walk_is_old.d.next = invalidates | (walk_is_old & !self.walks.val());
        self.fresh.d.next = is_fresh & !invalidates;
        self.stale.d.next = (self.stale.q.val() & !has_finished)
            | (begins & walk_is_old)
            | (is_fresh & invalidates);
        self.holds.next = self.fresh.q.val() | self.stale.q.val();
    }
}
