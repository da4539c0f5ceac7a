//! Takes packets off the ring.

use scivia_hdl::prelude::*;
use scivia_spec::packet::{flags, header, phase};

use super::echo_maker::EchoMaker;
use crate::link::ports::{Answer, Framed, Idle, RingWord};

const OLD_BIT: usize = header::OLD.lsb;

#[derive(LogicBlock, Default)]
pub(super) struct Stripper {
    pub clock: Signal<In, Domain>,
    pub word: Signal<In, Framed>,
    pub good: Signal<In, bool>,
    pub stomp: Signal<In, Bits<16>>,
    pub idle: Signal<In, Idle>,
    /// With a header: an input queue takes the packet, and gives `answer` from the next cycle.
    pub take: Signal<In, bool>,
    pub answer: Signal<In, Answer>,
    /// With an echo: an output queue awaits it.
    pub claimed: Signal<In, bool>,
    /// With a header or an echo: the scrubber has seen it before.
    pub scrub: Signal<In, bool>,
    pub mark_old: Signal<In, bool>,
    /// The ring is down, so nothing passes.
    pub blocked: Signal<In, bool>,
    pub passing: Signal<Out, RingWord>,
    /// `passing` is an idle with its go bit set.
    pub go: Signal<Out, bool>,
    /// The running bit of the last idle.
    pub running: Signal<Out, bool>,
    pub scrubbed: Signal<Out, bool>,
    echo_maker: EchoMaker,
    pub stripping: Reg<bool>,
    answering: Reg<bool>,
    unwanted: DataReg<bool>,
    data: DataReg<Bits<64>>,
    flag: Reg<Bits<4>>,
    occupied: Reg<bool>,
    bits_of_idle: Reg<Idle>,
}

/// Replaces a send that ends here by idles, and by an echo in its last word; and an echo that ends
/// here, or an init packet, by idles alone. Stomps bad packets that pass. Adds one cycle.
#[hdl]
impl Logic for Stripper {
    fn update(&mut self) {
        dff_setup!(self, clock, stripping, answering, unwanted, data, flag, occupied, bits_of_idle);
        clock!(self, clock, echo_maker);
        let word = self.word.val();
        let take = self.take.val();
        let scrub = self.scrub.val();
        let silent = self.blocked.val() | word.reserved;
        let strips = if word.first { take | scrub | silent } else { self.stripping.q.val() };
        self.stripping.d.next = strips;
        if word.first {
            self.answering.d.next = take | (scrub & !silent);
            self.unwanted.d.next = !take;
        }
        let nobody = Answer { busy: false, phase: phase::NONE.into() };
        self.echo_maker.word.next = word;
        self.echo_maker.good.next = self.good.val();
        self.echo_maker.answer.next =
            if self.unwanted.q.val() { nobody } else { self.answer.val() };

        let answers = word.last & self.answering.q.val();
        let send_passes = word.send & !strips;
        let echo_passes = word.echo & !self.claimed.val() & !scrub & !self.blocked.val();
        let old = word.data.get_bit(OLD_BIT) | (self.mark_old.val() & (word.first | word.echo));
        let passed = word.data.replace_bit(OLD_BIT, old) ^ self.stomp.val().resize::<64>();
        self.data.d.next = if answers { self.echo_maker.echo.val() } else { passed };
        self.flag.d.next = if answers | echo_passes {
            flags::ECHO.into()
        } else if send_passes & !word.last {
            flags::SEND.into()
        } else {
            flags::NONE.into()
        };
        self.occupied.d.next = answers | echo_passes | send_passes;
        self.bits_of_idle.d.next = self.idle.val();
        self.scrubbed.next =
            scrub & ((word.first & !take & !silent) | (word.echo & !self.claimed.val()));

        let idle = !self.occupied.q.val();
        let lap = self.bits_of_idle.q.val().lap;
        self.passing.next =
            RingWord { data: self.data.q.val(), flag: self.flag.q.val(), idle, lap };
        self.go.next = idle & self.bits_of_idle.q.val().go;
        self.running.next = self.bits_of_idle.q.val().running;
    }

    fn prove(&mut self) {
        assert("answers_only_what_it_strips", self.stripping.q.val() | !self.answering.q.val());
    }
}
