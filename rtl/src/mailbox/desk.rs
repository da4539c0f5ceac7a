//! Decodes the driver's registers and the owners' pages.

use scivia_hdl::prelude::*;
use scivia_spec::mailbox::{CELL_BYTES, LAST_WORD, TAKEN, first_page};
use scivia_spec::{pci, registers};

use super::records::{Each, Number, PageStore, Setting};
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};
use crate::pci::ports::MmioWrite;

record! {
    struct Selection: Bits<32> = registers::mailbox_select { node: Bits<16>, mailbox: Bits<5> }
}

#[derive(LogicBlock, Default)]
pub(super) struct MailDesk {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub setting: Signal<Out, Setting>,
    pub busy: Signal<In, Each>,
    pub stores: Sink<MmioWrite>,
    pub stored: Signal<Out, PageStore>,
    mailbox: Reg<Number>,
    node: Reg<Bits<12>>,
    has_mailbox: Reg<bool>,
    has_node: Reg<bool>,
    /// A bit for each register that has just been written, as in `Setting`.
    written: Reg<Bits<5>>,
    is_busy: Reg<bool>,
    value: DataReg<Bits<6>>,
    /// Likewise for what the last store was.
    kinds: Reg<Bits<3>>,
    store: DataReg<PageStore>,
    _mailboxes: u64,
    _numbers: u64,
    _nodes: u64,
    _first_page: u64,
}

impl MailDesk {
    pub fn new(params: &Params) -> Self {
        Self {
            mailbox: Reg::default().narrow(clog2(params.mailboxes)),
            node: Reg::default().narrow(clog2(params.nodes)),
            _mailboxes: params.mailboxes as u64,
            _numbers: params.mailboxes.next_power_of_two() as u64 - 1,
            _nodes: params.nodes as u64,
            _first_page: first_page(params.contexts, params.mailboxes),
            ..Self::default()
        }
    }
}

/// Passes on each register write and each store a cycle later, and never holds one up. In a slot,
/// only a store of a whole word counts.
#[hdl]
impl Logic for MailDesk {
    fn update(&mut self) {
        dff_setup!(self, clock, mailbox, node, has_mailbox, has_node, written, is_busy, value);
        dff_setup!(self, clock, kinds, store);
        let access = self.access.val();
        let selection = Selection::from(access.value);
        let mailbox = self.mailbox.q.val();
        if access.writes & (access.offset == registers::MAILBOX_SELECT) {
            self.mailbox.d.next = selection.mailbox;
            self.node.d.next = selection.node.resize::<12>();
            self.has_mailbox.d.next = selection.mailbox.resize::<6>() < self._mailboxes;
            self.has_node.d.next = selection.node < self._nodes;
        }
        let sets = access.writes & self.has_mailbox.q.val();
        self.written.d.next = concat::<5>((
            sets & (access.offset == registers::MAILBOX_RING),
            sets & (access.offset == registers::MAILBOX_TAG),
            sets & (access.offset == registers::MAILBOX_DOOR),
            sets & (access.offset == registers::MAILBOX_STATE),
            access.writes & self.has_node.q.val() & (access.offset == registers::MAILBOX_PERMITS),
        ));
        let written = self.written.q.val();
        self.setting.next = Setting {
            ring: written.get_bit(4),
            tag: written.get_bit(3),
            door: written.get_bit(2),
            state: written.get_bit(1),
            permits: written.get_bit(0),
            mailbox,
            node: self.node.q.val(),
            value: access.value,
        };
        self.is_busy.d.next = self.has_mailbox.q.val() & self.busy.val().get_bit(mailbox.index());
        self.value.d.next = match access.offset.to_u64() {
            registers::MAILBOXES => self._mailboxes.into(),
            registers::MAILBOX_STATUS => self.is_busy.q.val().resize::<6>(),
            _ => 0.into(),
        };
        self.reply.next = RegisterReply { busy: false, value: self.value.q.val().resize::<32>() };

        let store = self.stores.data.val();
        let number = store.offset.get_bits::<20>(12) ^ self._first_page;
        let within = store.offset.resize::<12>();
        let exists = !(number >> 5).any() & (number.resize::<5>().resize::<6>() < self._mailboxes);
        let is_own = self.stores.valid.val() & (store.bar == pci::DOORBELL_BAR) & exists;
        let fills =
            is_own & !(within & (!(TAKEN - 1) % pci::PAGE_BYTES)).any() & store.enables.all();
        let rings = fills & ((within & (CELL_BYTES - 1)) == LAST_WORD);
        let frees = is_own & (within == TAKEN) & store.enables.resize::<4>().all();
        self.stores.ready.next = true;
        self.kinds.d.next = concat::<3>((fills, rings, frees));
        self.store.d.next = PageStore {
            mailbox: number.resize::<5>() & self._numbers,
            slot: within.get_bits::<2>(7),
            index: within.get_bits::<4>(3),
            data: store.data,
            ..PageStore::default()
        };
        let kinds = self.kinds.q.val();
        self.stored.next = PageStore {
            fills: kinds.get_bit(2),
            rings: kinds.get_bit(1),
            frees: kinds.get_bit(0),
            ..self.store.q.val()
        };
    }

    fn prove(&mut self) {
        let stored = self.stored.val();
        let page = (stored.mailbox.resize::<32>() + self._first_page) << 12;
        let word = concat::<9>((stored.slot, stored.index, bits::<3>(0))).resize::<32>();
        if stored.fills | stored.rings | stored.frees {
            let place = if stored.frees { page | TAKEN } else { page | word };
            let is_its_place = past(self.stores.valid.val() & (store.bar == pci::DOORBELL_BAR))
                & ((past(store.offset) & !bits::<32>(7)) == place);
            assert("heeds_only_the_owners_page", is_its_place);
            assert("names_a_mailbox", stored.mailbox.resize::<6>() < self._mailboxes);
            assert("passes_the_word", stored.data == past(store.data));
            assert("fills_only_whole_words", stored.frees | past(store.enables.all()));
            assert("rings_only_at_a_bell", !stored.rings | (stored.fills & stored.index.all()));
            cover("rings", stored.rings);
        }
    }
}
