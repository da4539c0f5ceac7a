//! The runs in Verilator whose pins are recorded.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_gen::{Design, PhyKind, Topology};
use scivia_sim::pcie::Settings;
use scivia_sim::phy::{self, CYCLE, Clock, Sockets};
use scivia_sim::soak::SHORT_TIMEOUT;
use scivia_sim::{Build, Cluster, Event, Floating, ModelError, RESET_CYCLES, Rtl, Setup};

use super::exchange::Exchange;
use super::run::Run;
use crate::{Error, Verdict};

const CYCLES_ALONE: usize = 300;
/// Damages about one longest packet in four, on its way round a ring.
const ERRORS_IN_A_LAP: f64 = 1e-4;
const CUT_CYCLES: u64 = 200;

pub struct Traffic {
    /// By node.
    pub runs: BTreeMap<usize, Run>,
    pub notes: BTreeSet<String>,
}

/// A node with no cable and no host: after reset, every input but its own clocks is low.
pub fn record_alone(design: &Design, rtl: &Rtl, id: usize, seed: u64) -> Result<Run, Error> {
    let record = || {
        let model = rtl.build(rtl.module_of(id), Build::Fast)?;
        let links = 0..design.topology().links(id).len();
        let plugs = links.map(|link| phy::plug(design, &model, &format!("link{link}_")));
        let plugs: Option<Vec<_>> = plugs.collect::<Result<_, _>>()?;
        let mut sockets = plugs.map(|plugs| Sockets::new(Clock::new(0.0, 0), plugs));
        let (mut node, reset) = (model.instance(seed), model.port("rst")?);
        node.start_recording();
        for cycle in 0..RESET_CYCLES + CYCLES_ALONE {
            if let Some(sockets) = &mut sockets {
                sockets.allow(CYCLE);
                sockets.reaches_edge(&mut node);
            }
            node.set(reset, (cycle < RESET_CYCLES).into());
            // An assertion that fails here ends the recording, and fails the cluster's run too.
            _ = node.tick();
        }
        Ok::<_, ModelError>(Run::new(
            "alone",
            node.take_recording().expect("it was started"),
            sockets.is_some(),
        ))
    };
    record().map_err(|error| Error::from(&error))
}

/// The design's cluster, while these nodes start, carry traffic, suffer faults and start again.
pub fn record(
    design: &Design,
    rtl: &Rtl,
    nodes: &[usize],
    seed: u64,
) -> Result<Traffic, Box<dyn std::error::Error>> {
    // A near host saves cycles, and an uneven one makes every handshake wait now and then.
    let host = Settings {
        latency: 4,
        completion_jitter: 8,
        busy_percent: 20,
        pause_percent: 20,
        ..Settings::default()
    };
    let setup = Setup { seed, host, floating: Floating::Noise, ..Setup::new(design) };
    let mut cluster = Cluster::recording(design, rtl, setup, nodes)?;
    let mut exchange = Exchange::new(&mut cluster, Xoshiro256PlusPlus::seed_from_u64(seed));
    let pairs = Vec::from_iter(nodes.iter().map(|&node| pairs_around(design.topology(), node)));
    for (&node, pairs) in nodes.iter().zip(&pairs) {
        if !design.topology().is_switch(node) {
            exchange.everything(pairs[0])?;
        }
        pairs.iter().try_for_each(|&pair| exchange.packets(pair))?;
    }
    for (&node, pairs) in nodes.iter().zip(&pairs) {
        suffer(&mut exchange, node, pairs[0])?;
    }
    let mut notes = exchange.notes;
    notes.extend((!exchange.has_delivered).then(|| "no host could reach another's memory".into()));

    nodes.iter().try_for_each(|&node| cluster.inject(Event::Reset(node)))?;
    cluster.until("the rings to start again", |cluster| {
        nodes.iter().all(|&node| cluster.link_up(node))
    })?;
    let has_phy = design.params().phy != PhyKind::None;
    let run = |&node: &usize| {
        let recording = cluster.take_recording(node).expect("it was recorded");
        let run = Run::new("traffic", recording, has_phy);
        run.compares().then_some((node, run)).ok_or("no output could be compared")
    };
    Ok(Traffic { runs: nodes.iter().map(run).collect::<Result<_, _>>()?, notes })
}

/// Bit errors, and a cut of the node's first ring.
fn suffer(exchange: &mut Exchange, node: usize, pair: [usize; 2]) -> Verdict {
    let design = exchange.cluster.design();
    let ring = &design.rings()[design.topology().links(node)[0]];
    let (rate, name) = (ERRORS_IN_A_LAP / ring.members.len() as f64, ring.name.clone());
    let may_fail = design.params().timeout < SHORT_TIMEOUT;
    let soon = exchange.cluster.cycle() + CUT_CYCLES / 2;
    exchange.cluster.inject(Event::BitErrors(rate))?;
    exchange.cluster.schedule(soon, Event::Cut(name.clone()))?;
    exchange.cluster.schedule(soon + CUT_CYCLES, Event::Mend(name))?;
    let exchanged = (0..2).try_for_each(|_| exchange.packets(pair));
    if !may_fail {
        exchanged?;
    }
    exchange.cluster.run((soon + CUT_CYCLES + 1).saturating_sub(exchange.cluster.cycle()))?;
    Ok(exchange.cluster.inject(Event::BitErrors(0.0))?)
}

/// Pairs of hosts whose packets start, pass and change rings at `node`. A host's own come first.
fn pairs_around(topology: &Topology, node: usize) -> Vec<[usize; 2]> {
    let mut neighbours = Vec::new();
    for &ring in topology.links(node) {
        let hosts = nearest_hosts(topology, node, ring);
        neighbours.extend(hosts.first().into_iter().chain(hosts.last()));
    }
    neighbours.dedup();
    let own = neighbours.iter().map(|&peer| [node, peer]).filter(|_| !topology.is_switch(node));
    let passing = neighbours.windows(2).map(|pair| [pair[0], pair[1]]);
    let mut pairs = Vec::from_iter(own.chain(passing).filter(|[a, b]| a != b));
    if pairs.is_empty() {
        // All of this switch's rings lead to one host.
        let hosts = Vec::from_iter(topology.hosts().take(2));
        pairs.push([hosts[0], hosts[1]]);
    }
    pairs
}

/// The other hosts on `ring`, or if it has none, on the rings beyond it that are fewest steps away.
fn nearest_hosts(topology: &Topology, node: usize, ring: usize) -> Vec<usize> {
    let mut rings = BTreeSet::from([ring]);
    loop {
        let members = rings.iter().flat_map(|&ring| &topology.rings()[ring].members);
        let others = Vec::from_iter(members.copied().filter(|&member| member != node));
        let hosts = Vec::from_iter(others.iter().copied().filter(|&id| !topology.is_switch(id)));
        let known = rings.len();
        rings.extend(others.iter().flat_map(|&other| topology.links(other)));
        if !hosts.is_empty() || rings.len() == known {
            return hosts;
        }
    }
}
