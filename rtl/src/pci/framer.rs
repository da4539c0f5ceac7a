//! Makes TLPs of spans.

use scivia_hdl::prelude::*;
use scivia_spec::tlp::kind;

use super::records::{Head, LONGEST_REACH, Span, TlpBeat};
use super::tlp_shape::TlpStream;

states! { enum Step { Head, Address, Payload } }

#[derive(LogicBlock, Default)]
pub(super) struct TlpFramer {
    pub clock: Signal<In, Domain>,
    pub id: Signal<In, Bits<16>>,
    pub spans: Sink<Span>,
    /// Assumed to be valid whenever a beat needs it.
    pub payload: Sink<Bits<64>>,
    pub message: Signal<In, Bits<16>>,
    pub beats: Source<TlpBeat>,
    pub busy: Signal<Out, bool>,
    step: Reg<Step>,
    /// This beat has payload; and that comes from `payload`.
    carries: Reg<bool>,
    draws: Reg<bool>,
    /// Beats of payload after the next.
    words_left: DataReg<Bits<6>>,
    on_last_word: DataReg<bool>,
    ends_low: DataReg<bool>,
    /// The write is cut inside a word, and the next span needs the upper half.
    keeps_word: DataReg<bool>,
    ends_write: DataReg<bool>,
    pub made: Ghost<TlpStream>,
}

/// Gives a memory read or write for each span, with no idle cycle inside or between them. The
/// header has three doublewords below 4 GiB, and four from there. Unused bits are never unknown,
/// and `beats` is zero while it is idle.
#[hdl]
impl Logic for TlpFramer {
    fn update(&mut self) {
        dff_setup!(self, clock, step, carries, draws, words_left, on_last_word, ends_low);
        dff_setup!(self, clock, keeps_word, ends_write);
        let step = self.step.q.val();
        let span = self.spans.data.val();
        let carries = self.carries.q.val();
        let draws = self.draws.q.val();
        let on_last_word = self.on_last_word.q.val();
        let ready = self.beats.ready.val();
        let busy = self.spans.valid.val() | (step != Step::Head);

        let last_dword = span.reach.get_bits::<7>(2);
        let dwords = last_dword + 1;
        let from_first = bits::<4>(0xF) << span.address.resize::<2>();
        let to_last = bits::<4>(0xF) >> !span.reach.resize::<2>();
        let head = Head {
            length: dwords.resize::<10>(),
            kind: kind::MEMORY.into(),
            long: span.long,
            has_data: span.write,
            first_enables: if last_dword == 0 { from_first & to_last } else { from_first },
            last_enables: if last_dword == 0 { 0.into() } else { to_last },
            tag: span.tag.resize::<8>(),
            requester: self.id.val(),
            ..Head::default()
        };
        let low = concat::<32>((span.address.get_bits::<30>(2), bits::<2>(0)));
        let long_address = concat::<64>((low, span.address.get_bits::<32>(32)));
        let message = self.message.val().resize::<32>().swap_bytes();
        let word = self.payload.data.val();

        // Each part is zero outside its own beats, which costs less than choosing among them.
        let at_head = step == Step::Head;
        let at_address = step == Step::Address;
        let at_payload = step == Step::Payload;
        let none = bits::<32>(0);
        let opening = if at_head & busy { Bits::<64>::from(head) } else { bits::<64>(0) };
        let long = if at_address & span.long { long_address } else { bits::<64>(0) };
        let short = if at_address & !span.long { low } else { none };
        let drawn = concat::<64>((
            if draws { word.get_bits::<32>(32).swap_bytes() } else { none },
            if draws & at_payload { word.get_bits::<32>(0).swap_bytes() } else { none },
        ));
        let signalled = concat::<64>((
            if carries & !draws { message } else { none },
            if at_payload & !draws { message } else { none },
        ));

        let ends = carries & on_last_word;
        let ends_read = at_address & !span.write;
        self.busy.next = busy;
        self.beats.valid.next = busy;
        self.beats.data.next = TlpBeat {
            data: opening | long | short.resize::<64>() | drawn | signalled,
            both: !(ends & self.ends_low.q.val()) & !(ends_read & !span.long),
            last: ends | ends_read,
            ends_write: ends & self.ends_write.q.val(),
        };
        self.spans.ready.next = ready & at_address;
        self.payload.ready.next = ready & draws & !(on_last_word & self.keeps_word.q.val());

        if at_head {
            // Behind a short header, the payload starts in the upper half of a beat.
            let last_place = if span.long { last_dword } else { dwords };
            let ends_low = last_dword.get_bit(0) != span.long;
            self.words_left.d.next = last_place.get_bits::<6>(1);
            self.on_last_word.d.next = (last_dword == 0) | (span.long & (last_dword == 1));
            self.ends_low.d.next = ends_low;
            self.keeps_word.d.next = ends_low & span.more;
            self.ends_write.d.next = !span.more & !span.is_interrupt;
        } else if ready & carries {
            self.words_left.d.next = self.words_left.q.val() - 1;
            self.on_last_word.d.next = self.words_left.q.val() == 1;
        }
        if ready & busy {
            let goes_on = !ends & !ends_read;
            let will_carry = if at_head { span.write & !span.long } else { goes_on };
            self.carries.d.next = will_carry;
            self.draws.d.next = will_carry & if at_payload { draws } else { !span.is_interrupt };
            self.step.d.next = if at_head {
                Step::Address
            } else if goes_on {
                Step::Payload
            } else {
                Step::Head
            };
        }
    }

    fn prove(&mut self) {
        clock!(self, clock, made);
        self.made.valid.next = self.beats.valid.val();
        self.made.ready.next = ready;
        self.made.beat.next = self.beats.data.val();
        let lacking = self.made.lacking.q.val();
        assert("has_a_step", at_head | at_address | at_payload);
        assert(
            "writes_at_most_256_bytes",
            !(self.spans.valid.val() & span.write) | (span.reach <= LONGEST_REACH),
        );
        if at_head {
            assert("rests_between_requests", !lacking.any() & !carries & !draws);
        } else if at_address {
            assert(
                "keeps_its_span",
                self.spans.valid.val() & (carries == (span.write & !span.long)),
            );
        } else {
            assert("carries_payload", carries);
        }
        if at_payload | (at_address & span.write) {
            let address_dwords = if at_address & span.long { bits::<11>(2) } else { bits::<11>(0) };
            let further_dwords = lacking - address_dwords - 1;
            let words_left = self.words_left.q.val().resize::<10>();
            assert(
                "counts_the_payload",
                further_dwords == concat::<11>((words_left, !self.ends_low.q.val())),
            );
            assert("knows_the_last_word", on_last_word != words_left.any());
        }
    }
}
