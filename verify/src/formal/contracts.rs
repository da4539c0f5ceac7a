//! Promises of small blocks whose slips a whole node hides, such as a timer that is a tick short or
//! the top bit of a counter.

use super::{Fault, Proof};

/// The assertion `breaks` must fail if `wire` reads as zero. It names the proof too, without the
/// number that a loop gives it.
fn contract(
    block: &'static str,
    breaks: &'static str,
    covers: &'static [&'static str],
    wire: &'static str,
) -> Proof {
    let (promise, fault) = (breaks.trim_end_matches("_0"), Fault { wire, value: "0", breaks });
    Proof { block, promise, covers, fault, ..Proof::USUAL }
}

impl Proof {
    fn without(self, without: &'static [&'static str]) -> Self {
        Self { without, ..self }
    }
}

pub fn proofs() -> Vec<Proof> {
    vec![
        contract("below", "equals_the_comparison", &["holds"], "holds"),
        contract("threshold", "equals_the_comparison", &["reached"], "reached"),
        contract("ticker", "counts_each_cycle", &["counts"], "count"),
        contract("counters", "shows_every_event", &["shows_an_event"], "gain"),
        contract("election", "wins_by_its_own_id", &["wins"], "same"),
        contract("retry_class", "counts_its_members", &["has_two"], "members"),
        contract("wait_limit", "is_stale_after_its_ticks", &["goes_stale"], "ticks"),
        contract("hold_down", "is_usable_only_after_its_hold_down", &["is_used"], "usable"),
        contract("sweeper", "visits_every_node_in_turn", &["sweeps"], "destination"),
        contract(
            "routing_registers",
            "bars_a_link_until_a_frozen_write",
            &["bars"],
            "control_barred",
        ),
        contract("neighbour_probe", "repeats_once_a_lap", &["offers"], "patience")
            .without(&["upstream"]),
        contract("timekeeper", "counts_every_tick", &["sleeps"], "elapsed").without(&["ticker"]),
        contract("flow_table", "keeps_its_record_between_visits", &["shows_a_record"], "record")
            .without(&["flow_ram"]),
        contract(
            "gauge",
            "knows_a_stale_acknowledgement",
            &["finds_a_current_one"],
            "facts_current",
        ),
        contract("quota", "loses_no_slot", &["promises_two"], "returned"),
        contract(
            "slot_pool",
            "has_failures_until_the_newest_is_taken",
            &["has_failures"],
            "failing",
        )
        .without(&["quota", "slot_ring"]),
        contract(
            "resend_buffer",
            "pins_a_slot_until_its_packet_has_left",
            &["sends_a_pinned_packet"],
            "next_job_pins",
        ),
        contract("room_gate", "holds_no_hopeless_request_0", &["waits"], "passing"),
        contract("waiting_room", "shows_a_stall_0", &["shows_a_queue"], "shown_stalled"),
        contract("hush", "lasts_a_lifetime", &["hushes"], "left"),
    ]
}
