//! Which failed messages a fault excuses: those whose pair had no route, or lost an end.

use super::{Failure, FlowId, Incident, Run};
use crate::Cluster;

/// The cycle in which each node was first killed, reset or stalled.
pub(super) struct Downs(Vec<Option<u64>>);

impl Downs {
    pub fn new(were_down: Vec<bool>, events: &[Incident]) -> Self {
        let mut first = Vec::from_iter(were_down.into_iter().map(|was| was.then_some(0)));
        for Incident { cycle, event } in events {
            if let Some(node) = event.victim() {
                first[node].get_or_insert(*cycle);
            }
        }
        Self(first)
    }

    /// A sender learns of its peer's reset only when it next sends, however late that is.
    fn excuse(&self, nodes: [usize; 2], cycle: u64) -> bool {
        nodes.into_iter().any(|node| self.0[node].is_some_and(|first| first <= cycle))
    }
}

impl<P> Run<'_, P> {
    /// A line on the failed messages that a fault excuses, and one on the others, if there are any.
    pub(super) fn failures(&self, cluster: &Cluster, downs: &Downs) -> [Option<String>; 2] {
        let flows = self.traffic.flows.iter().enumerate();
        let failed = flows.flat_map(|(id, flow)| flow.failures.iter().map(move |&end| (id, end)));
        let (excused, others) = failed
            .filter(|&(flow, Failure { number, .. })| !self.judged.contains(&(flow, number)))
            .partition::<Vec<_>, _>(|&(flow, Failure { cycle, .. })| {
                let nodes = self.traffic.nodes(flow);
                downs.excuse(nodes, cycle) || cluster.were_parted(nodes, cycle)
            });
        [excused, others].map(|failed| self.describe(&failed))
    }

    fn describe(&self, failed: &[(FlowId, Failure)]) -> Option<String> {
        let &(flow, Failure { cycle, outcome, .. }) =
            failed.iter().min_by_key(|(_, failure)| failure.cycle)?;
        let [from, to] = self.traffic.nodes(flow);
        Some(format!(
            "messages failed: {}, such as one from {from} to {to} with status {outcome} at cycle {cycle}",
            failed.iter().map(|(_, failure)| failure.count).sum::<u64>()
        ))
    }
}
