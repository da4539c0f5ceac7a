//! The thread that runs a NIC handle's Notify handlers and its error callback.
//!
//! It lives only while it has one to run, and sleeps until the device interrupts. Handlers run one
//! at a time with no lock held, so they may call anything.

use std::{
    mem, ptr,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    thread::{self, JoinHandle},
};

use scivia_vipl::{
    AsyncError, Error, Resource, Side,
    raw::{self, CompletionQueue, Queue, Vi},
};

use crate::{
    handles::{Handle, Kind},
    types::{Befell, Boolean, ErrorDescriptor, Return},
};

/// A handler's first argument, which is never followed here.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Context(usize);

pub type OnDescriptor = extern "C" fn(Context, Handle, Handle, *mut u8);
pub type OnEntry = extern "C" fn(Context, Handle, Handle, Boolean);
pub type OnError = extern "C" fn(Context, *mut ErrorDescriptor);

/// A request to run a handler once.
pub enum Watch {
    Work(Arc<Vi>, Side, OnDescriptor),
    Entries(Arc<CompletionQueue>, OnEntry),
}

impl Watch {
    fn queue(&self) -> Queue {
        match self {
            Self::Work(vi, side, _) => vi.queue(*side),
            Self::Entries(cq, _) => Queue::Completions(cq.id()),
        }
    }

    /// Tells whether the request has ended: its handler has run, or its queue is gone.
    fn serve(&self, nic: Handle, context: Context) -> bool {
        let ran = match self {
            Self::Work(vi, side, handler) => vi.take(*side).map(|done| {
                done.map(|done| {
                    handler(
                        context,
                        nic,
                        Handle::new(Kind::Vi, vi.id().0),
                        done.descriptor.as_ptr(),
                    )
                })
            }),
            Self::Entries(cq, handler) => cq.take().map(|entry| {
                let entry = entry?;
                let is_receive = entry.side == Side::Receive;
                handler(context, nic, Handle::new(Kind::Vi, entry.vi.0), is_receive.into());
                Some(())
            }),
        };
        match ran {
            // The mark of an overflow, of which the error callback hears.
            Err(Error::Resource(_)) => self.serve(nic, context),
            other => other != Ok(None),
        }
    }
}

pub struct Handlers {
    nic: Arc<raw::Nic>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    watches: Vec<(Watch, Context)>,
    on_error: Option<(OnError, Context)>,
    thread: Option<JoinHandle<Result<(), Error>>>,
}

impl Handlers {
    pub fn new(nic: &Arc<raw::Nic>) -> Arc<Self> {
        Arc::new(Self { nic: nic.clone(), state: Mutex::default() })
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn watch(self: &Arc<Self>, watch: Watch, context: Context) -> Result<(), Return> {
        self.change(|state| state.watches.push((watch, context)))
    }

    pub fn on_error(
        self: &Arc<Self>,
        handler: Option<OnError>,
        context: Context,
    ) -> Result<(), Return> {
        if self.state().on_error.is_none() {
            // Nobody was listening when these happened.
            self.nic.take_errors()?;
        }
        self.change(|state| state.on_error = handler.map(|handler| (handler, context)))
    }

    /// Once the NIC is closed: returns when no handler runs or will, unless a handler calls it.
    pub fn stop(&self) {
        let State { thread, .. } = mem::take(&mut *self.state());
        if let Some(other) = thread.filter(|it| it.thread().id() != thread::current().id()) {
            // Simulated time goes on during a join, so the handler's own calls can end.
            let _ = other.join();
        }
    }

    fn change(self: &Arc<Self>, edit: impl FnOnce(&mut State)) -> Result<(), Return> {
        let mut state = self.state();
        if state.thread.is_none() {
            let this = self.clone();
            let thread = thread::Builder::new().name("vipl-handlers".into());
            let thread = thread.spawn(move || this.run());
            state.thread = Some(thread.map_err(|_| Return::ErrorResource)?);
        }
        edit(&mut state);
        drop(state);
        Ok(self.nic.wake()?)
    }

    /// Fails once the NIC is closed. Each round follows the reading of the count, so whatever it
    /// misses has raised the count again.
    fn run(&self) -> Result<(), Error> {
        let nic = Handle::new(Kind::Nic, self.nic.info().nic.0);
        let mut seen = 0;
        loop {
            seen = self.nic.stand_by(seen)?;
            self.report_errors(nic)?;
            let waiting = self.serve_watches(nic);
            let mut state = self.state();
            state.watches.splice(..0, waiting);
            if state.watches.is_empty() && state.on_error.is_none() {
                state.thread = None;
                return Ok(());
            }
        }
    }

    /// Gives the requests that still wait, with their queues armed.
    fn serve_watches(&self, nic: Handle) -> Vec<(Watch, Context)> {
        let mut watches = mem::take(&mut self.state().watches);
        let mut armed = Vec::new();
        watches.retain(|(watch, context)| {
            // Requests on one queue are served oldest first.
            if armed.contains(&watch.queue()) {
                return true;
            }
            // A device that has failed cannot be armed, but its restart raises the count.
            let ended = watch.serve(nic, *context)
                || matches!(self.nic.arm(watch.queue()), Err(Error::InvalidParameter(_)))
                || watch.serve(nic, *context);
            armed.extend((!ended).then(|| watch.queue()));
            !ended
        });
        watches
    }

    fn report_errors(&self, nic: Handle) -> Result<(), Error> {
        if self.state().on_error.is_none() {
            return Ok(());
        }
        for error in self.nic.take_errors()? {
            let Some((handler, context)) = self.state().on_error else { break };
            handler(context, &mut describe(nic, error));
        }
        Ok(())
    }
}

fn describe(nic: Handle, error: AsyncError) -> ErrorDescriptor {
    let (befell, vi, cq) = match error.resource {
        Resource::Vi(vi) => (Befell::Vi, Handle::new(Kind::Vi, vi.0), Handle::NULL),
        Resource::Cq(cq) => (Befell::Cq, Handle::NULL, Handle::new(Kind::Cq, cq.0)),
        _ => (Befell::Nic, Handle::NULL, Handle::NULL),
    };
    ErrorDescriptor {
        NicHandle: nic,
        ViHandle: vi,
        CQHandle: cq,
        DescriptorPtr: ptr::null_mut(),
        OpCode: 0,
        ResourceCode: befell,
        ErrorCode: error.code.into(),
    }
}
