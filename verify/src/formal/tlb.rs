//! The TLB grants only what the page table permits, and only until it is invalidated.

use super::{Fault, Method, Proof};

pub fn proofs() -> Vec<Proof> {
    let tlb = Proof {
        block: "tlb",
        method: Method::LargeInduction,
        without: &["resident_entries"],
        ignoring: &[
            "*.assert_order_*",
            "*.assert_mark_*",
            "*.assert_*_its_entries",
            "*.assert_keeps_the_entry",
        ],
        granting: &[
            "walker.assume_host_gives_the_entries_asked_for",
            "steering.assume_write_leaves_only_after_its_data",
        ],
        // Reset and each invalidation take a cycle for each set.
        shrink: Some(|params| (params.tlb_entries, params.tlb_ways) = (2, 2)),
        notes: &["its cover and its broken variant use a TLB of 2 entries"],
        cycles: 20,
        ..Proof::USUAL
    };
    vec![
        Proof {
            promise: "grants_nothing_against_tag_or_rights",
            covers: &["audit_grants_a_write"],
            fault: Fault {
                wire: "cache.judge.may_write",
                value: "~0",
                breaks: "audit_host2_grants_only_under_a_licence",
            },
            ..tlb.clone()
        },
        Proof {
            promise: "grants_nothing_after_an_invalidation",
            covers: &["audit_ends_a_licence"],
            fault: Fault {
                wire: "registers.invalidating",
                value: "0",
                breaks: "audit_host0_finishes_before_the_licence_ends",
            },
            cycles: 25,
            ..tlb
        },
        Proof {
            block: "resident_entries",
            promise: "grants_nothing_against_tag_or_rights",
            method: Method::LargeInduction,
            covers: &["allows_a_claim"],
            fault: Fault {
                wire: "judge.is_owner",
                value: "~0",
                breaks: "allows_just_what_the_entry_permits",
            },
            cycles: 6,
            ..Proof::USUAL
        },
        Proof {
            block: "in_flight",
            promise: "waits_for_every_earlier_transfer",
            covers: &["drains"],
            fault: Fault { wire: "watching", value: "0", breaks: "drains_until_they_finish" },
            granting: &["places.assume_*"],
            ..Proof::USUAL
        },
    ]
}
