//! Gets letters answered: a few at a time, each sent again until its tries run out.

use std::time::Duration;

use scivia_spec::manager::{FEWEST_TRIES, MOST_OPEN};

use super::orders::{Letter, Order, Post, State};
use crate::Error;

const MOST_TRIES: u32 = 96;

/// Why a round ends early.
#[derive(Debug)]
pub(super) enum Setback {
    /// A letter got no answer. Most likely a ring on its way has just died.
    Silence,
    /// Another manager has claimed a node, or it was reset.
    Refused,
    /// A lower manager leads.
    Deposed,
    Failed(Error),
}

impl From<Error> for Setback {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

#[derive(Debug)]
pub(super) struct Courier {
    hop: Duration,
    tag: u16,
    /// Few find a dead ring soon, and many get through a noisy one.
    tries: u32,
}

struct Open {
    index: usize,
    tag: u16,
    tries: u32,
    /// Set once the node has surely had the letter, so that a slow host causes no resend.
    due: Option<Duration>,
}

impl Courier {
    pub fn new(hop: Duration) -> Self {
        Self { hop, tag: 0, tries: FEWEST_TRIES }
    }

    /// The answers, in the order of the letters.
    pub fn deliver(
        &mut self,
        post: &mut impl Post,
        letters: &[Letter],
    ) -> Result<Vec<State>, Setback> {
        let mut answers = vec![State::default(); letters.len()];
        let (mut unsent, mut open) = (0..letters.len(), Vec::<Open>::new());
        loop {
            for index in unsent.by_ref().take(MOST_OPEN - open.len()) {
                self.tag = self.tag.wrapping_add(1);
                post.send(self.tag, &letters[index])?;
                open.push(Open { index, tag: self.tag, tries: 1, due: None });
            }
            if open.is_empty() {
                return Ok(answers);
            }
            let asked = post.now();
            let Some((tag, state)) = post.receive()? else {
                for open in &mut open {
                    self.chase(post, open, &letters[open.index], asked)?;
                }
                continue;
            };
            if let Some(place) = open.iter().position(|open| open.tag == tag) {
                answers[open.swap_remove(place).index] = state;
            }
        }
    }

    /// Follows a round that met no silence.
    pub fn relax(&mut self) {
        self.tries = (self.tries - 1).max(FEWEST_TRIES);
    }

    /// Sends a letter again if its answer had not come by `asked`, when it was due.
    fn chase(
        &mut self,
        post: &mut impl Post,
        open: &mut Open,
        letter: &Letter,
        asked: Duration,
    ) -> Result<(), Setback> {
        let length = if matches!(letter.order, Order::Poll) { 1 } else { 2 };
        let allowed = self.hop * length * (letter.trip.hops() as u32 + 2);
        if asked < *open.due.get_or_insert(post.now() + allowed) {
            return Ok(());
        }
        if open.tries >= self.tries {
            self.tries = (2 * self.tries).min(MOST_TRIES);
            return Err(Setback::Silence);
        }
        (open.tries, open.due) = (open.tries + 1, None);
        Ok(post.send(open.tag, letter)?)
    }
}
