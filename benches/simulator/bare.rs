//! The yardsticks: Verilator's own build of a 2D torus, under a bare C++ loop.
//!
//! It is loaded by what the hosts drove in a run of the simulator, and must give them as many beats.
//! It has no hosts, no scoreboard and no assertions.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use scivia_gen::Design;
use scivia_sim::{Cluster, HeadStart, Recording, Rtl, Setup, Workload};

use crate::Result;

const HARNESS: &str = include_str!("bare.cpp");
const TIMEKEEPER: &str = include_str!("../../sim/src/verilator/timekeeper.vlt");
const FLAGS: &str = "--cc --exe --build -j 2 --prefix Vtop --Mdir . -O3 --x-assign fast --no-timing \
    -Wno-fatal -Wno-lint -Wno-style -MAKEFLAGS OPT_FAST=-O2 --output-split 100000 --output-split-cfuncs 400";

/// The pins that the harness reads for each node in each cycle, as 64-bit words.
const INPUTS: &str = "s_axis_pcie_tdata s_axis_pcie_tkeep s_axis_pcie_tlast s_axis_pcie_tvalid \
    m_axis_pcie_tready rst link0_rx_data link0_rx_flag link1_rx_data link1_rx_flag";

#[derive(Clone, Copy, Hash)]
pub enum Shape {
    /// The `cluster` module, on so many of Verilator's threads.
    Flat(usize),
    /// An instance of one compiled node for each, whose links' inputs are recorded too. All share
    /// their code, which then stays in the cache.
    Nodes,
}

pub struct Bare {
    program: PathBuf,
    inputs: tempfile::NamedTempFile,
    first: usize,
    head_start: HeadStart,
    node_cycles: u64,
    beats: usize,
}

impl Bare {
    pub fn new(design: &Design, workload: &Workload, shape: Shape) -> Result<Self> {
        let (rtl, nodes) = (Rtl::generate(design)?, Vec::from_iter(0..design.nodes()));
        let setup = Setup::brisk(design, 1);
        let head_start = HeadStart::of(design, setup.longest_silence);
        let mut cluster = Cluster::recording(design, &rtl, setup, &nodes)?;
        let cycles = workload.run(&mut cluster, &[])?.cycles as usize;
        let read = |&node| read(&cluster.take_recording(node).expect("it was recorded"));
        let all = Vec::from_iter(nodes.iter().map(read));
        let first = all[0].len() - cluster.cycle() as usize;
        let by_cycle =
            || (0..first + cycles).flat_map(|cycle| all.iter().map(move |node| &node[cycle]));
        let inputs = tempfile::NamedTempFile::new()?;
        fs::write(&inputs, Vec::from_iter(by_cycle().flat_map(|(inputs, _)| inputs.clone())))?;
        let beats = by_cycle().filter(|(_, has_beat)| *has_beat).count();
        let (program, node_cycles) =
            (build(&rtl, nodes.len(), shape)?, (cycles * nodes.len()) as u64);
        Ok(Self { program, inputs, first, head_start, node_cycles, beats })
    }

    /// In node cycles a second.
    pub fn speed(&self) -> Result<f64> {
        let run = Command::new(&self.program)
            .arg(self.inputs.path())
            .args(
                [self.first as u64, HeadStart::CYCLE, self.head_start.ticks.into()]
                    .map(|it| it.to_string()),
            )
            .output()?;
        let output = String::from_utf8(run.stdout)?;
        let (seconds, beats) = output.split_once(' ').ok_or("the harness failed")?;
        assert_eq!(beats.parse(), Ok(self.beats), "the harness carried other traffic");
        Ok(self.node_cycles as f64 / seconds.parse::<f64>()?)
    }
}

/// Each cycle's inputs, and whether the host took a beat in it.
fn read(recording: &Recording) -> Vec<(Vec<u8>, bool)> {
    let pin = |name: &str| recording.pins.iter().position(|pin| pin.name == name).expect(name);
    let inputs = Vec::from_iter(INPUTS.split_whitespace().map(pin));
    let [offered, ready, reset, clock] =
        ["m_axis_pcie_tvalid", "m_axis_pcie_tready", "rst", "clk"].map(pin);
    let (mut values, mut cycles) = (vec![0; recording.pins.len()], Vec::new());
    for changes in &recording.steps {
        if changes.contains(&(clock, vec![1])) {
            let bytes = inputs.iter().flat_map(|&pin| u64::to_ne_bytes(values[pin])).collect();
            cycles.push((bytes, [values[offered], values[ready], values[reset]] == [1, 1, 0]));
        }
        changes.iter().for_each(|(pin, value)| values[*pin] = value[0]);
    }
    cycles
}

/// It takes long, so the program is kept.
fn build(rtl: &Rtl, nodes: usize, shape: Shape) -> Result<PathBuf> {
    let (top, flags) = match shape {
        Shape::Flat(threads) => ("cluster", format!("-CFLAGS -DFLAT --threads {threads}")),
        Shape::Nodes => ("node", String::new()),
    };
    let (verilog, mut hasher) = (rtl.sources_of(top)?.concat(), DefaultHasher::new());
    (&verilog, HARNESS, FLAGS, shape).hash(&mut hasher);
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("bare-{:x}", hasher.finish()));
    let program = folder.join("Vtop");
    if !program.exists() {
        eprintln!("Compiling the bare {top} of {nodes} nodes in {}", folder.display());
        fs::create_dir_all(&folder)?;
        let list = String::from_iter((0..nodes).map(|node| format!("NODE({node})\n")));
        for (name, text) in [
            ("top.vlt", TIMEKEEPER),
            ("all.v", &*verilog),
            ("bare.cpp", HARNESS),
            ("nodes.h", &list),
        ] {
            fs::write(folder.join(name), text)?;
        }
        let mut verilator = Command::new("verilator");
        verilator
            .current_dir(folder)
            .args(FLAGS.split_whitespace())
            .args(["top.vlt", "all.v", "bare.cpp"]);
        verilator
            .args(flags.split_whitespace())
            .args(["--top-module", &format!("{}_{top}", rtl.name())]);
        let built = verilator.output()?;
        assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
    }
    Ok(program)
}
