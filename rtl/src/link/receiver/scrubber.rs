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
    pub removes: Signal<Out, bool>,
    pub marks: Signal<Out, bool>,
    pub idle_out: Signal<Out, Idle>,
    pub restores_go: Signal<Out, bool>,
    /// Laps begun since a go bit or traffic last came by. Busy members may hold all the go bits
    /// for many laps, but three whole laps of silence leave every bypass FIFO empty.
    dry_laps: Reg<Bits<2>>,
}

/// Marks packets as old and has those removed that already are, begins each lap, gives the ring
/// its first go bits, and replaces them if they vanish. Does nothing unless elected.
#[hdl]
impl Logic for Scrubber {
    fn update(&mut self) {
        dff_setup!(self, clock, dry_laps);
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
        self.idle_out.next = Idle {
            running: idle.running | role.scrubber,
            lap: idle.lap ^ role.scrubber,
            go: idle.go | restores | (role.scrubber & !role.up),
        };
    }
}
