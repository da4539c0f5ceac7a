//! From the receive pins to the words that pass on.

mod address_filter;
mod echo_maker;
mod framer;
mod idle_decoder;
mod scrubber;
mod signal_monitor;
mod stripper;

use scivia_hdl::prelude::*;
use scivia_spec::packet::{command, phase};

use super::ports::{Answer, Echo, Framed, Header, Idle, Reply, RingWord, Role};
use address_filter::AddressFilter;
use framer::Framer;
use idle_decoder::IdleDecoder;
use scrubber::Scrubber;
use signal_monitor::SignalMonitor;
use stripper::Stripper;

record! {
    pub(super) struct ReceiverEvents { crc_error: bool, bad_word: bool, scrubbed: bool, go_restored: bool }

    struct Heading { command: Bits<7>, extended: bool, taken: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct Receiver {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub role: Signal<In, Role>,
    pub pauses: Signal<In, bool>,
    /// The ring has a go bit, though none may arrive.
    pub has_go: Signal<In, bool>,
    pub rx_data: Signal<In, Bits<64>>,
    pub rx_flag: Signal<In, Bits<4>>,
    /// A cycle after the pins, like the next five.
    pub word: Signal<Out, Framed>,
    pub good: Signal<Out, bool>,
    pub take: Signal<Out, bool>,
    pub idle: Signal<Out, Idle>,
    pub claimed: Signal<In, bool>,
    pub listed: Signal<In, bool>,
    /// Two cycles after the pins, like the rest.
    pub answer: Signal<In, Answer>,
    pub reply: Signal<Out, Reply>,
    pub new_lap: Signal<Out, bool>,
    pub passing: Signal<Out, RingWord>,
    pub go: Signal<Out, bool>,
    pub running: Signal<Out, bool>,
    pub lost: Signal<Out, bool>,
    pub events: Signal<Out, ReceiverEvents>,
    framer: Framer,
    idle_decoder: IdleDecoder,
    address_filter: AddressFilter,
    scrubber: Scrubber,
    stripper: Stripper,
    signal_monitor: SignalMonitor,
    last_echo: Reg<Reply>,
    lap_began: Reg<bool>,
    counted: Reg<ReceiverEvents>,
    /// Of the packet that is arriving.
    heading: Ghost<Reg<Heading>>,
    /// Of the word after `passing`, in its packet.
    pub next_index: Ghost<Signal<Local, Bits<6>>>,
}

/// Frames and checks the cable's words in one cycle, and strips them in the next. Never stalls.
/// Errors count only while the ring is up, so that a cut cable does not bury them.
#[hdl]
impl Logic for Receiver {
    fn update(&mut self) {
        dff_setup!(self, clock, last_echo, lap_began, counted);
        clock!(self, clock, framer, idle_decoder, address_filter, scrubber, stripper);
        clock!(self, clock, signal_monitor);
        let role = self.role.val();
        self.framer.rx_data.next = self.rx_data.val();
        self.framer.rx_flag.next = self.rx_flag.val();
        self.idle_decoder.rx_data.next = self.rx_data.val();
        self.idle_decoder.rx_flag.next = self.rx_flag.val();
        self.idle_decoder.between.next = self.framer.between.val();
        self.address_filter.node_id.next = self.node_id.val();
        self.address_filter.enabled.next = !role.announcing;
        self.address_filter.header.next = Header::from(self.rx_data.val());
        self.address_filter.listed.next = self.listed.val();

        let word = self.framer.word.val();
        let good = self.framer.good.val();
        self.word.next = word;
        self.good.next = good;
        self.take.next = self.address_filter.take.val();
        self.idle.next = self.idle_decoder.idle.val();

        self.scrubber.role.next = role;
        self.scrubber.pauses.next = self.pauses.val();
        self.scrubber.disturbs.next = word.send | word.echo;
        self.scrubber.old.next = Header::from(word.data).old;
        self.scrubber.traffic.next = word.send | word.echo | self.has_go.val();
        self.scrubber.idle_in.next = self.idle_decoder.idle.val();
        self.scrubber.new_lap.next = self.idle_decoder.new_lap.val();

        self.stripper.word.next = word;
        self.stripper.good.next = good;
        self.stripper.stomp.next = self.framer.stomp.val();
        self.stripper.idle.next = self.scrubber.idle_out.val();
        self.stripper.take.next = self.address_filter.take.val();
        self.stripper.answer.next = self.answer.val();
        self.stripper.claimed.next = self.claimed.val();
        self.stripper.scrub.next = self.scrubber.removes.val();
        self.stripper.mark_old.next = self.scrubber.marks.val();
        self.stripper.blocked.next = role.announcing;
        self.passing.next = self.stripper.passing.val();
        self.go.next = self.stripper.go.val();
        self.running.next = self.stripper.running.val();

        let ends = word.last | word.echo;
        let bad_word = self.idle_decoder.bad_idle.val() | self.framer.odd_flags.val();
        self.signal_monitor.sound.next = self.idle_decoder.good_idle.val() | (ends & good);
        self.signal_monitor.flawed.next = bad_word | ends;
        self.lost.next = self.signal_monitor.lost.val();

        let echo = Echo::from(word.data);
        let answer = Answer { busy: echo.busy, phase: echo.phase };
        self.last_echo.d.next = Reply { valid: word.echo, good, answer };
        self.lap_began.d.next = self.idle_decoder.new_lap.val();
        self.counted.d.next = ReceiverEvents {
            crc_error: role.up & self.framer.crc_error.val(),
            bad_word: role.up & bad_word,
            scrubbed: self.stripper.scrubbed.val(),
            go_restored: self.scrubber.restores_go.val(),
        };
        self.reply.next = self.last_echo.q.val();
        self.new_lap.next = self.lap_began.q.val();
        self.events.next = self.counted.q.val();
    }

    fn check(&mut self) {
        dff_setup!(self, clock, heading);
        let header = Header::from(word.data);
        if word.first {
            self.heading.d.next = Heading {
                command: header.command,
                extended: header.extended,
                taken: self.address_filter.take.val(),
            };
        }
        let heading = self.heading.q.val();
        if word.last & good & heading.taken {
            cover("packet_readsb", (heading.command >> 4) == command::READSB >> 4);
            cover("packet_writesb", (heading.command >> 4) == command::WRITESB >> 4);
            cover("packet_locksb", (heading.command >> 4) == command::LOCKSB >> 4);
            cover("packet_nread", heading.command == command::NREAD);
            cover("packet_nwrite16", heading.command == command::NWRITE16);
            cover("packet_nwrite64", heading.command == command::NWRITE64);
            cover("packet_nwrite256", heading.command == command::NWRITE256);
            cover("packet_message00", heading.command == command::MESSAGE00);
            cover("packet_message16", heading.command == command::MESSAGE16);
            cover("packet_message64", heading.command == command::MESSAGE64);
            cover("packet_message256", heading.command == command::MESSAGE256);
            cover("packet_probe", heading.command == command::PROBE);
            cover("packet_open", heading.command == command::OPEN);
            cover("packet_response00", heading.command == command::RESPONSE00);
            cover("packet_response16", heading.command == command::RESPONSE16);
            cover("packet_response64", heading.command == command::RESPONSE64);
            cover("packet_response256", heading.command == command::RESPONSE256);
            cover("packet_extended", heading.extended);
        }
        if word.echo & good & self.claimed.val() {
            cover("packet_echo_of_request", !echo.response);
            cover("packet_echo_of_response", echo.response);
            cover("packet_echo_from_scrubber", !echo.busy & (echo.phase == phase::NONE));
            cover("busy_echo_dotry", echo.busy & (echo.phase == phase::DOTRY));
            cover("busy_echo_retry_a", echo.busy & (echo.phase == phase::RETRY_A));
            cover("busy_echo_retry_b", echo.busy & (echo.phase == phase::RETRY_B));
        }
        cover("packet_passing", word.last & good & !heading.taken & role.up);
        cover("packet_init", word.first & word.reserved & !role.up);
        cover("error_crc_in_send", word.last & self.framer.crc_error.val());
        cover("error_crc_in_echo", word.echo & self.framer.crc_error.val());
        cover("error_stomped_upstream", ends & !good & !self.framer.crc_error.val());
        cover("error_bad_word", role.up & bad_word);
        cover("error_go_bit_lost", self.scrubber.restores_go.val());
        cover("error_signal_lost", role.up & self.signal_monitor.lost.val());
    }

    fn prove(&mut self) {
        let passes_midway = word.send & !word.first & !self.stripper.stripping.q.val();
        self.next_index.next = if passes_midway { self.framer.index.q.val() - 1 } else { 0.into() };
    }
}
