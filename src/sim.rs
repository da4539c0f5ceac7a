//! `scivia sim`.

use std::path::PathBuf;

use scivia_gen::parse_count;
use scivia_sim::{Op, Pattern, Progress, Script, Workload};

use crate::cli::{ClusterArgs, ConfigArgs, Failure, Report, choice, progress_bar};

/// Co-simulate the cluster under a workload or a script
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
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
    /// How messages travel: store, load, atomic, send, rdma-write or rdma-read
    #[arg(long, default_value_t)]
    op: Op,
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

pub fn run(args: Args) -> Result<Report, Failure> {
    args.cluster.refuse_shared_files(&args.config, ("--script", args.script.as_ref()))?;
    let design = args.config.load()?;
    let workload = args.workload.into_workload();
    let script = args.script.map(|path| Script::load(path, &design)).transpose()?;
    if script.is_none() {
        workload.check(&design)?;
    }
    let (mut cluster, events) = args.cluster.start(&design)?;
    let bar = progress_bar("messages", 0);
    let mut show = |progress: Progress| {
        bar.set_length(progress.total);
        bar.set_position(progress.messages);
        bar.set_message(format!("cycle {}", progress.cycle));
    };
    let report = match script {
        Some(script) => script.run_with_progress(&mut cluster, &events, &mut show)?,
        None => workload.run_with_progress(&mut cluster, &events, &mut show)?,
    };
    Ok(Report::verdict(report.ok, &report, &report))
}

impl WorkloadArgs {
    fn into_workload(self) -> Workload {
        let Self { pattern, op, from, to, flows, size, count, rate } = self;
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
