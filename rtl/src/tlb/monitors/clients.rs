//! Why each client's count of its DMA is right.

use scivia_hdl::prelude::*;

use super::grants::Backlog;
use super::{Transfer, Wish};
use crate::tlb::ports::Access;
use crate::tlb::records::{CLIENTS, READERS, WRITE_PORTS, WRITERS};
use crate::tlb::write_steering::UNWRITTEN;

record! {
    /// What a translator holds.
    pub struct Standing {
        is_idle: bool,
        is_waiting: bool,
        /// It has allowed `access` to reach `frame`, and has not passed it on.
        allows: bool,
        access: Access,
        frame: Bits<36>,
        /// It hears that the oldest access has finished.
        finishes: bool,
        /// The accesses that it has allowed and that have not finished: all, those that a mark
        /// would watch, and those that the last one does.
        unfinished: Bits<5>,
        counted: Bits<5>,
        watched: Bits<5>,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Clients {
    pub clock: Signal<In, Domain>,
    pub wish: Signal<In, Wish>,
    /// The wish's client; and the same, if its last request is the wish's access.
    pub client: Signal<In, Bits<CLIENTS>>,
    pub wishing: Signal<In, Bits<CLIENTS>>,
    pub standings: [Signal<In, Standing>; CLIENTS],
    pub host: [Signal<In, Backlog>; READERS + 1],
    /// Whose each write is that has been steered, oldest first, and the one that the gate holds.
    pub steered: [Signal<In, Bits<WRITE_PORTS>>; UNWRITTEN],
    pub steered_count: Signal<In, Bits<5>>,
    pub is_unsteered: Signal<In, bool>,
    pub unsteered: Signal<In, Bits<WRITE_PORTS>>,
    pub waiting: Signal<Out, Bits<CLIENTS>>,
    /// Of the wish's client.
    pub standing: Signal<Out, Standing>,
    pub in_translator: Signal<Out, Transfer>,
    pub at_host: Signal<Out, Transfer>,
    /// Each client's requests to the host: all, and those up to the last that grants the wish.
    open: [Signal<Local, Bits<5>>; CLIENTS],
    awaited: [Signal<Local, Bits<5>>; CLIENTS],
    awaited_writer: Signal<Local, Bits<WRITERS>>,
}

/// What a translator has allowed is in it or at the host, until it hears that it has finished.
#[hdl]
impl Logic for Clients {
    fn update(&mut self) {
        let client = self.client.val();
        let writes = self.host[READERS].val();
        let steered_count = self.steered_count.val();
        for i in 0..CLIENTS {
            self.open[i].next = 0.into();
            self.awaited[i].next = 0.into();
        }
        for i in 0..READERS {
            self.open[i].next = self.host[i].val().open;
            self.awaited[i].next = self.host[i].val().awaited;
        }
        self.awaited_writer.next = 0.into();
        for place in 0..UNWRITTEN + 1 {
            let writer = if (place < UNWRITTEN) & (steered_count > place as u64) {
                self.steered[place % UNWRITTEN].val()
            } else if self.is_unsteered.val() & (steered_count == place as u64) {
                self.unsteered.val()
            } else {
                0.into()
            };
            if writes.awaited == place as u64 + 1 {
                self.awaited_writer.next = writer.resize::<WRITERS>();
            }
            for i in READERS..CLIENTS {
                let is_its = writer.get_bit(i - READERS);
                self.open[i].next = self.open[i].val() + is_its;
                self.awaited[i].next =
                    self.awaited[i].val() + (is_its & (writes.awaited > place as u64));
            }
        }

        self.waiting.next = 0.into();
        self.standing.next = Standing::default();
        self.at_host.next = Transfer::default();
        for i in 0..CLIENTS {
            let its = self.standings[i].val();
            let depth = self.awaited[i].val();
            self.waiting.next = self.waiting.val().replace_bit(i, its.is_waiting);
            if client.get_bit(i) {
                self.standing.next = its;
                self.at_host.next = Transfer { is_held: depth.any(), depth: depth + its.finishes };
            }
        }
        let standing = self.standing.val();
        let wishes = self.wishing.val().any();
        self.in_translator.next = Transfer {
            is_held: wishes & standing.allows & (standing.frame == self.wish.val().frame),
            depth: standing.unfinished,
        };
    }

    fn prove(&mut self) {
        let has_its_access = standing.access == self.wish.val().access;
        let wished_writer = client.get_bits::<WRITERS>(READERS);
        assert("translate_what_was_asked", has_its_access | standing.is_idle | !wishes);
        assert("write_in_step", writes.open == steered_count + self.is_unsteered.val());
        if writes.awaited.any() {
            assert("await_their_own_write", (self.awaited_writer.val() & wished_writer).any());
        }
        for i in 0..READERS {
            assert("await_their_own_read", client.get_bit(i) | !self.awaited[i].val().any());
        }
        for i in 0..CLIENTS {
            let its = self.standings[i].val();
            // A read is on offer to the host as soon as it is allowed.
            let is_kept = its.allows & (i >= READERS);
            assert(
                "count_their_dma",
                its.unfinished == self.open[i].val() + its.finishes + is_kept,
            );
        }
    }
}
