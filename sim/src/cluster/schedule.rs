//! Makes faults and repairs happen, now or at a given cycle, and knows whom they part.

use super::{Ahead, Cluster, Event, Outage, Wire};
use crate::{Error, Incident};

impl Cluster {
    /// Makes something happen now.
    pub fn inject(&mut self, event: Event) -> Result<(), Error> {
        event.check(&self.design)?;
        assert!(
            self.ahead.as_ref().is_none_or(Ahead::is_caught_up),
            "the nodes have run past {event}"
        );
        match &event {
            Event::BitErrors(rate) => {
                self.wires.iter_mut().for_each(|wire| wire.cable.set_error_rate(*rate));
            }
            Event::Cut(name) | Event::Mend(name) => {
                self.first_wire(name).cable.cut = matches!(event, Event::Cut(_));
            }
            Event::Slip(name) => {
                let Wire { line, cable, .. } = self.first_wire(name);
                line.as_mut().expect("the event was checked").slip(cable);
            }
            Event::Kill(node) => self.boards[*node].kill(),
            Event::Reset(node) => self.boards[*node].reset(),
            Event::Stall(node) => self.boards[*node].set_stalled(true),
            Event::Resume(node) => self.boards[*node].set_stalled(false),
        }
        if let Event::Reset(node) = event {
            self.note_dead_rings(Some(node));
        }
        self.note_dead_rings(None);
        let cycle = self.cycle();
        self.trace.iter_mut().try_for_each(|trace| trace.remark(cycle, format_args!("{event}")))?;
        self.history.push(Incident { cycle, event });
        Ok(())
    }

    fn first_wire(&mut self, ring: &str) -> &mut Wire {
        let rings = self.design.rings();
        let first = self.wires.iter_mut().find(|wire| rings[wire.ring].name == ring);
        first.expect("the ring exists")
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

    /// A node in reset takes its rings down for a moment.
    fn note_dead_rings(&mut self, in_reset: Option<usize>) {
        let is_off = |node| self.boards[node].is_killed() || in_reset == Some(node);
        let broken = self.wires.iter().filter(|wire| wire.cable.cut || is_off(wire.from.node));
        let mut dead = Vec::from_iter(broken.map(|wire| wire.ring));
        dead.dedup();
        if let Some(present) = self.outages.last_mut().filter(|outage| outage.until.is_none()) {
            if present.dead == dead {
                return;
            }
            present.until = Some(self.age);
        }
        if !dead.is_empty() {
            self.outages.push(Outage::new(self.design.topology(), self.reroute, dead, self.age));
        }
    }

    /// Whether nothing that was done to the cluster keeps these two apart.
    pub(crate) fn can_meet(&self, nodes: [usize; 2]) -> bool {
        let present = self.outages.last().filter(|outage| outage.until.is_none());
        nodes.into_iter().all(|node| self.is_up(node))
            && present.is_none_or(|outage| !outage.parts(nodes))
    }

    /// Whether these two had no working route at `cycle`, or so shortly before that a message
    /// could still fail of it.
    pub(crate) fn were_parted(&self, nodes: [usize; 2], cycle: u64) -> bool {
        let (age, patience) = (self.origin + cycle, self.patience());
        let begun = &self.outages[..self.outages.partition_point(|outage| outage.since <= age)];
        let is_recent = |outage: &&Outage| outage.until.is_none_or(|end| age <= end + patience);
        begun.iter().rev().take_while(is_recent).any(|outage| outage.excuses(nodes))
    }
}
