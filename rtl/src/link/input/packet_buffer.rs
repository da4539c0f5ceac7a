//! Stores packets before it is known whether they are good.

use scivia_hdl::prelude::*;
use scivia_spec::packet::MAX_WORDS;

use super::input_slots::InputSlots;
use super::next_address::NextAddress;
use crate::link::ports::Beat;

#[derive(LogicBlock, Default)]
pub(super) struct PacketBuffer {
    pub clock: Signal<In, Domain>,
    /// A packet's words come without a gap, whether or not there is room.
    pub push: Signal<In, bool>,
    pub word: Signal<In, Beat>,
    /// With the last word: keep the packet. There was room for it when it began.
    pub keep: Signal<In, bool>,
    pub age_tick: Signal<In, bool>,
    pub packets: Source<Beat>,
    pub room: Signal<Out, bool>,
    pub spare_room: Signal<Out, bool>,
    pub occupied: Signal<Out, bool>,
    pub expires: Signal<Out, bool>,
    pub stale: Signal<Out, bool>,
    slots: InputSlots,
    words: Ram<Beat, 10>,
    tail: Reg<Bits<10>>,
    /// The end of the packets that were kept.
    kept: Reg<Bits<10>>,
    /// The end of the words that may be read.
    limit: Reg<Bits<10>>,
    head: Reg<Bits<10>>,
    after_tail: NextAddress,
    after_head: NextAddress,
    /// What was read ahead belongs to a packet that was not kept.
    rewinding: Reg<bool>,
    fetched: Reg<bool>,
    loaded: Reg<bool>,
    front: DataReg<Beat>,
}

impl PacketBuffer {
    pub(super) fn new(slots: usize, ticks: u64) -> Self {
        // One more, for the packet that is written and then refused. The count is odd, so it fits
        // although one address is never used.
        let address_bits = clog2((slots + 1) * MAX_WORDS + 1);
        let pointer = || Reg::default().narrow(address_bits);
        Self {
            slots: InputSlots::new(slots, ticks),
            words: Ram::new(1 << address_bits),
            tail: pointer(),
            kept: pointer(),
            limit: pointer(),
            head: pointer(),
            after_tail: NextAddress::new(address_bits),
            after_head: NextAddress::new(address_bits),
            ..Self::default()
        }
    }
}

/// A FIFO of whole packets. While it is empty it reads the arriving packet ahead, and so can offer
/// the first word in the cycle after the last came. Drops packets that grow too old.
#[hdl]
impl Logic for PacketBuffer {
    fn update(&mut self) {
        dff_setup!(self, clock, tail, kept, limit, head, rewinding, fetched, loaded, front);
        clock!(self, clock, slots, words);
        let push = self.push.val();
        let occupied = self.slots.occupied.val();
        self.after_tail.address.next = self.tail.q.val();
        self.after_head.address.next = self.head.q.val();
        let after = self.after_tail.following.val();
        let ends = push & self.word.val().last;
        let keeps = ends & self.keep.val();
        let forgets = ends & !self.keep.val();
        self.words.write_enable.next = push;
        self.words.write_address.next = self.tail.q.val();
        self.words.write_data.next = self.word.val();
        if push {
            self.tail.d.next = if forgets { self.kept.q.val() } else { after };
        }
        if keeps {
            self.kept.d.next = after;
        }
        self.limit.d.next = if push & !occupied { after } else { self.kept.q.val() };
        self.rewinding.d.next = forgets & !occupied;

        let expired = self.slots.expired.val();
        let goes = occupied & (self.packets.ready.val() | expired);
        let advances = !self.loaded.q.val() | goes;
        let stored = self.head.q.val() != self.limit.q.val();
        self.words.read_enable.next = advances;
        self.words.read_address.next = self.head.q.val();
        if advances {
            self.front.d.next = self.words.read_data.val();
        }
        if self.rewinding.q.val() {
            self.head.d.next = self.kept.q.val();
            self.fetched.d.next = false;
            self.loaded.d.next = false;
        } else if advances {
            if stored {
                self.head.d.next = self.after_head.following.val();
            }
            self.fetched.d.next = stored;
            self.loaded.d.next = self.fetched.q.val();
        }

        let leaves = self.loaded.q.val() & self.front.q.val().last & goes;
        self.slots.enters.next = keeps;
        self.slots.leaves.next = leaves;
        self.slots.age_tick.next = self.age_tick.val();
        self.packets.valid.next = self.loaded.q.val() & occupied & !expired;
        self.packets.data.next = self.front.q.val();
        self.room.next = self.slots.room.val();
        self.spare_room.next = self.slots.spare_room.val();
        self.occupied.next = occupied;
        self.stale.next = self.slots.stale.val();
        self.expires.next = self.loaded.q.val() & self.front.q.val().last & expired;
    }
}
