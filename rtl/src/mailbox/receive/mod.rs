//! The mailboxes' way in.

mod ageing;
mod porter;
mod receipts;
mod roster;
mod tray;

use scivia_hdl::prelude::*;
use scivia_spec::mailbox::status;

use self::porter::Porter;
use self::receipts::Receipts;
use self::roster::Roster;
use self::tray::MailTray;
use super::records::{Each, Letter, PageStore, Setting};
use crate::Params;
use crate::link::Beat;
use crate::transport::{CommandShape, ResponderClient};

#[derive(LogicBlock, Default)]
pub(super) struct Reception {
    pub clock: Signal<In, Domain>,
    pub setting: Signal<In, Setting>,
    pub stored: Signal<In, PageStore>,
    pub open: Signal<In, Each>,
    pub era: Signal<In, Bits<3>>,
    pub sweep: Signal<In, Bits<12>>,
    pub awake: Signal<In, bool>,
    pub lane: ResponderClient,
    /// These are as in the porter, the tray and the receipts.
    pub letters: Source<Letter>,
    pub is_refused: Signal<In, bool>,
    pub is_at_work: Signal<Out, bool>,
    pub is_whole: Signal<Out, bool>,
    pub index: Signal<In, Bits<4>>,
    pub word: Signal<Out, Bits<64>>,
    pub written: Signal<In, bool>,
    /// A delivery has no result yet, though the porter is done with it.
    pub owes_a_result: Signal<Out, bool>,
    /// A message has been put in a ring, or deferred.
    pub received: Signal<Out, bool>,
    pub deferred: Signal<Out, bool>,
    shape: CommandShape,
    porter: Porter,
    roster: Roster,
    tray: MailTray,
    receipts: Receipts,
}

impl Reception {
    pub fn new(params: &Params) -> Self {
        Self {
            porter: Porter::new(params.mailboxes),
            roster: Roster::new(params),
            ..Self::default()
        }
    }
}

/// Takes one message at a time, and answers them in order.
#[hdl]
impl Logic for Reception {
    fn update(&mut self) {
        clock!(self, clock, porter, roster, tray, receipts);
        let delivery = self.lane.delivery.data.val();
        self.shape.command.next = delivery.command;
        self.shape.extended.next = delivery.extended;
        connect!(self.lane.delivery => self.porter.deliveries);
        self.lane.room.next = self.porter.deliveries.ready.val();
        self.tray.expects.next = self.lane.delivery.fires() & self.shape.payload_words.val().any();
        connect!(self.lane.delivery_data => self.tray.payload);
        self.tray.index.next = self.index.val();
        self.word.next = self.tray.word.val();
        self.is_whole.next = self.tray.is_whole.val();

        self.porter.setting.next = self.setting.val();
        self.porter.stored.next = self.stored.val();
        self.porter.open.next = self.open.val();
        self.porter.era.next = self.era.val();
        self.porter.filling.next = self.tray.filling.val();
        self.porter.is_permitted.next = self.roster.is_permitted.val();
        self.porter.is_behind.next = self.roster.is_behind.val();
        self.porter.is_refused.next = self.is_refused.val();
        connect!(self.porter.letters => self.letters);
        self.is_at_work.next = self.porter.is_at_work.val();

        connect!(self.porter.verdicts => self.receipts.verdicts);
        let decides = self.porter.verdicts.fires();
        self.roster.setting.next = self.setting.val();
        self.roster.awake.next = self.awake.val();
        self.roster.sweep.next = self.sweep.val();
        self.roster.looks.next = self.lane.delivery.fires();
        self.roster.sought.next = delivery.source.resize::<12>();
        self.roster.label.next = self.porter.label.val();
        self.roster.notes.next = decides;
        self.roster.defers.next = self.porter.defers.val();
        self.received.next =
            decides & (self.porter.verdicts.data.val().status == status::DELIVERED);
        self.deferred.next = decides & self.porter.defers.val();

        self.receipts.written.next = self.written.val();
        connect!(self.receipts.results => self.lane.result);
        self.owes_a_result.next = !self.receipts.verdicts.ready.val();
        self.lane.result_data.valid.next = false;
        self.lane.result_data.data.next = Beat::default();
    }
}
