//! Changes to a document from the command line.

use super::{
    Diagnostic, Document, Problem, Source,
    node::{Entry, Node, Place, Value},
    parse,
};
use crate::wording::quoted;

impl Document {
    /// Applies `dotted.key=value`, making maps on the way as needed.
    pub(crate) fn set(&mut self, assignment: &str) -> Result<(), Diagnostic> {
        let source = self.sources.len();
        self.sources.push(Source { name: "--set".to_owned(), text: assignment.to_owned() });
        assign(&mut self.root, assignment, source).map_err(|problem| self.explain(&problem))
    }

    /// Keeps the latest override among the keys of the top-level map `section`, with the keys that
    /// `compatible` allows beside it. Keys from one source never displace each other.
    pub(crate) fn displace(&mut self, section: &str, compatible: impl Fn(&str, &str) -> bool) {
        let Value::Map(sections) = &mut self.root.value else { return };
        let Some(section) = sections.iter_mut().find(|entry| entry.key == section) else { return };
        let Value::Map(entries) = &mut section.node.value else { return };
        let Some(latest) = entries.iter().max_by_key(|entry| entry.key_place.source) else {
            return;
        };
        let (key, source) = (latest.key.clone(), latest.key_place.source);
        entries.retain(|entry| entry.key_place.source == source || compatible(&key, &entry.key));
    }
}

fn assign(root: &mut Node, assignment: &str, source: usize) -> Result<(), Problem> {
    let malformed = |cause| {
        Problem::new(cause, "write KEY=VALUE, as in `link.cable=8`")
            .at(&Place { source, bytes: 0..assignment.len() })
    };
    let (path, _) = assignment.split_once('=').ok_or_else(|| malformed("there is no `=`"))?;
    if path.split('.').any(|key| key.trim().is_empty()) {
        return Err(malformed("the key is incomplete"));
    }
    if path.split('.').count() > parse::MAX_DEPTH {
        return Err(malformed("the key has too many parts"));
    }
    let (mut node, mut start) = (root, 0);
    for key in path.split('.') {
        node = descend(node, key.trim(), Place { source, bytes: start..start + key.len() })?;
        start += key.len() + 1;
    }
    let new = parse::tree(assignment, start, source)?;
    if new.text().is_some() {
        node.place = new.place;
    }
    node.value = new.value;
    Ok(())
}

/// The child of `node` under `key`, which from now on counts as written at `place`.
fn descend<'a>(node: &'a mut Node, key: &str, place: Place) -> Result<&'a mut Node, Problem> {
    if matches!(node.value, Value::Empty) {
        node.value = Value::Map(Vec::new());
    }
    let Value::Map(entries) = &mut node.value else {
        let cause = format_args!("the value above {} has no keys", quoted(key));
        return Err(Problem::new(cause, "set that value as a whole").at(&place));
    };
    // A key keeps its position, since the order of rings numbers the links.
    let position = entries.iter().take_while(|entry| entry.key != key).count();
    let old = entries.extract_if(.., |entry| entry.key == key).next();
    let value = old.map_or(Value::Empty, |entry| entry.node.value);
    entries.insert(position, Entry::new(key.to_owned(), place.clone(), Node { place, value }));
    Ok(&mut entries[position].node)
}
