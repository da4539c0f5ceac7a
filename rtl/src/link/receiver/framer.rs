//! Makes well-formed packets of whatever the cable brings.

use scivia_hdl::prelude::*;
use scivia_spec::crc::STOMP;
use scivia_spec::packet::command::FIRST_RESPONSE;
use scivia_spec::packet::{FIRST_RESERVED_ID, MAX_WORDS, flags};

use crate::link::crc::Crc;
use crate::link::packet_length::PacketLength;
use crate::link::ports::{Framed, Header};

const LAST_INDEX: u64 = MAX_WORDS as u64 - 1;

#[derive(LogicBlock, Default)]
pub(super) struct Framer {
    pub clock: Signal<In, Domain>,
    pub rx_data: Signal<In, Bits<64>>,
    pub rx_flag: Signal<In, Bits<4>>,
    /// The word at the pins belongs to no packet. The other outputs are a cycle later.
    pub between: Signal<Out, bool>,
    pub word: Signal<Out, Framed>,
    /// With a last word or an echo: the CRC and the length are right.
    pub good: Signal<Out, bool>,
    /// XORed into the word's last symbol, this stomps a bad packet and leaves the rest alone.
    pub stomp: Signal<Out, Bits<16>>,
    /// A bad packet ends that no node has stomped yet.
    pub crc_error: Signal<Out, bool>,
    /// The word is part of a packet, though its flags were not quite right.
    pub odd_flags: Signal<Out, bool>,
    crc: Crc,
    length: PacketLength,
    in_packet: Reg<bool>,
    pub index: DataReg<Bits<6>>,
    last_index: DataReg<Bits<6>>,
    began_as_echo: DataReg<bool>,
    data: DataReg<Bits<64>>,
    place: Reg<Place>,
    misshapen: DataReg<bool>,
    odd: Reg<bool>,
}

record! {
    struct Place {
        send: bool,
        first: bool,
        last: bool,
        echo: bool,
        ends: bool,
        response: bool,
        reserved: bool,
        short: bool,
    }
}

/// Frames and checks packets, in one cycle. Every packet that it puts out has 2 to 36 words.
///
/// Three flags vote on whether a packet goes on, and a word is an echo only if its fourth flag and
/// its `ech` bit agree. So no single wrong bit cuts a packet in two, which would make a header of
/// its data. A packet must also be as long as its header says: an echo leaves a remainder of zero,
/// so the CRC alone would pass one that had merged with the next packet.
#[hdl]
impl Logic for Framer {
    fn update(&mut self) {
        dff_setup!(self, clock, in_packet, index, last_index, began_as_echo);
        dff_setup!(self, clock, data, place, misshapen, odd);
        clock!(self, clock, crc);
        let header = Header::from(self.rx_data.val());
        let flag = self.rx_flag.val();
        let in_packet = self.in_packet.q.val();
        let index = self.index.q.val();
        let votes = flag.get_bits::<3>(1);
        let marked = matches!(votes.index(), 0b011 | 0b101 | 0b110 | 0b111);
        let echo = !in_packet & marked & !flag.get_bit(0) & header.echo;
        let first = !in_packet & marked & !echo;
        let last = in_packet & (!marked | (index == LAST_INDEX));
        self.between.next = !in_packet & !marked;
        self.in_packet.d.next = first | (in_packet & !last);
        self.data.d.next = self.rx_data.val();
        self.place.d.next = Place {
            send: first | in_packet,
            first,
            last,
            echo,
            ends: last | echo,
            response: (header.command & FIRST_RESPONSE) == FIRST_RESPONSE,
            reserved: (header.target & FIRST_RESERVED_ID) == FIRST_RESERVED_ID,
            short: !self.length.last_index.val().get_bits::<4>(2).any(),
        };
        self.odd.d.next = if in_packet {
            (flag != flags::SEND) & (flag != flags::NONE)
        } else {
            marked & !votes.all()
        };

        self.crc.valid.next = true;
        self.crc.first.next = !in_packet;
        self.crc.word.next = self.rx_data.val();
        self.length.command.next = header.command;
        self.length.extended.next = header.extended;
        self.index.d.next = if in_packet { index + 1 } else { 1.into() };
        if !in_packet {
            self.last_index.d.next = self.length.last_index.val();
            self.began_as_echo.d.next = header.echo;
        }
        self.misshapen.d.next =
            in_packet & (marked | self.began_as_echo.q.val() | (index != self.last_index.q.val()));

        let place = self.place.q.val();
        let remainder = self.crc.remainder.val();
        let intact = !remainder.any() & !self.misshapen.q.val();
        let bad = place.ends & !intact;
        self.word.next = Framed {
            data: self.data.q.val(),
            send: place.send,
            first: place.first,
            last: place.last,
            echo: place.echo,
            response: place.response,
            reserved: place.reserved,
            short: place.short,
        };
        self.good.next = intact;
        self.stomp.next = if bad { remainder ^ STOMP } else { 0.into() };
        self.crc_error.next = bad & (remainder != STOMP);
        self.odd_flags.next = self.odd.q.val();
    }

    fn prove(&mut self) {
        let is_midway = place.send & !place.first;
        let is_shaped = if place.send {
            !place.echo & !(place.first & place.last)
        } else {
            !place.first & !place.last
        };
        assert("labels_each_word_once", is_shaped & (in_packet == (place.send & !place.last)));
        assert("counts_from_the_header", !place.first | (index == 1));
        assert(
            "cuts_long_packets",
            !is_midway | ((index > 1) & (index <= bits::<6>(LAST_INDEX) + place.last)),
        );

        let flags_set = flag.get_bit(1).resize::<2>() + flag.get_bit(2) + flag.get_bit(3);
        let is_outvoted = past((flags_set == 1) | (flags_set == 2));
        assert("follows_two_flags_of_three", self.between.val() == (!in_packet & (flags_set < 2)));
        if is_midway {
            assert(
                "ends_by_two_flags_of_three",
                place.last == past((flags_set < 2) | (index == LAST_INDEX)),
            );
            assert(
                "reports_odd_flags_inside",
                self.odd_flags.val() == past(flag.any() & !flag.all()),
            );
        } else {
            assert(
                "reports_an_outvoted_flag",
                self.odd_flags.val() == (is_outvoted & (place.first | place.echo)),
            );
        }
    }
}
