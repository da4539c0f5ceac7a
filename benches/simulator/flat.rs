//! The yardstick: Verilator's own build of the flat `cluster` module, under a bare C++ loop.
//!
//! It is loaded by what the hosts drove in a run of the simulator, and must give them as many beats.
//! It has no hosts, no scoreboard and no assertions.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, iter};

use scivia_gen::Design;
use scivia_sim::{Cluster, Recording, Rtl, Setup, Workload};

use crate::Result;

const HARNESS: &str = include_str!("flat.cpp");
const FLAGS: &str = "--cc --exe --build -j 2 --prefix Vtop --Mdir . -O3 --x-assign fast --no-timing \
    -Wno-fatal -Wno-lint -Wno-style -MAKEFLAGS OPT_FAST=-O2 --output-split 100000 --output-split-cfuncs 400";

/// One node's in one cycle, as the harness reads them.
type Inputs = [u8; 16];

pub struct Flat {
    program: PathBuf,
    inputs: tempfile::NamedTempFile,
    first: usize,
    node_cycles: u64,
    beats: usize,
}

impl Flat {
    pub fn new(design: &Design, workload: &Workload, threads: usize) -> Result<Self> {
        let (rtl, nodes) = (Rtl::generate(design)?, Vec::from_iter(0..design.nodes()));
        let mut cluster = Cluster::recording(design, &rtl, Setup::new(design), &nodes)?;
        let cycles = workload.run(&mut cluster, &[])?.cycles as usize;
        let read = |&node| read(&cluster.take_recording(node).expect("it was recorded"));
        let all = Vec::from_iter(nodes.iter().map(read));
        let first = all[0].len() - cluster.cycle() as usize;
        let by_cycle =
            || (0..first + cycles).flat_map(|cycle| all.iter().map(move |node| node[cycle]));
        let inputs = tempfile::NamedTempFile::new()?;
        fs::write(&inputs, Vec::from_iter(by_cycle().flat_map(|(inputs, _)| inputs)))?;
        let beats = by_cycle().filter(|&(_, has_beat)| has_beat).count();
        let (program, node_cycles) =
            (build(&rtl, nodes.len(), threads)?, (cycles * nodes.len()) as u64);
        Ok(Self { program, inputs, first, node_cycles, beats })
    }

    /// In node cycles a second.
    pub fn speed(&self) -> Result<f64> {
        let run = Command::new(&self.program)
            .arg(self.inputs.path())
            .arg(self.first.to_string())
            .output()?;
        let output = String::from_utf8(run.stdout)?;
        let (seconds, beats) = output.split_once(' ').ok_or("the harness failed")?;
        assert_eq!(beats.parse(), Ok(self.beats), "the harness carried other traffic");
        Ok(self.node_cycles as f64 / seconds.parse::<f64>()?)
    }
}

/// Each cycle's inputs, and whether the host took a beat in it.
fn read(recording: &Recording) -> Vec<(Inputs, bool)> {
    let pin = |name: &str| recording.pins.iter().position(|pin| pin.name == name).expect(name);
    let [data, keep, last, valid] =
        ["data", "keep", "last", "valid"].map(|it| pin(&format!("s_axis_pcie_t{it}")));
    let [offered, ready, reset, clock] =
        ["m_axis_pcie_tvalid", "m_axis_pcie_tready", "rst", "clk"].map(pin);
    let (mut values, mut cycles) = (vec![0; recording.pins.len()], Vec::new());
    for changes in &recording.steps {
        if changes.contains(&(clock, vec![1])) {
            let bytes = [keep, last, valid, ready, reset].map(|pin| values[pin] as u8);
            let mut bytes =
                u64::to_ne_bytes(values[data]).into_iter().chain(bytes).chain(iter::repeat(0));
            let has_beat = [values[offered], values[ready], values[reset]] == [1, 1, 0];
            cycles
                .push((Inputs::default().map(|_| bytes.next().expect("it is endless")), has_beat));
        }
        changes.iter().for_each(|(pin, value)| values[*pin] = value[0]);
    }
    cycles
}

/// It takes long, so the program is kept.
fn build(rtl: &Rtl, nodes: usize, threads: usize) -> Result<PathBuf> {
    let (verilog, mut hasher) = (rtl.sources_of("cluster")?.concat(), DefaultHasher::new());
    (&verilog, HARNESS, FLAGS, threads).hash(&mut hasher);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("flat-{:x}", hasher.finish()));
    let program = folder.join("Vtop");
    if !program.exists() {
        eprintln!("Compiling a flat cluster of {nodes} nodes in {}", folder.display());
        fs::create_dir_all(&folder)?;
        let list = String::from_iter((0..nodes).map(|node| format!("NODE(n{node})\n")));
        for (name, text) in [("all.v", &*verilog), ("flat.cpp", HARNESS), ("nodes.h", &list)] {
            fs::write(folder.join(name), text)?;
        }
        let mut verilator = Command::new("verilator");
        verilator.current_dir(folder).args(FLAGS.split_whitespace()).args(["all.v", "flat.cpp"]);
        verilator.args([
            "--top-module",
            &format!("{}_cluster", rtl.name()),
            "--threads",
            &threads.to_string(),
        ]);
        let built = verilator.output()?;
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    }
    Ok(program)
}
