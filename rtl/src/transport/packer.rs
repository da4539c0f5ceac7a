//! Lays a header and a payload out as the words of a packet.

use scivia_hdl::prelude::*;

use crate::link::{Beat, EndHeader};

record! {
    pub(super) struct Outline { header: EndHeader, offset: Bits<48>, payload_words: Bits<6> }
}

#[derive(LogicBlock, Default)]
pub(super) struct Packer {
    pub clock: Signal<In, Domain>,
    pub outline: Sink<Outline>,
    pub payload: Sink<Beat>,
    pub words: Source<Beat>,
    /// The rest of this packet needs no more from `payload` than it offers now.
    pub supplied: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    in_packet: Reg<bool>,
    wants_payload: Reg<bool>,
    /// Words that follow the next one.
    left: DataReg<Bits<6>>,
    at_last: DataReg<bool>,
    /// The three symbols that start the next word.
    carry: DataReg<Bits<48>>,
}

/// Makes a packet in wire format, with zeros for the CRC. The payload starts in the last symbol of
/// the second word, so it is shifted, and its bytes swapped. One that ends early is padded with
/// zeros. The output is not registered.
#[hdl]
impl Logic for Packer {
    fn update(&mut self) {
        dff_setup!(self, clock, in_packet, wants_payload, left, at_last, carry);
        let outline = self.outline.data.val();
        let wants_payload = self.wants_payload.q.val();
        let in_packet = self.in_packet.q.val();
        let symbols = self.payload.data.val().data.swap_bytes();
        let is_final = self.left.q.val() == 1;
        let payload_ends = self.payload.valid.val() & (self.payload.data.val().last | is_final);
        self.outline.ready.next = !in_packet & self.words.ready.val();
        self.payload.ready.next = wants_payload & self.words.ready.val();
        self.busy.next = in_packet;
        self.supplied.next = !wants_payload | payload_ends;

        let valid = !wants_payload | self.payload.valid.val();
        let moves = valid & self.words.ready.val();
        // The zeros come first, so that they cost a register's reset and no LUTs.
        if moves & in_packet & !wants_payload {
            self.carry.d.next = 0.into();
        } else if moves | !in_packet {
            self.carry.d.next = if in_packet { symbols.resize::<48>() } else { outline.offset };
        }

        if in_packet {
            let tail: Bits<16> = if wants_payload { symbols.get_bits::<16>(48) } else { 0.into() };
            let data = concat::<64>((self.carry.q.val(), tail));
            self.words.valid.next = valid;
            self.words.data.next = Beat { data, last: self.at_last.q.val() };
            if moves {
                self.in_packet.d.next = !self.at_last.q.val();
                self.wants_payload.d.next = wants_payload & !payload_ends;
                self.left.d.next = self.left.q.val() - 1;
                self.at_last.d.next = is_final;
            }
        } else {
            let starts = self.outline.valid.val() & self.words.ready.val();
            self.words.valid.next = self.outline.valid.val();
            self.words.data.next = Beat { data: outline.header.into(), last: false };
            self.in_packet.d.next = starts;
            self.wants_payload.d.next = starts & outline.payload_words.any();
            self.left.d.next = outline.payload_words;
            self.at_last.d.next = !outline.payload_words.any();
        }
    }
}
