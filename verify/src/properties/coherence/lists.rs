//! Walks the lists in the hardware, by its registers.

use std::collections::BTreeMap;

use scivia_sim::{Cluster, Error};
use scivia_spec::coherence::CacheState::{self, *};
use scivia_spec::coherence::HomeState;
use scivia_spec::registers::{
    CACHE_ENTRY, CACHE_TAG, HOME_ENTRY, LINE_SELECT, cache_entry, cache_tag, home_entry,
};

use super::arena::{Plot, config, players};

/// At rest, each line's list must hold just the caches that have it, linked both ways.
pub(super) fn check(cluster: &mut Cluster, plots: &[Plot]) -> Result<(), Error> {
    let config = config(cluster.design());
    for plot in plots {
        for line in plot.lines(&config) {
            walk(cluster, plot.home, line)?;
        }
    }
    Ok(())
}

/// The line's state and head.
pub(super) fn at_home(
    cluster: &mut Cluster,
    home: usize,
    line: usize,
) -> Result<(HomeState, usize), Error> {
    cluster.set_axi_register(home, LINE_SELECT, line as u64)?;
    let entry = cluster.axi_register(home, HOME_ENTRY)?;
    let state = HomeState::from_code(home_entry::STATE.get(entry)).expect("a state");
    Ok((state, home_entry::HEAD.get(entry) as usize))
}

/// Gives the line's state at its home, and its list from the head.
pub(super) fn walk(
    cluster: &mut Cluster,
    home: usize,
    line: usize,
) -> Result<(HomeState, Vec<usize>), Error> {
    let slot = config(cluster.design()).slot(home, line);
    let tag = cache_tag::HOME.put(home as u64) | cache_tag::LINE.put(line as u64);
    let mut holders = BTreeMap::new();
    for node in players(cluster.design()) {
        cluster.set_axi_register(node, LINE_SELECT, slot as u64)?;
        let entry = cluster.axi_register(node, CACHE_ENTRY)?;
        let state = CacheState::from_code(cache_entry::STATE.get(entry)).expect("a state");
        if state != Invalid && cluster.axi_register(node, CACHE_TAG)? == tag {
            let [back, forw] =
                [cache_entry::BACK, cache_entry::FORW].map(|it| it.get(entry) as usize);
            holders.insert(node, (state, back, forw));
        }
    }
    let (memory, mut at) = at_home(cluster, home, line)?;
    let story =
        format!("line {line} of node {home} is {memory:?} with head {at}, and held as {holders:?}");

    let mut list = Vec::new();
    while let Some((state, back, forw)) = holders.remove(&at) {
        let expected = match (memory, list.is_empty(), holders.is_empty()) {
            (HomeState::Fresh, true, true) => OnlyFresh,
            (HomeState::Fresh, true, false) => HeadFresh,
            (_, true, true) => OnlyDirty,
            (_, true, false) => HeadDirty,
            (_, false, false) => MidValid,
            (_, false, true) => TailValid,
        };
        assert!(state == expected && list.last().is_none_or(|&last| last == back), "{story}");
        list.push(at);
        at = forw;
    }
    let is_listed = matches!(memory, HomeState::Fresh | HomeState::Gone);
    let is_sound = if list.is_empty() { memory == HomeState::Home } else { is_listed };
    assert!(is_sound && holders.is_empty(), "{story}");
    Ok((memory, list))
}
