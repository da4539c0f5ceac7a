//! Holds what ran at the receiver against what the sender was told.

use super::scenario::{Kind, Scenario};
use super::wire::{Id, Memory};

pub const ONCE: &str = "no write or lock runs twice";
pub const IN_ORDER: &str = "a lane's requests run in order, and skip only failed ones";
pub const TRUE_OUTCOME: &str = "an outcome is that of its own request, which has run";
pub const TRUE_ANSWER: &str = "an answer shows all earlier writes and no later one";

/// Each set has a bit for each request.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Judge {
    memory: Memory,
    completed: u8,
    failed: u8,
    broken: Option<&'static &'static str>,
}

/// The writes and locks of the same lane that come before `id`, and those from it on.
fn neighbours(scenario: &Scenario, id: Id) -> (u8, u8) {
    let lane = scenario.ids(scenario.requests[usize::from(id)].0);
    let changes = lane.filter(|&other| scenario.kind(other) != Kind::Read);
    let all = changes.fold(0, |set, other| set | 1 << other);
    (all & ((1 << id) - 1), all >> id << id)
}

impl Judge {
    pub fn upholds(&self, promise: &str) -> bool {
        self.broken != Some(&promise)
    }

    pub fn is_content(&self) -> bool {
        self.broken.is_none()
    }

    pub fn has_all_outcomes(&self, scenario: &Scenario) -> bool {
        (self.completed | self.failed).count_ones() as usize == scenario.requests.len()
    }

    pub fn has_only_successes(&self, scenario: &Scenario) -> bool {
        self.has_all_outcomes(scenario) && self.failed == 0
    }

    fn require(&mut self, promise: &'static &'static str, holds: bool) {
        if !holds {
            self.broken.get_or_insert(promise);
        }
    }

    /// Runs a request, and returns what it found in its lane's memory.
    pub fn run(&mut self, scenario: &Scenario, id: Id) -> Memory {
        let (earlier, rest) = neighbours(scenario, id);
        let found = self.memory & (earlier | rest);
        if scenario.kind(id) != Kind::Read {
            self.require(&ONCE, found & 1 << id == 0);
            self.require(&IN_ORDER, found & rest == 0 && earlier & !(found | self.failed) == 0);
            self.memory |= 1 << id;
        }
        found
    }

    pub fn complete(
        &mut self,
        scenario: &Scenario,
        id: Id,
        status: Option<Id>,
        answer: Option<Memory>,
    ) {
        let has_run = self.memory & 1 << id != 0 || scenario.kind(id) == Kind::Read;
        self.require(&TRUE_OUTCOME, status == Some(id) && has_run);
        let (earlier, _) = neighbours(scenario, id);
        self.require(&TRUE_ANSWER, answer.is_none_or(|found| found == self.memory & earlier));
        self.completed |= 1 << id;
    }

    pub fn fail(&mut self, id: Id) {
        self.failed |= 1 << id;
    }
}
