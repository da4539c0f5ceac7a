//! Shares the cache's one port.

use scivia_hdl::prelude::*;

use super::ports::Claim;
use super::records::{CLIENTS, Lookup, Purpose};
use super::turns::Turns;

/// The clients, and then the walker.
const ASKERS: usize = CLIENTS + 1;

#[derive(LogicBlock, Default)]
pub(super) struct LookupArbiter {
    pub clock: Signal<In, Domain>,
    /// The page that each client wants checked.
    pub clients: [Sink<Bits<20>>; CLIENTS],
    pub walker: Sink<Lookup>,
    /// The clients that will ask in the next cycle.
    pub expected: Signal<In, Bits<CLIENTS>>,
    pub chosen: Source<Lookup>,
    pub claims: [Signal<In, Claim>; CLIENTS],
    /// One-hot: whose of them `claim` is.
    pub claimant: Signal<In, Bits<CLIENTS>>,
    pub claim: Signal<Out, Claim>,
    turns: Turns<ASKERS>,
    asking: Signal<Local, Bits<ASKERS>>,
    page: Signal<Local, Bits<20>>,
    client: Ghost<Patience>,
}

/// Passes on one lookup a cycle, taking turns. A claim stays with its client until the cache asks
/// for it, so neither the cache nor the walker carries one.
#[hdl]
impl Logic for LookupArbiter {
    fn update(&mut self) {
        clock!(self, clock, turns);
        let turn = self.turns.turn.val();
        let walked = self.walker.data.val();
        let walks = turn.get_bit(CLIENTS);
        self.walker.ready.next = walks & self.chosen.ready.val();
        self.asking.next = concat::<ASKERS>((self.walker.valid.val(), bits::<CLIENTS>(0)));
        self.page.next = if walks { walked.page } else { 0.into() };
        for i in 0..CLIENTS {
            self.asking.next = self.asking.val().replace_bit(i, self.clients[i].valid.val());
            self.clients[i].ready.next = turn.get_bit(i) & self.chosen.ready.val();
            // As only one has the turn, an OR serves, and takes fewer LUTs than a priority.
            let offer = if turn.get_bit(i) { self.clients[i].data.val() } else { bits::<20>(0) };
            self.page.next = self.page.val() | offer;
        }
        let page = self.page.val();
        self.chosen.data.next = if walks {
            Lookup { page, ..walked }
        } else {
            Lookup { purpose: Purpose::Check, page, client: turn.resize::<CLIENTS>() }
        };
        self.chosen.valid.next = (self.asking.val() & turn).any();
        let passed = if self.chosen.ready.val() { turn } else { 0.into() };
        self.turns.wanting.next =
            (self.asking.val() & !passed) | self.expected.val().resize::<ASKERS>();
        self.turns.served.next = self.chosen.ready.val();

        self.claim.next = Claim::default();
        for i in 0..CLIENTS {
            let claim = if self.claimant.val().get_bit(i) {
                self.claims[i].val()
            } else {
                Claim::default()
            };
            self.claim.next = Claim {
                key: self.claim.val().key | claim.key,
                tag: self.claim.val().tag | claim.tag,
                read: self.claim.val().read | claim.read,
                write: self.claim.val().write | claim.write,
                remote: self.claim.val().remote | claim.remote,
            };
        }
    }

    fn prove(&mut self) {
        clock!(self, clock, client);
        let client = any_constant::<Bits<3>>();
        self.client.waits.next = self.walker.valid.val() & !self.walker.ready.val();
        for i in 0..CLIENTS {
            if client == i as u64 {
                self.client.waits.next = self.clients[i].valid.val() & !self.clients[i].ready.val();
            }
        }
        self.client.chance.next = self.chosen.ready.val();
        self.client.limit.next = bits(ASKERS as u64 - 1);
    }
}
