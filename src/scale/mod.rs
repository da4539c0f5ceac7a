//! `scivia scale`.

mod clusters;
mod program;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::num::NonZero;
use std::path::{Path, PathBuf};

use scivia_gen::{Folder, parse_count};
use scivia_report::Scaling;
use scivia_sim::scale::{Kernel, Problem, Work};
use scivia_sim::{Cluster, Footprint, Rtl, Setup};
use serde_json::json;

use crate::cli::{ConfigArgs, Failure, MemoryArgs, Report, choice, spinner};
use clusters::Shape;
use program::Program;

/// Lists the files that this command wrote, and so may replace.
const INDEX: &str = "scale.json";
/// A user's program is simulated up to so many times its first size.
const USUAL_GROWTH: u64 = 16;
const LARGEST_SIZE: u64 = 1 << 53;

/// Find how much more work larger rings and tori need to keep each node's speed
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// The counts of nodes, in place of the configuration's topology. The smallest sets the speed
    #[arg(long, value_name = "N,N", value_delimiter = ',', default_value = "4,9,16")]
    nodes: Vec<usize>,
    /// How they are joined
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "ring,torus")]
    topology: Vec<Shape>,
    /// Only these kernels
    #[arg(long, value_name = "A,B", value_delimiter = ',', value_parser = choice(Kernel::ALL, Kernel::name), conflicts_with = "command")]
    kernel: Vec<Kernel>,
    /// The size n on the fewest nodes [default: each kernel's own]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    size: Option<u64>,
    /// The largest size to simulate; beyond it the overhead is fitted [default: each kernel's own, or 16 times --size]
    #[arg(long, value_name = "N", value_parser = parse_count)]
    max_size: Option<u64>,
    /// The operations that PROGRAM makes at size n, such as 2n^3 or '5n log n'
    #[arg(long, value_name = "FORMULA", requires = "command")]
    work: Option<Work>,
    /// The nanoseconds that an operation takes
    #[arg(long, value_name = "NS", default_value_t = 1.0, allow_negative_numbers = true)]
    cost: f64,
    /// Threads that share the nodes; they change no result
    #[arg(long, value_name = "N", default_value = "1", value_parser = crate::cli::at_least_one::<NonZero<usize>>)]
    threads: NonZero<usize>,
    #[command(flatten)]
    memory: MemoryArgs,
    /// A folder for the table as CSV, and the plots
    #[arg(short, long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    output: Option<PathBuf>,
    /// Your own MPI program, in place of the kernels. The size replaces {} in its arguments, or follows them
    #[arg(value_name = "PROGRAM", last = true, requires_all = ["work", "size"])]
    command: Vec<OsString>,
}

impl Args {
    /// The kernels' program is to lie at `kernels`.
    fn programs(&self, clock_hz: u64, kernels: &Path) -> Result<Vec<Program>, Failure> {
        if !(1e-6..=1e6).contains(&self.cost) {
            return Err(Failure::bad_input(format!(
                "an operation cannot cost {:?} ns; use 1e-6 to 1e6",
                self.cost
            )));
        }
        let cost = self.cost * clock_hz as f64 / 1e9;
        let program = |name: String, usual: Problem, command| {
            let size = self.size.unwrap_or(usual.size);
            let largest = self.max_size.unwrap_or(usual.largest.max(size).min(LARGEST_SIZE));
            if !(1..=largest).contains(&size) || largest > LARGEST_SIZE {
                let fix = "give a --size of at least 1, and a --max-size from there to 2^53";
                return Err(Failure::bad_input(format!(
                    "{name} cannot go from size {size} to {largest}; {fix}"
                )));
            }
            Ok(Program { name, problem: Problem { size, largest, ..usual }, command })
        };
        if let (Some(work), Some(size)) = (self.work, self.size) {
            let name =
                Path::new(&self.command[0]).file_name().unwrap_or_default().display().to_string();
            let usual = Problem { work, size, largest: size.saturating_mul(USUAL_GROWTH), cost };
            return Ok(vec![program(name, usual, self.command.clone())?]);
        }
        let chosen =
            Kernel::ALL.iter().filter(|it| self.kernel.is_empty() || self.kernel.contains(it));
        let command = |kernel: &Kernel| vec![kernels.into(), kernel.name().into()];
        chosen
            .map(|kernel| program(kernel.to_string(), kernel.problem(cost), command(kernel)))
            .collect()
    }
}

pub fn run(args: Args) -> Result<Report, Failure> {
    let designs = clusters::designs(&args.config, &args.topology, &args.nodes)?;
    let all = Vec::from_iter(designs.values().flat_map(BTreeMap::values));
    all.iter().try_for_each(|design| args.memory.check(Footprint::of(design, None).bytes(1)))?;
    let scratch = tempfile::tempdir().map_err(Failure::bad_input)?;
    let kernels = scratch.path().join("kernels");
    let programs = args.programs(all[0].clock_hz(), &kernels)?;
    let folder = args.output.as_ref().map(|path| Folder::new(path, INDEX));
    folder.iter().try_for_each(|folder| folder.check(&Scaling::FILES))?;
    if args.command.is_empty() {
        program::build_kernels(&kernels)?;
    }
    programs.iter().try_for_each(|program| program.job(1, 1).check())?;

    let (mut scaling, spinner, mut models) =
        (Scaling::default(), spinner("simulating"), BTreeMap::new());
    let mut files = None;
    for (program, (shape, designs)) in
        programs.iter().flat_map(|it| designs.iter().map(move |shape| (it, shape)))
    {
        let steps =
            program.problem.analyse(&Vec::from_iter(designs.keys().copied()), |nodes, size| {
                let (design, place) = (
                    &designs[&nodes],
                    format!("{} at size {size} on a {} of {nodes}", program.name, shape.name()),
                );
                spinner.set_message(place.clone());
                let rtl = models.entry((shape, nodes)).or_insert_with(|| Rtl::generate(design));
                let rtl = rtl.as_ref().map_err(Failure::bad_input)?;
                let cluster = Cluster::new(design, rtl, Setup::brisk(design, args.threads.get()))?;
                program.overhead(cluster, size).map_err(|failure| failure.within(&place))
            })?;
        scaling.push(&program.name, shape.name(), &program.problem, steps);
        // So a later failure keeps this curve.
        files = folder.as_ref().map(|folder| folder.write(scaling.files())).transpose()?;
    }

    let works =
        Vec::from_iter(programs.iter().map(|it| format!("{} for {}", it.problem.work, it.name)));
    let text = format!(
        "{scaling}\n\
         Each row has the size at which a node is as fast as on the fewest nodes. Times are cycles.\n\
         T' is simulated, unless it is fitted. T0 is the work, at {} ns an operation, over the nodes.\n\
         The work is {}.",
        args.cost,
        works.join(", ")
    );
    Ok(Report::done(&json!({ "cost_ns": args.cost, "results": scaling, "files": files }), text))
}
