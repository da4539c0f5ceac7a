//! The deadlock in which the machine is never idle: a thread asks again and again for a listener or
//! an export, and nothing is left that could make one.

use std::time::{Duration, Instant};

use scivia_host::agent::{Address, Call};

use super::requests::Effort;
use super::schedule::{Halt, Run};

/// What a thread's calls say of whether it will ever do anything new.
#[derive(Default)]
pub(super) struct Retries {
    sought: Option<String>,
    /// Since anything else happened.
    misses: u64,
    /// When its open call times out, unless that is a retry.
    timeout: Option<Duration>,
    /// When its last request to a peer does, which outlasts the call.
    peer_timeout: Option<Duration>,
}

impl Retries {
    pub fn begin(&mut self, call: &Call, now: Duration) {
        let end = |timeout: &Option<Duration>| now.checked_add((*timeout)?);
        self.sought = match call {
            Call::ConnectRequest { remote: Address { node, discriminator }, .. } => {
                Some(format!("a listener for \"{}\" on node {node}", discriminator.escape_ascii()))
            }
            Call::Import { node, number, .. } => Some(format!("export {number} of node {node}")),
            _ => None,
        };
        match call {
            Call::ConnectRequest { .. } | Call::Import { .. } if self.misses > 0 => {}
            Call::ConnectRequest { timeout, .. }
            | Call::Import { timeout, .. }
            | Call::ConnectWait { timeout, .. }
            | Call::Sleep { timeout, .. } => self.timeout = end(timeout),
            Call::PeerRequest { timeout, .. } => {
                self.peer_timeout = self.peer_timeout.max(end(timeout));
            }
            _ => {}
        }
    }

    pub fn end(&mut self, has_missed: bool) {
        self.timeout = None;
        self.misses += u64::from(has_missed);
    }

    /// What it keeps asking for.
    pub fn describe(&self) -> Option<String> {
        let sought = self.sought.as_ref().filter(|_| self.misses > 0)?;
        Some(format!("{sought}, and keeps getting VIP_NO_MATCH"))
    }
}

/// When the present run of misses began, and the writes to memory until then.
pub(super) struct Rut {
    when: Instant,
    cycle: u64,
    news: u64,
}

impl Run<'_> {
    /// Ends the run if its threads can only go on retrying.
    pub(super) fn watch_retries(&mut self, effort: Effort) -> Result<(), Halt> {
        match effort {
            Effort::None => {}
            Effort::Work => self.leave_rut(),
            Effort::Miss => {
                let nodes = self.machine.cluster().design().nodes();
                let news = (0..nodes).map(|node| self.machine.news(node)).sum();
                let cycle = self.machine.cycle();
                let rut = self.rut.get_or_insert(Rut { when: Instant::now(), cycle, news });
                // Within its patience the hardware ends whatever else it was doing.
                let (is_still, is_long) =
                    (rut.news == news, cycle - rut.cycle > self.machine.patience);
                let (is_late, tries) = (self.patience.has_run_out(rut.when), self.patience.tries());
                if is_long && is_late && self.retries().any(|retries| retries.misses >= tries) {
                    if is_still && !self.may_change()? {
                        return Err(self.give_up(&format!("{tries} tries")));
                    }
                    self.leave_rut();
                }
            }
        }
        Ok(())
    }

    fn retries(&self) -> impl Iterator<Item = &Retries> {
        self.threads.iter().map(|thread| &thread.streak.retries)
    }

    fn leave_rut(&mut self) {
        self.rut = None;
        self.threads.iter_mut().for_each(|thread| thread.streak.retries.misses = 0);
    }

    /// Whether a fault, a timeout or a thread outside the library is still to come.
    fn may_change(&mut self) -> Result<bool, Halt> {
        let (now, has_fault) = (self.machine.now(), self.machine.cluster().future().count() > 0);
        let is_timed = self.retries().any(|it| it.timeout.max(it.peer_timeout) > Some(now));
        // Twice, since one thread may have woken another on its way to sleep.
        Ok(has_fault
            || is_timed
            || self.may_act()
            || self.may_act()
            || self.listen(Duration::ZERO)?)
    }
}
