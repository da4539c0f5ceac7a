//! Builds the C library that `scivia cc` links, and lists it and its headers for embedding.

use std::error::Error;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Names a finished static library of `scivia-mpi`, for builds that may not run Cargo within Cargo.
const PREBUILT: &str = "SCIVIA_VIPL_LIBRARY";
const HEADERS: [&str; 2] = ["host/vipl/c/include", "host/mpi/include"];

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-env-changed={PREBUILT}");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let library =
        env::var_os(PREBUILT).map_or_else(|| build_library(&out), |path| Ok(path.into()))?;

    // VIPL and MPI are in one archive. The other is empty, and lets a Makefile say `-lmpi`.
    fs::write(out.join("empty.a"), "!<arch>\n")?;
    let mut files =
        vec![("libvipl.a".to_owned(), library), ("libmpi.a".into(), out.join("empty.a"))];
    for folder in HEADERS {
        println!("cargo::rerun-if-changed={folder}");
        for header in fs::read_dir(folder)? {
            let header = header?;
            files.push((header.file_name().display().to_string(), header.path()));
        }
    }
    files.sort();
    let (mut hash, mut entries) = (DefaultHasher::new(), String::new());
    for (name, path) in files {
        (&name, fs::read(&path)?).hash(&mut hash);
        entries += &format!("({name:?}, include_bytes!({:?})),", path.canonicalize()?);
    }
    fs::write(out.join("kit.rs"), format!("(\"{:x}\", &[{entries}])", hash.finish()))?;
    Ok(())
}

/// The outer Cargo has locked its own folder, so this one works in another beside its products.
fn build_library(out: &Path) -> Result<PathBuf, Box<dyn Error>> {
    for input in ["host", "spec", "Cargo.lock"] {
        println!("cargo::rerun-if-changed={input}");
    }
    let (target, profile) = (env::var("TARGET")?, env::var("PROFILE")?);
    let products = out.ancestors().find(|folder| folder.ends_with("build")).and_then(Path::parent);
    let folder = products.unwrap_or(out).join("libvipl");
    let mut cargo = Command::new(env::var("CARGO")?);
    cargo.args([
        "rustc",
        "--locked",
        "--package",
        "scivia-mpi",
        "--lib",
        "--crate-type",
        "staticlib",
    ]);
    cargo.args(["--target", &target, "--target-dir"]).arg(&folder);
    if profile == "release" {
        cargo.args(["--release", "--config", "profile.release.lto=true"]);
    } else {
        // These are optimised for the simulator's sake, and a program uses little of them.
        for package in ["scivia-host", "scivia-routes", "scivia-spec"] {
            cargo.arg("--config").arg(format!("profile.dev.package.{package}.opt-level=0"));
        }
    }
    // Linting and instrumenting are meant for the command.
    cargo.env_remove("RUSTC_WORKSPACE_WRAPPER").env_remove("CARGO_ENCODED_RUSTFLAGS");
    if !cargo.status()?.success() {
        return Err("the C library did not build".into());
    }
    Ok(folder.join(target).join(profile).join("libmpi.a"))
}
