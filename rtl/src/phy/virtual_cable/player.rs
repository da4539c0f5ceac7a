//! Gives a link a word in every cycle.

use scivia_hdl::prelude::*;
use scivia_spec::packet::flags;

use super::frame_checker::Checked;
use crate::link::Idle;

/// A longest packet, and a burst behind it.
const DEPTH: usize = 64;
/// Too few to begin a packet, so the link counts the word as a bad idle.
const BAD_FLAGS: u64 = 0b0001;

#[derive(LogicBlock)]
pub(super) struct Player {
    pub clock: Signal<In, Domain>,
    pub alive: Signal<In, bool>,
    pub pushes: Signal<In, bool>,
    pub word: Signal<In, Checked>,
    pub overflows: Signal<Out, bool>,
    pub go_arrives: Signal<Out, bool>,
    pub packet_plays: Signal<Out, bool>,
    /// Never with `packet_plays`.
    pub go: Signal<In, bool>,
    pub rx_data: Signal<Out, Bits<64>>,
    pub rx_flag: Signal<Out, Bits<4>>,
    words: BlockFifo<Checked>,
    /// Counts the frames that are whole and have not begun.
    frames: Occupancy,
    /// Late by the cycle that the last word needs to follow the one before it out of the RAM.
    frame_ended: Reg<bool>,
    lost_word: Reg<bool>,
    in_packet: Reg<bool>,
    after_go: Reg<bool>,
    latest: Reg<Idle>,
    /// `latest` came since the cable was last dead.
    knows_idle: Reg<bool>,
    data: DataReg<Bits<64>>,
    flag: Reg<Bits<4>>,
}

impl Default for Player {
    fn default() -> Self {
        Self {
            clock: Signal::default(),
            alive: Signal::default(),
            pushes: Signal::default(),
            word: Signal::default(),
            overflows: Signal::default(),
            go_arrives: Signal::default(),
            packet_plays: Signal::default(),
            go: Signal::default(),
            rx_data: Signal::default(),
            rx_flag: Signal::default(),
            words: BlockFifo::new(DEPTH),
            frames: Occupancy::new(2 * DEPTH),
            frame_ended: Reg::default(),
            lost_word: Reg::default(),
            in_packet: Reg::default(),
            after_go: Reg::default(),
            latest: Reg::default(),
            knows_idle: Reg::default(),
            data: DataReg::default(),
            flag: Reg::new(BAD_FLAGS.into()),
        }
    }
}

/// Holds each packet until it is whole, and then gives it without a gap. Between packets it repeats
/// the latest idle, as a stop idle unless `go`. A dead cable empties it, and gives bad idles.
///
/// A stop idle follows each go idle, as the link would copy that over a packet that it takes.
#[hdl]
impl Logic for Player {
    fn update(&mut self) {
        dff_setup!(self, clock, frame_ended, lost_word, in_packet, after_go, latest, knows_idle);
        dff_setup!(self, clock, data, flag);
        let alive = self.alive.val();
        self.words.clock.next = Domain { clk: self.clock.val().clk, rst: !alive };
        self.frames.clock.next = Domain { clk: self.clock.val().clk, rst: !alive };
        self.words.push.valid.next = self.pushes.val();
        self.words.push.data.next = self.word.val();
        self.frame_ended.d.next = self.pushes.val() & self.word.val().last;
        self.frames.pushes.next = self.frame_ended.q.val();
        self.lost_word.d.next = self.pushes.val() & !self.words.push.ready.val();
        self.overflows.next = self.lost_word.q.val();

        let head = self.words.pop.data.val();
        let in_packet = self.in_packet.q.val();
        let has_frame = self.frames.has_data.val() & self.words.pop.valid.val();
        let begins = has_frame & !in_packet & !self.after_go.q.val();
        let plays = in_packet | (begins & !head.idle);
        self.frames.pops.next = begins;
        self.words.pop.ready.next = in_packet | begins;
        self.in_packet.d.next = alive & plays & !head.last;
        self.packet_plays.next = plays;

        let renews = begins & head.idle & head.sound;
        let arriving = Idle::from(head.data.get_bits::<8>(24));
        let idle = if renews { arriving } else { self.latest.q.val() };
        let knows_idle = renews | self.knows_idle.q.val();
        self.latest.d.next = idle;
        self.knows_idle.d.next = alive & knows_idle;
        self.go_arrives.next = renews & arriving.go;
        self.after_go.d.next = self.go.val();

        let fields = Bits::<8>::from(Idle { go: self.go.val(), ..idle });
        let symbol = concat::<16>((fields, !fields));
        self.data.d.next =
            if plays { head.data } else { concat::<64>((symbol, symbol, symbol, symbol)) };
        self.flag.d.next = if !knows_idle | (begins & head.idle & !head.sound) {
            BAD_FLAGS.into()
        } else if plays & !head.last {
            flags::SEND.into()
        } else if plays & !in_packet {
            flags::ECHO.into()
        } else {
            flags::NONE.into()
        };
        self.rx_data.next = self.data.q.val();
        self.rx_flag.next = self.flag.q.val();
    }

    fn prove(&mut self) {
        let is_refused = self.words.push.valid.val() & !self.words.push.ready.val();
        let flag = self.rx_flag.val();
        assert("tells_just_of_lost_words", self.overflows.val() == past(is_refused));
        if past(self.packet_plays.val()) {
            assert("plays_words_unchanged", self.rx_data.val() == past(head.data));
            assert("plays_each_once", past(self.words.pop.ready.val()));
            cover("plays_a_packet", flag == flags::SEND);
        } else if past(true) {
            let played = Idle::from(self.rx_data.val().get_bits::<8>(56));
            assert("gives_idles_between", (flag == flags::NONE) | (flag == BAD_FLAGS));
            assert("gives_only_the_gates_go_bits", played.go == past(self.go.val()));
        }
        if past(past(!alive) & !renews) {
            assert("gives_bad_idles_while_dead", flag == BAD_FLAGS);
        }
    }
}
