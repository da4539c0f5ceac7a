//! A send and a receive, which the device shares with whoever waits for them.

use std::cell::{Cell, RefCell};
use std::fmt;

use crate::datatype::Buffer;
use crate::error::Error;

/// What a receive selects a message by, besides its sender.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Envelope {
    /// The receiver's name for the communicator. It is below [`CONTEXTS`].
    pub context: u32,
    pub tag: i32,
}

pub const CONTEXTS: u32 = 1 << 20;

/// `None` is a wildcard.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    pub context: u32,
    pub source: Option<usize>,
    pub tag: Option<i32>,
}

impl Pattern {
    pub fn matches(&self, source: usize, envelope: Envelope) -> bool {
        self.context == envelope.context
            && self.source.is_none_or(|wanted| wanted == source)
            && self.tag.is_none_or(|wanted| wanted == envelope.tag)
    }
}

impl fmt::Display for Pattern {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let source = self.source.map_or("any rank".into(), |rank| format!("rank {rank}"));
        write!(formatter, "from {source}{}", self.tag.map(describe_tag).unwrap_or_default())
    }
}

pub fn describe_tag(tag: i32) -> String {
    if tag < 0 { " in a collective".into() } else { format!(" with tag {tag}") }
}

/// A message, as its receiver learns of it.
#[derive(Clone, Copy, Debug)]
pub struct Found {
    pub source: usize,
    pub tag: i32,
    /// As it was sent, whatever room the receive has.
    pub length: usize,
}

#[derive(Clone, Debug)]
pub enum Ending {
    Sent,
    Received(Found),
    Cancelled,
    Failed(Error),
}

/// Empty while the device works.
#[derive(Debug, Default)]
pub struct Outcome(RefCell<Option<Ending>>);

impl Outcome {
    pub fn get(&self) -> Option<Ending> {
        self.0.borrow().clone()
    }

    pub(super) fn set(&self, ending: Ending) {
        self.0.replace(Some(ending));
    }
}

#[derive(Debug)]
pub struct Send {
    pub(super) peer: usize,
    pub(super) envelope: Envelope,
    pub(super) data: Buffer,
    /// It may end only once a receive has matched it.
    pub(super) is_synchronous: bool,
    /// Its place among the messages to that peer, from when its first packet has left.
    pub(super) number: Cell<Option<u32>>,
    /// The peer has been asked to give it back, and has not answered.
    pub(super) is_recalled: Cell<bool>,
    pub(super) outcome: Outcome,
}

impl Send {
    pub fn new(peer: usize, envelope: Envelope, data: Buffer, is_synchronous: bool) -> Self {
        let (number, is_recalled, outcome) = Default::default();
        Self { peer, envelope, data, is_synchronous, number, is_recalled, outcome }
    }

    pub fn ending(&self) -> Option<Ending> {
        self.outcome.get().filter(|_| !self.is_recalled.get())
    }

    pub fn len(&self) -> usize {
        self.data.len()
    }
}

#[derive(Debug)]
pub struct Receive {
    pub(super) pattern: Pattern,
    pub into: Buffer,
    pub(super) outcome: Outcome,
}

impl Receive {
    pub fn new(pattern: Pattern, into: Buffer) -> Self {
        Self { pattern, into, outcome: Outcome::default() }
    }

    pub fn ending(&self) -> Option<Ending> {
        self.outcome.get()
    }
}
