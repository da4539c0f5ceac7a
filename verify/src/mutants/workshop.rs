//! The folder in which Yosys works on a design.

use std::collections::BTreeSet;
use std::path::Path;
use std::{env, fs, io};

use scivia_gen::synth::Tool;
use scivia_sim::Rtl;
use tempfile::TempDir;

use super::Error;
use super::netlist::Netlist;

/// Leaves a cell for each operator, choice, register and RAM of the source. Named wires stay,
/// since assertions read them. X stays too, but for the address and data of a RAM that is not
/// being written.
const ELABORATE: &str = "proc
    setattr -set keep 1 w:* w:$* %d w:unused %d
    opt_reduce
    opt_expr -keepdc -mux_undef a:full_case t:$mux %i
    opt_clean
    memory_collect
    write_rtlil sound.il";

pub struct Workshop {
    folder: TempDir,
    /// What every module's name starts with.
    pub prefix: String,
    /// By their full names.
    pub tops: Vec<String>,
    /// The texts of `0.v`, `1.v` and so on.
    pub sources: Vec<String>,
}

impl Workshop {
    pub fn new(rtl: &Rtl, tops: &BTreeSet<String>) -> Result<Self, Error> {
        let folder = tempfile::tempdir().map_err(Error::at(&env::temp_dir()))?;
        Tool::yosys(folder.path())?;
        Tool::abc(folder.path())?;
        let mut sources = Vec::new();
        for top in tops {
            for text in rtl.sources_of(top)? {
                if !sources.contains(&text) {
                    sources.push(text);
                }
            }
        }
        let prefix = format!("{}_", rtl.name());
        let tops = tops.iter().map(|top| format!("{prefix}{top}")).collect();
        Ok(Self { folder, prefix, tops, sources })
    }

    /// Reads the sources as a simulator does, but without their assertions, into `sound.il`.
    pub fn elaborate(&self) -> Result<Netlist, Error> {
        let mut script = String::from("read_verilog -nosynthesis");
        for (index, text) in self.sources.iter().enumerate() {
            self.write(&format!("{index}.v"), text)?;
            script += &format!(" {index}.v");
        }
        self.netlist(&format!("{script}\n{ELABORATE}"), "")
    }

    /// The design as it is after `script`. The options are those of `write_json`.
    pub fn netlist(&self, script: &str, options: &str) -> Result<Netlist, Error> {
        let text = self.product(&format!("{script}\nwrite_json {options} out.json"), "out.json")?;
        // The steps of a model are numbered in comments, which JSON does not have.
        let lines = text.lines().map(|line| match line.trim_start().strip_prefix("/*") {
            Some(comment) => comment.split_once("*/").map_or("", |(_, rest)| rest),
            None => line,
        });
        let netlist = serde_json::from_str(&String::from_iter(lines)).map_err(io::Error::from);
        netlist.map_err(Error::at(&self.path().join("out.json")))
    }

    /// Runs `script`, and returns the `file` that it writes.
    pub fn product(&self, script: &str, file: &str) -> Result<String, Error> {
        self.write("script.ys", script)?;
        Tool::yosys(self.path())?.run(&["-q", "script.ys"])?;
        let path = self.path().join(file);
        fs::read_to_string(&path).map_err(Error::at(&path))
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    fn write(&self, file: &str, text: &str) -> Result<(), Error> {
        let path = self.path().join(file);
        fs::write(&path, text).map_err(Error::at(&path))
    }
}
