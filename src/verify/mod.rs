//! `scivia verify`.

mod coverage;
mod findings;
mod formal;
mod gates;
mod junit;
mod mutants;
mod properties;
mod rerun;
mod soak;

use std::path::PathBuf;

use scivia_gen::Design;
use scivia_verify::Error;

use crate::cli::{ConfigArgs, Failure, Report, RtlArgs, refuse_shared_files};
use findings::Findings;
use junit::Junit;

/// Run the property tests on this configuration's Verilog
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    #[command(flatten)]
    rtl: RtlArgs,
    /// Decides every case
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Run only the checks whose names hold this text; may be repeated
    #[arg(long, value_name = "TEXT")]
    only: Vec<String>,
    /// List the checks that apply to this configuration, and run none
    #[arg(long)]
    list: bool,
    /// Also write the verdicts as JUnit XML
    #[arg(long, value_name = "FILE.xml", conflicts_with = "list")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    properties: properties::Options,
    #[command(flatten)]
    coverage: coverage::Options,
    #[command(flatten)]
    formal: formal::Options,
    #[command(flatten)]
    mutants: mutants::Options,
    #[command(flatten)]
    gates: gates::Options,
    #[command(flatten)]
    soak: soak::Options,
}

impl Args {
    /// Those of an option's checks that `--only` keeps, which must be some.
    fn choose<T>(
        &self,
        option: &str,
        mut checks: Vec<T>,
        name: impl Fn(&T) -> &str,
    ) -> Result<Vec<T>, Failure> {
        let is_chosen = |check: &T| self.only.iter().any(|text| name(check).contains(text));
        checks.retain(|check| self.only.is_empty() || is_chosen(check));
        if checks.is_empty() {
            return Err(left_out(option));
        }
        Ok(checks)
    }
}

fn left_out(option: &str) -> Failure {
    Failure::bad_input(format_args!(
        "--only leaves {option} nothing to do; --list names the checks"
    ))
}

pub fn run(args: Args) -> Result<Report, Failure> {
    refuse_shared_files([
        ("CONFIG", Some(&args.config.path)),
        ("--wave", args.properties.wave.as_ref()),
        ("--junit", args.junit.as_ref()),
        ("--journal", args.mutants.journal.as_ref()),
    ])?;
    let design = args.config.load()?;
    let junit = args.junit.as_deref().map(Junit::create).transpose()?;
    let findings = check(&args, &design);
    if let Some(junit) = junit {
        junit.write(design.name(), &findings)?;
    }
    Ok(findings?.into())
}

fn check(args: &Args, design: &Design) -> Result<Findings, Failure> {
    let goals = formal::select(args, design)?;
    let checks = gates::select(args, design)?;
    let soaks = soak::select(args, design)?;
    let mut others = Vec::from_iter(goals.iter().map(|goal| goal.name.as_str()));
    others.extend(checks.iter().map(|check| check.name.as_str()));
    others.extend(&soaks);
    let properties = properties::select(design, &args.only, &others)?;
    if args.coverage.wanted && properties.is_empty() {
        return Err(left_out("--coverage"));
    }
    if args.list {
        let proofs = args.formal.wanted.then(|| formal::list(&goals));
        let gates = args.gates.wanted.then(|| gates::list(&checks));
        return Ok([properties::list(&properties)]
            .into_iter()
            .chain(proofs)
            .chain(gates)
            .chain([soak::list(&soaks)])
            .collect());
    }
    let rtl = args.rtl.load(design)?;
    let measurement =
        args.coverage.wanted.then(|| coverage::begin(args, design, &rtl)).transpose()?;
    let campaign = mutants::draw(args, design, &rtl)?;
    let mut findings = vec![properties::check(args, design, &rtl, &properties)?];
    if let Some(measurement) = measurement {
        findings.push(coverage::check(args, design, measurement, &properties)?);
    }
    if args.formal.wanted {
        findings.push(formal::check(args, &rtl, &goals)?);
    }
    if let Some(campaign) = campaign {
        findings.push(mutants::check(args, design, &campaign, (&properties, &goals), &findings)?);
    }
    if args.gates.wanted {
        findings.push(gates::check(design, &rtl, &checks, args.seed)?);
    }
    findings.push(soak::check(args, design, &rtl, &soaks)?);
    Ok(findings.into_iter().collect())
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        match error {
            Error::MissingTool(_) => Self::missing_tool(error),
            Error::NoProperty(_) => Self::bad_input(format_args!(
                "{error}; --list names them all, and proofs, gates and soaks need --formal, --gates or --soak"
            )),
            _ => Self::bad_input(error),
        }
    }
}
