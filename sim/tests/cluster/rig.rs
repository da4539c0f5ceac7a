//! Clusters for tests. Each configuration costs a build of the node, so there are few.

use std::sync::LazyLock;

use scivia_gen::Design;
use scivia_sim::{Cluster, Event, Messages, Op, Report, Reroute, Rtl, Setup, Workload};

pub static RING_OF_2: LazyLock<Rig> = LazyLock::new(|| Rig::new("topology: {ring: 2}"));
pub static RING_OF_4: LazyLock<Rig> = LazyLock::new(|| Rig::new("topology: {ring: 4}"));
pub static RING_OF_8: LazyLock<Rig> = LazyLock::new(|| Rig::new("topology: {ring: 8}"));
pub static TORUS_3X3: LazyLock<Rig> =
    LazyLock::new(|| Rig::new(include_str!("../../../examples/torus.yaml")));
pub static TORUS_4X4: LazyLock<Rig> = LazyLock::new(|| Rig::new("topology: {torus: [4, 4]}"));
pub static TORUS_2X2X2: LazyLock<Rig> = LazyLock::new(|| Rig::new("topology: {torus: [2, 2, 2]}"));
pub static SWITCHED: LazyLock<Rig> =
    LazyLock::new(|| Rig::new(include_str!("../../../examples/switched.yaml")));

pub struct Rig {
    pub design: Design,
    pub rtl: Rtl,
}

impl Rig {
    pub fn new(config: &str) -> Self {
        let design = Design::parse(config).unwrap();
        Self { rtl: Rtl::generate(&design).unwrap(), design }
    }

    pub fn setup(&self) -> Setup {
        // A torus would spend most of a test in its first silence.
        Setup { longest_silence: 20_000, ..Setup::new(&self.design) }
    }

    pub fn start(&self, setup: Setup) -> Cluster {
        Cluster::new(&self.design, &self.rtl, setup).unwrap_or_else(|error| panic!("{error}"))
    }

    pub fn cluster(&self) -> Cluster {
        self.start(self.setup())
    }

    pub fn rerouted_by(&self, reroute: Reroute) -> Cluster {
        self.start(Setup { reroute, ..self.setup() })
    }

    #[track_caller]
    pub fn run(&self, workload: &Workload, events: &[(u64, Event)]) -> Report {
        run(&mut self.cluster(), workload, events)
    }
}

/// The report of a run that must be ok.
#[track_caller]
pub fn run(cluster: &mut Cluster, workload: &Workload, events: &[(u64, Event)]) -> Report {
    let report = workload.run(cluster, events).unwrap();
    assert!(report.ok, "{workload:?}\n{report}");
    report
}

/// The size nearest to `size` that the operation can have.
pub fn size_for(op: Op, size: usize) -> usize {
    match op {
        Op::Atomic => 8,
        Op::Mailbox => size.min(scivia_spec::mailbox::MAX_BYTES),
        _ => size,
    }
}

pub fn all_delivered(sent: u64) -> Messages {
    let mut messages = Messages::default();
    (messages.sent, messages.delivered) = (sent, sent);
    messages
}
