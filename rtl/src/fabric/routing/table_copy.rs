//! One reader's copy of a table.

use scivia_hdl::prelude::*;

use crate::fabric::below::Below;

/// LUT RAM for more destinations than this is larger and slower than a block RAM.
const MOST_IN_LUTS: usize = 128;

#[derive(LogicBlock, Default)]
pub(super) struct TableCopy {
    pub clock: Signal<In, Domain>,
    pub writes: Signal<In, bool>,
    pub destination: Signal<In, Bits<12>>,
    pub value: Signal<In, Bits<8>>,
    /// The bits that an answer may have.
    pub allowed: Signal<In, Bits<8>>,
    pub ask: Signal<In, Bits<16>>,
    pub answer: Signal<Out, Bits<8>>,
    is_node: Below,
    small: Vec<LutRam<Bits<8>, 12>>,
    large: Vec<Ram<Bits<8>, 12>>,
    /// The answer, unless the block RAM has it.
    held: DataReg<Bits<8>>,
    /// The bits that are to come from the block RAM.
    from_block: DataReg<Bits<8>>,
    _id_mask: u64,
    _nodes: u64,
}

impl TableCopy {
    /// For `nodes` destinations, with `width` bits each.
    pub fn new(nodes: usize, width: usize) -> Self {
        let is_small = nodes <= MOST_IN_LUTS;
        Self {
            small: is_small.then(|| LutRam::new(nodes)).into_iter().collect(),
            large: (!is_small).then(|| Ram::new(nodes)).into_iter().collect(),
            held: DataReg::default().narrow(width),
            from_block: DataReg::default().narrow(width),
            _id_mask: nodes.next_power_of_two() as u64 - 1,
            _nodes: nodes as u64,
            ..Self::default()
        }
    }
}

/// Answers in the next cycle, in every cycle, with the old or the new value of a destination that is
/// being written. An id that names no node reads as zero.
#[hdl]
impl Logic for TableCopy {
    fn update(&mut self) {
        dff_setup!(self, clock, held, from_block);
        let ask = self.ask.val();
        let index = ask.resize::<12>() & self._id_mask;
        self.is_node.value.next = ask;
        self.is_node.limit.next = self._nodes.into();
        let allowed = if self.is_node.holds.val() { self.allowed.val() } else { bits::<8>(0) };
        self.held.d.next = 0.into();
        self.answer.next = self.held.q.val();
        for i in 0..self.small.len() {
            self.small[i].clock.next = self.clock.val();
            self.small[i].write_enable.next = self.writes.val();
            self.small[i].write_address.next = self.destination.val();
            self.small[i].write_data.next = self.value.val();
            self.small[i].read_address.next = index;
            self.held.d.next = self.small[i].read_data.val() & allowed;
        }
        for i in 0..self.large.len() {
            self.large[i].clock.next = self.clock.val();
            self.large[i].write_enable.next = self.writes.val();
            self.large[i].write_address.next = self.destination.val();
            self.large[i].write_data.next = self.value.val();
            self.large[i].read_enable.next = true;
            self.large[i].read_address.next = index;
            // A block RAM cannot read the word that it writes.
            self.from_block.d.next = allowed;
            if self.writes.val() & (self.destination.val() == index) {
                self.from_block.d.next = 0.into();
                self.held.d.next = self.value.val() & allowed;
            }
            self.answer.next =
                self.held.q.val() | (self.large[i].read_data.val() & self.from_block.q.val());
        }
    }
}
