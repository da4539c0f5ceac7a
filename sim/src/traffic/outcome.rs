//! How a message ended at its sender.

use scivia_host::Completion;
use scivia_spec::descriptor::status;
use scivia_spec::mailbox;
use scivia_spec::window::Fault;

named! {
    /// A send descriptor's status or a window's fault, by name.
    pub enum Outcome("status") {
        Ok = "ok",
        /// Any error. As a result, one that has no other name here.
        Error = "error",
        Protection = "protection",
        RdmaProtection = "rdma-protection",
        RemoteDescriptor = "remote-descriptor",
        Transport = "transport",
        Flushed = "flushed",
    }
}

/// A message that ended in an error.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Failure {
    /// Among those of its flow.
    pub number: u64,
    /// It stands for so many in a row. More than one only on a lost connection.
    pub count: u64,
    pub cycle: u64,
    pub outcome: Outcome,
}

impl Outcome {
    pub(super) fn of(completion: Completion) -> Self {
        let errors = [
            (status::PROTECTION_ERROR, Self::Protection),
            (status::RDMA_PROTECTION_ERROR, Self::RdmaProtection),
            (status::REMOTE_DESCRIPTOR_ERROR, Self::RemoteDescriptor),
            (status::TRANSPORT_ERROR, Self::Transport),
            (status::FLUSHED_ERROR, Self::Flushed),
        ];
        let named = errors.into_iter().find(|(bit, _)| bit.is_set(completion.status.into()));
        named.map_or(if completion.is_ok() { Self::Ok } else { Self::Error }, |(_, error)| error)
    }

    pub(super) fn of_fault(fault: Fault) -> Self {
        match fault {
            Fault::Forbidden | Fault::NoSuchAddress | Fault::Unmapped => Self::RdmaProtection,
            Fault::Timeout | Fault::PeerReset | Fault::NoAnswer => Self::Transport,
            _ => Self::Error,
        }
    }

    pub(super) fn of_mail(ending: Result<(), mailbox::Failure>) -> Self {
        match ending {
            Ok(()) => Self::Ok,
            Err(mailbox::Failure::Refused) => Self::RemoteDescriptor,
            Err(mailbox::Failure::RingRefused) => Self::RdmaProtection,
            Err(_) => Self::Transport,
        }
    }

    pub(crate) fn meets(self, expected: Self) -> bool {
        self == expected || (expected == Self::Error && self != Self::Ok)
    }
}
