//! Joins pieces into runs.

use scivia_hdl::prelude::*;

use super::records::{Piece, Run};

#[derive(LogicBlock, Default)]
pub(super) struct RunGatherer {
    pub clock: Signal<In, Domain>,
    pub pieces: Sink<Piece>,
    pub runs: Source<Run>,
    pub busy: Signal<Out, bool>,
    growing: Reg<bool>,
    complete: Reg<bool>,
    run: DataReg<Run>,
}

/// Holds one run, and offers it once it cannot grow. It takes a piece in every cycle, but loses one
/// when a piece that might have joined does not.
#[hdl]
impl Logic for RunGatherer {
    fn update(&mut self) {
        dff_setup!(self, clock, growing, complete, run);
        let piece = self.pieces.data.val();
        let has_piece = self.pieces.valid.val();
        let growing = self.growing.q.val();
        let complete = self.complete.q.val();
        let starts = !growing & (!complete | self.runs.ready.val());
        self.pieces.ready.next = starts | (growing & piece.joins);
        self.runs.valid.next = complete;
        self.runs.data.next = self.run.q.val();
        self.busy.next = growing | complete;

        if starts {
            self.growing.d.next = has_piece & piece.may_grow;
            self.complete.d.next = has_piece & !piece.may_grow;
            self.run.d.next = piece.run;
        } else if growing & has_piece {
            self.growing.d.next = piece.joins & piece.may_grow;
            self.complete.d.next = !(piece.joins & piece.may_grow);
            if piece.joins {
                self.run.d.next.last = piece.run.last;
                self.run.d.next.ends = piece.run.ends;
            }
        }
    }

    fn prove(&mut self) {
        assert("grows_only_within_a_burst", !(growing & (complete | self.run.q.val().ends)));
    }
}
