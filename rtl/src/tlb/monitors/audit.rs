//! Joins the TLB's monitors.

use scivia_hdl::prelude::*;

use super::clients::Clients;
use super::custody::Custody;
use super::grants::Grants;
use super::licence::Licence;
use super::lookups::Lookups;
use super::{EntryCopy, Phase, Standing, Wish};
use crate::bus::{RegisterAccess, RegisterReply};
use crate::pci::ports::{HostRead, HostWrite, ReadWord};
use crate::tlb::page_walker::WAITING;
use crate::tlb::ports::{Access, Claim};
use crate::tlb::records::{CLIENTS, Lookup, READERS, WRITE_PORTS, WRITERS};
use crate::tlb::write_gate::Admitted;
use crate::tlb::write_steering::UNWRITTEN;

/// The places in the cache that may hold an entry, and those that may hold a lookup.
const CACHED: usize = 5;
const STAGES: usize = 3;

#[derive(LogicBlock, Default)]
pub(in crate::tlb) struct Audit {
    pub clock: Signal<In, Domain>,
    pub wish: Signal<In, Wish>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<In, RegisterReply>,
    pub requests: [Tap<Access>; CLIENTS],
    pub reads: [Tap<HostRead>; READERS],
    pub returns: [Tap<ReadWord>; READERS],
    pub writes: Tap<HostWrite>,
    pub written: Signal<In, bool>,
    pub walks: Tap<HostRead>,
    pub entries: Tap<ReadWord>,
    /// The host finishes no read or write that it has not taken.
    pub host_is_sound: Signal<Out, bool>,
    /// From here on, what the TLB's blocks hold.
    pub standings: [Signal<In, Standing>; CLIENTS],
    pub invalidate: Signal<In, bool>,
    pub phase: Signal<In, Phase>,
    pub answered: Signal<In, Bits<CLIENTS>>,
    pub claimed: Signal<In, Claim>,
    /// The tag store chooses the page of `cached` by itself, so some choice is the wish's.
    pub chosen_page: Signal<In, Bits<20>>,
    pub cached: [Signal<In, EntryCopy>; CACHED],
    pub in_cache: [Signal<In, Lookup>; STAGES],
    pub is_walking: Signal<In, bool>,
    pub arriving_page: Signal<In, Bits<20>>,
    pub walked: Signal<In, EntryCopy>,
    pub walked_page: Signal<In, Bits<20>>,
    pub in_walker: [Signal<In, Lookup>; WAITING + 1],
    pub admitted: Tap<Admitted>,
    pub steered: [Signal<In, Bits<WRITE_PORTS>>; UNWRITTEN],
    pub steered_count: Signal<In, Bits<5>>,
    licence: Licence,
    /// The readers' ports, then the writers' one.
    host: [Grants; READERS + 1],
    /// The wish's client last asked for another access; and it had when the write gate took its write.
    asked_otherwise: Reg<bool>,
    wrote_otherwise: Reg<bool>,
    lookups: Lookups,
    custody: Custody,
    clients: Clients,
}

impl Audit {
    pub fn new() -> Self {
        Self { lookups: Lookups::new(STAGES + WAITING + 1), ..Self::default() }
    }
}

/// Tells which of the host's requests stand for the wish, and shows each monitor its part.
#[hdl]
impl Logic for Audit {
    fn update(&mut self) {
        dff_setup!(self, clock, asked_otherwise, wrote_otherwise);
        clock!(self, clock, licence, lookups, custody, clients);
        let wish = self.wish.val();
        self.licence.wish.next = wish;
        self.licence.access.next = self.access.val();
        self.licence.reply.next = self.reply.val();
        self.licence.walks.next = self.walks.fires();
        self.licence.arrives.next = self.entries.fires();
        self.licence.arriving_page.next = self.arriving_page.val();
        self.licence.word.next = self.entries.data.val();

        let page = self.licence.page.val();
        let is_chosen = page == self.chosen_page.val();
        let client: Bits<CLIENTS> =
            if is_chosen { bits::<CLIENTS>(1) << wish.client } else { 0.into() };
        let wishing: Bits<CLIENTS> = if self.asked_otherwise.q.val() { 0.into() } else { client };
        for i in 0..CLIENTS {
            if client.get_bit(i) & self.requests[i].fires() {
                self.asked_otherwise.d.next = self.requests[i].data.val() != wish.access;
            }
        }
        let writer = self.admitted.data.val().writer;
        let is_wished_writer =
            (writer.resize::<WRITERS>() & client.get_bits::<WRITERS>(READERS)).any();
        if !self.writes.valid.val() & !self.admitted.valid.val() {
            self.wrote_otherwise.d.next = self.asked_otherwise.q.val();
        }

        for i in 0..READERS {
            self.host[i].valid.next = self.reads[i].valid.val();
            self.host[i].ready.next = self.reads[i].ready.val();
            self.host[i].address.next = self.reads[i].data.val().address;
            self.host[i].bytes.next = self.reads[i].data.val().bytes;
            self.host[i].is_wished.next = wishing.get_bit(i);
            self.host[i].finishes.next = self.returns[i].fires() & self.returns[i].data.val().last;
        }
        self.host[READERS].valid.next = self.writes.valid.val();
        self.host[READERS].ready.next = self.writes.ready.val();
        self.host[READERS].address.next = self.writes.data.val().address;
        self.host[READERS].bytes.next = self.writes.data.val().bytes;
        self.host[READERS].is_wished.next = is_wished_writer & !self.wrote_otherwise.q.val();
        self.host[READERS].finishes.next = self.written.val();
        self.host_is_sound.next = true;
        for i in 0..READERS + 1 {
            self.host[i].clock.next = self.clock.val();
            self.host[i].wish.next = wish;
            self.host[i].is_licensed.next = self.licence.holds.val();
            self.clients.host[i].next = self.host[i].backlog.val();
            self.host_is_sound.next = self.host_is_sound.val() & self.host[i].is_sound.val();
        }

        self.custody.claim.next = self.licence.claim.val();
        self.custody.frame.next = wish.frame;
        self.custody.spills.next = self.licence.spills.val();
        self.custody.fresh.next = self.licence.fresh.q.val();
        self.custody.stale.next = self.licence.stale.q.val();
        self.custody.phase.next = self.phase.val();
        for i in 0..CACHED {
            let copy = self.cached[i].val();
            self.custody.copies[i].next = EntryCopy { is_held: copy.is_held & is_chosen, ..copy };
        }
        let walked = self.walked.val();
        self.custody.copies[CACHED].next =
            EntryCopy { is_held: walked.is_held & (self.walked_page.val() == page), ..walked };
        self.custody.transfers[0].next = self.clients.in_translator.val();
        self.custody.transfers[1].next = self.clients.at_host.val();
        self.custody.counted.next = self.clients.standing.val().counted;
        self.custody.watched.next = self.clients.standing.val().watched;

        self.lookups.waiting.next = self.clients.waiting.val();
        self.lookups.wishing.next = wishing;
        self.lookups.page.next = page;
        for i in 0..STAGES {
            self.lookups.places[i].next = self.in_cache[i].val();
        }
        for i in 0..WAITING + 1 {
            self.lookups.places[STAGES + i].next = self.in_walker[i].val();
        }

        self.clients.wish.next = wish;
        self.clients.client.next = client;
        self.clients.wishing.next = wishing;
        for i in 0..CLIENTS {
            self.clients.standings[i].next = self.standings[i].val();
        }
        for i in 0..UNWRITTEN {
            self.clients.steered[i].next = self.steered[i].val();
        }
        self.clients.steered_count.next = self.steered_count.val();
        self.clients.is_unsteered.next = self.admitted.valid.val();
        self.clients.unsteered.next = writer;
    }

    fn prove(&mut self) {
        let phase = self.phase.val();
        let is_busy = phase.is_early | phase.is_flushing | phase.is_marking | phase.is_draining;
        let shows_busy = self.reply.val().value.get_bit(0);
        let is_in_old_walk = self.licence.walk_is_old.q.val() & self.is_walking.val();
        let has_one_writer = writer.any() & !(writer & (writer - 1)).any();
        assert("write_has_one_writer", has_one_writer | !self.writes.valid.val());
        assert("hears_each_invalidation", self.invalidate.val() == self.licence.written.q.val());
        assert("shows_when_busy", shows_busy | !(is_busy & self.licence.polled.q.val()));
        assert("waits_for_an_old_walk", phase.is_early | !is_in_old_walk);
        if (self.answered.val() & wishing).any() {
            assert("judges_what_was_claimed", self.claimed.val() == self.licence.claim.val());
        }
        cover("grants_a_write", self.host[READERS].backlog.val().awaited.any());
        cover("ends_a_licence", past(self.licence.holds.val()) & !self.licence.holds.val());
    }
}
