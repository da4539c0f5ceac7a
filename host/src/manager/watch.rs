//! Keeps the manager's way to its node clear, once window stores have blocked it.
//!
//! Stores to a peer that cannot be reached hold the node's port until they time out. If further ones
//! could follow, the manager might get one access through in each timeout, and never repair.

use std::time::Duration;

use super::orders::{Letter, Post, State};
use crate::Error;

/// The world for one step.
pub(super) struct Watch<'a, P> {
    pub post: &'a mut P,
    /// A load that takes longer was held up.
    pub patience: Duration,
    /// Whether the host is holding its window stores back.
    pub holds: bool,
    /// What this step has learnt may be from before the fault, so it cannot end the hold.
    pub was_held_up: bool,
}

impl<P: Post> Watch<'_, P> {
    fn timed<T>(&mut self, loads: impl FnOnce(&mut P) -> Result<T, Error>) -> Result<T, Error> {
        let start = self.post.now();
        let result = loads(self.post);
        if result.is_err() {
            // There may be no further step.
            self.was_held_up = false;
            self.hold_window_stores(false);
        } else if self.post.now() > start + self.patience {
            self.was_held_up = true;
            self.hold_window_stores(true);
        }
        result
    }
}

impl<P: Post> Post for Watch<'_, P> {
    fn send(&mut self, tag: u16, letter: &Letter) -> Result<(), Error> {
        self.post.send(tag, letter)
    }

    fn receive(&mut self) -> Result<Option<(u16, State)>, Error> {
        self.timed(P::receive)
    }

    fn clear(&mut self) {
        self.post.clear();
    }

    fn take_beat(&mut self) -> Result<bool, Error> {
        self.timed(P::take_beat)
    }

    fn hold_window_stores(&mut self, held: bool) {
        let held = held || self.was_held_up;
        if std::mem::replace(&mut self.holds, held) != held {
            self.post.hold_window_stores(held);
        }
    }

    fn now(&self) -> Duration {
        self.post.now()
    }
}
