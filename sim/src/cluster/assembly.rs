//! Builds a cluster, and runs it up to its cycle 0.

use std::collections::VecDeque;
use std::rc::Rc;

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_gen::{Design, PhyKind};

use super::ahead::{Ahead, Kinds, Ranks, Seat};
use super::host::HostSide;
use super::node::Node;
use super::ports::Ports;
use super::wiring::lay_cables;
use super::{Board, Cluster, Crew, HeadStart, Managers, OwnClocks, Setup, Trace, Wire, stepping};
use crate::pcie::Settings;
use crate::verilator::RESET_CYCLES;
use crate::{Build, Error, Rtl, Wave};

/// With so many, even one thread gains: a node's state is fetched once for several cycles.
const MANY_NODES: usize = 64;

impl Cluster {
    /// Compiles the nodes unless they are cached, and runs until every host has enumerated its node and
    /// every ring can carry traffic. That is cycle 0.
    pub fn new(design: &Design, rtl: &Rtl, setup: Setup) -> Result<Self, Error> {
        Self::assemble(design, rtl, setup, &[], None)
    }

    /// Likewise on rank 0 of two or more, while the others [serve](super::serve_as_rank). It can be done once.
    #[doc(hidden)]
    pub fn across(
        design: &Design,
        rtl: &Rtl,
        setup: Setup,
        ranks: Rc<dyn Ranks>,
    ) -> Result<Self, Error> {
        let obstacle = match () {
            () if setup.wave.is_some() => "waves come from one process",
            () if design.params().phy != PhyKind::None => "nodes with a PHY stay in one process",
            () => return Self::assemble(design, rtl, setup, &[], Some(ranks)),
        };
        Err(Error::Input(format!("{obstacle}; run it with one rank")))
    }

    /// Like [`new`](Self::new), and records the pins of these nodes from power-on, for `take_recording`.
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
        Self::assemble(design, rtl, setup, recorded, None)
    }

    fn assemble(
        design: &Design,
        rtl: &Rtl,
        setup: Setup,
        recorded: &[usize],
        ranks: Option<Rc<dyn Ranks>>,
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
        let runs_ahead =
            ranks.is_some() || (recorded.is_empty() && gains_by_running_ahead(design, &setup));
        let host = design.topology().hosts().next().unwrap_or(0);
        let head_start = HeadStart::of(design, setup.longest_silence).for_model(&model(host)?);
        let (mut boards, mut seats, mut kinds) = (Vec::new(), Vec::new(), Kinds::new(rtl, build));
        for (id, ppm) in offsets.into_iter().enumerate() {
            let model = model(id)?;
            let links = design.topology().links(id).len();
            let sockets = stepping::sockets(design, &model, links, ppm, &mut random)?;
            let ports = Ports::of(&model, links, sockets.is_some())?;
            let seat = Seat {
                module: rtl.module_of(id).to_owned(),
                links,
                seed: random.random(),
                head_start,
            };
            let mut node = match &wave {
                _ if runs_ahead => Node::Away(kinds.stand_in(&seat)?),
                Some(wave) => Node::Here(
                    wave.instance(&model, &format!("node{id}"), seat.seed).into(),
                    head_start,
                ),
                None => Node::Here(model.instance(seat.seed).into(), head_start),
            };
            if let Some(instance) = node.instance().filter(|_| recorded.contains(&id)) {
                instance.start_recording();
            }
            let settings = Settings { seed: random.random(), ..setup.host };
            let host = HostSide::new(design, id, &model, settings)?;
            boards.push(Board::new(id, node, ports, sockets, host));
            seats.push(seat);
        }
        let own_clocks = boards[0].sockets.is_some().then(OwnClocks::default);
        let mut boards = Crew::new(boards, if runs_ahead { 1 } else { setup.threads }, Board::tick);
        let ahead = runs_ahead
            .then(|| Ahead::new(kinds, &seats, setup.threads, ranks, &mut boards, &wires));
        let mut cluster = Self {
            design: design.clone(),
            timing: design.params().transport_timing(),
            own_clocks,
            ahead: ahead.transpose()?,
            horizon: 0,
            reroute,
            boards,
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
        cluster.start_up(head_start)?;
        cluster.trace = trace;
        Ok(cluster)
    }

    fn await_rings(&mut self) -> Result<(), Error> {
        let ready = |board: &Board| board.host.is_ready() && board.all_links_up();
        self.until("the nodes and rings to start", |cluster| cluster.boards.iter().all(ready))
    }

    fn start_up(&mut self, head_start: HeadStart) -> Result<(), Error> {
        // A node keeps silent for a while after reset; a tick more leaves room for its pipeline.
        let silence = self.timing.silence - u64::from(head_start.ticks) * self.timing.tick;
        self.run(RESET_CYCLES as u64 + silence + self.timing.tick)?;
        self.await_rings()?;
        self.await_roll_calls()?;
        self.restart_count();
        self.managers.start();
        Ok(())
    }
}

/// Other hosts cannot say what they will drive, and do better on the threads of their nodes.
fn gains_by_running_ahead(design: &Design, setup: &Setup) -> bool {
    let params = design.params();
    let can = design.axi().is_none() && !params.has_hard_block() && params.phy == PhyKind::None;
    can && setup.wave.is_none() && (setup.threads > 1 || design.nodes() >= MANY_NODES)
}
