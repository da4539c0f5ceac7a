//! Layouts in which every ring is a straight line: tori, and named rings one under another.

use std::f64::consts::PI;

use super::scene::{Cable, Scene, Track, Xy, label_reach, slot};
use crate::Ring;

const PITCH: f64 = 84.0;
/// From a ring's line to its way back.
const LANE: f64 = 24.0;
/// From one plane of a 3D torus to the next.
const DEPTH: Xy = Xy(56.0, -44.0);
const MOST_IN_2D: usize = 12;
const MOST_IN_3D: usize = 4;
const MOST_ROWS: usize = 32;

/// A ring's members that are drawn: each one's position on the ring, and its place.
type Stops = Vec<(usize, Xy)>;

pub fn torus(rings: &[Ring], axes: &[usize]) -> Scene {
    let (most, steps) = match *axes {
        [_, _, planes] => {
            let room = planes.min(MOST_IN_3D) as f64 + 1.2;
            (MOST_IN_3D, [Xy(DEPTH.0 * room, 0.0), Xy(0.0, -DEPTH.1 * room), DEPTH])
        }
        _ => (MOST_IN_2D, [Xy(PITCH, 0.0), Xy(0.0, PITCH), DEPTH]),
    };
    let place = |node: usize| {
        let mut rest = node;
        axes.iter().zip(steps).try_fold(Xy::default(), |place, (&length, step)| {
            let slot = slot(rest % length, length, most)?;
            rest /= length;
            Some(place + step * slot as f64)
        })
    };
    let count = axes.iter().product();
    let nodes = Vec::from_iter((0..count).filter_map(|node| Some((node, place(node)?))));
    let corner =
        nodes.iter().fold(Xy::default(), |far, (_, at)| Xy(far.0.max(at.0), far.1.max(at.1)));

    let track = |(index, ring): (usize, &Ring)| {
        place(ring.members[0])?;
        let members = ring.members.iter().enumerate();
        let stops = Stops::from_iter(members.filter_map(|(at, &node)| Some((at, place(node)?))));
        let stride = ring.members[1] - ring.members[0];
        let axis =
            (0..axes.len()).find(|&axis| axes[..axis].iter().product::<usize>() == stride)?;
        Some(match axes.len() {
            2 => racetrack(index, axis, &ring.name, &stops),
            _ => open_line(index, axis, &ring.name, &stops, corner),
        })
    };
    let tracks = rings.iter().enumerate().filter_map(track).collect();
    let hint = (axes.len() == 3).then_some("The end of each line joins its start.");
    Scene { nodes, tracks, hint }
}

pub fn rows(rings: &[Ring]) -> Scene {
    let hint = Some("A node on several rings appears on each, with a double outline.");
    let mut scene = Scene { hint, ..Scene::default() };
    for (index, Ring { name, members, .. }) in rings.iter().enumerate() {
        let Some(row) = slot(index, rings.len(), MOST_ROWS) else { continue };
        let stop = |at| {
            let column = slot(at, members.len(), MOST_IN_2D)?;
            Some((at, Xy(column as f64, 0.8 * row as f64) * PITCH))
        };
        let stops = Stops::from_iter((0..members.len()).filter_map(stop));
        scene.nodes.extend(stops.iter().map(|&(at, place)| (members[at], place)));
        scene.tracks.push(racetrack(index, index, name, &stops));
    }
    scene
}

/// A line whose way back runs beside it.
fn racetrack(ring: usize, family: usize, name: &str, stops: &Stops) -> Track {
    let (first, last) = (stops[0].1, stops[stops.len() - 1].1);
    let along = (last - first).unit();
    let (aside, overshoot) = (along.left() * (LANE / 2.0), along * 22.0);
    let bend = |centre: Xy, side: f64| {
        (0..=8).map(move |step| {
            let turn = Xy::polar(side, PI * f64::from(step) / 8.0);
            centre - aside * turn.0 + along * (turn.1 * LANE / 2.0)
        })
    };
    // The arrow lies between these two, clear of the lines that cross.
    let straight = [0.7, 0.5].map(|part| first + along * (part * PITCH) + aside * 2.0);
    let bends = bend(last + overshoot + aside, 1.0).chain(straight);
    let bends = bends.chain(bend(first - overshoot + aside, -1.0));
    let mut cables = straight_cables(stops);
    let points = [last].into_iter().chain(bends).chain([first]).collect();
    cables.push(Cable { points, skips: false });
    Track { ring, family, cables, label: beyond(last + along * 36.0 + aside, along, name) }
}

/// A line whose way back is not drawn. Those along x and y run on to `corner`, so that their
/// labels stand clear of the planes behind.
fn open_line(ring: usize, axis: usize, name: &str, stops: &Stops, corner: Xy) -> Track {
    let (first, last) = (stops[0].1, stops[stops.len() - 1].1);
    let along = (last - first).unit();
    let end = match axis {
        0 => Xy(corner.0 + 64.0, last.1),
        1 => Xy(last.0, corner.1 + 52.0),
        _ => last + along * 42.0,
    };
    let mut cables = straight_cables(stops);
    // It stops short of the next plane's lines.
    let lead_in = vec![first - along * 38.0, first - along * 14.0];
    for points in [vec![last, last + along * 18.0, end, end], lead_in] {
        cables.push(Cable { points, skips: false });
    }
    Track { ring, family: axis, cables, label: beyond(end, along, name) }
}

fn straight_cables(stops: &Stops) -> Vec<Cable> {
    let cable = |&[(from, start), (to, end)]: &[(usize, Xy); 2]| Cable {
        points: vec![start, end],
        skips: to != from + 1,
    };
    stops.array_windows().map(cable).collect()
}

fn beyond(end: Xy, along: Xy, name: &str) -> Xy {
    let reach = label_reach(name) + Xy(4.0, 4.0);
    end + Xy(along.0 * reach.0, along.1 * reach.1)
}
