//! Lets the node's own clients at the cache, one at a time.

use scivia_hdl::prelude::*;

use crate::coherence::ports::{CLIENTS, CacheClient, CachePort};

/// The clients, and the flusher.
const SEATS: usize = CLIENTS + 1;

#[derive(LogicBlock, Default)]
pub(in crate::coherence) struct Usher {
    pub clock: Signal<In, Domain>,
    pub clients: [CachePort; SEATS],
    pub cache: CacheClient,
    pub busy: Signal<Out, bool>,
    turns: RoundRobin<SEATS>,
    /// One-hot among all but the first, whose turn it is otherwise.
    served: Reg<Bits<SEATS>>,
    asking: Signal<Local, Bits<SEATS>>,
    client: Ghost<Patience>,
}

/// Serves them in turn. When none asks it waits at the first, who so loses no cycle.
#[hdl]
impl Logic for Usher {
    fn update(&mut self) {
        dff_setup!(self, clock, served);
        clock!(self, clock, turns);
        let served = self.served.q.val().replace_bit(0, !self.served.q.val().any());
        self.asking.next = 0.into();
        for i in 0..SEATS {
            let is_served = served.get_bit(i);
            self.asking.next = self.asking.val().replace_bit(i, self.clients[i].asks.val());
            self.clients[i].hits.next = is_served & self.cache.hits.val();
            self.clients[i].granted.next = is_served & self.cache.granted.val();
            self.clients[i].fails.next = is_served & self.cache.fails.val();
            self.clients[i].status.next = self.cache.status.val();
            self.clients[i].word.next = self.cache.word.val();
            if (i == 0) | is_served {
                self.cache.asks.next = self.clients[i].asks.val();
                self.cache.access.next = self.clients[i].access.val();
                self.cache.reads.next = self.clients[i].reads.val();
                self.cache.write.next = self.clients[i].write.val();
                self.cache.leaves.next = self.clients[i].leaves.val();
            }
        }

        let moves = if self.cache.granted.val() {
            self.cache.leaves.val()
        } else {
            self.cache.fails.val() | !self.cache.asks.val()
        };
        self.turns.requests.next = self.asking.val() & !served;
        self.turns.advance.next = moves & self.turns.requests.val().any();
        if moves {
            self.served.d.next = self.turns.grant.val().replace_bit(0, false);
        }
        self.busy.next = self.asking.val().any();
    }

    /// The first seat may be served once out of turn, since the usher waits there.
    fn prove(&mut self) {
        clock!(self, clock, client);
        let client = any_constant::<Bits<2>>();
        self.client.waits.next = false;
        for i in 0..SEATS {
            let is_answered = self.clients[i].granted.val() | self.clients[i].fails.val();
            if client == i as u64 {
                self.client.waits.next = self.clients[i].asks.val() & !is_answered;
            }
        }
        self.client.chance.next =
            if self.cache.granted.val() { self.cache.leaves.val() } else { self.cache.fails.val() };
        self.client.limit.next = bits(SEATS as u64);
    }
}
