//! Shows each of the CPU's stores to every block.

use scivia_hdl::prelude::*;

use crate::pci::ports::MmioWrite;

/// The registers, VIA's doorbells, the completion queues', the window and the mailboxes.
const TAKERS: usize = 5;

#[derive(LogicBlock, Default)]
pub(super) struct StoreFan {
    pub stores: Sink<MmioWrite>,
    /// Each is `valid` only while the others are ready, so its own `ready` must not wait for that.
    pub copies: [Source<MmioWrite>; TAKERS],
    readies: Signal<Local, Bits<TAKERS>>,
}

/// All take a store in the same cycle, so stores keep their order across BARs. Combinational.
#[hdl]
impl Logic for StoreFan {
    fn update(&mut self) {
        self.readies.next = 0.into();
        for i in 0..TAKERS {
            self.readies.next = self.readies.val().replace_bit(i, self.copies[i].ready.val());
        }
        self.stores.ready.next = self.readies.val().all();
        for i in 0..TAKERS {
            let others_ready = self.readies.val().replace_bit(i, true).all();
            self.copies[i].valid.next = self.stores.valid.val() & others_ready;
            self.copies[i].data.next = self.stores.data.val();
        }
    }
}
