//! `scivia sim`.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use scivia_gen::{Design, parse_count};
use scivia_report::{Point, Study};
use scivia_sim::{Footprint, Op, Pattern, Progress, Ranks, Script, Workload};

use crate::cli::{
    ClusterArgs, ConfigArgs, Failure, Report, choice, command_line, progress_bar, ranks,
    refuse_shared_files, unwritable,
};

/// Co-simulate the cluster under a workload or a script
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// Write a page with the topology, each ring's load, and throughput and latency over time
    #[arg(long, value_name = "FILE.html")]
    report: Option<PathBuf>,
    #[command(flatten)]
    options: Options,
}

// What `sweep` shares. A doc comment here would replace the command's own help.
#[derive(clap::Args)]
pub struct Options {
    /// Play a YAML scenario in place of a workload
    #[arg(long, value_name = "FILE", conflicts_with = "WorkloadArgs")]
    script: Option<PathBuf>,
    #[command(flatten)]
    cluster: ClusterArgs,
    #[command(flatten)]
    workload: WorkloadArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Workload")]
struct WorkloadArgs {
    /// Who sends to whom
    #[arg(long = "workload", value_name = "NAME", default_value_t, value_parser = choice(Pattern::ALL, Pattern::name))]
    pattern: Pattern,
    /// How messages travel: store, load, atomic, send, rdma-write, rdma-read or mailbox [default: send, or store on AXI4]
    #[arg(long)]
    op: Option<Op>,
    /// The sender in pingpong and stream
    #[arg(long, value_name = "NODE", default_value_t = Workload::default().from)]
    from: usize,
    /// The receiver in pingpong, stream and hotspot
    #[arg(long, value_name = "NODE", default_value_t = Workload::default().to)]
    to: usize,
    /// A sender and its receiver in pingpong and stream; repeat it to run several at once
    #[arg(long = "flow", value_name = "FROM:TO", value_parser = parse_flow, conflicts_with_all = ["from", "to"])]
    flows: Vec<[usize; 2]>,
    /// Bytes in a message, such as 8 or 64KiB
    #[arg(long, value_name = "BYTES", default_value_t = Workload::default().size as u64, value_parser = parse_count)]
    size: u64,
    /// Messages from each sender; in alltoall, to each peer
    #[arg(long, value_name = "N", default_value_t = Workload::default().count, value_parser = parse_count)]
    count: u64,
    /// Bytes that each sender offers in a cycle; latency then includes waiting at the source
    #[arg(long, value_name = "BYTES", allow_negative_numbers = true)]
    rate: Option<f64>,
}

/// A run that has passed every check that needs no model.
pub struct Simulation {
    pub design: Design,
    pub cluster: ClusterArgs,
    /// The bytes that it will take.
    pub memory: u64,
    workload: Workload,
    script: Option<Script>,
}

pub fn run(args: Args) -> Result<Report, Failure> {
    let silence = || Report::streamed(true, |_| Ok(()));
    Ok(ranks::share(|ranks| lead(args, ranks))?.unwrap_or_else(silence))
}

fn lead(
    Args { config, report: page, options }: Args,
    ranks: Option<Rc<dyn Ranks>>,
) -> Result<Report, Failure> {
    let files = [("--script", options.script.as_ref()), ("--report", page.as_ref())];
    files.into_iter().try_for_each(|file| options.cluster.refuse_shared_files(&config, file))?;
    refuse_shared_files(files)?;
    let simulation =
        options.check(config.load()?, page.is_some(), ranks.as_ref().map_or(1, |it| it.count()))?;
    page.as_deref().map(check_writable).transpose()?;

    let bar = progress_bar("messages", 0);
    bar.set_message("building and starting the nodes");
    let report = simulation.run(ranks, &mut |progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.messages);
        bar.set_message(format!("cycle {}", progress.cycle));
    })?;
    let verdict = Report::verdict(report.ok, &report, &report);
    if let Some(path) = page {
        let mut study = Study::new(command_line(), Vec::new());
        study.push(Point::new(Vec::new(), simulation.design, Ok(report)));
        fs::write(&path, study.page()).map_err(unwritable(&path))?;
    }
    Ok(verdict)
}

/// Leaves the file as it is, or absent.
fn check_writable(path: &Path) -> Result<(), Failure> {
    let is_new = path.symlink_metadata().is_err();
    fs::File::options().append(true).create(true).open(path).map_err(unwritable(path))?;
    if is_new { fs::remove_file(path).map_err(unwritable(path)) } else { Ok(()) }
}

impl Options {
    /// Only a run that `is_plotted` keeps a list of its deliveries.
    pub fn check(
        self,
        design: Design,
        is_plotted: bool,
        ranks: usize,
    ) -> Result<Simulation, Failure> {
        let mut workload = self.workload.into_workload(&design);
        workload.keeps_timeline = is_plotted;
        let script = self.script.map(|path| Script::load(path, &design)).transpose()?;
        let used = script.is_none().then_some(&workload);
        used.iter().try_for_each(|workload| workload.check_outline(&design))?;
        let memory = match &script {
            Some(script) => Footprint::of_script(&design, script).bytes(ranks),
            None => Footprint::of(&design, used).bytes(ranks),
        };
        self.cluster.memory.check(memory)?;
        used.iter().try_for_each(|workload| workload.check(&design))?;
        self.cluster.check(&design)?;
        Ok(Simulation { design, cluster: self.cluster, memory, workload, script })
    }
}

impl Simulation {
    /// Two with the same give the same report, on one build of scivia.
    pub fn fingerprint(&self) -> Result<u64, Failure> {
        let mut hasher = DefaultHasher::new();
        format!("{:?}", (&self.design, &self.workload, &self.script)).hash(&mut hasher);
        self.cluster.fingerprint(&self.design, &mut hasher)?;
        Ok(hasher.finish())
    }

    pub fn run(
        &self,
        ranks: Option<Rc<dyn Ranks>>,
        show: &mut dyn FnMut(Progress),
    ) -> Result<scivia_sim::Report, Failure> {
        let (mut cluster, events) = self.cluster.start(&self.design, ranks)?;
        Ok(match &self.script {
            Some(script) => script.run_with_progress(&mut cluster, &events, show)?,
            None => self.workload.run_with_progress(&mut cluster, &events, show)?,
        })
    }
}

impl WorkloadArgs {
    fn into_workload(self, design: &Design) -> Workload {
        let Self { pattern, op, from, to, flows, size, count, rate } = self;
        let op = op.unwrap_or(if design.axi().is_some() { Op::Store } else { Op::Send });
        let mut workload = Workload::new(pattern, op, size.try_into().unwrap_or(usize::MAX), count);
        (workload.from, workload.to, workload.flows, workload.rate) = (from, to, flows, rate);
        workload
    }
}

fn parse_flow(text: &str) -> Result<[usize; 2], &'static str> {
    let id = |text: &str| text.trim().parse().ok();
    let nodes = text.split_once(':').and_then(|(from, to)| Some([id(from)?, id(to)?]));
    nodes.ok_or("a flow is two node ids; write 0:7")
}
