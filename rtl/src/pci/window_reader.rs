//! Keeps the CPU's reads of the window BAR while peers answer them.

use scivia_hdl::prelude::*;

use super::ports::{LoadWord, WindowLoad};
use super::records::{OpenRead, Reply, WindowRead};
use super::replier::ReplySource;
use crate::Params;

const TAGS: usize = 8;

states! { enum Step { Looking, Opening, Recalling, Offering } }

#[derive(LogicBlock, Default)]
pub(super) struct WindowReader {
    pub clock: Signal<In, Domain>,
    pub reads: Sink<WindowRead>,
    pub loads: Source<WindowLoad>,
    pub answers: Sink<LoadWord>,
    pub replies: ReplySource,
    pub busy: Signal<Out, bool>,
    open: LutRam<OpenRead, 3>,
    /// The first byte that each open read still lacks.
    cursors: LutRam<Bits<12>, 3>,
    in_use: Reg<Bits<TAGS>>,
    /// The tags whose read needs another load.
    unfinished: Reg<Bits<TAGS>>,
    step: Reg<Step>,
    tag: Reg<Bits<3>>,
    offset: DataReg<Bits<32>>,
    last_byte: DataReg<Bits<7>>,
    answered_tag: Reg<Bits<3>>,
    /// Which half of the answer's word goes to the replier, if any.
    passing_low: Reg<bool>,
    passing_high: Reg<bool>,
    passed: Reg<bool>,
    /// The answered read goes on, in `next_block`.
    more: DataReg<bool>,
    next_block: DataReg<Bits<5>>,
    pub has_replier: Ghost<Signal<Local, bool>>,
    _pages: Bits<20>,
}

impl WindowReader {
    pub fn new(params: &Params) -> Self {
        Self { _pages: ((params.window_bar_bytes() - 1) >> 12).into(), ..Self::default() }
    }
}

/// Keeps eight reads open, cuts them into loads at multiples of 128 bytes, and takes the answers in
/// any order, a doubleword a cycle. A read has one load open at a time, so its completions stay in
/// order. It asks for the replier only once an answer has come.
#[hdl]
impl Logic for WindowReader {
    fn update(&mut self) {
        dff_setup!(self, clock, in_use, unfinished, step, tag, offset, last_byte, answered_tag);
        dff_setup!(self, clock, passing_low, passing_high, passed, more, next_block);
        clock!(self, clock, open, cursors);
        let step = self.step.q.val();
        let tag = self.tag.q.val();
        let answered_tag = self.answered_tag.q.val();
        let in_use = self.in_use.q.val();
        let unfinished = self.unfinished.q.val();

        // Answers go first at the RAMs' ports.
        let replying = self.replies.taken.val();
        let passed = self.passed.q.val();
        let opens = (step == Step::Opening) & !passed;
        self.reads.ready.next = opens;
        self.open.write_enable.next = opens;
        self.open.write_address.next = tag;
        self.open.write_data.next = self.reads.data.val().read;
        self.cursors.write_enable.next = opens | passed;
        self.cursors.write_address.next = if passed { answered_tag } else { tag };
        self.cursors.write_data.next = if passed {
            concat::<12>((self.next_block.q.val(), bits::<7>(0)))
        } else {
            self.reads.data.val().first_byte
        };
        let recalled = if replying { answered_tag } else { tag };
        self.open.read_address.next = recalled;
        self.cursors.read_address.next = recalled;
        let read = self.open.read_data.val();
        let first_byte = self.cursors.read_data.val();
        let block = first_byte.get_bits::<5>(7);
        let more = block != read.last_byte.get_bits::<5>(7);

        let visited = (step == Step::Recalling).resize::<TAGS>() << tag;
        let answered = passed.resize::<TAGS>() << answered_tag;
        let closed = if self.more.q.val() { 0.into() } else { answered };
        self.in_use.d.next = (in_use | visited) & !closed;
        self.unfinished.d.next = (unfinished & !visited) | (answered & !closed);
        self.busy.next = in_use.any() | (step != Step::Looking);

        let offset = self.offset.q.val();
        let further_bytes =
            self.last_byte.q.val().resize::<8>() - offset.resize::<7>().resize::<8>();
        self.loads.valid.next = step == Step::Offering;
        self.loads.data.next = WindowLoad { tag, offset, bytes: further_bytes + 1 };
        match step {
            Step::Looking => {
                let is_free = !in_use.get_bit(tag.index());
                if unfinished.get_bit(tag.index()) {
                    self.step.d.next = Step::Recalling;
                } else if is_free & self.reads.valid.val() {
                    self.step.d.next = Step::Opening;
                } else if !is_free | unfinished.any() {
                    self.tag.d.next = tag + 1;
                }
            }
            Step::Opening => {
                if opens {
                    self.step.d.next = Step::Recalling;
                }
            }
            Step::Recalling => {
                self.offset.d.next = concat::<32>((read.page & self._pages, first_byte));
                self.last_byte.d.next =
                    if more { 127.into() } else { read.last_byte.resize::<7>() };
                if !replying {
                    self.step.d.next = Step::Offering;
                }
            }
            Step::Offering => {
                if self.loads.ready.val() {
                    self.step.d.next = Step::Looking;
                }
            }
        }

        let answer = self.answers.data.val();
        let passing_low = self.passing_low.q.val();
        let passing_high = self.passing_high.q.val();
        let gives = (passing_low | passing_high) & self.answers.valid.val();
        let ends = gives & passing_high & answer.last;
        let low: Bits<32> = if passing_low { answer.data.get_bits::<32>(0) } else { 0.into() };
        let high: Bits<32> = if passing_high { answer.data.get_bits::<32>(32) } else { 0.into() };
        self.answers.ready.next = passing_high;
        self.replies.valid.next = self.answers.valid.val();
        self.replies.reply.next = Reply {
            asker: read.asker,
            unsupported: false,
            locked: false,
            has_data: true,
            first_byte,
            last_byte: read.last_byte,
        };
        self.replies.gives.next = gives;
        self.replies.dword.next = low | high;
        self.replies.fails.next = gives & answer.failed;
        self.replies.ends.next = ends;
        self.passed.d.next = ends;
        if self.answers.valid.val() {
            self.answered_tag.d.next = answer.tag;
        }
        if replying {
            self.more.d.next = more;
            self.next_block.d.next = block + 1;
            self.passing_low.d.next = !first_byte.get_bit(2);
            self.passing_high.d.next = first_byte.get_bit(2);
        } else if gives {
            self.passing_low.d.next = passing_high & !answer.last;
            self.passing_high.d.next = passing_low;
        }
    }

    fn prove(&mut self) {
        self.has_replier.next = passing_low | passing_high;
        assert("passes_one_half_at_a_time", !(passing_low & passing_high));
    }
}
