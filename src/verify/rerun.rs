//! The command that a report prints for running one check again.

use std::ffi::OsStr;
use std::fmt::Write;
use std::path::Path;

use scivia_gen::Design;
use serde_json::json;

use super::Args;

/// `scivia verify` on the same design and Verilog, for options to follow.
pub fn command(args: &Args, design: &Design) -> String {
    let mut command = format!("scivia verify {}", quote(&args.config.path));
    if args.config.path == Path::new("-") {
        // The input is gone, so the command carries the design, overrides included.
        command = format!("printf %s {} | {command}", quote(json!(design).to_string()));
    } else {
        for setting in &args.config.overrides {
            _ = write!(command, " --set {}", quote(setting));
        }
    }
    if let Some(folder) = &args.rtl.folder {
        _ = write!(command, " --rtl {}", quote(folder));
    }
    command
}

/// One word for a POSIX shell.
pub fn quote(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let plain = |c: char| c.is_ascii_alphanumeric() || "-_./=".contains(c);
    if !word.is_empty() && word.chars().all(plain) {
        return word.into_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
