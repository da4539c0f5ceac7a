//! `CONFIG` and `--set`.

use std::path::PathBuf;

use scivia_gen::Design;
use scivia_gen::yaml::Document;

use super::Failure;

#[derive(clap::Args)]
pub struct ConfigArgs {
    /// The configuration: a YAML file, or - for standard input
    #[arg(value_name = "CONFIG")]
    pub path: PathBuf,
    /// Override a key with a YAML value, as in link.cable=8; may be repeated
    #[arg(long = "set", value_name = "KEY=VALUE")]
    pub overrides: Vec<String>,
}

impl ConfigArgs {
    pub fn load(&self) -> Result<Design, Failure> {
        let overrides: Vec<&str> = self.overrides.iter().map(String::as_str).collect();
        Ok(Design::load(&self.path, &overrides)?)
    }

    /// The design of `document`, once read from the path, with an override for so many nodes.
    pub fn with_topology(
        &self,
        document: &Document,
        topology: &str,
        nodes: usize,
    ) -> Result<Design, Failure> {
        let overrides = Vec::from_iter(self.overrides.iter().map(String::as_str).chain([topology]));
        let design = Design::from_document(document.clone(), &overrides);
        design.map_err(|error| Failure::from(error).within(&format!("at {nodes} nodes")))
    }
}
