//! Repeats a run in Icarus Verilog, in four logic values.

use std::fs;
use std::path::Path;

use scivia_gen::synth::Tool;

use super::run::{Repeat, Run, difference};
use super::{from_tool, unusable};
use crate::Error;

const PROGRAM: &str = "bench.vvp";
const COMPILE: [&str; 6] = ["-s", "replay_bench", "-o", PROGRAM, "bench.v", "design.v"];

/// A bench and its design, in a folder of their own.
pub struct Icarus<'a> {
    folder: &'a Path,
}

impl<'a> Icarus<'a> {
    pub fn new(folder: &'a Path, bench: &str, design: &str) -> Result<Self, Error> {
        let icarus = Self { folder };
        icarus.write("bench.v", bench)?;
        icarus.write("design.v", design)?;
        Ok(icarus)
    }

    pub fn compile(&self) -> Result<(), Error> {
        Tool::iverilog(self.folder).and_then(|tool| tool.run(&COMPILE)).map_err(from_tool)
    }

    pub fn repeat(&self, run: &Run) -> Result<Repeat, Error> {
        let (pins, vvp) = (self.write_pins(run)?, Tool::vvp(self.folder).map_err(from_tool)?);
        let log = vvp.run(&["-n", PROGRAM, &pins]).and_then(|()| vvp.log()).map_err(from_tool)?;
        let mut differences = Vec::new();
        for line in log.lines() {
            match Vec::from_iter(line.split(' '))[..] {
                ["differs", pin, seen, recorded] => {
                    differences.push(difference(pin, seen, recorded))
                }
                [end @ ("stopped" | "ended"), cycles] if let Ok(cycles) = cycles.parse() => {
                    let fault = (end == "stopped").then(|| differences.join("; "));
                    return Ok(Repeat { cycles, fault });
                }
                _ => {}
            }
        }
        let fault = format!("the Verilog ended the simulation:\n{}", log.trim_end());
        Ok(Repeat { cycles: 0, fault: Some(fault) })
    }

    /// Makes a shell command work in the folder, which repeats the run and writes `wave.fst`.
    pub fn command_with_wave(&self, run: &Run) -> Result<String, Error> {
        let (compile, pins) = (COMPILE.join(" "), self.write_pins(run)?);
        Ok(format!("iverilog {compile} && vvp -n {PROGRAM} -fst {pins} +wave=wave.fst"))
    }

    /// Gives the argument that names the file to the bench.
    fn write_pins(&self, run: &Run) -> Result<String, Error> {
        let file = format!("{}.pins", run.name);
        self.write(&file, &run.text()).map(|()| format!("+pins={file}"))
    }

    fn write(&self, name: &str, text: &str) -> Result<(), Error> {
        let path = self.folder.join(name);
        fs::write(&path, text).map_err(unusable(&path))
    }
}
