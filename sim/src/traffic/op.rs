//! The ways in which a message can travel.

use scivia_gen::Design;
use scivia_spec::mailbox::MAX_BYTES;

named! {
    /// How a message travels.
    #[derive(Default)]
    #[non_exhaustive]
    pub enum Op("op") {
        /// Into the buffer of the receiver's next receive descriptor.
        #[default]
        Send = "send",
        /// Straight to an address in the receiver's registered memory.
        RdmaWrite = "rdma-write",
        /// From such an address into the sender's memory.
        RdmaRead = "rdma-read",
        /// The CPU's stores through a window, or its write bursts on AXI4.
        Store = "store",
        /// The CPU's loads through a window, or its read bursts.
        Load = "load",
        /// A lock on 4 or 8 bytes, through a window or an AXI4 node's registers.
        Atomic = "atomic",
        /// Up to 96 bytes, from the CPU to the ring of the receiver's mailbox.
        Mailbox = "mailbox",
    }
}

/// What two nodes need between them for an op. None keeps order with another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Path {
    Vi,
    Window,
    Mailbox,
}

/// How many peers a node can have on a path, and how to say so.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limit {
    pub peers: usize,
    pub each_needs: &'static str,
    pub key: &'static str,
}

impl Limit {
    const NONE: Self = Self { peers: usize::MAX, each_needs: "", key: "" };
}

impl Path {
    pub fn limit(self, design: &Design) -> Limit {
        let params = design.params();
        match self {
            _ if params.axi.is_some() => Limit::NONE,
            Self::Mailbox => Limit::NONE,
            Self::Vi => Limit { peers: params.contexts, each_needs: "a VI", key: "via.contexts" },
            Self::Window => {
                Limit { peers: params.imports, each_needs: "an import", key: "window.imports" }
            }
        }
    }
}

impl Op {
    pub(crate) fn path(self) -> Path {
        match self {
            Self::Send | Self::RdmaWrite | Self::RdmaRead => Path::Vi,
            Self::Store | Self::Load | Self::Atomic => Path::Window,
            Self::Mailbox => Path::Mailbox,
        }
    }

    /// Whether its bytes travel toward the node that starts it.
    pub(crate) fn pulls(self) -> bool {
        matches!(self, Self::RdmaRead | Self::Load)
    }

    /// The node that has the bytes and the one that gets them, given its sender and receiver.
    pub(crate) fn holders(self, [from, to]: [usize; 2]) -> [usize; 2] {
        if self.pulls() { [to, from] } else { [from, to] }
    }

    /// Why the design's nodes lack it, as `cause; fix`.
    pub(crate) fn check_bus(self, design: &Design) -> Result<(), String> {
        if self.path() != Path::Window && design.axi().is_some() {
            return Err(format!(
                "`{self}` needs VIA, which an AXI4 node lacks; use store, load or atomic"
            ));
        }
        if self == Self::Mailbox && design.params().mailboxes == 0 {
            return Err("this design has no mailboxes; raise via.mailboxes".into());
        }
        Ok(())
    }

    /// Why it cannot have this size, as `cause; fix`.
    pub(crate) fn check_size(self, size: usize) -> Result<(), String> {
        match (self, size) {
            (Self::Atomic, 4 | 8) => Ok(()),
            (Self::Atomic, _) => Err(format!("an atomic cannot have {size} bytes; use 4 or 8")),
            (Self::Store | Self::Load, 0) => {
                Err(format!("a CPU cannot {self} 0 bytes; use a size of 1 or more"))
            }
            (Self::Mailbox, _) if size > MAX_BYTES => {
                Err(format!("a mailbox cannot take {size} bytes; use at most {MAX_BYTES}"))
            }
            _ => Ok(()),
        }
    }
}
