//! The connection between two nodes, and when it can be used.

use scivia_spec::mailbox::Address;

use super::{FlowId, Path, Traffic};
use crate::{Cluster, Endpoint, Window};

/// Repairs in a row that may bring no message through, before the hosts give up.
const VAIN_REPAIRS: u8 = 2;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Phase {
    Broken,
    /// Receives may be posted.
    Joined,
    Open,
}

/// What one node holds of a connection. It dies with that life of the node.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub node: usize,
    pub life: u64,
    pub link: Link,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Link {
    Vi(Endpoint),
    /// The peer's buffer.
    Window(Window),
    /// The peer's.
    Mailbox(Address),
    /// AXI4 nodes need nothing set up.
    Axi,
}

impl End {
    pub fn vi(self) -> Option<Endpoint> {
        if let Link::Vi(end) = self.link { Some(end) } else { None }
    }
}

pub(super) struct Connection {
    pub nodes: [usize; 2],
    pub path: Path,
    pub ends: [Option<End>; 2],
    pub phase: Phase,
    pub vain_repairs: u8,
    /// The cycle of the last transport error.
    pub failed_at: Option<u64>,
}

/// Whether a flow's next message can be posted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Readiness {
    Ready,
    Later,
    /// The connection is broken, and nothing will mend it.
    Lost,
}

impl Connection {
    pub fn new(nodes: [usize; 2], path: Path) -> Self {
        Self {
            nodes,
            path,
            ends: [None; 2],
            phase: Phase::Broken,
            vain_repairs: 0,
            failed_at: None,
        }
    }

    /// This side's end, unless its node has been killed or reset since.
    pub fn live_end(&self, cluster: &Cluster, side: usize) -> Option<End> {
        self.ends[side].filter(|end| end.life == cluster.life(end.node))
    }

    /// Takes note of a completion.
    pub fn note(&mut self, ok: bool) {
        if ok {
            self.vain_repairs = 0;
        } else {
            self.phase = Phase::Broken;
        }
    }

    fn is_sound(&self, cluster: &Cluster) -> bool {
        self.phase == Phase::Open && (0..2).all(|side| self.live_end(cluster, side).is_some())
    }

    fn wants_repair(&self, cluster: &Cluster) -> bool {
        !self.is_sound(cluster) && self.vain_repairs < VAIN_REPAIRS && cluster.can_meet(self.nodes)
    }
}

impl Traffic {
    /// A sender cannot know that its peer is dead, so it goes on until the hardware tells it.
    pub fn readiness(&self, cluster: &Cluster, flow: FlowId) -> Readiness {
        let connection = &self.connections[flow / 2];
        let end =
            connection.live_end(cluster, flow % 2).filter(|_| connection.phase == Phase::Open);
        match end {
            _ if connection.wants_repair(cluster) => Readiness::Later,
            Some(_) if self.flows[flow].is_locking() => Readiness::Later,
            Some(end) if cluster.driver_life(end.node).is_some() => Readiness::Ready,
            Some(_) => Readiness::Later,
            None if cluster.will_heal() || self.flows[flow].open() > 0 => Readiness::Later,
            None => Readiness::Lost,
        }
    }

    /// Whether the flow's receiver has been killed or reset since their connection was made.
    pub fn has_lost_its_peer(&self, cluster: &Cluster, flow: FlowId) -> bool {
        self.connections[flow / 2].live_end(cluster, 1 - flow % 2).is_none()
    }

    /// Whether the flow's connection is open, and has both its ends.
    pub fn is_sound(&self, cluster: &Cluster, flow: FlowId) -> bool {
        self.connections[flow / 2].is_sound(cluster)
    }

    /// Whether the flow's connection should be made again now.
    pub fn is_ripe(&self, cluster: &Cluster, flow: FlowId) -> bool {
        let connection = &self.connections[flow / 2];
        connection.wants_repair(cluster)
            && connection.failed_at.is_none_or(|cycle| cluster.has_rested_since(cycle))
            && [flow, flow ^ 1].into_iter().all(|flow| self.flows[flow].open() == 0)
    }

    /// Makes the hosts try again, however often they have failed.
    pub fn persist(&mut self, flow: FlowId) {
        self.connections[flow / 2].vain_repairs = 0;
    }
}
