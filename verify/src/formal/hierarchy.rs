//! Which modules a module holds.

use std::collections::HashMap;

use scivia_rtl::Module;

pub struct Hierarchy<'a> {
    /// By its name, each module's instances, with theirs.
    parts: HashMap<&'a str, Vec<(&'a str, &'a Module)>>,
}

impl<'a> Hierarchy<'a> {
    pub fn new(modules: &'a [Module]) -> Self {
        let by_name: HashMap<_, _> =
            modules.iter().map(|module| (module.name.as_str(), module)).collect();
        let instance = |line: &'a str| {
            let (module, label) = line.strip_suffix(" (")?.trim_start().split_once(' ')?;
            Some((label, *by_name.get(module)?))
        };
        let parts = |module: &'a Module| module.text.lines().filter_map(instance).collect();
        Self { parts: by_name.iter().map(|(&name, module)| (name, parts(module))).collect() }
    }

    /// `top` and then all that is below it, except in the blocks that it does `without`. A path has
    /// a dot after each instance.
    pub fn walk(&self, top: &'a Module, without: &[&str]) -> Vec<(String, &'a Module)> {
        let mut found = vec![(String::new(), top)];
        for &(label, part) in &self.parts[top.name.as_str()] {
            if !without.contains(&part.block.as_str()) {
                let below = self.walk(part, without).into_iter();
                found.extend(below.map(|(path, module)| (format!("{label}.{path}"), module)));
            }
        }
        found
    }
}
