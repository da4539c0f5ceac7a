//! A torus goes on without a dead node, and without the lines that it held.

use scivia_sim::Event;
use scivia_sim::axi::Response;
use scivia_spec::coherence::LINE_BYTES;

use super::arena::{Plot, any_plots, brisk_cluster, players};
use super::losses::{assert_works, can_lose, load, store};
use crate::prelude::*;

/// The others' lists and evictions run into the dead node, and must come out again.
fn dead_node_fails_only_the_lines_that_it_held(
    rig: &Rig,
    (plots, shares): (Vec<Plot>, bool),
) -> Verdict {
    let (cluster, mut live) = (&mut brisk_cluster(rig)?, players(rig.design()));
    let holds_none = |node: &usize| plots.iter().all(|plot| plot.home != *node);
    let dead = live.remove(live.iter().rposition(holds_none).expect("a torus has four nodes"));
    let (held, other) = (plots[0].address, plots[1].address);
    store(cluster, dead, held, 6)?;
    if shares {
        load(cluster, live[0], held)?;
    }
    cluster.inject(Event::Kill(dead))?;
    cluster.until("a manager to install tables", |cluster| cluster.installations() > 0)?;

    assert_eq!(load(cluster, live[0], held)?, shares.then_some(6));
    assert_eq!(store(cluster, live[1], held, 7)?, Response::SlvErr);
    assert_works(cluster, &live, other)?;
    assert_works(cluster, &live, held + LINE_BYTES)?;
    cluster.recover_lines()?;
    Ok(assert_works(cluster, &live, held)?)
}

properties! {
    design: super::TORUS;
    needs: can_lose;
    dead_node_fails_only_the_lines_that_it_held(design) if is_torus:
        2 cases of (any_plots(design, 2..3), any::<bool>());
}
