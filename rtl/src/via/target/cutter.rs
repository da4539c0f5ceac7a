//! Takes a span apart, piece by piece.

use scivia_hdl::prelude::*;
use scivia_spec::page_table::PAGE_BYTES;
use scivia_spec::via::BLOCK_BYTES;

use crate::via::Span;

/// The address bits that are all set in the last block of a page.
const LAST_BLOCK: u64 = PAGE_BYTES - BLOCK_BYTES;

record! {
    /// The piece at the start of what is left.
    pub(super) struct Cut {
        bytes: Bits<9>,
        /// It reaches the end of the span.
        exhausts: bool,
        /// It has all the bytes that were wanted.
        suffices: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Cutter {
    pub clock: Signal<In, Domain>,
    pub load: Signal<In, bool>,
    pub span: Signal<In, Span>,
    /// The most that the piece may have, up to 256. It may change only with `load` or `advance`.
    pub wanted: Signal<In, Bits<9>>,
    /// Drops the piece.
    pub advance: Signal<In, bool>,
    pub rest: Signal<Out, Span>,
    pub cut: Signal<Out, Cut>,
    pub settled: Signal<Out, bool>,
    left: DataReg<Span>,
    piece: DataReg<Cut>,
    fresh: DataReg<bool>,
    done: DataReg<bool>,
    room: DataReg<Bits<9>>,
    capped: DataReg<Bits<9>>,
    ends_span: DataReg<bool>,
}

/// Gives the longest piece that stays inside the span and one page: after one cycle if
/// that is all that was wanted, and otherwise after two.
#[hdl]
impl Logic for Cutter {
    fn update(&mut self) {
        dff_setup!(self, clock, left, piece, fresh, done, room, capped, ends_span);
        let left = self.left.q.val();
        let wanted = self.wanted.val();
        let piece = self.piece.q.val();
        self.rest.next = left;
        self.cut.next = piece;
        self.settled.next = self.done.q.val();

        let block: Bits<9> = BLOCK_BYTES.into();
        let start = left.place.address.resize::<8>().resize::<9>();
        let is_near = (left.place.address & LAST_BLOCK) == LAST_BLOCK;
        let is_long = (left.length >> 9).any();
        let length = left.length.resize::<9>();
        let ends_span = !is_long & (length <= wanted);
        self.room.d.next = if is_near { block - start } else { block };
        self.capped.d.next = if ends_span { length } else { wanted };
        self.ends_span.d.next = ends_span;

        if self.fresh.q.val() {
            let end = start + wanted;
            let crosses = is_near & end.get_bit(8) & end.resize::<8>().any();
            let exhausts = !is_long & (length == wanted);
            self.piece.d.next = Cut { bytes: wanted, exhausts, suffices: true };
            self.done.d.next = !crosses & (is_long | (length >= wanted));
        } else if !self.done.q.val() {
            let has_room = self.capped.q.val() <= self.room.q.val();
            self.piece.d.next = Cut {
                bytes: if has_room { self.capped.q.val() } else { self.room.q.val() },
                exhausts: has_room & self.ends_span.q.val(),
                suffices: false,
            };
            self.done.d.next = true;
        }

        self.fresh.d.next = self.load.val() | self.advance.val();
        if self.load.val() {
            self.left.d.next = self.span.val();
            self.done.d.next = false;
        } else if self.advance.val() {
            self.left.d.next.place.address = left.place.address + piece.bytes.resize::<32>();
            self.left.d.next.length = left.length - piece.bytes.resize::<32>();
            self.done.d.next = false;
        }
    }
}
