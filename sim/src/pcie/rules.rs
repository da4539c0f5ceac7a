//! The rules that a node must keep on its TLP port.

use scivia_spec::pci::{COMPLETION_BOUNDARY, PAGE_BYTES};
use scivia_spec::tlp::{Beat, Completion, Header, Malformed, Request, kind};

/// Tags that a function may use without the extended tag field.
const TAGS: u16 = 32;

/// A rule that the node broke.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Violation {
    #[error("tvalid fell inside a TLP")]
    Gap,
    #[error("a beat changed or vanished while it waited for tready")]
    Unsteady,
    #[error("tkeep was {0:#04x}")]
    Keep(u8),
    #[error("a TLP is malformed: {0}")]
    Malformed(#[from] Malformed),
    #[error("a header sets bits that the node has no use for: {0:08x?}")]
    StrayBits(Vec<u32>),
    #[error("a request {0}: {1:x?}")]
    Request(&'static str, Request),
    #[error("a completion {0}: {1:x?}")]
    Completion(&'static str, Completion),
    #[error("enumeration failed: {0}")]
    Enumeration(&'static str),
    #[error("at the hard block, {0}")]
    HardBlock(&'static str),
}

/// Watches the node's transmit handshake.
#[derive(Default)]
pub(super) struct Handshake {
    waiting: Option<Beat>,
    inside: bool,
}

impl Handshake {
    pub fn check(&mut self, beat: Option<Beat>, ready: bool) -> Result<(), Violation> {
        if self.waiting.take().is_some_and(|waiting| Some(waiting) != beat) {
            return Err(Violation::Unsteady);
        }
        let Some(beat) = beat else {
            return if self.inside { Err(Violation::Gap) } else { Ok(()) };
        };
        if ready {
            self.inside = !beat.last;
        } else {
            self.waiting = Some(beat);
        }
        match (beat.keep, beat.last) {
            (0xFF, _) | (0x0F, true) => Ok(()),
            (keep, _) => Err(Violation::Keep(keep)),
        }
    }
}

/// The header of a TLP from the node, which must have no bit but those of its fields.
pub(super) fn exact_header(tlp: &[u32]) -> Result<Header, Violation> {
    let (header, mut exact) = (Header::decode(tlp)?.0, Vec::with_capacity(4));
    match header {
        Header::Request(request) => request.encode(&mut exact),
        Header::Completion(answer) => answer.encode(&mut exact),
    }
    match tlp.starts_with(&exact) {
        true => Ok(header),
        false => Err(Violation::StrayBits(tlp.iter().take(exact.len()).copied().collect())),
    }
}

/// What the host has allowed the node to request.
#[derive(Default)]
pub(super) struct Limits {
    pub requester: u16,
    pub bus_master: bool,
    pub max_payload: usize,
    pub max_read_request: usize,
    /// A bit for each read whose last completion has not reached the node.
    pub tags_in_use: u32,
}

impl Limits {
    pub fn check(&self, request: &Request) -> Result<(), Violation> {
        let bytes = request.dwords * 4;
        let is_read = !request.has_data;
        let tag = request.transaction.tag;
        let broken = if request.kind != kind::MEMORY {
            "is not a memory read or write"
        } else if !self.bus_master {
            "came with bus mastering off"
        } else if request.transaction.requester != self.requester {
            "has the wrong requester id"
        } else if request.poisoned {
            "is poisoned"
        } else if request.transaction.class != 0 || request.transaction.attributes != 0 {
            "asks for looser ordering"
        } else if request.address % PAGE_BYTES + bytes as u64 > PAGE_BYTES {
            "crosses 4 KiB"
        } else if !is_read && bytes > self.max_payload {
            "exceeds the maximum payload"
        } else if is_read && bytes > self.max_read_request {
            "exceeds the maximum read request"
        } else if !enables_are_one_run(request) {
            "has illegal, scattered or no byte enables"
        } else if is_read && tag >= TAGS {
            "has an extended tag"
        } else if is_read && self.tags_in_use >> tag & 1 == 1 {
            "has a tag that is in use"
        } else {
            return Ok(());
        };
        Err(Violation::Request(broken, *request))
    }
}

/// PCI Express allows holes in short requests, but the node has no reason to send any.
fn enables_are_one_run(request: &Request) -> bool {
    let (first, last) = (request.first_enables, request.last_enables);
    if request.dwords == 1 {
        last == 0 && matches!(first, 1 | 2 | 3 | 4 | 6 | 7 | 8 | 12 | 14 | 15)
    } else {
        matches!(first, 8 | 12 | 14 | 15) && matches!(last, 1 | 3 | 7 | 15)
    }
}

/// Checks the node's next completion for `request`, which has had `received` bytes.
pub(super) fn check_answer(
    request: &Request,
    received: usize,
    answer: &Completion,
    max_payload: usize,
) -> Result<(), Violation> {
    let first = request.completion(answer.completer, answer.status);
    let byte_count = first.byte_count - received;
    let address = usize::from(first.lower_address) + received;
    let carries_data = answer.is_success() && !request.has_data;
    let rest = if carries_data { (address % 4 + byte_count).div_ceil(4) } else { 0 };
    let lower_address = address as u8 & 0x7F;
    let fits = *answer == Completion { byte_count, lower_address, dwords: answer.dwords, ..first };
    let end = (address / 4 + answer.dwords) as u64 * 4;
    let broken = if !fits || answer.dwords > rest || (answer.dwords == 0) == carries_data {
        "does not fit its request"
    } else if answer.dwords * 4 > max_payload {
        "exceeds the maximum payload"
    } else if answer.dwords < rest && !end.is_multiple_of(COMPLETION_BOUNDARY) {
        "is cut off the completion boundary"
    } else {
        return Ok(());
    };
    Err(Violation::Completion(broken, *answer))
}
