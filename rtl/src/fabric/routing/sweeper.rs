//! Visits every destination in turn, whenever the presets may have changed.

use scivia_hdl::prelude::*;

use super::records::{Damage, Entry, Update, Visit};

#[derive(LogicBlock, Default)]
pub(super) struct Sweeper {
    pub clock: Signal<In, Domain>,
    pub damage: Signal<In, Damage>,
    /// The tables are the driver's.
    pub installed: Signal<In, bool>,
    pub visit: Signal<Out, Visit>,
    /// `damage`, held steady through each sweep.
    pub assumed: Signal<Out, Damage>,
    /// The presets' answer, a cycle after each visit.
    pub preset: Signal<In, Entry>,
    /// The driver's write. It must wait until `sweeping` is low.
    pub written: Signal<In, Update>,
    pub update: Signal<Out, Update>,
    pub filled: Signal<Out, bool>,
    pub sweeping: Signal<Out, bool>,
    running: Reg<bool>,
    destination: Reg<Bits<12>>,
    swept_for: Reg<Damage>,
    /// Sweeps since reset, as a thermometer. The first only lets the presets find their own node.
    sweeps: Reg<Bits<2>>,
    outdated: Reg<bool>,
    visited: Reg<Visit>,
    updating: Reg<Update>,
    was_sweeping: Reg<bool>,
    is_filled: Reg<bool>,
    _last_node: u64,
}

impl Sweeper {
    pub fn new(nodes: usize) -> Self {
        Self {
            destination: Reg::default().narrow(clog2(nodes)),
            was_sweeping: Reg::new(true),
            _last_node: nodes as u64 - 1,
            ..Self::default()
        }
    }
}

/// Writes a destination a cycle, and finishes every sweep that it starts. Sweeps twice after reset,
/// and then when the damage changes or the driver hands the tables back.
#[hdl]
impl Logic for Sweeper {
    fn update(&mut self) {
        dff_setup!(self, clock, running, destination, swept_for, sweeps, outdated);
        dff_setup!(self, clock, visited, updating, was_sweeping, is_filled);
        let running = self.running.q.val();
        let destination = self.destination.q.val();
        let installed = self.installed.val();
        let visited = self.visited.q.val();
        let has_swept_twice = self.sweeps.q.val().get_bit(1);
        let outdated = self.outdated.q.val() | installed;
        let changed = self.damage.val() != self.swept_for.q.val();
        let is_due = !has_swept_twice | (!installed & (outdated | changed));

        self.outdated.d.next = outdated;
        if running {
            self.destination.d.next = destination + 1;
            if destination == self._last_node {
                self.destination.d.next = 0.into();
                self.running.d.next = false;
                self.sweeps.d.next = (self.sweeps.q.val() << 1) | 1;
            }
        } else if is_due {
            self.running.d.next = true;
            self.swept_for.d.next = self.damage.val();
            self.outdated.d.next = false;
        }
        self.visit.next = Visit { valid: running, destination };
        self.assumed.next = self.swept_for.q.val();

        self.visited.d.next = Visit { valid: running, destination };
        self.updating.d.next = self.written.val();
        if visited.valid {
            self.updating.d.next =
                Update { valid: true, destination: visited.destination, entry: self.preset.val() };
        }
        self.update.next = self.updating.q.val();

        self.was_sweeping.d.next = is_due | running | visited.valid;
        self.sweeping.next = self.was_sweeping.q.val();
        self.is_filled.d.next = self.is_filled.q.val() | (has_swept_twice & !visited.valid);
        self.filled.next = self.is_filled.q.val();
    }

    fn check(&mut self) {
        cover("reroute_by_the_driver", self.written.val().valid);
        cover("reroute_back_to_the_presets", has_swept_twice & !running & !installed & outdated);
    }

    fn prove(&mut self) {
        let visit = self.visit.val();
        let goes_on = past(visit.valid & (visit.destination < self._last_node));
        assert(
            "visits_every_node_in_turn",
            visit.destination == if goes_on { past(visit.destination) + 1 } else { 0.into() },
        );
        assert("finishes_every_sweep", (visit.valid | !goes_on) & (destination <= self._last_node));
        let starts = visit.valid & !past(visit.valid);
        assert(
            "assumes_one_damage_a_sweep",
            self.assumed.val()
                == if starts { past(self.damage.val()) } else { past(self.assumed.val()) },
        );
        let rests = past(has_swept_twice & !visit.valid & (installed | !(changed | outdated)));
        assert(
            "sweeps_only_for_a_reason",
            !(rests & visit.valid) & (has_swept_twice | !past(has_swept_twice)),
        );
        assert("sweeps_twice_at_first", self.sweeps.q.val() != 2);
        cover("sweeps", goes_on);
    }
}
