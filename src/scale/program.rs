//! The program whose overhead is measured, and one run of it.

use std::ffi::OsString;
use std::io::{self, Read, Seek};
use std::path::Path;
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use scivia_sim::Cluster;
use scivia_sim::run::{Job, Machine};
use scivia_sim::scale::{Kernel, Problem};

use crate::cli::Failure;

/// In an argument, it stands for the size.
const SIZE: &str = "{}";

pub struct Program {
    pub name: String,
    pub problem: Problem,
    pub command: Vec<OsString>,
}

/// Builds the kernels' one program, as a user would build theirs.
pub fn build_kernels(to: &Path) -> Result<(), Failure> {
    let source = to.with_extension("c");
    let built = std::fs::write(&source, Kernel::SOURCE).and_then(|()| {
        Command::new(std::env::current_exe()?)
            .args(["cc", "-O1", "-o"])
            .args([to, &source])
            .output()
    });
    let built = built.map_err(cannot("build the kernels"))?;
    let log = String::from_utf8_lossy(&built.stderr);
    let why = log.trim_start_matches("error: ").trim_end();
    built.status.success().then_some(()).ok_or(Failure::missing_tool(why))
}

impl Program {
    pub fn job(&self, ranks: usize, size: u64) -> Job {
        let (size, mut arguments) = (size.to_string(), self.command[1..].to_vec());
        let mut is_given = false;
        for argument in &mut arguments {
            if let Some(text) = argument.to_str().filter(|text| text.contains(SIZE)) {
                (*argument, is_given) = (text.replace(SIZE, &size).into(), true);
            }
        }
        arguments.extend((!is_given).then(|| size.into()));
        Job::new(self.command[0].clone(), arguments, ranks)
    }

    /// In cycles: the longest that a rank prints as `overhead SECONDS`, or else the whole run.
    pub fn overhead(&self, cluster: Cluster, size: u64) -> Result<f64, Failure> {
        let (hertz, mut job) =
            (cluster.design().clock_hz(), self.job(cluster.design().nodes(), size));
        let mut file =
            Arc::new(tempfile::tempfile().map_err(cannot("make a file for the output"))?);
        job.output = Some(file.clone());
        // Ctrl-C ends this process, and the ranks' keepers then end them.
        let report = job.run(&mut Machine::new(cluster)?, &AtomicBool::new(false))?;
        let mut output = Vec::new();
        file.rewind()
            .and_then(|()| file.read_to_end(&mut output))
            .map_err(cannot("read the output"))?;
        let output = String::from_utf8_lossy(&output);
        if !report.ok {
            return Err(Failure::failed(
                format!("{}\n{output}", report.problems.join("\n")).trim_end(),
            ));
        }
        let printed = output.lines().filter_map(|line| line.trim().strip_prefix("overhead "));
        let cycles = printed.map(|text| match text.trim().parse::<f64>() {
            Ok(seconds) if seconds.is_finite() => Ok(seconds * hertz as f64),
            _ => Err(Failure::failed(format!(
                "it printed `overhead {text}`; print only a number of seconds there"
            ))),
        });
        let longest = cycles.collect::<Result<Vec<_>, _>>()?.into_iter().reduce(f64::max);
        let none = || {
            Failure::failed(
                "it took no simulated time; build it with `scivia cc`, and let it communicate",
            )
        };
        Some(longest.unwrap_or(report.cycles as f64))
            .filter(|&cycles| cycles > 0.0)
            .ok_or_else(none)
    }
}

fn cannot(what: &str) -> impl FnOnce(io::Error) -> Failure {
    move |error| Failure::bad_input(format!("cannot {what}: {error}"))
}
