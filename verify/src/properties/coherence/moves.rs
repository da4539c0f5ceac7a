//! What the hosts do in a random history.

use proptest::sample::select;
use scivia_sim::axi::Pace;

use super::arena::{Plot, any_plots, any_rivals, players};
use crate::hosts::any_pace;
use crate::prelude::*;
use crate::properties::axi_cluster::{Request, any_request};

/// `range` chooses the plot, and `place` the bytes in it.
#[derive(Clone, Copy, Debug)]
pub(super) enum Move {
    Burst(Request),
    /// The same outside the coherent range, in whole words.
    Uncached(Request),
    /// An atomic swap of 4 bytes or 8.
    Swap(Request),
    /// An exclusive read, and when that has ended its write.
    Exclusive(Request),
    Flush,
    Pause(u64),
}

#[derive(Clone, Debug)]
pub(super) struct Game {
    pub plots: Vec<Plot>,
    /// Those of each player.
    pub moves: Vec<Vec<Move>>,
    /// How many each keeps open.
    pub depth: usize,
    pub manager: Pace,
    pub ram: Pace,
}

/// Up to `most` moves each. With few writes the lists grow long, and with few places all meet.
pub(super) fn any_game(design: &Design, most: usize) -> impl Strategy<Value = Game> + use<> {
    let count = players(design).len();
    let moves = (select(&[0.5, 0.2, 0.05]), select(&[64, 128, 8])).prop_flat_map(
        move |(writes, places)| {
            let request = move || {
                (any_request(), prop::bool::weighted(writes), 0..128u64).prop_map(
                    move |(request, is_write, place)| {
                        let beats = if places > 8 { request.beats.min(20) } else { 1 };
                        Request { is_write, beats, place: place % places, ..request }
                    },
                )
            };
            let rare = (writes * 8.0) as u32;
            let any_move = prop_oneof![
                24 => request().prop_map(Move::Burst),
                2 * rare + 1 => any_request().prop_map(Move::Uncached),
                rare => request().prop_map(Move::Swap),
                rare => request().prop_map(Move::Exclusive),
                1 => Just(Move::Flush),
                4 => (1..300u64).prop_map(Move::Pause),
            ];
            vec(vec(any_move, 0..most), count)
        },
    );
    (any_plots(design, 1..4), moves, select(&[1, 1, 2, 6]), any_pace(60), any_pace(60))
        .prop_map(|(plots, moves, depth, manager, ram)| Game { plots, moves, depth, manager, ram })
}

/// All hosts load and store words of two lines that have one slot, as fast as they can. So lists
/// change at both ends at once, which takes the protocol through its races.
pub(super) fn any_crowd(design: &Design, length: usize) -> impl Strategy<Value = Game> + use<> {
    let count = players(design).len();
    let moves =
        (select(&[0.02, 0.1, 0.3]), select(&[0.1, 0.3])).prop_flat_map(move |(writes, evicts)| {
            let word = (prop::bool::weighted(writes), prop::bool::weighted(evicts), 0..8u64);
            let word = word.prop_map(|(is_write, is_other, word)| {
                Move::Burst(Request {
                    place: 8 * word,
                    ..Request::plain(is_write, is_other.into(), 1)
                })
            });
            vec(
                vec(prop_oneof![4 => word, 1 => (1..200u64).prop_map(Move::Pause)], 0..length),
                count,
            )
        });
    let pace = Pace::default();
    (any_rivals(design), moves).prop_map(move |(plots, moves)| Game {
        plots,
        moves,
        depth: 1,
        manager: pace,
        ram: pace,
    })
}
