//! What a driver needs besides the registers, listed once for the C header and the register page.

mod export;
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
    let topics = [
        pci::topics(),
        memory::topics(),
        via::topics(),
        notify::topics(),
        window::topics(),
        export::topics(),
        steward::topics(),
    ];
    std::iter::once(this_design(design)).chain(topics.into_iter().flatten()).collect()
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
    let doorbells = scivia_spec::pci::doorbell_bar_bytes(params.contexts);
    let rows = [
        ("NODES", design.nodes() as u64, "Nodes in the cluster."),
        ("CLOCK_HZ", design.clock_hz(), "The frequency of `clk`."),
        ("CONTEXTS", params.contexts as u64, "VIs on each node."),
        ("TLB_ENTRIES", params.tlb_entries as u64, "Pages that the TLB holds."),
        ("TLB_WAYS", params.tlb_ways as u64, "Entries in each of its sets."),
        ("TIMEOUT_CYCLES", params.timeout, "After this long an unanswered request fails."),
        ("DOORBELL_BYTES", doorbells, "The size of the doorbell BAR."),
    ];
    Topic { title: "This design", constants: constants("DESIGN", &rows), words: &[] }
}

/// A value as both C and people read it: ids and masks in hex, the rest in decimal.
pub(super) fn number(name: &str, value: u64) -> String {
    let is_pattern = ["VENDOR", "DEVICE", "MAGIC", "ERRORS"].iter().any(|end| name.ends_with(end));
    if is_pattern { format!("{value:#x}") } else { value.to_string() }
}
