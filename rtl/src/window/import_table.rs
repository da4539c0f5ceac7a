//! The import table, and the registers that a driver fills it by.

use scivia_hdl::prelude::*;
use scivia_spec::registers;

use super::records::{Entry, ImportId, SlotOffset, import_bits, slot_bits, slots};
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};

record! {
    struct ImportLayout: Bits<32> = registers::import_layout { slot_bits: Bits<5>, count: ImportId }

    struct ImportPeer: Bits<32> = registers::import_peer { node: Bits<12>, offset_high: Bits<16> }

    struct ImportMap: Bits<32> = registers::import_map { mapped: bool, import: ImportId }
}

#[derive(LogicBlock, Default)]
pub(super) struct ImportTable {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    /// A lookup in this cycle would give rubbish.
    pub changing: Signal<Out, bool>,
    pub looks_up: Signal<In, bool>,
    pub import: Signal<In, ImportId>,
    /// From the cycle after a lookup, until the next. Straight from a block RAM.
    pub entry: Signal<Out, Entry>,
    pub drain_wanted: Signal<Out, bool>,
    pub drain_starts: Signal<In, bool>,
    pub draining: Signal<In, bool>,
    entries: Ram<Entry, 9>,
    offset_low: Reg<Bits<32>>,
    peer: Reg<ImportPeer>,
    last: Reg<SlotOffset>,
    mapped: Reg<bool>,
    row: Reg<ImportId>,
    writing: Reg<bool>,
    sweeping: Reg<bool>,
    wants_drain: Reg<bool>,
    value: DataReg<Bits<32>>,
    _imports: u64,
    _slot_bits: u64,
    _last_slot: u64,
}

impl ImportTable {
    pub fn new(params: &Params) -> Self {
        Self {
            entries: Ram::new(slots(params)),
            last: Reg::default().narrow(slot_bits(params)),
            row: Reg::default().narrow(import_bits(params)),
            writing: Reg::new(true),
            sweeping: Reg::new(true),
            _imports: params.imports as u64,
            _slot_bits: slot_bits(params) as u64,
            _last_slot: slots(params) as u64 - 1,
            ..Self::default()
        }
    }
}

/// After reset it unmaps every import, one a cycle. No register may be written until it has.
#[hdl]
impl Logic for ImportTable {
    fn update(&mut self) {
        dff_setup!(self, clock, offset_low, peer, last, mapped, row, writing, sweeping);
        dff_setup!(self, clock, wants_drain, value);
        clock!(self, clock, entries);
        let access = self.access.val();
        let sweeps_on = self.sweeping.q.val() & (self.row.q.val() != self._last_slot);
        self.sweeping.d.next = sweeps_on;
        self.writing.d.next =
            sweeps_on | (access.writes & (access.offset == registers::IMPORT_MAP));
        if self.sweeping.q.val() {
            self.row.d.next = self.row.q.val() + 1;
        } else {
            self.row.d.next = ImportMap::from(access.value).import;
            self.mapped.d.next = ImportMap::from(access.value).mapped;
        }
        if self.drain_starts.val() {
            self.wants_drain.d.next = false;
        }
        if access.writes {
            match access.offset.to_u64() {
                registers::IMPORT_OFFSET => self.offset_low.d.next = access.value,
                registers::IMPORT_PEER => self.peer.d.next = access.value.into(),
                registers::IMPORT_LAST => self.last.d.next = access.value.resize::<28>(),
                registers::IMPORT_DRAIN => self.wants_drain.d.next = true,
                _ => {}
            }
        }
        let layout =
            ImportLayout { slot_bits: self._slot_bits.into(), count: self._imports.into() };
        let is_draining = self.wants_drain.q.val() | self.draining.val();
        self.value.d.next = match access.offset.to_u64() {
            registers::IMPORT_LAYOUT => Bits::<32>::from(layout),
            registers::IMPORT_DRAIN => is_draining.resize::<32>(),
            _ => 0.into(),
        };
        self.reply.next = RegisterReply { busy: false, value: self.value.q.val() };
        self.drain_wanted.next = self.wants_drain.q.val();

        self.changing.next = self.writing.q.val();
        self.entries.write_enable.next = self.writing.q.val();
        self.entries.write_address.next = self.row.q.val();
        self.entries.write_data.next = Entry {
            mapped: self.mapped.q.val(),
            node: self.peer.q.val().node,
            offset: concat::<48>((self.peer.q.val().offset_high, self.offset_low.q.val())),
            last: self.last.q.val(),
        };
        self.entries.read_enable.next = self.looks_up.val();
        self.entries.read_address.next = self.import.val();
        self.entry.next = self.entries.read_data.val();
    }

    fn prove(&mut self) {
        let operands = Entry { mapped: false, ..self.entries.write_data.val() };
        let sets = matches!(
            access.offset.to_u64(),
            registers::IMPORT_OFFSET | registers::IMPORT_PEER | registers::IMPORT_LAST
        );
        let value = self.reply.val().value;
        let asks = access.writes & (access.offset == registers::IMPORT_DRAIN);
        let is_wanted = past(asks | (self.drain_wanted.val() & !self.drain_starts.val()));
        assert("keeps_its_operands", past(access.writes & sets) | (operands == past(operands)));
        assert("wants_a_drain_until_it_starts", self.drain_wanted.val() == is_wanted);
        if past(access.offset == registers::IMPORT_DRAIN) {
            assert(
                "shows_a_drain",
                value == past(self.drain_wanted.val() | self.draining.val()).resize::<32>(),
            );
            cover("drains", value.any());
        }
    }
}
