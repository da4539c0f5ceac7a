//! What each request of a thread does, and the CPU time that it takes.

use std::mem;

use scivia_channel::{MAX_ACCESS, Pages, Place, Request, Response};
use scivia_host::agent::{Answer, Refusal};

use super::cannot;
use super::frames::Loans;
use super::guests::Thread;
use super::retries::Retries;
use crate::run::{Machine, Outcome, Ticket};

/// Entering and leaving the kernel. The agent's register accesses come on top.
const CALL_CYCLES: u64 = 32;
const CLOCK_CYCLES: u64 = 4;
/// A poll that finds nothing takes at least this long.
const POLL_CYCLES: u64 = 8;
/// While memory does not change it takes longer: this part of the wait so far, up to the limit.
/// Simulating a poll costs about as much real time as that limit stands for.
const POLL_SHARE: u64 = 16;
const LONGEST_POLL_CYCLES: u64 = 1024;
/// Later the time of many such polls passes at once, and the thread then makes them by itself:
/// this part of its polls so far, up to the limit.
const BATCH_SHARE: u64 = 256;
const LARGEST_BATCH: u64 = 1 << 15;

pub(super) enum State {
    /// It is outside the library.
    Away,
    Asking(Request),
    /// For the machine, and at least until `earliest`.
    Waiting {
        ticket: Ticket,
        earliest: u64,
        pages: Vec<Pages>,
        what: &'static str,
    },
    /// Until `latest`; or, if its node has news, `earliest`.
    Polling {
        earliest: u64,
        latest: u64,
        reads_clock: bool,
        /// The polls after this one that have been paid for by `latest`.
        spare: u64,
    },
    Due {
        cycle: u64,
        response: Response,
    },
    /// The clock must stand from its response until its next request.
    Forking,
}

/// A thread's run of polls and calls that found nothing.
#[derive(Default)]
pub(super) struct Streak {
    since: Option<u64>,
    /// Since then, and since it last read the clock.
    polls: u64,
    /// Its node's news when it last looked.
    news: u64,
    has_read_clock: bool,
    pub retries: Retries,
}

/// What a thread has just done.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Effort {
    /// Nothing, or a poll.
    None,
    /// It has asked for a listener or an export that is not there.
    Miss,
    Work,
}

impl Thread {
    /// Starts on its request, or looks for the outcome.
    pub fn attend(&mut self, machine: &mut Machine, loans: &mut Loans) -> Effort {
        let mut effort = Effort::None;
        if let State::Asking(_) = self.state
            && let State::Asking(request) = mem::replace(&mut self.state, State::Away)
        {
            if matches!(request, Request::Now) {
                effort = Effort::Work;
            }
            self.state = self.start(request, machine, loans);
        }
        if let State::Waiting { ticket, earliest, pages, .. } = &self.state
            && let Some(outcome) = machine.take(*ticket)
        {
            self.withdraw(machine, pages);
            effort = match outcome {
                Outcome::Answer(Err(Refusal::NotDone)) => Effort::None,
                Outcome::Answer(Err(Refusal::NoMatch)) => Effort::Miss,
                _ => Effort::Work,
            };
            self.streak.since.take_if(|_| effort != Effort::None);
            self.streak.retries.end(effort == Effort::Miss);
            let mut cycle = machine.cycle().max(*earliest);
            let response = match outcome {
                Outcome::Answer(answer) => {
                    cycle += CALL_CYCLES;
                    self.answer(machine, loans, answer)
                }
                Outcome::Stored => Response::Done,
                Outcome::Loaded(bytes) => Response::Bytes(bytes),
                Outcome::Unmapped => Response::Unmapped,
            };
            self.state = State::Due { cycle, response };
        }
        effort
    }

    /// Unmaps the pages that were offered for a call. Those that the agent has pinned stay.
    fn withdraw(&self, machine: &mut Machine, pages: &[Pages]) {
        for Pages { address, length, .. } in pages {
            machine.unmap(self.process, *address..address + length);
        }
    }

    fn answer(&self, machine: &mut Machine, loans: &mut Loans, answer: Answer) -> Response {
        let unpinned = loans.has_unpinned(machine, self.process);
        Response::Answer { answer, unpinned, restarts: machine.restarts(self.process.node) }
    }

    /// The cycle in which it goes on, as far as that is known.
    pub fn wakes_at(&self, machine: &Machine) -> Option<u64> {
        match self.state {
            State::Polling { earliest, .. }
                if machine.news(self.process.node) != self.streak.news =>
            {
                Some(earliest)
            }
            State::Polling { latest: cycle, .. } | State::Due { cycle, .. } => Some(cycle),
            State::Forking => Some(0),
            State::Away | State::Asking(_) | State::Waiting { .. } => None,
        }
    }

    pub fn wake(&mut self, machine: &Machine) {
        let news = machine.news(self.process.node);
        let has_news = mem::replace(&mut self.streak.news, news) != news;
        if has_news {
            self.streak.since = None;
        }
        let response = match mem::replace(&mut self.state, State::Away) {
            State::Due { response, .. } => response,
            State::Polling { reads_clock: true, .. } => Response::Time(machine.now()),
            State::Polling { spare, .. } => Response::Relaxed {
                spare: if has_news { 0 } else { spare },
                restarts: machine.restarts(self.process.node),
            },
            _ => Response::Done,
        };
        self.respond(&response);
    }

    pub fn is_away(&self) -> bool {
        matches!(self.state, State::Away)
    }

    fn start(&mut self, request: Request, machine: &mut Machine, loans: &mut Loans) -> State {
        let (process, now) = (self.process, machine.cycle());
        let due = |cycles, response| State::Due { cycle: now + cycles, response };
        let wait = |ticket, cycles, what| State::Waiting {
            ticket,
            earliest: now + cycles,
            pages: Vec::new(),
            what,
        };
        let reads_clock = matches!(request, Request::Now);
        let has_read_clock = mem::replace(&mut self.streak.has_read_clock, reads_clock);
        match request {
            Request::Call { call, pages } => {
                let offered = pages
                    .iter()
                    .try_for_each(|pages| loans.offer(machine, process, self.task, pages));
                if let Err(cause) = offered {
                    let why =
                        cannot("reach the memory that a process registers")(cause).to_string();
                    // A C program sees only a return code.
                    eprintln!("scivia: {why}");
                    self.withdraw(machine, &pages);
                    let refusal = Err(Refusal::Resource(why));
                    return due(CALL_CYCLES, self.answer(machine, loans, refusal));
                }
                self.streak.retries.begin(&call, machine.now());
                State::Waiting {
                    ticket: machine.call(process, call),
                    earliest: now,
                    pages,
                    what: "",
                }
            }
            Request::Store { at: Place { mapping, offset }, bytes, gather } => {
                let store = if gather { Machine::store_gathered } else { Machine::store };
                wait(
                    store(machine, process, &mapping, offset, &bytes),
                    Machine::store_cycles(bytes.len()),
                    "room for a store",
                )
            }
            Request::Load { at: Place { mapping, offset }, length } => {
                wait(machine.load(process, &mapping, offset, length.min(MAX_ACCESS)), 0, "a load")
            }
            Request::Now if !has_read_clock => State::Polling {
                earliest: now + CLOCK_CYCLES,
                latest: now + CLOCK_CYCLES,
                reads_clock,
                spare: 0,
            },
            // A loop that only reads the clock is polling it.
            Request::Relax | Request::Now => {
                let waited = now - *self.streak.since.get_or_insert(now);
                let longest = (waited / POLL_SHARE).clamp(POLL_CYCLES, LONGEST_POLL_CYCLES);
                let before = if has_read_clock || waited == 0 { 0 } else { self.streak.polls };
                let polls =
                    if reads_clock { 1 } else { (before / BATCH_SHARE).clamp(1, LARGEST_BATCH) };
                self.streak.polls = before + polls;
                let (earliest, latest) = (now + POLL_CYCLES, now + polls * longest);
                State::Polling { earliest, latest, reads_clock, spare: polls - 1 }
            }
            Request::TakeUnpinned => due(0, Response::Unpinned(loans.take_unpinned(process))),
            Request::Explain(awaited) => {
                self.explanation = awaited;
                due(0, Response::Done)
            }
            Request::Forking => State::Forking,
            Request::Forked | Request::Alive | Request::Abort => due(0, Response::Done),
        }
    }
}
