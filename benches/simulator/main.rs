//! The simulator's speed and size, as ratios. Arguments choose among the parts; with none, the
//! two that take a quarter of an hour each are left out.

mod bare;

use std::error::Error;
use std::process::Command;

use scivia_gen::Design;
use scivia_sim::{Footprint, Op, Pattern, Workload};

use bare::{Bare, Shape};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;
type Part = (&'static str, fn() -> Result);

const PARTS: [Part; 5] = [
    ("bare", bare),
    ("parallel", parallel),
    ("verilator", verilator),
    ("large", large),
    ("long", long),
];
/// Each speed is the best of so many runs, taken in turns, since other load only slows one down.
const RUNS: usize = 3;
const SCIVIA: &str = env!("CARGO_BIN_EXE_scivia");

fn main() -> Result {
    let chosen = Vec::from_iter(std::env::args().skip(1).filter(|word| !word.starts_with('-')));
    let is_chosen = |&(name, _): &Part| match chosen.is_empty() {
        true => !["verilator", "large"].contains(&name),
        false => chosen.iter().any(|word| word == name),
    };
    PARTS.into_iter().filter(is_chosen).try_for_each(|(_, part)| part())
}

/// A torus in which every node writes 1 KiB at a time to random others.
#[derive(Clone, Copy)]
struct Load {
    sides: &'static str,
    count: u64,
}

impl Load {
    fn speed(self, launcher: &[&str], options: &str) -> Result<f64> {
        let load = format!(
            "--workload uniform --op rdma-write --size 1KiB --count {} {options}",
            self.count
        );
        Ok(sim(launcher, self.sides, &load)?.speed)
    }

    fn bare(self, shape: Shape) -> Result<Bare> {
        let design = Design::parse(&format!("topology: {{torus: [{}]}}", self.sides))?;
        Bare::new(&design, &Workload::new(Pattern::Uniform, Op::RdmaWrite, 1024, self.count), shape)
    }
}

const SIXTEEN: Load = Load { sides: "4,4", count: 32 };
const SIXTY_FOUR: Load = Load { sides: "8,8", count: 8 };

fn bare() -> Result {
    let [flat, nodes] = [SIXTEEN.bare(Shape::Flat(1))?, SIXTEEN.bare(Shape::Nodes)?];
    let [ours, flat, nodes] =
        best([&|| SIXTEEN.speed(&[], ""), &|| flat.speed(), &|| nodes.speed()])?;
    ratio("16 nodes, against the bare flat cluster", ours, flat);
    ratio("16 nodes, against bare instances of one node", ours, nodes);
    Ok(())
}

fn parallel() -> Result {
    let run = |launcher: &[&str], options| SIXTY_FOUR.speed(launcher, options);
    let ranks = || run(&["mpiexec.mpich", "-n", "2"], "");
    let [one, threads, ranks] = best([&|| run(&[], ""), &|| run(&[], "--threads 2"), &ranks])?;
    ratio("64 nodes, two threads against one", threads, one);
    ratio("64 nodes, two ranks against one", ranks, one);
    Ok(())
}

/// For 64 nodes Verilator 5.006 needs over 23 GiB.
fn verilator() -> Result {
    let flat = SIXTEEN.bare(Shape::Flat(2))?;
    let [ours, theirs] = best([&|| SIXTEEN.speed(&[], "--threads 2"), &|| flat.speed()])?;
    ratio("16 nodes, two threads against Verilator's", ours, theirs);
    Ok(())
}

fn large() -> Result {
    let options = "--set via.contexts=1024 --workload uniform";
    let [eight] = best([&|| Ok(sim(&[], "2,2,2", options)?.speed)])?;
    let thousand = sim(&[], "10,10,10", options)?;
    ratio("A node cycle's cost, 1,000 nodes against 8", eight, thousand.speed);
    println!("1,000 nodes, MiB\t{:.0}", thousand.kibibytes / 1024.0);
    let design = Design::parse("{topology: {torus: [10, 10, 10]}, via: {contexts: 1024}}")?;
    let mut workload = Workload::default();
    (workload.pattern, workload.keeps_timeline) = (Pattern::Uniform, false);
    let estimate = Footprint::of(&design, Some(&workload)).bytes(1);
    ratio("Their estimate against that", estimate as f64 / 1024.0, thousand.kibibytes);
    Ok(())
}

fn long() -> Result {
    // The first run may compile, which takes more memory.
    let peak = |count| sim(&[], "2,2", &format!("--workload uniform --size 64 --count {count}"));
    let [_, short, long] = [1, 5_000, 50_000].map(peak);
    ratio("Memory, a run ten times as long", long?.kibibytes, short?.kibibytes);
    Ok(())
}

fn best<const N: usize>(runs: [&dyn Fn() -> Result<f64>; N]) -> Result<[f64; N]> {
    let mut best = [0.0; N];
    for index in (0..N).cycle().take(N * RUNS) {
        best[index] = runs[index]()?.max(best[index]);
    }
    Ok(best)
}

fn ratio(name: &str, this: f64, other: f64) {
    println!("{name}\t{:.3}\t{this:.0} over {other:.0}", this / other);
}

struct Measured {
    /// Node cycles a second.
    speed: f64,
    kibibytes: f64,
}

fn sim(launcher: &[&str], sides: &str, options: &str) -> Result<Measured> {
    let config = tempfile::NamedTempFile::new()?;
    std::fs::write(&config, format!("topology: {{torus: [{sides}]}}"))?;
    let mut command = Command::new("time");
    command.arg("--format=%M").args(launcher).args([SCIVIA, "sim"]).arg(config.path());
    let run = command.args(options.split_whitespace()).output()?;
    let [report, errors] = [run.stdout, run.stderr].map(String::from_utf8);
    let (report, errors) = (report?, errors?);
    assert!(run.status.success(), "{report}{errors}");
    let speed =
        report.lines().find_map(|line| line.strip_prefix("speed")?.split_whitespace().next());
    Ok(Measured { speed: speed.ok_or("no speed")?.parse()?, kibibytes: errors.trim().parse()? })
}
