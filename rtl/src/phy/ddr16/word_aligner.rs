//! Finds where words begin among the symbols.

use scivia_hdl::prelude::*;

use super::{SYMBOL_BITS, WORD_BITS};
use crate::phy::elastic::Received;

/// A low flag and three high ones. Every packet and echo begins so, and nothing else does.
const MARK: u64 = 0b0111;
/// So many marks in a row at another place move the boundary. A wrong flag makes one at most.
const VOTES: u64 = 3;

#[derive(LogicBlock, Default)]
pub(super) struct WordAligner {
    pub clock: Signal<In, Domain>,
    /// The oldest is highest.
    pub symbols: Signal<In, Bits<WORD_BITS>>,
    pub word: Signal<Out, Received>,
    earlier: DataReg<Bits<WORD_BITS>>,
    /// A place is how many of the newest symbols belong to the next word.
    marked: Reg<bool>,
    mark: DataReg<Bits<2>>,
    candidate: Reg<Bits<2>>,
    votes: Reg<Bits<2>>,
    place: Reg<Bits<2>>,
    aligned: Reg<bool>,
}

/// Aligns on any traffic, so it needs no training: a ring that is down carries init packets, and
/// idles read the same from any symbol. After a slip, three packets or echoes are damaged.
#[hdl]
impl Logic for WordAligner {
    fn update(&mut self) {
        dff_setup!(self, clock, earlier, marked, mark, candidate, votes, place, aligned);
        self.earlier.d.next = self.symbols.val();
        let window = concat::<{ 2 * WORD_BITS }>((self.earlier.q.val(), self.symbols.val()));
        self.marked.d.next = false;
        for place in 0..4 {
            let flags = concat::<4>((
                window.get_bit((place + 5) * SYMBOL_BITS - 1),
                window.get_bit((place + 4) * SYMBOL_BITS - 1),
                window.get_bit((place + 3) * SYMBOL_BITS - 1),
                window.get_bit((place + 2) * SYMBOL_BITS - 1),
            ));
            if flags == MARK {
                self.marked.d.next = true;
                self.mark.d.next = place.to_bits();
            }
        }

        let mark = self.mark.q.val();
        if self.marked.q.val() {
            self.candidate.d.next = mark;
            self.votes.d.next = 1.into();
            if mark == self.place.q.val() {
                self.aligned.d.next = true;
            } else if mark == self.candidate.q.val() {
                self.votes.d.next = self.votes.q.val() + 1;
                if self.votes.q.val() == VOTES - 1 {
                    self.place.d.next = mark;
                    self.aligned.d.next = false;
                }
            }
        }

        let chosen = match self.place.q.val().index() {
            0 => window.get_bits::<WORD_BITS>(0),
            1 => window.get_bits::<WORD_BITS>(SYMBOL_BITS),
            2 => window.get_bits::<WORD_BITS>(2 * SYMBOL_BITS),
            _ => window.get_bits::<WORD_BITS>(3 * SYMBOL_BITS),
        };
        self.word.next = Received {
            data: concat::<64>((
                chosen.get_bits::<16>(3 * SYMBOL_BITS),
                chosen.get_bits::<16>(2 * SYMBOL_BITS),
                chosen.get_bits::<16>(SYMBOL_BITS),
                chosen.get_bits::<16>(0),
            )),
            flag: concat::<4>((
                chosen.get_bit(4 * SYMBOL_BITS - 1),
                chosen.get_bit(3 * SYMBOL_BITS - 1),
                chosen.get_bit(2 * SYMBOL_BITS - 1),
                chosen.get_bit(SYMBOL_BITS - 1),
            )),
            aligned: self.aligned.q.val(),
        };
    }

    fn prove(&mut self) {
        let place = self.place.q.val();
        let votes = self.votes.q.val();
        // No two marks fit in the flags of one window.
        for i in 0..4 {
            let symbols = window >> ((i + 1) * SYMBOL_BITS) as u64;
            let is_marked = !symbols.get_bit(4 * SYMBOL_BITS - 1)
                & symbols.get_bit(3 * SYMBOL_BITS - 1)
                & symbols.get_bit(2 * SYMBOL_BITS - 1)
                & symbols.get_bit(SYMBOL_BITS - 1);
            assert(
                "finds_just_the_marks",
                (self.marked.q.val() & (mark == i as u64)) == past(is_marked),
            );
        }
        let is_alike =
            past(self.marked.q.val() & (mark != place) & (mark == self.candidate.q.val()));
        let moves = is_alike & (past(votes) == VOTES - 1);
        assert("moves_after_three_marks", place == if moves { past(mark) } else { past(place) });
        if past(self.marked.q.val()) {
            assert(
                "counts_marks_in_a_row",
                votes == if is_alike { past(votes) + 1 } else { 1.into() },
            );
        }
        let is_confirmed = past(self.marked.q.val() & (mark == place));
        assert(
            "is_aligned_once_confirmed",
            self.word.val().aligned == (is_confirmed | (past(self.aligned.q.val()) & !moves)),
        );
        cover("finds_a_mark", is_confirmed);
    }
}
