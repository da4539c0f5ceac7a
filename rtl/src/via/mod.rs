//! The VIA engines.
//!
//! ```text
//! control ─┐          ┌─ intake     from doorbells to descriptors in their slots
//!          ├─ ledger ─┼─ send       a packet at a time
//! target ──┘          └─ retire     Status and notices
//! ```
//!
//! `intake` and `retire` both find descriptors in the `directory`.

mod control;
mod directory;
mod intake;
mod ledger;
mod records;
mod retire;
mod send;
mod sizes;
mod target;

use scivia_hdl::prelude::*;

use self::ledger::{Account, Action, Event, FetchJob, Ledger, Number, Reply, RetireJob, SendJob};
use self::records::*;
use self::sizes::{context_table, vi_bits};
use self::{control::Control, directory::Directory, intake::Intake};
use self::{retire::Retirer, send::Sender, target::Target};
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};
use crate::notify::ports::{Broke, Completed};
use crate::pci::ports::MmioWrite;
use crate::tlb::{Access, DmaWord};
use crate::transport::{RequesterClient, ResponderClient};

#[derive(LogicBlock, Default)]
pub(crate) struct Via {
    pub clock: Signal<In, Domain>,
    pub stores: Sink<MmioWrite>,
    pub register_access: Signal<In, RegisterAccess>,
    pub register_reply: Signal<Out, RegisterReply>,

    pub descriptor_reads: Source<Access>,
    pub descriptor_words: Sink<DmaWord>,
    pub data_reads: Source<Access>,
    pub data_words: Sink<DmaWord>,
    pub status_writes: Source<Access>,
    pub status_checked: Sink<bool>,
    pub status_words: Source<Bits<64>>,
    pub status_written: Signal<In, bool>,
    pub incoming_writes: Source<Access>,
    pub incoming_checked: Sink<bool>,
    pub incoming_words: Source<Bits<64>>,
    pub incoming_written: Signal<In, bool>,

    pub requester: RequesterClient,
    pub responder: ResponderClient,
    pub completed: Source<Completed>,
    pub broke: Source<Broke>,

    /// A pulse for each of `scivia_spec::via::COUNTERS`.
    pub counted: Signal<Out, Bits<12>>,
    pub occupied: Signal<Out, Bits<8>>,
    pub target_occupied: Signal<Out, Bits<8>>,
    control: Control,
    ledger: Ledger,
    directory: Directory,
    intake: Intake,
    sender: Sender,
    target: Target,
    retirer: Retirer,
    pulses: Reg<Bits<9>>,
}

impl Via {
    pub fn new(params: &Params) -> Self {
        Self {
            control: Control::new(params),
            ledger: Ledger::new(params),
            directory: Directory::new(params),
            intake: Intake::new(params),
            sender: Sender::new(params),
            target: Target::new(params),
            ..Self::default()
        }
    }
}

/// Takes doorbells, fetches descriptors ahead of their use, moves their data and completes them.
/// No engine here waits for a peer, and no store or register access for the host.
#[hdl]
impl Logic for Via {
    fn update(&mut self) {
        dff_setup!(self, clock, pulses);
        clock!(self, clock, control, ledger, directory, intake, sender, target, retirer);
        connect!(self.target.settlements => self.ledger.events[0]);
        connect!(self.retirer.report => self.ledger.events[1]);
        connect!(self.intake.loads => self.ledger.events[2]);
        // A packet must be seen to leave before it is seen to be answered.
        connect!(self.sender.departures => self.ledger.events[3]);
        connect!(self.sender.answers => self.ledger.events[4]);
        connect!(self.control.report => self.ledger.events[5]);
        connect!(self.intake.rings => self.ledger.events[6]);
        connect!(self.sender.turns => self.ledger.events[7]);
        connect!(self.target.claims => self.ledger.events[8]);
        let reply = self.ledger.reply.val();
        let context_write = self.control.context_write.val();
        let slot_write = self.intake.slot_write.val();

        self.control.register_access.next = self.register_access.val();
        self.register_reply.next = self.control.register_reply.val();
        self.control.reply.next = reply;

        self.directory.context_write.next = context_write;
        self.directory.pointer_write.next = self.intake.pointer_write.val();
        self.directory.slot_write.next = slot_write;
        self.directory.fetches.next = self.intake.looks_up.val();
        self.directory.fetched.next = self.intake.slot.val();
        self.directory.retired.next = self.retirer.slot.val();

        self.intake.listing.next = self.directory.listing.val();
        self.intake.reply.next = reply;
        self.intake.wanted.next = self.target.wanted.val();
        connect!(self.stores => self.intake.stores);
        connect!(self.ledger.fetch_jobs => self.intake.jobs);
        connect!(self.intake.reads => self.descriptor_reads);
        connect!(self.descriptor_words => self.intake.words);

        self.sender.context_write.next = context_write;
        self.sender.slot_write.next = slot_write;
        connect!(self.ledger.send_jobs => self.sender.jobs);
        connect!(self.sender.reads => self.data_reads);
        connect!(self.data_words => self.sender.words);
        RequesterClient::link(&mut self.requester, &mut self.sender.lane);
        connect!(self.sender.landings => self.target.landings);
        connect!(self.target.owed => self.sender.owed);

        self.target.context_write.next = context_write;
        self.target.slot_write.next = slot_write;
        self.target.reply.next = reply;
        self.target.upcoming.next = self.ledger.upcoming.val();
        ResponderClient::link(&mut self.responder, &mut self.target.lane);
        connect!(self.target.writes => self.incoming_writes);
        connect!(self.incoming_checked => self.target.checked);
        connect!(self.target.words => self.incoming_words);
        self.target.written.next = self.incoming_written.val();

        self.retirer.is_passed_over.next = self.intake.looks_up.val();
        self.retirer.listing.next = self.directory.listing.val();
        self.retirer.reply.next = reply;
        connect!(self.ledger.retire_jobs => self.retirer.jobs);
        connect!(self.target.arrivals => self.retirer.arrivals);
        self.retirer.announced.next = self.target.announced.val();
        connect!(self.retirer.writes => self.status_writes);
        connect!(self.status_checked => self.retirer.checked);
        connect!(self.retirer.words => self.status_words);
        self.retirer.written.next = self.status_written.val();
        connect!(self.retirer.completed => self.completed);
        connect!(self.retirer.broke => self.broke);

        self.pulses.d.next = concat::<9>((
            self.sender.sent_inline.val(),
            self.intake.replays.val(),
            self.target.counted.val(),
            self.sender.sent.val(),
            self.retirer.errs.val(),
            self.status_written.val(),
            self.intake.reads.valid.val() & self.descriptor_reads.ready.val(),
            reply.valid & (reply.action == Action::Ring),
        ));
        self.counted.next = self.pulses.q.val().resize::<12>();
        self.target_occupied.next = self.target.occupied.val();
        self.occupied.next = concat::<6>((
            self.retirer.busy.val(),
            self.sender.answers.valid.val(),
            self.sender.framing.val(),
            self.ledger.send_jobs.valid.val(),
            self.intake.fetching.val(),
            self.intake.ringing.val(),
        ))
        .resize::<8>();
    }
}
