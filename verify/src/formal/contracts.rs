//! Promises of small blocks whose slips a whole node hides, such as a timer that is a tick short or
//! the top bit of a counter.

use super::{Fault, Method, Proof};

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

    /// The wire reads as all ones instead.
    fn stuck_high(self) -> Self {
        Self { fault: Fault { value: "~0", ..self.fault }, ..self }
    }

    fn by(self, method: Method) -> Self {
        Self { method, ..self }
    }

    fn within(self, cycles: u32) -> Self {
        Self { cycles, ..self }
    }
}

pub fn proofs() -> Vec<Proof> {
    [of_the_network(), of_the_bridge(), of_the_mailboxes(), of_the_caches(), of_the_phys()].concat()
}

fn of_the_caches() -> Vec<Proof> {
    vec![
        contract("step_timer", "counts_every_tick_since_the_restart", &["counts"], "ticks")
            .without(&["ticker"]),
        contract("line_hold", "holds_until_it_is_disturbed_or_old", &["holds"], "holding"),
        contract("line_ledger", "clears_every_entry", &["sweeps"], "clearing"),
    ]
}

fn of_the_network() -> Vec<Proof> {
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
        contract("crowd", "counts_the_flows_with_several_slots", &["is_crowded"], "joins"),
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
        contract("rota", "begins_after_the_last_turn", &["begins_midway"], "after_owner"),
        contract("signpost", "keeps_only_its_own_packets", &["keeps_a_packet"], "ends"),
        contract("planner", "takes_the_heads_own_status", &["retires"], "head_status"),
        contract("bookkeeper", "backs_off_after_a_probe", &["backs_off"], "updated_patience"),
        contract(
            "referee",
            "moves_the_line_from_its_front",
            &["runs_a_request"],
            "findings_is_first",
        ),
        contract("dispatcher", "answers_and_turns_alternate", &["answers"], "answered_last")
            .by(Method::Reachability)
            .without(&["block_fifo"]),
        contract("hush", "lasts_a_lifetime", &["hushes"], "is_spoken"),
    ]
}

fn of_the_bridge() -> Vec<Proof> {
    use Method::{Induction, Reachability};
    vec![
        contract("picker", "passes_on_the_lowest_0", &["chooses_among_all"], "first_valid"),
        contract("flows", "holds_a_claim_until_freed", &["claims"], "inbound_claimed"),
        contract("bookkeeper", "breaks_only_for_a_cause", &["breaks"], "traits_is_sent"),
        contract("dispatcher", "flushes_behind_all_dma", &["flushes"], "is_busy"),
        Proof {
            shrink: Some(|params| params.contexts = 1),
            ..contract(
                "ledger",
                "finds_the_account_that_it_left",
                &["clears_an_account"],
                "is_stale",
            )
            .by(Induction(5))
            .without(&["job_list"])
            .within(16)
        },
        contract("job_list", "offers_the_next_job", &["offers_a_stored_job"], "full")
            .by(Reachability)
            .without(&["occupancy"]),
        contract("contexts", "shows_what_it_heard", &["ends_a_command"], "found_send_fault")
            .by(Reachability)
            .within(16),
        contract("gather", "works_for_the_job_offered", &["ends_a_turn"], "turn_job_queue_vi")
            .by(Reachability)
            .without(&["send_tables", "prefixer", "cutter"]),
        contract("framer", "sends_the_packet_that_it_took", &["sends_a_packet"], "packet_peer")
            .by(Reachability)
            .without(&["fifo", "stage"]),
        contract(
            "herald",
            "tells_only_of_what_has_left",
            &["tells_of_a_status"],
            "completed_valid",
        )
        .stuck_high()
        .without(&["fifo"]),
        contract(
            "status_maker",
            "never_flushes_without_an_error",
            &["flushes_for_a_cause"],
            "is_blameless",
        ),
        contract(
            "inspector",
            "passes_only_bytes_that_the_packet_holds",
            &["passes_a_long_packet"],
            "span",
        )
        .by(Induction(2)),
        contract("scatter", "says_why_it_stops", &["stops_at_a_fault"], "decided_done").without(&[
            "receive_tables",
            "segment_buffer",
            "cutter",
        ]),
        contract(
            "config_space",
            "keeps_an_error_until_a_one_is_written",
            &["clears_an_error"],
            "statuses_kept",
        ),
        contract("msi", "offers_just_what_it_owes", &["interrupts"], "changed").by(Induction(2)),
        contract("tag_table", "waits_while_a_tag_is_open", &["has_an_open_tag"], "has_open")
            .by(Reachability)
            .within(40),
        contract(
            "entry_writer",
            "tells_of_a_new_refusal_and_wakes",
            &["tells_of_a_refusal"],
            "was_told",
        )
        .by(Reachability),
        contract("queue_registers", "keeps_the_last_ring", &["rings"], "handle"),
        contract("export_table", "grants_only_slots_in_use", &["grants"], "in_use")
            .stuck_high()
            .by(Induction(2)),
        contract("import_table", "wants_a_drain_until_it_starts", &["drains"], "wants_drain"),
        contract("gatherer", "begins_a_run_at_a_store_to_data", &["grows"], "held_block"),
        contract("doorbell", "rings_only_for_a_whole_doorbell", &["rings"], "queue_vi"),
        contract(
            "event_queue",
            "queues_an_urgent_event",
            &["takes_an_urgent_event"],
            "picked_index",
        )
        .by(Induction(2))
        .without(&["block_fifo"]),
        contract("tracker", "counts_each_packet_of_an_epoch", &["waits_for_an_epoch"], "opened"),
        contract("ledger", "writes_each_note_that_it_takes_0", &["writes_a_note"], "writing"),
    ]
}

fn of_the_mailboxes() -> Vec<Proof> {
    use Method::Induction;
    vec![
        contract("mail_desk", "heeds_only_the_owners_page", &["rings"], "exists").stuck_high(),
        contract("carousel", "finds_who_wants", &["finds"], "wanted"),
        contract("metronome", "counts_each_cycle", &["counts"], "count"),
        contract("sequencer", "owes_each_credit", &["retries"], "owing"),
        contract("ageing", "serves_the_older_first", &["turns"], "is_older"),
        contract("porter", "overwrites_nothing", &["admits"], "findings_has_plenty")
            .stuck_high()
            .by(Induction(3)),
        contract("receipts", "holds_the_verdict", &["confirms"], "held_ticket"),
    ]
}

fn of_the_phys() -> Vec<Proof> {
    use Method::{Induction, Reachability};
    vec![
        contract("crossing_end", "shows_a_gray_code", &["steps"], "gray"),
        contract("watchdog", "waits_for_a_silent_period", &["is_overdue"], "overdue")
            .without(&["ticker"]),
        contract("gear_starter", "stops_for_24_cycles", &["clears"], "stopping").within(16),
        contract("init_watch", "trusts_only_an_init_packet", &["sees_an_init_packet"], "began")
            .by(Induction(2))
            .without(&["watchdog"]),
        contract("word_aligner", "finds_just_the_marks_0", &["finds_a_mark"], "marked"),
        contract("idle_deleter", "passes_a_go_bit_on", &["saves_a_go_bit"], "saved_go")
            .by(Induction(3)),
        contract("idle_inserter", "inserts_once_it_has_rested", &["inserts"], "rested")
            .by(Reachability)
            .within(40),
        contract("rate_monitor", "counts_what_is_owed", &["is_owed_a_word"], "grows")
            .without(&["ticker"]),
        contract("send_queue", "ends_each_frame_that_it_begins", &["cuts_a_frame"], "in_frame")
            .by(Reachability)
            .without(&["block_fifo", "ticker"]),
        contract("frame_checker", "loses_no_sound_frame", &["passes_a_packet"], "admitted")
            .by(Reachability),
        contract("player", "tells_just_of_lost_words", &["plays_a_packet"], "lost_word")
            .by(Induction(2))
            .without(&["block_fifo", "occupancy"]),
        contract("go_gate", "loses_no_go_bit", &["gives_a_withheld_go_bit"], "withheld")
            .by(Induction(2)),
        contract("intake", "gives_nothing_behind_a_loss", &["gives_a_word"], "intact")
            .by(Reachability),
        contract("trainer", "ends_each_slot", &["trains"], "slot_ends").by(Reachability).within(80),
    ]
}
