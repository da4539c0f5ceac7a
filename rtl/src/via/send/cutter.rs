//! Finds how much of a span goes in one packet.

use scivia_hdl::prelude::*;
use scivia_spec::via::BLOCK_BYTES;

use crate::via::{Place, Span};

record! {
    /// The piece at the start of a span. With `exhausts`, it is all of it.
    pub(super) struct Cut { bytes: Bits<9>, exhausts: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct Cutter {
    pub clock: Signal<In, Domain>,
    pub span: Signal<In, Span>,
    /// Both after two cycles.
    pub cut: Signal<Out, Cut>,
    pub rest: Signal<Out, Span>,
    room: DataReg<Bits<9>>,
    is_long: DataReg<bool>,
    piece: DataReg<Cut>,
}

/// Gives the longest piece that stays inside one block, and what follows it.
#[hdl]
impl Logic for Cutter {
    fn update(&mut self) {
        dff_setup!(self, clock, room, is_long, piece);
        let span = self.span.val();
        let block: Bits<9> = BLOCK_BYTES.into();
        self.room.d.next = block - span.place.address.resize::<8>().resize::<9>();
        self.is_long.d.next = (span.length >> 9).any();

        let room = self.room.q.val();
        let length = span.length.resize::<9>();
        let exhausts = !self.is_long.q.val() & (length <= room);
        self.piece.d.next = Cut { bytes: if exhausts { length } else { room }, exhausts };

        let bytes = self.piece.q.val().bytes.resize::<32>();
        self.cut.next = self.piece.q.val();
        self.rest.next = Span {
            place: Place { address: span.place.address + bytes, ..span.place },
            length: span.length - bytes,
        };
    }
}
