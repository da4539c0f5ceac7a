//! Errands.

use scivia_spec::steward::{self, StepKind};

use super::{Topic, Word, codes, constants};

pub(super) fn topics() -> Vec<Topic> {
    let rows = [
        ("SHORT_DWORDS", steward::SHORT_DWORDS as u64, "The length of a short errand."),
        ("LONG_DWORDS", steward::LONG_DWORDS as u64, "The length of a long one."),
        ("INBOX_DWORDS", steward::INBOX_DWORDS as u64, "Headings and values that may wait."),
    ];
    let words = &[
        Word {
            name: "ERRAND_HEADING",
            doc: "An errand's first doubleword. Its values follow, then room for more, then its steps.",
            bits: 32,
            fields: steward::heading::FIELDS,
        },
        Word {
            name: "ERRAND_STEP",
            doc: "One step of an errand.",
            bits: 32,
            fields: steward::step::FIELDS,
        },
    ];
    let constants = [constants("ERRAND", &rows), codes("ERRAND_DO", StepKind::DOCS)].concat();
    vec![Topic { title: "Errands", constants, words }]
}
