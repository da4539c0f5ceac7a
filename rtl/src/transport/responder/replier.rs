//! Writes acknowledgements and answers to the link.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command;

use super::flow::Reply;
use crate::Params;
use crate::link::Beat;
use crate::transport::CommandShape;
use crate::transport::format::{Control, Header, flow_bits};
use crate::transport::packer::{Outline, Packer};

#[derive(LogicBlock, Default)]
pub(super) struct Replier {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// It will take a reply or a lock's result whenever one comes.
    pub idle: Signal<Out, bool>,
    /// Steady from the cycle before `replies` or `saves`.
    pub reply: Signal<In, Reply>,
    pub replies: Signal<In, bool>,
    /// Takes a word of `result_data` as the result of a lock in the flow of `reply`.
    pub saves: Signal<In, bool>,
    pub result_data: Sink<Beat>,
    pub words: Source<Beat>,
    /// With a first word: the others do not depend on the bridge.
    pub steady: Signal<Out, bool>,
    results: Ram<Bits<64>, 14>,
    result: DataReg<Bits<64>>,
    replaying: DataReg<bool>,
    shape: CommandShape,
    packer: Packer,
    front: Stage<Beat>,
}

impl Replier {
    pub(super) fn new(params: &Params) -> Self {
        Self {
            results: Ram::new(1 << flow_bits(params))
                .sparing_blocks(params.is_short_of_block_ram()),
            ..Self::default()
        }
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
        self.results.write_enable.next = self.saves.val();
        self.results.write_address.next = reply.flow;
        self.results.write_data.next = self.result_data.data.val().data;
        self.results.read_enable.next = !self.saves.val();
        self.results.read_address.next = reply.flow;
        if idle {
            self.result.d.next = self.results.read_data.val();
            self.replaying.d.next = reply.saved;
        }

        let code = bits::<7>(command::RESPONSE00) | reply.size.resize::<7>();
        self.shape.command.next = code;
        self.shape.extended.next = false;
        self.packer.outline.valid.next = self.replies.val();
        self.packer.outline.data.next = Outline {
            header: Header {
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
