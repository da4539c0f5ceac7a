//! A whole cluster: each node's Verilog, its host and driver, and the cables between them.

mod ahead;
mod assembly;
mod board;
mod cable;
mod calls;
mod crew;
mod device;
mod event;
mod head_start;
mod host;
mod idle;
mod inspect;
mod mailboxes;
mod managers;
mod node;
mod outage;
mod ports;
mod process;
mod scatter;
mod schedule;
mod setup;
mod stepping;
mod together;
mod trace;
mod verbs;
mod watching;
mod windows;
mod wiring;

use std::collections::VecDeque;
use std::vec::Drain;

use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_gen::Design;
use scivia_spec::transport::Timing;

pub use ahead::{Ranks, dismiss_ranks, serve_as_rank};
pub use cable::{Cable, Floating};
pub(crate) use device::Meanwhile;
pub use device::NodeDevice;
pub use event::Event;
pub(crate) use event::check_host;
#[doc(hidden)]
pub use head_start::HeadStart;
pub use inspect::DmaWrite;
pub use mailboxes::{Mail, Mailbox};
pub use setup::{Reroute, Setup};
pub use stepping::Tap;
pub(crate) use together::Call;
pub use verbs::{Buffer, Endpoint};
pub use windows::{Exported, OpenAtomic, OpenBarrier, OpenLoad, Window};

use crate::watcher::Watcher;
use crate::{Error, Incident, Recording, Wave};
use ahead::Ahead;
use board::Board;
use crew::Crew;
use device::Agent;
use managers::Managers;
use outage::Outage;
use stepping::OwnClocks;
use trace::Trace;
use wiring::Wire;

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
    ahead: Option<Ahead>,
    /// Until this age nothing but the schedule and the hosts' accesses will touch the nodes.
    horizon: u64,
    /// Each node's driver: opened at first use, and absent while a call is using it.
    agents: Vec<Option<Box<Agent>>>,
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
    pub fn design(&self) -> &Design {
        &self.design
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
        self.undisturbed(cycles, |cluster| (0..cycles).try_for_each(|_| cluster.tick()))
    }

    /// Lets the nodes run ahead during `work`, for up to `cycles`. It may schedule no event, and
    /// inject none. If it ends sooner, the next few cycles must be as quiet.
    pub(crate) fn undisturbed<T>(&mut self, cycles: u64, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.horizon, self.age.saturating_add(cycles));
        let result = work(self);
        self.horizon = outer;
        result
    }

    /// Likewise for the next `cycles`, all of which must then be run.
    pub(crate) fn stay_undisturbed(&mut self, cycles: u64) {
        self.horizon = self.age.saturating_add(cycles);
    }

    /// How often its threads and ranks have met, if its nodes run ahead.
    #[doc(hidden)]
    pub fn meetings(&self) -> Option<u64> {
        self.ahead.as_ref().map(|ahead| ahead.meetings)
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
