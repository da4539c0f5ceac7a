//! Writes host memory.

use scivia_hdl::prelude::*;

use super::byte_shifter::ByteShifter;
use super::ports::HostWrite;
use super::records::Span;
use super::write_buffer::WriteBuffer;
use super::write_splitter::WriteSplitter;

#[derive(LogicBlock, Default)]
pub(super) struct WriteEngine {
    pub clock: Signal<In, Domain>,
    pub requests: Sink<HostWrite>,
    pub words: Sink<Bits<64>>,
    pub max_payload: Signal<In, Bits<3>>,
    /// Takes no new request.
    pub hold: Signal<In, bool>,
    pub spans: Source<Span>,
    pub payload: Source<Bits<64>>,
    /// A request has been taken, and its last span has not left.
    pub busy: Signal<Out, bool>,
    shifter: ByteShifter,
    buffer: WriteBuffer,
    splitter: WriteSplitter,
}

impl WriteEngine {
    pub fn new() -> Self {
        Self { buffer: WriteBuffer::new(), ..Self::default() }
    }
}

/// Gives spans and their payload, in order. A span's first word is ready two cycles after the span
/// is, and the others follow without a gap. Takes 256 bytes in every 33 or 34 cycles.
#[hdl]
impl Logic for WriteEngine {
    fn update(&mut self) {
        clock!(self, clock, shifter, buffer, splitter);
        let ready = self.shifter.requests.ready.val()
            & self.splitter.requests.ready.val()
            & !self.hold.val();
        let takes = ready & self.requests.valid.val();
        self.requests.ready.next = ready;
        self.shifter.requests.valid.next = takes;
        self.shifter.requests.data.next = self.requests.data.val();
        self.splitter.requests.valid.next = takes;
        self.splitter.requests.data.next = self.requests.data.val();

        connect!(self.words => self.shifter.words);
        connect!(self.shifter.shifted => self.buffer.push);
        connect!(self.buffer.pop => self.payload);
        self.shifter.has_backlog.next = self.buffer.has_backlog.val();
        self.shifter.is_clear.next = self.buffer.is_empty.val();

        self.splitter.max_payload.next = self.max_payload.val();
        self.splitter.at_hand.next = self.shifter.at_hand.val();
        self.splitter.nearly_at_hand.next = self.shifter.nearly_at_hand.val();
        connect!(self.splitter.spans => self.spans);
        self.busy.next = !self.splitter.requests.ready.val();
    }

    fn prove(&mut self) {
        let awaits_pulse = self.busy.val() & !self.splitter.is_whole.q.val();
        assert("announces_each_write_once", awaits_pulse | !self.shifter.owes_pulse.val());
    }
}
