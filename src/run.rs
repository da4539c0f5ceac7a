//! `scivia run`.

use std::ffi::OsString;

use scivia_sim::Footprint;
use scivia_sim::run::{Job, Machine};

use crate::cli::{ClusterArgs, ConfigArgs, Failure, Report, interruption, spinner};

/// Run real processes on the simulated cluster
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// How many processes, dealt to the hosts in turn [default: one for each host]
    #[arg(short = 'n', long, value_name = "N")]
    processes: Option<usize>,
    /// How long processes may poll or retry in vain, or go on after one has failed; 0 is for ever.
    /// Each second also allows 2 simulated seconds of polling, and 256 tries
    #[arg(long, value_name = "SECONDS", default_value_t = Job::DEFAULT_PATIENCE)]
    patience: u32,
    /// The program and its arguments
    #[arg(value_name = "PROGRAM", last = true, required = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    cluster: ClusterArgs,
}

/// With `json`, standard output is the report's, and the processes print to standard error.
pub fn run(
    Args { config, processes, patience, mut command, cluster }: Args,
    json: bool,
) -> Result<Report, Failure> {
    cluster.refuse_shared_files(&config, ("PROGRAM", Some(&command[0].clone().into())))?;
    let design = config.load()?;
    Machine::check(&design)?;
    let processes = processes.unwrap_or_else(|| design.topology().hosts().count());
    let mut job = Job::new(command.remove(0), command, processes);
    job.divert_output = json;
    job.patience = patience;
    job.check()?;
    cluster.memory.check(Footprint::of(&design, None).bytes(1))?;

    let starting = spinner("building and starting the nodes");
    let (cluster, events) = cluster.start(&design, None)?;
    drop(starting);
    let mut machine = Machine::new(cluster)?;
    events.into_iter().try_for_each(|(cycle, event)| machine.cluster().schedule(cycle, event))?;
    let report = job.run(&mut machine, interruption())?;
    Ok(Report::verdict(report.ok, &report, &report).on_standard_error())
}
