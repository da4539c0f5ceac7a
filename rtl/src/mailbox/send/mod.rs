//! The mailboxes' way out.

mod records;
mod sender;
mod sequencer;

use scivia_hdl::prelude::*;
use scivia_spec::mailbox::status;

use self::records::Offer;
use self::sender::MailSender;
use self::sequencer::Sequencer;
use super::carousel::Carousel;
use super::records::{Credit, Each, MailboxState, Number, PageStore, Setting};
use crate::transport::RequesterClient;

#[derive(LogicBlock, Default)]
pub(super) struct Dispatch {
    pub clock: Signal<In, Domain>,
    pub stored: Signal<In, PageStore>,
    pub setting: Signal<In, Setting>,
    pub beats: Signal<In, Bits<8>>,
    pub awake: Signal<In, bool>,
    pub lane: RequesterClient,
    pub open: Signal<Out, Each>,
    pub busy: Signal<Out, Each>,
    pub owing: Signal<Out, Each>,
    /// The credit of this mailbox, which then counts as written if `credited`.
    pub creditor: Signal<In, Number>,
    pub credit: Signal<Out, Credit>,
    pub credited: Signal<In, bool>,
    /// A message has been delivered, or has failed.
    pub sent: Signal<Out, bool>,
    pub failed: Signal<Out, bool>,
    states: Vec<Reg<MailboxState>>,
    sequencers: Vec<Sequencer>,
    carousel: Carousel,
    sender: MailSender,
    offering: Signal<Local, Each>,
    express: Signal<Local, Offer>,
}

impl Dispatch {
    pub fn new(mailboxes: usize) -> Self {
        Self {
            states: (0..mailboxes).map(|_| Reg::default()).collect(),
            sequencers: (0..mailboxes).map(|_| Sequencer::default()).collect(),
            carousel: Carousel::new(mailboxes),
            sender: MailSender::new(mailboxes),
            ..Self::default()
        }
    }
}

/// Takes the mailboxes in turn, so one that waits for a full peer holds up no other.
#[hdl]
impl Logic for Dispatch {
    fn update(&mut self) {
        clock!(self, clock, carousel, sender);
        let stored = self.stored.val();
        let setting = self.setting.val();
        let attempt = self.sender.attempt.val();
        let ending = self.sender.ending.val();
        self.open.next = 0.into();
        self.busy.next = 0.into();
        self.owing.next = 0.into();
        self.offering.next = 0.into();
        // The first sequencer stands in until the loop finds the chosen one.
        self.credit.next = self.sequencers[0].credit.val();
        self.express.next = self.sequencers[0].express.val();
        self.sender.offer.next = self.sequencers[0].offer.val();
        for i in 0..self.sequencers.len() {
            let state = self.states[i].q.val();
            self.states[i].clock.next = self.clock.val();
            self.states[i].d.next = if setting.state & (setting.mailbox == i as u64) {
                setting.value.resize::<2>().into()
            } else {
                state
            };
            self.sequencers[i].clock.next = self.clock.val();
            self.sequencers[i].number.next = bits(i as u64);
            self.sequencers[i].state.next = state;
            self.sequencers[i].rings.next = stored.rings & (stored.mailbox == i as u64);
            self.sequencers[i].rung_slot.next = stored.slot;
            self.sequencers[i].attempt.next = attempt;
            self.sequencers[i].ending.next = ending;
            self.sequencers[i].beats.next = self.beats.val();
            self.sequencers[i].credited.next =
                self.credited.val() & (self.creditor.val() == i as u64);

            let offer = self.sequencers[i].offer.val();
            let is_served = self.sender.busy.val() & (attempt.mailbox == i as u64);
            self.open.next = self.open.val().replace_bit(i, state == MailboxState::Open);
            self.busy.next =
                self.busy.val().replace_bit(i, self.sequencers[i].busy.val() | is_served);
            self.owing.next = self.owing.val().replace_bit(i, self.sequencers[i].owes.val());
            self.offering.next = self.offering.val().replace_bit(i, offer.valid);
            if self.creditor.val() == i as u64 {
                self.credit.next = self.sequencers[i].credit.val();
            }
            if stored.mailbox == i as u64 {
                self.express.next = self.sequencers[i].express.val();
            }
            if attempt.mailbox == i as u64 {
                self.sender.offer.next = offer;
            }
        }

        self.carousel.wanting.next = self.offering.val();
        self.carousel.served.next = self.sender.serves.val();
        self.sender.has_candidate.next = self.carousel.found.val();
        self.sender.candidate.next = self.carousel.mailbox.val();
        self.sender.stored.next = stored;
        self.sender.express.next = self.express.val();
        self.sender.awake.next = self.awake.val();
        RequesterClient::link(&mut self.lane, &mut self.sender.lane);
        let is_delivered = ending.status == status::DELIVERED;
        self.sent.next = ending.valid & is_delivered;
        self.failed.next = ending.valid & !is_delivered & !ending.deferred;
    }
}
