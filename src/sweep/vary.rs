//! `KEY=A,B,C`.

use std::str::FromStr;

#[derive(Clone, Debug)]
pub struct Vary {
    pub key: String,
    pub values: Vec<String>,
}

impl FromStr for Vary {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let parts = text.split_once('=').filter(|(key, _)| !key.trim().is_empty());
        let (key, list) = parts.ok_or("write a key and its values, as in size=64,1KiB")?;
        let values = Vec::from_iter(split(list)?.into_iter().map(|value| value.trim().to_owned()));
        if values.iter().any(String::is_empty) {
            return Err("a value is empty; write one between each two commas".to_owned());
        }
        let mut sorted = Vec::from_iter(&values);
        sorted.sort();
        match sorted.array_windows().find(|[a, b]| a == b) {
            Some([twice, _]) => Err(format!("`{twice}` is given twice")),
            None => Ok(Self { key: key.trim().to_owned(), values }),
        }
    }
}

/// At the commas that are outside YAML's brackets and quotes.
fn split(list: &str) -> Result<Vec<&str>, String> {
    let (mut values, mut start, mut awaited) = (Vec::new(), 0, Vec::new());
    let mut letters = list.char_indices();
    while let Some((at, letter)) = letters.next() {
        let starts_a_word = !list[..at].ends_with(char::is_alphanumeric);
        match (awaited.last(), letter) {
            (Some(&end), _) if end == letter => drop(awaited.pop()),
            (Some('"'), '\\') => drop(letters.next()),
            (Some('"' | '\''), _) => {}
            (_, '"' | '\'') if starts_a_word => awaited.push(letter),
            (_, '[') => awaited.push(']'),
            (_, '{') => awaited.push('}'),
            (None, ',') => {
                values.push(&list[start..at]);
                start = at + 1;
            }
            _ => {}
        }
    }
    match awaited.last() {
        Some(end) => {
            Err(format!("a closing {end} is missing; quote the whole argument if it has spaces"))
        }
        None => Ok([values, vec![&list[start..]]].concat()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commas_inside_a_value_do_not_split_it() {
        let values =
            ["[3, 3]", "{rings: {a: [0, 1], 'b]': [1, 2]}}", r#""a,\",b""#, "bob's.yaml", "µ"];
        let vary: Vary = format!("key={}", values.join(" , ")).parse().unwrap();
        assert_eq!(vary.values, values);
    }
}
