//! How time passes while the machine is idle: in a leap, slowly, or not at all, which is a deadlock.

use std::time::{Duration, Instant};

use super::requests::State;
use super::schedule::{Halt, Run};
use super::settling::Scope;
use super::tasks;

/// While a thread outside the library may yet act, a leap takes this many times its length in real
/// time. So a sleep hardly counts against another's timeout, and still every timeout comes.
const SLOWDOWN: u32 = 100;
/// A look at all threads is good for this long, for leaps no longer than `SHORT_LEAP` cycles.
const LOOK_LASTS: Duration = Duration::from_millis(10);
const SHORT_LEAP: u64 = 1024;
const THREADS_LISTED: usize = 32;

/// Whether a thread outside the library could act by itself, and when that was.
pub(super) struct Look {
    may_act: bool,
    when: Instant,
}

/// Cycles that real time has earned towards a timer, and that have not yet passed.
pub(super) struct Earned {
    timer: Option<u64>,
    pub cycles: u64,
}

impl Run<'_> {
    /// `wake` is the first cycle in which a thread goes on.
    pub(super) fn idle(&mut self, wake: Option<u64>) -> Result<(), Halt> {
        let (now, timer) = (self.machine.cycle(), self.machine.next_timer());
        let next = wake.into_iter().chain(timer).min();
        let leap = next.map_or(u64::MAX, |next| next.saturating_sub(now));
        if leap == 0 {
            return Ok(self.machine.tick()?);
        }
        let recent = self
            .look
            .as_ref()
            .filter(|look| leap <= SHORT_LEAP && look.when.elapsed() < LOOK_LASTS);
        let may_act = match recent {
            Some(look) => look.may_act,
            None => {
                // Twice, since one thread may have woken another on its way to sleep.
                let may_act = self.may_act() || self.may_act();
                if self.listen(Duration::ZERO)? {
                    return self.settle(Scope::Job);
                }
                self.look.insert(Look { may_act, when: Instant::now() }).may_act
            }
        };
        if may_act {
            return self.dawdle(leap);
        }
        let is_due = self.threads.iter().any(|thread| matches!(thread.state, State::Due { .. }));
        let (when, cycle) = self.last_work;
        let is_futile = timer.is_none()
            && !is_due
            && self.patience.has_run_out(when)
            && now - cycle > self.machine.cycles(self.patience.polling());
        match next {
            Some(next) if !is_futile => Ok(self.machine.advance(next)?),
            // A program that waits only on its own locks is not the machine's to judge.
            _ if self.threads.iter().all(|thread| thread.is_away()) => self.dawdle(leap),
            Some(_) => {
                let seconds = self.patience.polling().as_secs();
                Err(self.give_up(&format!("polling for {seconds} simulated seconds")))
            }
            None => Err(self.deadlock("nothing can end these waits")),
        }
    }

    pub(super) fn may_act(&self) -> bool {
        let is_keeper = |pid| self.ranks.iter().any(|rank| rank.keeper() == Some(pid));
        self.outsiders(Scope::Job).into_iter().any(|task| match task.state() {
            tasks::State::Busy(_) => true,
            tasks::State::Asleep => !is_keeper(task.pid) && !task.depends_on_others(),
            tasks::State::Gone => false,
        })
    }

    /// Waits a moment in real time, and leaps once such moments have earned the whole leap. So a
    /// process that is heard from before then finds the clock where it left it.
    fn dawdle(&mut self, leap: u64) -> Result<(), Halt> {
        let (now, timer) = (self.machine.cycle(), self.machine.next_timer());
        let earned = self.earned.take().filter(|earned| earned.timer == timer);
        let earned = earned.map_or(0, |earned| earned.cycles);
        let stride = self.machine.cycles(LOOK_LASTS / SLOWDOWN).max(1);
        let share = leap.saturating_sub(earned).min(stride) as f64 / stride as f64;
        let start = Instant::now();
        let has_heard = self.listen(LOOK_LASTS.mul_f64(share))?;
        let mut cycles = earned + self.machine.cycles(start.elapsed() / SLOWDOWN);
        self.last_work = (Instant::now(), now);
        if has_heard {
            self.settle(Scope::Job)?;
        } else if cycles >= leap {
            cycles -= leap;
            self.machine.advance(now + leap)?;
        }
        self.earned = Some(Earned { timer, cycles });
        Ok(())
    }

    /// A deadlock that is not certain, since a thread that keeps trying may yet do something else.
    pub(super) fn give_up(&mut self, attempt: &str) -> Halt {
        let advice = self.patience.advice();
        self.deadlock(&format!("nothing came of {attempt}, {advice}"))
    }

    fn deadlock(&mut self, why: &str) -> Halt {
        let mut lines = Vec::new();
        for guest in &self.guests {
            let threads = self.threads.iter().filter(|thread| thread.process == guest.process);
            let mut waits = Vec::from_iter(threads.clone().flat_map(|it| it.explanation.clone()));
            if waits.is_empty() {
                waits = self.machine.waiting(guest.process);
            }
            for thread in threads {
                waits.extend(thread.streak.retries.describe());
                match thread.state {
                    State::Waiting { what, .. } if !what.is_empty() => waits.push(what.into()),
                    State::Polling { .. } if thread.explanation.is_none() => {
                        waits.push("a completion, which it polls for".into())
                    }
                    _ => {}
                }
            }
            waits.dedup();
            let waits = if waits.is_empty() {
                "another thread or process, or a handler".into()
            } else {
                waits.join("; and for ")
            };
            lines.push(format!(
                "rank {} on node {} waits for {waits}",
                guest.rank, guest.process.node
            ));
        }
        lines.extend(
            self.ranks
                .iter()
                .filter_map(|rank| rank.end.filter(|_| !rank.has_failed()))
                .map(|end| end.to_string()),
        );
        if lines.len() > THREADS_LISTED {
            let more = format!("and {} more", lines.len() - THREADS_LISTED);
            lines.splice(THREADS_LISTED.., [more]);
        }
        let cluster = self.machine.cluster();
        for node in 0..cluster.design().nodes() {
            let queues = cluster.occupied(node).join(", ");
            lines.extend(
                (!queues.is_empty()).then(|| format!("node {node} holds work in {queues}")),
            );
        }
        let (cycle, lines) = (cluster.cycle(), lines.join("\n  "));
        Halt::Problem(format!("deadlock at cycle {cycle}: {why}\n  {lines}"))
    }
}
