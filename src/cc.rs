//! `scivia cc`.

use std::ffi::OsString;
use std::io::ErrorKind;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use crate::cli::{Failure, Report};

/// A hash, and the names and bytes of the library and its headers.
static KIT: (&str, &[(&str, &[u8])]) = include!(concat!(env!("OUT_DIR"), "/kit.rs"));

/// `scivia-guest` has a stand-in for each, which knows the nodes' names.
const WRAPPED: &str = "-Wl,--wrap=gethostname,--wrap=uname,--wrap=gethostbyname,--wrap=getaddrinfo";
const LIBRARIES: [&str; 4] = ["-lvipl", "-lpthread", "-ldl", "-lm"];

/// Run the C compiler with vipl.h, mpi.h and their library at hand
///
/// The compiler is $CC, or else cc. In a Makefile, write CC="scivia cc".
#[derive(clap::Args)]
#[command(arg_required_else_help = true)]
pub struct Args {
    /// The compiler's own arguments
    #[arg(value_name = "ARGS", trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<OsString>,
}

/// Becomes the compiler, and returns only if it cannot.
pub fn run(Args { arguments }: Args) -> Result<Report, Failure> {
    let kit = scivia_sim::unpack("vipl", KIT.0, KIT.1).map_err(Failure::bad_input)?;
    let chosen = std::env::var("CC").unwrap_or_default();
    let mut words: Vec<&str> = chosen.split_whitespace().collect();
    if words.is_empty() || words.iter().any(|word| Path::new(word).ends_with("scivia")) {
        words = vec!["cc"];
    }
    let mut compiler = Command::new(words[0]);
    // A script in $CC that comes back here then gets the plain compiler.
    compiler.args(&words[1..]).env_remove("CC").arg("-isystem").arg(&kit);
    if links(&arguments) {
        compiler.arg("-L").arg(&kit).args(arguments).arg(WRAPPED).args(LIBRARIES);
    } else {
        compiler.args(arguments);
    }
    let (error, name) = (compiler.exec(), words[0]);
    Err(Failure::missing_tool(match error.kind() {
        ErrorKind::NotFound => {
            format!("`{name}` is not on PATH; install the `gcc` package, or set CC")
        }
        _ => format!("cannot run `{name}`: {error}"),
    }))
}

/// Whether the compiler has an input, and is not told to stop before the linker.
fn links(arguments: &[OsString]) -> bool {
    const STOPS: [&str; 7] = ["-c", "-S", "-E", "-M", "-MM", "-fsyntax-only", "-r"];
    const TAKE_VALUES: [&str; 11] = [
        "-o",
        "-x",
        "-I",
        "-L",
        "-D",
        "-U",
        "-isystem",
        "-include",
        "-MF",
        "-Xlinker",
        "-Xassembler",
    ];
    let (mut words, mut has_input) = (arguments.iter().map(|word| word.to_string_lossy()), false);
    while let Some(word) = words.next() {
        if STOPS.contains(&&*word) {
            return false;
        }
        if TAKE_VALUES.contains(&&*word) {
            words.next();
        }
        has_input |= word == "-" || word.starts_with("-l") || !word.starts_with('-');
    }
    has_input
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_a_command_with_an_input_and_no_earlier_stop_links() {
        let links = |line: &str| super::links(&Vec::from_iter(line.split(' ').map(Into::into)));
        for line in ["a.c", "-o a a.o -MD", "-x c -", "-Xlinker -E a.o", "-o a -lmain"] {
            assert!(links(line), "{line}");
        }
        for line in ["-c a.c", "a.c -E", "-MM a.c", "-v", "--version", "-I here -v"] {
            assert!(!links(line), "{line}");
        }
    }
}
