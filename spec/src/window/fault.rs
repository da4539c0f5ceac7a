//! Why an access to an import failed.

use std::fmt;

use crate::{coherence, export, transport};

/// The statuses that the importing node gives by itself. 1 to 7 are [the
/// exporter's](crate::export::status), and 8 to 10 [the transport's](crate::transport::status).
pub mod status {
    /// The import is not mapped, or the bytes lie outside it.
    pub const UNMAPPED: u64 = 11;
    /// No lock has run since the last command was stored, or the last result was loaded.
    pub const NO_LOCK: u64 = 12;
}

/// A status other than 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Fault {
    Forbidden = export::status::FORBIDDEN as isize,
    /// Only on an AXI4 node with coherence.
    Lost = coherence::LOST as isize,
    DataError = export::status::DATA_ERROR as isize,
    Unsupported = export::status::UNSUPPORTED as isize,
    NoSuchAddress = export::status::NO_SUCH_ADDRESS as isize,
    Timeout = transport::status::TIMEOUT as isize,
    NoSuchNode = transport::status::NO_SUCH_NODE as isize,
    PeerReset = transport::status::PEER_RESET as isize,
    Unmapped = status::UNMAPPED as isize,
    NoLock = status::NO_LOCK as isize,
    /// Any other value, such as the all ones that a CPU reads from a card that is gone.
    NoAnswer = 15,
}

impl Fault {
    pub const ALL: [Self; 11] = [
        Self::Forbidden,
        Self::Lost,
        Self::DataError,
        Self::Unsupported,
        Self::NoSuchAddress,
        Self::Timeout,
        Self::NoSuchNode,
        Self::PeerReset,
        Self::Unmapped,
        Self::NoLock,
        Self::NoAnswer,
    ];

    pub const fn status(self) -> u64 {
        self as u64
    }

    /// What a status says.
    pub fn check(status: u64) -> Result<(), Self> {
        let known = Self::ALL.into_iter().find(|fault| fault.status() == status);
        if status == 0 { Ok(()) } else { Err(known.unwrap_or(Self::NoAnswer)) }
    }

    pub const fn meaning(self) -> &'static str {
        match self {
            Self::Forbidden => "the export does not allow this access",
            Self::Lost => "the coherent line's list is broken",
            Self::DataError => "the exporter's host failed a read",
            Self::Unsupported => "the access is misaligned, or of an unknown kind",
            Self::NoSuchAddress => "the export has been revoked, or does not hold these bytes",
            Self::Timeout => "the exporter did not answer in time",
            Self::NoSuchNode => "there is no such node",
            Self::PeerReset => "the exporter was reset",
            Self::Unmapped => "the import is not mapped, or does not hold these bytes",
            Self::NoLock => "no lock was waiting to run",
            Self::NoAnswer => "the card did not answer",
        }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.meaning())
    }
}

impl std::error::Error for Fault {}
