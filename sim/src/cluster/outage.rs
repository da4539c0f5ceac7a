//! Which nodes a set of dead rings parts, given what may reroute.

use scivia_routes::{Tables, Topology};

use super::Reroute;

/// A time in which the same rings were dead.
pub(super) struct Outage {
    /// The cluster's age when it began, and when it ended.
    pub since: u64,
    pub until: Option<u64>,
    pub dead: Vec<usize>,
    topology: Topology,
    ways: Ways,
    /// Whether the tables make a cycle of queues, which may hold up any pair.
    may_jam: bool,
}

/// What decides whether a pair has a route.
enum Ways {
    /// The connected part of each node. The managers' router is under test, so it has no say.
    Parts(Vec<usize>),
    /// The tables that the hardware has by itself.
    Tables(Tables),
}

impl Outage {
    pub fn new(topology: &Topology, reroute: Reroute, dead: Vec<usize>, since: u64) -> Self {
        let (ways, may_jam) = if reroute.has_manager() || topology.is_plain_ring() {
            (Ways::Parts(scivia_routes::parts(topology, &dead)), false)
        } else {
            let known = if reroute.has_local_rules() { &dead[..] } else { &[] };
            let tables = scivia_routes::local(topology, known);
            let may_jam = !scivia_routes::check(topology, &dead, &tables).cycle.is_empty();
            (Ways::Tables(tables), may_jam)
        };
        Self { since, until: None, dead, topology: topology.clone(), ways, may_jam }
    }

    /// Whether a request or its response has no way.
    pub fn parts(&self, [a, b]: [usize; 2]) -> bool {
        match &self.ways {
            Ways::Parts(parts) => parts[a] != parts[b],
            Ways::Tables(tables) => !(self.carries(tables, a, b) && self.carries(tables, b, a)),
        }
    }

    /// Whether messages between these nodes may rightly fail.
    pub fn excuses(&self, nodes: [usize; 2]) -> bool {
        self.may_jam || self.parts(nodes)
    }

    fn carries(&self, tables: &Tables, from: usize, to: usize) -> bool {
        let path = std::iter::successors(Some(from), |&node| self.next(tables, node, to));
        path.take(self.topology.most_rings() + 1).any(|node| node == to)
    }

    /// The node that takes a packet for `to` off the ring on which `node` puts it.
    fn next(&self, tables: &Tables, node: usize, to: usize) -> Option<usize> {
        let ring = self.topology.links(node)[tables.out(node, to)?];
        let members = &self.topology.rings()[ring].members;
        let lap = members.iter().cycle().skip_while(|&&member| member != node).skip(1);
        let takes = |&member: &usize| {
            self.topology.link_on(member, ring).is_some_and(|link| tables.takes(member, link, to))
        };
        lap.take(members.len() - 1).copied().find(takes).filter(|_| !self.dead.contains(&ring))
    }
}

#[cfg(test)]
mod tests {
    use scivia_routes::Ring;

    use super::*;

    /// The pairs of hosts that these rings excuse.
    fn excused(topology: &Topology, reroute: Reroute, rings: &[&str]) -> Vec<[usize; 2]> {
        let dead = rings.iter().map(|name| topology.ring_named(name).unwrap()).collect();
        let outage = Outage::new(topology, reroute, dead, 0);
        let hosts = topology.hosts();
        let pairs = hosts.clone().flat_map(|a| hosts.clone().map(move |b| [a, b]));
        pairs.filter(|&[a, b]| a < b && outage.excuses([a, b])).collect()
    }

    #[test]
    fn one_dead_ring_of_a_torus_excuses_nothing_unless_nothing_reroutes() {
        for lengths in [&[3, 3][..], &[2, 2], &[5, 2], &[2, 2, 2], &[3, 2, 4]] {
            let torus = Topology::torus(lengths).unwrap();
            for ring in torus.rings() {
                for &reroute in Reroute::ALL {
                    let is_harmless = excused(&torus, reroute, &[&ring.name]).is_empty();
                    assert_eq!(is_harmless, reroute != Reroute::None, "{ring:?}, {reroute}");
                }
            }
        }
    }

    #[test]
    fn without_rerouting_a_ring_parts_those_whose_requests_or_responses_use_it() {
        let excused = excused(&Topology::torus(&[3, 3]).unwrap(), Reroute::None, &["x0"]);
        let uses_x0 = |[a, b]: [usize; 2]| a < 3 && a % 3 != b % 3;
        assert!(excused.len() == 15 && excused.into_iter().all(uses_x0));
    }

    #[test]
    fn two_dead_rings_excuse_what_the_local_rules_lose_only_if_there_is_no_manager() {
        let torus = Topology::torus(&[3, 3]).unwrap();
        assert!(excused(&torus, Reroute::Both, &["y0", "y1"]).is_empty());
        assert!(!excused(&torus, Reroute::Hardware, &["y0", "y1"]).is_empty());
        let alone = excused(&torus, Reroute::Both, &["x1", "y1"]);
        assert!(alone.len() == 8 && alone.iter().all(|pair| pair.contains(&4)));
    }

    #[test]
    fn a_dead_plain_ring_parts_every_pair() {
        for &reroute in Reroute::ALL {
            assert_eq!(excused(&Topology::torus(&[4]).unwrap(), reroute, &["x0"]).len(), 6);
        }
    }

    #[test]
    fn a_ring_with_no_way_round_parts_its_members_from_all() {
        let rings = vec![Ring::new("a", [0, 1, 4]), Ring::new("b", [2, 3, 4])];
        let excused = excused(&Topology::named(rings, &[4]).unwrap(), Reroute::Both, &["a"]);
        assert_eq!(excused, [[0, 1], [0, 2], [0, 3], [1, 2], [1, 3]]);
    }
}
