//! Joins each write to its writer's data.

use scivia_hdl::prelude::*;

use super::{records::WRITE_PORTS, write_gate::Admitted};

/// Writes that may have begun and not yet left the node.
pub(super) const UNWRITTEN: usize = 4;

#[derive(LogicBlock, Default)]
pub(super) struct WriteSteering {
    pub clock: Signal<In, Domain>,
    pub admitted: Sink<Admitted>,
    pub data: [Sink<Bits<64>>; WRITE_PORTS],
    pub host_data: Source<Bits<64>>,
    pub host_written: Signal<In, bool>,
    /// Whose write has left, a cycle later.
    pub written: Signal<Out, Bits<WRITE_PORTS>>,
    /// Whose words pass now, if anyone's.
    writer: Reg<Bits<WRITE_PORTS>>,
    /// Words of this write that have yet to pass.
    words_left: DataReg<Bits<6>>,
    pub unwritten: Fifo<Bits<WRITE_PORTS>>,
    left: Reg<Bits<WRITE_PORTS>>,
}

impl WriteSteering {
    pub fn new() -> Self {
        Self { unwritten: Fifo::shown(UNWRITTEN), ..Self::default() }
    }
}

/// Passes the words of each admitted write from its writer to the host with no delay, with one
/// idle cycle between writes, and returns each `written` pulse to its writer.
#[hdl]
impl Logic for WriteSteering {
    fn update(&mut self) {
        dff_setup!(self, clock, writer, words_left, left);
        clock!(self, clock, unwritten);
        let writer = self.writer.q.val();
        self.host_data.valid.next = false;
        self.host_data.data.next = 0.into();
        for i in 0..WRITE_PORTS {
            self.data[i].ready.next = writer.get_bit(i) & self.host_data.ready.val();
            let word = if writer.get_bit(i) { self.data[i].data.val() } else { bits::<64>(0) };
            self.host_data.data.next = self.host_data.data.val() | word;
            self.host_data.valid.next =
                self.host_data.valid.val() | (writer.get_bit(i) & self.data[i].valid.val());
        }

        let offered = self.admitted.data.val();
        self.admitted.ready.next = !writer.any() & self.unwritten.push.ready.val();
        if !writer.any() {
            let slack = offered.write.lane.resize::<4>() + 7;
            self.words_left.d.next = (offered.write.bytes + slack.resize::<9>()).get_bits::<6>(3);
            self.writer.d.next = if self.admitted.fires() { offered.writer } else { 0.into() };
        } else if self.host_data.fires() {
            self.words_left.d.next = self.words_left.q.val() - 1;
            if self.words_left.q.val() == 1 {
                self.writer.d.next = 0.into();
            }
        }

        self.unwritten.push.valid.next = self.admitted.valid.val() & !writer.any();
        self.unwritten.push.data.next = offered.writer;
        self.unwritten.pop.ready.next = self.host_written.val();
        self.left.d.next =
            if self.host_written.val() { self.unwritten.pop.data.val() } else { 0.into() };
        self.written.next = self.left.q.val();
    }

    fn check(&mut self) {
        assume(
            "write_leaves_only_after_its_data",
            self.unwritten.pop.valid.val() | !self.host_written.val(),
        );
    }
}
