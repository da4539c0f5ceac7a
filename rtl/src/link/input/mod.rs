//! The queue of requests, or of responses, that this node takes off the ring.

mod busy_retry;
mod input_slots;
mod next_address;
mod packet_buffer;
mod refusals;
mod retry_class;

use scivia_hdl::prelude::*;

use super::ports::{Answer, Beat, Framed, Header};
use crate::Params;
use busy_retry::BusyRetry;
use packet_buffer::PacketBuffer;

record! {
    pub(super) struct InputEvents { received: bool, refused: bool, expired: bool }
}

#[derive(LogicBlock, Default)]
pub(super) struct InputQueue {
    pub clock: Signal<In, Domain>,
    pub word: Signal<In, Framed>,
    pub good: Signal<In, bool>,
    /// With a header: the packet is for this queue.
    pub addressed: Signal<In, bool>,
    pub new_lap: Signal<In, bool>,
    pub age_tick: Signal<In, bool>,
    /// For the echo, from a packet's second word to its last. Zero at other times.
    pub answer: Signal<Out, Answer>,
    pub packets: Source<Beat>,
    /// These three are as in a `HastePort`.
    pub eager: Signal<In, bool>,
    pub unchecked: Signal<Out, bool>,
    pub sound: Signal<Out, bool>,
    /// The packet on offer has grown too old since it was first offered.
    pub stale: Signal<Out, bool>,
    pub occupied: Signal<Out, bool>,
    pub events: Signal<Out, InputEvents>,
    busy_retry: BusyRetry,
    buffer: PacketBuffer,
    storing: Reg<bool>,
    confirmed: Reg<bool>,
    /// The packet that is arriving goes straight out, and is not kept.
    passing: Reg<bool>,
    passed: Reg<bool>,
    /// Lets synthesis remove that way out where `eager` is tied low.
    has_been_eager: Reg<bool>,
}

impl InputQueue {
    pub(super) fn new(params: &Params) -> Self {
        Self {
            busy_retry: BusyRetry::new(params),
            buffer: PacketBuffer::new(params.input_slots, params.link_timing().input_ticks),
            ..Self::default()
        }
    }
}

/// Accepts or refuses each packet addressed to it, and offers the good ones that it accepted:
/// whole, in order, and with no gap between their words. Never stalls the ring.
///
/// While it is empty, an eager user gets a short packet as it arrives, and the verdict afterwards.
#[hdl]
impl Logic for InputQueue {
    fn update(&mut self) {
        dff_setup!(self, clock, storing, confirmed, passing, passed, has_been_eager);
        clock!(self, clock, busy_retry, buffer);
        let word = self.word.val();
        let header = Header::from(word.data);
        let arrives = word.first & self.addressed.val();
        let storing = self.storing.q.val();
        let confirmed = self.confirmed.q.val();
        self.storing.d.next = arrives | (storing & !word.last);
        self.confirmed.d.next = storing & word.last & self.good.val();

        self.busy_retry.arrives.next = arrives;
        self.busy_retry.phase.next = header.phase;
        self.busy_retry.source.next = header.source;
        self.busy_retry.room.next = self.buffer.room.val();
        self.busy_retry.spare_room.next = self.buffer.spare_room.val();
        self.busy_retry.confirmed.next = confirmed;
        self.busy_retry.new_lap.next = self.new_lap.val();
        let answer = self.busy_retry.answer.val();
        self.answer.next = if storing { answer } else { Answer::default() };

        let empty = !self.buffer.occupied.val();
        let has_been_eager = self.has_been_eager.q.val();
        let direct = has_been_eager & empty;
        let passing = has_been_eager & self.passing.q.val();
        let passes = arrives & word.short & direct & self.eager.val();
        let accepted = self.good.val() & !answer.busy;
        let beat = Beat { data: word.data, last: storing & word.last };
        self.passing.d.next = passes | (passing & !word.last);
        self.passed.d.next = passing & word.last & accepted;
        if self.eager.val() {
            self.has_been_eager.d.next = true;
        }
        self.unchecked.next = direct;
        self.sound.next = self.passed.q.val();

        self.buffer.push.next = arrives | storing;
        self.buffer.word.next = beat;
        self.buffer.keep.next = accepted & !passing;
        self.buffer.age_tick.next = self.age_tick.val();
        self.buffer.packets.ready.next = self.packets.ready.val();
        self.packets.valid.next = self.buffer.packets.valid.val() | passes | passing;
        self.packets.data.next = if direct { beat } else { self.buffer.packets.data.val() };
        self.stale.next = self.buffer.stale.val();
        self.occupied.next = self.buffer.occupied.val();
        self.events.next = InputEvents {
            received: confirmed & !answer.busy,
            refused: confirmed & answer.busy,
            expired: self.buffer.expires.val(),
        };
    }
}
