//! When each message of a pair falls due. They are worked out as they come, so a long run needs no list.

use rand::Rng;
use rand_xoshiro::Xoshiro256PlusPlus;

/// A sender's choice of a receiver in each of its turns, as the number of hosts to skip.
#[derive(Clone)]
pub(super) enum Choices {
    /// So many, one after another.
    InTurn(usize),
    Drawn(usize, Xoshiro256PlusPlus),
}

impl Choices {
    /// Called once for each turn, in order.
    pub fn make(&mut self, turn: u64) -> usize {
        match self {
            Self::InTurn(peers) => turn as usize % *peers,
            Self::Drawn(peers, random) => random.random_range(1..*peers + 1) - 1,
        }
    }
}

/// A sender's turns are evenly spaced.
#[derive(Clone)]
pub(super) struct Turns {
    pub choices: Choices,
    /// Where the first lies within the gap, from 0 to 1.
    pub phase: f64,
    pub gap: f64,
}

pub(super) struct Dues {
    pub count: u64,
    turns: Turns,
    choice: usize,
    /// The sender's turns that have been looked at, and how many of them are this pair's.
    seen: [u64; 2],
}

impl Dues {
    /// For the turns in which the sender makes this choice.
    pub fn new(turns: Turns, choice: usize, count: u64) -> Self {
        Self { count, turns, choice, seen: [0; 2] }
    }

    /// The cycle of a message. No earlier one may be asked for afterwards.
    pub fn of(&mut self, number: u64) -> u64 {
        let (Turns { choices, phase, gap }, [turns, own]) = (&mut self.turns, &mut self.seen);
        while *gap > 0.0 && *own <= number {
            *own += u64::from(choices.make(*turns) == self.choice);
            *turns += 1;
        }
        ((*phase + turns.saturating_sub(1) as f64) * *gap) as u64
    }
}
