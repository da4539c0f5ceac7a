//! Measures out a link's turns at the exits.

use scivia_hdl::prelude::*;

use crate::fabric::below::Below;

const MOST_SENDERS: usize = 16;

#[derive(LogicBlock, Default)]
pub(super) struct Turn {
    pub clock: Signal<In, Domain>,
    /// A packet has been given an exit. Its header was on offer a cycle ago, with `source`.
    pub departs: Signal<In, bool>,
    pub source: Signal<In, Bits<16>>,
    /// Its packet belongs to the same turn as the one before.
    pub goes_on: Signal<Out, bool>,
    sender: DataReg<Bits<4>>,
    /// Packets in this census, the senders of them, and how many those are.
    packets: Reg<Bits<6>>,
    seen: Reg<Bits<16>>,
    senders: Reg<Bits<5>>,
    /// The larger of `senders` and what it came to in the last census.
    share: Reg<Bits<5>>,
    /// Packets in this turn.
    used: Reg<Bits<5>>,
    has_more: Reg<bool>,
    within_share: Below,
    outgrown: Below,
    others: Ghost<Patience>,
    counted: Ghost<Signal<Local, Bits<5>>>,
    /// The bits of `seen` that are no node's.
    _absent: u64,
    _most_used: u64,
}

impl Turn {
    pub(super) fn new(nodes: usize) -> Self {
        let senders = nodes.min(MOST_SENDERS);
        let count = || Reg::default().narrow(clog2(senders + 1));
        Self {
            seen: Reg::default().narrow(senders),
            senders: count(),
            share: count(),
            used: count(),
            _absent: (1 << MOST_SENDERS) - (1 << senders),
            _most_used: (1 << clog2(senders + 1)) - 1,
            ..Self::default()
        }
    }
}

/// Gives a link one packet in each turn for each sender among its last 64 to 128 packets, so that far
/// senders do as well as near ones. It tells senders apart by four bits of their ids.
#[hdl]
impl Logic for Turn {
    fn update(&mut self) {
        dff_setup!(self, clock, sender, packets, seen, senders, share, used, has_more);
        let sender = self.sender.q.val().index();
        let senders = self.senders.q.val();
        self.sender.d.next = self.source.val().resize::<4>();
        self.within_share.value.next = self.used.q.val().resize::<16>();
        self.within_share.limit.next = self.share.q.val().resize::<16>();
        self.has_more.d.next = self.within_share.holds.val();
        self.goes_on.next = self.has_more.q.val();
        self.outgrown.value.next = self.share.q.val().resize::<16>();
        self.outgrown.limit.next = senders.resize::<16>();
        if self.outgrown.holds.val() {
            self.share.d.next = senders;
        }
        if self.departs.val() {
            self.used.d.next = if self.has_more.q.val() { self.used.q.val() + 1 } else { 1.into() };
            self.packets.d.next = self.packets.q.val() + 1;
            if self.packets.q.val().all() {
                self.share.d.next = senders;
                self.seen.d.next = 0.into();
                self.senders.d.next = 0.into();
            } else {
                self.seen.d.next = self.seen.q.val() | (bits::<16>(1) << self.sender.q.val());
            }
            if !self.packets.q.val().all() & !(self.seen.q.val() | self._absent).get_bit(sender) {
                self.senders.d.next = senders + 1;
            }
        }
    }

    fn check(&mut self) {
        assume("packets_depart_apart", !(self.departs.val() & past(self.departs.val())));
    }

    /// Whatever the census says, a turn ends before `used` can wrap.
    fn prove(&mut self) {
        clock!(self, clock, others);
        self.others.waits.next = self.goes_on.val();
        self.others.chance.next = self.departs.val();
        self.others.limit.next = self._most_used.into();
        cover("turn_goes_on", self.goes_on.val() & self.departs.val());

        let seen = self.seen.q.val();
        let share = self.share.q.val();
        let used = self.used.q.val();
        let packets = self.packets.q.val();
        let ends_census = past(self.departs.val() & (packets == 63));
        let newcomer =
            if self.departs.val() { bits::<16>(1) << self.sender.q.val() } else { 0.into() };
        self.counted.next = 0.into();
        for i in 0..MOST_SENDERS {
            self.counted.next = self.counted.val() + seen.get_bit(i);
        }
        assert("counts_each_sender_once", senders == self.counted.val());
        assert("counts_each_packet", packets == past(packets + self.departs.val()));
        assert(
            "sees_each_sender",
            seen == if ends_census {
                0.into()
            } else {
                past((seen | newcomer) & !bits::<16>(self._absent))
            },
        );
        assert(
            "shares_by_the_larger_census",
            share == if ends_census | past(senders > share) { past(senders) } else { past(share) },
        );
        assert("goes_on_within_its_share", self.goes_on.val() == past(used < share));
        let continues = if self.goes_on.val() { used + 1 } else { 1.into() };
        assert(
            "counts_the_turn",
            used == past(if self.departs.val() { continues & self._most_used } else { used }),
        );
    }
}
