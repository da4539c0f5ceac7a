//! The RAM that holds the completion queues and the work queues' bindings.

use scivia_hdl::prelude::*;

use crate::Params;

/// A completion queue has a row in each of the first four parts, and a VI in the last two.
pub(super) mod part {
    pub const HANDLE: u64 = 0;
    pub const SHAPE: u64 = 1;
    pub const COUNTS: u64 = 2;
    pub const TAKEN: u64 = 3;
    /// The send queue's; the receive queue's is the next.
    pub const BINDING: u64 = 4;
}
const PARTS: usize = 6;

scivia_spec::layout! {
    mod shape { TAG: 26..=15, ENTRIES: 14..=0, }

    mod counts { HAS_OVERFLOWED: 32, ARMED: 31, SLOT: 30..=16, ENTERED: 15..=0, }

    mod binding { QUEUE: 13..=2, ARMED: 1, BOUND: 0, }
}

pub(super) type Row = Bits<33>;

record! {
    pub(super) struct Place { part: Bits<3>, index: Bits<12> }

    pub(super) struct Shape: Bits<33> = shape { tag: Bits<12>, entries: Bits<15> }

    pub(super) struct Counts: Bits<33> = counts {
        has_overflowed: bool,
        armed: bool,
        /// That of the next entry.
        slot: Bits<15>,
        entered: Bits<16>,
    }

    /// What a work queue's completions do.
    pub(super) struct Binding: Bits<33> = binding { queue: Bits<12>, armed: bool, bound: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct QueueTable {
    pub clock: Signal<In, Domain>,
    pub sought: Signal<In, Place>,
    /// In the next cycle.
    pub found: Signal<Out, Row>,
    pub saves: Signal<In, bool>,
    pub place: Signal<In, Place>,
    pub row: Signal<In, Row>,
    saving: Reg<bool>,
    saved_place: DataReg<Place>,
    saved_row: DataReg<Row>,
    rows: Ram<Row, 15>,
    _index_bits: u64,
}

impl QueueTable {
    pub fn new(params: &Params) -> Self {
        let index_bits = clog2(params.contexts);
        Self {
            rows: Ram::new(PARTS << index_bits),
            _index_bits: index_bits as u64,
            ..Self::default()
        }
    }
}

/// Reads a row in every cycle. One that is saved may be sought two cycles later. The rows are
/// narrow, so that 64 contexts fit one block RAM.
#[hdl]
impl Logic for QueueTable {
    fn update(&mut self) {
        dff_setup!(self, clock, saving, saved_place, saved_row);
        clock!(self, clock, rows);
        let sought = self.sought.val();
        self.rows.read_enable.next = true;
        self.rows.read_address.next =
            (sought.part.resize::<15>() << self._index_bits) | sought.index.resize::<15>();
        self.found.next = self.rows.read_data.val();

        let saved = self.saved_place.q.val();
        self.saving.d.next = self.saves.val();
        self.saved_place.d.next = self.place.val();
        self.saved_row.d.next = self.row.val();
        self.rows.write_enable.next = self.saving.q.val();
        self.rows.write_address.next =
            (saved.part.resize::<15>() << self._index_bits) | saved.index.resize::<15>();
        self.rows.write_data.next = self.saved_row.q.val();
    }
}
