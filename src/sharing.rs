//! `scivia sharing`.

use std::path::PathBuf;

use scivia_gen::Folder;
use scivia_report::Sharing;
use scivia_sim::sharing::Trial;
use scivia_sim::{Cluster, Reroute, Rtl, Setup};
use serde_json::json;

use crate::cli::{ConfigArgs, Failure, Report, spinner};

/// Lists the files that this command wrote, and so may replace.
const INDEX: &str = "sharing.json";

/// Measure the coherent cache: hits, misses, and a write against the number of sharers
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// The most other caches that share the written line, if the design has so many
    #[arg(long, value_name = "N", default_value_t = 15)]
    sharers: usize,
    /// A folder for the writes' costs as CSV, their plot, and a list of both
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    output: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<Report, Failure> {
    let design = args.config.load()?;
    let trial = Trial::new(&design)?;
    let folder = args.output.as_ref().map(|path| Folder::new(path, INDEX));
    folder.iter().try_for_each(|folder| folder.check(&Sharing::NAMES))?;

    let spinner = spinner("measuring");
    let rtl = Rtl::generate(&design).map_err(Failure::bad_input)?;
    let setup = Setup { reroute: Reroute::Hardware, ..Setup::brisk(&design, 1) };
    let sharing = Sharing(trial.measure(&mut Cluster::new(&design, &rtl, setup)?, args.sharers)?);
    drop(spinner);
    let files = folder.map(|folder| folder.write(sharing.files())).transpose()?;

    let text = format!(
        "{sharing}\nEach is 8 bytes, from ARVALID to RVALID or from AWVALID to BVALID, by the first host\n\
         to a line of the second. The managers and memories never wait."
    );
    Ok(Report::done(&json!({ "cycles": sharing.0, "files": files }), text))
}
