use std::collections::BTreeMap;

use scivia_routes::{Outlook, Tables, Topology, local, local_with};

use crate::{rings, small_tori, torus, walker::Walk};

fn by_itself(torus: &Topology, failed: &[usize]) -> Walk {
    Walk::new(torus, failed, &local(torus, failed))
}

#[test]
fn any_one_dead_ring_leaves_every_pair_served_with_no_cycle_of_queues() {
    for torus in small_tori().filter(|torus| torus.axes().len() > 1) {
        for ring in 0..torus.rings().len() {
            let (walk, axes) = (by_itself(&torus, &[ring]), torus.axes());
            assert_eq!(
                walk.delivered.len(),
                torus.nodes() * (torus.nodes() - 1),
                "{axes:?} {ring}"
            );
            assert!(!walk.can_deadlock(), "{axes:?} {ring}");
            assert_eq!(walk.longest(), axes.len() + 1, "{axes:?} {ring}");
        }
    }
}

#[test]
fn two_dead_rings_can_be_too_many() {
    let torus = torus(&[4, 4]);
    assert!(by_itself(&torus, &rings(&torus, &["x0", "y0"])).can_deadlock());
    assert!(by_itself(&torus, &rings(&torus, &["x0", "x2"])).can_deadlock());
    assert!(by_itself(&torus, &rings(&torus, &["y1", "y2"])).lost() > 0);
}

#[test]
fn the_last_axis_needs_the_probe() {
    let torus = torus(&[3, 3]);
    let up = |node: usize| [true, node % 3 != 1, false];
    let unprobed = local_with(&torus, |node| Outlook { up: up(node), neighbour_down: false });
    assert!(Walk::new(&torus, &rings(&torus, &["y1"]), &unprobed).lost() > 0);
}

/// Chooses every node's outlook afresh at each lookup, to keep one packet going.
struct Chance<'a> {
    torus: &'a Topology,
    /// The tables under each outlook.
    tables: &'a [Tables],
    to: usize,
    may_turn_back: bool,
    /// By node and the ring that the packet came on. None while it is being worked out.
    known: BTreeMap<(usize, Option<usize>), Option<usize>>,
}

impl Chance<'_> {
    /// The most rings still to come, or None if the packet can loop.
    fn longest(&mut self, at: usize, came_on: Option<usize>) -> Option<usize> {
        if let Some(&known) = self.known.get(&(at, came_on)) {
            return known;
        }
        self.known.insert((at, came_on), None);
        let (torus, tables, to, mut most) = (self.torus, self.tables, self.to, 0);
        for (link, &ring) in torus.links(at).iter().enumerate() {
            let may_send = tables.iter().any(|tables| tables.out(at, to) == Some(link));
            if !may_send || came_on == Some(ring) && !self.may_turn_back {
                continue;
            }
            most = most.max(1);
            let mut node = at;
            for _ in &torus.rings()[ring].members {
                node = torus.downstream(node, link);
                let takes = |tables: &Tables| tables.takes(node, link, to);
                if tables.iter().any(takes) {
                    most = most.max(1 + self.longest(node, Some(ring))?);
                }
                if tables.iter().all(takes) {
                    break;
                }
            }
        }
        self.known.insert((at, came_on), Some(most));
        Some(most)
    }
}

fn longest_by_chance(torus: &Topology, may_turn_back: bool) -> Option<usize> {
    let outlook = |n: u8| Outlook { up: [1, 2, 4].map(|bit| n & bit != 0), neighbour_down: n >= 8 };
    let tables = Vec::from_iter((0..16).map(|n| local_with(torus, |_| outlook(n))));
    let mut most = 0;
    for to in 0..torus.nodes() {
        let mut chance =
            Chance { torus, tables: &tables, to, may_turn_back, known: <_>::default() };
        for from in 0..torus.nodes() {
            most = most.max(chance.longest(from, None)?);
        }
    }
    Some(most)
}

#[test]
fn no_mix_of_link_states_and_stale_probes_sends_a_packet_past_the_most_rings() {
    for torus in small_tori() {
        let (longest, axes) = (longest_by_chance(&torus, false), torus.axes());
        assert!(longest.is_some_and(|rings| rings <= torus.most_rings()), "{axes:?}: {longest:?}");
    }
}

#[test]
fn the_most_rings_are_no_more_than_needed() {
    for torus in [torus(&[3, 3]), torus(&[3, 3, 3])] {
        assert_eq!(longest_by_chance(&torus, false), Some(torus.most_rings()));
    }
}

#[test]
fn a_packet_could_loop_if_a_node_sent_it_back_onto_its_ring() {
    assert_eq!(longest_by_chance(&torus(&[3, 3]), true), None);
}
