//! Random accesses from all nodes are sequentially consistent, and leave sound lists.

use scivia_sim::{Event, Floating, Reroute, Setup};

use super::moves::{Game, any_crowd, any_game};
use super::players::Players;
use crate::prelude::*;
use crate::properties::axi_cluster::managed;
use crate::properties::cluster::noise;

/// Bit errors alone fail no request with a timeout of this many cycles.
const AMPLE_TIMEOUT: u64 = 10_000;

pub(super) fn outlasts_faults(design: &Design) -> bool {
    let timing = design.params().transport_timing();
    design.params().timeout >= AMPLE_TIMEOUT.max(2 * timing.lifetime)
}

fn are_sequentially_consistent(rig: &Rig, game: Game) -> Verdict {
    Players::start(rig, managed(rig), &game)?.finish_cleanly()
}

fn stay_so_under_bit_errors(rig: &Rig, (game, damage): (Game, u8)) -> Verdict {
    let mut players = Players::start(rig, managed(rig), &game)?;
    players.cluster.inject(noise(rig.design(), damage))?;
    players.finish_cleanly()
}

fn stay_so_when_all_race_for_one_slot(rig: &Rig, (game, damage): (Game, u8)) -> Verdict {
    stay_so_under_bit_errors(rig, (game, if outlasts_faults(rig.design()) { damage } else { 0 }))
}

/// A torus goes round its cut. Any other design has it mended.
fn stay_so_across_a_cut(
    rig: &Rig,
    (game, ring, [before, length], floating): (Game, usize, [u64; 2], Floating),
) -> Verdict {
    let setup = Setup { floating, reroute: Reroute::Hardware, ..rig.setup() };
    let mut players = Players::start(rig, setup, &game)?;
    let ring = &rig.design().rings()[ring].name;
    players.run(before)?;
    players.cluster.inject(Event::Cut(ring.clone()))?;
    if !is_torus(rig.design()) {
        players.run(length)?;
        players.cluster.inject(Event::Mend(ring.clone()))?;
    }
    players.finish_cleanly()
}

properties! {
    design: super::RING;
    needs: super::is_coherent;
    are_sequentially_consistent(design): 36 cases of any_game(design, 80);
    stay_so_under_bit_errors(design) if outlasts_faults: 12 cases of (any_game(design, 60), 20..200u8);
    stay_so_when_all_race_for_one_slot(design): 24 cases of (any_crowd(design, 400), 0..250u8);
    stay_so_across_a_cut(design) if outlasts_faults: 6 cases of (
        any_game(design, 40),
        0..design.rings().len(),
        [20..1500u64, 1..2000u64],
        prop::sample::select(Floating::ALL),
    );
}
