//! The agent's system calls, as plain data.
//!
//! Each [`Call`] gets exactly one [`Answer`]. A timeout is in the device's time, counts from the
//! call, and is endless when `None`. Posting and polling are not here: they need no call.

mod answers;
mod attributes;
mod names;
mod routing;
mod values;

use std::time::Duration;

pub use answers::{Answer, Answered, Refusal, Reply};
pub use attributes::{MailboxOptions, MemoryAttributes, Reliability, Service, ViAttributes};
pub use names::{CqId, ExportId, ImportId, MailboxId, NicId, ProcessId, RequestId, TagId, ViId};
use serde::{Deserialize, Serialize};
pub use values::{
    Address, AsyncError, CqInfo, ErrorCode, ImportInfo, Limits, MailboxInfo, Mapping, NicInfo,
    Port, Queue, Region, Resource, ViInfo, ViState,
};

/// The longest discriminator, in bytes.
pub const MAX_DISCRIMINATOR: usize = 64;

/// What a process asks. It is answered with [`Reply::Done`], unless another reply is named.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Call {
    /// Gives [`Reply::Nic`]. A process may open a device several times.
    OpenNic {
        port: Port,
    },
    /// Reclaims all that was made through this handle, and ends the calls that wait on it.
    /// Refused while the device has failed, since it may then still reach the memory.
    CloseNic {
        nic: NicId,
    },

    /// Gives [`Reply::Tag`].
    CreateTag {
        nic: NicId,
    },
    /// Refused while a VI, a mailbox or a region has the tag.
    DestroyTag {
        nic: NicId,
        tag: TagId,
    },

    /// Pins whole pages, and gives [`Reply::Registered`].
    Register {
        nic: NicId,
        address: u64,
        length: u64,
        attributes: MemoryAttributes,
    },
    /// Also revokes the region's exports. Nothing lands through the handle afterwards.
    Deregister {
        region: Region,
    },
    /// Refused while the region has exports.
    SetMemory {
        region: Region,
        attributes: MemoryAttributes,
    },
    /// Gives [`Reply::Memory`].
    QueryMemory {
        region: Region,
    },

    /// Gives [`Reply::Vi`], and maps the doorbell.
    CreateVi {
        nic: NicId,
        attributes: ViAttributes,
        send_cq: Option<CqId>,
        receive_cq: Option<CqId>,
    },
    /// The owner destroys an idle VI. A guest only gives up its doorbell.
    DestroyVi {
        vi: ViId,
    },
    /// Unless the VI is idle, only its rights to RDMA may change. A new tag flushes its receives.
    SetVi {
        vi: ViId,
        attributes: ViAttributes,
    },
    /// Gives [`Reply::ViStatus`].
    QueryVi {
        vi: ViId,
    },
    /// Lets another process of this node attach the VI.
    GrantVi {
        vi: ViId,
        to: ProcessId,
    },
    /// Gives [`Reply::Vi`], and maps the doorbell. The guest may register memory under the VI's
    /// tag, post, query and arm; connections stay the owner's business.
    AttachVi {
        nic: NicId,
        vi: ViId,
    },

    /// Listens for one request, and gives [`Reply::Incoming`].
    ConnectWait {
        nic: NicId,
        discriminator: Vec<u8>,
        timeout: Option<Duration>,
    },
    /// Answered when both ends are connected. After a mismatch the request stays open.
    ConnectAccept {
        request: RequestId,
        vi: ViId,
    },
    ConnectReject {
        request: RequestId,
    },
    /// Gives [`Reply::Connected`] when both ends are. After a refusal the VI is idle.
    ConnectRequest {
        vi: ViId,
        local: Vec<u8>,
        remote: Address,
        timeout: Option<Duration>,
    },
    /// Starts to connect to a peer that does the same. Answered at once.
    PeerRequest {
        vi: ViId,
        local: Vec<u8>,
        remote: Address,
        timeout: Option<Duration>,
    },
    /// Gives [`Reply::Connected`], or why not. Unless it may `wait`, [`Refusal::NotDone`].
    PeerResult {
        vi: ViId,
        wait: bool,
    },
    /// Makes a VI idle from any state. Once it is answered the device has let go of every
    /// descriptor; one that it could not reach is still not done, and the caller must flush it.
    Disconnect {
        vi: ViId,
    },

    /// Pins the caller's ring: [`ring_bytes`](scivia_spec::notify::ring_bytes) of zeros from the
    /// start of a page. Gives [`Reply::Cq`], and maps the doorbell.
    CreateCq {
        nic: NicId,
        address: u64,
        entries: u32,
    },
    /// Moves the queue to a new zeroed ring, where it starts from position 0. Once it is answered
    /// the old ring is the caller's again, and holds the earlier entries.
    ResizeCq {
        cq: CqId,
        address: u64,
        entries: u32,
    },
    /// Refused while a VI uses the queue.
    DestroyCq {
        cq: CqId,
    },

    /// Asks that the queue's next completion raise its NIC handle's count of wake-ups, and gives
    /// that count as [`Reply::Wakeups`]. To wait: arm, poll once more, then sleep.
    Arm {
        queue: Queue,
    },
    /// Gives [`Reply::Wakeups`] once the count, which starts at 0, differs from `seen`. Errors and
    /// disconnections raise it too.
    Sleep {
        nic: NicId,
        seen: u64,
        timeout: Option<Duration>,
    },
    /// An endless `Sleep` of a thread that only runs handlers. It is not among the process's
    /// [waits](super::Agent::waiting).
    StandBy {
        nic: NicId,
        seen: u64,
    },
    /// Raises the count, so that one thread can wake the others.
    Wake {
        nic: NicId,
    },
    /// Gives [`Reply::Errors`] at once, oldest first.
    TakeErrors {
        nic: NicId,
    },
    /// Succeeds if that node's agent can be reached.
    Probe {
        nic: NicId,
        node: u16,
    },

    /// Offers part of a region under a `number` that is unused on this device. The region must
    /// allow RDMA reads; importers may store if it allows writes too. Gives [`Reply::Exported`].
    Export {
        region: Region,
        address: u64,
        length: u64,
        number: u64,
    },
    /// Once it is answered, importers' accesses fault.
    Revoke {
        export: ExportId,
    },
    /// Gives [`Reply::Imported`] and maps the window, or [`Refusal::NoMatch`].
    Import {
        nic: NicId,
        node: u16,
        number: u64,
        timeout: Option<Duration>,
    },
    Unimport {
        import: ImportId,
    },

    /// Opens a mailbox under the tag of `ring`: 128 zeros for each cell, from the start of a page.
    /// Gives [`Reply::Mailbox`], and maps its page.
    OpenMailbox {
        ring: Region,
        options: MailboxOptions,
    },
    /// Replaces the nodes that may send to it. With `None` all may.
    SetSenders {
        mailbox: MailboxId,
        senders: Option<Vec<u16>>,
    },
    /// Its messages are still delivered. The ring is the caller's again once it is deregistered.
    CloseMailbox {
        mailbox: MailboxId,
    },

    /// Gives [`Reply::Lost`]: the VIs that a restart has taken from this handle. The device has let
    /// go of their descriptors, and the caller must flush them.
    ListLost {
        nic: NicId,
    },
}
