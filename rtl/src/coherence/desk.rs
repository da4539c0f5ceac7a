//! Takes the steps of one lane, and sends their answers.

use scivia_hdl::prelude::*;
use scivia_spec::coherence::{Party, Step, Verdict};
use scivia_spec::export::status;
use scivia_spec::packet::command::{CSTEP, CWRITE64, RESPONSE64};

use super::line_buffer::LineBuffer;
use super::records::{Answer, Asked, Ending, Offset, Sizes};
use crate::link::Beat;
use crate::transport::{CommandShape, Delivered, DeliveryResult, ResponderClient};

/// Steps that may wait. Three more can come after `room` has fallen.
pub(super) const BACKLOG: usize = 16;
const ROOMY: u64 = 12;

states! { enum Stage { Opening, Sorting, Serving, Answering } }

record! {
    struct Queued { is_known: bool, has_payload: bool, offset: Offset, ticket: Delivered }
}

#[derive(LogicBlock, Default)]
pub(super) struct StepDesk {
    pub clock: Signal<In, Domain>,
    pub lane: ResponderClient,
    /// The step stays until it `ends`.
    pub asks: Signal<Out, bool>,
    pub asked: Signal<Out, Asked>,
    pub ends: Signal<In, bool>,
    pub ending: Signal<In, Ending>,
    /// The line that answers it. The rest may follow `ends`, a word a cycle.
    pub has_word: Signal<In, bool>,
    pub word: Signal<In, Bits<64>>,
    /// A step with a payload waits for this, and `drops_payload` when it has been answered.
    pub has_payload: Signal<In, bool>,
    pub drops_payload: Signal<Out, bool>,
    pub busy: Signal<Out, bool>,
    shape: CommandShape,
    queue: Fifo<Queued>,
    room: Reg<bool>,
    stage: Reg<Stage>,
    /// Each sender has one step open, so this is all that a repeat can ask for.
    saved: LutRam<Ending, 12>,
    ended: DataReg<Ending>,
    is_line: DataReg<bool>,
    owes_result: Reg<bool>,
    owes_data: Reg<bool>,
    line: LineBuffer,
    /// A bit for each step that belongs on this lane.
    _steps: Bits<16>,
    _id_mask: u64,
}

impl StepDesk {
    pub fn new(sizes: Sizes, is_home: bool) -> Self {
        let own = Step::ALL.iter().filter(|step| (step.target() == Party::Home) == is_home);
        Self {
            queue: Fifo::new(BACKLOG),
            saved: LutRam::new(sizes.nodes),
            _steps: bits(own.map(|&step| 1 << step as u64).sum()),
            _id_mask: sizes.id_mask,
            ..Self::default()
        }
    }
}

/// Serves one step at a time, and each once. A step that comes again gets its saved answer; if that
/// was a line, the line is read again, and cannot have changed, since its sender has yet to use it.
#[hdl]
impl Logic for StepDesk {
    fn update(&mut self) {
        dff_setup!(self, clock, room, stage, ended, is_line, owes_result, owes_data);
        clock!(self, clock, queue, saved, line);
        let delivery = self.lane.delivery.data.val();
        let offset = Offset::from(delivery.offset);
        let command: Bits<7> =
            if offset.step == Step::WriteBack as u64 { CWRITE64.into() } else { CSTEP.into() };
        self.shape.command.next = delivery.command;
        self.shape.extended.next = delivery.extended;
        self.lane.delivery.ready.next = true;
        self.lane.delivery_data.ready.next = true;
        self.queue.push.valid.next = self.lane.delivery.valid.val();
        self.queue.push.data.next = Queued {
            is_known: (delivery.command == command)
                & !delivery.extended
                & self._steps.get_bit(offset.step.index()),
            has_payload: self.shape.payload_words.val().any(),
            offset,
            ticket: Delivered::from(delivery.ticket),
        };
        self.room.d.next = self.queue.level.val() < ROOMY;
        self.lane.room.next = self.room.q.val();
        self.busy.next = self.queue.pop.valid.val();

        let stage = self.stage.q.val();
        let step = self.queue.pop.data.val();
        let sender = step.ticket.peer & self._id_mask;
        let is_whole = self.queue.pop.valid.val() & (self.has_payload.val() | !step.has_payload);
        let is_new = step.is_known & !step.ticket.repeat;
        let ended = self.ended.q.val();
        let is_line = self.is_line.q.val();
        self.asks.next =
            (stage == Stage::Serving) | ((stage == Stage::Opening) & is_whole & is_new);
        self.asked.next = Asked {
            sender,
            offset: Offset {
                pointer: step.offset.pointer & self._id_mask,
                home: step.offset.home & self._id_mask,
                ..step.offset
            },
            is_recall: step.ticket.repeat,
        };
        self.saved.read_address.next = sender;
        self.saved.write_enable.next = self.owes_result.q.val() & is_new;
        self.saved.write_address.next = sender;
        self.saved.write_data.next = ended;

        let ending = if stage == Stage::Serving {
            self.ending.val()
        } else if step.is_known & step.ticket.repeat {
            self.saved.read_data.val()
        } else {
            Ending { status: status::UNSUPPORTED.into(), answer: Answer::default() }
        };
        if matches!(stage, Stage::Opening | Stage::Serving) {
            self.ended.d.next = ending;
            self.is_line.d.next =
                !ending.status.any() & (ending.answer.verdict == Verdict::Line as u64);
        }
        let has_answered = !self.owes_result.q.val() & !self.owes_data.q.val();
        match stage {
            Stage::Opening => {
                if is_whole {
                    self.stage.d.next = if is_new { Stage::Serving } else { Stage::Sorting };
                }
            }
            Stage::Sorting => {
                self.stage.d.next = if is_line { Stage::Serving } else { Stage::Answering };
                self.owes_result.d.next = !is_line;
                self.owes_data.d.next = !is_line & !ended.status.any();
            }
            Stage::Serving => {
                if self.ends.val() {
                    self.stage.d.next = Stage::Answering;
                    self.owes_result.d.next = true;
                    self.owes_data.d.next = !self.ending.val().status.any();
                }
            }
            Stage::Answering => {
                if has_answered {
                    self.stage.d.next = Stage::Opening;
                }
            }
        }
        let retires = (stage == Stage::Answering) & has_answered;
        self.queue.pop.ready.next = retires;
        self.drops_payload.next = retires & step.has_payload;

        let size: Bits<2> = if is_line { (RESPONSE64 % 4).into() } else { step.ticket.size };
        self.lane.result.valid.next = self.owes_result.q.val();
        self.lane.result.data.next = DeliveryResult {
            ticket: Delivered { peer: sender, size, ..step.ticket }.into(),
            status: ended.status.resize::<3>(),
        };
        if self.lane.result.fires() {
            self.owes_result.d.next = false;
        }
        self.line.empties.next = retires;
        self.line.has_word.next = self.has_word.val();
        self.line.word.next = self.word.val();
        self.line.words.ready.next = self.owes_data.q.val() & self.lane.result_data.ready.val();
        self.lane.result_data.valid.next =
            self.owes_data.q.val() & (self.line.words.valid.val() | !is_line);
        self.lane.result_data.data.next = if is_line {
            self.line.words.data.val()
        } else {
            Beat { data: Bits::<15>::from(ended.answer).resize::<64>(), last: true }
        };
        if self.lane.result_data.fires() & self.lane.result_data.data.val().last {
            self.owes_data.d.next = false;
        }
    }

    fn check(&mut self) {
        assume("waits_for_room", self.queue.push.ready.val() | !self.lane.delivery.valid.val());
        if self.lane.delivery.valid.val() {
            cover("packet_cstep", delivery.command == CSTEP);
            cover("packet_cwrite64", delivery.command == CWRITE64);
        }
        cover("coherent_answer_repeated", (stage == Stage::Sorting) & step.is_known & !is_line);
        cover("coherent_line_repeated", (stage == Stage::Sorting) & is_line);
        cover("error_unknown_step", (stage == Stage::Sorting) & !step.is_known);
    }
}
