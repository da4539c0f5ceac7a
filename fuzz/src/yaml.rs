//! What the targets that read YAML share.

use std::fmt::{Debug, Display};
use std::fs;
use std::path::Path;

use scivia_gen::Design;
use scivia_gen::yaml::Document;

/// The YAML files in a folder of the repository.
pub fn files_in(folder: &str) -> Vec<Vec<u8>> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(folder);
    let entries = fs::read_dir(folder).expect("the folder exists").flatten();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.path()));
    paths.retain(|path| path.extension().is_some_and(|kind| kind == "yaml"));
    paths.sort();
    paths.iter().map(|path| crate::read(path)).collect()
}

/// A refusal must say something, and must not pass a terminal's escapes on.
pub fn taken<T>(result: Result<T, impl Display>) -> Option<T> {
    let check = |refusal: String| {
        let is_plain =
            !refusal.contains(|letter: char| letter.is_ascii_control() && letter != '\n');
        assert!(is_plain && !refusal.is_empty(), "the refusal is {refusal:?}");
    };
    result.map_err(|refusal| check(refusal.to_string())).ok()
}

pub fn document(bytes: &[u8]) -> Option<Document> {
    taken(Document::decode("input".into(), bytes))
}

/// Reads a file. If that is taken, it must mean the same as Windows would save it.
pub fn read<T: Debug + PartialEq>(bytes: &[u8], read: impl Fn(&[u8]) -> Option<T>) -> Option<T> {
    let value = read(bytes)?;
    if let Some(text) = str::from_utf8(bytes).ok().filter(|text| !text.contains(['\r', '\u{feff}']))
    {
        let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
        let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
        assert_eq!(read(&utf16).as_ref(), Some(&value), "in UTF-16, with CRLF");
    }
    Some(value)
}

/// Both forms of a design read back as the same.
pub fn check_design(design: &Design) {
    for text in [design.to_string(), serde_json::json!(design).to_string()] {
        let again = Design::parse(&text).unwrap_or_else(|error| panic!("{text}\n{error}"));
        assert!(again == *design, "this reads back as another design:\n{text}");
    }
}

pub fn design(text: &str) -> Design {
    Design::parse(text).expect("it is an example")
}
