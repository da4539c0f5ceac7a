//! A sparse table of constants. It prints as a `case` in the block that holds it.

use std::collections::BTreeMap;

use crate::declaration::Declaration;
use crate::prelude::*;

/// `word` follows `row` and `column` at once. It is all zeros where the table has nothing.
#[derive(LogicBlock, Default)]
pub struct Rom<T: Pack, const A: usize> {
    pub row: Signal<In, Bits<A>>,
    pub column: Signal<In, Bits<A>>,
    pub word: Signal<Out, T>,
    _rows: BTreeMap<usize, BTreeMap<usize, Vec<bool>>>,
}

impl<T: Pack, const A: usize> Rom<T, A> {
    /// Each word comes after its row and column.
    pub fn new(words: impl IntoIterator<Item = ([usize; 2], T)>) -> Self {
        let mut rom = Self::default();
        for ([row, column], word) in words {
            assert!(row.max(column) >> A == 0, "{A} address bits cannot reach {row}, {column}");
            rom._rows.entry(row).or_default().insert(column, word.pack());
        }
        rom
    }
}

impl<T: Pack, const A: usize> Logic for Rom<T, A> {
    fn update(&mut self) {
        let row = self._rows.get(&self.row.val().index());
        let word = row.and_then(|row| row.get(&self.column.val().index()));
        self.word.next = T::unpack(word.map_or(&[], Vec::as_slice));
    }

    fn hdl(&self) -> Verilog {
        Declaration::Rom { rows: self._rows.clone() }.announce();
        Verilog::Empty
    }
}
