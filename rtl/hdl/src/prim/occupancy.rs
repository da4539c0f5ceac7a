//! The pointers and flags of a FIFO.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub struct Occupancy {
    pub clock: Signal<In, Domain>,
    pub pushes: Signal<In, bool>,
    pub pops: Signal<In, bool>,
    pub has_room: Signal<Out, bool>,
    pub has_data: Signal<Out, bool>,
    /// Both go through the same round of addresses, which need not be in order.
    pub write_address: Signal<Out, Bits<16>>,
    pub read_address: Signal<Out, Bits<16>>,
    pub level: Signal<Out, Bits<16>>,
    #[doc(hidden)]
    pub tail: Cursor,
    #[doc(hidden)]
    pub head: Cursor,
    count: Reg<Bits<16>>,
    room: Reg<bool>,
    filled: Reg<bool>,
    /// The bits of the count that change if it does.
    flips: Signal<Local, Bits<16>>,
    _count_bits: usize,
    _depth: u64,
}

impl Occupancy {
    pub fn new(depth: usize) -> Self {
        assert!((1..1 << 16).contains(&depth), "a FIFO cannot hold {depth} entries");
        Self {
            tail: Cursor::new(depth),
            head: Cursor::new(depth),
            count: Reg::default().narrow(clog2(depth + 1)),
            room: Reg::new(true),
            _count_bits: clog2(depth + 1),
            _depth: depth as u64,
            ..Self::default()
        }
    }
}

/// Points at a FIFO's ends, and counts its entries. Both flags come straight from registers, and
/// neither needs the count, so synthesis removes it unless `level` is read.
/// Assumes no push without room, and no pop without data.
#[hdl]
impl Logic for Occupancy {
    fn update(&mut self) {
        dff_setup!(self, clock, count, room, filled);
        clock!(self, clock, tail, head);
        let pushes = self.pushes.val();
        let pops = self.pops.val();
        let tail = self.tail.address.val();
        let head = self.head.address.val();
        let count = self.count.q.val();
        self.tail.steps.next = pushes;
        self.head.steps.next = pops;
        self.has_room.next = self.room.q.val();
        self.has_data.next = self.filled.q.val();
        self.write_address.next = tail;
        self.read_address.next = head;
        self.level.next = count;

        // Spelt as gates: the handshakes come too late for a carry chain.
        self.flips.next = 1.into();
        for i in 1..self._count_bits {
            let carries = !(!count << (16 - i) as u64).any();
            let borrows = !(count << (16 - i) as u64).any();
            self.flips.next = self.flips.val().replace_bit(i, if pops { borrows } else { carries });
        }
        if pushes != pops {
            self.count.d.next = count ^ self.flips.val();
            self.room.d.next = pops | (self.tail.following.val() != head);
            self.filled.d.next = pushes | (self.head.following.val() != tail);
        }
    }

    fn check(&mut self) {
        assume("pushes_only_with_room", !pushes | self.has_room.val());
        assume("pops_only_with_data", !pops | self.has_data.val());
    }

    fn prove(&mut self) {
        let tail_place = self.tail.place.q.val();
        let head_place = self.head.place.q.val();
        lemma(
            "tail_meets_head_once",
            (self.tail.following.val() == head) == (self.tail.next_place.val() == head_place),
        );
        lemma(
            "head_meets_tail_once",
            (self.head.following.val() == tail) == (self.head.next_place.val() == tail_place),
        );

        let sum = head_place.index() + count.index();
        assert("never_overflows", self.level.val() <= self._depth);
        assert("knows_when_full", self.has_room.val() == (count != self._depth));
        assert("knows_when_empty", self.has_data.val() == count.any());
        assert(
            "counts_from_head_to_tail",
            (sum == tail_place.index()) | (sum == tail_place.index() + self._depth as usize),
        );
    }
}
