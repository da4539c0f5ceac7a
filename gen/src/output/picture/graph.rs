//! Layouts in which rings are round: one ring alone, and a few named rings that share nodes.

use std::f64::consts::{PI, TAU};

use super::scene::{Cable, NODE_RADIUS, Scene, Track, Xy, label_reach, slot};
use super::springs;
use crate::Ring;

const MOST_ON_A_CIRCLE: usize = 32;
const MOST_IN_A_WEB: usize = 64;
/// Odd, so that an arc's middle lies on a straight piece.
const ARC_PIECES: u32 = 15;

pub fn circle(ring: &Ring) -> Scene {
    let length = ring.members.len();
    let shown =
        Vec::from_iter((0..length).filter(|&at| slot(at, length, MOST_ON_A_CIRCLE).is_some()));
    let radius = radius_for(shown.len()).max(label_reach(&ring.name).0 + 2.0 * NODE_RADIUS);
    let place = |slot: usize| Xy::polar(radius, TAU * slot as f64 / shown.len() as f64 - PI / 2.0);
    let cable = |(slot, &at): (usize, &usize)| Cable {
        points: arc(place(slot), place(slot + 1), radius, 1.0),
        skips: shown.get(slot + 1).is_some_and(|&next| next != at + 1),
    };
    let cables = shown.iter().enumerate().map(cable).collect();
    Scene {
        nodes: shown
            .iter()
            .enumerate()
            .map(|(slot, &at)| (ring.members[at], place(slot)))
            .collect(),
        tracks: vec![Track { ring: 0, family: 0, cables, label: Xy::default() }],
        hint: None,
    }
}

/// Nothing if the rings are too many or too tangled to read this way.
pub fn web(rings: &[Ring], nodes: usize) -> Option<Scene> {
    if nodes > MOST_IN_A_WEB {
        return None;
    }
    let chords = rings.iter().flat_map(|Ring { members, .. }| {
        let count = members.len();
        let chord =
            move |apart: usize| 2.0 * radius_for(count) * (PI * apart as f64 / count as f64).sin();
        (0..count).flat_map(move |to| {
            (0..to).map(move |from| (members[from], members[to], chord(to - from)))
        })
    });
    let places = springs::settle(nodes, chords);
    // Many rings at one switch crowd each other, and need more room.
    [1.0, 1.3, 1.7, 2.3].into_iter().find_map(|scale| {
        let places = Vec::from_iter(places.iter().map(|&place| place * scale));
        let mut scene =
            Scene { nodes: places.iter().copied().enumerate().collect(), ..Scene::default() };
        scene.tracks =
            rings.iter().enumerate().map(|(index, ring)| outline(index, ring, &places)).collect();
        (is_clear(&scene) && place_labels(&mut scene, rings)).then_some(scene)
    })
}

fn radius_for(members: usize) -> f64 {
    (members as f64 * 68.0 / TAU).max(72.0)
}

fn outline(index: usize, ring: &Ring, places: &[Xy]) -> Track {
    let corners = Vec::from_iter(ring.members.iter().map(|&node| places[node]));
    let sides = || corners.iter().copied().zip(corners.iter().copied().cycle().skip(1));
    let count = corners.len() as f64;
    let centre = corners.iter().fold(Xy::default(), |sum, &corner| sum + corner) * (1.0 / count);
    let outwards = sides().map(|(from, to)| from.0 * to.1 - from.1 * to.0).sum::<f64>().signum();
    let cable = |(from, to): (Xy, Xy)| {
        // Flatter than a circle, so that rings which meet at a node do not overlap.
        let radius = (to - from).length() * (count / 4.0).max(1.0);
        Cable { points: arc(from, to, radius, outwards), skips: false }
    };
    Track { ring: index, family: index, cables: sides().map(cable).collect(), label: centre }
}

/// It bulges to the left if `side` is 1, and to the right if it is -1.
fn arc(from: Xy, to: Xy, radius: f64, side: f64) -> Vec<Xy> {
    let along = (to - from).unit();
    let half_angle = ((to - from).length() / (2.0 * radius)).min(1.0).asin();
    let point = |piece: u32| {
        let turn =
            Xy::polar(radius, half_angle * (2.0 * f64::from(piece) / f64::from(ARC_PIECES) - 1.0));
        (from + to) * 0.5
            + along * turn.1
            + along.left() * (side * (turn.0 - radius * half_angle.cos()))
    };
    (0..=ARC_PIECES).map(point).collect()
}

fn cables(scene: &Scene) -> impl Iterator<Item = &Cable> {
    scene.tracks.iter().flat_map(|track| &track.cables)
}

/// Whether no node touches another or a cable that is not its own, and no cable hides another.
fn is_clear(scene: &Scene) -> bool {
    let are_apart = |places: Vec<Xy>, gap: f64| {
        (0..places.len()).all(|a| (0..a).all(|b| (places[a] - places[b]).length() > gap))
    };
    let misses = |cable: &Cable, node: Xy| {
        let distances = Vec::from_iter(cable.points.iter().map(|&point| (point - node).length()));
        let is_its_own = distances[0].min(distances[distances.len() - 1]) < 1.0;
        is_its_own || distances.iter().all(|&distance| distance > NODE_RADIUS + 4.0)
    };
    are_apart(scene.nodes.iter().map(|node| node.1).collect(), 3.2 * NODE_RADIUS)
        && are_apart(cables(scene).map(|cable| cable.middle().0).collect(), 8.0)
        && cables(scene).all(|cable| scene.nodes.iter().all(|node| misses(cable, node.1)))
}

/// Puts each label in its ring's centre or beside one of its cables. False if one finds no room.
fn place_labels(scene: &mut Scene, rings: &[Ring]) -> bool {
    let lines = cables(scene).flat_map(|cable| &cable.points).map(|&point| (point, Xy(3.0, 3.0)));
    let nodes = scene.nodes.iter().map(|node| (node.1, Xy(NODE_RADIUS, NODE_RADIUS)));
    let mut taken = Vec::from_iter(lines.chain(nodes));
    scene.tracks.iter_mut().all(|track| {
        let reach = label_reach(&rings[track.ring].name);
        let beside = track.cables.iter().flat_map(|cable| {
            let (middle, along) = cable.middle();
            let aside = along.left();
            let distance = aside.0.abs() * reach.0 + aside.1.abs() * reach.1 + 8.0;
            [middle + aside * distance, middle - aside * distance]
        });
        let is_free = |place: &Xy| {
            taken.iter().all(|&(other, its_reach)| {
                let (apart, needed) = (other - *place, reach + its_reach);
                apart.0.abs() > needed.0 || apart.1.abs() > needed.1
            })
        };
        let Some(place) = [track.label].into_iter().chain(beside).find(is_free) else {
            return false;
        };
        track.label = place;
        taken.push((place, reach));
        true
    })
}
