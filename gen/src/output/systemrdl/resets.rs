//! What fields hold after reset, where that is the same on every node and at every start.

use scivia_rtl::Params;
use scivia_spec::{Field, axi::Config, registers::*};

/// A register's offset, one of its fields, and that field's value.
type Row = (u64, Field, u64);

#[derive(Clone, Copy)]
pub(super) enum Reset {
    Unknown,
    /// It never changes.
    Constant(u64),
    Initial(u64),
}

pub(super) struct Resets {
    constants: Vec<Row>,
    initial: Vec<Row>,
}

impl Resets {
    pub fn new(params: &Params) -> Self {
        let mut resets = Self::of_every_node(params);
        match &params.axi {
            Some(config) => resets.add_axi(config),
            None => resets.add_pcie(params),
        }
        resets.add_routing(params);
        resets
    }

    pub fn of(&self, register: &Register, field: &Field) -> Reset {
        let find = |rows: &[Row]| {
            rows.iter().find(|row| (row.0, &row.1) == (register.offset, field)).map(|row| row.2)
        };
        let constant = find(&self.constants).map(Reset::Constant);
        constant.or(find(&self.initial).map(Reset::Initial)).unwrap_or(Reset::Unknown)
    }

    fn of_every_node(params: &Params) -> Self {
        let constants = vec![
            (IDENTITY, identity::MAGIC, MAGIC),
            (VERSION, version::NUMBER, INTERFACE_VERSION),
            (NODE, node::NODES, params.nodes as u64),
            (TIMEOUT, timeout::CYCLES, params.timeout),
        ];
        Self { constants, initial: vec![(LINK_SELECT, link_select::LINK, 0)] }
    }

    fn add_axi(&mut self, config: &Config) {
        let [base, bytes, lines] =
            config.coherence.map_or([0; 3], |it| [it.base, it.size, it.cache_lines as u64]);
        self.constants.extend([
            (COHERENT_BASE_LOW, coherent_base_low::OFFSET_LOW, base % (1 << 32)),
            (COHERENT_BASE_HIGH, coherent_base_high::OFFSET_HIGH, base >> 32),
            (COHERENT_BYTES, coherent_bytes::COUNT, bytes),
            (CACHE_LINES, cache_lines::COUNT, lines),
            (BUS, bus::EXPORTS, config.exports.len() as u64),
            (BUS, bus::KIND, Bus::Axi4 as u64),
        ]);
        self.initial.extend([
            (IRQ_STATUS, irq_status::ATOMIC, 0),
            (IRQ_STATUS, irq_status::ERRAND, 0),
            (IRQ_ENABLE, irq_enable::CAUSES, 0),
            (ATOMIC_STATUS, atomic_status::BUSY, 0),
            (ATOMIC_TURN, atomic_turn::GRANTED, 1),
            (EXPORTED_SELECT, exported_select::EXPORT, 0),
        ]);
    }

    fn add_pcie(&mut self, params: &Params) {
        self.constants.extend([
            (CONTEXTS, contexts::COUNT, params.contexts as u64),
            (MAILBOXES, mailboxes::COUNT, params.mailboxes as u64),
            (TLB_SIZE, tlb_size::WAYS, params.tlb_ways as u64),
            (TLB_SIZE, tlb_size::ENTRIES, params.tlb_entries as u64),
            (IMPORT_LAYOUT, import_layout::SLOT_BITS, params.import_bytes.ilog2().into()),
            (IMPORT_LAYOUT, import_layout::COUNT, params.imports as u64),
            (EXPORT_LIMITS, export_limits::PAGES, params.export_pages as u64),
            (EXPORT_LIMITS, export_limits::EXPORTS, params.exports as u64),
        ]);
        self.initial.extend([
            (TABLE_PAGES, table_pages::COUNT, 0),
            (QUEUE_STATUS, queue_status::WRITING, 0),
            (MAILBOX_STATUS, mailbox_status::BUSY, 0),
            (IMPORT_DRAIN, import_drain::BUSY, 0),
            (EXPORT_SLOTS, export_slots::COUNT, 0),
            (EXPORT_FENCE, export_fence::BUSY, 0),
        ]);
    }

    fn add_routing(&mut self, params: &Params) {
        let has_tables = u64::from(!params.topology.is_plain_ring());
        self.initial.extend([
            (ROUTING_STATUS, routing_status::LOCAL_RULES, has_tables),
            (ROUTING_STATUS, routing_status::GUARDED, 0),
            (ROUTING_STATUS, routing_status::INSTALLED, 0),
            (ROUTING_STATUS, routing_status::FROZEN, 0),
            (ROUTING_STATUS, routing_status::LOCKED, 0),
            (ROUTING_EPOCH, routing_epoch::EPOCH, 0),
            (ROUTING_RULES, routing_rules::LOCAL, has_tables),
            (ROUTING_HEARTBEAT, routing_heartbeat::BEAT, 0),
        ]);
        let topology = &params.topology;
        let mut links = topology.hosts().map(|id| topology.links(id).len() as u64 * has_tables);
        if let Some(count) = links.next().filter(|&first| links.all(|count| count == first)) {
            self.constants.push((ROUTING_LINKS, routing_links::COUNT, count));
        }
    }
}
