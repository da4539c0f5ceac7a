//! Keeps one mailbox's messages in order, until each has ended.

use scivia_hdl::prelude::*;

use super::records::{Attempt, Ending, Offer};
use crate::mailbox::records::{Credit, MailboxState, Number};

const SLOTS: usize = scivia_spec::mailbox::SLOTS as usize;

#[derive(LogicBlock, Default)]
pub(super) struct Sequencer {
    pub clock: Signal<In, Domain>,
    /// Steady.
    pub number: Signal<In, Number>,
    pub state: Signal<In, MailboxState>,
    /// The owner has stored the bell of this slot.
    pub rings: Signal<In, bool>,
    pub rung_slot: Signal<In, Bits<2>>,
    /// That message may leave at once, and will be on `offer` from the next cycle if it does not.
    pub express: Signal<Out, Offer>,
    pub offer: Signal<Out, Offer>,
    pub attempt: Signal<In, Attempt>,
    pub ending: Signal<In, Ending>,
    pub beats: Signal<In, Bits<8>>,
    pub credit: Signal<Out, Credit>,
    /// The owner has yet to be shown that.
    pub owes: Signal<Out, bool>,
    pub credited: Signal<In, bool>,
    pub busy: Signal<Out, bool>,
    /// Counts of the messages that have been rung, that have left once, and that have ended.
    rung: Reg<Bits<3>>,
    left: Reg<Bits<3>>,
    ended: Reg<Bits<3>>,
    /// For each slot: its packet is on the way; it has been deferred, and not yet got through.
    flying: Reg<Bits<SLOTS>>,
    deferred: Reg<Bits<SLOTS>>,
    statuses: [Reg<Bits<4>>; SLOTS],
    /// How often the oldest message has found its ring full, and the group that it was given.
    tries: Reg<Bits<4>>,
    group: Reg<bool>,
    resting: Reg<bool>,
    /// The transport has had no room since the last beat.
    rebuffed: Reg<bool>,
    owing: Reg<bool>,
}

/// Messages follow each other without waiting, and a node that defers one defers those behind it.
/// From then on only the oldest is sent, until all that were deferred have got through. So none
/// can overtake another on its way to one node.
#[hdl]
impl Logic for Sequencer {
    fn update(&mut self) {
        dff_setup!(self, clock, rung, left, ended, flying, deferred, tries, group);
        dff_setup!(self, clock, resting, rebuffed, owing);
        let rung = self.rung.q.val();
        let left = self.left.q.val();
        let ended = self.ended.q.val();
        let flying = self.flying.q.val();
        let deferred = self.deferred.q.val();
        let tries = self.tries.q.val();
        let oldest = ended.resize::<2>();
        let is_open = self.state.val() == MailboxState::Open;

        let has_room = (rung ^ ended) != SLOTS as u64;
        let takes =
            self.rings.val() & is_open & has_room & (self.rung_slot.val() == rung.resize::<2>());
        if takes {
            self.rung.d.next = rung + 1;
        }
        self.express.next = Offer {
            valid: takes & (left == rung) & !deferred.any(),
            slot: self.rung_slot.val(),
            leads: rung == ended,
            ..Offer::default()
        };
        let may_retry = (deferred & !flying).get_bit(oldest.index()) & !self.resting.q.val();
        self.offer.next = Offer {
            valid: !self.rebuffed.q.val() & if deferred.any() { may_retry } else { left != rung },
            slot: if deferred.any() { oldest } else { left.resize::<2>() },
            leads: deferred.any() | (left == ended),
            waits: deferred.any() & tries.any(),
            group: self.group.q.val(),
        };

        let attempt = self.attempt.val();
        let ending = self.ending.val();
        let is_tried = attempt.mailbox == self.number.val();
        let departs = attempt.departs & is_tried;
        let ends = ending.valid & (ending.mailbox == self.number.val());
        let departing = departs.resize::<SLOTS>() << attempt.slot;
        let landing = ends.resize::<SLOTS>() << ending.slot;
        self.flying.d.next = (flying | departing) & !landing;
        self.deferred.d.next =
            if ending.deferred { deferred | landing } else { deferred & !landing };
        if (departing & !deferred).any() {
            self.left.d.next = left + 1;
        }
        for i in 0..SLOTS {
            self.statuses[i].clock.next = self.clock.val();
            self.statuses[i].d.next =
                if landing.get_bit(i) { ending.status } else { self.statuses[i].q.val() };
        }

        let beats = self.beats.val();
        self.rebuffed.d.next =
            (attempt.rebuffed & is_tried) | (self.rebuffed.q.val() & !ends & !beats.get_bit(0));
        if beats.get_bit(tries.get_bits::<3>(1).index()) {
            self.resting.d.next = false;
        }
        let retires = (ended != left) & !(flying | deferred).get_bit(oldest.index());
        if retires {
            self.ended.d.next = ended + 1;
            self.tries.d.next = 0.into();
        } else if ends & ending.full {
            self.tries.d.next = tries + !tries.all();
            self.group.d.next = ending.status.get_bit(0);
            self.resting.d.next = true;
        }
        self.owing.d.next = is_open & (retires | (self.owing.q.val() & !self.credited.val()));
        if self.state.val() == MailboxState::Off {
            self.rung.d.next = 0.into();
            self.left.d.next = 0.into();
            self.ended.d.next = 0.into();
            self.deferred.d.next = 0.into();
            self.tries.d.next = 0.into();
        }

        self.credit.next = Credit {
            statuses: concat::<16>((
                self.statuses[3].q.val(),
                self.statuses[2].q.val(),
                self.statuses[1].q.val(),
                self.statuses[0].q.val(),
            )),
            ended,
        };
        self.owes.next = self.owing.q.val();
        self.busy.next = (rung != ended) | flying.any();
    }

    fn check(&mut self) {
        cover("mailbox_has_four_on_the_way", flying.all());
        cover("mailbox_retries_a_follower", departs & !tries.any() & (departing & deferred).any());
        cover("mailbox_waits_longer", tries > 3);
        cover("mailbox_drains", retires & !is_open);
    }

    fn prove(&mut self) {
        let offer = self.offer.val();
        let is_off = self.state.val() == MailboxState::Off;
        if offer.valid & deferred.any() {
            assert("retries_only_the_oldest", (offer.slot == oldest) & offer.leads);
            assert("retries_once", !flying.get_bit(oldest.index()));
            cover("retries", true);
        } else if offer.valid {
            assert("offers_only_what_was_rung", (left != rung) & (offer.leads == (left == ended)));
        }
        if past(!is_off) {
            let is_over = past(!(flying | deferred).get_bit(oldest.index()) & (ended != left));
            assert("frees_a_slot_just_when_it_is_over", ended == past(ended) + is_over);
            assert("owes_each_credit", !(is_over & past(is_open)) | self.owes.val());
            assert("takes_only_the_next_bell", rung == past(rung + takes));
            if past(ends & ending.full & ending.deferred & !retires) {
                assert("rests_when_full", !offer.valid & offer.waits);
                assert("keeps_its_group", offer.group == past(ending.status.get_bit(0)));
            }
        }
        assert("owes_nothing_once_closed", past(is_open) | !self.owes.val());
    }
}
