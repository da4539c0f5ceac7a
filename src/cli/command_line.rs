//! The command as it was typed, for a report to quote.

use std::env;

/// A shell reads it back as the same words.
pub fn command_line() -> String {
    let quote = |word: String| {
        let is_plain = |letter: char| letter.is_alphanumeric() || "-_=+.,:/@".contains(letter);
        match !word.is_empty() && word.chars().all(is_plain) {
            true => word,
            false => format!("'{}'", word.replace('\'', r"'\''")),
        }
    };
    let words = env::args_os().skip(1).map(|word| quote(word.to_string_lossy().into_owned()));
    words.fold("scivia".to_owned(), |line, word| line + " " + &word)
}
