//! The upkeep that one member does for its ring.

use scivia_hdl::prelude::*;

use crate::link::ports::{Idle, Role};

#[derive(LogicBlock, Default)]
pub(super) struct Scrubber {
    pub clock: Signal<In, Domain>,
    pub role: Signal<In, Role>,
    /// The `old` bit of the header or echo that is arriving.
    pub old: Signal<In, bool>,
    /// A packet or an echo is arriving, or something else shows that the ring has go bits.
    pub traffic: Signal<In, bool>,
    pub idle_in: Signal<In, Idle>,
    pub new_lap: Signal<In, bool>,
    pub pauses: Signal<In, bool>,
    /// A packet or an echo ends the pause, since its sender counts laps.
    pub disturbs: Signal<In, bool>,
    pub removes: Signal<Out, bool>,
    pub marks: Signal<Out, bool>,
    pub idle_out: Signal<Out, Idle>,
    pub restores_go: Signal<Out, bool>,
    /// Laps begun since a go bit or traffic last came by. Busy members may hold all the go bits
    /// for many laps, but three whole laps of silence leave every bypass FIFO empty.
    dry_laps: Reg<Bits<2>>,
    last_lap: Reg<bool>,
    disturbed: Reg<bool>,
}

/// Marks packets as old and has those removed that already are, begins each lap, gives the ring
/// its first go bits, and replaces them if they vanish. Does nothing unless elected.
///
/// A false change of the lap bit would go round for ever, and make every lap seem short. A pause
/// on a quiet ring lets all changes run out.
#[hdl]
impl Logic for Scrubber {
    fn update(&mut self) {
        dff_setup!(self, clock, dry_laps, last_lap, disturbed);
        let role = self.role.val();
        let idle = self.idle_in.val();
        let dry_laps = self.dry_laps.q.val();
        let restores = role.scrubber & self.new_lap.val() & dry_laps.all() & !idle.go;
        if idle.go | self.traffic.val() | !role.up {
            self.dry_laps.d.next = 0.into();
        } else if self.new_lap.val() {
            self.dry_laps.d.next = dry_laps + 1;
        }
        self.marks.next = role.scrubber;
        self.removes.next = role.scrubber & self.old.val();
        self.restores_go.next = restores;
        let disturbed = self.disturbed.q.val();
        self.disturbed.d.next = self.pauses.val() & (disturbed | self.disturbs.val());
        let holds = role.scrubber & self.pauses.val() & !disturbed;
        let lap = if holds { self.last_lap.q.val() } else { idle.lap ^ role.scrubber };
        self.last_lap.d.next = lap;
        self.idle_out.next = Idle {
            running: idle.running | role.scrubber,
            lap,
            go: idle.go | restores | (role.scrubber & !role.up),
        };
    }

    fn prove(&mut self) {
        let is_dry = role.up & !idle.go & !self.traffic.val();
        let counted = if is_dry { dry_laps + self.new_lap.val() } else { 0.into() };
        assert("counts_the_dry_laps", dry_laps == past(counted));
        let is_due = self.new_lap.val() & (dry_laps == 3) & !idle.go;
        assert("restores_go_after_three", self.restores_go.val() == (role.scrubber & is_due));
        assert("changes_no_idle_unless_elected", role.scrubber | (self.idle_out.val() == idle));
        if role.scrubber {
            let is_quiet =
                self.pauses.val() & !past(self.pauses.val() & (self.disturbs.val() | disturbed));
            let given = self.idle_out.val().lap;
            assert(
                "begins_laps_unless_it_pauses",
                given == if is_quiet { past(given) } else { !idle.lap },
            );
        }
    }
}
