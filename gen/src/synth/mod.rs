//! Area, Fmax and bitstreams, through Yosys, nextpnr and Project Trellis.

mod board;
mod crossings;
mod ecp5;
mod mapping;
mod netlist;
mod report;
mod routed;
mod tools;
mod top;
mod xilinx;

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::board::Ecp5;
#[doc(hidden)]
pub use board::{BoardBuild, Built};
#[doc(hidden)]
pub use crossings::stray_crossings;
use ecp5::Flow;
pub use report::{Clock, Endpoint, Hop, Report};
#[doc(hidden)]
pub use tools::Tool;
#[doc(hidden)]
pub use xilinx::Area;

const DEVICE: Ecp5 = Ecp5 { device: "LFE5UM5G-45F-8", flag: "--um5g-45k", package: "CABGA381" };
/// Every source, one after another.
const DESIGN: &str = "synth_design.v";

#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{tool} is not on PATH; {remedy}")]
    MissingTool { tool: &'static str, remedy: &'static str },
    #[error("the design has no module `{0}`")]
    NoModule(String),
    #[error("`{module}` has over {} input or output bits", scivia_rtl::HARNESS_BITS)]
    TooManyPorts { module: String },
    #[error("{tool} failed:\n{complaint}")]
    Failed { tool: &'static str, complaint: String },
    #[error("cannot use {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
}

impl Error {
    fn at(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Io { path: path.into(), cause }
    }
}

/// One module to place and route, in a harness of registers.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Synthesis {
    /// The module's full name: `lab_link`.
    pub module: String,
    /// The text of every Verilog file that it may need.
    pub sources: Vec<String>,
    /// What the router aims for.
    pub clock_mhz: f64,
    /// Decides the placement.
    pub seed: u32,
}

impl Synthesis {
    pub fn new(module: String, sources: Vec<String>, clock_mhz: f64) -> Self {
        Self { module, sources, clock_mhz, seed: 1 }
    }

    /// Runs the flow in `folder`, where the netlist and the tools' logs stay. `stage` hears of each
    /// step as it starts.
    pub fn run(&self, folder: &Path, mut stage: impl FnMut(&str)) -> Result<Report, Error> {
        let flow = Flow::find(folder, DEVICE)?;
        self.write_sources(folder)?;

        stage("reading the ports");
        flow.yosys
            .run(&["-p", &format!("read_verilog -lib {DESIGN}; write_json synth_ports.json")])?;
        let ports = flow.yosys.read_json("synth_ports.json")?;
        let (harness, top) = top::surround(&self.module, &ports)?;
        write(folder, "synth_harness.v", &harness)?;
        write(folder, "synth_top.json", &top.to_string())?;

        stage("synthesising");
        let read =
            format!("read_verilog -defer {DESIGN} synth_harness.v; read_json synth_top.json");
        flow.synthesise(&read, "measured")?;

        stage("placing and routing");
        Ok(Report::new(self, DEVICE.device, &flow.route(self, &[])?))
    }

    fn write_sources(&self, folder: &Path) -> Result<(), Error> {
        fs::create_dir_all(folder).map_err(Error::at(folder))?;
        write(folder, DESIGN, &self.sources.join("\n"))
    }

    /// Refuses a name that could be more than a name in a tool's script.
    fn top(&self) -> Result<&str, Error> {
        let is_plain = self.module.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if is_plain { Ok(&self.module) } else { Err(Error::NoModule(self.module.clone())) }
    }
}

fn write(folder: &Path, name: &str, text: &str) -> Result<(), Error> {
    let path = folder.join(name);
    fs::write(&path, text).map_err(Error::at(&path))
}
