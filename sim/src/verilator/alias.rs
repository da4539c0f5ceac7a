//! Compiles every design under one name, so that designs which differ only in name share models.

use std::sync::Arc;

use super::sources::{Source, in_word};

/// The prefix of the modules that Verilator sees.
const COMMON: &str = "scivia_";

/// A design's own prefix, and the way from it to the common one and back.
#[derive(Clone, Debug)]
pub(super) struct Alias {
    own: Arc<str>,
}

impl Alias {
    /// Changes nothing.
    pub fn none() -> Self {
        Self { own: COMMON.into() }
    }

    /// [`none`](Self::none) where the common prefix is taken, or a macro could spell a module.
    pub fn new(own: String, sources: &[&Source]) -> Self {
        let is_plain = |source: &&Source| !source.is_global() && !source.mentions(COMMON);
        if sources.iter().all(is_plain) { Self { own: own.into() } } else { Self::none() }
    }

    pub fn common_name(&self, name: &str) -> String {
        name.strip_prefix(&*self.own).map_or_else(|| name.into(), |rest| [COMMON, rest].concat())
    }

    /// The reverse of [`common_name`](Self::common_name).
    pub fn own_name(&self, name: &str) -> String {
        name.strip_prefix(COMMON).map_or_else(|| name.into(), |rest| [&self.own, rest].concat())
    }

    /// Copies in which the files and the modules have their common names.
    pub fn common_sources(&self, sources: &[&Source]) -> Vec<(String, String)> {
        let is_module = |word: &str| {
            word.starts_with(&*self.own) && sources.iter().any(|source| source.declares(word))
        };
        let rename = |source: &&Source| {
            let mut text = String::with_capacity(source.text.len());
            for piece in source.text.split_inclusive(|c| !in_word(c)) {
                if is_module(piece.trim_end_matches(|c| !in_word(c))) {
                    text += &self.common_name(piece);
                } else {
                    text += piece;
                }
            }
            (self.common_name(&source.name), text)
        };
        sources.iter().map(rename).collect()
    }

    /// What Verilator or a model said, in the design's own names.
    pub fn restore(&self, text: &str) -> String {
        text.replace(COMMON, &self.own)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn common(name: &str, extra: &str) -> (String, String) {
        let text = format!("// Module {name}_top\nmodule {name}_top(input lab_in); {extra}");
        let source = Source::new(format!("{name}_top.v"), text);
        Alias::new(format!("{name}_"), &[&source]).common_sources(&[&source]).remove(0)
    }

    #[test]
    fn only_files_and_modules_are_renamed() {
        assert_eq!(common("lab", ""), common("scivia", ""));
    }

    #[test]
    fn design_that_uses_the_common_prefix_or_a_macro_keeps_its_names() {
        for extra in ["wire scivia_top;", "`define A"] {
            let (file, text) = common("lab", extra);
            assert!(file == "lab_top.v" && text.contains("module lab_top"), "{text}");
        }
    }
}
