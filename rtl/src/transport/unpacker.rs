//! Splits a packet into its header and its payload.

use scivia_hdl::prelude::*;

use super::format::{Arrival, Control, LanesInUse, flow_bits};
use super::threshold::Threshold;
use crate::Params;
use crate::link::{Beat, EndHeader};

states! { enum Part { Header, Offset, Payload, Dropped } }

#[derive(LogicBlock, Default)]
pub(super) struct Unpacker {
    pub clock: Signal<In, Domain>,
    pub lanes: Signal<In, LanesInUse>,
    pub words: Sink<Beat>,
    /// If `words` offers a header: it is from a node, on a lane that is in use.
    pub has_flow: Signal<Out, bool>,
    /// Whether to drop a packet, asked at its second word.
    pub drops: Signal<In, bool>,
    /// Its flow, number and command are there a cycle before it is valid.
    pub arrival: Source<Arrival>,
    pub payload: Source<Beat>,
    /// It would take a header now.
    pub idle: Signal<Out, bool>,
    part: Reg<Part>,
    full: Reg<bool>,
    header: DataReg<EndHeader>,
    flow: DataReg<Bits<14>>,
    known: DataReg<bool>,
    offset: DataReg<Bits<48>>,
    has_payload: DataReg<bool>,
    /// The last symbol of the previous word.
    carry: DataReg<Bits<16>>,
    strangers: Threshold,
}

impl Unpacker {
    pub(super) fn new(params: &Params) -> Self {
        Self {
            flow: DataReg::default().narrow(flow_bits(params)),
            strangers: Threshold::new(params.nodes as u64),
            ..Self::default()
        }
    }
}

/// Holds a packet's header until it is taken, and meanwhile passes the payload on in host order.
/// Drops a packet that belongs to no flow.
#[hdl]
impl Logic for Unpacker {
    fn update(&mut self) {
        dff_setup!(self, clock, part, full, header, flow, known, offset, has_payload, carry);
        let word = self.words.data.val();
        let header = self.header.q.val();
        let part = self.part.q.val();
        self.words.ready.next = match part {
            Part::Header => !self.full.q.val(),
            Part::Payload => self.payload.ready.val(),
            Part::Offset | Part::Dropped => true,
        };
        let idle = (part == Part::Header) & !self.full.q.val();
        self.idle.next = idle;
        self.arrival.valid.next = self.full.q.val();
        self.arrival.data.next = Arrival {
            flow: self.flow.q.val(),
            number: Control::from(header.control).sequence,
            command: header.command,
            extended: header.extended,
            offset: self.offset.q.val(),
            has_payload: self.has_payload.q.val(),
        };
        let symbols = concat::<64>((self.carry.q.val(), word.data.get_bits::<48>(16)));
        self.payload.valid.next = (part == Part::Payload) & self.words.valid.val();
        self.payload.data.next = Beat { data: symbols.swap_bytes(), last: word.last };

        if self.arrival.ready.val() {
            self.full.d.next = false;
        }
        let first = EndHeader::from(word.data);
        let lane = Control::from(first.control).lane;
        self.strangers.value.next = first.source;
        let has_lane = (self.lanes.val() == LanesInUse::All) | lane.xor();
        let has_flow = has_lane & !self.strangers.reached.val();
        self.has_flow.next = has_flow;
        if idle {
            self.header.d.next = first;
            self.flow.d.next = concat::<14>((first.source.resize::<12>(), lane));
            self.known.d.next = has_flow;
        }
        if part == Part::Offset {
            self.offset.d.next = word.data.get_bits::<48>(16);
            self.has_payload.d.next = !word.last;
        }
        if self.words.fires() {
            self.carry.d.next = word.data.resize::<16>();
            if part == Part::Header {
                self.part.d.next = Part::Offset;
            } else if part == Part::Offset {
                let wanted = !self.drops.val() & self.known.q.val();
                self.full.d.next = wanted;
                self.part.d.next = if wanted { Part::Payload } else { Part::Dropped };
            }
            if word.last {
                self.part.d.next = Part::Header;
            }
        }
    }
}
