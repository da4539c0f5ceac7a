//! The jobs that wait for one engine.

use scivia_hdl::prelude::*;

#[derive(LogicBlock)]
pub(super) struct JobList<T: Pack> {
    pub clock: Signal<In, Domain>,
    /// Adds `job`, which must have room, to the main list, or with `aside` to the side list.
    pub adds: Signal<In, bool>,
    pub aside: Signal<In, bool>,
    pub job: Signal<In, T>,
    pub jobs: Source<T>,
    side_turn: Reg<bool>,
    /// The RAM shows the job that is next; it is the side list's.
    fetched: Reg<bool>,
    fetched_aside: DataReg<bool>,
    full: Reg<bool>,
    front: DataReg<T>,
    main_list: Occupancy,
    side_list: Occupancy,
    entries: Ram<T, 16>,
    client: Ghost<Optional<Patience>>,
    _has_side: bool,
    /// The address bit that is set for the side list.
    _side: u64,
}

impl<T: Pack> JobList<T> {
    /// The side list may be the shorter, or have no room at all.
    pub fn new(main_depth: usize, side_depth: usize) -> Self {
        let side = main_depth.next_power_of_two();
        Self {
            clock: Signal::default(),
            adds: Signal::default(),
            aside: Signal::default(),
            job: Signal::default(),
            jobs: Source::default(),
            side_turn: Reg::default(),
            fetched: Reg::default(),
            fetched_aside: DataReg::default(),
            full: Reg::default(),
            front: DataReg::default(),
            main_list: Occupancy::new(main_depth),
            side_list: Occupancy::new(side_depth.max(1)),
            entries: Ram::new(if side_depth > 0 { side + side_depth } else { main_depth }),
            client: Ghost::new(Optional::when(side_depth > 0, Patience::default)),
            _has_side: side_depth > 0,
            _side: if side_depth > 0 { side as u64 } else { 0 },
        }
    }
}

impl<T: Pack> Default for JobList<T> {
    fn default() -> Self {
        Self::new(1, 0)
    }
}

/// Two FIFOs in one block RAM. Gives a job from each in turn, so the length of one does not slow
/// the other. An empty one passes, and a job that finds both empty is offered in the next cycle.
#[hdl]
impl<T: Pack> Logic for JobList<T> {
    fn update(&mut self) {
        dff_setup!(self, clock, side_turn, fetched, fetched_aside, full, front);
        clock!(self, clock, main_list, side_list, entries);
        let full = self.full.q.val();
        let fetched = self.fetched.q.val();
        let main_waits = self.main_list.has_data.val();
        let side_waits = self._has_side & self.side_list.has_data.val();
        let has_backlog = main_waits | side_waits;

        let aside = self.aside.val();
        let stores = self.adds.val() & (full | has_backlog);
        self.main_list.pushes.next = stores & !aside;
        self.side_list.pushes.next = stores & aside;
        self.entries.write_enable.next = stores;
        self.entries.write_address.next = if aside {
            self.side_list.write_address.val() | self._side
        } else {
            self.main_list.write_address.val()
        };
        self.entries.write_data.next = self.job.val();

        // The choice is made again in each cycle, until the front has room.
        let takes = fetched & !full;
        let fetches_aside = side_waits & (self.side_turn.q.val() | !main_waits);
        let fetched_aside = self.fetched_aside.q.val();
        self.entries.read_enable.next = has_backlog;
        self.entries.read_address.next = if fetches_aside {
            self.side_list.read_address.val() | self._side
        } else {
            self.main_list.read_address.val()
        };
        self.fetched.d.next = has_backlog & !takes;
        self.fetched_aside.d.next = fetches_aside;
        self.main_list.pops.next = takes & !fetched_aside;
        self.side_list.pops.next = takes & fetched_aside;

        self.jobs.valid.next = full;
        self.jobs.data.next = self.front.q.val();
        if full {
            self.full.d.next = !self.jobs.ready.val();
        } else {
            self.full.d.next = fetched | (self.adds.val() & !has_backlog);
            self.front.d.next = if fetched { self.entries.read_data.val() } else { self.job.val() };
            if fetched | !has_backlog {
                self.side_turn.d.next = !(if fetched { fetched_aside } else { aside });
            }
        }
    }

    fn prove(&mut self) {
        let offered = self.jobs.data.val().resize::<64>();
        let is_lone = self.adds.val() & !full & !has_backlog & !fetched;
        let following = if takes { self.entries.read_data.val() } else { self.job.val() };
        assert("holds_its_offer", self.jobs.is_steady());
        if past(takes | is_lone) {
            assert(
                "offers_the_next_job",
                self.jobs.valid.val() & (offered == past(following.resize::<64>())),
            );
        }
        cover("offers_a_stored_job", past(takes));
        if self._has_side {
            clock!(self, clock, client);
            self.client.waits.next = if any_constant::<bool>() {
                main_waits & !(takes & !fetched_aside)
            } else {
                side_waits & !(takes & fetched_aside)
            };
            self.client.chance.next = takes;
            self.client.limit.next = 1.into();
            if past(takes | is_lone) {
                let was_aside = past(if takes { fetched_aside } else { aside });
                assert("turns_to_the_other_list", self.side_turn.q.val() != was_aside);
            } else if past(full | has_backlog) {
                assert("keeps_the_turn", self.side_turn.q.val() == past(self.side_turn.q.val()));
            }
            let idled = past(has_backlog & !self.jobs.valid.val() & !takes);
            assert("idles_for_one_cycle_at_most", !idled | takes);
        }
    }
}
