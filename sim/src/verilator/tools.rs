//! Runs Verilator and the C++ compiler.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use super::ModelError;

/// Lines of a failed tool's output that an error keeps.
const LOG_LINES: usize = 40;

pub(super) struct Tool {
    name: &'static str,
    package: &'static str,
}

pub(super) const VERILATOR: Tool = Tool { name: "verilator", package: "verilator" };
pub(super) const COMPILER: Tool = Tool { name: "c++", package: "g++" };

impl Tool {
    /// Runs the tool as `prepare` sets it up, and returns its standard output.
    pub fn run(
        &self,
        prepare: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<String, ModelError> {
        let Self { name: tool, package } = *self;
        let output = prepare(Command::new(tool).stdin(Stdio::null())).output();
        let output = output.map_err(|cause| match cause.kind() {
            ErrorKind::NotFound => ModelError::MissingTool { tool, package },
            _ => ModelError::at(Path::new(tool))(cause),
        })?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned());
        }
        let log = String::from_utf8_lossy(&output.stderr);
        let log = log.lines().take(LOG_LINES).collect::<Vec<_>>().join("\n");
        Err(ModelError::Rejected { tool, log: format!("{log}\n({})", output.status) })
    }
}

/// The installed tools.
pub(super) struct Toolchain {
    /// Differs whenever either tool does.
    pub versions: String,
    include: OnceLock<PathBuf>,
}

impl Toolchain {
    pub fn find() -> Result<&'static Self, ModelError> {
        static FOUND: OnceLock<Toolchain> = OnceLock::new();
        if let Some(found) = FOUND.get() {
            return Ok(found);
        }
        let verilator = VERILATOR.run(|command| command.arg("--version"))?;
        let compiler = COMPILER.run(|command| command.arg("--version").env("LC_ALL", "C"))?;
        let versions = [&verilator, &compiler, std::env::consts::ARCH].join("\n");
        Ok(FOUND.get_or_init(|| Self { versions, include: OnceLock::new() }))
    }

    /// Holds the source of Verilator's runtime. Asking is slow, and a cached model has no need to.
    pub fn include(&self) -> Result<&Path, ModelError> {
        if let Some(include) = self.include.get() {
            return Ok(include);
        }
        let root = VERILATOR.run(|command| command.args(["--getenv", "VERILATOR_ROOT"]))?;
        Ok(self.include.get_or_init(|| Path::new(&root).join("include")))
    }
}
