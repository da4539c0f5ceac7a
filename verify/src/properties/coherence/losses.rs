//! A line that a reset, a cut or its memory has lost gives errors, and never a hang or stale data. Software can recover it.

use scivia_sim::axi::Response;
use scivia_sim::{Cluster, Error, Event};
use scivia_spec::coherence::{HomeState, LINE_BYTES, patience};
use scivia_spec::lock::{Lock, Width};
use scivia_spec::registers::{COHERENCE_STATUS, coherence_status};
use scivia_spec::window::{Atomic, Fault};

use super::arena::{Plot, any_plot, brisk_cluster, config, players};
use super::lists;
use super::moves::{Game, Move, any_game};
use super::players::Players;
use crate::designs::has_registers;
use crate::prelude::*;
use crate::properties::axi_cluster::managed;
use crate::properties::cluster::LONGEST_FAULT;

/// The registers can be reached, and a timeout can be waited for.
pub(super) fn can_lose(design: &Design) -> bool {
    super::is_coherent(design) && has_registers(design) && design.params().timeout <= LONGEST_FAULT
}

/// The value, or `None` after an error.
pub(super) fn load(cluster: &mut Cluster, node: usize, address: u64) -> Result<Option<u64>, Error> {
    let reply = cluster.axi_read(node, address, 8)?;
    Ok(reply.response.is_ok().then(|| reply.value()))
}

pub(super) fn store(
    cluster: &mut Cluster,
    node: usize,
    address: u64,
    value: u64,
) -> Result<Response, Error> {
    Ok(cluster.axi_write(node, address, &value.to_le_bytes())?.response)
}

/// Each of the nodes in turn must read what the one before has written.
pub(super) fn assert_works(
    cluster: &mut Cluster,
    nodes: &[usize],
    address: u64,
) -> Result<(), Error> {
    for (&writer, &reader) in nodes.iter().zip(nodes.iter().cycle().skip(1)) {
        let value = cluster.cycle();
        assert_eq!(store(cluster, writer, address, value)?, Response::Okay, "at node {writer}");
        assert_eq!(load(cluster, reader, address)?, Some(value), "at node {reader}");
    }
    Ok(())
}

/// Only the first plot can be lost, and whatever has its home at the victim.
fn reset_in_mid_traffic_loses_only_the_nodes_own_lines(
    rig: &Rig,
    (mut game, victim, start): (Game, usize, u64),
) -> Verdict {
    let nodes = players(rig.design());
    let index = victim % nodes.len();
    for next in &mut game.moves[index] {
        if let Move::Burst(request) | Move::Swap(request) | Move::Exclusive(request) = next {
            request.range = 0;
        }
    }
    let mut players = Players::start(rig, managed(rig), &game)?;
    players.run(start)?;
    players.lose(nodes[index], Event::Reset(nodes[index]))?;
    players.finish()?;
    for plot in game.plots[1..].iter().filter(|plot| plot.home != nodes[index]) {
        let failed = players.failed.range(plot.addresses()).next();
        assert_eq!(failed, None, "the victim had nothing to do with {plot:x?}");
    }

    let cluster = &mut players.cluster;
    cluster.recover_lines()?;
    Ok(game.plots.iter().try_for_each(|plot| assert_works(cluster, &nodes, plot.address))?)
}

/// The victim is the writer, the home, or both. In no case may the value in memory be read.
fn line_that_a_reset_has_lost_fails_until_it_is_recovered(
    rig: &Rig,
    (plot, [writer, reader], at_home): (Plot, [usize; 2], [bool; 2]),
) -> Verdict {
    let cluster = &mut brisk_cluster(rig)?;
    let writer = if at_home[0] && reader != plot.home { plot.home } else { writer };
    let victim = if at_home[1] { plot.home } else { writer };
    cluster.ram(plot.home).write(plot.offset, &[5]);
    store(cluster, writer, plot.address, 6)?;
    cluster.inject(Event::Reset(victim))?;
    cluster.run(100)?;
    cluster.await_roll_calls()?;
    let status = cluster.axi_register(victim, COHERENCE_STATUS)?;
    assert_eq!(status, coherence_status::READY.mask() | coherence_status::WAS_RESET.mask());

    assert_eq!(load(cluster, reader, plot.address)?, None);
    assert_eq!(store(cluster, reader, plot.address, 7)?, Response::SlvErr);
    let add =
        Atomic { lock: Lock::LittleAdd, width: Width::Four, offset: plot.offset, data: 1, arg: 0 };
    assert_eq!(cluster.axi_atomic(reader, plot.home as u16, add)?, Err(Fault::Lost));
    let kept = (writer != victim).then_some(6);
    assert_eq!(load(cluster, writer, plot.address)?, kept);
    let beside = load(cluster, reader, plot.address + LINE_BYTES)?;
    assert_eq!(beside.is_some(), victim != plot.home);

    cluster.recover_lines()?;
    assert_eq!(load(cluster, reader, plot.address)?, Some(5));
    Ok(assert_works(cluster, &[writer, reader], plot.address)?)
}

/// The head is reset, and is then the first to come back to the line, whether that was fresh or dirty.
fn head_that_was_reset_finds_its_line_lost(rig: &Rig, plot: Plot) -> Verdict {
    let cluster = &mut brisk_cluster(rig)?;
    let head = *players(rig.design())
        .iter()
        .find(|&&node| node != plot.home)
        .expect("there are two hosts");
    let access = |cluster: &mut Cluster, address, writes| match writes {
        true => Ok(store(cluster, head, address, 6)?.is_ok()),
        false => load(cluster, head, address).map(|value| value.is_some()),
    };
    for writes_later in [false, true] {
        let lines = [(plot.address, false), (plot.address + LINE_BYTES, true)];
        for (address, writes) in lines {
            assert!(access(cluster, address, writes)?);
        }
        cluster.inject(Event::Reset(head))?;
        cluster.run(100)?;
        for (address, _) in lines {
            assert!(!access(cluster, address, writes_later)?);
        }
        for line in plot.lines(&config(rig.design())) {
            assert_eq!(lists::at_home(cluster, plot.home, line)?.0, HomeState::Lost);
        }
        cluster.recover_lines()?;
    }
    Ok(())
}

/// Its predecessor was reset, and so refuses for ever.
fn tail_that_cannot_leave_gives_up_in_time(
    rig: &Rig,
    (plot, [head, tail]): (Plot, [usize; 2]),
) -> Verdict {
    let cluster = &mut brisk_cluster(rig)?;
    load(cluster, tail, plot.address)?;
    load(cluster, head, plot.address)?;
    cluster.inject(Event::Reset(head))?;
    cluster.run(100)?;
    cluster.await_roll_calls()?;
    let reply = cluster.axi_write(tail, plot.address, &[7])?;
    let params = rig.design().params();
    let timing = params.transport_timing();
    let least = patience(params.nodes, params.timeout, timing.tick);
    // The first step may find its flow closed, and wait until that has rested.
    let most = least.max(timing.rest) + 8 * timing.tick;
    assert!((least..most).contains(&(reply.ended - reply.started)), "{reply:?}");
    assert_eq!(reply.response, Response::SlvErr);
    let [steps, refusals, faults] =
        cluster.counters(["cache_steps", "cache_refusals", "cache_faults"])?;
    assert_eq!([steps - refusals, faults], [2, 1]);
    Ok(())
}

/// A cut that outlasts the timeout fails a miss, but no hit. A node that starts meanwhile is alone.
fn node_that_is_cut_off_fails_its_misses(
    rig: &Rig,
    (plot, [node, other]): (Plot, [usize; 2]),
) -> Verdict {
    let cluster = &mut brisk_cluster(rig)?;
    let (held, missing) = (plot.address, plot.address + LINE_BYTES);
    store(cluster, other, held, 6)?;
    load(cluster, node, held)?;
    let ring = &rig.design().rings()[0].name;
    cluster.inject(Event::Cut(ring.clone()))?;
    assert_eq!(load(cluster, node, missing)?, None);
    assert_eq!(load(cluster, node, held)?, Some(6));
    assert_eq!(store(cluster, node, held, 7)?, Response::SlvErr);

    cluster.inject(Event::Reset(node))?;
    cluster.run(100)?;
    assert_eq!(load(cluster, node, held)?, None);
    assert_eq!(cluster.axi_register(node, COHERENCE_STATUS)?, 0);
    cluster.inject(Event::Mend(ring.clone()))?;
    cluster.await_roll_calls()?;
    assert!(coherence_status::WAS_RESET.is_set(cluster.axi_register(node, COHERENCE_STATUS)?));
    assert!([None, Some(6)].contains(&load(cluster, other, held)?));
    cluster.recover_lines()?;
    Ok(assert_works(cluster, &[node, other], held)?)
}

/// The failed miss leaves its flow resting, which must not cost the write-back behind it.
fn line_outlasts_a_failed_miss_at_its_home(rig: &Rig, (plot, node): (Plot, usize)) -> Verdict {
    let cluster = &mut brisk_cluster(rig)?;
    store(cluster, node, plot.address, 6)?;
    let ring = &rig.design().rings()[0].name;
    cluster.inject(Event::Cut(ring.clone()))?;
    // It is mended in the middle of that rest.
    let params = rig.design().params();
    let mending = cluster.cycle() + params.timeout + params.transport_timing().rest / 4;
    cluster.schedule(mending, Event::Mend(ring.clone()))?;
    assert_eq!(load(cluster, node, plot.address + LINE_BYTES)?, None);
    cluster.flush_caches()?;
    assert_eq!(cluster.ram(plot.home).read(plot.offset, 1), [6]);
    Ok(())
}

/// A roll call takes a timeout for each node that does not answer.
pub(super) fn is_small_ring(design: &Design) -> bool {
    is_plain_ring(design) && design.nodes() <= 8
}

/// A read that memory fails changes nothing. A write-back that it fails loses the line.
fn errors_of_a_homes_memory_reach_the_requester(
    rig: &Rig,
    (plot, [node, other], word, response): (Plot, [usize; 2], u64, Response),
) -> Verdict {
    let cluster = &mut brisk_cluster(rig)?;
    let faulty = plot.offset + 8 * word..plot.offset + 8 * word + 1;
    cluster.ram(plot.home).respond(faulty.clone(), response);
    let responses = cluster.axi_read(node, plot.address, 2 * LINE_BYTES as usize)?.responses;
    assert_eq!(responses, [[response; 8], [Response::Okay; 8]].concat());
    assert_eq!(cluster.axi_write(other, plot.address + 32, &[1; 64])?.response, response);
    assert_eq!(load(cluster, node, plot.address + LINE_BYTES)?, Some(0x0101_0101_0101_0101));
    cluster.ram(plot.home).respond(faulty.clone(), Response::Okay);
    assert_works(cluster, &[node, other], plot.address)?;

    store(cluster, node, plot.address, 6)?;
    cluster.ram(plot.home).respond(faulty.clone(), response);
    cluster.flush_caches()?;
    cluster.ram(plot.home).respond(faulty, Response::Okay);
    assert_eq!(load(cluster, other, plot.address)?, None);
    assert_eq!(cluster.counters(["cache_faults"])?, [4]);
    Ok(())
}

properties! {
    design: super::RING;
    needs: can_lose;
    reset_in_mid_traffic_loses_only_the_nodes_own_lines(design):
        6 cases of (any_game(design, 24), 0..8usize, 100..2500u64);
    line_that_a_reset_has_lost_fails_until_it_is_recovered(design):
        6 cases of (any_plot(design), any_pair(design), any::<[bool; 2]>());
    head_that_was_reset_finds_its_line_lost(design): 1 cases of any_plot(design);
    tail_that_cannot_leave_gives_up_in_time(design): 1 cases of (any_plot(design), any_pair(design));
    node_that_is_cut_off_fails_its_misses(design) if is_small_ring: 1 cases of (any_plot(design), any_pair(design));
    line_outlasts_a_failed_miss_at_its_home(design) if is_small_ring: 1 cases of (any_plot(design), any_node(design));
    errors_of_a_homes_memory_reach_the_requester(design): 4 cases of (
        any_plot(design),
        any_pair(design),
        0..8u64,
        prop::sample::select(&[Response::SlvErr, Response::DecErr]),
    );
}
