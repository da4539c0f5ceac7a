//! Reads YAML into any `serde` type, within limits, with errors that point at their cause.
//!
//! A scalar keeps the text that was typed, and the type that asks for it gives it a meaning: `0100`
//! is four characters to a `String`, and `4KiB` is 4096 to any integer. Enums are a word, or a map
//! with one key. A custom error of the form `cause; fix` is shown as a cause and its help.

mod deserialize;
mod diagnostic;
mod node;
mod overrides;
mod parse;
mod problem;

use std::{
    fmt::Display,
    fs::File,
    io::{self, Read},
    path::Path,
};

use serde::de::DeserializeOwned;

pub use diagnostic::Diagnostic;
use diagnostic::Source;
use node::Node;
pub(crate) use problem::Problem;

const MAX_MIB: u64 = 2;

/// A parsed YAML file, with its aliases and merge keys resolved.
#[derive(Clone, Debug)]
pub struct Document {
    /// The file, then each override.
    sources: Vec<Source>,
    root: Node,
}

impl Document {
    /// Reads a file, or standard input if `path` is `-`. A byte-order mark may select UTF-16.
    pub fn load(path: &Path) -> Result<Self, Diagnostic> {
        let (name, bytes) = if path == Path::new("-") {
            ("<stdin>".to_owned(), read_past_limit(io::stdin()))
        } else {
            (path.display().to_string(), File::open(path).and_then(read_past_limit))
        };
        let bytes = bytes.map_err(|error| Diagnostic(format!("cannot read {name}: {error}")))?;
        Self::decode(name, &bytes)
    }

    /// Parses `text`, which errors will call `name`.
    pub fn parse(name: &str, text: &str) -> Result<Self, Diagnostic> {
        Self::decode(name.to_owned(), text.as_bytes())
    }

    /// Likewise the bytes of a file.
    pub fn decode(name: String, bytes: &[u8]) -> Result<Self, Diagnostic> {
        if bytes.len() as u64 > MAX_MIB << 20 {
            return Err(Diagnostic(format!("{name} is larger than the limit of {MAX_MIB} MiB")));
        }
        let sources = vec![Source { name, text: encoding_rs::UTF_8.decode(bytes).0.into_owned() }];
        match parse::tree(&sources[0].text, 0, 0) {
            Ok(root) => Ok(Self { sources, root }),
            Err(problem) => Err(Diagnostic::new(&sources, &problem)),
        }
    }

    /// The document as a `T`.
    pub fn read<T: DeserializeOwned>(&self) -> Result<T, Diagnostic> {
        self.deserialize().map_err(|problem| self.explain(&problem))
    }

    /// An error about the value at a dotted path, such as `steps.3.op.from`. If the document has no
    /// such value, the error points at the nearest one above it.
    pub fn error(&self, path: &str, cause: impl Display, fix: impl Display) -> Diagnostic {
        self.explain(&self.problem(path, cause, fix))
    }

    /// Like [`error`](Self::error), for two values that cannot both stand.
    pub(crate) fn conflict(
        &self,
        [path, other]: [&str; 2],
        cause: impl Display,
        fix: impl Display,
    ) -> Diagnostic {
        let other = self.root.get(other).map(|node| node.place.clone());
        self.explain(&self.problem(path, cause, fix).against(other))
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.root.get(path).is_some()
    }

    pub(crate) fn deserialize<T: DeserializeOwned>(&self) -> Result<T, Problem> {
        T::deserialize(&self.root).map_err(|problem| problem.at(&self.root.place))
    }

    pub(crate) fn explain(&self, problem: &Problem) -> Diagnostic {
        Diagnostic::new(&self.sources, problem)
    }

    fn problem(&self, path: &str, cause: impl Display, fix: impl Display) -> Problem {
        let node = path.split('.').try_fold(&self.root, |node, key| node.child(key).ok_or(node));
        let (Ok(node) | Err(node)) = node;
        Problem::new(cause, fix).at(&node.place).under(path)
    }
}

/// Stops one byte past the limit, so that an endless stream is refused too.
fn read_past_limit(reader: impl Read) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    reader.take((MAX_MIB << 20) + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
