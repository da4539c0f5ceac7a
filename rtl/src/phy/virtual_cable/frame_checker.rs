//! Makes sure that only a true first word is ever taken for a header.

use scivia_hdl::prelude::*;
use scivia_spec::link::IDLE_MARK;

use crate::link::{Beat, Header, PacketLength};

states! { enum Place { Skipping, Between, InPacket } }

record! {
    pub(super) struct Checked {
        data: Bits<64>,
        last: bool,
        idle: bool,
        /// With `idle`: its lower half is undamaged.
        sound: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct FrameChecker {
    pub clock: Signal<In, Domain>,
    pub arrives: Signal<In, bool>,
    pub word: Signal<In, Beat>,
    /// Otherwise nothing passes.
    pub alive: Signal<In, bool>,
    pub passes: Signal<Out, bool>,
    pub checked: Signal<Out, Checked>,
    /// Any word but a damaged idle.
    pub heard_word: Signal<Out, bool>,
    pub heard_idle: Signal<Out, bool>,
    length: PacketLength,
    place: Reg<Place>,
    /// The words that the header still promises.
    left: DataReg<Bits<6>>,
    /// The cable has been alive since the packet began.
    admitted: Reg<bool>,
    arrived: Reg<bool>,
    passed: Reg<bool>,
    held: DataReg<Checked>,
    has_died: Ghost<Reg<bool>>,
}

/// Compares each frame with the length in its header, in one cycle. One that ends early may have
/// been cut in two by a false `last`, so the next is skipped too. One that goes on is ended a word
/// late, and its rest skipped. Either way the link finds the length wrong, whatever the CRC.
#[hdl]
impl Logic for FrameChecker {
    fn update(&mut self) {
        dff_setup!(self, clock, place, left, admitted, arrived, passed, held);
        let word = self.word.val();
        let header = Header::from(word.data);
        let place = self.place.q.val();
        let left = self.left.q.val();
        let in_packet = place == Place::InPacket;
        let fields = word.data.get_bits::<8>(24);
        let sound = word.data.get_bits::<24>(0) == concat::<24>((!fields, fields, !fields));
        let idle = word.last & !in_packet & (word.data & IDLE_MARK).any();
        let is_frame = idle | header.echo | !word.last;
        let overruns = in_packet & !left.any();
        self.length.command.next = header.command;
        self.length.extended.next = header.extended;

        let passes = match place {
            Place::Skipping => idle,
            Place::Between => is_frame,
            Place::InPacket => self.admitted.q.val(),
        };
        self.admitted.d.next = self.alive.val() & (!in_packet | self.admitted.q.val());
        if self.arrives.val() {
            self.left.d.next = if in_packet { left - 1 } else { self.length.last_index.val() };
            match place {
                Place::Skipping => {
                    if word.last {
                        self.place.d.next = Place::Between;
                    }
                }
                Place::Between => {
                    if !word.last {
                        self.place.d.next = Place::InPacket;
                    } else if !is_frame {
                        self.place.d.next = Place::Skipping;
                    }
                }
                Place::InPacket => {
                    if word.last & !left.get_bits::<5>(1).any() {
                        self.place.d.next = Place::Between;
                    } else if word.last | overruns {
                        self.place.d.next = Place::Skipping;
                    }
                }
            }
        }
        self.arrived.d.next = self.arrives.val();
        self.passed.d.next = self.arrives.val() & self.alive.val() & passes;
        self.held.d.next = Checked { data: word.data, last: word.last | overruns, idle, sound };

        let held = self.held.q.val();
        self.passes.next = self.passed.q.val();
        self.checked.next = held;
        self.heard_word.next = self.arrived.q.val() & (!held.idle | held.sound);
        self.heard_idle.next = self.arrived.q.val() & held.idle & held.sound;
    }

    fn prove(&mut self) {
        dff_setup!(self, clock, has_died);
        let alive = self.alive.val();
        let has_died = self.has_died.q.val();
        self.has_died.d.next = !alive | (in_packet & has_died);
        let is_whole = self.arrives.val() & alive & !(in_packet & has_died);
        if self.passes.val() {
            assert("passes_nothing_across_an_outage", past(is_whole));
            assert("passes_words_unchanged", self.checked.val().data == past(word.data));
            assert("skips_all_but_idles", past(place != Place::Skipping) | self.checked.val().idle);
            let is_overlong = past(in_packet & (left == 0));
            assert("ends_an_overlong_frame", self.checked.val().last | !is_overlong);
            cover("passes_a_packet", past(in_packet));
        } else {
            let is_wanted = idle | in_packet | ((place == Place::Between) & is_frame);
            assert("loses_no_sound_frame", !past(is_whole & is_wanted));
        }
    }
}
