//! The steward's one RAM, and the register through which all its data pass.

use scivia_hdl::prelude::*;
use scivia_spec::steward::{INBOX_DWORDS, QUEUE_DWORDS};

use super::records::{Deposit, Heading, Order, Progress};

/// The queue begins at address 0, and these follow it.
pub(super) const INBOX: u64 = QUEUE_DWORDS as u64;
pub(super) const OUTBOX: u64 = INBOX + INBOX_DWORDS as u64;

#[derive(LogicBlock, Default)]
pub(super) struct Shelf {
    pub clock: Signal<In, Domain>,
    /// Has the write port whenever it is valid.
    pub arrival: Signal<In, Deposit>,
    pub order: Signal<In, Order>,
    pub progress: Signal<In, Progress>,
    pub reply: Signal<In, Bits<32>>,
    pub takes_host_value: Signal<In, bool>,
    pub host_value: Signal<In, Bits<32>>,
    /// An order to store would be carried out.
    pub may_store: Signal<Out, bool>,
    pub word: Signal<Out, Bits<32>>,
    /// What `word` held before the last shift.
    pub earlier: Signal<Out, Bits<32>>,
    writes: Reg<bool>,
    write_address: DataReg<Bits<9>>,
    write_data: DataReg<Bits<32>>,
    held: DataReg<Bits<32>>,
    held_before: DataReg<Bits<32>>,
    dwords: Ram<Bits<32>, 9>,
}

/// Holds the errands that wait, the inbox, and the errand that the host is writing. A doubleword
/// is in `word` after two shifts, the first of them at its address. A write takes a cycle.
#[hdl]
impl Logic for Shelf {
    fn update(&mut self) {
        dff_setup!(self, clock, writes, write_address, write_data, held, held_before);
        clock!(self, clock, dwords);
        let arrival = self.arrival.val();
        let order = self.order.val();
        let word = self.held.q.val();
        self.may_store.next = !arrival.valid;
        self.writes.d.next = arrival.valid | order.stores;
        self.write_address.d.next = if arrival.valid { arrival.address } else { order.address };
        self.write_data.d.next = if arrival.valid { arrival.value } else { word };
        self.dwords.write_enable.next = self.writes.q.val();
        self.dwords.write_address.next = self.write_address.q.val();
        self.dwords.write_data.next = self.write_data.q.val();
        self.dwords.read_enable.next = order.shifts;
        self.dwords.read_address.next = order.address;

        let progress = self.progress.val();
        let read = self.dwords.read_data.val();
        let amended = Heading {
            tag: Heading::from(read).tag,
            cursor: progress.cursor,
            values: progress.values,
        };
        if order.shifts {
            self.held.d.next = if progress.amends { Bits::<32>::from(amended) } else { read };
            self.held_before.d.next = word;
        } else if order.takes_reply {
            self.held.d.next = self.reply.val();
        } else if self.takes_host_value.val() {
            self.held.d.next = self.host_value.val();
        }
        self.word.next = word;
        self.earlier.next = self.held_before.q.val();
    }
}
