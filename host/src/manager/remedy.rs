//! Decides from one survey whether the tables must change.
//!
//! It remembers nothing, so a new leader keeps the good tables of an old one.

use scivia_routes::Topology;

use super::survey::Survey;

const NODE_BITS: u32 = 12;
const RING_BITS: u32 = 11;
const SERIAL_SHIFT: u32 = NODE_BITS + RING_BITS;
const SERIALS: u32 = 1 << (u32::BITS - SERIAL_SHIFT);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Remedy {
    /// Hand back to the presets and the local rules.
    Presets,
    /// Install tables for the rings that work.
    Tables,
}

pub(super) fn remedy(topology: &Topology, survey: &Survey) -> Option<Remedy> {
    let is_written_by_hand = survey.states().any(|state| state.installed && !state.guarded);
    // Standing aside then would leave those nodes frozen for ever.
    let is_half_done = survey.states().any(|state| state.frozen && state.guarded);
    if survey.rings.is_empty() || survey.is_partial || is_written_by_hand && !is_half_done {
        None
    } else if presets_suffice(topology, survey) {
        survey.states().any(|state| state.installed || state.frozen).then_some(Remedy::Presets)
    } else {
        (!tables_are_current(topology, survey)).then_some(Remedy::Tables)
    }
}

fn presets_suffice(topology: &Topology, survey: &Survey) -> bool {
    let has_rules = topology.axes().len() > 1 && survey.states().all(|state| state.local_rules);
    let dead_rings = topology.rings().len() - survey.rings.len();
    survey.members.len() == topology.nodes() && dead_rings <= usize::from(has_rules)
}

/// A link stays barred once it has been down. So if no working ring is barred, the tables were made
/// for these rings and perhaps more; and the epoch says for how many.
fn tables_are_current(topology: &Topology, survey: &Survey) -> bool {
    let first = survey.states().next().map_or(0, |state| state.epoch);
    let is_current = survey.members.iter().all(|(&node, member)| {
        let state = member.state;
        let barred = state.barred & !(u16::MAX << topology.links(node).len()) as u8;
        state.installed
            && !state.frozen
            && state.epoch == first
            && barred == survey.dead_links(topology, node)
    });
    is_current && first & ring_field(usize::MAX) == ring_field(survey.rings.len())
}

/// Names an installation by its manager, its count of working rings and a serial number. No member
/// has that epoch now, and it is not the 0 of a reset.
pub(super) fn next_epoch(home: usize, serial: &mut u32, survey: &Survey) -> u32 {
    let mut epoch = 0;
    for _ in 1..SERIALS {
        *serial = *serial % (SERIALS - 1) + 1;
        epoch = *serial << SERIAL_SHIFT | ring_field(survey.rings.len()) | home as u32;
        if survey.states().all(|state| state.epoch != epoch) {
            break;
        }
    }
    epoch
}

fn ring_field(rings: usize) -> u32 {
    ((rings % (1 << RING_BITS)) as u32) << NODE_BITS
}
