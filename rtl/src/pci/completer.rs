//! Serves the host's register reads and configuration requests, and refuses what is unsupported.

use scivia_hdl::prelude::*;
use scivia_spec::pci::{DOORBELL_BAR, REGISTER_BAR};

use super::ports::MmioRead;
use super::records::{Action, ConfigAccess, ConfigTarget, Inquiry, Reply};
use super::replier::ReplySource;

states! { enum Step { Idle, Claiming, Configuring, Asking, Awaiting, BehindWrites } }

#[derive(LogicBlock, Default)]
pub(super) struct Completer {
    pub clock: Signal<In, Domain>,
    /// Taken once it has been served.
    pub inquiries: Sink<Inquiry>,
    pub access: Signal<Out, ConfigAccess>,
    /// What `access` read a cycle ago, or zero.
    pub config_value: Signal<In, Bits<32>>,
    pub mmio_read: Source<MmioRead>,
    pub mmio_data: Sink<Bits<32>>,
    pub writes_wait: Signal<In, bool>,
    /// Lets no more of the node's writes in, so that a flood of them cannot starve a completion.
    pub holds_writes: Signal<Out, bool>,
    pub replies: ReplySource,
    pub refuses: Signal<Out, bool>,
    step: Reg<Step>,
    action: DataReg<Action>,
    page: DataReg<Bits<20>>,
    /// The doubleword of the page to read next.
    dword: DataReg<Bits<10>>,
    /// Another doubleword follows the one that was asked for.
    more: DataReg<bool>,
    /// The request has had a completion already.
    resumed: DataReg<bool>,
    pub has_replier: Ghost<Signal<Local, bool>>,
}

/// Serves one request at a time, in order. Reads registers a doubleword at a time, and gives a
/// completion for each aligned 128 bytes, behind the DMA writes that were accepted before its last
/// value was known.
#[hdl]
impl Logic for Completer {
    fn update(&mut self) {
        dff_setup!(self, clock, step, action, page, dword, more, resumed);
        let step = self.step.q.val();
        let inquiry = self.inquiries.data.val();
        let action = self.action.q.val();
        let dword = self.dword.q.val();
        let more = self.more.q.val();
        let address = concat::<32>((self.page.q.val(), dword, bits::<2>(0)));
        let reads_registers = action == Action::ReadRegisters;
        let configuring = step == Step::Configuring;
        let awaiting = step == Step::Awaiting;
        let ends = (step == Step::BehindWrites) & !self.writes_wait.val();
        self.inquiries.ready.next = ends & !more;
        self.mmio_read.valid.next = step == Step::Asking;
        self.mmio_read.data.next = MmioRead {
            bar: if inquiry.in_doorbells { DOORBELL_BAR.into() } else { REGISTER_BAR.into() },
            offset: address,
        };
        self.mmio_data.ready.next = true;
        self.access.next = ConfigAccess {
            target: ConfigTarget::from(address),
            read: self.replies.taken.val() & !reads_registers,
            write: configuring & (action == Action::WriteConfig),
            enables: inquiry.enables,
            data: inquiry.data,
        };
        self.holds_writes.next = step == Step::BehindWrites;
        self.refuses.next = configuring & (action == Action::Unsupported);

        let lane: Bits<2> =
            if self.resumed.q.val() { 0.into() } else { inquiry.first_byte.resize::<2>() };
        self.replies.valid.next = step == Step::Claiming;
        self.replies.reply.next = Reply {
            asker: inquiry.asker,
            unsupported: action == Action::Unsupported,
            locked: inquiry.locked,
            has_data: reads_registers | (action == Action::ReadConfig),
            first_byte: if inquiry.is_read { concat::<12>((dword, lane)) } else { 0.into() },
            last_byte: inquiry.last_byte,
        };
        let register: Bits<32> = if awaiting { self.mmio_data.data.val() } else { 0.into() };
        self.replies.gives.next = configuring | (awaiting & self.mmio_data.valid.val());
        self.replies.dword.next = register | self.config_value.val();
        self.replies.fails.next = false;
        self.replies.ends.next = ends;

        match step {
            Step::Idle => {
                self.action.d.next = inquiry.action;
                self.page.d.next = inquiry.page;
                self.dword.d.next = inquiry.first_byte.get_bits::<10>(2);
                self.more.d.next = false;
                self.resumed.d.next = false;
                if self.inquiries.valid.val() {
                    self.step.d.next = Step::Claiming;
                }
            }
            Step::Claiming => {
                if self.replies.taken.val() {
                    self.resumed.d.next = true;
                    self.step.d.next =
                        if reads_registers { Step::Asking } else { Step::Configuring };
                }
            }
            Step::Configuring => self.step.d.next = Step::BehindWrites,
            Step::Asking => {
                self.more.d.next = dword != inquiry.last_byte.get_bits::<10>(2);
                if self.mmio_read.ready.val() {
                    self.step.d.next = Step::Awaiting;
                }
            }
            Step::Awaiting => {
                if self.mmio_data.valid.val() {
                    let continues = more & !dword.resize::<5>().all();
                    self.dword.d.next = dword + 1;
                    self.step.d.next = if continues { Step::Asking } else { Step::BehindWrites };
                }
            }
            Step::BehindWrites => {
                if ends {
                    self.step.d.next = if more { Step::Claiming } else { Step::Idle };
                }
            }
        }
    }

    fn prove(&mut self) {
        let has_replier =
            matches!(step, Step::Configuring | Step::Asking | Step::Awaiting | Step::BehindWrites);
        self.has_replier.next = has_replier;
        assert("has_a_step", has_replier | matches!(step, Step::Idle | Step::Claiming));
        assert("is_served_only_when_it_asks", self.replies.valid.val() | !self.replies.taken.val());
    }
}
