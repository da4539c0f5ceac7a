//! Two lists of jobs for one engine.

use scivia_hdl::prelude::*;

use super::job_list::JobList;
use crate::Params;

#[derive(LogicBlock, Default)]
pub(super) struct TwoLists<T: Pack> {
    pub clock: Signal<In, Domain>,
    /// Adds `job`, which must have room, to the main list, or with `aside` to the side list.
    pub adds: Signal<In, bool>,
    pub aside: Signal<In, bool>,
    pub job: Signal<In, T>,
    pub jobs: Source<T>,
    side_turn: Reg<bool>,
    main_list: JobList<T>,
    side_list: BlockFifo<T>,
}

impl<T: Pack> TwoLists<T> {
    pub fn new(params: &Params, main_depth: usize, side_depth: usize) -> Self {
        Self {
            main_list: JobList::new(main_depth),
            side_list: BlockFifo::new(side_depth).sparing_blocks(params.is_short_of_block_ram()),
            ..Self::default()
        }
    }
}

/// Gives a job from each list in turn, so the length of one does not slow the other. An empty list
/// passes.
#[hdl]
impl<T: Pack> Logic for TwoLists<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, side_turn);
        clock!(self, clock, main_list, side_list);
        self.main_list.adds.next = self.adds.val() & !self.aside.val();
        self.main_list.job.next = self.job.val();
        self.side_list.push.valid.next = self.adds.val() & self.aside.val();
        self.side_list.push.data.next = self.job.val();

        let side_turn = self.side_turn.q.val();
        let side_waits = self.side_list.pop.valid.val();
        let offers = if side_turn { side_waits } else { self.main_list.jobs.valid.val() };
        self.jobs.valid.next = offers;
        self.jobs.data.next =
            if side_turn { self.side_list.pop.data.val() } else { self.main_list.jobs.data.val() };
        self.main_list.jobs.ready.next = self.jobs.ready.val() & !side_turn;
        self.side_list.pop.ready.next = self.jobs.ready.val() & side_turn;
        if self.jobs.ready.val() | !offers {
            self.side_turn.d.next = side_waits & !side_turn;
        }
    }
}
