//! Joins pieces into runs.

use scivia_hdl::prelude::*;
use scivia_spec::window::control;

use super::records::{Cell, Cut, Entry, Fill, ImportId, LedgerWord, Piece, Run, Topic};

#[derive(LogicBlock, Default)]
pub(super) struct Gatherer {
    pub clock: Signal<In, Domain>,
    pub pieces: Sink<Piece>,
    /// The piece's.
    pub entry: Signal<In, Entry>,
    /// Wait for no more pieces.
    pub flush: Signal<In, bool>,
    /// Its entry is steady while `has_run`, but its bytes may grow.
    pub run: Signal<Out, Run>,
    pub has_run: Signal<Out, bool>,
    /// The run is not growing, and should not wait to.
    pub is_due: Signal<Out, bool>,
    /// Takes `cut` off the run; only when that `is_due`.
    pub cuts: Signal<In, bool>,
    pub cut: Signal<In, Cut>,
    /// Whose run it will have in the next cycle.
    pub upcoming: Signal<Out, ImportId>,
    pub fill: Signal<Out, Fill>,
    /// It takes a store to a control page.
    pub controls: Signal<Out, bool>,
    /// That store sets a word of the ledger.
    pub sets: Signal<Out, bool>,
    pub topic: Signal<Out, Topic>,
    pub word: Signal<Out, LedgerWord>,
    full: Reg<bool>,
    held: DataReg<Run>,
    buffer: Reg<bool>,
    is_complete: DataReg<bool>,
}

/// Holds one run, which grows for as long as it has to wait. A piece that does not join it waits
/// until it has gone, so stores keep their order, those to control pages too.
#[hdl]
impl Logic for Gatherer {
    fn update(&mut self) {
        dff_setup!(self, clock, full, held, buffer, is_complete);
        let piece = self.pieces.data.val();
        let place = piece.place;
        let has_piece = self.pieces.valid.val();
        let full = self.full.q.val();
        let buffer = self.buffer.q.val();
        let word_in_block = place.offset.get_bits::<5>(3);
        let last = concat::<8>((word_in_block, piece.last));
        self.pieces.ready.next = !full | piece.joins;
        let takes = self.pieces.fires();

        if !full {
            self.full.d.next = has_piece & !place.is_control;
            self.held.d.next.import = place.import;
            self.held.d.next.entry = self.entry.val();
            self.held.d.next.block = place.offset.get_bits::<20>(8);
            self.held.d.next.first = place.offset.resize::<8>();
        }
        if takes {
            self.held.d.next.last = last;
            self.is_complete.d.next = !piece.expects_more | last.all();
        }
        if self.cuts.val() {
            self.held.d.next.first = self.cut.val().rest;
            if self.cut.val().ends {
                self.full.d.next = false;
                self.buffer.d.next = !buffer;
            }
        }
        self.run.next = Run { buffer, ..self.held.q.val() };
        self.has_run.next = full;
        self.is_due.next = full
            & if has_piece { !piece.joins } else { self.is_complete.q.val() | self.flush.val() };
        self.upcoming.next = if full { self.held.q.val().import } else { place.import };

        let control_word = concat::<12>((place.offset.get_bits::<9>(3), bits::<3>(0)));
        let is_argument = control_word == control::ARGUMENT;
        let is_operand = (control_word == control::DATA) | is_argument;
        let is_lock = control_word == control::COMMAND;
        let is_ledger = is_lock | (control_word == control::FAULT);
        self.fill.next = Fill {
            halves: if !takes {
                0.into()
            } else if !place.is_control {
                3.into()
            } else if is_operand {
                piece.whole
            } else {
                0.into()
            },
            cell: Cell {
                is_operand: place.is_control,
                index: if place.is_control {
                    concat::<10>((place.import, place.offset.get_bit(3)))
                } else {
                    concat::<6>((buffer, word_in_block)).resize::<10>()
                },
            },
            data: piece.data,
        };
        let controls = has_piece & !full & place.is_control;
        self.controls.next = controls;
        self.sets.next = controls & is_ledger & piece.whole.get_bit(0);
        self.topic.next = Topic { import: place.import, is_lock };
        self.word.next = piece.data.resize::<32>().into();
    }

    fn prove(&mut self) {
        let run = self.run.val();
        if self.has_run.val() & past(!self.has_run.val()) {
            let start = past(place);
            let is_its_place = (run.import == start.import)
                & (concat::<28>((run.block, run.first)) == start.offset);
            assert(
                "begins_a_run_at_a_store_to_data",
                past(takes) & !start.is_control & (is_its_place | past(self.cuts.val())),
            );
            assert("keeps_its_entry", run.entry == past(self.entry.val()));
        } else if self.has_run.val() {
            let earlier = past(run);
            let is_same = Run { first: run.first, last: run.last, ..earlier } == run;
            assert("changes_only_the_ends_of_a_run", is_same);
            assert("grows_only_by_a_piece", past(takes) | (run.last == earlier.last));
            cover("grows", past(takes));
        }
    }
}
