//! Two nodes and the network between them, as a stateright model.

use stateright::{Model, Property};

use super::LANES;
use super::judge::{IN_ORDER, Judge, ONCE, TRUE_ANSWER, TRUE_OUTCOME};
use super::receiver::Receiver;
use super::scenario::{Safeguard, Scenario};
use super::sender::Sender;
use super::wire::{Flight, Network, Packet};

pub const ENDS: &str = "once the faults stop, every request ends without a timeout";
const SUCCEEDS: &str = "every request succeeds";

/// Rounds of [`Scenario::ends_when_calm`]: enough for two silences and all the requests.
const CALM_ROUNDS: usize = 24;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct World {
    senders: [Sender; LANES],
    receiver: Receiver,
    network: Network,
    judge: Judge,
    upsets: u8,
}

/// A number is a lane. `room` is whether the bridge would take a request.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Submit(u8),
    Send(u8),
    Probe(u8),
    Run(u8),
    Acknowledge { lane: u8, room: bool },
    Deliver { flight: Flight, room: bool },
    Lose(Flight),
    Tick,
    GiveUp(u8),
    TurnAway(u8),
    ResetSender,
    ResetReceiver,
}

impl Scenario {
    fn lanes(&self) -> impl Iterator<Item = u8> {
        (0..LANES as u8).filter(|&lane| self.ids(lane).next().is_some())
    }

    /// An action that is not possible changes nothing.
    fn apply(&self, world: &mut World, action: Action) {
        let World { senders, receiver, network, judge, upsets } = world;
        let mut emit = |lane, packet: Option<Packet>| {
            packet.into_iter().for_each(|packet| network.send(lane, packet));
        };
        match action {
            Action::Submit(lane) => senders[usize::from(lane)].submit(self),
            Action::Send(lane) => emit(lane, senders[usize::from(lane)].send(self)),
            Action::Probe(lane) => emit(lane, senders[usize::from(lane)].probe(self)),
            Action::Run(lane) => emit(lane, receiver.run(self, judge, lane)),
            Action::Acknowledge { lane, room } => {
                emit(lane, receiver.acknowledge(self, lane, room))
            }
            Action::Deliver { flight: Flight { lane, packet, .. }, room } => match packet {
                Packet::Acknowledgement(heard) => {
                    senders[usize::from(lane)].hear(self, judge, heard)
                }
                _ => receiver.hear(self, lane, packet, room),
            },
            Action::Lose(flight) => network.lose(flight),
            Action::Tick => {
                self.lanes().for_each(|lane| senders[usize::from(lane)].tick());
                receiver.tick();
                if self.has(Safeguard::Lifetime) {
                    network.tick();
                }
            }
            Action::GiveUp(lane) => senders[usize::from(lane)].give_up(self, judge),
            Action::TurnAway(lane) => senders[usize::from(lane)].turn_away(self, judge),
            Action::ResetSender => {
                self.lanes().for_each(|lane| senders[usize::from(lane)].give_up(self, judge));
            }
            Action::ResetReceiver => *receiver = Receiver::after_reset(self),
        }
        if matches!(action, Action::GiveUp(_) | Action::ResetSender | Action::ResetReceiver) {
            *upsets += 1;
        }
    }

    /// Plays on with no more faults. Asked of every state, this finds any dead end, which
    /// stateright's own `eventually` cannot do in a graph with cycles.
    fn ends_when_calm(&self, world: &World) -> bool {
        let mut world = *world;
        for _ in 0..CALM_ROUNDS {
            if world.judge.has_all_outcomes(self) || !world.judge.is_content() {
                return true;
            }
            for lane in self.lanes() {
                let acknowledge = Action::Acknowledge { lane, room: true };
                let turn = [Action::Submit(lane), Action::Send(lane), Action::Run(lane)];
                for action in
                    turn.into_iter().chain([acknowledge, Action::Probe(lane), acknowledge])
                {
                    self.apply(&mut world, action);
                    for flight in { world.network }.flights() {
                        self.apply(&mut world, Action::Deliver { flight, room: true });
                    }
                    world.network = Network::default();
                }
            }
            self.apply(&mut world, Action::Tick);
        }
        false
    }
}

impl Model for Scenario {
    type State = World;
    type Action = Action;

    fn init_states(&self) -> Vec<World> {
        vec![World {
            senders: std::array::from_fn(|lane| Sender::new(lane as u8)),
            receiver: Receiver::default(),
            network: Network::default(),
            judge: Judge::default(),
            upsets: 0,
        }]
    }

    fn actions(&self, world: &World, actions: &mut Vec<Action>) {
        if !world.judge.is_content() {
            return;
        }
        for lane in self.lanes() {
            actions.extend(
                [Action::Submit, Action::Send, Action::Probe, Action::Run, Action::TurnAway]
                    .map(|a| a(lane)),
            );
            actions.extend([true, false].map(|room| Action::Acknowledge { lane, room }));
        }
        for flight in world.network.flights() {
            actions.extend([true, false].map(|room| Action::Deliver { flight, room }));
            actions.push(Action::Lose(flight));
        }
        // Only upsets depend on time. Without them packets may live for ever, which asks more.
        if self.upsets > 0 {
            actions.push(Action::Tick);
        }
        if world.upsets < self.upsets {
            actions.extend(self.lanes().map(Action::GiveUp));
            actions.extend([Action::ResetSender, Action::ResetReceiver]);
        }
    }

    fn next_state(&self, world: &World, action: Action) -> Option<World> {
        let mut next = *world;
        self.apply(&mut next, action);
        (next != *world && next.network.flights().count() <= self.packets).then_some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        vec![
            Property::always(ONCE, |_, world: &World| world.judge.upholds(ONCE)),
            Property::always(IN_ORDER, |_, world: &World| world.judge.upholds(IN_ORDER)),
            Property::always(TRUE_OUTCOME, |_, world: &World| world.judge.upholds(TRUE_OUTCOME)),
            Property::always(TRUE_ANSWER, |_, world: &World| world.judge.upholds(TRUE_ANSWER)),
            Property::always(ENDS, Self::ends_when_calm),
            Property::sometimes(SUCCEEDS, |scenario, world: &World| {
                world.judge.has_only_successes(scenario)
            }),
        ]
    }
}
