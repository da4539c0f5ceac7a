//! A program's sends, receives and probes.

use std::cell::RefCell;
use std::rc::Rc;

use crate::communicator::{Communicator, Lane};
use crate::datatype::Buffer;
use crate::device::{Device, Ending, Found, Pattern, Receive, Send};
use crate::error::{Class, Result};

pub const ANY_SOURCE: i32 = -1;
pub const ANY_TAG: i32 = -2;
pub const PROC_NULL: i32 = -3;

/// A ready send is a standard one.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    Standard,
    Synchronous,
    Buffered,
}

#[derive(Clone, Copy, Debug)]
pub struct Status {
    pub source: i32,
    pub tag: i32,
    pub bytes: usize,
    pub is_cancelled: bool,
}

impl Status {
    pub const EMPTY: Self =
        Self { source: ANY_SOURCE, tag: ANY_TAG, bytes: 0, is_cancelled: false };
    const FROM_NOBODY: Self = Self { source: PROC_NULL, ..Self::EMPTY };

    fn of(found: Found, communicator: &Communicator) -> Self {
        let source = communicator.partners().group.rank_of(found.source);
        let source = source.map_or(ANY_SOURCE, |rank| rank as i32);
        Self { source, tag: found.tag, bytes: found.length, is_cancelled: false }
    }
}

/// The budget for buffered sends. Their copies lie on the heap, so it never fragments.
#[derive(Default)]
pub struct Attached {
    /// The address and size that the program gave.
    pub buffer: Option<(usize, usize)>,
    sends: Vec<Rc<Send>>,
}

impl Attached {
    /// Whether every message has left.
    pub fn is_idle(&mut self) -> bool {
        self.sends.retain(|send| send.ending().is_none());
        self.sends.is_empty()
    }

    fn held(&mut self) -> usize {
        self.is_idle();
        self.sends.iter().map(|send| send.len()).sum()
    }

    fn reserve(&mut self, length: usize, device: &mut Device) -> Result {
        let size = self.buffer.map_or(0, |(_, size)| size);
        let fits = device.poll(|_| self.held() + length <= size);
        let why =
            || format!("a buffered send needs {length} bytes, and {} are free", size - self.held());
        Class::BUFFER.unless(fits, why)
    }
}

enum Plan {
    Send(Buffer, usize, i32, Mode),
    Receive(Buffer, Pattern),
    /// With `MPI_PROC_NULL`.
    Nothing,
}

enum Activity {
    Send(Rc<Send>),
    /// It is done at once, unless it is being cancelled.
    Buffered(Rc<Send>, bool),
    Receive(Rc<Receive>),
    Nothing,
}

pub struct Request {
    communicator: Rc<Communicator>,
    plan: Plan,
    activity: RefCell<Option<Activity>>,
}

pub fn check_tag(tag: i32) -> Result<i32> {
    Class::TAG.unless(tag >= 0, || format!("the tag is {tag}")).map(|()| tag)
}

/// `None` for `MPI_PROC_NULL`.
fn pattern(communicator: &Communicator, from: i32, tag: i32) -> Result<Option<Pattern>> {
    let group = &communicator.partners().group;
    let tag = (tag != ANY_TAG).then(|| check_tag(tag)).transpose()?;
    let source = match from {
        PROC_NULL => return Ok(None),
        ANY_SOURCE => None,
        _ => Some(group.members()[group.check_rank(from)?]),
    };
    Ok(Some(Pattern { context: communicator.context.id(Lane::Program), source, tag }))
}

pub fn probe(
    communicator: &Communicator,
    from: i32,
    tag: i32,
    may_wait: bool,
) -> Result<Option<Status>> {
    let Some(pattern) = pattern(communicator, from, tag)? else {
        return Ok(Some(Status::FROM_NOBODY));
    };
    let mut device = communicator.process().device.borrow_mut();
    device.seek(may_wait, |device| device.probe(pattern).is_some());
    Ok(device.probe(pattern).transpose()?.map(|found| Status::of(found, communicator)))
}

impl Request {
    pub fn to_send(
        communicator: &Rc<Communicator>,
        data: Buffer,
        to: i32,
        tag: i32,
        mode: Mode,
    ) -> Result<Self> {
        let tag = check_tag(tag)?;
        let plan = match to {
            PROC_NULL => Plan::Nothing,
            _ => Plan::Send(data, communicator.partners().group.check_rank(to)?, tag, mode),
        };
        Ok(Self { communicator: communicator.clone(), plan, activity: None.into() })
    }

    pub fn to_receive(
        communicator: &Rc<Communicator>,
        into: Buffer,
        from: i32,
        tag: i32,
    ) -> Result<Self> {
        let plan =
            pattern(communicator, from, tag)?.map_or(Plan::Nothing, |it| Plan::Receive(into, it));
        Ok(Self { communicator: communicator.clone(), plan, activity: None.into() })
    }

    pub fn start(&self, attached: &mut Attached) -> Result {
        Class::REQUEST.unless(!self.is_active(), || "the request is already active".into())?;
        let device = &mut self.communicator.process().device.borrow_mut();
        let activity = match &self.plan {
            Plan::Send(data, to, tag, mode) => {
                let (peer, envelope) =
                    self.communicator.partners().address(*to, Lane::Program, *tag);
                let send = |data| Send::new(peer, envelope, data, *mode == Mode::Synchronous);
                if *mode == Mode::Buffered {
                    attached.reserve(data.len(), device)?;
                    let send = device.send(send(data.packed()?));
                    attached.sends.push(send.clone());
                    Activity::Buffered(send, false)
                } else {
                    Activity::Send(device.send(send(data.clone())))
                }
            }
            Plan::Receive(into, pattern) => {
                Activity::Receive(device.receive(Receive::new(*pattern, into.clone())))
            }
            Plan::Nothing => Activity::Nothing,
        };
        self.activity.replace(Some(activity));
        Ok(())
    }

    pub fn cancel(&self) -> Result {
        let device = &mut self.communicator.process().device.borrow_mut();
        match &mut *self.activity.borrow_mut() {
            None => return Err(Class::REQUEST.because("the request is not active")),
            Some(Activity::Send(send)) => device.cancel_send(send),
            Some(Activity::Buffered(send, is_cancelling)) => {
                *is_cancelling = true;
                device.cancel_send(send);
            }
            Some(Activity::Receive(receive)) => device.cancel_receive(receive),
            Some(Activity::Nothing) => {}
        }
        Ok(())
    }

    pub fn is_active(&self) -> bool {
        self.activity.borrow().is_some()
    }

    /// How an active request has ended, if it has.
    pub fn result(&self) -> Option<(Status, Result)> {
        let activity = self.activity.borrow();
        let (ending, into) = match activity.as_ref()? {
            Activity::Nothing => return Some((Status::FROM_NOBODY, Ok(()))),
            Activity::Buffered(_, false) => (Ending::Sent, None),
            Activity::Send(send) | Activity::Buffered(send, _) => (send.ending()?, None),
            Activity::Receive(receive) => (receive.ending()?, Some(&receive.into)),
        };
        Some(match (ending, into) {
            (Ending::Received(found), Some(into)) => {
                let status = Status {
                    bytes: found.length.min(into.len()),
                    ..Status::of(found, &self.communicator)
                };
                (status, into.check_room(found.length))
            }
            (Ending::Cancelled, _) => (Status { is_cancelled: true, ..Status::EMPTY }, Ok(())),
            (Ending::Failed(error), _) => (Status::EMPTY, Err(error)),
            _ => (Status::EMPTY, Ok(())),
        })
    }

    /// Waits for its result, and makes it inactive.
    pub fn finish(&self) -> (Status, Result) {
        let is_over = |_: &Device| !self.is_active() || self.result().is_some();
        self.communicator.process().device.borrow_mut().wait(is_over);
        let result = self.result().unwrap_or((Status::EMPTY, Ok(())));
        self.activity.take();
        result
    }
}
