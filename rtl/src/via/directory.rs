//! Finds a descriptor in its process.

use scivia_hdl::prelude::*;

use super::{Bookmark, ContextWrite, Pointer, PointerWrite, SLOT_BITS, SLOTS, Slot, SlotWrite};
use super::{Tag, context_table};
use crate::Params;

record! {
    /// What the directory holds of a descriptor. The bookmark counts once it has been loaded.
    pub(super) struct Listing { pointer: Pointer, tag: Tag, bookmark: Bookmark }
}

#[derive(LogicBlock, Default)]
pub(super) struct Directory {
    pub clock: Signal<In, Domain>,
    pub context_write: Signal<In, ContextWrite>,
    pub pointer_write: Signal<In, PointerWrite>,
    pub slot_write: Signal<In, SlotWrite>,
    /// Looks up `fetched` in this cycle, and not `retired`.
    pub fetches: Signal<In, bool>,
    pub fetched: Signal<In, Slot>,
    pub retired: Signal<In, Slot>,
    /// Straight from the RAMs, a cycle later.
    pub listing: Signal<Out, Listing>,
    tags: Ram<Tag, 12>,
    pointers: Ram<Pointer, SLOT_BITS>,
    bookmarks: Ram<Bookmark, SLOT_BITS>,
}

impl Directory {
    pub fn new(params: &Params) -> Self {
        Self {
            // The narrowest of the contexts' tables, and so the cheapest to make from LUTs.
            tags: match params.is_short_of_block_ram() && params.mailboxes > 0 {
                true => Ram::new(params.contexts),
                false => context_table(params),
            },
            pointers: Ram::new(2 * SLOTS * params.contexts),
            bookmarks: Ram::new(2 * SLOTS * params.contexts),
            ..Self::default()
        }
    }
}

/// Serves the fetcher, which needs one cycle for each read, and the completer in all the others.
#[hdl]
impl Logic for Directory {
    fn update(&mut self) {
        clock!(self, clock, tags, pointers, bookmarks);
        let slot = if self.fetches.val() { self.fetched.val() } else { self.retired.val() };
        let context = self.context_write.val();
        self.tags.write_enable.next = context.opens;
        self.tags.write_address.next = context.vi;
        self.tags.write_data.next = context.tag;
        self.tags.read_enable.next = true;
        self.tags.read_address.next = slot.queue.vi;

        let pointed = self.pointer_write.val();
        self.pointers.write_enable.next = pointed.enable;
        self.pointers.write_address.next = pointed.slot.resize::<SLOT_BITS>();
        self.pointers.write_data.next = pointed.pointer;
        self.pointers.read_enable.next = true;
        self.pointers.read_address.next = slot.resize::<SLOT_BITS>();

        let loaded = self.slot_write.val();
        self.bookmarks.write_enable.next = loaded.enable;
        self.bookmarks.write_address.next = loaded.slot.resize::<SLOT_BITS>();
        self.bookmarks.write_data.next = loaded.bookmark;
        self.bookmarks.read_enable.next = true;
        self.bookmarks.read_address.next = slot.resize::<SLOT_BITS>();

        self.listing.next = Listing {
            pointer: self.pointers.read_data.val(),
            tag: self.tags.read_data.val(),
            bookmark: self.bookmarks.read_data.val(),
        };
    }
}
