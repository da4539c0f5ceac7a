//! The Verilog of a design.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard};

use scivia_gen::{Design, Manifest, ManifestNode};

use super::alias::Alias;
use super::compile::compile;
use super::sources::{self, Source};
use super::{Build, Model, ModelError, Tally};

/// The Verilog of a design, any module of which can be simulated. Clones are cheap.
///
/// Methods name a module without the design's prefix: `link`, not `lab_link`.
#[derive(Clone, Debug)]
pub struct Rtl {
    name: String,
    sources: Arc<[Source]>,
    /// The module of each node, if a manifest has named them.
    nodes: Arc<[String]>,
    models: Arc<Mutex<HashMap<(String, Build), Model>>>,
    /// Whether every model is built for coverage.
    metered: bool,
}

impl Rtl {
    /// What `scivia gen` would write for `design`.
    pub fn generate(design: &Design) -> Result<Self, ModelError> {
        let files = design.files()?;
        let Manifest { name, verilog, nodes, .. } = files.manifest();
        let text = |path| files.get(path).expect("the manifest lists generated files");
        Ok(Self::from_files(name, verilog.iter().map(|path| (path, text(path)))).with_nodes(nodes))
    }

    /// The files that a `scivia gen` folder's manifest lists, as they are now.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, ModelError> {
        let Manifest { name, verilog, nodes, .. } = Manifest::read(&folder)?;
        let mut files = Vec::new();
        for path in verilog.iter().map(|path| folder.as_ref().join(path)) {
            let bytes = fs::read(&path).map_err(ModelError::at(&path))?;
            // An editor may have left a byte-order mark, or comments in another encoding.
            let text = String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}').to_owned();
            files.push((path, text));
        }
        Ok(Self::from_files(&name, files).with_nodes(&nodes))
    }

    fn with_nodes(self, nodes: &[ManifestNode]) -> Self {
        let prefix = self.full_name("");
        let module = |node: &ManifestNode| {
            node.module.strip_prefix(&prefix).unwrap_or(&node.module).to_owned()
        };
        Self { nodes: nodes.iter().map(module).collect(), ..self }
    }

    /// Like [`open`](Self::open), and refuses a folder whose hardware is not `design`'s.
    pub fn open_for(folder: impl AsRef<Path>, design: &Design) -> Result<Self, ModelError> {
        if Manifest::read(&folder)?.design()?.params() != design.params() {
            return Err(ModelError::OtherDesign(folder.as_ref().to_owned()));
        }
        Self::open(folder)
    }

    /// Any Verilog, as file names and texts, whose modules are called `<name>_<module>`.
    pub fn from_files(
        name: &str,
        files: impl IntoIterator<Item = (impl AsRef<Path>, impl Into<String>)>,
    ) -> Self {
        let sources = files.into_iter().map(|(path, text)| {
            let file = path.as_ref().file_name().unwrap_or_default();
            Source::new(file.to_string_lossy().into_owned(), text.into())
        });
        let (nodes, models) = Default::default();
        Self { name: name.to_owned(), sources: sources.collect(), nodes, models, metered: false }
    }

    /// The prefix of every module.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The module of a node or switch, as the manifest names it. Without one it is `node`.
    #[doc(hidden)]
    pub fn module_of(&self, node: usize) -> &str {
        self.nodes.get(node).map_or("node", String::as_str)
    }

    /// The text of the file that holds `module`.
    pub fn source(&self, module: &str) -> Result<&str, ModelError> {
        Ok(&self.sources[self.position(module)?].text)
    }

    /// The text of every file that `module` needs.
    pub fn sources_of(&self, module: &str) -> Result<Vec<String>, ModelError> {
        self.position(module)?;
        let needed = sources::needed_by(&self.full_name(module), &self.sources);
        Ok(needed.iter().map(|source| source.text.clone()).collect())
    }

    /// A copy with other text in the file that holds `module`.
    pub fn with_source(&self, module: &str, text: String) -> Result<Self, ModelError> {
        let (index, mut sources) = (self.position(module)?, self.sources.to_vec());
        sources[index] = Source::new(sources[index].name.clone(), text);
        Ok(Self { sources: sources.into(), models: Arc::default(), ..self.clone() })
    }

    /// The name and text of every file.
    #[doc(hidden)]
    pub fn files(&self) -> impl Iterator<Item = (&str, &str)> {
        self.sources.iter().map(|source| (source.name.as_str(), source.text.as_str()))
    }

    /// A copy with these texts in its [`files`](Self::files), whose models are all built as
    /// [`Build::Coverage`].
    #[doc(hidden)]
    pub fn metered(&self, texts: Vec<String>) -> Self {
        let sources = self.sources.iter().zip(texts);
        let sources = sources.map(|(old, text)| Source::new(old.name.clone(), text)).collect();
        Self { sources, models: Arc::default(), metered: true, ..self.clone() }
    }

    /// Each module that has been built for coverage, and what its finished instances did.
    #[doc(hidden)]
    pub fn tallies(&self) -> Vec<(String, Tally)> {
        let models = self.models();
        let tallies = models.iter().filter_map(|((module, _), model)| {
            Some((module.clone(), model.meters.as_ref()?.tally().clone()))
        });
        tallies.collect()
    }

    /// `module`, built as [`Build::Quick`].
    #[doc(hidden)]
    pub fn model(&self, module: &str) -> Result<Model, ModelError> {
        self.build(module, Build::Quick)
    }

    /// Compiles `module`, unless the cache holds a build of the same files, and loads it.
    #[doc(hidden)]
    pub fn build(&self, module: &str, build: Build) -> Result<Model, ModelError> {
        let build = if self.metered && build != Build::Waves { Build::Coverage } else { build };
        let key = (module.to_owned(), build);
        if let Some(model) = self.models().get(&key) {
            return Ok(model.clone());
        }
        self.position(module)?;
        let top = self.full_name(module);
        let needed = sources::needed_by(&top, &self.sources);
        // A wave shows the modules' names.
        let alias = match build {
            Build::Waves => Alias::none(),
            _ => Alias::new(self.full_name(""), &needed),
        };
        let entry = compile(&alias.common_name(&top), &alias.common_sources(&needed), build);
        let entry = entry.map_err(|error| match error {
            ModelError::Rejected { tool, log } => {
                ModelError::Rejected { tool, log: alias.restore(&log) }
            }
            other => other,
        })?;
        let model = Model::load(&top, alias, build, &entry)?;
        // Another thread may have loaded it meanwhile, and all must share one tally.
        Ok(self.models().entry(key).or_insert(model).clone())
    }

    fn models(&self) -> MutexGuard<'_, HashMap<(String, Build), Model>> {
        self.models.lock().expect("nothing panics while it holds the models")
    }

    fn full_name(&self, module: &str) -> String {
        format!("{}_{module}", self.name)
    }

    fn position(&self, module: &str) -> Result<usize, ModelError> {
        let name = self.full_name(module);
        let position = self.sources.iter().position(|source| source.declares(&name));
        position.ok_or(ModelError::NoModule(name))
    }
}
