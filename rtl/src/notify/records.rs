//! What the blocks of `notify` pass to each other.

use scivia_hdl::prelude::*;
use scivia_spec::{notify, registers};

states! {
    /// `scivia_spec::notify::QueueCommand`.
    pub(super) enum QueueVerb { Open, ArmQueue, Bind, Unbind, ArmWork, Clear }

    /// `scivia_spec::notify::EventKind`.
    pub(super) enum EventKind {
        None,
        Sent,
        Received,
        Entered,
        Overflowed,
        RingRefused,
        Broke,
        DatagramEnded,
        Lost,
        LinksChanged,
        ErrandArrived,
    }
}

record! {
    pub(super) struct Event { kind: EventKind, detail: Bits<5>, index: Bits<12> }

    pub(super) struct QueueCommand: Bits<32> = registers::queue_command {
        command: QueueVerb,
        queue: Bits<12>,
        receive: bool,
        vi: Bits<12>,
    }

    /// Where a completion queue's entries go. With no entries it is closed.
    pub(super) struct Ring { handle: Bits<32>, tag: Bits<12>, entries: Bits<15> }

    /// A completion queue's doorbell: how many entries its owner has taken.
    pub(super) struct Progress { queue: Bits<12>, taken: Bits<16> }

    pub(super) struct Entry: Bits<32> = notify::entry {
        number: Bits<16>,
        valid: bool,
        overflow: bool,
        receive: bool,
        vi: Bits<12>,
    }

    /// An entry on its way to a slot of a ring.
    pub(super) struct Posting {
        queue: Bits<12>,
        handle: Bits<32>,
        tag: Bits<12>,
        slot: Bits<15>,
        entry: Entry,
        /// The queue was armed.
        wakes: bool,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_and_events_have_the_codes_that_the_driver_uses() {
        for &verb in notify::QueueCommand::ALL {
            assert_eq!(format!("{:?}", QueueVerb::from(bits(verb as u64))), format!("{verb:?}"));
        }
        for &kind in notify::EventKind::ALL {
            assert_eq!(format!("{:?}", EventKind::from(bits(kind as u64))), format!("{kind:?}"));
        }
    }
}
