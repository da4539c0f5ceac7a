//! Dead peers, resets and cut cables, in the midst of stores and locks.

use scivia_sim::Event;
use scivia_sim::pcie::Settings;
use scivia_spec::window::Fault;

use super::shared::{PAGE, Shared, add, has_room_for_two, wait};
use crate::prelude::*;

/// Far more than the transport and the window can hold.
const FLOOD_PAGES: usize = 16;

/// The peer's host takes nothing, so that the ring stays up.
fn a_dead_peer_holds_the_port_for_one_timeout(rig: &Rig, [own, dead]: [usize; 2]) -> Verdict {
    if !has_room_for_two(rig) {
        return Ok(());
    }
    let cluster = &mut rig.cluster(rig.setup().host)?;
    let lost = Shared::page(rig, cluster, [own, dead])?;
    let mut sound = Shared::page(rig, cluster, [own, own])?;
    cluster.inject(Event::Stall(dead))?;
    let start = cluster.cycle();
    (0..FLOOD_PAGES).try_for_each(|_| cluster.store(lost.window, 0, &[1; PAGE]))?;
    sound.store(cluster, 0, b"behind them")?;
    assert_eq!(cluster.barrier(sound.window)?, Ok(()));
    sound.assert_memory(cluster);
    let (timeout, waited) = (rig.design().params().timeout, cluster.cycle() - start);
    let dropping = (FLOOD_PAGES * PAGE / 4) as u64 + 100 * rig.design().host_latency();
    assert!(waited < timeout + timeout / 8 + dropping, "the port was held for {waited} cycles");

    assert_eq!(cluster.load(lost.window, 0, 8)?, [0xff; 8]);
    assert_eq!(cluster.barrier(lost.window)?, Err(Fault::Timeout));
    assert_eq!(cluster.atomic(lost.window, add(0, 1))?, Err(Fault::Timeout));
    let [dropped] = cluster.counters(["window_stores_dropped"])?;
    assert!(dropped > 0);
    Ok(())
}

/// Stores count up, a word at a time, while the exporter is cut off for longer than the timeout. They go on
/// after the transport would carry them again.
fn no_store_overtakes_one_that_was_lost(rig: &Rig, (nodes, cut): ([usize; 2], u64)) -> Verdict {
    const WORDS: u64 = 256;
    let cluster = &mut rig.cluster(rig.setup().host)?;
    let mut shared = Shared::page(rig, cluster, nodes)?;
    cluster.write(shared.pages, &[0; PAGE]);
    let params = rig.design().params();
    let (outage, timing) = (params.timeout + params.timeout / 8, params.transport_timing());
    for (delay, event) in [(cut, Event::Cut as fn(_) -> _), (cut + outage, Event::Mend)] {
        for event in on_rings_of(rig.design(), nodes[1], event) {
            cluster.schedule(cluster.cycle() + delay, event)?;
        }
    }
    let late_pace = (outage + 2 * timing.rest) / (WORDS / 2);
    for word in 0..WORDS {
        cluster.store(shared.window, 8 * word, &(word + 1).to_le_bytes())?;
        cluster.run(if word < WORDS / 2 { 12 } else { late_pace })?;
    }
    assert_eq!(cluster.barrier(shared.window)?, Err(Fault::Timeout));
    let memory = cluster.read(shared.pages);
    let landed: Vec<bool> = memory.chunks(8).map(|word| word != [0; 8]).collect();
    assert!(landed.is_sorted_by(|earlier, later| earlier >= later), "a store overtook a lost one");

    shared.store(cluster, PAGE - 5, b"again")?;
    assert_eq!(cluster.load(shared.window, PAGE as u64 - 5, 5)?, b"again");
    Ok(())
}

fn a_peers_reset_is_reported(rig: &Rig, (host, nodes): (Settings, [usize; 2])) -> Verdict {
    let cluster = &mut rig.cluster(host)?;
    let shared = Shared::page(rig, cluster, nodes)?;
    assert_eq!(cluster.load(shared.window, 0, 1)?.len(), 1);
    (0..4).try_for_each(|_| cluster.store(shared.window, 0, &[1; PAGE]))?;
    cluster.until("a store to land", |cluster| cluster.read(shared.pages.slice(0..8)) == [1; 8])?;
    cluster.inject(Event::Reset(nodes[1]))?;
    let verdict = cluster.barrier(shared.window)?;
    assert!(matches!(verdict, Err(Fault::PeerReset | Fault::Timeout)), "{verdict:?}");
    Ok(())
}

/// The cable that leaves the exporter is cut at each moment of a lock's journey, and mended.
fn resent_atomic_runs_once(rig: &Rig, phase: u64) -> Verdict {
    // Well under the time that the exporter takes over a lock.
    let step = 12.max(rig.design().host_latency() / 2);
    let ring = &rig.design().rings()[0];
    let cluster = &mut rig.cluster(rig.setup().host)?;
    let mut shared = Shared::page(rig, cluster, [ring.members[1], ring.members[0]])?;
    let mut answers_lost = 0;
    for delay in (phase..).step_by(step as usize) {
        let atomic = add(0, rig.seed() | 1);
        let mut open = cluster.start_atomic(shared.window, atomic)?;
        let due = shared.apply(atomic);
        cluster.run(delay)?;
        cluster.inject(Event::Cut(ring.name.clone()))?;
        cluster.run(500 + 4 * rig.design().host_latency())?;
        let has_run = cluster.read(shared.pages.slice(0..8)) != due.to_le_bytes();
        let early = cluster.poll_atomic(&mut open)?;
        answers_lost += usize::from(has_run && early.is_none());
        cluster.inject(Event::Mend(ring.name.clone()))?;
        let old = match early {
            Some(old) => old,
            None => wait(cluster, "the lock", |cluster| cluster.poll_atomic(&mut open))?,
        };
        assert_eq!(old, Ok(due), "with a cut after {delay} cycles");
        assert_eq!(cluster.load(shared.window, 0, 8)?, shared.expected(0, 8));
        if early.is_some() {
            break;
        }
    }
    assert!(answers_lost > 0, "no cut came between a lock and its answer");
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    a_dead_peer_holds_the_port_for_one_timeout(design): 1 cases of any_pair(design);
    no_store_overtakes_one_that_was_lost(design): 1 cases of (any_pair(design), 600..1400u64);
    resent_atomic_runs_once if is_plain_ring: 1 cases of 0..12u64;
    a_peers_reset_is_reported(design): 1 cases of (any_host(design), any_pair(design));
}
