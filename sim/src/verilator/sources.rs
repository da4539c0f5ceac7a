//! Finds the files that a module needs, so that an edit elsewhere does not rebuild it.

use std::collections::BTreeSet;

/// One Verilog file.
#[derive(Clone, Debug)]
pub(super) struct Source {
    pub name: String,
    pub text: String,
    modules: Vec<String>,
    words: BTreeSet<String>,
}

impl Source {
    pub fn new(name: String, text: String) -> Self {
        let words = words(&text);
        let declarations = words.windows(2).filter(|pair| pair[0] == "module");
        let modules = declarations.map(|pair| pair[1].to_owned()).collect();
        let words = BTreeSet::from_iter(words).into_iter().map(str::to_owned).collect();
        Self { name, text, modules, words }
    }

    pub fn declares(&self, module: &str) -> bool {
        self.modules.iter().any(|declared| declared == module)
    }

    /// Whether the file's name or its code has this text.
    pub fn mentions(&self, text: &str) -> bool {
        self.name.contains(text) || self.words.iter().any(|word| word.contains(text))
    }

    /// Whether this file can affect others that do not name it.
    pub fn is_global(&self) -> bool {
        self.modules.is_empty() || self.words.contains("`define")
    }
}

/// The files that `top` may depend on, in their own order.
pub(super) fn needed_by<'a>(top: &str, sources: &'a [Source]) -> Vec<&'a Source> {
    let mut needed: Vec<bool> = sources.iter().map(|s| s.declares(top) || s.is_global()).collect();
    let mut unread: Vec<usize> = (0..sources.len()).filter(|&index| needed[index]).collect();
    while let Some(user) = unread.pop() {
        for (index, source) in sources.iter().enumerate() {
            if !needed[index] && source.modules.iter().any(|m| sources[user].words.contains(m)) {
                needed[index] = true;
                unread.push(index);
            }
        }
    }
    sources.iter().zip(needed).filter_map(|(source, needed)| needed.then_some(source)).collect()
}

pub(super) fn in_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '`')
}

/// The identifiers, keywords and directives outside comments and strings.
fn words(mut text: &str) -> Vec<&str> {
    let mut words = Vec::new();
    while let Some(first) = text.chars().next() {
        text = if let Some(comment) = text.strip_prefix("//") {
            comment.split_once('\n').map_or("", |(_, rest)| rest)
        } else if let Some(comment) = text.strip_prefix("/*") {
            comment.split_once("*/").map_or("", |(_, rest)| rest)
        } else if let Some(string) = text.strip_prefix('"') {
            after_string(string)
        } else if in_word(first) {
            let (word, rest) = text.split_at(text.find(|c| !in_word(c)).unwrap_or(text.len()));
            words.push(word);
            rest
        } else {
            &text[first.len_utf8()..]
        };
    }
    words
}

fn after_string(string: &str) -> &str {
    let mut rest = string.chars();
    while let Some(c) = rest.next().filter(|&c| c != '"') {
        if c == '\\' {
            rest.next();
        }
    }
    rest.as_str()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn top_needs_its_children_and_macros_and_nothing_else() {
        let sources = [
            ("macros", "`define WIDE 8"),
            ("leaf", "module leaf; endmodule"),
            ("other", "module other; top t(); endmodule"),
            ("middle", r#"module middle; initial $display("\" other //"); leaf l(); endmodule"#),
            ("top", "// other é\nmodule /* other */ top; middle m(); endmodule"),
        ]
        .map(|(name, text)| Source::new(name.into(), text.into()));
        let names: Vec<_> = needed_by("top", &sources).iter().map(|s| &s.name).collect();
        assert_eq!(names, ["macros", "leaf", "middle", "top"]);
    }
}
