//! The receiving node: a record for each lane, and the bridge behind them.

use super::LANES;
use super::judge::Judge;
use super::scenario::{Kind, Safeguard, Scenario};
use super::wire::{Acknowledgement, Id, LIFETIME, Memory, Packet, Verdict, WINDOW};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
enum State {
    #[default]
    Closed,
    Flowing,
    /// Something is missing, or the flow has just been opened.
    Gap,
    Refused,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
struct Flow {
    state: State,
    expect: u8,
    done: u8,
    statuses: [Option<Id>; WINDOW],
    /// The result of the last request, if it was a lock.
    saved: Option<Memory>,
    owed: bool,
    /// Ticks for which its answer "closed" may still be on the way.
    hushed: u8,
}

/// A request that the bridge has taken and not yet run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Ticket {
    id: Id,
    sequence: u8,
    repeat: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Receiver {
    flows: [Flow; LANES],
    bridge: [[Option<Ticket>; WINDOW]; LANES],
    /// Ticks left of the silence after a reset.
    silent: u8,
}

impl Receiver {
    pub fn after_reset(scenario: &Scenario) -> Self {
        let state =
            if scenario.has(Safeguard::ClosedState) { State::Closed } else { State::Flowing };
        Self {
            flows: [Flow { state, ..Flow::default() }; LANES],
            silent: scenario.silence(Safeguard::ReceiverSilence),
            ..Self::default()
        }
    }

    fn record(scenario: &Scenario, lane: u8) -> usize {
        if scenario.has(Safeguard::SeparateLanes) { lane.into() } else { 0 }
    }

    pub fn hear(&mut self, scenario: &Scenario, lane: u8, packet: Packet, room: bool) {
        let flow = &mut self.flows[Self::record(scenario, lane)];
        let is_closed = flow.state == State::Closed;
        if self.silent > 0 || (is_closed && packet == Packet::Open && flow.hushed > 0) {
            return;
        }
        if is_closed && packet != Packet::Open {
            flow.owed = true;
            return;
        }
        let (sequence, id) = match packet {
            Packet::Request { sequence, id } => (sequence, id),
            Packet::Probe { sequence } if sequence <= flow.expect => return flow.owed = true,
            _ => return flow.note_gap(),
        };
        let is_next = sequence == flow.expect || !scenario.has(Safeguard::SequenceCheck);
        let repeatable = match scenario.kind(id) {
            Kind::Write => false,
            Kind::Read => true,
            Kind::Lock => !scenario.has(Safeguard::SavedResult),
        };
        if !is_next && sequence > flow.expect {
            flow.note_gap();
        } else if !is_next && !repeatable {
            flow.owed = true;
        } else if let Some(place) =
            self.bridge[usize::from(lane)].iter_mut().find(|place| room && place.is_none())
        {
            *place = Some(Ticket { id, sequence, repeat: !is_next });
            flow.state = State::Flowing;
            flow.expect += u8::from(is_next);
        } else {
            (flow.state, flow.owed) = (State::Refused, true);
        }
    }

    /// The bridge runs its oldest request of the lane. A read is answered at once.
    pub fn run(&mut self, scenario: &Scenario, judge: &mut Judge, lane: u8) -> Option<Packet> {
        let queue = &mut self.bridge[usize::from(lane)];
        let Ticket { id, sequence, repeat } = queue[0].take()?;
        queue.rotate_left(1);
        let (kind, found) = (scenario.kind(id), judge.run(scenario, id));
        let flow = &mut self.flows[Self::record(scenario, lane)];
        if !repeat {
            flow.done = sequence + 1;
            flow.statuses.rotate_right(1);
            flow.statuses[0] = Some(id);
            flow.saved = (kind == Kind::Lock).then_some(found);
        }
        flow.owed |= kind != Kind::Read || flow.state != State::Flowing;
        (kind == Kind::Read || repeat).then(|| {
            let mut answer = Acknowledgement::default();
            (answer.done, answer.answer) = (sequence + 1, Some(found));
            answer.statuses[0] = Some(id);
            Packet::Acknowledgement(answer)
        })
    }

    /// `room` may be anything at any time, which covers every order of calling parked senders.
    pub fn acknowledge(&mut self, scenario: &Scenario, lane: u8, room: bool) -> Option<Packet> {
        let flow = &mut self.flows[Self::record(scenario, lane)];
        let settled = flow.done == flow.expect || !scenario.has(Safeguard::Settling);
        if flow.state == State::Refused && settled && room && scenario.has(Safeguard::Recall) {
            (flow.state, flow.owed) = (State::Gap, true);
        }
        std::mem::take(&mut flow.owed).then_some(())?;
        let verdict = match flow.state {
            State::Closed => Verdict::Closed,
            State::Refused => Verdict::Conflict,
            State::Gap if settled => Verdict::Resend,
            State::Gap | State::Flowing => Verdict::Progress,
        };
        if verdict == Verdict::Closed && scenario.has(Safeguard::Hush) {
            flow.hushed = LIFETIME + 1;
        }
        let done = if scenario.has(Safeguard::ResultFirst) { flow.done } else { flow.expect };
        let Flow { statuses, saved: answer, .. } = *flow;
        Some(Packet::Acknowledgement(Acknowledgement { done, statuses, verdict, answer }))
    }

    pub fn tick(&mut self) {
        self.silent = self.silent.saturating_sub(1);
        self.flows.iter_mut().for_each(|flow| flow.hushed = flow.hushed.saturating_sub(1));
    }
}

impl Flow {
    fn note_gap(&mut self) {
        self.owed = true;
        if self.state != State::Refused {
            self.state = State::Gap;
        }
    }
}
