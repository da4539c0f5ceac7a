//! `scivia protocols`.

use std::num::NonZero;
use std::path::PathBuf;

use scivia_gen::yaml::Document;
use scivia_gen::{Design, Folder};
use scivia_report::Comparison;
use scivia_sim::protocols::{Costs, Protocol, Trial};
use scivia_sim::{Cluster, Rtl, Setup};
use serde_json::json;

use crate::cli::{ConfigArgs, Failure, Report, choice, progress_bar};

/// Lists the files that this command wrote, and so may replace.
const INDEX: &str = "protocols.json";

/// Measure the mailbox beside VIA's send and three software protocols, and beside a cost model
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// The rings to measure, in place of the configuration's topology
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "2,4,8,16,32,48")]
    nodes: Vec<usize>,
    /// Only these protocols
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = choice(Protocol::ALL, Protocol::name))]
    only: Vec<Protocol>,
    /// Bytes in a message, from 8 to 96
    #[arg(long, value_name = "BYTES", default_value_t = 32)]
    size: usize,
    /// Round trips, and messages from each sender of the fan-in
    #[arg(long, value_name = "N", default_value_t = 16)]
    count: u64,
    /// Threads that share the nodes; they change no result
    #[arg(long, value_name = "N", default_value = "1", value_parser = crate::cli::at_least_one::<NonZero<usize>>)]
    threads: NonZero<usize>,
    /// A folder for the table as CSV, and a plot of each figure
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    output: Option<PathBuf>,
    #[command(flatten)]
    costs: CostArgs,
}

#[derive(clap::Args)]
#[command(next_help_heading = "What an access costs a CPU, in nanoseconds")]
struct CostArgs {
    /// A line of local memory that is in the cache
    #[arg(long, value_name = "NS", default_value_t = Costs::default().cached)]
    cached: f64,
    /// A line that the card has written since it was last read
    #[arg(long, value_name = "NS", default_value_t = Costs::default().missed)]
    missed: f64,
    /// A store of up to 8 bytes to the card
    #[arg(long, value_name = "NS", default_value_t = Costs::default().uncached)]
    uncached: f64,
    /// Write-combined stores to one line of the card, with their fence
    #[arg(long, value_name = "NS", default_value_t = Costs::default().combined)]
    combined: f64,
    /// What the receiver of the fan-in does with each message
    #[arg(long, value_name = "NS", default_value_t = Costs::default().work)]
    work: f64,
}

impl Args {
    /// A design for each ring, on which every protocol can run.
    fn designs(&self, protocols: &[Protocol]) -> Result<Vec<Design>, Failure> {
        let (document, mut nodes) = (Document::load(&self.config.path)?, self.nodes.clone());
        nodes.sort_unstable();
        nodes.dedup();
        if nodes.first().is_some_and(|&fewest| fewest < 2) {
            return Err(Failure::bad_input("--nodes: a ring has at least 2 nodes"));
        }
        let design = |nodes| {
            let ring = format!("topology={{ring: {nodes}}}");
            let design = self.config.with_topology(&document, &ring, nodes)?;
            protocols.iter().try_for_each(|protocol| protocol.check(&design))?;
            Ok(design)
        };
        nodes.into_iter().map(design).collect()
    }
}

pub fn run(args: Args) -> Result<Report, Failure> {
    let CostArgs { cached, missed, uncached, combined, work } = args.costs;
    let costs = Costs { cached, missed, uncached, combined, work };
    let trial = Trial { size: args.size, count: args.count, costs };
    let is_wanted = |protocol: &Protocol| args.only.is_empty() || args.only.contains(protocol);
    let protocols = Vec::from_iter(Protocol::ALL.iter().copied().filter(is_wanted));
    trial.check()?;
    let designs = args.designs(&protocols)?;
    let (folder, names) =
        (args.output.as_ref().map(|path| Folder::new(path, INDEX)), Comparison::names());
    let names = Vec::from_iter(names.iter().map(String::as_str));
    folder.iter().try_for_each(|folder| folder.check(&names))?;

    let mut comparison = Comparison::default();
    let bar = progress_bar("measurements", (designs.len() * protocols.len()) as u64);
    for design in &designs {
        let rtl = Rtl::generate(design).map_err(Failure::bad_input)?;
        for &protocol in &protocols {
            bar.set_message(format!("{protocol} on {} nodes", design.nodes()));
            let setup = Setup::brisk(design, args.threads.get());
            let measured = trial.measure(&mut Cluster::new(design, &rtl, setup)?, protocol)?;
            comparison.push(protocol, design.nodes(), measured, trial.predict(design, protocol));
            bar.inc(1);
        }
    }
    let files = folder.map(|folder| folder.write(comparison.files())).transpose()?;

    let text = format!(
        "{comparison}\n\
         The cost model's figures are in brackets. Times are cycles, the fan-in is\n\
         messages in 1,000 cycles, and the memory is bytes on each node. A message has {} bytes.\n\
         A CPU pays {cached} ns for a cached line, {missed} for one that the card has written, {uncached} for an\n\
         uncached store and {combined} for a write-combined line. The fan-in's receiver works {work} on each message.",
        trial.size,
    );
    let fields =
        json!({ "size": trial.size, "costs_ns": costs, "results": comparison, "files": files });
    Ok(Report::done(&fields, text))
}
