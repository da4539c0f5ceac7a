//! Measures out a link's turns at the exits.

use scivia_hdl::prelude::*;

#[derive(LogicBlock, Default)]
pub(super) struct Turn {
    pub clock: Signal<In, Domain>,
    /// A header waits, with this source.
    pub waiting: Signal<In, bool>,
    pub source: Signal<In, Bits<16>>,
    /// Its packet belongs to the same turn as the one before.
    pub goes_on: Signal<Out, bool>,
    was_waiting: Reg<bool>,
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
}

/// Gives a link one packet in each turn for each sender among its last 64 to 128 packets, so that far
/// senders do as well as near ones. It tells senders apart by four bits of their ids.
#[hdl]
impl Logic for Turn {
    fn update(&mut self) {
        dff_setup!(self, clock, was_waiting, sender, packets, seen, senders, share, used, has_more);
        let sender = self.sender.q.val().index();
        let senders = self.senders.q.val();
        self.was_waiting.d.next = self.waiting.val();
        self.sender.d.next = self.source.val().resize::<4>();
        self.has_more.d.next = self.used.q.val() < self.share.q.val();
        self.goes_on.next = self.has_more.q.val();
        if senders > self.share.q.val() {
            self.share.d.next = senders;
        }
        if self.was_waiting.q.val() & !self.waiting.val() {
            self.used.d.next = if self.has_more.q.val() { self.used.q.val() + 1 } else { 1.into() };
            self.packets.d.next = self.packets.q.val() + 1;
            if self.packets.q.val().all() {
                self.share.d.next = senders;
                self.seen.d.next = 0.into();
                self.senders.d.next = 0.into();
            } else if !self.seen.q.val().get_bit(sender) {
                self.seen.d.next = self.seen.q.val().replace_bit(sender, true);
                self.senders.d.next = senders + 1;
            }
        }
    }
}
