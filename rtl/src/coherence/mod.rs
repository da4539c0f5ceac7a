//! A cache for every node's coherent range, and the directory of this node's. docs/coherence.md
//! describes the protocol, and verify/model checks it.
//!
//! ```text
//! clients ─ usher ─ cache ─┬─ messenger ─ steps to homes and caches
//!               roll call ─┘
//!                   cache ─── steps from caches
//!  memory ───── directory ─── steps from caches
//! ```

mod cache;
mod desk;
mod directory;
mod flusher;
mod ledger;
mod line_buffer;
mod messenger;
mod ports;
mod records;
mod registers;
mod roll_call;
mod step_timer;

use scivia_hdl::prelude::*;

use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};
use crate::transport::{RequesterClient, ResponderClient};
use cache::{Cache, Usher};
use directory::Directory;
use flusher::Flusher;
use messenger::Messenger;
use ports::PeekClient;
pub(crate) use ports::{CLIENTS, CacheClient, CachePort, MemoryClient, MemoryPort};
pub(crate) use records::{Access, Line, Want, Write};
use records::{Entry, Headship, Sizes};
use registers::{CoherenceRegisters, Standing};
use roll_call::RollCall;

#[derive(LogicBlock, Default)]
pub(crate) struct Coherence {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// The first waits least.
    pub clients: [CachePort; CLIENTS],
    /// The line that is granted. With `disturbs`, it was written or changed its state in the last cycle.
    pub visited: Signal<Out, Line>,
    pub disturbs: Signal<Out, bool>,
    pub memory: MemoryClient,
    /// The lane of the homes, then that of the caches.
    pub requesters: [RequesterClient; 2],
    pub responders: [ResponderClient; 2],
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    /// The bits of `scivia_spec::coherence::QUEUES`.
    pub occupied: Signal<Out, Bits<4>>,
    usher: Usher,
    flusher: Flusher,
    cache: Cache,
    directory: Directory,
    messenger: Messenger,
    roll_call: RollCall,
    registers: CoherenceRegisters,
}

impl Coherence {
    pub fn new(params: &Params) -> Self {
        let sizes = Sizes::new(params);
        Self {
            flusher: Flusher::new(sizes.config.cache_lines),
            cache: Cache::new(sizes),
            directory: Directory::new(sizes),
            messenger: Messenger::new(params),
            roll_call: RollCall::new(params),
            registers: CoherenceRegisters::new(sizes),
            ..Self::default()
        }
    }
}

/// Gives its clients one line at a time, with the latest value that any node has stored, or an error.
#[hdl]
impl Logic for Coherence {
    fn update(&mut self) {
        clock!(self, clock, usher, flusher, cache, directory, messenger, roll_call, registers);
        for i in 0..self.clients.len() {
            CachePort::link(&mut self.clients[i], &mut self.usher.clients[i]);
        }
        CacheClient::join(&mut self.flusher.cache, &mut self.usher.clients[CLIENTS]);
        CacheClient::join(&mut self.usher.cache, &mut self.cache.port);
        self.visited.next = self.cache.visited.val();
        self.disturbs.next = self.cache.disturbs.val();
        MemoryClient::link(&mut self.memory, &mut self.directory.memory);
        ResponderClient::link(&mut self.responders[0], &mut self.directory.lane);
        ResponderClient::link(&mut self.responders[1], &mut self.cache.lane);
        for i in 0..2 {
            RequesterClient::link(&mut self.requesters[i], &mut self.messenger.lanes[i]);
        }

        let is_open = self.roll_call.is_over.val();
        self.messenger.sends.next = self.cache.sends.val() | self.roll_call.sends.val();
        self.messenger.errand.next =
            if is_open { self.cache.errand.val() } else { self.roll_call.errand.val() };
        self.messenger.has_word.next = self.cache.has_word.val();
        self.messenger.word.next = self.cache.port.word.val();
        connect!(self.messenger.heard => self.cache.heard);
        self.messenger.heard.ready.next = self.cache.heard.ready.val() | !is_open;
        self.cache.fill.next = self.messenger.fill.val();
        self.cache.is_filling.next = self.messenger.is_filling.val();
        self.directory.has_met.next = self.messenger.has_met.val();
        self.directory.met.next = self.messenger.met.val();

        let was_reset = self.roll_call.was_reset.val();
        self.roll_call.node_id.next = self.node_id.val();
        self.roll_call.may_start.next = !self.directory.is_clearing.val();
        self.roll_call.hears.next = self.messenger.heard.valid.val();
        self.roll_call.status.next = self.messenger.heard.data.val().status;
        self.roll_call.forgets.next = self.registers.forgets.val();
        self.cache.is_open.next = is_open;
        self.cache.is_alone.next = self.roll_call.is_alone.val();
        self.directory.is_open.next = is_open;
        self.directory.was_reset.next = was_reset;

        self.registers.access.next = self.access.val();
        self.reply.next = self.registers.reply.val();
        self.registers.standing.next = Standing {
            busy: self.flusher.busy.val() | self.directory.is_clearing.val(),
            was_reset,
            ready: is_open,
        };
        self.flusher.starts.next = self.registers.flushes.val();
        self.directory.forgets.next = self.registers.forgets.val();
        PeekClient::<Entry>::join(&mut self.registers.cache, &mut self.cache.peek);
        PeekClient::<Headship>::join(&mut self.registers.directory, &mut self.directory.peek);
        self.registers.events.next = self.cache.events.val();
        self.occupied.next = concat::<4>((
            self.directory.busy.val(),
            self.cache.busy.val(),
            self.usher.busy.val(),
            !is_open,
        ));
    }
}
