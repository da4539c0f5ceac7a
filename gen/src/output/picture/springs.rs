//! Places a graph's nodes so that their distances on the page come close to those in the graph.
//!
//! This is stress majorisation from a few fixed starts, so one graph always gives one picture.

use super::scene::Xy;

const STARTS: u32 = 6;
const ROUNDS: usize = 150;

/// `lengths` joins every node to every other, directly or not. The result lies on its long side.
pub fn settle(nodes: usize, lengths: impl Iterator<Item = (usize, usize, f64)>) -> Vec<Xy> {
    let wanted = shortest_paths(nodes, lengths);
    let layouts = (0..STARTS).map(|start| {
        let scatter =
            |node: usize| Xy::polar(100.0, (node * node + node) as f64 * (0.7 + f64::from(start)));
        let mut places = Vec::from_iter((0..nodes).map(scatter));
        (0..ROUNDS).for_each(|_| relax(&mut places, &wanted));
        (stress(&places, &wanted), places)
    });
    level(layouts.min_by(|a, b| a.0.total_cmp(&b.0)).expect("there is a start").1)
}

fn shortest_paths(
    nodes: usize,
    lengths: impl Iterator<Item = (usize, usize, f64)>,
) -> Vec<Vec<f64>> {
    let mut paths = vec![vec![f64::INFINITY; nodes]; nodes];
    for (a, b, length) in lengths {
        paths[a][b] = paths[a][b].min(length);
        paths[b][a] = paths[a][b];
    }
    for via in 0..nodes {
        for (a, b) in (0..nodes).flat_map(|a| (0..nodes).map(move |b| (a, b))) {
            paths[a][b] = paths[a][b].min(paths[a][via] + paths[via][b]);
        }
    }
    paths
}

/// Moves each node to the mean of where the others would have it. Near ones count for more.
fn relax(places: &mut [Xy], wanted: &[Vec<f64>]) {
    for (node, wanted) in wanted.iter().enumerate() {
        let (mut sum, mut weights) = (Xy::default(), 0.0);
        for other in (0..places.len()).filter(|&other| other != node) {
            let weight = 1.0 / (wanted[other] * wanted[other]);
            sum = sum
                + (places[other] + (places[node] - places[other]).unit() * wanted[other]) * weight;
            weights += weight;
        }
        places[node] = sum * (1.0 / weights);
    }
}

fn stress(places: &[Xy], wanted: &[Vec<f64>]) -> f64 {
    let pairs = (0..places.len()).flat_map(|a| (0..a).map(move |b| (a, b)));
    pairs.map(|(a, b)| ((places[a] - places[b]).length() / wanted[a][b] - 1.0).powi(2)).sum()
}

/// Turns the longest axis level, with node 0 on the left.
fn level(places: Vec<Xy>) -> Vec<Xy> {
    let centre =
        places.iter().fold(Xy::default(), |sum, &place| sum + place) * (1.0 / places.len() as f64);
    let offsets = || places.iter().map(|&place| place - centre);
    let spread =
        offsets().fold(Xy::default(), |sum, Xy(x, y)| sum + Xy(x * x - y * y, 2.0 * x * y));
    let axis = Xy::polar(1.0, spread.1.atan2(spread.0) / 2.0);
    let turned = Vec::from_iter(
        offsets().map(|Xy(x, y)| Xy(x * axis.0 + y * axis.1, y * axis.0 - x * axis.1)),
    );
    turned
        .iter()
        .map(|place| Xy(place.0 * -turned[0].0.signum(), place.1 * -turned[0].1.signum()))
        .collect()
}
