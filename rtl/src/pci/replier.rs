//! Makes completions.

use scivia_hdl::prelude::*;
use scivia_spec::tlp::{kind, status};

use super::records::{CompletionHead, CompletionRoute, Head, Reply, TlpBeat};
use super::tlp_shape::TlpStream;

states! { enum Step { Idle, Copying, Gathering, Head, Route, Payload } }

/// Offers one completion, and once that is taken, its data.
#[derive(LogicInterface, Default)]
#[join = "ReplySink"]
pub(super) struct ReplySource {
    pub valid: Signal<Out, bool>,
    /// A pulse, in which `reply` counts.
    pub taken: Signal<In, bool>,
    pub reply: Signal<Out, Reply>,
    /// `dword` is the next, from the one that holds the first byte. Those past the last are ignored.
    pub gives: Signal<Out, bool>,
    /// Zero while the other source is served.
    pub dword: Signal<Out, Bits<32>>,
    /// The data are to be all ones, and need not all be given.
    pub fails: Signal<Out, bool>,
    /// The completion may leave.
    pub ends: Signal<Out, bool>,
}

/// The replier's end of a [`ReplySource`].
#[derive(LogicInterface, Default)]
#[join = "ReplySource"]
pub(super) struct ReplySink {
    pub valid: Signal<In, bool>,
    pub taken: Signal<Out, bool>,
    pub reply: Signal<In, Reply>,
    pub gives: Signal<In, bool>,
    pub dword: Signal<In, Bits<32>>,
    pub fails: Signal<In, bool>,
    pub ends: Signal<In, bool>,
}

#[derive(LogicBlock, Default)]
pub(super) struct Replier {
    pub clock: Signal<In, Domain>,
    pub id: Signal<In, Bits<16>>,
    pub local: ReplySink,
    pub window: ReplySink,
    pub beats: Source<TlpBeat>,
    pub busy: Signal<Out, bool>,
    step: Reg<Step>,
    from_window: Reg<bool>,
    /// `from_window`, in the cycle of copying alone.
    copying_window: Reg<bool>,
    current: DataReg<Reply>,
    dwords: DataReg<Bits<6>>,
    byte_count: DataReg<Bits<12>>,
    all_ones: DataReg<bool>,
    /// The payload, in the lanes of its beats. It starts in the upper half, behind the header's last
    /// doubleword, whose place a 32nd takes.
    halves: [LutRam<Bits<32>, 4>; 2],
    /// Counts doublewords from that place, as they are gathered and as they are sent.
    place: DataReg<Bits<6>>,
    front: Stage<TlpBeat>,
    pub made: Ghost<TlpStream>,
    /// Which source has the buffer.
    pub serves_local: Ghost<Signal<Local, bool>>,
    pub serves_window: Ghost<Signal<Local, bool>>,
}

/// Takes its two sources in turn. A completion ends with its request or at the next multiple of
/// 128 bytes, which suits every maximum payload and completion boundary. Its beats have no gap, and
/// `beats.valid` falls between completions.
///
/// A source has the one buffer from `taken` to `ends`. So in that time it may wait neither for a
/// peer nor for the other source.
#[hdl]
impl Logic for Replier {
    fn update(&mut self) {
        dff_setup!(self, clock, step, from_window, copying_window, current, dwords, byte_count);
        dff_setup!(self, clock, all_ones, place);
        clock!(self, clock, front);
        let step = self.step.q.val();
        let from_window = self.from_window.q.val();
        let current = self.current.q.val();
        let dwords = self.dwords.q.val();
        let place = self.place.q.val();
        self.local.taken.next = (step == Step::Copying) & !from_window;
        self.window.taken.next = self.copying_window.q.val();
        self.copying_window.d.next = false;

        let gathers = self.local.gives.val() | self.window.gives.val();
        for i in 0..2 {
            self.halves[i].clock.next = self.clock.val();
            self.halves[i].write_enable.next = gathers & (place.get_bit(0) == (i == 1));
            self.halves[i].write_address.next = place.get_bits::<4>(1);
            self.halves[i].write_data.next = self.local.dword.val() | self.window.dword.val();
            self.halves[i].read_address.next = place.get_bits::<4>(1);
        }

        let common = Head {
            length: dwords.resize::<10>(),
            attributes: current.asker.attributes,
            tag_8: current.asker.tag.get_bit(8),
            class: current.asker.class,
            tag_9: current.asker.tag.get_bit(9),
            kind: if current.locked {
                kind::LOCKED_COMPLETION.into()
            } else {
                kind::COMPLETION.into()
            },
            has_data: current.has_data,
            ..Head::default()
        };
        let outcome = CompletionHead {
            byte_count: self.byte_count.q.val(),
            status: if current.unsupported {
                status::UNSUPPORTED.into()
            } else {
                status::SUCCESS.into()
            },
            completer: self.id.val(),
        };
        let route = CompletionRoute {
            lower_address: current.first_byte.resize::<7>(),
            tag: current.asker.tag.resize::<8>(),
            requester: current.asker.requester,
        };

        let all_ones = self.all_ones.q.val();
        let last = (step != Step::Head) & (place.get_bits::<5>(1) == dwords.get_bits::<5>(1));
        let both = !last | dwords.get_bit(0);
        let lower = if step == Step::Route {
            Bits::<32>::from(route)
        } else if all_ones {
            !bits::<32>(0)
        } else {
            self.halves[0].read_data.val().swap_bytes()
        };
        // A half that does not count may never have been written.
        let upper = if all_ones | !both {
            !bits::<32>(0)
        } else {
            self.halves[1].read_data.val().swap_bytes()
        };
        let starts = (step == Step::Head) & !self.front.pop.valid.val();
        self.front.push.valid.next = starts | matches!(step, Step::Route | Step::Payload);
        self.front.push.data.next = TlpBeat {
            data: if step == Step::Head {
                Bits::<64>::from(common) | Bits::<64>::from(outcome)
            } else {
                concat::<64>((upper, lower))
            },
            both,
            last,
            ends_write: false,
        };
        connect!(self.front.pop => self.beats);
        self.busy.next = step != Step::Idle;

        let ends = current.first_byte.get_bits::<5>(7) == current.last_byte.get_bits::<5>(7);
        let last_dword = if ends { current.last_byte.get_bits::<5>(2) } else { 31.into() };
        let further_dwords = last_dword - current.first_byte.get_bits::<5>(2);
        self.dwords.d.next =
            if current.has_data { further_dwords.resize::<6>() + 1 } else { 0.into() };
        self.byte_count.d.next = current.last_byte - current.first_byte + 1;
        let sends = matches!(step, Step::Route | Step::Payload) & self.front.push.ready.val();
        if gathers | sends {
            self.place.d.next =
                place + if step == Step::Gathering { bits::<6>(1) } else { bits::<6>(2) };
        }
        match step {
            Step::Idle => {
                let picks_window =
                    self.window.valid.val() & !(from_window & self.local.valid.val());
                self.copying_window.d.next = picks_window;
                if self.window.valid.val() | self.local.valid.val() {
                    self.from_window.d.next = picks_window;
                    self.step.d.next = Step::Copying;
                }
            }
            Step::Copying => {
                self.current.d.next =
                    if from_window { self.window.reply.val() } else { self.local.reply.val() };
                self.all_ones.d.next = false;
                self.place.d.next = 1.into();
                self.step.d.next = Step::Gathering;
            }
            Step::Gathering => {
                self.all_ones.d.next = all_ones | self.local.fails.val() | self.window.fails.val();
                if self.local.ends.val() | self.window.ends.val() {
                    self.step.d.next = Step::Head;
                }
            }
            Step::Head => {
                self.place.d.next = 0.into();
                if starts {
                    self.step.d.next = Step::Route;
                }
            }
            Step::Route | Step::Payload => {
                if sends {
                    self.step.d.next = if last { Step::Idle } else { Step::Payload };
                }
            }
        }
    }

    fn prove(&mut self) {
        clock!(self, clock, made);
        self.made.valid.next = self.beats.valid.val();
        self.made.ready.next = self.beats.ready.val();
        self.made.beat.next = self.beats.data.val();
        self.serves_local.next = (step == Step::Gathering) & !from_window;
        self.serves_window.next = (step == Step::Gathering) & from_window;
        let unmade = self.made.tlp.still_lacking.val();
        let is_sending = matches!(step, Step::Route | Step::Payload);
        let is_preparing =
            matches!(step, Step::Idle | Step::Copying | Step::Gathering | Step::Head);
        assert(
            "copies_from_one_source",
            self.window.taken.val() == ((step == Step::Copying) & from_window),
        );
        if is_sending | (step == Step::Head) {
            let stated: Bits<6> =
                if current.has_data { further_dwords.resize::<6>() + 1 } else { 0.into() };
            assert("knows_its_length", dwords == stated);
        }
        if is_sending {
            assert("counts_in_beats", !place.get_bit(0) & (place <= dwords));
            assert("counts_the_payload", unmade == (dwords + 1 - place).resize::<11>());
        } else {
            assert("rests_between_completions", is_preparing & !unmade.any());
        }
    }
}
