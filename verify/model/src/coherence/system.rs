//! What can happen to a line, as a stateright model.

use std::sync::Arc;

use scivia_spec::coherence::cache::{self, Event};
use scivia_spec::coherence::{HomeState, Verdict};
use stateright::{Model, Property};

use super::promises;
use super::tables::Tables;
use super::world::{Answer, Cache, Data, Errand, Id, Request, World};

#[derive(Clone, Debug)]
pub struct System {
    caches: Id,
    pub faults: u8,
    pub tables: Arc<Tables>,
    /// A cache that has given a step up waits until that has died out.
    pub outwaits_strays: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Access(Id, Event),
    /// The cache's step reaches its target, or the answer reaches the cache.
    Deliver(Id),
    /// Its step is refused whatever the table says, as during an exclusive access.
    Refuse(Id),
    /// The line that answered its step is lost, and sent again.
    Repeat(Id),
    /// It is reset, or its step times out. A dead node is one that does nothing more.
    Drop(Id),
    DeliverStray(Id),
    /// The home is reset, and its roll call tells it so.
    ResetHome,
}

impl System {
    pub fn new(caches: Id, faults: u8) -> Self {
        Self { caches, faults, tables: Tables::new(cache::RULES).into(), outwaits_strays: true }
    }

    pub fn ids(&self) -> std::ops::Range<Id> {
        0..self.caches
    }

    /// An action that is not possible changes nothing.
    pub fn apply(&self, world: &mut World, action: Action) {
        match action {
            Action::Access(id, event) => {
                let Cache { state, errand: Errand::None, .. } = *world.cache(id) else { return };
                if !cache::hits(state, event) {
                    world.advance(&self.tables, id, event, None);
                    // Steps to the home keep their order in any case.
                    let has_died =
                        |stray: &mut Request| self.outwaits_strays || stray.target.is_none();
                    world.strays[usize::from(id)].take_if(has_died);
                } else if event == Event::Store {
                    world.store(id);
                }
            }
            Action::Deliver(id) => match world.cache(id).errand {
                Errand::None => {}
                Errand::Sent(request) => {
                    let answer = world.serve(&self.tables, request);
                    let giver = request.target.filter(|_| answer.verdict == Verdict::Line);
                    world.cache(id).errand = Errand::Answered(answer, giver);
                }
                Errand::Answered(answer, _) => world.hear(&self.tables, id, answer),
            },
            Action::Refuse(id) => {
                if let errand @ Errand::Sent(_) = &mut world.cache(id).errand {
                    *errand = Errand::Answered(Answer::new(Verdict::Busy, None, Data::Stale), None);
                }
            }
            Action::Repeat(id) => {
                if let Errand::Answered(answer, giver) = world.cache(id).errand
                    && answer.verdict == Verdict::Line
                {
                    let again = world.recall(&self.tables, giver);
                    world.cache(id).errand = Errand::Answered(again, giver);
                }
            }
            Action::Drop(id) => {
                if let Errand::Sent(request) = world.cache(id).errand {
                    world.strays[usize::from(id)] = Some(request);
                }
                *world.cache(id) = Cache::EMPTY;
                world.faults += 1;
            }
            Action::DeliverStray(id) => {
                if let Some(stray) = world.strays[usize::from(id)].take() {
                    world.serve(&self.tables, stray);
                }
            }
            Action::ResetHome => {
                (world.home, world.head) = (HomeState::Lost, None);
                world.faults += 1;
            }
        }
    }
}

impl Model for System {
    type State = World;
    type Action = Action;

    fn init_states(&self) -> Vec<World> {
        vec![World::START]
    }

    fn actions(&self, world: &World, actions: &mut Vec<Action>) {
        for id in self.ids() {
            let accesses = [Event::Load, Event::Store, Event::Evict];
            actions.extend(accesses.map(|event| Action::Access(id, event)));
            let others = [Action::Deliver, Action::Refuse, Action::Repeat, Action::DeliverStray];
            actions.extend(others.map(|action| action(id)));
        }
        if world.faults < self.faults {
            actions.extend(self.ids().map(Action::Drop).chain([Action::ResetHome]));
        }
    }

    fn next_state(&self, world: &World, action: Action) -> Option<World> {
        let mut next = *world;
        self.apply(&mut next, action);
        next.has_failed &= next.faults == 0;
        (next != *world).then_some(next)
    }

    fn properties(&self) -> Vec<Property<Self>> {
        promises::all()
    }
}
