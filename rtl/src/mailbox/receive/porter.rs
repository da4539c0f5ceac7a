//! Decides what becomes of each message that arrives.

use scivia_hdl::prelude::*;
use scivia_spec::mailbox::status;
use scivia_spec::registers;

use super::ageing::{Ageing, Waiters};
use crate::mailbox::envelope::Envelope;
use crate::mailbox::records::{Each, Heading, Label, Letter, PageStore, Setting};
use crate::transport::{Delivery, DeliveryResult};

states! { enum Step { Idle, Comparing, Judging, Delivering, Closing } }

record! {
    struct Door: Bits<32> = registers::mailbox_door { size: Bits<4>, anyone: bool, key: Bits<24> }

    struct Tally { entered: Bits<16>, waiters: Waiters }

    /// What the tables say of a message.
    struct Findings {
        is_sound: bool,
        is_welcome: bool,
        is_behind: bool,
        has_room: bool,
        /// Over half of the ring is free.
        has_plenty: bool,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct Porter {
    pub clock: Signal<In, Domain>,
    pub setting: Signal<In, Setting>,
    pub stored: Signal<In, PageStore>,
    pub open: Signal<In, Each>,
    pub era: Signal<In, Bits<3>>,
    pub deliveries: Sink<Delivery>,
    /// The tray has yet to take all of the payload.
    pub filling: Signal<In, bool>,
    /// For the roster.
    pub label: Signal<Out, Label>,
    pub is_permitted: Signal<In, bool>,
    pub is_behind: Signal<In, bool>,
    /// Taken once it has been written, or `is_refused`. Its mailbox shows from a cycle before.
    pub letters: Source<Letter>,
    pub is_refused: Signal<In, bool>,
    pub verdicts: Source<DeliveryResult>,
    /// That verdict asks for the message again.
    pub defers: Signal<Out, bool>,
    /// It holds a message for the label's mailbox, which was open.
    pub is_at_work: Signal<Out, bool>,
    step: Reg<Step>,
    delivery: DataReg<Delivery>,
    was_open: DataReg<bool>,
    door: DataReg<Door>,
    tally: DataReg<Tally>,
    taken: DataReg<Bits<16>>,
    findings: DataReg<Findings>,
    cell: DataReg<Bits<12>>,
    words: DataReg<Bits<4>>,
    status: DataReg<Bits<3>>,
    doors: LutRam<Door, 5>,
    tallies: LutRam<Tally, 5>,
    takings: LutRam<Bits<16>, 5>,
    envelope: Envelope,
    ageing: Ageing,
}

impl Porter {
    pub fn new(mailboxes: usize) -> Self {
        let rows = mailboxes.next_power_of_two();
        Self {
            doors: LutRam::new(rows),
            tallies: LutRam::new(rows),
            takings: LutRam::new(rows),
            ..Self::default()
        }
    }
}

/// Gives a message the next cell of its ring, or defers it, or refuses it; it never waits for the
/// ring's owner. While senders wait, only those with the turn get a cell, unless there are plenty.
#[hdl]
impl Logic for Porter {
    fn update(&mut self) {
        dff_setup!(self, clock, step, delivery, was_open, door, tally, taken, findings);
        dff_setup!(self, clock, cell, words, status);
        clock!(self, clock, doors, tallies, takings, ageing);
        let step = self.step.q.val();
        let setting = self.setting.val();
        let stored = self.stored.val();
        let sought = Label::from(self.deliveries.data.val().offset).to;
        self.doors.read_address.next = sought;
        self.doors.write_enable.next = setting.door;
        self.doors.write_address.next = setting.mailbox;
        self.doors.write_data.next = setting.value.into();
        self.takings.read_address.next = sought;
        self.takings.write_enable.next = stored.frees;
        self.takings.write_address.next = stored.mailbox;
        self.takings.write_data.next = stored.data.resize::<16>();
        self.tallies.read_address.next = sought;

        let delivery = self.delivery.q.val();
        let label = Label::from(delivery.offset);
        let door = self.door.q.val();
        let tally = self.tally.q.val();
        let findings = self.findings.q.val();
        let status = self.status.q.val();
        self.envelope.bytes.next = label.bytes;
        self.ageing.era.next = self.era.val();
        self.ageing.looks.next = step == Step::Comparing;
        self.ageing.waiters.next = tally.waiters;
        self.ageing.waits.next = label.waits;
        self.ageing.group.next = label.group;
        let may_enter = findings.has_plenty | (findings.has_room & self.ageing.has_turn.val());
        let enters = findings.is_sound & findings.is_welcome & !findings.is_behind & may_enter;
        // Emptying a ring takes the table's write port for its cycle.
        let closes = (step == Step::Closing) & !self.filling.val() & !setting.ring;
        match step {
            Step::Idle => {
                self.delivery.d.next = self.deliveries.data.val();
                self.was_open.d.next = self.open.val().get_bit(sought.index());
                self.door.d.next = self.doors.read_data.val();
                self.tally.d.next = self.tallies.read_data.val();
                self.taken.d.next = self.takings.read_data.val();
                if self.deliveries.valid.val() {
                    self.step.d.next = Step::Comparing;
                }
            }
            Step::Comparing => {
                let packaging = self.envelope.packaging.val();
                let laps = !bits::<16>(0) << door.size;
                let unread = tally.entered - self.taken.q.val();
                self.findings.d.next = Findings {
                    is_sound: packaging.fits
                        & (delivery.command == packaging.command)
                        & (delivery.extended == packaging.extended),
                    is_welcome: self.was_open.q.val()
                        & (label.key == door.key)
                        & (door.anyone | self.is_permitted.val()),
                    is_behind: self.is_behind.val(),
                    has_room: !(unread & laps).any(),
                    has_plenty: !(unread & (laps | (laps >> 1))).any(),
                };
                self.cell.d.next = (tally.entered & !laps).resize::<12>();
                self.words.d.next = packaging.words;
                self.step.d.next = Step::Judging;
            }
            Step::Judging => {
                self.status.d.next = if !findings.is_sound {
                    status::UNSUPPORTED.into()
                } else if !findings.is_welcome {
                    status::REFUSED.into()
                } else if label.leads {
                    self.ageing.given.val().resize::<3>() | status::FULL
                } else {
                    status::AGAIN.into()
                };
                self.step.d.next = if enters { Step::Delivering } else { Step::Closing };
            }
            Step::Delivering => {
                let is_refused = self.is_refused.val();
                self.status.d.next =
                    if is_refused { status::RING_REFUSED.into() } else { status::DELIVERED.into() };
                if self.letters.ready.val() {
                    self.step.d.next = Step::Closing;
                }
            }
            Step::Closing => {
                if closes & self.verdicts.ready.val() {
                    self.step.d.next = Step::Idle;
                }
            }
        }

        let is_delivered = status == status::DELIVERED;
        let is_full = status >> 1 == status::FULL >> 1;
        self.tallies.write_enable.next = setting.ring | (closes & (is_delivered | is_full));
        self.tallies.write_address.next = if setting.ring { setting.mailbox } else { label.to };
        self.tallies.write_data.next = if setting.ring {
            Tally::default()
        } else if is_delivered {
            Tally { entered: tally.entered + 1, waiters: self.ageing.served.val() }
        } else {
            Tally { waiters: self.ageing.deferred.val(), ..tally }
        };

        self.deliveries.ready.next = step == Step::Idle;
        self.label.next = label;
        self.letters.valid.next = ((step == Step::Judging) & enters) | (step == Step::Delivering);
        self.letters.data.next = Letter {
            mailbox: label.to,
            cell: self.cell.q.val(),
            words: self.words.q.val(),
            heading: Heading {
                valid: true,
                number: tally.entered,
                mailbox: label.from,
                node: delivery.source,
                bytes: label.bytes,
            },
        };
        self.verdicts.valid.next = closes;
        self.verdicts.data.next = DeliveryResult { ticket: delivery.ticket, status };
        self.defers.next = is_full | (status == status::AGAIN);
        self.is_at_work.next = (step != Step::Idle) & self.was_open.q.val();
    }

    fn check(&mut self) {
        if self.verdicts.fires() {
            cover("mailbox_delivers", is_delivered);
            cover("mailbox_is_full", is_full & !findings.has_room);
            cover("mailbox_keeps_a_cell_for_the_older", is_full & findings.has_room);
            cover("mailbox_defers_a_follower", (status == status::AGAIN) & findings.is_behind);
            cover("error_mailbox_refused", status == status::REFUSED);
            cover("error_mailbox_ring_refused", status == status::RING_REFUSED);
            cover("error_mailbox_unsupported", status == status::UNSUPPORTED);
        }
    }

    fn prove(&mut self) {
        if self.letters.valid.val() & past(step == Step::Comparing) {
            let letter = self.letters.data.val();
            let cells = bits::<16>(1) << door.size;
            let may_send = door.anyone | past(self.is_permitted.val());
            assert(
                "admits_only_the_welcome",
                self.was_open.q.val() & (label.key == door.key) & may_send,
            );
            assert("lets_nobody_overtake", !past(self.is_behind.val()));
            assert("overwrites_nothing", letter.heading.number - self.taken.q.val() < cells);
            assert("stays_in_the_ring", letter.cell.resize::<16>() < cells);
            let bytes = concat::<7>((letter.words, bits::<3>(0)));
            assert("stays_in_the_cell", (bytes <= 96) & (bytes - label.bytes < 8));
            cover("admits", true);
        }
    }
}
