//! `scivia sweep`.

mod journal;
mod options;
mod plan;
mod vary;
mod workers;

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZero;
use std::path::PathBuf;

use scivia_gen::Folder;
use scivia_report::{Point, Study};
use serde_json::json;

use crate::cli::{ConfigArgs, Failure, Report, command_line, progress_bar};
use journal::Journal;
use options::SimWords;
use plan::Planned;
use vary::Vary;

/// Lists the files that a sweep wrote, and so may replace.
const INDEX: &str = "sweep.json";

/// Repeat `sim` over every combination of some values, and write tables, plots and a report
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// A configuration key or an option of `sim`, and its values, as in size=64,1KiB or
    /// 'topology.torus=[2, 2],[3, 3]'; may be repeated, up to 1,024 points in all
    #[arg(long, value_name = "KEY=A,B,C", required = true)]
    vary: Vec<Vary>,
    /// The folder to write; files of an earlier sweep are replaced, and others are left alone.
    /// An unfinished sweep there is resumed
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    output: PathBuf,
    /// Points that run at once [default: as many as the cores and the memory allow]
    #[arg(short, long, value_name = "N", value_parser = crate::cli::at_least_one::<NonZero<usize>>)]
    jobs: Option<NonZero<usize>>,
    // Only to be refused helpfully: it is the one option of `sim` that a sweep lacks.
    #[arg(long, hide = true)]
    report: Option<PathBuf>,
    #[command(flatten)]
    sim: SimWords,
}

pub fn run(Args { config, vary, output, jobs, report, sim }: Args) -> Result<Report, Failure> {
    if report.is_some() {
        return Err(Failure::bad_input(
            "a sweep always writes DIR/report.html; leave out --report",
        ));
    }
    let plan = plan::points(&config, &vary, &sim)?;
    let folder = Folder::new(&output, INDEX);
    folder.check(&Study::FIXED_FILES)?;
    let mut journal = Journal::read(&output)?;

    let keys = Vec::from_iter(vary.into_iter().map(|vary| vary.key));
    let point = |place: usize, outcome| {
        let Planned { values, simulation, .. } = &plan[place];
        Point::from_measured(values.clone(), simulation.design.clone(), outcome)
    };
    let (mut study, mut done) = (Study::new(command_line(), keys), BTreeSet::new());
    for (place, planned) in plan.iter().enumerate() {
        if let Some(measured) = journal.kept.get(&planned.fingerprint) {
            study.push(point(place, Ok(measured.clone())));
            done.insert(place);
        }
    }
    let (count, resumed, mut is_whole) = (plan.len(), done.len(), true);
    let waiting = plan.iter().enumerate().filter(|(place, _)| !done.contains(place)).collect();
    let jobs = jobs.map_or_else(|| workers::default_jobs(&plan), NonZero::get);
    let bar = progress_bar("points", count as u64).with_position(resumed as u64);
    workers::run(waiting, jobs, &bar, |place, outcome| {
        let outcome = match outcome {
            Err(failure) if failure.is_missing_tool() => return Err(failure),
            outcome => outcome.map_err(|failure| failure.to_string()),
        };
        outcome.iter().try_for_each(|measured| journal.add(plan[place].fingerprint, measured))?;
        is_whole &= outcome.is_ok();
        study.insert(done.range(..place).count(), point(place, outcome));
        done.insert(place);
        bar.inc(1);
        folder.write(BTreeMap::from([(Study::TABLE.to_owned(), study.table())]))?;
        Ok(())
    })?;
    let files = folder.write(study.files())?;
    if is_whole {
        journal.remove()?;
    }

    let [table, page] = [Study::TABLE, Study::PAGE].map(|file| output.join(file));
    let earlier =
        if resumed > 0 { format!(", {resumed} of them from an earlier run,") } else { "".into() };
    let text = format!(
        "{study}\nWrote {count} rows{earlier} to {}, and the plots to {}",
        table.display(),
        page.display()
    );
    let fields = json!({ "folder": output.display().to_string(), "files": files, "resumed": resumed, "points": study });
    Ok(Report::verdict(study.is_ok(), &fields, text))
}
