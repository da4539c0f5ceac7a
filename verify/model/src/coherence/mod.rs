//! Checks the coherence protocol of docs/coherence.md on one line, by the tables of `scivia_spec`.
//!
//! A step takes effect once, as the transport's model shows, but steps and answers overtake each other.

mod promises;
mod system;
mod tables;
mod world;

use crate::{breaks, check};
pub use system::System;

/// Checks four caches, and three with two faults. A step that was given up takes some 80 actions to do harm.
pub fn check_larger() {
    for (caches, faults) in [(3, 2), (4, 0)] {
        let states = check(System::new(caches, faults));
        println!("{caches} caches, {faults} faults: {states} states");
    }
    let mut hasty = System::new(3, 1);
    hasty.outwaits_strays = false;
    assert!(breaks(hasty, promises::LATEST), "a cache need not wait for its lost step to die out");
}

#[cfg(test)]
mod tests {
    use scivia_spec::coherence::CacheState::*;
    use scivia_spec::coherence::cache::{Event, RULES, Rule};
    use scivia_spec::coherence::{Step, Verdict};

    use super::promises::{ENDS, LATEST, NO_ERRORS};
    use super::tables::Tables;
    use super::*;

    #[test]
    fn three_caches_keep_every_promise_in_every_state() {
        assert_eq!(check(System::new(3, 0)), 174_139);
    }

    #[test]
    fn no_fault_leads_to_stale_data_and_every_rule_is_used() {
        let system = System::new(3, 1);
        assert_eq!(check(system.clone()), 1_647_495);
        assert_eq!(system.tables.unused(), [""; 0]);
    }

    fn following(rules: &[Rule]) -> System {
        let mut system = System::new(3, 0);
        system.tables = Tables::new(rules).into();
        system
    }

    fn with(rule: Rule) -> System {
        following(&[RULES, &[rule]].concat())
    }

    #[test]
    fn purging_head_must_refuse_its_tails_leaving() {
        let event = Event::Asked(Step::DropTail);
        let accepts = Rule { state: Purging, event, next: OnlyDirty, verdict: Verdict::Done };
        assert!(breaks(with(accepts), NO_ERRORS));
    }

    #[test]
    fn purging_head_must_refuse_a_newcomer() {
        let event = Event::Asked(Step::AttachGone);
        let accepts = Rule { state: Purging, event, next: TailValid, verdict: Verdict::Line };
        assert!(breaks(with(accepts), LATEST));
    }

    #[test]
    fn neighbours_that_both_leave_need_a_rule_for_the_tie() {
        let mut rules = RULES.to_vec();
        rules.retain(|rule| (rule.state, rule.event) != (MidLeaving, Event::Asked(Step::DropTail)));
        assert!(breaks(following(&rules), ENDS));
    }
}
