//! A module's ECP5 netlist, as Verilog for a simulator.

use std::path::{Path, PathBuf};

use super::mapping::ecp5_script;
use super::tools::Tool;
use super::{DESIGN, Error, Synthesis};

impl Synthesis {
    /// Maps the module as [`run`](Self::run) does, but with its own ports and no harness, and writes
    /// `file` in `folder`. Gives the file of Yosys's models of the cells.
    #[doc(hidden)]
    pub fn write_netlist(&self, folder: &Path, file: &str) -> Result<PathBuf, Error> {
        let yosys = Tool::yosys(folder)?;
        self.write_sources(folder)?;
        let mapping = ecp5_script(self.top()?, "synth_netlist.json");
        // A bitstream has zeros where the netlist leaves a RAM's contents open. Simulators are far
        // faster with single wires, and without the long names that Yosys has made up.
        let tidy = "setundef -zero -params; splitnets; opt_clean -purge; \
                    rename -hide c:* w:*_LUT4_* w:*_TRELLIS_* w:*_PFUMX_* w:*_CCU2C_*";
        let write = format!("write_verilog -noattr {file}");
        yosys.run(&["-p", &format!("read_verilog -defer {DESIGN}; {mapping}; {tidy}; {write}")])?;

        // The file's folder and name differ between versions.
        let log = yosys.log()?;
        let mut read = log.lines().filter_map(|line| line.split_once(" frontend: "));
        let models = read.find(|(_, path)| path.contains("cells_sim"));
        models.map(|(_, path)| path.into()).ok_or_else(|| Error::Failed {
            tool: "yosys",
            complaint: "its log names no file of cell models".into(),
        })
    }
}
