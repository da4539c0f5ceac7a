//! Mailboxes: short messages from any node, with no connection.
//!
//! ```text
//! stores ─ desk ─ dispatch ─ way_out ─┐
//!            ┌─ credits ─┘            ├─ transport
//! tlb ─ scribe ─── reception ─ way_in ┘
//! ```

mod carousel;
mod desk;
mod envelope;
mod lane_share;
mod metronome;
mod receive;
mod records;
mod scribe;
mod send;

use scivia_hdl::prelude::*;

use self::carousel::Carousel;
use self::desk::MailDesk;
use self::lane_share::{WayIn, WayOut};
use self::metronome::Metronome;
use self::receive::Reception;
use self::scribe::Scribe;
use self::send::Dispatch;
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};
use crate::pci::ports::MmioWrite;
use crate::tlb::Access;
use crate::transport::{RequesterClient, RequesterPort, ResponderClient, ResponderPort};

#[derive(LogicBlock, Default)]
pub(crate) struct Mailbox {
    pub clock: Signal<In, Domain>,
    pub register_access: Signal<In, RegisterAccess>,
    pub register_reply: Signal<Out, RegisterReply>,
    pub stores: Sink<MmioWrite>,

    pub writes: Source<Access>,
    pub checked: Sink<bool>,
    pub words: Source<Bits<64>>,
    pub written: Signal<In, bool>,

    pub awake: Signal<In, bool>,
    pub requester: RequesterClient,
    pub responder: ResponderClient,
    /// The datagrams' share of that lane.
    pub datagrams_out: RequesterPort,
    pub datagrams_in: ResponderPort,
    /// A pulse for each of `scivia_spec::mailbox::COUNTERS`, and a bit for each of its `QUEUES`.
    pub counted: Signal<Out, Bits<4>>,
    pub occupied: Signal<Out, Bits<8>>,
    desk: MailDesk,
    metronome: Metronome,
    dispatch: Dispatch,
    reception: Reception,
    creditors: Carousel,
    scribe: Scribe,
    way_out: WayOut,
    way_in: WayIn,
}

impl Mailbox {
    pub fn new(params: &Params) -> Self {
        Self {
            desk: MailDesk::new(params),
            dispatch: Dispatch::new(params.mailboxes),
            reception: Reception::new(params),
            creditors: Carousel::new(params.mailboxes),
            scribe: Scribe::new(params.mailboxes),
            ..Self::default()
        }
    }
}

/// A message waits in its sender's slot until the far ring has room, and never in the network. So a
/// full ring drops nothing and holds up no store, lane or other mailbox.
#[hdl]
impl Logic for Mailbox {
    fn update(&mut self) {
        clock!(self, clock, desk, metronome, dispatch, reception, creditors, scribe, way_out);
        self.desk.access.next = self.register_access.val();
        self.register_reply.next = self.desk.reply.val();
        connect!(self.stores => self.desk.stores);
        let setting = self.desk.setting.val();
        let stored = self.desk.stored.val();
        let addressee = self.reception.letters.data.val().mailbox;
        let receives = self.reception.is_at_work.val();
        self.desk.busy.next = self.dispatch.busy.val() | (receives.resize::<32>() << addressee);

        self.dispatch.setting.next = setting;
        self.dispatch.stored.next = stored;
        self.dispatch.beats.next = self.metronome.beats.val();
        self.dispatch.awake.next = self.awake.val();
        RequesterClient::join(&mut self.dispatch.lane, &mut self.way_out.mail);
        RequesterPort::link(&mut self.datagrams_out, &mut self.way_out.datagrams);
        RequesterClient::link(&mut self.requester, &mut self.way_out.lane);

        self.reception.setting.next = setting;
        self.reception.stored.next = stored;
        self.reception.open.next = self.dispatch.open.val();
        self.reception.era.next = self.metronome.era.val();
        self.reception.sweep.next = self.metronome.sweep.val();
        self.reception.awake.next = self.awake.val();
        ResponderClient::join(&mut self.reception.lane, &mut self.way_in.mail);
        ResponderPort::link(&mut self.datagrams_in, &mut self.way_in.datagrams);
        ResponderClient::link(&mut self.responder, &mut self.way_in.lane);
        self.way_in.mail_is_first.next = self.reception.owes_a_result.val();

        self.scribe.setting.next = setting;
        self.scribe.expects.next = receives;
        connect!(self.reception.letters => self.scribe.letters);
        self.reception.is_refused.next = self.scribe.is_refused.val();
        self.scribe.is_whole.next = self.reception.is_whole.val();
        self.reception.index.next = self.scribe.index.val();
        self.scribe.word.next = self.reception.word.val();
        self.reception.written.next = self.scribe.delivered.val();
        connect!(self.scribe.writes => self.writes);
        connect!(self.checked => self.scribe.checked);
        connect!(self.scribe.words => self.words);
        self.scribe.written.next = self.written.val();

        let creditor = self.creditors.mailbox.val();
        self.creditors.wanting.next = self.dispatch.owing.val();
        self.creditors.served.next = self.scribe.takes_credit.val();
        self.dispatch.creditor.next = creditor;
        self.dispatch.credited.next = self.scribe.takes_credit.val();
        self.scribe.has_credit.next = self.creditors.found.val();
        self.scribe.creditor.next = creditor;
        self.scribe.credit.next = self.dispatch.credit.val();

        self.counted.next = concat::<4>((
            self.reception.deferred.val(),
            self.reception.received.val(),
            self.dispatch.failed.val(),
            self.dispatch.sent.val(),
        ));
        self.occupied.next = concat::<5>((
            self.reception.owes_a_result.val(),
            self.scribe.busy.val(),
            !self.reception.lane.room.val(),
            self.dispatch.owing.val().any(),
            self.dispatch.busy.val().any() | stored.rings,
        ))
        .resize::<8>();
    }
}
