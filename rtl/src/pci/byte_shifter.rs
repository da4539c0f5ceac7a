//! Moves the bytes of a write to the lanes that they have in its TLP.

use scivia_hdl::prelude::*;

use super::ports::HostWrite;
use super::records::PayloadWord;

#[derive(LogicBlock, Default)]
pub(super) struct ByteShifter {
    pub clock: Signal<In, Domain>,
    pub requests: Sink<HostWrite>,
    pub words: Sink<Bits<64>>,
    /// Only an express word may be refused.
    pub shifted: Source<PayloadWord>,
    /// An express word would wait long; or it is sure not to wait.
    pub has_backlog: Signal<In, bool>,
    pub is_clear: Signal<In, bool>,
    /// One of these pulses for each write, when a span that is offered in this cycle, or in the
    /// next, would get all its words in time.
    pub at_hand: Signal<Out, bool>,
    pub nearly_at_hand: Signal<Out, bool>,
    taking: Reg<bool>,
    /// The last bytes of a write need a word of their own. The next request may come meanwhile.
    spilling: Reg<bool>,
    /// The offset of the last byte from the start of the next word to come.
    reach: DataReg<Bits<9>>,
    on_last_word: DataReg<bool>,
    /// How many lanes the write's bytes move up.
    shift: DataReg<Bits<3>>,
    /// The first word has no byte for the word that would go out with it.
    priming: DataReg<bool>,
    is_express: DataReg<bool>,
    /// Whether the write has given one word, and two.
    lead: DataReg<Bits<2>>,
    catching_up: Reg<bool>,
    giving: Reg<bool>,
    /// `held` is a first word that gives nothing.
    primed: Reg<bool>,
    held: Reg<PayloadWord>,
    held_shift: Reg<Bits<3>>,
    /// What each step of the shift pushed out of the word before.
    four: Reg<Bits<32>>,
    two: Reg<Bits<16>>,
    one: Reg<Bits<8>>,
    /// The pulse of the write that it took last is still to come.
    pub owes_pulse: Ghost<Signal<Local, bool>>,
}

/// Gives the words of a write as they will lie in the beats after its first: behind a header of
/// three doublewords, the payload starts in the upper half. Takes a word a cycle, from the cycle
/// after the request, and adds one cycle, or two if the last bytes spill into another word.
///
/// A write of one or two words goes express, as this and the buffer's front can hold all of it.
#[hdl]
impl Logic for ByteShifter {
    fn update(&mut self) {
        dff_setup!(self, clock, taking, spilling, reach, on_last_word, shift, priming, is_express);
        dff_setup!(
            self,
            clock,
            lead,
            catching_up,
            giving,
            primed,
            held,
            held_shift,
            four,
            two,
            one
        );
        let taking = self.taking.q.val();
        let spilling = self.spilling.q.val();
        let reach = self.reach.q.val();
        let priming = self.priming.q.val();
        let lead = self.lead.q.val();
        let giving = self.giving.q.val();
        let held = self.held.q.val();

        let shift = self.held_shift.q.val();
        let by_four = if shift.get_bit(2) {
            concat::<64>((held.data.resize::<32>(), self.four.q.val()))
        } else {
            held.data
        };
        let by_two = if shift.get_bit(1) {
            concat::<64>((by_four.resize::<48>(), self.two.q.val()))
        } else {
            by_four
        };
        let by_one = if shift.get_bit(0) {
            concat::<64>((by_two.resize::<56>(), self.one.q.val()))
        } else {
            by_two
        };
        self.shifted.valid.next = giving;
        self.shifted.data.next = PayloadWord { data: by_one, express: held.express };

        // Only registers decide this, as it goes back to the writers.
        let has_room = taking & !spilling & (!giving | !held.express | self.is_clear.val());
        let takes = has_room & self.words.valid.val();
        let advances = !giving | self.shifted.ready.val();
        let spills = spilling & advances;
        let takes_last = takes & self.on_last_word.q.val();
        let is_ahead = lead.get_bit(1) | (self.is_express.q.val() & !priming);
        self.requests.ready.next = !taking;
        self.words.ready.next = has_room;
        self.at_hand.next = takes_last & is_ahead;
        self.catching_up.d.next =
            (takes_last & !is_ahead & !priming) | (spills & self.primed.q.val());
        self.nearly_at_hand.next = self.catching_up.q.val();
        self.giving.d.next = !advances | spills | (takes & !priming);
        self.primed.d.next = takes & priming;

        if self.primed.q.val() | (giving & advances) {
            self.four.d.next = held.data.get_bits::<32>(32);
            self.two.d.next = by_four.get_bits::<16>(48);
            self.one.d.next = by_two.get_bits::<8>(56);
        }
        if has_room {
            self.held.d.next =
                PayloadWord { data: self.words.data.val(), express: self.is_express.q.val() };
            self.held_shift.d.next = self.shift.q.val();
        }
        if takes {
            self.reach.d.next = reach - 8;
            self.on_last_word.d.next = reach.get_bits::<6>(3) == 1;
            self.priming.d.next = false;
            self.lead.d.next = concat::<2>((lead.get_bit(0), !priming));
        }
        let overflows = reach.resize::<3>() > !self.shift.q.val();
        self.spilling.d.next = (spilling & !advances) | (takes_last & overflows);
        self.taking.d.next = if taking { !takes_last } else { self.requests.valid.val() };
        if !taking {
            let request = self.requests.data.val();
            let short = request.address.get_bits::<16>(32) == 0;
            let target = concat::<3>((short, request.address.resize::<2>()));
            let is_few = request.bytes.get_bits::<4>(5) == 0;
            let end = request.bytes.resize::<5>().resize::<6>() + request.lane.resize::<6>();
            self.reach.d.next = request.bytes + request.lane.resize::<9>() - 1;
            self.on_last_word.d.next = is_few & (end <= 8);
            self.is_express.d.next = is_few & (end <= 16) & !self.has_backlog.val();
            self.shift.d.next = target - request.lane;
            self.priming.d.next = request.lane > target;
            self.lead.d.next = 0.into();
        }
    }

    fn prove(&mut self) {
        let catching_up = self.catching_up.q.val();
        let spills_first = spilling & self.primed.q.val();
        self.owes_pulse.next = taking | catching_up | spills_first;
        assert(
            "owes_one_pulse",
            !(taking & (catching_up | spills_first)) & !(catching_up & spills_first),
        );
        assert("primes_before_it_gives", !(taking & priming & lead.any()));
    }
}
