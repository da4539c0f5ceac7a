//! The side of the elastic buffer that runs on this node's clock.

use scivia_hdl::prelude::*;
use scivia_spec::link::BAD_RUN;

use super::{Entry, LOW, Received};
use crate::link::Idle;

/// Cycles from one inserted idle to the next, at least. They are good idles, so more of them could
/// hide a dead cable from the link.
const REST: u64 = 2 * BAD_RUN - 1;

#[derive(LogicBlock, Default)]
pub(super) struct IdleInserter {
    pub clock: Signal<In, Domain>,
    pub entries: Sink<Entry>,
    pub level: Signal<In, Bits<8>>,
    pub word: Signal<Out, Received>,
    /// The last word out was received, and ended a packet or was none.
    between: Reg<bool>,
    low: Reg<bool>,
    rest: Reg<Bits<5>>,
    rested: Reg<bool>,
    latest: Reg<Idle>,
    out: Reg<Received>,
    since: Ghost<Reg<Bits<6>>>,
    newest: Ghost<Reg<Idle>>,
}

/// Inserts an idle between packets while the FIFO is low, and gives zeros when it is empty.
///
/// That idle repeats the last good one, so it begins no lap. It has no go bit, which the node
/// upstream may be holding back.
#[hdl]
impl Logic for IdleInserter {
    fn update(&mut self) {
        dff_setup!(self, clock, between, low, rest, rested, latest, out);
        let entry = self.entries.data.val();
        let inserts = self.between.q.val() & self.low.q.val() & self.rested.q.val();
        let passes = self.entries.valid.val() & !inserts;
        self.entries.ready.next = !inserts;
        self.between.d.next = passes & !entry.joined;
        self.low.d.next = self.level.val() < LOW;
        self.rest.d.next = if self.rested.q.val() { 0.into() } else { self.rest.q.val() + 1 };
        self.rested.d.next = (self.rested.q.val() & !inserts) | (self.rest.q.val() == REST);
        if passes & entry.idle {
            self.latest.d.next =
                Idle { go: false, ..Idle::from(entry.word.data.get_bits::<8>(56)) };
        }

        let fields = Bits::<8>::from(self.latest.q.val());
        let symbol = concat::<16>((fields, !fields));
        if inserts {
            self.out.d.next.data = concat::<64>((symbol, symbol, symbol, symbol));
            self.out.d.next.flag = 0.into();
        } else {
            self.out.d.next = if passes { entry.word } else { Received::default() };
        }
        self.word.next = self.out.q.val();
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, since, newest);
        let since = self.since.q.val();
        let word = self.word.val();
        let is_due = past(self.entries.fires() & !entry.joined) & past(self.level.val() < LOW);
        self.since.d.next =
            if self.entries.ready.val() { since + (since <= REST) } else { 0.into() };
        if self.entries.fires() & entry.idle {
            self.newest.d.next = Idle::from(entry.word.data.get_bits::<8>(56));
        }
        assert("inserts_once_it_has_rested", self.entries.ready.val() != (is_due & (since > REST)));
        if past(!self.entries.ready.val()) {
            let repeated = Idle { go: false, ..self.newest.q.val() };
            assert("repeats_the_last_idle", Idle::from(word.data.get_bits::<8>(56)) == repeated);
            cover("inserts", true);
        } else if past(self.entries.valid.val()) {
            assert("passes_a_word_unchanged", word == past(entry.word));
        }
    }
}
