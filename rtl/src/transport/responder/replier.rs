//! Writes acknowledgements and answers to the link.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command;

use super::flow::Reply;
use crate::Params;
use crate::link::{Beat, EndHeader};
use crate::transport::CommandShape;
use crate::transport::flow_ram::FlowRam;
use crate::transport::format::{Control, FlowId, LanesInUse};
use crate::transport::packer::{Outline, Packer};

#[derive(LogicBlock, Default)]
pub(super) struct Replier {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub lock_lanes: Signal<In, LanesInUse>,
    /// The flow of `reply` will be `wanted` from the next cycle.
    pub visits: Signal<In, bool>,
    pub wanted: Signal<In, FlowId>,
    /// It will take a reply or a lock's result whenever one comes.
    pub idle: Signal<Out, bool>,
    /// Its flow is steady from the cycle after `visits`. The rest counts only with `replies`.
    pub reply: Signal<In, Reply>,
    pub replies: Signal<In, bool>,
    /// Takes a word of `result_data` as the result of a lock in the flow of `reply`.
    pub saves: Signal<In, bool>,
    pub result_data: Sink<Beat>,
    pub words: Source<Beat>,
    /// With a first word: the others do not depend on the bridge.
    pub steady: Signal<Out, bool>,
    results: FlowRam<Bits<64>>,
    result: DataReg<Bits<64>>,
    replaying: DataReg<bool>,
    shape: CommandShape,
    packer: Packer,
    front: Stage<Beat>,
}

impl Replier {
    pub(super) fn new(params: &Params) -> Self {
        Self { shape: CommandShape::new(params), results: FlowRam::new(params), ..Self::default() }
    }
}

/// Sends one response at a time. A read's data pass straight through; a lock's result is saved, and
/// rides on each acknowledgement until the flow's next request has run.
#[hdl]
impl Logic for Replier {
    fn update(&mut self) {
        dff_setup!(self, clock, result, replaying);
        clock!(self, clock, results, packer, front);
        let reply = self.reply.val();
        let idle = !self.packer.busy.val() & !self.front.pop.valid.val();
        self.idle.next = idle;
        self.results.lanes.next = self.lock_lanes.val();
        self.results.visits.next = self.visits.val();
        self.results.wanted.next = self.wanted.val();
        self.results.flow.next = reply.flow;
        self.results.writes.next = self.saves.val();
        self.results.written.next = self.result_data.data.val().data;
        if idle {
            self.result.d.next = self.results.word.val();
            self.replaying.d.next = reply.saved;
        }

        let code = bits::<7>(command::RESPONSE00) | reply.size.resize::<7>();
        self.shape.command.next = code;
        self.shape.extended.next = false;
        self.packer.outline.valid.next = self.replies.val();
        self.packer.outline.data.next = Outline {
            header: EndHeader {
                target: reply.flow.get_bits::<12>(2).resize::<16>(),
                extended: false,
                command: code,
                source: self.node_id.val(),
                control: Control { lane: reply.flow.resize::<2>(), sequence: reply.done }.into(),
            },
            offset: reply.acknowledgement.into(),
            payload_words: self.shape.payload_words.val(),
        };
        let replaying = self.replaying.q.val();
        self.steady.next = replaying;
        self.packer.payload.valid.next = replaying | self.result_data.valid.val();
        self.packer.payload.data.next = if replaying {
            Beat { data: self.result.q.val(), last: true }
        } else {
            self.result_data.data.val()
        };
        self.result_data.ready.next =
            self.saves.val() | (self.packer.payload.ready.val() & !replaying);
        connect!(self.packer.words => self.front.push);
        connect!(self.front.pop => self.words);
    }
}
