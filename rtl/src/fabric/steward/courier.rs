//! Makes a packet of an errand.

use scivia_hdl::prelude::*;
use scivia_spec::packet::command::{ERRAND64, ERRAND256};

use crate::link::{Beat, EndHeader};

states! { enum State { Header, Priming, Upper, Lower, Pair, Seal } }

#[derive(LogicBlock, Default)]
pub(super) struct Courier {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// High until `sent`, with steady `target` and `long`.
    pub hops: Signal<In, bool>,
    pub target: Signal<In, Bits<16>>,
    pub long: Signal<In, bool>,
    /// Shifts the shelf by a doubleword.
    pub advances: Signal<Out, bool>,
    /// Two doublewords, the first in the upper half.
    pub pair: Signal<In, Bits<64>>,
    /// They are the last.
    pub beyond: Signal<In, bool>,
    pub sent: Signal<Out, bool>,
    pub packets: Source<Beat>,
    state: Reg<State>,
}

/// Gives a header, the errand at three cycles a word, and an empty word for the link's CRC.
#[hdl]
impl Logic for Courier {
    fn update(&mut self) {
        dff_setup!(self, clock, state);
        let state = self.state.q.val();
        let advances = matches!(state, State::Priming | State::Upper | State::Lower);
        let offers = self.hops.val() & !advances;
        let header = EndHeader {
            target: self.target.val(),
            extended: false,
            command: if self.long.val() { ERRAND256.into() } else { ERRAND64.into() },
            source: self.node_id.val(),
            control: 0.into(),
        };
        let data = match state {
            State::Header => Bits::<64>::from(header),
            State::Pair => self.pair.val(),
            _ => bits::<64>(0),
        };
        self.packets.valid.next = offers;
        self.packets.data.next = Beat { data, last: state == State::Seal };
        self.advances.next = advances;
        self.sent.next = (state == State::Seal) & self.packets.ready.val();

        if advances | (offers & self.packets.ready.val()) {
            self.state.d.next = match state {
                State::Header => State::Priming,
                State::Priming => State::Upper,
                State::Upper => State::Lower,
                State::Lower => State::Pair,
                State::Pair => {
                    if self.beyond.val() {
                        State::Seal
                    } else {
                        State::Upper
                    }
                }
                State::Seal => State::Header,
            };
        }
    }
}
