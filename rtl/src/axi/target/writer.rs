//! Drives the channels AW and W.

use scivia_hdl::prelude::*;

use super::records::{PayloadWord, Transfer, WriteBeat};
use super::results::BACKLOG;

#[derive(LogicBlock, Default)]
pub(super) struct AxiWriter {
    pub clock: Signal<In, Domain>,
    pub words: Sink<PayloadWord>,
    pub addresses: Source<Transfer>,
    pub beats: Source<WriteBeat>,
    /// B has come for the oldest write.
    pub answered: Signal<In, bool>,
    /// It has come for every write.
    pub is_quiet: Signal<Out, bool>,
    /// `words` offers a lock's. The second stays there, and holds all stores back, until `lock_leaves`.
    pub has_operand: Signal<Out, bool>,
    pub lock_leaves: Signal<In, bool>,
    /// With `lock_leaves`, and only when it is quiet.
    pub lock_writes: Signal<In, bool>,
    pub lock_value: Signal<In, Bits<64>>,
    has_address: Reg<bool>,
    address: Reg<Transfer>,
    has_beat: Reg<bool>,
    beat: Reg<WriteBeat>,
    pub unanswered: Occupancy,
}

impl AxiWriter {
    pub fn new() -> Self {
        Self { unanswered: Occupancy::new(BACKLOG), ..Self::default() }
    }
}

/// Offers a write's address and its first beat in the same cycle, both from registers. Neither
/// waits for the other to be taken, and no write waits for an earlier one's response.
///
/// The registers are reset, and load only what is offered, so no pin is ever unknown.
#[hdl]
impl Logic for AxiWriter {
    fn update(&mut self) {
        dff_setup!(self, clock, has_address, address, has_beat, beat);
        clock!(self, clock, unanswered);
        let word = self.words.data.val();
        let has_address = self.has_address.q.val();
        let lock_writes = self.lock_writes.val();
        let may_go = !word.is_lock & !(word.opens & has_address);
        let has_word = self.words.valid.val();
        let advances = !self.has_beat.q.val() | self.beats.ready.val();
        self.has_operand.next = has_word & word.is_lock;
        self.words.ready.next =
            (may_go & advances) | (word.is_lock & !word.last) | self.lock_leaves.val();

        let gives_beat = (has_word & may_go) | lock_writes;
        if advances {
            self.has_beat.d.next = gives_beat;
        }
        if advances & has_word {
            self.beat.d.next = WriteBeat {
                data: if lock_writes { self.lock_value.val() } else { word.data },
                strobes: word.strobes,
                last: word.last,
            };
        }
        self.beats.valid.next = self.has_beat.q.val();
        self.beats.data.next = self.beat.q.val();

        let opens = advances & gives_beat & word.opens;
        self.has_address.d.next = opens | (has_address & !self.addresses.ready.val());
        if has_word & !has_address {
            self.address.d.next = word.transfer;
        }
        self.addresses.valid.next = has_address;
        self.addresses.data.next = self.address.q.val();

        self.unanswered.pushes.next = opens;
        self.unanswered.pops.next = self.answered.val();
        self.is_quiet.next = !self.unanswered.has_data.val();
    }
}
