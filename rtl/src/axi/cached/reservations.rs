//! The monitors of exclusive accesses.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::MONITORS;

use crate::coherence::Line;

record! {
    struct Reservation { tag: Line, id: Bits<16> }
}

#[derive(LogicBlock, Default)]
pub(super) struct Reservations {
    pub clock: Signal<In, Domain>,
    /// A reader reserves this line, or it is disturbed.
    pub visited: Signal<In, Line>,
    pub reserves: Signal<In, bool>,
    /// Steady from the cycle before `reserves`.
    pub reader: Signal<In, Bits<16>>,
    pub disturbs: Signal<In, bool>,
    pub writer: Signal<In, Bits<16>>,
    pub written: Signal<In, Line>,
    /// The writer had a reservation on its line in the last cycle.
    pub is_reserved: Signal<Out, bool>,
    kept: [DataReg<Reservation>; MONITORS],
    valid: Reg<Bits<MONITORS>>,
    /// The one that has the reader's id, if any.
    readers: DataReg<Bits<MONITORS>>,
    /// The next to be taken over.
    oldest: Reg<Bits<MONITORS>>,
    reserved: Reg<bool>,
    staying: Signal<Local, Bits<MONITORS>>,
    of_reader: Signal<Local, Bits<MONITORS>>,
    _id_mask: u64,
    _line_mask: u64,
}

impl Reservations {
    pub fn new(nodes: usize, lines: usize) -> Self {
        Self {
            oldest: Reg::new(1.into()),
            _id_mask: nodes.next_power_of_two() as u64 - 1,
            _line_mask: lines.next_power_of_two() as u64 - 1,
            ..Self::default()
        }
    }
}

/// Keeps a line for each of a few ids, until the line is written or leaves this node's sole keeping.
/// A further id takes a free monitor, or else one in turn.
#[hdl]
impl Logic for Reservations {
    fn update(&mut self) {
        dff_setup!(self, clock, valid, readers, oldest, reserved);
        let valid = self.valid.q.val();
        let readers = self.readers.q.val();
        let oldest = self.oldest.q.val();
        let is_full = valid.all() & !readers.any();
        let chosen = if readers.any() {
            readers
        } else if is_full {
            oldest
        } else {
            !valid & (valid + 1)
        };
        if self.reserves.val() & is_full {
            self.oldest.d.next = (oldest << 1) | (oldest >> (MONITORS as u64 - 1));
        }

        let written = Line {
            home: self.written.val().home & self._id_mask,
            line: self.written.val().line & self._line_mask,
        };
        self.reserved.d.next = false;
        self.staying.next = 0.into();
        self.of_reader.next = 0.into();
        for i in 0..MONITORS {
            let kept = self.kept[i].q.val();
            let takes = self.reserves.val() & chosen.get_bit(i);
            let ends = self.disturbs.val() & (kept.tag == self.visited.val());
            self.kept[i].clock.next = self.clock.val();
            self.kept[i].d.next = if takes {
                Reservation { tag: self.visited.val(), id: self.reader.val() }
            } else {
                kept
            };
            self.staying.next =
                self.staying.val().replace_bit(i, takes | (valid.get_bit(i) & !ends));
            self.of_reader.next = self
                .of_reader
                .val()
                .replace_bit(i, valid.get_bit(i) & (kept.id == self.reader.val()));
            if valid.get_bit(i) & (kept == Reservation { tag: written, id: self.writer.val() }) {
                self.reserved.d.next = true;
            }
        }
        self.valid.d.next = self.staying.val();
        self.readers.d.next = self.of_reader.val();
        self.is_reserved.next = self.reserved.q.val();
    }

    fn check(&mut self) {
        cover("host_monitor_taken_over", self.reserves.val() & is_full);
    }
}
