//! What passes between a real process and a simulated machine, over a private Unix socket.
//!
//! A process first opens a lifeline, which carries only its [`Hello`] and closes when it ends. Each
//! of its threads then opens a connection, on which every [`Request`] gets one [`Response`].
//!
//! This crate is internal to scivia: any release may change it.

use std::ffi::OsString;
use std::io::{self, Read};
use std::path::PathBuf;
use std::time::Duration;

use scivia_host::agent::{Answer, Call, Mapping};
use serde::{Deserialize, Serialize, de::DeserializeOwned};

/// Both ends must come from one release.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");
/// The most bytes that one [`Request::Store`] or [`Request::Load`] moves.
pub const MAX_ACCESS: usize = 4096;
const LENGTH_BYTES: usize = 4;

/// Where a process runs. It inherits this through its environment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seat {
    pub rank: usize,
    pub node: usize,
    pub nodes: usize,
    pub socket: PathBuf,
}

impl Seat {
    pub const VARIABLE: &str = "SCIVIA_SEAT";

    pub fn to_variable(&self) -> OsString {
        let mut value = OsString::from(format!("{}:{}:{}:", self.rank, self.node, self.nodes));
        value.push(&self.socket);
        value
    }

    pub fn from_environment() -> Option<Self> {
        let value = std::env::var(Self::VARIABLE).ok()?;
        let mut parts = value.splitn(4, ':');
        let mut number = || parts.next()?.parse().ok();
        let (rank, node, nodes) = (number()?, number()?, number()?);
        Some(Self { rank, node, nodes, socket: parts.next()?.into() })
    }
}

/// The first message of a connection. Its layout never changes.
#[derive(Debug, Serialize, Deserialize)]
pub struct Hello {
    pub version: String,
    pub rank: usize,
    pub pid: i32,
    /// `None` on the lifeline.
    pub thread: Option<i32>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// A system call, with the pages that the agent may pin during it. Gives `Answer`.
    Call {
        call: Call,
        pages: Vec<Pages>,
    },
    /// Gives `Done` or `Unmapped`. With `gather`, it may leave in one write with its neighbours.
    Store {
        at: Place,
        bytes: Vec<u8>,
        gather: bool,
    },
    /// Gives `Bytes` or `Unmapped`.
    Load {
        at: Place,
        length: usize,
    },
    /// A poll found nothing. Gives `Relaxed`.
    Relax,
    /// The thread is still making its spare polls. Gives `Done`, and takes no time.
    Alive,
    /// Gives `Time`.
    Now,
    /// Gives `Unpinned`: the pages that have lost their last pin since the last such request.
    TakeUnpinned,
    /// Stops the clock until `Forked`. Both give `Done`.
    Forking,
    Forked,
    /// What the thread waits for, in a library's own words. Gives `Done`, and takes no time.
    Explain(Option<String>),
    /// The ranks need no time to report the next failure. Gives `Done`.
    Abort,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Response {
    Done,
    /// `unpinned` says that a `TakeUnpinned` is due. `restarts` is the agent's count of them.
    Answer {
        answer: Answer,
        unpinned: bool,
        restarts: u64,
    },
    /// The time of `spare` more polls has passed too. Until its next request of another kind, the
    /// thread may make them without a word.
    Relaxed {
        spare: u64,
        restarts: u64,
    },
    Bytes(Vec<u8>),
    /// The agent has not mapped that place for this process.
    Unmapped,
    Time(Duration),
    Unpinned(Vec<Frame>),
    /// The process is about to be killed. It writes out what it has printed, and asks again.
    Flush,
}

/// A byte of a device.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Place {
    pub mapping: Mapping,
    pub offset: u64,
}

/// Whole pages of a process, on consecutive frames.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Pages {
    pub address: u64,
    pub length: u64,
    pub first: Frame,
}

/// A page of memory that stays in place whatever the program maps and unmaps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Frame {
    pub backing: Backing,
    pub offset: u64,
}

/// What a [`Frame`]'s offset points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Backing {
    /// The file that the process holds under this descriptor.
    File(i32),
    /// The process's address space, where it keeps a second mapping of shared memory.
    Alias,
}

/// A message, behind its length.
pub fn encode(message: &impl Serialize) -> Vec<u8> {
    let mut bytes = postcard::to_extend(message, vec![0; LENGTH_BYTES]).expect("it is plain data");
    let length = (bytes.len() - LENGTH_BYTES) as u32;
    bytes[..LENGTH_BYTES].copy_from_slice(&length.to_le_bytes());
    bytes
}

/// Bytes that have been read, and not yet decoded.
#[derive(Default)]
pub struct Inbox(Vec<u8>);

impl Inbox {
    /// Reads once. The end of the stream is an error.
    pub fn fill(&mut self, mut stream: impl Read) -> io::Result<()> {
        let mut chunk = [0; 1024];
        match stream.read(&mut chunk) {
            Ok(0) => return Err(io::ErrorKind::UnexpectedEof.into()),
            Ok(count) => self.0.extend_from_slice(&chunk[..count]),
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return Err(error),
        }
        Ok(())
    }

    /// The oldest message, if all of it has come.
    pub fn take<T: DeserializeOwned>(&mut self) -> io::Result<Option<T>> {
        let Some((length, rest)) = self.0.split_first_chunk() else { return Ok(None) };
        let Some(body) = rest.get(..u32::from_le_bytes(*length) as usize) else { return Ok(None) };
        let message = postcard::from_bytes(body).map_err(io::Error::other)?;
        self.0.drain(..LENGTH_BYTES + body.len());
        Ok(Some(message))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_that_comes_byte_by_byte_is_taken_once_when_whole() {
        let (bytes, mut inbox) = (encode(&"whole"), Inbox::default());
        for byte in bytes.chunks(1) {
            assert_eq!(inbox.take::<String>().unwrap(), None);
            inbox.fill(byte).unwrap();
        }
        assert_eq!(inbox.take::<String>().unwrap().as_deref(), Some("whole"));
        assert_eq!(inbox.take::<String>().unwrap(), None);
    }
}
