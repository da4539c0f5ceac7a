//! Makes faults and repairs happen, now or at a given cycle.

use super::{Cluster, Event};
use crate::{Error, Incident};

impl Cluster {
    /// Makes something happen now.
    pub fn inject(&mut self, event: Event) -> Result<(), Error> {
        event.check(&self.design)?;
        match &event {
            Event::BitErrors(rate) => {
                self.wires.iter_mut().for_each(|wire| wire.cable.set_error_rate(*rate));
            }
            Event::Cut(name) | Event::Mend(name) => {
                let rings = self.design.rings();
                let first = self.wires.iter_mut().find(|wire| rings[wire.ring].name == *name);
                first.expect("the ring exists").cable.cut = matches!(event, Event::Cut(_));
            }
            Event::Kill(node) => self.boards[*node].kill(),
            Event::Reset(node) => self.boards[*node].reset(),
            Event::Stall(node) => self.boards[*node].set_stalled(true),
            Event::Resume(node) => self.boards[*node].set_stalled(false),
        }
        let cycle = self.cycle();
        self.trace.iter_mut().try_for_each(|trace| trace.remark(cycle, format_args!("{event}")))?;
        self.history.push(Incident { cycle, event });
        Ok(())
    }

    /// Makes something happen when [`cycle`](Self::cycle) has reached `cycle`. Events of one cycle
    /// keep the order of the calls.
    pub fn schedule(&mut self, cycle: u64, event: Event) -> Result<(), Error> {
        event.check(&self.design)?;
        let place = self.schedule.partition_point(|(earlier, _)| *earlier <= cycle);
        self.schedule.insert(place, (cycle, event));
        Ok(())
    }

    pub(crate) fn apply_due_events(&mut self) -> Result<(), Error> {
        let now = self.cycle();
        while let Some((_, event)) = self.schedule.pop_front_if(|(cycle, _)| *cycle <= now) {
            self.inject(event)?;
        }
        Ok(())
    }

    pub(crate) fn cancel_events(&mut self) {
        self.schedule.clear();
    }
}
