//! Lets an invalidation or a fence wait for the DMA that began before it.

use scivia_hdl::prelude::*;

const MOST: usize = 16;

#[derive(LogicBlock)]
pub struct InFlight {
    pub clock: Signal<In, Domain>,
    pub starts: Signal<In, bool>,
    pub finishes: Signal<In, bool>,
    pub any: Signal<Out, bool>,
    /// No more may start.
    pub full: Signal<Out, bool>,
    /// Watch the transfers that started before this cycle.
    pub mark: Signal<In, bool>,
    /// From the next cycle, until the cycle after they have all finished.
    pub draining: Signal<Out, bool>,
    /// As if each transfer had a place in a FIFO.
    pub places: Occupancy,
    /// The place of the first that is not watched.
    marked: DataReg<Bits<16>>,
    watching: Reg<bool>,
    finished: Reg<bool>,
    /// The transfers from before the mark that have not finished.
    pub watched: Ghost<Reg<Bits<5>>>,
    after_them: Ghost<Round>,
}

impl Default for InFlight {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            starts: Signal::default(),
            finishes: Signal::default(),
            any: Signal::default(),
            full: Signal::default(),
            mark: Signal::default(),
            draining: Signal::default(),
            places: Occupancy::new(MOST),
            marked: DataReg::default().narrow(clog2(MOST)),
            watching: Reg::default(),
            finished: Reg::default(),
            watched: Ghost::default(),
            after_them: Ghost::new(Round::new(MOST)),
        }
    }
}

/// Counts transfers that finish in the order in which they start. Those that start after a mark do
/// not prolong the wait for it.
#[hdl]
impl Logic for InFlight {
    fn update(&mut self) {
        dff_setup!(self, clock, marked, watching, finished);
        clock!(self, clock, places);
        self.places.pushes.next = self.starts.val();
        self.places.pops.next = self.finishes.val();
        self.any.next = self.places.has_data.val();
        self.full.next = !self.places.has_room.val();
        self.draining.next = self.watching.q.val();
        self.finished.d.next = self.finishes.val();
        if self.mark.val() {
            self.marked.d.next = self.places.write_address.val();
            self.watching.d.next = self.places.has_data.val();
        } else if self.finished.q.val() & (self.places.read_address.val() == self.marked.q.val()) {
            self.watching.d.next = false;
        }
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, watched);
        let watched = self.watched.q.val();
        let level = self.places.level.val().resize::<5>();
        let left = if self.mark.val() { level } else { watched };
        self.watched.d.next = if left.any() & self.finishes.val() { left - 1 } else { left };
        self.after_them.place.next =
            (self.places.head.place.q.val() + watched.resize::<16>()) & (MOST as u64 - 1);
        cover("drains", past(watched == 1) & !watched.any());
        if watched.any() {
            assert("drains_until_they_finish", self.draining.val());
            assert(
                "marks_their_end",
                (watched <= level) & (self.marked.q.val() == self.after_them.address.val()),
            );
            assert(
                "marks_no_further_than_round",
                !(self.finished.q.val() & (watched == MOST as u64)),
            );
        }
    }
}
