//! What `sim` and `run` share: how the cluster is simulated, and its faults.

use std::hash::{Hash, Hasher};
use std::num::NonZero;
use std::path::PathBuf;
use std::rc::Rc;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use scivia_gen::{Design, parse_count};
use scivia_sim::{Cluster, Error, Event, Floating, ModelError, Ranks, Reroute, Setup};

use super::{ConfigArgs, Failure, MemoryArgs, RtlArgs, refuse_shared_files};

#[derive(clap::Args)]
pub struct ClusterArgs {
    #[command(flatten)]
    rtl: RtlArgs,
    /// Decides the initial state, the pages, the bit errors and a workload's choices
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Threads that share the nodes; they change no result
    #[arg(long, value_name = "N", default_value = "1", value_parser = crate::cli::at_least_one::<NonZero<usize>>)]
    pub threads: NonZero<usize>,
    #[command(flatten)]
    pub memory: MemoryArgs,
    /// Simulate all of the nodes' silence at power-on, even in a large cluster
    #[arg(long)]
    full_silence: bool,
    /// Record every signal of every node
    #[arg(long, value_name = "FILE.fst")]
    wave: Option<PathBuf>,
    /// List the decoded packets
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,
    /// What routes round a dead ring: the hardware's local rules, the network managers, or both
    #[arg(long, value_name = "HOW", default_value_t, value_parser = choice(Reroute::ALL, Reroute::name))]
    reroute: Reroute,
    /// How far apart neighbours' clocks are, in parts per million; or each node's offset: 100,-100,0
    #[arg(long, value_name = "PPM", allow_hyphen_values = true, value_parser = offsets)]
    ppm: Option<Offsets>,
    #[command(flatten)]
    faults: FaultArgs,
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Faults (cycle 0 is the start of the traffic or the processes; each @ option may be repeated)"
)]
struct FaultArgs {
    /// The probability that each data and flag bit of each cable flips
    #[arg(long, value_name = "P", allow_negative_numbers = true)]
    ber: Option<f64>,
    /// Break the cable that leaves the ring's first member
    #[arg(long, value_name = "RING@CYCLE", value_parser = on_ring(Event::Cut))]
    cut: Vec<(u64, Event)>,
    /// Repair that cable
    #[arg(long, value_name = "RING@CYCLE", value_parser = on_ring(Event::Mend))]
    mend: Vec<(u64, Event)>,
    /// Make the receiver of that cable miss edges of its clock
    #[arg(long, value_name = "RING@CYCLE", value_parser = on_ring(Event::Slip))]
    slip: Vec<(u64, Event)>,
    /// The most by which a cable's wires are off its clock
    #[arg(long, value_name = "SYMBOLS", default_value_t = 0.0, allow_negative_numbers = true)]
    skew: f64,
    /// Take a node's power away
    #[arg(long, value_name = "NODE@CYCLE", value_parser = on_node(Event::Kill))]
    kill: Vec<(u64, Event)>,
    /// Reset a live or killed node; its host then sets it up again
    #[arg(long, value_name = "NODE@CYCLE", value_parser = on_node(Event::Reset))]
    reset: Vec<(u64, Event)>,
    /// Make a node's host accept nothing
    #[arg(long, value_name = "NODE@CYCLE", value_parser = on_node(Event::Stall))]
    stall: Vec<(u64, Event)>,
    /// End a stall
    #[arg(long, value_name = "NODE@CYCLE", value_parser = on_node(Event::Resume))]
    resume: Vec<(u64, Event)>,
    /// What a cut cable, or a killed node's, reads as
    #[arg(long, value_name = "WHAT", default_value_t, value_parser = choice(Floating::ALL, Floating::name))]
    floating: Floating,
}

#[derive(Clone)]
struct Offsets(Vec<f64>);

impl ClusterArgs {
    /// Refuses to write a trace or waves over the configuration, the `input` or each other.
    pub fn refuse_shared_files(
        &self,
        config: &ConfigArgs,
        input: (&str, Option<&PathBuf>),
    ) -> Result<(), Failure> {
        let (trace, wave) = (self.trace.as_ref(), self.wave.as_ref());
        refuse_shared_files([
            ("CONFIG", Some(&config.path)),
            input,
            ("--trace", trace),
            ("--wave", wave),
        ])
    }

    /// Refuses what `start` would, short of compiling anything.
    pub fn check(&self, design: &Design) -> Result<(), Failure> {
        self.faults.events(design)?;
        self.setup(design).check_clocks(design)?;
        if self.rtl.folder.is_some() {
            self.rtl.load(design)?;
        }
        Ok(())
    }

    /// The running cluster, and the faults that it is to suffer.
    pub fn start(
        &self,
        design: &Design,
        ranks: Option<Rc<dyn Ranks>>,
    ) -> Result<(Cluster, Vec<(u64, Event)>), Failure> {
        let (events, rtl, setup) =
            (self.faults.events(design)?, self.rtl.load(design)?, self.setup(design));
        let cluster = match ranks {
            Some(ranks) => Cluster::across(design, &rtl, setup, ranks),
            None => Cluster::new(design, &rtl, setup),
        };
        Ok((cluster?, events))
    }

    /// Hashes all of it that can change a result.
    pub fn fingerprint(&self, design: &Design, hasher: &mut impl Hasher) -> Result<(), Failure> {
        let setup = Setup { threads: 1, ..self.setup(design) };
        format!("{:?}", (setup, self.faults.events(design)?)).hash(hasher);
        if self.rtl.folder.is_some() {
            self.rtl.load(design)?.files().for_each(|file| file.hash(hasher));
        }
        Ok(())
    }

    fn setup(&self, design: &Design) -> Setup {
        let usual = Setup::brisk(design, self.threads.get());
        Setup {
            seed: self.seed,
            longest_silence: if self.full_silence { u64::MAX } else { usual.longest_silence },
            floating: self.faults.floating,
            ppm: self.ppm.clone().map_or(Vec::new(), |Offsets(ppm)| ppm),
            skew: self.faults.skew,
            reroute: self.reroute,
            wave: self.wave.clone(),
            trace: self.trace.clone(),
            ..usual
        }
    }
}

impl FaultArgs {
    /// Within one cycle, faults come before repairs.
    fn events(&self, design: &Design) -> Result<Vec<(u64, Event)>, Error> {
        let Self { ber, cut, slip, kill, stall, mend, reset, resume, .. } = self;
        let ber = Vec::from_iter(ber.map(|rate| (0, Event::BitErrors(rate))));
        let events = [&ber, cut, slip, kill, stall, mend, reset, resume].into_iter().flatten();
        events.map(|timed| timed.1.check(design).map(|()| timed.clone())).collect()
    }
}

/// A parser that shows its choices in the help and in completions.
pub fn choice<T: Copy + Send + Sync + 'static>(
    all: &'static [T],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.iter().copied().map(name)).map(move |text| {
        all.iter().copied().find(|&value| name(value) == text).expect("clap allows only these")
    })
}

/// In brackets, a list can be one of a sweep's values.
fn offsets(text: &str) -> Result<Offsets, String> {
    let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
    let number = |word: &str| {
        word.trim().parse().map_err(|_| format!("`{word}` is no number; write 200, or 100,-100,0"))
    };
    list.split(',').map(number).collect::<Result<_, _>>().map(Offsets)
}

pub fn on_ring(event: fn(String) -> Event) -> impl TypedValueParser<Value = (u64, Event)> {
    move |text: &str| timed(text, "x0").map(|(ring, cycle)| (cycle, event(ring.into())))
}

fn on_node(event: fn(usize) -> Event) -> impl TypedValueParser<Value = (u64, Event)> {
    move |text: &str| {
        let (node, cycle) = timed(text, "2")?;
        let node = node.parse().map_err(|_| format!("`{node}` is no node id; write 2@5000"))?;
        Ok::<_, String>((cycle, event(node)))
    }
}

fn timed<'a>(text: &'a str, example: &str) -> Result<(&'a str, u64), String> {
    let (what, cycle) =
        text.rsplit_once('@').ok_or(format!("the cycle is missing; write {example}@5000"))?;
    Ok((what, parse_count(cycle).map_err(|error| error.to_string())?))
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::Model(ModelError::MissingTool { .. }) => Self::missing_tool(error),
            Error::Input(_) | Error::Model(_) | Error::Trace { .. } => Self::bad_input(error),
            _ => Self::failed(error),
        }
    }
}
