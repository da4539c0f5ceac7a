//! The sending end of one flow.

use super::judge::Judge;
use super::scenario::{Kind, Safeguard, Scenario};
use super::wire::{Acknowledgement, Id, Packet, SILENCE, Verdict, WINDOW};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum State {
    /// Does not know the receiver's sequence number.
    #[default]
    Closed,
    Asking,
    Open,
    /// After a probe or a conflict, until the receiver says where to go on.
    Waiting,
    /// For this many more ticks.
    Silent(u8),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Sender {
    lane: u8,
    state: State,
    /// The sequence number of the first request in the queue.
    oldest: u8,
    /// How many of the lane's requests have left the queue, and how many are in it.
    retired: u8,
    queued: u8,
    /// How many of those were ever sent, and how many since it last went back.
    sent: u8,
    in_flight: u8,
    /// It has gone back for this gap already.
    rewound: bool,
    /// Ticks for which the whole queue is still younger than a receiver's silence.
    fresh: u8,
}

impl Sender {
    pub fn new(lane: u8) -> Self {
        Self { lane, ..Self::default() }
    }

    fn id(&self, scenario: &Scenario, place: u8) -> Option<Id> {
        scenario.ids(self.lane).nth(usize::from(self.retired + place))
    }

    pub fn submit(&mut self, scenario: &Scenario) {
        if self.id(scenario, self.queued).is_some() {
            if self.queued == 0 {
                self.fresh = SILENCE;
            }
            self.queued += 1;
        }
    }

    pub fn send(&mut self, scenario: &Scenario) -> Option<Packet> {
        let id = self.id(scenario, self.in_flight)?;
        let kinds = (scenario.kind(self.id(scenario, 0)?), scenario.kind(id));
        let may_follow = match kinds {
            (Kind::Lock, _) | (_, Kind::Lock) => !scenario.has(Safeguard::LoneLock),
            (first, next) => first == next || !scenario.has(Safeguard::Fence),
        };
        let fits = usize::from(self.in_flight) < WINDOW || !scenario.has(Safeguard::Window);
        let allowed = self.in_flight == 0 || (may_follow && fits);
        (self.state == State::Open && self.in_flight < self.queued && allowed).then(|| {
            self.in_flight += 1;
            self.sent = self.sent.max(self.in_flight);
            Packet::Request { sequence: self.oldest + self.in_flight - 1, id }
        })
    }

    /// The timer may run out at any moment, which covers every way of adapting it.
    pub fn probe(&mut self, scenario: &Scenario) -> Option<Packet> {
        match self.state {
            State::Closed | State::Asking if self.queued > 0 => {
                (self.state, self.rewound) = (State::Asking, self.state == State::Asking);
                Some(Packet::Open)
            }
            State::Open | State::Waiting if self.in_flight > 0 => {
                scenario.has(Safeguard::Probe).then(|| {
                    self.state = State::Waiting;
                    Packet::Probe { sequence: self.oldest + self.in_flight }
                })
            }
            _ => None,
        }
    }

    pub fn hear(&mut self, scenario: &Scenario, judge: &mut Judge, heard: Acknowledgement) {
        match (self.state, heard.verdict) {
            (State::Asking, Verdict::Resend) => {
                (self.state, self.oldest) = (State::Open, heard.done);
            }
            (State::Open | State::Waiting, Verdict::Closed) => {
                if self.fresh == 0 && scenario.has(Safeguard::Freshness) {
                    self.fail(scenario, judge);
                }
                self.fall_silent(scenario);
            }
            (State::Open | State::Waiting, _) => self.follow(scenario, judge, heard),
            _ => {}
        }
    }

    fn follow(&mut self, scenario: &Scenario, judge: &mut Judge, heard: Acknowledgement) {
        let Some(ahead) = heard.done.checked_sub(self.oldest).filter(|&ahead| ahead <= self.sent)
        else {
            return;
        };
        let mut answer_missed = false;
        if let Some(id) = self.id(scenario, 0).filter(|_| ahead > 0) {
            let is_write = scenario.kind(id) == Kind::Write;
            let answer = heard.answer.filter(|_| !is_write && ahead == 1);
            if is_write || answer.is_some() {
                let place = if scenario.has(Safeguard::SavedStatuses) { ahead - 1 } else { 0 };
                judge.complete(scenario, id, heard.statuses[usize::from(place) % WINDOW], answer);
                self.retire();
                return self.follow(scenario, judge, heard);
            }
            answer_missed = true;
        }
        if heard.verdict == Verdict::Conflict && self.in_flight > 0 {
            self.state = State::Waiting;
        } else if (heard.verdict == Verdict::Resend || answer_missed)
            && (self.state == State::Waiting || !self.rewound)
        {
            (self.state, self.in_flight, self.rewound) = (State::Open, 0, true);
        }
    }

    fn retire(&mut self) {
        // With nothing left to ask about, the wait is over and its answer is stale.
        self.rewound = self.state == State::Waiting && self.in_flight <= 1;
        if self.rewound {
            self.state = State::Open;
        }
        self.in_flight = self.in_flight.saturating_sub(1);
        self.oldest += 1;
        self.retired += 1;
        self.queued -= 1;
        self.sent -= 1;
        self.fresh = 0;
    }

    /// A timeout and a reset differ only in whether anybody is left to hear of the failures.
    pub fn give_up(&mut self, scenario: &Scenario, judge: &mut Judge) {
        self.fail(scenario, judge);
        self.fall_silent(scenario);
    }

    /// The hardware does this only in the rest after a timeout. Any silence covers that.
    pub fn turn_away(&mut self, scenario: &Scenario, judge: &mut Judge) {
        if matches!(self.state, State::Silent(_)) {
            self.fail(scenario, judge);
        }
    }

    fn fail(&mut self, scenario: &Scenario, judge: &mut Judge) {
        (0..self.queued).filter_map(|place| self.id(scenario, place)).for_each(|id| judge.fail(id));
        self.retired += std::mem::take(&mut self.queued);
    }

    fn fall_silent(&mut self, scenario: &Scenario) {
        let state = State::Silent(scenario.silence(Safeguard::SenderSilence));
        *self = Self { state, retired: self.retired, queued: self.queued, ..Self::new(self.lane) };
    }

    pub fn tick(&mut self) {
        self.fresh = self.fresh.saturating_sub(1);
        match self.state {
            State::Silent(1) => (self.state, self.fresh) = (State::Closed, SILENCE),
            State::Silent(ticks) => self.state = State::Silent(ticks - 1),
            _ => {}
        }
    }
}
