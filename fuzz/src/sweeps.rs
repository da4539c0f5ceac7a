//! The `KEY=A,B,C` of `sweep --vary`.

// It belongs to the command, which is no library.
#[path = "../../src/sweep/vary.rs"]
mod vary;

use vary::Vary;

pub fn check(bytes: &[u8]) -> bool {
    let text = String::from_utf8_lossy(bytes);
    let Ok(Vary { key, values }) = text.parse() else { return false };
    let joined = format!("{key}={}", values.join(","));
    let visible = |text: &str| text.replace(char::is_whitespace, "");
    assert_eq!(visible(&joined), visible(&text));
    // No value depends on its neighbours.
    for value in &values {
        let alone = format!("{key}={value}").parse().map(|alone: Vary| alone.values);
        assert_eq!(alone, Ok(vec![value.clone()]));
    }
    true
}

pub fn seeds() -> Vec<Vec<u8>> {
    ["size=64,1KiB", "topology.torus=[3, 3], [2, 2, 2]", r#"name="a,\"b", {c: 'd]'}, bob's"#]
        .map(Vec::from)
        .into()
}
