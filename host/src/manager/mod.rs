//! The network manager, which repairs what the hardware's local rules cannot. docs/manager.md gives
//! the protocol.

mod courier;
mod errands;
mod install;
mod orders;
mod pace;
mod remedy;
mod survey;
#[cfg(test)]
mod tests;
mod watch;

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

pub use pace::Speeds;
use scivia_routes::Topology;

use crate::{Device, Error};
use courier::{Courier, Setback};
use errands::Errands;
use install::Installation;
use orders::Post;
use pace::Pace;
use remedy::{next_epoch, remedy};
use survey::Survey;
use watch::Watch;

/// A follower that keeps taking over from a live leader waits up to this many leases.
const MOST_LEASES: u32 = 16;
/// It counts as such if it is deposed within this many of its waits, and is forgiven one doubling
/// after as many.
const SHORT_REIGN: u32 = 4;

/// One host's network manager. Run one on every host, and make a new one after a reset of its node.
///
/// It needs no [`Driver`](crate::Driver), and may run beside one. It must be the only user of its
/// node's errands.
#[derive(Debug)]
pub struct Manager {
    topology: Arc<Topology>,
    home: usize,
    /// How many hosts have a lower id.
    rank: u32,
    pace: Pace,
    courier: Courier,
    /// None before the first step.
    role: Option<Role>,
    /// The leases that it waits as a follower, and when that last changed.
    leases: (u32, Duration),
    /// They get no beats, as they need a leader of their own.
    outsiders: BTreeSet<usize>,
    serial: u32,
    installations: u64,
    content_at: Option<Duration>,
    holds_stores: bool,
    is_out_of_reach: bool,
}

#[derive(Clone, Copy, Debug)]
enum Role {
    Follower { heard: Duration, looked: Duration },
    Leader { since: Duration },
}

impl Manager {
    /// For the host of `node`, in a design of several rings.
    pub fn new(
        topology: impl Into<Arc<Topology>>,
        node: usize,
        speeds: Speeds,
    ) -> Result<Self, Error> {
        let topology = topology.into();
        if topology.is_plain_ring() {
            return Err(Error::Forbidden("a single ring has no tables to manage"));
        }
        let rank = topology.hosts().position(|host| host == node);
        let rank = rank.ok_or(Error::Forbidden("a manager must run on a node with a host"))?;
        let pace = Pace::new(&topology, speeds);
        Ok(Self {
            topology,
            home: node,
            rank: rank as u32,
            pace,
            courier: Courier::new(pace.hop),
            role: None,
            leases: (1, Duration::ZERO),
            outsiders: BTreeSet::new(),
            serial: 0,
            installations: 0,
            content_at: None,
            holds_stores: false,
            is_out_of_reach: false,
        })
    }

    /// Looks for a heartbeat, or leads one round. Gives the time, by [`Device::now`], at which to
    /// call again. A leader reads registers all through a step, so give it a thread of its own.
    ///
    /// After an error it may be called again.
    pub fn step(&mut self, device: &mut impl Device) -> Result<Duration, Error> {
        self.step_by(&mut Errands(device))
    }

    pub fn is_leader(&self) -> bool {
        matches!(self.role, Some(Role::Leader { .. }))
    }

    /// Whether it leads, but can repair nothing: working rings lead on beyond the 24 that an errand
    /// can travel.
    pub fn is_out_of_reach(&self) -> bool {
        self.is_leader() && self.is_out_of_reach
    }

    /// How often it has finished installing tables, or handing back to the presets.
    pub fn installations(&self) -> u64 {
        self.installations
    }

    /// A time after which it last heard a leader, or as leader found nothing to do and no link held
    /// down. `None` while it has work.
    #[doc(hidden)]
    pub fn content_at(&self) -> Option<Duration> {
        self.content_at
    }

    fn step_by(&mut self, post: &mut impl Post) -> Result<Duration, Error> {
        let (patience, holds) = (self.pace.patience, self.holds_stores);
        let mut watch = Watch { post, patience, holds, was_held_up: false };
        let due = self.play_role(&mut watch);
        self.holds_stores = watch.holds;
        due
    }

    fn play_role(&mut self, post: &mut impl Post) -> Result<Duration, Error> {
        let start = post.now();
        let has_heard = post.take_beat()?;
        match self.role {
            Some(Role::Leader { .. }) if has_heard => {
                post.hold_window_stores(false);
                self.step_down(start);
            }
            Some(Role::Leader { .. }) => return self.lead(post),
            Some(Role::Follower { looked, .. }) if has_heard => {
                post.hold_window_stores(false);
                self.role = Some(Role::Follower { heard: post.now(), looked: start });
                self.content_at = Some(looked);
                if start > self.leases.1 + SHORT_REIGN * self.wait() {
                    self.leases = (self.leases.0.div_ceil(2), start);
                }
            }
            Some(Role::Follower { heard, .. }) if start < heard + self.wait() => {
                self.role = Some(Role::Follower { heard, looked: start });
            }
            None if self.rank > 0 => {
                self.role = Some(Role::Follower { heard: start, looked: start });
            }
            Some(Role::Follower { .. }) | None => {
                self.role = Some(Role::Leader { since: start });
                post.clear();
                return self.lead(post);
            }
        }
        let next_look = start + self.pace.pause;
        Ok(match self.role {
            Some(Role::Follower { heard, .. }) => next_look.min(heard + self.wait()),
            _ => next_look,
        })
    }

    /// The silence after which it takes over.
    fn wait(&self) -> Duration {
        self.pace.lease * self.leases.0 + self.pace.stagger * self.rank.saturating_sub(1)
    }

    fn step_down(&mut self, now: Duration) {
        if let Some(Role::Leader { since }) = self.role
            && now < since + SHORT_REIGN * self.wait()
        {
            self.leases = ((2 * self.leases.0).min(MOST_LEASES), now);
        }
        self.role = Some(Role::Follower { heard: now, looked: now });
        self.content_at = None;
    }

    fn lead(&mut self, post: &mut impl Post) -> Result<Duration, Error> {
        let outcome = self.round(post);
        // After these two the fabric may be frozen, and the next round is this manager's.
        if !matches!(outcome, Err(Setback::Silence | Setback::Refused)) {
            post.hold_window_stores(false);
        }
        match outcome {
            Ok(()) => {
                self.courier.relax();
                return Ok(post.now() + self.pace.pause);
            }
            Err(Setback::Silence | Setback::Refused) => {}
            Err(Setback::Deposed) => self.step_down(post.now()),
            Err(Setback::Failed(error)) => {
                post.clear();
                return Err(error);
            }
        }
        Ok(post.now())
    }

    fn round(&mut self, post: &mut impl Post) -> Result<(), Setback> {
        let Self { topology, home, courier, outsiders, .. } = self;
        let (home, start) = (*home, post.now());
        self.content_at = None;
        let beats = |node| node > home && !outsiders.contains(&node);
        let survey = Survey::take(topology, home, beats, courier, post)?;
        outsiders.clone_from(&survey.outsiders);
        self.is_out_of_reach = survey.is_partial;
        let Some(remedy) = remedy(topology, &survey) else {
            let is_steady = survey.states().all(|state| state.up == state.usable);
            self.content_at = (is_steady && outsiders.is_empty()).then_some(start);
            return Ok(());
        };
        let (epoch, drain) = (next_epoch(home, &mut self.serial, &survey), self.pace.drain);
        Installation { topology, home, survey: &survey, epoch, drain, courier, post }
            .carry_out(remedy)?;
        self.installations += 1;
        Ok(())
    }
}
