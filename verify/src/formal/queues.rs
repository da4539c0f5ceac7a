//! No queue loses, invents or reorders an entry.

use super::{Fault, Proof};

pub fn proofs() -> Vec<Proof> {
    let queue = |block, wire, value, breaks| Proof {
        block,
        promise: "keeps_every_entry_in_order",
        covers: &["order_entry_leaves"],
        fault: Fault { wire, value, breaks },
        ..Proof::USUAL
    };
    vec![
        Proof {
            block: "cursor",
            promise: "visits_each_address_once",
            covers: &["steps"],
            fault: Fault { wire: "address", value: "~0", breaks: "alone_returns_after_a_round" },
            ..Proof::USUAL
        },
        queue("block_fifo", "occupancy.tail.steps", "0", "order_keeps_order"),
        queue("fifo", "occupancy.head.steps", "0", "order_keeps_order"),
        queue("skid", "skidded", "0", "order_loses_nothing"),
        queue("stage", "advances", "~0", "order_loses_nothing"),
    ]
}
