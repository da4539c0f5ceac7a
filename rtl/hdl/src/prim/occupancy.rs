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
    tail: Cursor,
    head: Cursor,
    count: Reg<Bits<16>>,
    room: Reg<bool>,
    filled: Reg<bool>,
    /// The bits of the count that change if it does.
    flips: Signal<Local, Bits<16>>,
    _count_bits: usize,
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
}
