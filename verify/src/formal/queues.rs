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
            // Each says that two addresses are equal just if their places in the round are.
            implies: &[
                "tail_meets_head_once",
                "head_meets_tail_once",
                "mark_meets_the_head_once",
                "mark_meets_the_tail_once",
                "meets_the_goal_once",
            ],
            ..Proof::USUAL
        },
        // Many blocks build a queue of their own round one.
        Proof {
            block: "occupancy",
            promise: "counts_every_entry",
            covers: &["head.steps"],
            fault: Fault { wire: "filled", value: "0", breaks: "knows_when_empty" },
            ..Proof::USUAL
        },
        queue("block_fifo", "occupancy.tail.steps", "0", "order_keeps_order"),
        queue("fifo", "occupancy.head.steps", "0", "order_keeps_order"),
        queue("skid", "skidded", "0", "order_loses_nothing"),
        queue("stage", "advances", "~0", "order_loses_nothing"),
        Proof {
            block: "write_buffer",
            promise: "knows_when_it_is_empty",
            covers: &["occupancy.head.steps"],
            fault: Fault { wire: "holds_words", value: "0", breaks: "knows_when_empty" },
            granting: &["*.assume_pushes_only_with_room"],
            notes: &["given that it does not overflow, which only simulation checks"],
            ..Proof::USUAL
        },
    ]
}
