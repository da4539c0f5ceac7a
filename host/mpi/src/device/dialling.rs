//! Connecting two processes when one first has something to say.
//!
//! VIPL's peer requests need no waiting and no tie-break, but both ends must make one. So the
//! first *knocks*: it asks a listener of the other's, which notes who it was and turns it away.
//! That listener is a thread, since VIPL can only wait for a request, and keeps none for later.

use std::sync::Arc;
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use scivia_vipl::raw::{Nic, Vi};
use scivia_vipl::{Address, Error};

use super::port::Refused;
use crate::launcher::Launcher;

/// A pause between two looks is this part of the wait so far.
const PAUSE_SHARE: u32 = 8;
const SHORTEST_PAUSE: Duration = Duration::from_micros(2);
/// After so long a peer request ends, and a new knock shows whether the peer is still there.
const MEETING: Duration = Duration::from_millis(100);
/// How long a peer may be without a listener, as before its `MPI_Init`.
const ABSENCE: Duration = Duration::from_secs(60);

fn door_of(job: u32, rank: usize) -> Vec<u8> {
    format!("MPI job {job} rank {rank}").into()
}

/// Starts the listener, which ends with the NIC handle. It sends the ranks that have knocked.
pub fn open_door(nic: &Arc<Nic>, launcher: &dyn Launcher) -> std::io::Result<Receiver<usize>> {
    let name = door_of(launcher.job(), launcher.rank());
    let (nic, (knocks, door)) = (nic.clone(), mpsc::channel());
    let listen = move || -> Refused {
        loop {
            let (request, from, _) = nic.listen(&name, None)?;
            let caller = from.discriminator.try_into().map(usize::from_le_bytes);
            if let Ok(caller) = caller {
                let _ = knocks.send(caller);
            }
            nic.reject(request)?;
            nic.wake()?;
        }
    };
    thread::Builder::new().name("mpi-listener".into()).spawn(listen)?;
    Ok(door)
}

/// A connection under way.
pub struct Dial {
    stage: Stage,
    since: Duration,
    /// When to look again.
    pub due: Duration,
}

#[derive(PartialEq)]
enum Stage {
    Knocking,
    /// One of the two has knocked.
    Expected,
    Meeting,
}

impl Dial {
    pub fn new(now: Duration) -> Self {
        Self { stage: Stage::Knocking, since: now, due: now }
    }

    pub fn hear_knock(&mut self) {
        if self.stage == Stage::Knocking {
            (self.stage, self.due) = (Stage::Expected, Duration::ZERO);
        }
    }

    /// Tells whether the VI is connected. It waits only for the peer's listener.
    pub fn advance(&mut self, vi: &Vi, launcher: &dyn Launcher, peer: usize) -> Refused<bool> {
        let (job, own, node) = (launcher.job(), launcher.rank(), launcher.node(peer));
        let at = |discriminator| Address { node, discriminator };
        let end =
            |from: usize, to: usize| format!("MPI job {job} from {from} to {to}").into_bytes();
        if self.stage == Stage::Knocking {
            match vi.connect(&own.to_le_bytes(), &at(door_of(job, peer)), Some(MEETING)) {
                Err(Error::Rejected) => self.stage = Stage::Expected,
                Err(Error::NoMatch | Error::Timeout) if self.due < self.since + ABSENCE => {}
                answer => return Err(answer.err().unwrap_or(Error::InvalidState)),
            }
        }
        if self.stage == Stage::Meeting {
            match vi.peer_result(false) {
                Err(Error::NotDone) => {}
                Err(Error::Timeout | Error::Rejected) => self.stage = Stage::Knocking,
                answer => return answer.map(|_| true),
            }
        }
        let now = vi.nic().now();
        if self.stage == Stage::Expected {
            vi.request_peer(&end(own, peer), &at(end(peer, own)), Some(MEETING))?;
            (self.stage, self.since) = (Stage::Meeting, now);
        }
        self.due = now + ((now - self.since) / PAUSE_SHARE).max(SHORTEST_PAUSE);
        Ok(false)
    }
}
