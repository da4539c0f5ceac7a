//! The designs, and what their tests ask of a run.

use std::sync::LazyLock;

use scivia_gen::Design;
use scivia_sim::{Cluster, Event, Op, Pattern, Report, Reroute, Rtl, Setup, Workload};

pub static TORUS: LazyLock<Rig> =
    LazyLock::new(|| Rig::new(include_str!("../../../examples/torus.yaml")));
pub static SWITCHED: LazyLock<Rig> =
    LazyLock::new(|| Rig::new(include_str!("../../../examples/switched.yaml")));

pub struct Rig {
    design: Design,
    rtl: Rtl,
}

impl Rig {
    fn new(config: &str) -> Self {
        let design = Design::parse(config).unwrap();
        Self { rtl: Rtl::generate(&design).unwrap(), design }
    }

    pub fn start(&self, reroute: Reroute) -> Cluster {
        let setup = Setup { reroute, longest_silence: 0, ..Setup::new(&self.design) };
        Cluster::new(&self.design, &self.rtl, setup).unwrap_or_else(|error| panic!("{error}"))
    }
}

pub fn cut(ring: &str) -> Event {
    Event::Cut(ring.into())
}

pub fn mend(ring: &str) -> Event {
    Event::Mend(ring.into())
}

/// Runs `count` messages between all hosts. Exactly the pairs that are `apart` must get errors.
#[track_caller]
pub fn all_to_all(
    cluster: &mut Cluster,
    (op, count): (Op, u64),
    events: &[(u64, Event)],
    apart: impl Fn(usize, usize) -> bool,
) -> Report {
    let workload = Workload::new(Pattern::AllToAll, op, 256, count as _);
    let report = workload.run(cluster, events).unwrap();
    assert!(report.ok, "{report}");
    let hosts = cluster.design().topology().hosts().count();
    assert_eq!(report.flows.len(), hosts * (hosts - 1));
    for flow in &report.flows {
        let (from, to, messages) = (flow.from, flow.to, flow.messages);
        assert_eq!(messages.delivered + messages.failed, count, "{from} to {to}\n{report}");
        assert_eq!(messages.failed > 0, apart(from, to), "{from} to {to}\n{report}");
    }
    report
}

/// Whether a manager's tables are in this node, and not its presets.
pub fn is_installed(cluster: &mut Cluster, node: usize) -> bool {
    cluster.driver(node, |driver, device| driver.routing_status(device)).unwrap().installed
}

#[track_caller]
pub fn await_installations(cluster: &mut Cluster, count: u64) {
    cluster.until("an installation", |cluster| cluster.installations() >= count).unwrap();
}
