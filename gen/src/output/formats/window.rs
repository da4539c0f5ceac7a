//! Imported memory.

use heck::ToShoutySnakeCase;
use scivia_spec::window::{Fault, control};

use super::{Topic, Word, constants};

pub(super) fn topics() -> Vec<Topic> {
    vec![control_page(), statuses()]
}

fn control_page() -> Topic {
    let rows = [
        ("DATA", control::DATA, "Store a lock's first operand here: 8 bytes."),
        ("ARGUMENT", control::ARGUMENT, "Store its second operand here."),
        ("COMMAND", control::COMMAND, "Store a lock here; load the report of the last one."),
        ("FAULT", control::FAULT, "Load a report here, as a barrier; store 0 to clear it."),
        ("RESULT", control::RESULT, "Load 8 bytes here to run the lock, and get the old value."),
    ];
    let words = &[
        Word {
            name: "WINDOW_LOCK",
            doc: "A lock that is ready to run.",
            bits: 32,
            fields: control::command::FIELDS,
        },
        Word {
            name: "WINDOW_REPORT",
            doc: "How a lock ended, or why an import has stopped.",
            bits: 32,
            fields: control::report::FIELDS,
        },
    ];
    Topic { title: "An import's control page", constants: constants("WINDOW_PAGE", &rows), words }
}

fn statuses() -> Topic {
    let constant = |fault: Fault| {
        let name = format!("{fault:?}").to_shouty_snake_case();
        (format!("WINDOW_STATUS_{name}"), fault.status(), fault.meaning())
    };
    Topic {
        title: "Why a window's access fails",
        constants: Fault::ALL.into_iter().filter(|&it| it != Fault::Lost).map(constant).collect(),
        words: &[],
    }
}
