//! The router: short routes between all connected nodes, with no cycle of queues.
//!
//! The search is greedy, and what it finds depends on the waits that it starts with. So it runs
//! from several starts, as many as the topology's size allows, and the best result is kept.

mod dependencies;
mod escape;
mod search;

use crate::{Tables, Topology, graph::Graph, ports::Ports, torus};
use dependencies::Dependencies;
use escape::{Escape, Shape};
use search::Search;

/// Tables for the rings that have not `failed`. They serve every pair that is still connected, in
/// every part, with no cycle of queues; a link takes only what some route needs it to.
///
/// On a whole torus the routes are the shortest, and those of the hardware's presets. With no ring
/// failed, none is longer than [`Topology::most_rings`].
///
/// ```
/// use scivia_routes::{Topology, check, route};
///
/// let torus = Topology::torus(&[3, 3])?;
/// let failed = ["x0", "y1"].map(|name| torus.ring_named(name).unwrap());
/// let tables = route(&torus, &failed);
/// assert_eq!((tables.out(0, 2), tables.out(0, 1)), (Some(1), None));
/// assert!(check(&torus, &failed, &tables).is_sound());
/// # Ok::<(), scivia_routes::Flaw>(())
/// ```
pub fn route(topology: &Topology, failed: &[usize]) -> Tables {
    best(topology, failed, usize::MAX)
}

/// Like [`route`], but a pair whose route is longer than [`Topology::most_rings`] gets none. These
/// are the tables to install, since the transport counts on that bound.
pub fn route_within(topology: &Topology, failed: &[usize]) -> Tables {
    best(topology, failed, topology.most_rings())
}

/// A node's first ring on its way to a destination, and the length of the whole way.
#[derive(Clone, Copy)]
struct Step {
    sender: usize,
    taker: usize,
    rings: usize,
    cables: usize,
    /// Turns to an earlier link. Avoiding them spreads a torus's load evenly over its rings.
    reversals: usize,
}

impl Step {
    /// The destination's own, which has no ports.
    const ARRIVED: Self =
        Self { sender: usize::MAX, taker: usize::MAX, rings: 0, cables: 0, reversals: 0 };

    /// The step of a node that reaches this one's through `taker`.
    fn after(self, ports: &Ports, sender: usize, taker: usize) -> Self {
        let cables = self.cables + ports.cables(sender, taker);
        let reversals = self.reversals + usize::from(self.sender < taker);
        Self { sender, taker, rings: self.rings + 1, cables, reversals }
    }

    /// Between steps of as many rings, the lower is better.
    fn rank(self) -> (usize, usize) {
        (self.cables, self.reversals)
    }
}

/// Over all pairs. The fields are in order of importance.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Cost {
    too_long: usize,
    rings: usize,
    cables: usize,
}

/// The waits that are put in after the tree's and before the search, where they close no cycle.
#[derive(Clone, Copy)]
enum Favour {
    /// Turns to later links, then crossings: the routes of a whole torus.
    LinkOrder,
    /// Crossings, so that members of one ring talk directly.
    Crossings,
    Nothing,
}

fn best(topology: &Topology, failed: &[usize], longest_kept: usize) -> Tables {
    // Destinations times ports, over all starts: about a quarter of a second.
    const EFFORT: usize = 1 << 24;
    // Where the roots lie in each part's list of rings.
    const EIGHTHS: [usize; 8] = [0, 7, 4, 2, 6, 1, 3, 5];

    if failed.is_empty() && !topology.axes().is_empty() {
        return torus::in_axis_order(topology);
    }
    let (ports, graph) = (Ports::new(topology, failed), Graph::new(topology, failed));
    let parts = graph.parts();
    let roots = |eighths| Vec::from_iter(parts.iter().map(|part| part[part.len() * eighths / 8]));
    let mut trees = Vec::from(EIGHTHS.map(|eighths| (roots(eighths), Shape::InLinkOrder)));
    // Only this tree is sure to keep a whole topology within its most rings.
    trees.insert(1, (parts.iter().map(|part| graph.centre(part)).collect(), Shape::Shallow));
    let favours = [Favour::LinkOrder, Favour::Crossings, Favour::Nothing];
    let starts = favours.iter().flat_map(|favour| trees.iter().map(move |tree| (tree, favour)));

    let affordable = EFFORT / (topology.nodes() * ports.all.len()).max(1);
    let mut best: Option<(Cost, Tables)> = None;
    for (done, ((roots, shape), &favour)) in (1..).zip(starts) {
        let escape = Escape::new(&ports, roots.iter().copied(), *shape);
        let (cost, tables, is_shortest) = attempt(topology, &ports, &escape, favour, longest_kept);
        best = best.filter(|(least, _)| *least <= cost).or(Some((cost, tables)));
        if is_shortest || done >= affordable && (cost.too_long == 0 || done > 1) {
            break;
        }
    }
    best.expect("there is a first start").1
}

fn attempt(
    topology: &Topology,
    ports: &Ports,
    escape: &Escape,
    favour: Favour,
    longest_kept: usize,
) -> (Cost, Tables, bool) {
    let mut dependencies = escape.dependencies();
    add_favoured(&mut dependencies, ports, favour);
    let mut search = Search::new(ports, &mut dependencies);
    let (mut cost, mut tables) = (Cost::default(), Tables::empty(topology));
    for destination in 0..topology.nodes() {
        for &port in &ports.of_node[destination] {
            tables.set_takes(destination, ports.all[port].link, destination, true);
        }
        for step in search.toward(destination, escape, topology.most_rings()).iter().flatten() {
            cost.too_long += usize::from(step.rings > topology.most_rings());
            cost.rings += step.rings;
            cost.cables += step.cables;
            if (1..=longest_kept).contains(&step.rings) {
                let (sender, taker) = (ports.all[step.sender], ports.all[step.taker]);
                tables.set_out(sender.node, destination, Some(sender.link));
                tables.set_takes(taker.node, taker.link, destination, true);
            }
        }
    }
    (cost, tables, !search.met_refusal())
}

fn add_favoured(dependencies: &mut Dependencies, ports: &Ports, favour: Favour) {
    if let Favour::LinkOrder = favour {
        for (taker, port) in ports.all.iter().enumerate() {
            for &onward in ports.of_node[port.node].iter().filter(|&&onward| onward > taker) {
                dependencies.allow_turn(taker, onward);
            }
        }
    }
    if let Favour::LinkOrder | Favour::Crossings = favour {
        for (sender, port) in ports.all.iter().enumerate() {
            for taker in ports.on_ring[port.ring].clone().filter(|&taker| taker != sender) {
                dependencies.allow_crossing(sender, taker);
            }
        }
    }
}
