//! The host's ports keep the rules of AXI4, AXI4-Lite and AXI4-Stream.

use super::{Fault, Method, Proof};

const PORT: Proof = Proof {
    method: Method::LargeInduction,
    // A queue's own proof has these.
    ignoring: &[
        "*.assert_order_*",
        "*.assert_mark_*",
        "*.assert_*_its_entries",
        "*.assert_keeps_the_entry",
    ],
    cycles: 18,
    ..Proof::USUAL
};

const NODE: Proof = Proof {
    block: "node",
    promise: "axi_ports_hold_what_they_offer",
    covers: &["s_axi_answer_waits"],
    fault: Fault {
        wire: "bridge.initiator.reads.responder.advances",
        value: "~0",
        breaks: "s_axi_r_stays_until_ready",
    },
    without: &["network", "transport", "axi_registers"],
    ignoring: &["bridge.*"],
    only_if: |params| params.coherence().is_none(),
    ..PORT
};

const BOOKING: &str = "*.booking.assume_reservation_has_one_answer";

pub fn proofs() -> Vec<Proof> {
    vec![
        Proof {
            block: "pci",
            promise: "sends_whole_tlps",
            covers: &["transmitter.sends_data", "transmitter.sends_a_write"],
            fault: Fault {
                wire: "transmitter.port.skidded",
                value: "0",
                breaks: "transmitter.sent_tlp_ends_where_its_header_says",
            },
            without: &[
                "tlp_inbound",
                "config_space",
                "completion_decoder",
                "tag_table",
                "reorder_buffer",
                "write_buffer",
            ],
            ..PORT
        },
        NODE,
        Proof {
            without: &[
                "network",
                "transport",
                "axi_registers",
                "cache",
                "messenger",
                "step_desk",
                "home_keeper",
                "lock_alu",
            ],
            granting: &["bridge.front.assume_*", "bridge.share.assume_*"],
            only_if: |params| params.coherence().is_some(),
            notes: &["given the rules between the cache's blocks, which only simulation checks"],
            ..NODE
        },
        Proof {
            block: "axi_writes",
            promise: "b_answers_each_burst_after_its_data",
            covers: &["b_answers_a_burst"],
            fault: Fault {
                wire: "walker.ends",
                value: "~0",
                breaks: "b_follows_the_last_beat_of_w",
            },
            without: &["run_payloads"],
            granting: &[BOOKING],
            ..PORT
        },
        Proof {
            block: "axi_reads",
            promise: "r_answers_each_burst_with_its_beats",
            covers: &["r_answers_a_burst"],
            fault: Fault {
                wire: "asker.step_ends",
                value: "~0",
                breaks: "r_ends_where_the_length_says",
            },
            granting: &[BOOKING],
            ..PORT
        },
        Proof {
            block: "axi_target",
            promise: "writes_legal_bursts",
            covers: &["writes_ends_a_burst", "hears_b"],
            fault: Fault {
                wire: "queue_.at_last",
                value: "0",
                breaks: "writes_ends_where_the_length_says",
            },
            without: &["axi_results", "axi_reader", "axi_answerer", "lock_alu"],
            granting: &["*.assume_pushes_only_with_room"],
            notes: &["given that its queues do not overflow, which only simulation checks"],
            ..PORT
        },
        Proof {
            block: "lite_port",
            promise: "answers_each_access_once",
            covers: &["answers_a_write"],
            fault: Fault {
                wire: "has_write",
                value: "s_axil_awvalid",
                breaks: "answers_only_what_was_asked",
            },
            ..PORT
        },
    ]
}
