//! The points of an unfinished sweep: a line of JSON for each, after one that names the build.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use scivia_report::Measured;

use crate::cli::Failure;

const NAME: &str = "sweep.journal";
const MARK: &str = "scivia sweep journal";

pub struct Journal {
    path: PathBuf,
    heading: String,
    /// What an earlier sweep by this build finished, by fingerprint.
    pub kept: HashMap<u64, Measured>,
    /// Opened for the first new point, so that a sweep which cannot start changes nothing.
    file: Option<File>,
}

impl Journal {
    pub fn read(folder: &Path) -> Result<Self, Failure> {
        let path = folder.join(NAME);
        let text = match fs::read(&path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
            text => text.map_err(failure(&path))?,
        };
        if !text.is_empty() && !text.starts_with(MARK.as_bytes()) {
            return Err(scivia_gen::Error::InTheWay(path).into());
        }
        let build = std::env::current_exe().and_then(|exe| fs::metadata(exe)?.modified());
        let heading = format!("{MARK}, by the build of {:?}", build.map_err(failure(&path))?);
        let lines =
            text.strip_prefix(heading.as_bytes()).unwrap_or_default().split(|&byte| byte == b'\n');
        // An interruption may have cut a line short.
        let kept = lines.filter_map(|line| serde_json::from_slice(line).ok()).collect();
        Ok(Self { path, heading, kept, file: None })
    }

    pub fn add(&mut self, fingerprint: u64, measured: &Measured) -> Result<(), Failure> {
        let entry = serde_json::to_string(&(fingerprint, measured)).expect("it is plain data");
        let file = self.file.take().map_or_else(|| self.open(), Ok);
        let file = self.file.insert(file.map_err(failure(&self.path))?);
        file.write_all(format!("\n{entry}").as_bytes()).map_err(failure(&self.path))
    }

    fn open(&self) -> io::Result<File> {
        if self.kept.is_empty() {
            self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
            fs::write(&self.path, &self.heading)?;
        }
        File::options().append(true).open(&self.path)
    }

    pub fn remove(self) -> Result<(), Failure> {
        fs::remove_file(&self.path).map_err(failure(&self.path))
    }
}

fn failure(path: &Path) -> impl FnOnce(io::Error) -> Failure {
    move |error| Failure::bad_input(format!("cannot use {}: {error}", path.display()))
}
