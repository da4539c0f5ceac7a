//! The files that a command writes beside its report.

use std::io;
use std::path::{Path, PathBuf};

use super::Failure;

/// Refuses two options that name one file.
pub fn refuse_shared_files<const N: usize>(
    files: [(&str, Option<&PathBuf>); N],
) -> Result<(), Failure> {
    let mut seen: Vec<(&str, PathBuf)> = Vec::new();
    for (option, path) in files.into_iter().filter_map(|(option, path)| Some((option, path?))) {
        let real = path.canonicalize().unwrap_or_else(|_| path.clone());
        if let Some((other, _)) = seen.iter().find(|(_, earlier)| *earlier == real) {
            let name = if path == Path::new("-") { "standard input" } else { "the same file" };
            return Err(Failure::bad_input(format!("{other} and {option} both name {name}")));
        }
        seen.push((option, real));
    }
    Ok(())
}

pub fn unwritable(path: &Path) -> impl Fn(io::Error) -> Failure {
    move |error| Failure::bad_input(format!("cannot write the report {}: {error}", path.display()))
}
