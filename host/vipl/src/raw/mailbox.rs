//! A mailbox: a ring in the process's memory, which the card fills, and four slots on the card.

use std::{
    collections::VecDeque,
    mem,
    sync::{
        Arc, Mutex,
        atomic::{AtomicU32, AtomicU64, Ordering},
    },
    time::Duration,
};

use scivia_host::agent::{Call, MailboxId, MailboxInfo, Reply};
use scivia_spec::mailbox::{self, CELL_BYTES, MAX_BYTES, MAX_CELLS, Reader, Writer, bell};

use super::{MemoryAttributes, Nic, Pages, Region, TagId, invalid, lock, unmapped};
use crate::{Error, MailAddress, MailFailure, MailboxOptions};

/// A wait looks at the clock once in so many polls.
const POLLS: usize = 32;

/// Sends and receives messages of up to 96 bytes, with no connection and no system call.
///
/// The card raises no interrupt for it, so every wait polls. Dropping it closes it. Flush it first:
/// the card goes on delivering only until the mailbox's number is needed.
#[derive(Debug)]
pub struct Mailbox {
    nic: Arc<Nic>,
    info: MailboxInfo,
    key: u32,
    restarts: u64,
    /// `None` once the mailbox is closed.
    state: Mutex<Option<State>>,
}

#[derive(Debug)]
struct State {
    pages: Pages,
    ring: Region,
    reader: Reader,
    writer: Writer,
    /// Where the open messages go, oldest first.
    addressees: VecDeque<MailAddress>,
    /// The first for each addressee, until a flush has told of it.
    undelivered: VecDeque<Undelivered>,
}

/// A message that has been taken from a mailbox.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mail {
    /// The sender's node, and the number of its mailbox there.
    pub node: u16,
    pub mailbox: u8,
    length: usize,
    data: [u8; MAX_BYTES],
}

/// A message that was given up.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a message to mailbox {} of node {} failed: {why:?}", to.mailbox, to.node)]
#[non_exhaustive]
pub struct Undelivered {
    pub to: MailAddress,
    pub why: MailFailure,
}

impl Mail {
    pub fn bytes(&self) -> &[u8] {
        &self.data[..self.length]
    }

    /// The sender's address, given its key.
    pub fn sender(&self, key: u32) -> MailAddress {
        MailAddress { node: self.node, mailbox: self.mailbox, key }
    }
}

impl State {
    fn word(&self, offset: u64) -> u64 {
        // SAFETY: the offset is that of an aligned word of the ring, which only the card writes.
        unsafe { AtomicU64::from_ptr(self.pages.at(offset as usize).cast().as_ptr()) }
            .load(Ordering::Acquire)
    }

    /// Frees the slots of the messages that have ended.
    fn reap(&mut self) {
        let place = self.pages.at(mailbox::CREDIT as usize).cast().as_ptr();
        // SAFETY: as in `word`.
        let credit = unsafe { AtomicU32::from_ptr(place) }.load(Ordering::Acquire);
        while let Some(ending) = self.writer.take_ending(credit) {
            let to = self.addressees.pop_front().expect("each open message has one");
            if let Err(why) = ending
                && self.undelivered.iter().all(|known| known.to != to)
            {
                self.undelivered.push_back(Undelivered { to, why });
            }
        }
    }

    fn take(&mut self) -> Option<Mail> {
        let arrival = self.reader.take(self.word(self.reader.offset()))?;
        let mut data = [0; MAX_BYTES];
        for (part, offset) in data[..arrival.bytes].chunks_mut(8).zip((arrival.offset..).step_by(8))
        {
            part.copy_from_slice(&self.word(offset).to_le_bytes()[..part.len()]);
        }
        Some(Mail { node: arrival.node, mailbox: arrival.mailbox, length: arrival.bytes, data })
    }
}

impl Mailbox {
    /// Opens a mailbox whose ring is registered under that tag.
    pub fn open(nic: &Arc<Nic>, tag: TagId, options: MailboxOptions) -> Result<Self, Error> {
        let (key, cells) = (options.key, u64::from(options.cells));
        if cells > MAX_CELLS {
            return Err(invalid("a mailbox has at most 4,096 cells"));
        }
        let pages = Pages::new((cells * CELL_BYTES) as usize)?;
        // SAFETY: the pages hold nothing else, and outlive the registration.
        let ring = unsafe {
            nic.register(pages.address(), pages.bytes() as u64, MemoryAttributes::new(tag))
        }?;
        let opened = ask!(nic, Call::OpenMailbox { ring, options }, Reply::Mailbox(info) => info);
        let (reader, writer) = (Reader::new(cells), Writer::default());
        let state = State {
            pages,
            ring,
            reader,
            writer,
            addressees: VecDeque::new(),
            undelivered: VecDeque::new(),
        };
        match opened {
            Ok(info) => {
                let restarts = nic.restarts();
                Ok(Self { nic: nic.clone(), info, key, restarts, state: Some(state).into() })
            }
            Err(error) => {
                withdraw(nic, state);
                Err(error)
            }
        }
    }

    /// Refuses further messages. Waits on it end with [`Error::InvalidParameter`].
    pub fn close(&self) -> Result<(), Error> {
        let mut state = lock(&self.state);
        state.as_ref().ok_or_else(closed)?;
        ask!(self.nic, Call::CloseMailbox { mailbox: self.id() })?;
        state.take().into_iter().for_each(|state| withdraw(&self.nic, state));
        Ok(())
    }

    pub fn id(&self) -> MailboxId {
        self.info.mailbox
    }

    /// What a sender needs.
    pub fn address(&self) -> MailAddress {
        MailAddress { node: self.nic.info().node, mailbox: self.info.number, key: self.key }
    }

    /// Replaces the nodes that may send to it. With `None` all may.
    pub fn set_senders(&self, senders: Option<&[u16]>) -> Result<(), Error> {
        ask!(self.nic, Call::SetSenders { mailbox: self.id(), senders: senders.map(Vec::from) })
    }

    /// Gives the card a message, once it has a free slot. Only [`flush`](Self::flush) tells of a
    /// failure on the way. A timeout of zero looks once.
    pub fn send(
        &self,
        to: MailAddress,
        bytes: &[u8],
        timeout: Option<Duration>,
    ) -> Result<(), Error> {
        if bytes.len() > MAX_BYTES {
            return Err(invalid("a mailbox takes at most 96 bytes"));
        }
        if u64::from(to.mailbox) > bell::MAILBOX.max() || u64::from(to.key) > bell::KEY.max() {
            return Err(invalid("a mailbox's number has 5 bits, and its key 24"));
        }
        self.wait("a free slot of its mailbox", timeout, |state| {
            state.reap();
            let Some(posting) = state.writer.post(to, bytes) else { return Ok(None) };
            state.addressees.push_back(to);
            self.store(posting.offset(), posting.bytes()).map(Some)
        })
    }

    /// Takes the oldest message. Each sender's come in order. A timeout of zero looks once.
    pub fn receive(&self, timeout: Option<Duration>) -> Result<Mail, Error> {
        self.wait("a message in its mailbox", timeout, |state| {
            let mail = state.take();
            // It fails if a reset has taken the mailbox, whose messages are good all the same.
            let _ =
                state.reader.report().map(|taken| self.store(mailbox::TAKEN, &taken.to_le_bytes()));
            Ok(mail)
        })
    }

    /// Waits until every message is in its ring or given up, and tells of one addressee whose
    /// messages failed. Call it again for the next.
    pub fn flush(&self, timeout: Option<Duration>) -> Result<Result<(), Undelivered>, Error> {
        self.wait("its mailbox's messages to be taken", timeout, |state| {
            state.reap();
            Ok((state.writer.open() == 0)
                .then(|| state.undelivered.pop_front().map_or(Ok(()), Err)))
        })
    }

    /// Where the oldest message that has not ended goes. It holds back the later ones.
    pub fn awaited(&self) -> Option<MailAddress> {
        let mut state = lock(&self.state);
        let state = state.as_mut()?;
        state.reap();
        state.addressees.front().copied()
    }

    fn store(&self, offset: u64, bytes: &[u8]) -> Result<(), Error> {
        // SAFETY: this page names no memory.
        unsafe { self.nic.system.store(&self.info.doorbell, offset, bytes) }
            .map_err(|error| if self.nic.is_closed() { unmapped(error) } else { lost() })
    }

    fn wait<T>(
        &self,
        awaited: &str,
        timeout: Option<Duration>,
        mut poll: impl FnMut(&mut State) -> Result<Option<T>, Error>,
    ) -> Result<T, Error> {
        let mut look = || {
            self.nic.check_open()?;
            let found = poll(lock(&self.state).as_mut().ok_or_else(closed)?)?;
            if found.is_none() && self.nic.restarts() > self.restarts {
                return Err(lost());
            }
            Ok(found.or_else(|| {
                self.nic.relax();
                None
            }))
        };
        if let Some(found) = look()? {
            return Ok(found);
        }
        if timeout == Some(Duration::ZERO) {
            return Err(Error::Timeout);
        }
        let deadline = timeout.and_then(|timeout| self.nic.now().checked_add(timeout));
        self.nic.explain(Some(awaited.into()));
        let ended = loop {
            if let Some(ended) = (0..POLLS).find_map(|_| look().transpose()) {
                break ended;
            }
            if deadline.is_some_and(|deadline| self.nic.now() >= deadline) {
                break Err(Error::Timeout);
            }
        };
        self.nic.explain(None);
        ended
    }
}

fn withdraw(nic: &Nic, state: State) {
    if nic.deregister(state.ring).is_err() && !nic.is_closed() {
        // The card may still write it.
        mem::forget(state.pages);
    }
}

fn closed() -> Error {
    invalid("the mailbox is closed")
}

fn lost() -> Error {
    Error::Resource("a reset or a failure of the card has taken the mailbox".into())
}

impl Drop for Mailbox {
    fn drop(&mut self) {
        let _ = self.close();
        lock(&self.state).take().into_iter().for_each(|state| withdraw(&self.nic, state));
    }
}
