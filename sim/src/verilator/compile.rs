//! Turns Verilog into a shared library in the cache.
//!
//! Calls the compiler itself: Verilator's makefiles refuse paths with spaces, and compile its
//! runtime again for every model.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::cache::Cache;
use super::tools::{COMPILER, Toolchain, VERILATOR};
use super::{ModelError, ports, trial};

pub(super) const LIBRARY: &str = "model.so";
pub(super) const HEADER: &str = "Vtop.h";

const PRELUDE: &str = include_str!("prelude.h");
const SHIM: &str = include_str!("shim.cpp");
const TIMEKEEPER: &str = include_str!("timekeeper.vlt");
const METER: [&str; 2] = [include_str!("meter.h"), include_str!("meter.cpp")];

const VERILATOR_FLAGS: &str = "--cc --prefix Vtop --Mdir . --assert --no-timing -Wno-fatal \
    -Wno-lint -Wno-style --x-assign unique --x-initial unique --output-split-cfuncs 400 \
    -DSCIVIA_CHECKS";
const COMPILER_FLAGS: &str = "-std=gnu++17 -fPIC -fvisibility=hidden -pthread -pipe -w";
const UNOPTIMISED: &str = "-O0";

/// What a model is compiled for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Build {
    /// The least time to build and run a few tests, for a block.
    Quick,
    /// The most cycles a second, for a node.
    Fast,
    /// Recording every signal in an FST file.
    Waves,
    /// Recording the points that are hit, and the edges of probes. State and X are zero, so
    /// that nothing is reached by chance.
    #[doc(hidden)]
    Coverage,
    /// The least time to build a netlist, which is far too large to be worth optimising.
    #[doc(hidden)]
    Netlist,
}

impl Build {
    fn verilator_flags(self) -> &'static str {
        match self {
            Self::Quick | Self::Netlist => "",
            Self::Fast => "-O3",
            Self::Waves => "--trace-fst --no-trace-params --timescale 1ns/1ns",
            Self::Coverage => "-O3 --coverage-line --coverage-user",
        }
    }

    /// The text of a configuration file of Verilator's.
    fn configuration(self) -> Option<&'static str> {
        matches!(self, Self::Fast | Self::Waves).then_some(TIMEKEEPER)
    }

    fn optimisation(self) -> &'static str {
        match self {
            Self::Quick => "-O1",
            Self::Fast | Self::Coverage => "-O2",
            Self::Waves | Self::Netlist => UNOPTIMISED,
        }
    }

    /// The C++ that comes before the model's, and after the shim.
    fn extras(self) -> [&'static str; 2] {
        if self == Self::Coverage { METER } else { ["", ""] }
    }
}

/// A Verilog file's name and text.
type File = (String, String);

/// The cache's folder that holds `top`'s [`LIBRARY`] and [`HEADER`].
pub(super) fn compile(top: &str, sources: &[File], build: Build) -> Result<PathBuf, ModelError> {
    let compiler = Compiler { tools: Toolchain::find()?, cache: Cache::open()? };
    let recipe = [top, VERILATOR_FLAGS, build.verilator_flags(), build.optimisation(), SHIM];
    let files = sources.iter().flat_map(|(name, text)| [name.as_str(), text]);
    let hook = trial::hook(sources.iter().map(|(_, text)| text.as_str()));
    let recipe = recipe.into_iter().chain(build.configuration()).chain(build.extras()).chain(hook);
    compiler.cached("model", recipe.chain(files), |entry| {
        let work = tempfile::tempdir_in(entry).map_err(ModelError::at(entry))?;
        let header = verilate(work.path(), top, sources, build)?;
        write(&entry.join(HEADER), &header)?;
        compiler.library(
            work.path(),
            &header,
            build,
            hook.unwrap_or_default(),
            &entry.join(LIBRARY),
        )
    })
}

/// Fills `work` with C++, and returns the model's header.
fn verilate(work: &Path, top: &str, sources: &[File], build: Build) -> Result<String, ModelError> {
    // Verilator reads copies, so a file that is edited meanwhile cannot spoil the cache.
    let copy = |(name, _): &File| Path::new("rtl").join(name);
    fs::create_dir(work.join("rtl")).map_err(ModelError::at(work))?;
    for source in sources {
        write(&work.join(copy(source)), &source.1)?;
    }
    let configuration = build.configuration().map(|text| ("top.vlt", text));
    configuration.iter().try_for_each(|(name, text)| write(&work.join(name), text))?;
    VERILATOR.run(|command| {
        command.current_dir(work).args(VERILATOR_FLAGS.split_whitespace());
        command.args(build.verilator_flags().split_whitespace());
        command.args(configuration.map(|(name, _)| name));
        command.args(["--top-module", top]).args(sources.iter().map(copy))
    })?;
    fs::read_to_string(work.join(HEADER)).map_err(ModelError::at(work))
}

struct Compiler {
    tools: &'static Toolchain,
    cache: Cache,
}

impl Compiler {
    fn cached<'a>(
        &self,
        label: &str,
        inputs: impl IntoIterator<Item = &'a str>,
        fill: impl FnOnce(&Path) -> Result<(), ModelError>,
    ) -> Result<PathBuf, ModelError> {
        let common = [&self.tools.versions, COMPILER_FLAGS, PRELUDE];
        self.cache.entry(label, common.into_iter().chain(inputs), fill)
    }

    fn run(
        &self,
        folder: &Path,
        prepare: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<(), ModelError> {
        let include = self.tools.include()?;
        let output = COMPILER.run(|command| {
            command.current_dir(folder).args(COMPILER_FLAGS.split_whitespace());
            prepare(command.arg("-I").arg(include).arg("-I").arg(include.join("vltstd")))
        });
        output.map(drop)
    }

    /// The precompiled prelude; parsing Verilator's headers takes longer than a small block.
    fn prelude(&self, optimisation: &str) -> Result<PathBuf, ModelError> {
        let entry = self.cached("prelude", [optimisation], |entry| {
            write(&entry.join("prelude.h"), PRELUDE)?;
            let arguments = [optimisation, "-x", "c++-header", "prelude.h", "-o", "prelude.h.gch"];
            self.run(entry, |command| command.args(arguments))
        })?;
        Ok(entry.join("prelude.h"))
    }

    /// Compiles `text` to `name.o` in `folder`.
    fn object(
        &self,
        folder: &Path,
        name: &str,
        text: &str,
        optimisation: &str,
    ) -> Result<PathBuf, ModelError> {
        let (source, prelude) = (format!("{name}.cpp"), self.prelude(optimisation)?);
        write(&folder.join(&source), text)?;
        self.run(folder, |command| {
            command.args([optimisation, "-c", &source, "-include"]).arg(prelude)
        })?;
        Ok(folder.join(name).with_extension("o"))
    }

    /// A part of Verilator's runtime, which all models share.
    fn runtime(&self, files: &[&str]) -> Result<PathBuf, ModelError> {
        let (text, optimisation) = (includes(files), Build::Quick.optimisation());
        let entry = self.cached("runtime", [&text, optimisation], |entry| {
            self.object(entry, "runtime", &text, optimisation).map(drop)
        })?;
        Ok(entry.join("runtime.o"))
    }

    fn library(
        &self,
        work: &Path,
        header: &str,
        build: Build,
        hook: &str,
        to: &Path,
    ) -> Result<(), ModelError> {
        let optimisation = build.optimisation();
        // Code that runs once is not worth optimising. The symbols name every assertion.
        let runs_once = |file: &str| file.ends_with("Slow.cpp") || file.ends_with("__Syms.cpp");
        let (cold, hot): (Vec<_>, Vec<_>) = generated_files(work)?
            .into_iter()
            .partition(|file| optimisation != UNOPTIMISED && runs_once(file));
        let waves = build == Build::Waves;
        let ports: String = (ports::declared_in(header).iter())
            .map(|port| format!(" PORT({}, {})", port.member, port.is_input))
            .collect();
        let [trace, random] = [waves, build != Build::Coverage].map(u8::from);
        let defines = format!(
            "#define VM_TRACE {trace}\n#define SCIVIA_RANDOM {random}\n#define SCIVIA_PORTS{ports}\n"
        );
        let [before, after] = build.extras();
        let hot = [&defines, before, &includes(&hot), SHIM, after, hook].concat();
        let mut objects = vec![self.object(work, "hot", &hot, optimisation)?];
        if !cold.is_empty() {
            let cold = [before, &includes(&cold)].concat();
            objects.push(self.object(work, "cold", &cold, UNOPTIMISED)?);
        }
        objects.push(self.runtime(&["verilated.cpp", "verilated_threads.cpp"])?);
        let mut libraries = Vec::new();
        if waves {
            objects.push(self.runtime(&["verilated_fst_c.cpp"])?);
            libraries.push("-lz");
            // Older versions of Verilator carry their own copy.
            if !self.tools.include()?.join("gtkwave/lz4.c").exists() {
                libraries.push("-llz4");
            }
        }
        self.run(work, |command| {
            command.arg("-shared").args(objects).args(libraries).arg("-o").arg(to)
        })
    }
}

fn generated_files(work: &Path) -> Result<Vec<String>, ModelError> {
    let mut files = Vec::new();
    for entry in fs::read_dir(work).map_err(ModelError::at(work))? {
        files.push(entry.map_err(ModelError::at(work))?.file_name().to_string_lossy().into_owned());
    }
    files.retain(|file| file.ends_with(".cpp"));
    files.sort();
    Ok(files)
}

fn includes(files: &[impl AsRef<str>]) -> String {
    files.iter().map(|file| format!("#include \"{}\"\n", file.as_ref())).collect()
}

fn write(path: &Path, text: &str) -> Result<(), ModelError> {
    fs::write(path, text).map_err(ModelError::at(path))
}
