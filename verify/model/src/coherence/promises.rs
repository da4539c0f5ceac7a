//! What must hold of a line in every state. None of it is read from the tables.

use scivia_spec::coherence::CacheState::{self, *};
use scivia_spec::coherence::HomeState;
use scivia_spec::coherence::cache::Event;
use stateright::Property;

use super::system::{Action, System};
use super::world::{Data, Errand, World};

const ONE_WRITER: &str = "there is one writer or there are only readers";
pub const LATEST: &str = "whatever can be read is the latest value";
const LISTED: &str = "at rest, the list holds every copy and is linked both ways";
pub const NO_ERRORS: &str = "nothing fails without a fault";
pub const ENDS: &str = "every step ends, and then a store can be made";
const ALL_SHARE: &str = "every cache holds the line";

/// Deliveries to each cache in which all must come to rest.
const CALM_ROUNDS: usize = 64;

pub fn all() -> Vec<Property<System>> {
    vec![
        Property::always(ONE_WRITER, |_, world: &World| {
            let has_writer = world.caches.iter().any(|cache| cache.state == OnlyDirty);
            !has_writer || readers(world) == 1
        }),
        Property::always(LATEST, |_, world: &World| {
            let mut copies = world.caches.iter().filter(|cache| is_readable(cache.state));
            let is_home = world.home == HomeState::Home;
            copies.all(|cache| cache.data == Data::Latest)
                && (!is_home || world.memory == Data::Latest)
        }),
        Property::always(LISTED, |_, world: &World| {
            world.faults > 0 || !rests(world) || is_listed(world)
        }),
        Property::always(NO_ERRORS, |_, world: &World| !world.has_failed),
        Property::always(ENDS, |system, world: &World| {
            world.faults > 0 || ends_when_calm(system, *world)
        }),
        Property::sometimes(ALL_SHARE, |system, world| readers(world) == system.ids().len()),
    ]
}

fn is_readable(state: CacheState) -> bool {
    matches!(state, OnlyFresh | HeadFresh | OnlyDirty | HeadDirty | MidValid | TailValid)
}

fn readers(world: &World) -> usize {
    world.caches.iter().filter(|cache| is_readable(cache.state)).count()
}

fn rests(world: &World) -> bool {
    world.caches.iter().all(|cache| cache.errand == Errand::None)
}

fn is_listed(world: &World) -> bool {
    let (mut at, mut before, count) = (world.head, None, readers(world));
    for place in 0..count {
        let Some(cache) = at.map(|id| world.caches[usize::from(id)]) else { return false };
        let state = match (world.home, place == 0, place + 1 == count) {
            (HomeState::Fresh, true, true) => OnlyFresh,
            (HomeState::Fresh, true, false) => HeadFresh,
            (_, true, true) => OnlyDirty,
            (_, true, false) => HeadDirty,
            (_, false, false) => MidValid,
            (_, false, true) => TailValid,
        };
        if cache.state != state || cache.back != before {
            return false;
        }
        (before, at) = (at, cache.forw);
    }
    let is_current = world.home == HomeState::Gone || world.memory == Data::Latest;
    at.is_none() && (world.home == HomeState::Home) == (count == 0) && is_current
}

/// Delivers everything in turn. Asked of every state, this finds any dead end or endless refusal,
/// which stateright's own `eventually` cannot do in a graph with cycles.
fn ends_when_calm(system: &System, mut world: World) -> bool {
    for _ in 0..CALM_ROUNDS {
        if rests(&world) {
            if world.caches[0].state == OnlyDirty {
                return true;
            }
            system.apply(&mut world, Action::Access(0, Event::Store));
        }
        system.ids().for_each(|id| system.apply(&mut world, Action::Deliver(id)));
    }
    false
}
