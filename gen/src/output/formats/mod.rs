//! What a driver needs besides the registers, listed once for the C header and the register page.

mod axi;
mod export;
mod mailbox;
mod memory;
mod notify;
mod pci;
mod steward;
mod via;
mod window;

use heck::ToShoutySnakeCase;
use scivia_spec::Field;

use crate::Design;

/// Constants and words that belong together.
pub(super) struct Topic {
    pub title: &'static str,
    pub constants: Vec<Constant>,
    pub words: &'static [Word],
}

/// A C name without the design's prefix, its value and its meaning.
pub(super) type Constant = (String, u64, &'static str);

/// A word of fields.
pub(super) struct Word {
    pub name: &'static str,
    pub doc: &'static str,
    pub bits: usize,
    pub fields: &'static [Field],
}

pub(super) fn topics(design: &Design) -> Vec<Topic> {
    let of_the_bus = match &design.params().axi {
        Some(config) => vec![axi::topics(config)],
        None => vec![
            pci::topics(),
            memory::topics(),
            via::topics(),
            notify::topics(),
            mailbox::topics(&design.params()),
            window::topics(),
            export::topics(),
        ],
    };
    let mut topics = vec![this_design(design)];
    topics.extend(of_the_bus.into_iter().flatten().chain(steward::topics()));
    topics
}

fn constants(group: &str, rows: &[(&str, u64, &'static str)]) -> Vec<Constant> {
    rows.iter().map(|&(name, value, doc)| (format!("{group}_{name}"), value, doc)).collect()
}

/// A constant for each variant of an enum of `spec`.
fn codes(group: &str, docs: &[(&str, &'static str)]) -> Vec<Constant> {
    let named = |(code, &(name, doc)): (u64, &(&str, _))| {
        (format!("{group}_{}", name.to_shouty_snake_case()), code, doc)
    };
    (0..).zip(docs).map(named).collect()
}

fn this_design(design: &Design) -> Topic {
    let params = design.params();
    let mut rows = vec![
        ("NODES", design.nodes() as u64, "Nodes in the cluster."),
        ("CLOCK_HZ", design.clock_hz(), "The frequency of `clk`."),
        ("TIMEOUT_CYCLES", params.timeout, "After this long an unanswered request fails."),
    ];
    if params.axi.is_none() {
        rows.extend([
            ("CONTEXTS", params.contexts as u64, "VIs on each node."),
            ("MAILBOXES", params.mailboxes as u64, "Mailboxes on each node."),
            ("TLB_ENTRIES", params.tlb_entries as u64, "Pages that the TLB holds."),
            ("TLB_WAYS", params.tlb_ways as u64, "Entries in each of its sets."),
            ("DOORBELL_BYTES", params.doorbell_bar_bytes(), "The size of the doorbell BAR."),
        ]);
    }
    Topic { title: "This design", constants: constants("DESIGN", &rows), words: &[] }
}

/// Whether a constant is an address or a size of an AXI4 node's map, whose sums need 64 bits.
pub(super) fn is_span(name: &str) -> bool {
    name.starts_with("AXI_") && ["BASE", "BYTES", "OFFSET"].iter().any(|end| name.ends_with(end))
}

/// A value as both C and people read it: ids, masks and addresses in hex, the rest in decimal.
pub(super) fn number(name: &str, value: u64) -> String {
    let is_pattern = ["VENDOR", "DEVICE", "MAGIC", "ERRORS"].iter().any(|end| name.ends_with(end));
    let is_own_id = name.ends_with("NODE") && value == u64::from(scivia_spec::axi::REGISTERS);
    if is_pattern || is_own_id || is_span(name) { format!("{value:#x}") } else { value.to_string() }
}
