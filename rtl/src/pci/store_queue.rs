//! Queues the CPU's stores, and marks the place of each request that may not pass them.

use scivia_hdl::prelude::*;

use super::ports::MmioWrite;
use super::records::{Arrival, Marker, Place, Purpose};
use super::store_word::StoreWord;

/// The receiver gives up to four more words after the queue shows this many.
const NEARLY_FULL: u64 = 12;

record! {
    struct Entry { store: MmioWrite, marker: Marker }
}

#[derive(LogicBlock, Default)]
pub(super) struct StoreQueue {
    pub clock: Signal<In, Domain>,
    pub word: Signal<In, Arrival>,
    /// What `word` will be in the next cycle, if that is known.
    pub preview: Signal<In, Arrival>,
    pub place: Signal<In, Place>,
    /// Puts `mark` behind the stores so far.
    pub marks: Signal<In, bool>,
    pub mark: Signal<In, Marker>,
    /// Every store before this marker has been taken.
    pub released: Signal<Out, Marker>,
    pub stores: Source<MmioWrite>,
    pub has_room: Signal<Out, bool>,
    /// A store missed the BARs.
    pub missed: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    current: StoreWord,
    coming: StoreWord,
    bypassed: Reg<bool>,
    queue: Fifo<Entry>,
    front: Stage<MmioWrite>,
}

/// Gives the words of stores that hit a BAR, in order and from a register. While nothing waits, a
/// word that was previewed goes round the queue, and leaves in the cycle after its beat. Any other
/// takes two cycles more.
#[hdl]
impl Logic for StoreQueue {
    fn update(&mut self) {
        dff_setup!(self, clock, bypassed);
        clock!(self, clock, queue, front);
        let word = self.word.val();
        let place = self.place.val();
        self.current.word.next = word;
        self.current.place.next = place;
        self.coming.word.next = self.preview.val();
        self.coming.place.next = place;

        let mark = self.mark.val();
        let pushes = self.marks.val() | (self.current.valid.val() & !self.bypassed.q.val());
        self.queue.push.valid.next = pushes;
        self.queue.push.data.next = Entry { store: self.current.store.val(), marker: mark };

        let queued = self.queue.pop.valid.val();
        let oldest = self.queue.pop.data.val();
        let is_marker = oldest.marker.window | oldest.marker.other;
        let advances = self.front.push.ready.val();
        let bypasses = self.coming.valid.val() & !queued & !pushes;
        self.front.push.valid.next = bypasses | (queued & !is_marker);
        self.front.push.data.next = if queued { oldest.store } else { self.coming.store.val() };
        self.queue.pop.ready.next = advances;
        self.bypassed.d.next = bypasses & advances;
        self.released.next = if queued & advances { oldest.marker } else { Marker::default() };
        connect!(self.front.pop => self.stores);

        self.has_room.next = self.queue.level.val() < NEARLY_FULL;
        self.missed.next = word.valid & (word.purpose == Purpose::Store) & !place.hit;
        self.busy.next = queued | self.front.pop.valid.val();
    }
}
