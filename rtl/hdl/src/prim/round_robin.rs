//! A fair arbiter.

use crate::prelude::*;

#[derive(LogicBlock, Default)]
pub struct RoundRobin<const N: usize> {
    pub clock: Signal<In, Domain>,
    pub requests: Signal<In, Bits<N>>,
    /// The grant has been used.
    pub advance: Signal<In, bool>,
    /// One of the requests, or none if there are none.
    pub grant: Signal<Out, Bits<N>>,
    /// Those after the last one served, who go first.
    favoured: Reg<Bits<N>>,
    /// For each candidate, whether a lower one asks.
    outranked: Signal<Local, Bits<N>>,
    client: Ghost<Patience>,
    last: Ghost<Reg<Bits<N>>>,
}

/// Grants one request in the same cycle. After `advance`, all others go before that one again.
/// The grant follows the requests, so a user that needs it steady must register it.
#[hdl]
impl<const N: usize> Logic for RoundRobin<N> {
    fn update(&mut self) {
        dff_setup!(self, clock, favoured);
        let first = self.requests.val() & self.favoured.q.val();
        let candidates = if first.any() { first } else { self.requests.val() };
        // A chain of gates: a carry chain would be slower at these sizes.
        self.outranked.next = 0.into();
        for i in 1..N {
            self.outranked.next = self.outranked.val() | (candidates << i as u64);
        }
        self.grant.next = candidates & !self.outranked.val();
        if self.advance.val() {
            self.favoured.d.next = self.outranked.val();
        }
    }

    fn prove(&mut self) {
        let requests = self.requests.val();
        let grant = self.grant.val();
        assert("grants_one_request", !((grant & (grant - 1)) | (grant & !requests)).any());
        assert("grants_if_asked", grant.any() == requests.any());

        let client = bits::<N>(1) << any_constant::<Bits<8>>();
        let served = self.advance.val() & (grant & client).any();
        clock!(self, clock, client);
        self.client.waits.next = (requests & client).any() & !served;
        self.client.chance.next = self.advance.val();
        self.client.limit.next = bits(N as u64 - 1);

        dff_setup!(self, clock, last);
        let later = !((self.last.q.val() << 1) - 1);
        let waiting = if (requests & later).any() { requests & later } else { requests };
        if self.advance.val() {
            self.last.d.next = grant;
        }
        assert("alone_grants_the_next_in_order", grant == (waiting & !(waiting - 1)));
    }
}
