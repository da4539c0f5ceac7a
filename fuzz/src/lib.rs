//! What scivia's parsers must do with any bytes.
//!
//! Each module is a target. Its `check` panics at a fault, and says whether the parser took the input.
//! Its `seeds` are inputs that the parser takes. The tests run both with no fuzzer.

use std::path::{Path, PathBuf};
use std::{env, fs};

#[cfg(test)]
mod mutations;

macro_rules! targets {
    ($($(#[$condition:meta])? $name:ident,)+) => {
        $($(#[$condition])? pub mod $name;)+

        #[cfg(test)]
        mod holds_on_seeds_and_mutations {
            $($(#[$condition])? #[test]
            fn $name() {
                crate::mutations::run(crate::$name::check, &crate::$name::seeds());
            })+
        }
    };
}

targets! {
    packets,
    tlps,
    descriptors,
    entries,
    sweeps,
    #[cfg(feature = "yaml")] units,
    #[cfg(feature = "yaml")] configurations,
    #[cfg(feature = "yaml")] overrides,
    #[cfg(feature = "yaml")] boards,
    #[cfg(feature = "yaml")] scripts,
}

#[cfg(feature = "yaml")]
mod yaml;

/// Makes a program of a target: libFuzzer's under cargo-fuzz, and else one that checks the files named.
#[macro_export]
macro_rules! target {
    ($name:ident) => {
        #[cfg(fuzzing)]
        libfuzzer_sys::fuzz_target!(init: $crate::sow(&$crate::$name::seeds()), |bytes: &[u8]| {
            $crate::$name::check(bytes);
        });

        #[cfg(not(fuzzing))]
        fn main() {
            $crate::replay($crate::$name::check);
        }
    };
}

/// Writes the seeds into the corpus, which is the first folder among the arguments.
pub fn sow(seeds: &[Vec<u8>]) {
    let Some(corpus) = arguments().find(|path| path.is_dir()) else { return };
    for (index, seed) in seeds.iter().enumerate() {
        fs::write(corpus.join(format!("seed-{index}")), seed).expect("the corpus is writable");
    }
}

/// Checks each file among the arguments.
pub fn replay(check: fn(&[u8]) -> bool) {
    for path in arguments() {
        let verdict = if check(&read(&path)) { "taken" } else { "refused" };
        println!("{}: {verdict}", path.display());
    }
}

fn arguments() -> impl Iterator<Item = PathBuf> {
    env::args_os().skip(1).map(PathBuf::from)
}

fn read(path: &Path) -> Vec<u8> {
    fs::read(path).unwrap_or_else(|error| panic!("cannot read {}: {error}", path.display()))
}
