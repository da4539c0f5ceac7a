//! Several flows on one cluster.

use scivia_sim::pcie::Settings;
use scivia_sim::soak::SHORT_TIMEOUT;
use scivia_sim::{Cluster, Error, Event, Reroute, Setup};

use super::flow::{Flow, Message, any_messages};
use crate::prelude::*;

/// Cycles after the last completion in which a late copy would show.
pub(in crate::properties) const LINGER: u64 = 500;

/// A sender and a receiver, and their messages.
pub(super) type Plan = ([usize; 2], Vec<Message>);

pub(super) fn any_plans(design: &Design) -> impl Strategy<Value = Vec<Plan>> + use<> {
    vec((any_pair(design), any_messages(1..16)), 1..5)
}

/// A cluster as users run it: with both kinds of rerouting.
pub(super) fn managed(rig: &Rig, setup: Setup) -> Result<Cluster, Error> {
    Cluster::new(rig.design(), rig.rtl(), Setup { reroute: Reroute::Both, ..setup })
}

pub(super) fn with_host(rig: &Rig, host: Settings) -> Result<Cluster, Error> {
    managed(rig, Setup { host, ..rig.setup() })
}

pub(super) struct Traffic<'a> {
    rig: &'a Rig<'a>,
    pub cluster: Cluster,
    pub flows: Vec<Flow>,
}

impl<'a> Traffic<'a> {
    pub fn new(rig: &'a Rig<'a>, cluster: Cluster) -> Self {
        Self { rig, cluster, flows: Vec::new() }
    }

    /// Opens a flow for each plan whose nodes have a context left.
    pub fn open(&mut self, plans: &[Plan]) -> Result<(), Error> {
        let rig = self.rig;
        for (nodes, messages) in plans {
            let ends = || self.flows.iter().flat_map(|flow| flow.ends);
            let used = |&node| ends().filter(|end| end.node == node).count();
            if nodes.iter().all(|node| used(node) < rig.design().params().contexts) {
                self.flows.push(Flow::open(&mut self.cluster, *nodes, messages, &mut rig.rng())?);
            } else {
                rig.note("flows were left out for want of contexts");
            }
        }
        Ok(())
    }

    pub fn post(&mut self) -> Result<(), Error> {
        self.flows.iter().try_for_each(|flow| flow.post(&mut self.cluster))
    }

    /// Opens and posts.
    pub fn start(rig: &'a Rig<'a>, cluster: Cluster, plans: &[Plan]) -> Result<Self, Error> {
        let mut traffic = Self::new(rig, cluster);
        traffic.open(plans)?;
        traffic.post()?;
        Ok(traffic)
    }

    pub fn reset(&mut self, node: usize) -> Result<(), Error> {
        self.flows.iter_mut().for_each(|flow| flow.note_reset(node));
        self.cluster.inject(Event::Reset(node))
    }

    /// Runs until `done`, or for `limit` cycles. Returns whether it is done.
    pub fn within(&mut self, limit: u64, done: impl Fn(&[Flow]) -> bool) -> Result<bool, Error> {
        for _ in 0..limit {
            if done(&self.flows) {
                break;
            }
            self.cluster.tick()?;
            observe(&mut self.cluster, &mut self.flows)?;
        }
        Ok(done(&self.flows))
    }

    pub fn run(&mut self, cycles: u64) -> Result<(), Error> {
        self.within(cycles, |_| false).map(drop)
    }

    /// Runs until `done`, under the cluster's watchdog.
    pub fn until(&mut self, awaited: &str, done: impl Fn(&[Flow]) -> bool) -> Result<(), Error> {
        let mut observed = Ok(());
        self.cluster.until(awaited, |cluster| {
            observed = observe(cluster, &mut self.flows);
            observed.is_err() || done(&self.flows)
        })?;
        observed
    }

    /// Runs until every message has ended. All must have succeeded, unless a reset took one end.
    pub fn finish(&mut self) -> Result<(), Error> {
        self.until("every message to end", all_over)?;
        self.run(LINGER)?;
        let mut flows = self.flows.iter().filter(|flow| !flow.is_lost());
        if self.rig.design().params().timeout >= SHORT_TIMEOUT {
            flows.for_each(Flow::assert_succeeded);
        } else if !flows.all(Flow::has_succeeded) {
            self.rig.note("failed messages were accepted, since the timeout is short");
        }
        Ok(())
    }

    /// Closes every flow. From then on, a write to their memory is a failure.
    pub fn close(&mut self) -> Result<(), Error> {
        while let Some(flow) = self.flows.last() {
            flow.close(&mut self.cluster)?;
            // A message whose sender was reset may still have been landing.
            claim_writes(&mut self.cluster, &mut self.flows);
            self.flows.pop();
        }
        Ok(())
    }
}

pub(super) fn all_over(flows: &[Flow]) -> bool {
    flows.iter().all(Flow::is_over)
}

/// Says whether any was to a descriptor.
fn claim_writes(cluster: &mut Cluster, flows: &mut [Flow]) -> bool {
    let writes: Vec<_> = cluster.take_writes().collect();
    for &write in &writes {
        // A write with no address in the process is to a descriptor.
        let Some(address) = write.address else { continue };
        let claimed = flows.iter_mut().any(|flow| flow.claim(cluster, write, address));
        assert!(claimed, "a write belongs to no message: {write:x?}");
    }
    writes.iter().any(|write| write.address.is_none())
}

fn observe(cluster: &mut Cluster, flows: &mut [Flow]) -> Result<(), Error> {
    if claim_writes(cluster, flows) {
        flows.iter_mut().try_for_each(|flow| flow.poll(cluster))?;
    }
    Ok(())
}
