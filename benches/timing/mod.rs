//! Wall time and peak memory of one `scivia` command. Needs GNU time.

use std::{
    fs,
    process::{Command, Stdio},
    time::{Duration, Instant},
};

/// Rows that each give the median of this many runs.
pub struct Table {
    runs: usize,
}

impl Table {
    pub fn print_heading(title: &str, runs: usize) -> Self {
        println!("{title:36}{:>10}{:>8}   (median of {runs})", "seconds", "MiB");
        Self { runs }
    }

    pub fn print_row(&self, name: &str, line: &str, config: &str, expected_status: i32) {
        let mut runs =
            Vec::from_iter((0..self.runs).map(|_| measure(line, config, expected_status)));
        runs.sort();
        let (time, kibibytes) = runs[self.runs / 2];
        println!("{name:36}{:10.3}{:8.1}", time.as_secs_f64(), kibibytes as f64 / 1024.0);
    }
}

/// Runs the words of `line` in a new folder, where `design.yaml` holds `config`.
pub fn measure(line: &str, config: &str, expected_status: i32) -> (Duration, u64) {
    let folder = tempfile::tempdir().expect("a temporary folder");
    fs::write(folder.path().join("design.yaml"), config).expect("the folder is writable");
    let start = Instant::now();
    let output = Command::new("time")
        .args(["--format=%M", env!("CARGO_BIN_EXE_scivia")])
        .args(line.split_whitespace())
        .current_dir(&folder)
        .stdout(Stdio::null())
        .output()
        .expect("GNU time is on PATH");
    let elapsed = start.elapsed();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.code(), Some(expected_status), "{errors}");
    (elapsed, errors.lines().last().and_then(|line| line.parse().ok()).expect("the peak in KiB"))
}
