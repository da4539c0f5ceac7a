//! Each link's table of destinations to take, and the node's table of outputs.

use scivia_hdl::prelude::*;

use super::records::{Entry, Update};
use super::table_copy::TableCopy;

#[derive(LogicBlock, Default)]
pub(super) struct Tables {
    pub clock: Signal<In, Domain>,
    pub update: Signal<In, Update>,
    /// Every destination has been written since reset. Until then all read as zero.
    pub filled: Signal<In, bool>,
    /// The links that may be outputs.
    pub open: Signal<In, Bits<8>>,
    pub take_asks: Vec<Signal<In, Bits<16>>>,
    pub takes: Vec<Signal<Out, bool>>,
    pub output_asks: Vec<Signal<In, Bits<16>>>,
    pub outputs: Vec<Signal<Out, Bits<8>>>,
    /// The driver's own lookup.
    pub selected: Signal<In, Bits<12>>,
    pub entry: Signal<Out, Entry>,
    take: Vec<TableCopy>,
    output: Vec<TableCopy>,
    /// The selected destination's output, and then its takers.
    shown: Vec<TableCopy>,
}

impl Tables {
    pub fn new(nodes: usize, links: usize, output_ports: usize) -> Self {
        let copies = |count, width| (0..count).map(|_| TableCopy::new(nodes, width)).collect();
        Self {
            take_asks: (0..links).map(|_| Signal::default()).collect(),
            takes: (0..links).map(|_| Signal::default()).collect(),
            output_asks: (0..output_ports).map(|_| Signal::default()).collect(),
            outputs: (0..output_ports).map(|_| Signal::default()).collect(),
            take: copies(links, 1),
            output: copies(output_ports, links),
            shown: copies(2, links),
            ..Self::default()
        }
    }
}

/// Keeps a copy for each reader, so that no lookup ever waits. An update changes all of them in the
/// same cycle.
#[hdl]
impl Logic for Tables {
    fn update(&mut self) {
        let update = self.update.val();
        let known = if self.filled.val() { bits::<8>(0xff) } else { bits::<8>(0) };
        for i in 0..self.take.len() {
            self.take[i].clock.next = self.clock.val();
            self.take[i].writes.next = update.valid;
            self.take[i].destination.next = update.destination;
            self.take[i].value.next = update.entry.taken.get_bit(i).resize::<8>();
            self.take[i].allowed.next = known;
            self.take[i].ask.next = self.take_asks[i].val();
            self.takes[i].next = self.take[i].answer.val().get_bit(0);
        }
        for i in 0..self.output.len() {
            self.output[i].clock.next = self.clock.val();
            self.output[i].writes.next = update.valid;
            self.output[i].destination.next = update.destination;
            self.output[i].value.next = update.entry.output;
            self.output[i].allowed.next = known & self.open.val();
            self.output[i].ask.next = self.output_asks[i].val();
            self.outputs[i].next = self.output[i].answer.val();
        }
        for i in 0..self.shown.len() {
            self.shown[i].clock.next = self.clock.val();
            self.shown[i].writes.next = update.valid;
            self.shown[i].destination.next = update.destination;
            self.shown[i].allowed.next = known;
            self.shown[i].ask.next = self.selected.val().resize::<16>();
        }
        self.shown[0].value.next = update.entry.output;
        self.shown[1].value.next = update.entry.taken;
        self.entry.next =
            Entry { output: self.shown[0].answer.val(), taken: self.shown[1].answer.val() };
    }
}
