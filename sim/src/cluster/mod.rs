//! A whole cluster: each node's Verilog, its host and driver, and the cables between them.

mod board;
mod cable;
mod crew;
mod device;
mod event;
mod host;
mod idle;
mod inspect;
mod mailboxes;
mod managers;
mod outage;
mod ports;
mod process;
mod scatter;
mod schedule;
mod setup;
mod stepping;
mod trace;
mod verbs;
mod watching;
mod windows;
mod wiring;

use std::collections::VecDeque;
use std::vec::Drain;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_gen::Design;
use scivia_spec::transport::Timing;

pub use cable::{Cable, Floating};
pub(crate) use device::Meanwhile;
pub use device::NodeDevice;
pub use event::Event;
pub(crate) use event::check_host;
pub use inspect::DmaWrite;
pub use mailboxes::{Mail, Mailbox};
pub use setup::{Reroute, Setup};
pub use stepping::Tap;
pub use verbs::{Buffer, Endpoint};
pub use windows::{Exported, OpenAtomic, OpenBarrier, OpenLoad, Window};

use crate::bench::RESET_CYCLES;
use crate::pcie::Settings;
use crate::watcher::Watcher;
use crate::{Build, Error, Incident, Recording, Rtl, Wave};
use board::Board;
use crew::Crew;
use device::Agent;
use host::HostSide;
use managers::Managers;
use outage::Outage;
use ports::Ports;
use stepping::OwnClocks;
use trace::Trace;
use wiring::{Wire, lay_cables};

/// A running cluster.
///
/// Each kind of node is compiled once, and instantiated with random state. Time passes only in
/// calls that say so; a CPU's own work, such as posting, takes none.
///
/// ```no_run
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// use scivia_sim::{Cluster, Rtl, Setup};
///
/// let design = scivia_gen::Design::parse("topology: {ring: 4}")?;
/// let mut cluster = Cluster::new(&design, &Rtl::generate(&design)?, Setup::new(&design))?;
/// let [sender, receiver] = cluster.connect(0, 2)?;
/// let (letter, inbox) = (cluster.buffer(0, 5)?, cluster.buffer(2, 5)?);
/// cluster.write(letter, b"hello");
/// cluster.post_receive(receiver, &[inbox])?;
/// cluster.post_send(sender, &[letter])?;
/// assert!(cluster.wait_receive(receiver)?.is_ok());
/// assert_eq!(cluster.read(inbox), b"hello");
/// # Ok(()) }
/// ```
///
/// # Panics
/// Methods that take a node's id panic if there is no such node.
pub struct Cluster {
    design: Design,
    timing: Timing,
    reroute: Reroute,
    boards: Crew<Board>,
    wires: Vec<Wire>,
    own_clocks: Option<OwnClocks>,
    /// Each node's driver: opened at first use, and absent while a call is using it.
    agents: Vec<Option<Agent>>,
    managers: Managers,
    connections: u16,
    /// By node, if [`Setup::scattered`].
    driver_seeds: Vec<u64>,
    /// Cycles since power came on.
    age: u64,
    /// The age at cycle 0.
    origin: u64,
    /// In order of cycle.
    schedule: VecDeque<(u64, Event)>,
    history: Vec<Incident>,
    /// Oldest first. Only the last can be going on.
    outages: Vec<Outage>,
    writes: Vec<DmaWrite>,
    random: Xoshiro256PlusPlus,
    wave: Option<Wave>,
    trace: Option<Trace>,
    watcher: Option<Box<Watcher>>,
}

impl Cluster {
    /// Compiles the nodes unless they are cached, and runs until every host has enumerated its node and
    /// every ring can carry traffic. That is cycle 0.
    pub fn new(design: &Design, rtl: &Rtl, setup: Setup) -> Result<Self, Error> {
        Self::recording(design, rtl, setup, &[])
    }

    /// Likewise, and records the pins of these nodes from power-on, for `take_recording`.
    ///
    /// With a PHY all are reset again once the rings are up, so that nothing after that depends on
    /// their first state.
    #[doc(hidden)]
    pub fn recording(
        design: &Design,
        rtl: &Rtl,
        setup: Setup,
        recorded: &[usize],
    ) -> Result<Self, Error> {
        if setup.threads == 0 {
            return Err(Error::Input("0 threads can run nothing; use 1 or more".into()));
        }
        setup.host.check().map_err(Error::Input)?;
        let offsets = setup.check_clocks(design)?;
        let reroute = setup.reroute.on(design)?;
        let mut random = Xoshiro256PlusPlus::seed_from_u64(setup.seed);
        let wires = lay_cables(design, &setup, &mut random);
        let labels = wires.iter().map(|Wire { ring, from, to, .. }| {
            format!("{} {}>{}", design.rings()[*ring].name, from.node, to.node)
        });
        let trace = setup.trace.as_deref().map(|path| Trace::create(path, labels)).transpose()?;

        let build = if setup.wave.is_some() { Build::Waves } else { setup.build };
        let model = |id| rtl.build(rtl.module_of(id), build);
        let wave = setup.wave.as_deref().map(|path| Wave::create(&model(0)?, path)).transpose()?;
        let mut boards = Vec::new();
        for (id, ppm) in offsets.into_iter().enumerate() {
            let model = model(id)?;
            let links = design.topology().links(id).len();
            let sockets = stepping::sockets(design, &model, links, ppm, &mut random)?;
            let ports = Ports::of(&model, links, sockets.is_some())?;
            let mut node = match &wave {
                Some(wave) => wave.instance(&model, &format!("node{id}"), random.random()),
                None => model.instance(random.random()),
            };
            if recorded.contains(&id) {
                node.start_recording();
            }
            let settings = Settings { seed: random.random(), ..setup.host };
            let host = HostSide::new(design, id, &model, settings)?;
            boards.push(Board::new(id, node, ports, sockets, host));
        }
        let params = design.params();
        let mut cluster = Self {
            design: design.clone(),
            timing: params.transport_timing(),
            own_clocks: boards[0].sockets.is_some().then(OwnClocks::default),
            reroute,
            boards: Crew::new(boards, setup.threads, Board::tick),
            wires,
            agents: (0..design.nodes()).map(|_| None).collect(),
            managers: Managers::new(design),
            connections: 0,
            driver_seeds: Vec::new(),
            age: 0,
            origin: 0,
            schedule: VecDeque::new(),
            history: Vec::new(),
            outages: Vec::new(),
            writes: Vec::new(),
            random,
            wave,
            trace: None,
            watcher: None,
        };
        if setup.scattered && !cluster.is_axi() {
            cluster.scatter_hosts(setup.seed);
        }
        if cluster.own_clocks.is_some() && !recorded.is_empty() {
            cluster.await_rings()?;
            cluster.boards.iter_mut().for_each(Board::reset);
            cluster.restart_count();
        }
        cluster.start_up()?;
        cluster.trace = trace;
        Ok(cluster)
    }

    fn await_rings(&mut self) -> Result<(), Error> {
        let ready = |board: &Board| board.host.is_ready() && board.all_links_up();
        self.until("the nodes and rings to start", |cluster| cluster.boards.iter().all(ready))
    }

    fn start_up(&mut self) -> Result<(), Error> {
        self.await_rings()?;
        // A node keeps silent for a while after reset; a tick more leaves room for its pipeline.
        let awake = RESET_CYCLES as u64 + self.timing.silence + self.timing.tick;
        self.run(awake.saturating_sub(self.cycle()))?;
        self.restart_count();
        self.managers.start();
        Ok(())
    }

    pub fn design(&self) -> &Design {
        &self.design
    }

    pub fn reroute(&self) -> Reroute {
        self.reroute
    }

    /// Cycles since start-up, or since the start of the last workload or script.
    pub fn cycle(&self) -> u64 {
        self.age - self.origin
    }

    /// Makes this cycle 0.
    pub(crate) fn restart_count(&mut self) {
        self.origin = self.age;
        self.wires.iter_mut().for_each(|wire| wire.meter.words = 0);
    }

    /// Runs one cycle. Where nodes have clocks of their own, that is one of the design's `clock`.
    pub fn tick(&mut self) -> Result<(), Error> {
        self.step(None)
    }

    /// Likewise, with a tap on every cable.
    ///
    /// # Panics
    /// If the design has a PHY, whose cables carry no words.
    #[doc(hidden)]
    pub fn tick_tapped(&mut self, tap: Tap) -> Result<(), Error> {
        assert!(self.own_clocks.is_none(), "only a cable with no PHY can be tapped");
        self.step(Some(tap))
    }

    fn step(&mut self, tap: Option<Tap>) -> Result<(), Error> {
        let cycle = self.cycle();
        self.apply_due_events()?;
        match self.own_clocks {
            None => self.step_on_one_clock(tap)?,
            Some(_) => self.step_on_own_clocks()?,
        }
        self.age += 1;
        for (node, board) in self.boards.iter().enumerate() {
            if let Some(cause) = &board.failure {
                return Err(Error::Hardware { node, cycle, cause: cause.clone() });
            }
        }
        self.collect_writes(cycle)?;
        self.step_managers()
    }

    /// Runs this many cycles.
    pub fn run(&mut self, cycles: u64) -> Result<(), Error> {
        (0..cycles).try_for_each(|_| self.tick())
    }

    /// Runs until `done`, which is asked before each cycle. After [`patience`](Self::patience)
    /// cycles it gives up with a hang that names `awaited` and the occupied queues.
    pub fn until(
        &mut self,
        awaited: &str,
        mut done: impl FnMut(&mut Self) -> bool,
    ) -> Result<(), Error> {
        self.wait(awaited, &mut |_| Ok(()), |cluster| Ok(done(cluster).then_some(())))
    }

    /// Like [`until`](Self::until), for a value, and with other work to do after each cycle.
    pub(crate) fn wait<T>(
        &mut self,
        awaited: &str,
        meanwhile: Meanwhile,
        mut poll: impl FnMut(&mut Self) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        for _ in 0..self.patience() {
            if let Some(value) = poll(self)? {
                return Ok(value);
            }
            self.tick()?;
            meanwhile(self)?;
        }
        Err(self.hang(awaited))
    }

    /// The writes that nodes have made to their hosts' memory since the last call, oldest first.
    pub fn take_writes(&mut self) -> Drain<'_, DmaWrite> {
        self.writes.drain(..)
    }

    /// Writes out what the trace has buffered. Dropping the cluster does too, but hides an error.
    pub fn flush_trace(&mut self) -> Result<(), Error> {
        self.trace.as_mut().map_or(Ok(()), Trace::flush)
    }

    #[doc(hidden)]
    pub fn take_recording(&mut self, node: usize) -> Option<Recording> {
        self.boards[node].take_recording()
    }

    /// A seed that follows from the cluster's.
    pub(crate) fn draw_seed(&mut self) -> u64 {
        self.random.random()
    }
}
