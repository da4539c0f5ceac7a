//! The processes and threads that have connected to the machine, and their sockets.

use std::io::{self, ErrorKind, Write};
use std::os::fd::{AsRawFd, RawFd};
use std::os::unix::net::UnixStream;
use std::time::{Duration, Instant};
use std::{mem, ptr};

use scivia_channel::{Hello, Inbox, Response, VERSION, encode};
use serde::de::DeserializeOwned;

use super::requests::{State, Streak};
use super::schedule::Run;
use super::tasks::Task;
use super::{Ending, cannot};
use crate::Error;
use crate::run::Process;

/// A flush may wait for a stream that another thread has locked.
const LONGEST_FLUSH: Duration = Duration::from_secs(1);

pub(super) struct Guest {
    pub rank: usize,
    pub pid: i32,
    pub process: Process,
    lifeline: Line,
}

pub(super) struct Thread {
    pub task: Task,
    pub process: Process,
    pub state: State,
    pub streak: Streak,
    /// What its library says that it waits for.
    pub explanation: Option<String>,
    line: Line,
}

pub(super) struct Line {
    stream: UnixStream,
    inbox: Inbox,
}

impl Line {
    /// Reads if it is among the `ready`. An error of any kind ends the line.
    fn receive<T: DeserializeOwned>(&mut self, ready: &[RawFd]) -> io::Result<Option<T>> {
        if ready.contains(&self.stream.as_raw_fd()) {
            self.inbox.fill(&self.stream)?;
        }
        self.inbox.take()
    }
}

impl Thread {
    /// Lets it go. If it has died, its socket will say so.
    pub fn respond(&mut self, response: &Response) {
        let _ = self.line.stream.write_all(&encode(response));
    }
}

impl Run<'_> {
    /// Waits up to `timeout` for word from any process, and takes it in. False if none came.
    pub(super) fn listen(&mut self, timeout: Duration) -> Result<bool, Error> {
        let lines = (self.strangers.iter())
            .chain(self.guests.iter().map(|guest| &guest.lifeline))
            .chain(self.threads.iter().map(|thread| &thread.line));
        let ends = self.ranks.iter().filter_map(|rank| rank.descriptor());
        let all =
            lines.map(|line| line.stream.as_raw_fd()).chain(ends).chain([self.door.as_raw_fd()]);
        let ready = readable(all, timeout);
        if ready.is_empty() {
            return Ok(false);
        }

        let (cycle, is_interrupted) = (self.machine.cycle(), self.is_interrupted());
        let has_ended = |fd: Option<RawFd>| fd.is_some_and(|fd| ready.contains(&fd));
        for rank in self.ranks.iter_mut().filter(|rank| has_ended(rank.descriptor())) {
            // Ctrl-C reaches the ranks too, and how they take it is no fault of theirs.
            if is_interrupted {
                rank.stop(Ending::Stopped, cycle);
            } else {
                rank.notice_end(cycle);
            }
        }
        let mut garbled = false;
        self.threads.retain_mut(|thread| match thread.line.receive(&ready) {
            Ok(request) => {
                request.into_iter().for_each(|request| thread.state = State::Asking(request));
                true
            }
            Err(error) => {
                garbled |= error.kind() == ErrorKind::Other;
                false
            }
        });
        if garbled {
            return Err(Error::Input(
                "a process sent what no scivia of this build does; build it again".into(),
            ));
        }
        self.dismiss(|guest| ready.contains(&guest.lifeline.stream.as_raw_fd()));
        for mut line in mem::take(&mut self.strangers) {
            match line.receive(&ready) {
                Ok(Some(hello)) => self.welcome(hello, line)?,
                Ok(None) => self.strangers.push(line),
                Err(_) => {}
            }
        }
        if ready.contains(&self.door.as_raw_fd()) {
            let (stream, _) = self.door.accept().map_err(cannot("connect another thread"))?;
            self.strangers.push(Line { stream, inbox: Inbox::default() });
        }
        Ok(true)
    }

    /// Has the waiting processes write out what they have printed, before they are killed.
    pub(super) fn flush_output(&mut self) {
        let start = Instant::now();
        for process in Vec::from_iter(self.guests.iter().map(|guest| guest.process)) {
            let mut own = self.threads.iter_mut().filter(|thread| thread.process == process);
            let Some(thread) = own.find(|thread| !thread.is_away()) else { continue };
            let task = thread.task;
            thread.state = State::Away;
            thread.respond(&Response::Flush);
            while self.is_away(task) && start.elapsed() < LONGEST_FLUSH {
                let _ = self.listen(LONGEST_FLUSH / 100);
            }
        }
    }

    /// Whether the thread is connected, and outside the library.
    pub(super) fn is_away(&self, task: Task) -> bool {
        self.threads.iter().any(|thread| thread.task == task && thread.is_away())
    }

    /// Tells the agents that these processes have ended.
    pub(super) fn dismiss(&mut self, mut has_ended: impl FnMut(&Guest) -> bool) {
        for Guest { process, .. } in self.guests.extract_if(.., |guest| has_ended(guest)) {
            self.threads.retain(|thread| thread.process != process);
            self.loans.forget(process);
            self.machine.exit(process);
        }
    }

    fn welcome(
        &mut self,
        Hello { version, rank, pid, thread }: Hello,
        mut line: Line,
    ) -> Result<(), Error> {
        if version != VERSION {
            let advice = format!("this is {VERSION}; build it again");
            return Err(Error::Input(format!(
                "rank {rank} was built with scivia {version}, and {advice}"
            )));
        }
        let Some(node) = self.ranks.get(rank).map(|rank| rank.node) else { return Ok(()) };
        let Some(tid) = thread else {
            // After an `exec`, the new program may be heard before the old one is missed.
            self.dismiss(|guest| guest.pid == pid);
            self.guests.push(Guest {
                rank,
                pid,
                process: self.machine.spawn(node),
                lifeline: line,
            });
            return Ok(());
        };
        if let Some(&Guest { process, .. }) = self.guests.iter().find(|guest| guest.pid == pid) {
            let state = line.receive(&[]).ok().flatten().map_or(State::Away, State::Asking);
            self.threads.push(Thread {
                task: Task { pid, tid },
                process,
                state,
                streak: Streak::default(),
                explanation: None,
                line,
            });
            // Thread ids rise in the order of creation, whichever connects first.
            self.threads.sort_by_key(|thread| (thread.process.id, thread.task));
        }
        Ok(())
    }
}

/// Those that can be read, or have closed. A signal ends the wait.
fn readable(all: impl Iterator<Item = RawFd>, timeout: Duration) -> Vec<RawFd> {
    let mut all: Vec<_> =
        all.map(|fd| libc::pollfd { fd, events: libc::POLLIN, revents: 0 }).collect();
    let timeout =
        libc::timespec { tv_sec: timeout.as_secs() as _, tv_nsec: timeout.subsec_nanos().into() };
    // SAFETY: it writes only within `all`.
    unsafe { libc::ppoll(all.as_mut_ptr(), all.len() as _, &timeout, ptr::null()) };
    all.iter().filter(|polled| polled.revents != 0).map(|polled| polled.fd).collect()
}
