//! No arbiter starves a client.

use super::{Fault, Method, Proof};

/// An arbiter whose ghost `client` is a `Patience`, and which starves it if `wire` reads `value`.
fn arbiter(block: &'static str, wire: &'static str, value: &'static str) -> Proof {
    Proof {
        block,
        promise: "starves_nobody",
        method: Method::Reachability,
        covers: &["client_waits_longest"],
        fault: Fault { wire, value, breaks: "client_never_starves" },
        cycles: 96,
        // A queue's own proof has these.
        ignoring: &["*.assert_order_*", "*.assert_counts_its_entries"],
        ..Proof::USUAL
    }
}

pub fn proofs() -> Vec<Proof> {
    vec![
        arbiter("round_robin", "favoured", "0"),
        arbiter("turns", "grant", "0"),
        arbiter("lookup_arbiter", "turns.served", "0"),
        arbiter("write_gate", "waiting", "0"),
        arbiter("output_arbiter", "other_waits", "0"),
        arbiter("outlet", "serves_probe", "0"),
        arbiter("usher", "turns.favoured", "0"),
        arbiter("merger", "fired", "0"),
        arbiter("completer", "listed", "0"),
        Proof { without: &["occupancy"], ..arbiter("job_list", "side_turn", "0") },
        arbiter("exit", "rota.favoured", "0"),
        Proof {
            promise: "ends_every_turn",
            covers: &["turn_goes_on"],
            fault: Fault { wire: "used", value: "0", breaks: "others_never_starves" },
            ..arbiter("turn", "", "")
        },
        Proof {
            covers: &["read_waits_longest", "write_waits_longest", "interrupt_waits_longest"],
            fault: Fault { wire: "passed", value: "0", breaks: "write_never_starves" },
            ..arbiter("tlp_arbiter", "", "")
        },
        Proof {
            promise: "alternates_reservations_and_turns",
            without: &["rota"],
            notes: &["commits and acknowledgements have priority over both"],
            ..arbiter("scheduler", "reserved_last", "0")
        },
        Proof {
            block: "rota",
            promise: "gives_every_listed_flow_a_turn",
            covers: &["owes_two_turns"],
            fault: Fault { wire: "owes", value: "0", breaks: "stays_awake_while_it_owes" },
            ..Proof::USUAL
        },
    ]
}
