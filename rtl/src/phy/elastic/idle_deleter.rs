//! The side of the elastic buffer that runs on the neighbour's clock.

use scivia_hdl::prelude::*;
use scivia_spec::packet::{Word, flags, idle};

use super::{Entry, HIGH, Received};
use crate::link::{Header, Idle};

/// The bits of an idle word that its go bit decides, and their values when it is set.
const GO_BITS: u64 = Word::idle(1 << idle::GO.lsb).data ^ Word::idle(0).data;
const GO: u64 = Word::idle(1 << idle::GO.lsb).data & GO_BITS;

#[derive(LogicBlock, Default)]
pub(super) struct IdleDeleter {
    pub clock: Signal<In, Domain>,
    pub arriving: Signal<In, Received>,
    pub level: Signal<In, Bits<8>>,
    pub has_room: Signal<In, bool>,
    /// A cycle after `arriving`.
    pub entry: Signal<Out, Entry>,
    pub keeps: Signal<Out, bool>,
    /// The FIFO has just refused a word.
    pub overflowed: Signal<Out, bool>,
    word: DataReg<Received>,
    in_packet: Reg<bool>,
    crowded: Reg<bool>,
    saved_go: Reg<bool>,
    had_room: Reg<bool>,
    refused: Reg<bool>,
}

/// Deletes idles while the FIFO is crowded, and gives a deleted go bit to the next idle.
///
/// Any idle will do, even one that begins a lap: on a small ring all may. The next idle has the same
/// lap bit, since no lap begins before the last has gone round.
#[hdl]
impl Logic for IdleDeleter {
    fn update(&mut self) {
        dff_setup!(self, clock, word, in_packet, crowded, saved_go, had_room, refused);
        self.word.d.next = self.arriving.val();
        let word = self.word.q.val();
        let in_packet = self.in_packet.q.val();
        // As the link's framer decides, so that a wrong flag does no more harm than it would there.
        let marked = matches!(word.flag.get_bits::<3>(1).index(), 0b011 | 0b101 | 0b110 | 0b111);
        let echo = !in_packet & !word.flag.get_bit(0) & Header::from(word.data).echo;
        let joined = (marked & !echo) | (!in_packet & (word.flag == flags::SYNC));
        self.in_packet.d.next = joined;

        let fields = word.data.get_bits::<8>(56);
        let symbol = concat::<16>((fields, !fields));
        let between = !in_packet & (word.flag == flags::NONE);
        let intact = between & (word.data == concat::<64>((symbol, symbol, symbol, symbol)));
        // One symbol is quicker to check, and a damaged idle is no loss.
        let is_idle = between & (word.data.get_bits::<16>(48) == symbol);
        let deletes = is_idle & self.crowded.q.val();
        let saved_go = self.saved_go.q.val();
        // The level shows a deletion only in the next cycle.
        self.crowded.d.next = (self.level.val() >= HIGH) & !deletes;
        if is_idle {
            self.saved_go.d.next = deletes & (saved_go | Idle::from(fields).go);
        }
        let data =
            if is_idle & saved_go { (word.data & !bits::<64>(GO_BITS)) | GO } else { word.data };
        self.entry.next = Entry { word: Received { data, ..word }, idle: intact, joined };
        self.keeps.next = !deletes;

        // A FIFO that is being emptied has no room either, and must be left to finish.
        self.had_room.d.next = self.has_room.val() | (deletes & self.had_room.q.val());
        self.refused.d.next = self.had_room.q.val() & !self.has_room.val() & !deletes;
        self.overflowed.next = self.refused.q.val();
    }

    fn prove(&mut self) {
        let entry = self.entry.val();
        let is_kept = self.keeps.val();
        let passed = entry.word.data;
        let is_whole = (word.data >> 16) == (word.data & ((1 << 48) - 1));
        let starts = !in_packet & ((word.flag == flags::SEND) | (word.flag == flags::SYNC));
        let changed = passed ^ word.data;
        assert(
            "deletes_only_idles_and_only_if_crowded",
            is_kept | (is_idle & past(self.level.val() >= HIGH)),
        );
        assert(
            "changes_only_go_bits",
            !(changed & !bits::<64>(GO_BITS)).any() & (is_idle | !changed.any()),
        );
        assert("marks_only_whole_idles", entry.idle == (is_idle & is_whole));
        assert("joins_a_packet", !starts | entry.joined);
        assert("ends_a_packet", !in_packet | (word.flag != flags::NONE) | !entry.joined);
        assert("joins_no_idle", in_packet | (word.flag != flags::NONE) | !entry.joined);
        assert("follows_packets", in_packet == past(entry.joined));
        if is_idle & past(!is_kept & Idle::from(fields).go) {
            assert("passes_a_go_bit_on", (passed & GO_BITS) == GO);
            cover("saves_a_go_bit", is_kept);
        }
        let refuses = is_kept & !self.has_room.val();
        let had_room = past(self.has_room.val()) | past(!is_kept & past(self.has_room.val()));
        assert("tells_of_an_overflow", !past(refuses & had_room) | self.overflowed.val());
        assert("invents_no_overflow", past(refuses) | !self.overflowed.val());
    }
}
