//! The export table, and its registers.

use scivia_hdl::prelude::*;
use scivia_spec::page_table::PAGE_BITS;
use scivia_spec::registers;

use super::records::Grant;
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};

record! {
    struct Limits: Bits<32> = registers::export_limits { pages: Bits<16>, exports: Bits<16> }

    struct Slots: Bits<32> = registers::export_slots { count: Bits<11> }

    struct First: Bits<32> = registers::export_first { address: Bits<26> }

    struct Last: Bits<32> = registers::export_last { address: Bits<26> }

    struct Terms: Bits<32> = registers::export_access {
        writable: bool,
        any_node: bool,
        tag: Bits<12>,
        node: Bits<16>,
    }

    struct Install: Bits<32> = registers::export_install { valid: bool, slot: Bits<10> }

    /// A grant as the RAM holds it. Its unused bits are the highest, and so take no block RAM.
    struct Row {
        valid: bool,
        writable: bool,
        any_node: bool,
        node: Bits<12>,
        tag: Bits<12>,
        /// The last byte's address right above the first's.
        ends: Bits<52>,
    }
}

#[derive(LogicBlock, Default)]
pub(super) struct ExportTable {
    pub clock: Signal<In, Domain>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    pub slot: Signal<In, Bits<10>>,
    /// `slot` is looked up in this cycle.
    pub ready: Signal<Out, bool>,
    /// Two cycles later.
    pub grant: Signal<Out, Grant>,
    /// The driver asks to hear when the requests so far have finished.
    pub fence: Signal<Out, bool>,
    pub fencing: Signal<In, bool>,
    grants: Ram<Row, 10>,
    slots: Reg<Bits<11>>,
    first: DataReg<Bits<26>>,
    last: DataReg<Bits<26>>,
    node: DataReg<Bits<12>>,
    terms: DataReg<Terms>,
    installs: Reg<bool>,
    fences: Reg<bool>,
    value: DataReg<Bits<32>>,
    in_use: DataReg<bool>,
    found: DataReg<Grant>,
    _exports: u64,
    _pages: u64,
    _address_bits: u64,
    _address_mask: u64,
    _node_mask: u64,
}

impl ExportTable {
    pub fn new(params: &Params) -> Self {
        let address_bits = clog2(params.export_pages) + PAGE_BITS;
        Self {
            grants: Ram::new(params.exports),
            first: DataReg::default().narrow(address_bits),
            last: DataReg::default().narrow(address_bits),
            node: DataReg::default().narrow(clog2(params.nodes)),
            _exports: params.exports as u64,
            _pages: params.export_pages as u64,
            _address_bits: address_bits as u64,
            _address_mask: (1 << address_bits) - 1,
            _node_mask: params.nodes.next_power_of_two() as u64 - 1,
            ..Self::default()
        }
    }
}

/// Looks up a slot in every cycle but those in which the driver writes one. A slot that is not in
/// use gives an invalid grant, so the RAM needs no clearing after reset.
#[hdl]
impl Logic for ExportTable {
    fn update(&mut self) {
        dff_setup!(self, clock, slots, first, last, node, terms, installs, fences, value);
        dff_setup!(self, clock, in_use, found);
        clock!(self, clock, grants);
        let access = self.access.val();
        self.installs.d.next = false;
        self.fences.d.next = false;
        if access.writes {
            match access.offset.to_u64() {
                registers::EXPORT_SLOTS => self.slots.d.next = Slots::from(access.value).count,
                registers::EXPORT_FIRST => self.first.d.next = First::from(access.value).address,
                registers::EXPORT_LAST => self.last.d.next = Last::from(access.value).address,
                registers::EXPORT_ACCESS => {
                    self.terms.d.next = access.value.into();
                    self.node.d.next = Terms::from(access.value).node.resize::<12>();
                }
                registers::EXPORT_INSTALL => self.installs.d.next = true,
                registers::EXPORT_FENCE => self.fences.d.next = true,
                _ => {}
            }
        }
        let limits = Limits { pages: self._pages.into(), exports: self._exports.into() };
        self.value.d.next = match access.offset.to_u64() {
            registers::EXPORT_LIMITS => Bits::<32>::from(limits),
            registers::EXPORT_SLOTS => self.slots.q.val().resize::<32>(),
            registers::EXPORT_FENCE => self.fencing.val().resize::<32>(),
            _ => 0.into(),
        };
        self.reply.next = RegisterReply { busy: false, value: self.value.q.val() };
        self.fence.next = self.fences.q.val();

        let install = Install::from(access.value);
        let terms = self.terms.q.val();
        self.grants.write_enable.next = self.installs.q.val();
        self.grants.write_address.next = install.slot;
        self.grants.write_data.next = Row {
            valid: install.valid,
            writable: terms.writable,
            any_node: terms.any_node,
            node: self.node.q.val(),
            tag: terms.tag,
            ends: (self.last.q.val().resize::<52>() << self._address_bits)
                | self.first.q.val().resize::<52>(),
        };

        self.ready.next = !self.installs.q.val();
        self.grants.read_enable.next = !self.installs.q.val();
        self.grants.read_address.next = self.slot.val();
        self.in_use.d.next = self.slot.val().resize::<11>() < self.slots.q.val();
        let row = self.grants.read_data.val();
        self.found.d.next = Grant {
            valid: self.in_use.q.val() & row.valid,
            writable: row.writable,
            any_node: row.any_node,
            node: row.node.resize::<16>() & self._node_mask,
            tag: row.tag,
            first: row.ends.resize::<26>() & self._address_mask,
            last: (row.ends >> self._address_bits).resize::<26>() & self._address_mask,
        };
        self.grant.next = self.found.q.val();
    }

    fn prove(&mut self) {
        let operands = Row { valid: false, ..self.grants.write_data.val() };
        let sets_range =
            matches!(access.offset.to_u64(), registers::EXPORT_FIRST | registers::EXPORT_LAST);
        let sets_terms = access.offset == registers::EXPORT_ACCESS;
        if past(true) {
            let earlier = past(operands);
            let keeps_terms = Row { ends: earlier.ends, ..operands } == earlier;
            assert("keeps_the_terms", past(access.writes & sets_terms) | keeps_terms);
            assert(
                "keeps_the_range",
                past(access.writes & sets_range) | (operands.ends == earlier.ends),
            );
        }
        if self.grant.val().valid & past(past(true)) {
            let in_use = self.slot.val().resize::<11>() < self.slots.q.val();
            assert("grants_only_slots_in_use", past(past(in_use)));
            cover("grants", true);
        }
    }
}
