//! Checks the transport protocol of docs/transport.md in every state of some small scenarios.
//!
//! The tests allow two packets on the way and one upset.

mod judge;
mod receiver;
mod scenario;
mod sender;
mod wire;
mod world;

use crate::check;
pub use scenario::Scenario;

const LANES: usize = 2;

/// Checks each scenario again with three packets, and those with upsets with two of them.
pub fn check_larger() {
    for small in scenario::ALL {
        let twice_upset = (small.upsets > 0).then_some(Scenario { upsets: 2, ..small });
        for larger in twice_upset.into_iter().chain([Scenario { packets: 3, ..small }]) {
            let Scenario { name, packets, upsets, .. } = larger;
            println!("{name} (packets {packets}, upsets {upsets}): {} states", check(larger));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::judge::{IN_ORDER, ONCE, TRUE_ANSWER, TRUE_OUTCOME};
    use super::scenario::{LOCKS, READS, Safeguard, UPSET_WRITES, WRITES};
    use super::world::ENDS;
    use super::*;
    use crate::breaks;

    #[test]
    fn the_protocol_keeps_its_promises_in_every_state() {
        for scenario in scenario::ALL {
            println!("{}: {} states", scenario.name, check(scenario));
        }
    }

    #[test]
    fn it_breaks_one_without_any_one_safeguard() {
        for (safeguard, scenario, promise) in [
            (Safeguard::SequenceCheck, WRITES, ONCE),
            (Safeguard::SequenceCheck, WRITES, IN_ORDER),
            (Safeguard::SavedStatuses, WRITES, TRUE_OUTCOME),
            (Safeguard::Window, WRITES, TRUE_OUTCOME),
            (Safeguard::ResultFirst, WRITES, TRUE_OUTCOME),
            (Safeguard::SavedResult, LOCKS, ONCE),
            (Safeguard::Fence, READS, TRUE_ANSWER),
            (Safeguard::LoneLock, LOCKS, ENDS),
            (Safeguard::SeparateLanes, scenario::LANES, TRUE_OUTCOME),
            (Safeguard::Probe, WRITES, ENDS),
            (Safeguard::Recall, WRITES, ENDS),
            (Safeguard::Lifetime, UPSET_WRITES, ONCE),
            (Safeguard::SenderSilence, UPSET_WRITES, TRUE_OUTCOME),
            (Safeguard::ReceiverSilence, UPSET_WRITES, ONCE),
            (Safeguard::ClosedState, UPSET_WRITES, ONCE),
            (Safeguard::Settling, UPSET_WRITES, TRUE_OUTCOME),
            (Safeguard::Freshness, UPSET_WRITES, ONCE),
            (Safeguard::Hush, UPSET_WRITES, ONCE),
        ] {
            let weakened = Scenario { without: Some(safeguard), ..scenario };
            assert!(
                breaks(weakened, promise),
                "without {safeguard:?} it still holds that {promise}"
            );
        }
    }
}
