//! The mailboxes' pages and rings.

use scivia_rtl::Params;
use scivia_spec::mailbox::{self, State, status};

use super::{Topic, Word, codes, constants};

pub(super) fn topics(params: &Params) -> Vec<Topic> {
    let first_page = mailbox::doorbell_page(params.contexts, params.mailboxes, 0);
    let rows = [
        ("FIRST_PAGE", first_page, "The offset of mailbox 0's page in the doorbell BAR."),
        ("MAX_BYTES", mailbox::MAX_BYTES as u64, "The longest message."),
        ("SLOTS", mailbox::SLOTS.into(), "Slots at the start of a page, which are used in turn."),
        ("CELL_BYTES", mailbox::CELL_BYTES, "The size of a slot, and of a cell of the ring."),
        ("LAST_WORD", mailbox::LAST_WORD, "Where its bell or heading lies. The data end there."),
        ("TAKEN_AT", mailbox::TAKEN, "Where in the page to store the count of messages taken."),
        ("CREDIT_AT", mailbox::CREDIT, "Where in the ring the credit lies."),
        ("MIN_CELLS", mailbox::MIN_CELLS, "A ring has a power of two of cells, from this."),
        ("MAX_CELLS", mailbox::MAX_CELLS, "To this."),
        ("DELIVERED", status::DELIVERED, "A status. From 8 up, the transport has failed."),
        ("REFUSED", status::REFUSED, "A status: closed, another key, or not for this node."),
        ("RING_REFUSED", status::RING_REFUSED, "A status: the far node may not write the ring."),
        ("UNSUPPORTED", status::UNSUPPORTED, "A status: the message was too long."),
    ];
    let words = &[
        Word {
            name: "MAIL_BELL",
            doc: "The last word of a slot. Storing it sends the message.",
            bits: 64,
            fields: mailbox::bell::FIELDS,
        },
        Word {
            name: "MAIL_HEADING",
            doc: "The last word of a cell.",
            bits: 64,
            fields: mailbox::heading::FIELDS,
        },
        Word {
            name: "MAIL_CREDIT",
            doc: "What has become of a mailbox's messages.",
            bits: 32,
            fields: mailbox::credit::FIELDS,
        },
    ];
    let constants = [constants("MAIL", &rows), codes("MAILBOX_IS", State::DOCS)].concat();
    Vec::from_iter((params.mailboxes > 0).then_some(Topic { title: "Mailboxes", constants, words }))
}
