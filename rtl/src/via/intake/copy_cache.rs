//! Keeps the doorbells of descriptors that had to wait.

use scivia_hdl::prelude::*;

use super::records::Copied;
use crate::via::{FetchJob, Number, Queue, Reply, Slot};

const LINE_BITS: usize = 8;
const WORD_BITS: usize = LINE_BITS + 2;

states! { enum Step { Idle, Storing, Reading, Offering, Missing } }

record! {
    /// Whose doorbell a line holds.
    struct Owner { queue: Queue, lap: Bits<4>, with_copy: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct CopyCache {
    pub clock: Signal<In, Domain>,
    /// A doorbell whose descriptor `waits` is in the tray, which is `lent` from the next cycle.
    pub reply: Signal<In, Reply>,
    /// These four are as in the doorbell.
    pub has_copy: Signal<In, bool>,
    pub borrows: Signal<Out, bool>,
    pub lent: Signal<In, bool>,
    pub returns: Signal<Out, bool>,
    /// These three are as in the tray.
    pub rolls: Signal<Out, bool>,
    pub oldest: Signal<In, Bits<64>>,
    pub cached: Signal<Out, Bits<64>>,
    pub jobs: Sink<FetchJob>,
    /// There may be a hit in the next cycle.
    pub nearing: Signal<Out, bool>,
    pub hits: Source<Copied>,
    pub misses: Source<FetchJob>,
    step: Reg<Step>,
    phase: DataReg<Bits<3>>,
    queue: DataReg<Queue>,
    number: DataReg<Number>,
    with_copy: DataReg<bool>,
    spread: Signal<Local, Bits<LINE_BITS>>,
    first_line: DataReg<Bits<LINE_BITS>>,
    owner: DataReg<Owner>,
    lap: DataReg<Bits<4>>,
    earlier_lap: DataReg<Bits<4>>,
    is_hit: DataReg<bool>,
    owners: Ram<Owner, LINE_BITS>,
    words: Ram<Bits<64>, WORD_BITS>,
    missed: Stage<FetchJob>,
}

/// A cache of 256 lines that all queues share, by each descriptor's number. A doorbell always takes
/// its line, and Next stays good, so nothing is ever allocated or freed. Every waiting descriptor
/// has written its line, so a line that names it is never stale.
///
/// A job hits if its copy is here, and the next doorbell too if the queue has one; they are then in
/// the tray. A doorbell waits for one lookup at most.
#[hdl]
impl Logic for CopyCache {
    fn update(&mut self) {
        dff_setup!(self, clock, step, phase, queue, number, with_copy, first_line, owner);
        dff_setup!(self, clock, lap, earlier_lap, is_hit);
        clock!(self, clock, owners, words, missed);
        let step = self.step.q.val();
        let phase = self.phase.q.val();
        let queue = self.queue.q.val();
        let number = self.number.q.val();
        let job = self.jobs.data.val();
        let reply = self.reply.val();
        let lent = self.lent.val();

        // Queues with neighbouring numbers start far apart.
        self.spread.next = 0.into();
        for i in 0..LINE_BITS {
            let bit = queue.resize::<LINE_BITS>().get_bit(i);
            self.spread.next = self.spread.val().replace_bit(LINE_BITS - 1 - i, bit);
        }
        let line = number.resize::<LINE_BITS>() ^ self.spread.val();
        let lap = number.get_bits::<4>(LINE_BITS);
        self.owners.write_enable.next = step == Step::Storing;
        self.owners.write_address.next = line;
        self.owners.write_data.next = Owner { queue, lap, with_copy: self.with_copy.q.val() };
        self.owners.read_enable.next = step == Step::Reading;
        self.owners.read_address.next = line;

        // A lookup reads this descriptor's copy and the next one's doorbell. `line` moves on after
        // the first word, to check the next owner in time, so the middle two use `first_line`.
        let place = phase.resize::<2>();
        let word_line = if place.xor() { self.first_line.q.val() } else { line };
        let word = concat::<WORD_BITS>((word_line, place));
        self.first_line.d.next = word_line;
        self.words.write_enable.next = step == Step::Storing;
        self.words.write_address.next = word;
        self.words.write_data.next = self.oldest.val();
        self.words.read_enable.next = step == Step::Reading;
        self.words.read_address.next = word;
        self.cached.next = self.words.read_data.val();
        self.rolls.next = matches!(step, Step::Storing | Step::Reading);

        self.owner.d.next = self.owners.read_data.val();
        self.lap.d.next = lap;
        self.earlier_lap.d.next = self.lap.q.val();
        let owner = self.owner.q.val();
        let is_owned = (owner.queue == queue) & (owner.lap == self.earlier_lap.q.val());
        let has_job = self.jobs.valid.val() & !self.missed.pop.valid.val();
        let borrows = has_job & !job.refill;
        let has_stored = (step == Step::Storing) & place.all();
        let has_read = (step == Step::Reading) & phase.get_bit(2);
        self.phase.d.next = phase + 1;
        if (step == Step::Idle) | has_stored {
            self.phase.d.next = 0.into();
            self.queue.d.next = if lent { job.queue } else { reply.queue };
            self.number.d.next = if lent { job.number } else { reply.number };
            self.with_copy.d.next = self.has_copy.val();
        }
        match step {
            Step::Idle => {
                if reply.valid & reply.waits {
                    self.step.d.next = Step::Storing;
                } else if lent {
                    self.step.d.next = Step::Reading;
                }
            }
            Step::Storing => {
                if has_stored {
                    self.step.d.next = if borrows { Step::Reading } else { Step::Idle };
                }
            }
            Step::Reading => {
                if phase == 0 {
                    self.number.d.next = number + 1;
                }
                if phase == 2 {
                    self.is_hit.d.next = is_owned & owner.with_copy;
                }
                if phase == 3 {
                    self.is_hit.d.next = self.is_hit.q.val() & (is_owned | !job.follow);
                }
                if has_read {
                    self.step.d.next =
                        if self.is_hit.q.val() { Step::Offering } else { Step::Missing };
                }
            }
            Step::Offering => {
                if self.hits.ready.val() {
                    self.step.d.next = Step::Idle;
                }
            }
            Step::Missing => self.step.d.next = Step::Idle,
        }

        let has_looked =
            (step == Step::Missing) | ((step == Step::Offering) & self.hits.ready.val());
        let refills = has_job & job.refill;
        self.borrows.next = borrows;
        self.returns.next = has_looked | (has_stored & !borrows);
        self.jobs.ready.next = has_looked | refills;
        self.nearing.next = has_read | (step == Step::Offering);
        self.hits.valid.next = step == Step::Offering;
        self.hits.data.next = Copied {
            points: job.follow,
            slot: Slot { index: job.number.resize::<3>(), queue },
            pointed: number.resize::<3>(),
        };
        self.missed.push.valid.next = (step == Step::Missing) | refills;
        self.missed.push.data.next = job;
        connect!(self.missed.pop => self.misses);
    }
}
