//! A board file, and how a design fits it.

use std::sync::LazyLock;

use scivia_gen::{Board, Design};

use crate::yaml::{self, design, document, taken};

static DESIGN: LazyLock<Design> =
    LazyLock::new(|| design(include_str!("../../examples/two-ulx3s.yaml")));

pub fn check(bytes: &[u8]) -> bool {
    yaml::read(bytes, record).is_some_and(|text| {
        // A manifest keeps the board as JSON, which must say the same.
        assert_eq!(record(text.as_bytes()).as_ref(), Some(&text));
        true
    })
}

fn record(bytes: &[u8]) -> Option<String> {
    let board = taken(Board::read("board", document(bytes)?))?;
    taken(board.fit(&DESIGN));
    let mut record = board.record();
    drop_nulls(&mut record);
    Some(record.to_string())
}

/// A key that the file left out is null in the record.
fn drop_nulls(value: &mut serde_json::Value) {
    if let Some(keys) = value.as_object_mut() {
        keys.retain(|_, value| !value.is_null());
        keys.values_mut().for_each(drop_nulls);
    }
    value.as_array_mut().into_iter().flatten().for_each(drop_nulls);
}

pub fn seeds() -> Vec<Vec<u8>> {
    Board::SHIPPED.map(|(_, text)| Vec::from(text)).into()
}
