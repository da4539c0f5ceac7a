//! `scivia sweep`.

mod options;
mod plan;
mod vary;

use std::collections::BTreeMap;
use std::path::PathBuf;

use scivia_gen::Folder;
use scivia_report::{Point, Study};
use serde_json::json;

use crate::cli::{ConfigArgs, Failure, Report, command_line, progress_bar};
use options::SimWords;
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
    /// The folder to write; files of an earlier sweep are replaced, and others are left alone
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    output: PathBuf,
    // Only to be refused helpfully: it is the one option of `sim` that a sweep lacks.
    #[arg(long, hide = true)]
    report: Option<PathBuf>,
    #[command(flatten)]
    sim: SimWords,
}

pub fn run(Args { config, vary, output, report, sim }: Args) -> Result<Report, Failure> {
    if report.is_some() {
        return Err(Failure::bad_input(
            "a sweep always writes DIR/report.html; leave out --report",
        ));
    }
    let plan = plan::points(&config, &vary, &sim)?;
    let folder = Folder::new(&output, INDEX);
    folder.check(&Study::FIXED_FILES)?;

    let mut study = Study::new(command_line(), vary.into_iter().map(|vary| vary.key).collect());
    let (count, bar) = (plan.len(), progress_bar("points", plan.len() as u64));
    for planned in plan {
        bar.set_message(planned.label);
        let outcome = match planned.simulation.run(&mut |_| bar.tick()) {
            Err(failure) if failure.is_missing_tool() => return Err(failure),
            outcome => outcome.map_err(|failure| failure.to_string()),
        };
        study.push(Point::new(planned.values, planned.simulation.design, outcome));
        // A sweep that is interrupted keeps its rows.
        folder.write(BTreeMap::from([(Study::TABLE.to_owned(), study.table())]))?;
        bar.inc(1);
    }
    let files = folder.write(study.files())?;

    let [table, page] = [Study::TABLE, Study::PAGE].map(|file| output.join(file));
    let text = format!(
        "{study}\nWrote {count} rows to {}, and the plots to {}",
        table.display(),
        page.display()
    );
    let fields = json!({ "folder": output.display().to_string(), "files": files, "points": study });
    Ok(Report::verdict(study.is_ok(), &fields, text))
}
