//! Shares the outgoing cable between passing packets and this node's own.

use scivia_hdl::prelude::*;
use scivia_spec::packet::{MAX_WORDS, flags};

use super::bypass_fifo::BypassFifo;
use super::monitors::{FramedWords, OwnPackets};
use super::ports::{Beat, Idle, RingWord, Role};
use super::spare_idles::SpareIdles;
use crate::Params;

#[derive(LogicBlock, Default)]
pub(super) struct Transmitter {
    pub clock: Signal<In, Domain>,
    pub role: Signal<In, Role>,
    pub passing: Signal<In, RingWord>,
    /// `passing` is an idle with its go bit set.
    pub go: Signal<In, bool>,
    /// Every member from the scrubber to here has left the election.
    pub running: Signal<In, bool>,
    /// Packets of 2 to 36 words, with no gap inside. The data are zero unless they are taken.
    pub own: Sink<Beat>,
    /// The words of an init packet; the second belongs to the first of a cycle before.
    pub init_first: Signal<In, Bits<64>>,
    pub init_second: Signal<In, Bits<64>>,
    pub tx_data: Signal<Out, Bits<64>>,
    pub tx_flag: Signal<Out, Bits<4>>,
    pub bypassing: Signal<Out, bool>,
    pub extends_go: Signal<Out, bool>,
    bypass_fifo: BypassFifo,
    spare_idles: Optional<SpareIdles>,
    /// A packet may start, or has started and goes on.
    accepting: Reg<bool>,
    init_begins: Reg<bool>,
    init_ends: Reg<bool>,
    /// The bypass FIFO must wait: this node's packet goes on, or the idle after it is due.
    holding_back: Reg<bool>,
    saved_go: Reg<bool>,
    /// The last word out was a go idle.
    extending_go: Reg<bool>,
    lap_in: Reg<bool>,
    lap_out: Reg<bool>,
    data: Reg<Bits<64>>,
    flag: Reg<Bits<4>>,
    pub own_packets: Ghost<OwnPackets>,
    output: Ghost<FramedWords>,
    pub input: Ghost<FramedWords>,
    _go_bits: bool,
}

impl Transmitter {
    pub(super) fn new(params: &Params) -> Self {
        let spare_idles = Optional::when(params.is_elastic(), SpareIdles::default);
        Self { spare_idles, _go_bits: params.go_bits, ..Self::default() }
    }
}

/// Passes words on in one cycle, and starts a packet of its own only behind a go idle. Passing
/// packets meanwhile wait in the bypass FIFO, and passing go bits are saved until it has drained.
/// So a node that is being starved stops the go bits, and with them the senders upstream.
///
/// Idles are dropped meanwhile, except one that begins a lap behind a waiting packet. That one
/// keeps its place, so that a lap is a true measure of how long an echo can take. Where nodes have
/// clocks of their own, a few more keep theirs.
#[hdl]
impl Logic for Transmitter {
    fn update(&mut self) {
        dff_setup!(self, clock, accepting, init_begins, init_ends, holding_back);
        dff_setup!(self, clock, saved_go, extending_go, lap_in, lap_out, data, flag);
        clock!(self, clock, bypass_fifo);
        let role = self.role.val();
        let passing = self.passing.val();
        let own = self.own.data.val();
        let init_begins = self.init_begins.q.val();
        let init_ends = self.init_ends.q.val();
        let holding_back = self.holding_back.q.val();
        let sends = self.accepting.q.val() & self.own.valid.val();
        let speaks = sends | init_begins | init_ends;
        let empty = self.bypass_fifo.empty.val();
        let direct = !speaks & empty & (passing.idle | !holding_back);
        let passes_idle = direct & passing.idle;
        let gives_go =
            passes_idle & (self.go.val() | self.saved_go.q.val() | self.extending_go.q.val());
        let may_start = role.up & if self._go_bits { gives_go } else { passes_idle };
        self.own.ready.next = self.accepting.q.val();
        self.accepting.d.next = may_start | (sends & !own.last);
        self.init_begins.d.next = role.announcing & passes_idle;
        self.init_ends.d.next = init_begins;
        self.holding_back.d.next = speaks;
        self.saved_go.d.next = !passes_idle & (self.saved_go.q.val() | self.go.val());
        self.extending_go.d.next = gives_go;
        self.extends_go.next = self.extending_go.q.val();

        let begins_lap = passing.lap != self.lap_in.q.val();
        // The end of a scrubber's pause can change the bit in the middle of a packet.
        if passing.idle {
            self.lap_in.d.next = passing.lap;
        }
        self.bypass_fifo.push.next = if passing.idle { begins_lap & !empty } else { !direct };
        if self.spare_idles.is_present() {
            clock!(self, clock, spare_idles);
            self.spare_idles.bypassing.next = !empty;
            self.spare_idles.idle_passes.next = passing.idle;
            let keeps_idle = begins_lap | self.spare_idles.wanted.val();
            self.bypass_fifo.push.next = if passing.idle { keeps_idle & !empty } else { !direct };
        }
        self.bypass_fifo.word.next = passing;
        self.bypass_fifo.pop.ready.next = !holding_back;
        self.bypassing.next = !empty;

        let drains = self.bypass_fifo.pop.valid.val() & !holding_back;
        let through = if empty { passing } else { self.bypass_fifo.pop.data.val() };
        let lap = if empty | drains { through.lap } else { self.lap_out.q.val() };
        self.lap_out.d.next = lap;
        // An idle from a member that starts again has no lap bit, and must not bring the next one up.
        let running = self.running.val() & !role.announcing;
        let fields = Bits::<8>::from(Idle { running, lap, go: gives_go });
        let symbol = concat::<16>((fields, !fields));

        let init = if init_ends { self.init_second.val() } else { self.init_first.val() };
        let idles = concat::<64>((symbol, symbol, symbol, symbol));
        let filler = if init_begins | init_ends { init } else { idles };
        let passes = if empty { !holding_back & !init_begins } else { drains } & !through.idle;
        // Each LUT gates two of the sources, which takes fewer than a tree of choices.
        let nothing = bits::<64>(0);
        let passed = if passes & !sends & empty { passing.data } else { nothing };
        let drained =
            if passes & !sends & !empty { self.bypass_fifo.pop.data.val().data } else { nothing };
        let filled = if passes | sends { nothing } else { filler };
        self.data.d.next = own.data | (passed | drained) | filled;
        self.flag.d.next = if (sends & !own.last) | init_begins {
            flags::SEND.into()
        } else if passes & !sends {
            through.flag
        } else {
            flags::NONE.into()
        };
        self.tx_data.next = self.data.q.val();
        self.tx_flag.next = self.flag.q.val();
    }

    fn check(&mut self) {
        clock!(self, clock, own_packets, output);
        self.own_packets.valid.next = self.own.valid.val();
        self.own_packets.ready.next = self.own.ready.val();
        self.own_packets.word.next = own;
        assume("ring_is_not_both_up_and_down", !(role.up & role.announcing));

        let sent = self.tx_data.val();
        let sent_flag = self.tx_flag.val();
        let sends_idle = !self.output.index.q.val().any() & (sent_flag == flags::NONE);
        self.output.moves.next = true;
        self.output.word.next =
            RingWord { flag: sent_flag, idle: sends_idle, ..RingWord::default() };
        let sent_symbol = concat::<16>((sent.get_bits::<8>(56), !sent.get_bits::<8>(56)));
        let is_sound = sent == concat::<64>((sent_symbol, sent_symbol, sent_symbol, sent_symbol));
        // The word that reset leaves is all zeros.
        assert("idles_are_sound", is_sound | !sends_idle | !past(true));
    }

    fn prove(&mut self) {
        clock!(self, clock, input);
        self.input.moves.next = true;
        self.input.word.next = passing;

        let own_index = self.own_packets.index.q.val();
        let accepting = self.accepting.q.val();
        let level = self.bypass_fifo.level.q.val();
        let is_between = accepting & !own_index.any();
        if own_index.any() | init_ends {
            let spoken = if init_ends { 1.into() } else { own_index };
            assert("holds_back_while_it_speaks", holding_back & !(init_ends & accepting));
            assert("keeps_a_word_for_each_that_it_sends", level <= spoken);
            assert("sends_its_own_in_step", self.output.rule.next_index.val() == spoken);
        }
        if is_between | init_begins {
            assert(
                "starts_when_drained",
                !level.any() & !holding_back & !(accepting & init_begins),
            );
            assert("starts_between_packets", !self.output.rule.next_index.val().any());
        }
        assert("keeps_room_for_the_idle", !holding_back | (level <= MAX_WORDS as u64));

        let passed_index =
            if own_index.any() | init_ends { 0.into() } else { self.output.rule.next_index.val() };
        let passing_index = self.input.index.q.val();
        let entered_index = self.bypass_fifo.entering.index.q.val();
        let waiting_lap = past(self.bypass_fifo.pop.data.val().lap);
        assert("keeps_a_lap_in_its_place", !past(drains) | (self.lap_out.q.val() == waiting_lap));
        assert("holds_back_whole_packets", !holding_back | !passed_index.any());
        if empty {
            assert("passes_in_step", passed_index == passing_index);
        } else {
            assert("fills_in_step", entered_index == passing_index);
            assert("drains_in_step", passed_index == self.bypass_fifo.leaving.index.q.val());
        }
    }
}
