//! The sockets to the machine: a lifeline for the process, and a connection for each thread.

use std::cell::Cell;
use std::io::{self, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::sync::{Mutex, MutexGuard, OnceLock};

use scivia_channel::{Hello, Inbox, Request, Response, Seat, VERSION, encode};

use crate::{Error, lock, polls};

static LIFELINE: Mutex<Option<UnixStream>> = Mutex::new(None);

thread_local! {
    /// Absent while in use, so that a signal handler which calls in opens another.
    static CONNECTION: Cell<Option<UnixStream>> = const { Cell::new(None) };
}

/// Remembered, in case the program clears its environment.
pub fn seat() -> Option<&'static Seat> {
    static SEAT: OnceLock<Option<Seat>> = OnceLock::new();
    SEAT.get_or_init(Seat::from_environment).as_ref()
}

/// Makes this process known to the machine, unless it is.
pub fn join() -> Result<(), Error> {
    let mut lifeline = lock(&LIFELINE);
    if lifeline.is_none() {
        *lifeline = Some(connect(None)?);
    }
    Ok(())
}

/// Waits for the response. A process cannot outlive its machine, so a failure ends it.
pub fn ask(request: &Request) -> Response {
    polls::forfeit();
    loop {
        match exchange(request) {
            // SAFETY: null means every stream.
            Ok(Response::Flush) => _ = unsafe { libc::fflush(std::ptr::null_mut()) },
            Ok(response) => return response,
            Err(error) => {
                let _ = writeln!(io::stderr(), "scivia: {error}");
                // SAFETY: it only ends the process. Exit handlers would call in again.
                unsafe { libc::_exit(1) }
            }
        }
    }
}

fn exchange(request: &Request) -> Result<Response, Error> {
    let stream = match CONNECTION.try_with(Cell::take) {
        Ok(Some(stream)) => stream,
        // SAFETY: `gettid` has no requirements.
        _ => join().and_then(|()| connect(Some(unsafe { libc::gettid() })))?,
    };
    let response = send(&stream, &encode(request)).and_then(|()| receive(&stream));
    // A thread that is ending keeps no connection.
    let _ = CONNECTION.try_with(|connection| connection.set(Some(stream)));
    response.map_err(Error::Unreachable)
}

fn connect(thread: Option<i32>) -> Result<UnixStream, Error> {
    let seat = seat().ok_or(Error::NoMachine)?;
    let pid = std::process::id() as i32;
    let hello = Hello { version: VERSION.into(), rank: seat.rank, pid, thread };
    let stream = UnixStream::connect(&seat.socket).map_err(Error::Unreachable)?;
    send(&stream, &encode(&hello)).map_err(Error::Unreachable)?;
    Ok(stream)
}

/// Raises no SIGPIPE, which a C program does not expect.
fn send(stream: &UnixStream, mut bytes: &[u8]) -> io::Result<()> {
    while !bytes.is_empty() {
        let (fd, start) = (stream.as_raw_fd(), bytes.as_ptr().cast());
        // SAFETY: it reads only the slice.
        match usize::try_from(unsafe { libc::send(fd, start, bytes.len(), libc::MSG_NOSIGNAL) }) {
            Ok(sent) => bytes = &bytes[sent..],
            Err(_) if io::Error::last_os_error().kind() == io::ErrorKind::Interrupted => {}
            Err(_) => return Err(io::Error::last_os_error()),
        }
    }
    Ok(())
}

fn receive(stream: &UnixStream) -> io::Result<Response> {
    let mut inbox = Inbox::default();
    loop {
        inbox.fill(stream)?;
        if let Some(response) = inbox.take()? {
            return Ok(response);
        }
    }
}

pub fn has_joined() -> bool {
    lock(&LIFELINE).is_some()
}

/// The lifeline, locked across a `fork`.
pub struct Held(MutexGuard<'static, Option<UnixStream>>);

impl Held {
    pub fn take() -> Self {
        Self(lock(&LIFELINE))
    }

    /// Drops what a child has inherited.
    pub fn disown(mut self) {
        *self.0 = None;
        let _ = CONNECTION.try_with(Cell::take);
    }
}
