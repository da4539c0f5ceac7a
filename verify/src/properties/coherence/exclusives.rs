//! When an exclusive write succeeds. The histories show that it is then atomic with its read.

use std::collections::BTreeMap;

use scivia_sim::axi::Response::{self, ExOkay, Okay};
use scivia_sim::axi::{Burst, BurstKind, Ticket, WriteBeat};
use scivia_sim::{Cluster, Error};
use scivia_spec::coherence::{HOLD_CYCLES, LINE_BYTES, MONITORS};

use super::arena::{Plot, any_plot, brisk_cluster, players};
use crate::prelude::*;

const INCREMENTS: u64 = 12;

fn exclusive(id: u16, address: u64, beats: usize) -> Burst {
    let mut burst = Burst::new(BurstKind::Incr, address, 8, beats);
    (burst.id, burst.is_exclusive) = (id, true);
    burst
}

fn start_write(cluster: &mut Cluster, node: usize, burst: Burst, data: u64) -> Ticket {
    cluster.manager(node).write_burst(burst, &vec![WriteBeat { data, strobes: 0xff }; burst.beats])
}

fn read(cluster: &mut Cluster, node: usize, burst: Burst) -> Result<Response, Error> {
    let ticket = cluster.manager(node).read_burst(burst);
    Ok(cluster.axi_wait(node, ticket)?.response)
}

/// Also checks that it has taken effect just if it says so.
fn write(rig: &Rig, cluster: &mut Cluster, node: usize, burst: Burst) -> Result<Response, Error> {
    let data = rig.seed();
    let ticket = start_write(cluster, node, burst, data);
    let response = cluster.axi_wait(node, ticket)?.response;
    let bytes = cluster.axi_read(node, burst.address, 8 * burst.beats)?.bytes;
    let has_landed = |word: &[u8]| word == data.to_le_bytes();
    assert!(bytes.chunks(8).all(|word| has_landed(word) == (response == ExOkay)), "{burst}");
    Ok(response)
}

fn write_needs_its_own_undisturbed_read(
    rig: &Rig,
    (plot, [node, other], id): (Plot, [usize; 2], u16),
) -> Verdict {
    let cluster = &mut brisk_cluster(rig)?;
    let (own, next_line) =
        (exclusive(id, plot.address, 1), exclusive(id, plot.address + LINE_BYTES, 8));
    assert_eq!(write(rig, cluster, node, own)?, Okay, "with no read");
    assert_eq!(read(cluster, node, own)?, ExOkay);
    for bit in 0..rig.design().axi().expect("AXI4 nodes").id_bits {
        let stranger = exclusive(id ^ 1 << bit, plot.address, 1);
        assert_eq!(write(rig, cluster, node, stranger)?, Okay, "by another id");
    }
    assert_eq!(
        write(rig, cluster, other, exclusive(id, next_line.address, 1))?,
        Okay,
        "by another node"
    );
    assert_eq!(write(rig, cluster, node, next_line)?, Okay, "to another line");
    cluster.axi_write(node, next_line.address, &[1])?;
    assert_eq!(write(rig, cluster, node, own)?, ExOkay, "after all those");
    assert_eq!(write(rig, cluster, node, own)?, Okay, "a second time");

    for writer in [node, other] {
        read(cluster, node, own)?;
        cluster.axi_write(writer, plot.address + 63, &[1])?;
        assert_eq!(write(rig, cluster, node, own)?, Okay, "after node {writer} has written");
    }
    read(cluster, node, own)?;
    read(cluster, node, next_line)?;
    assert_eq!(write(rig, cluster, node, own)?, Okay, "after a later read");
    assert_eq!(write(rig, cluster, node, next_line)?, ExOkay, "of a whole line");

    for split in [exclusive(id, plot.address, 16), exclusive(id, plot.address + 56, 2)] {
        read(cluster, node, own)?;
        assert_eq!([read(cluster, node, split)?, write(rig, cluster, node, split)?], [Okay; 2]);
    }
    Ok(())
}

/// Each of the ids that fit has its line, and a further one displaces each of them in turn.
fn several_ids_hold_reservations_at_once(rig: &Rig, (plot, node): (Plot, usize)) -> Verdict {
    let cluster = &mut brisk_cluster(rig)?;
    let mut succeeds = |readers: usize, writer: usize| -> Result<bool, Error> {
        cluster.axi_write(node, plot.address, &[0])?;
        for id in 0..readers {
            read(cluster, node, exclusive(id as u16, plot.address, 1))?;
        }
        Ok(write(rig, cluster, node, exclusive(writer as u16, plot.address, 1))? == ExOkay)
    };
    for writer in 0..=MONITORS {
        assert_eq!(succeeds(MONITORS, writer)?, writer < MONITORS);
        let rounds = (0..MONITORS).map(|_| succeeds(MONITORS + 1, writer).map(usize::from));
        let kept = rounds.sum::<Result<usize, _>>()?;
        assert_eq!(kept, MONITORS - usize::from(writer < MONITORS), "of id {writer}");
    }
    Ok(())
}

/// An id, one of two lines, and whether it writes.
type Move = (u16, u64, bool);

/// Ids come and go at random, and never more hold a line than there are monitors.
fn no_reservation_ends_while_a_monitor_is_free(
    rig: &Rig,
    (plot, node, moves): (Plot, usize, Vec<Move>),
) -> Verdict {
    let (cluster, mut held) = (&mut brisk_cluster(rig)?, BTreeMap::new());
    for (id, line, writes) in moves {
        let burst = exclusive(id, plot.address + line * LINE_BYTES, 1);
        if writes {
            let succeeds = held.get(&id) == Some(&line);
            let ticket = start_write(cluster, node, burst, 0);
            assert_eq!(cluster.axi_wait(node, ticket)?.response == ExOkay, succeeds, "{burst}");
            held.retain(|_, &mut reserved| !succeeds || reserved != line);
        } else if held.len() < MONITORS || held.contains_key(&id) {
            read(cluster, node, burst)?;
            held.insert(id, line);
        }
    }
    Ok(())
}

fn any_moves() -> impl Strategy<Value = Vec<Move>> {
    prop::collection::vec((0..=MONITORS as u16, 0..2u64, prop::bool::weighted(0.3)), 400)
}

fn has_enough_ids(design: &Design) -> bool {
    design.axi().is_some_and(|config| 1 << config.id_bits > MONITORS)
}

/// However many contend, a write that follows its read within the hold succeeds.
fn contending_increments_all_succeed(rig: &Rig, (plot, latency): (Plot, u64)) -> Verdict {
    let (mut cluster, nodes) = (brisk_cluster(rig)?, players(rig.design()));
    let burst = exclusive(0, plot.address, 1);
    let mut threads = Vec::from_iter(nodes.iter().map(|&node| {
        cluster.manager(node).pace.latency = latency;
        (node, cluster.manager(node).read_burst(burst), 0, 0)
    }));
    for done in 1..=INCREMENTS * nodes.len() as u64 {
        cluster.until("an increment", |cluster| {
            for (node, ticket, successes, failures) in &mut threads {
                let Some(reply) = cluster.manager(*node).reply(*ticket) else { continue };
                if !reply.bytes.is_empty() {
                    *ticket = start_write(cluster, *node, burst, reply.value() + 1);
                    continue;
                }
                *failures = if reply.response == ExOkay { 0 } else { *failures + 1 };
                assert!(*failures < 2, "node {node} lost the line twice in a row");
                *successes += u64::from(reply.response == ExOkay);
                if *successes < INCREMENTS {
                    *ticket = cluster.manager(*node).read_burst(burst);
                }
            }
            threads.iter().map(|thread| thread.2).sum::<u64>() >= done
        })?;
    }
    assert_eq!(
        cluster.axi_read(nodes[0], plot.address, 8)?.value(),
        INCREMENTS * nodes.len() as u64
    );
    Ok(())
}

fn polling_with_exclusive_reads_keeps_no_writer_out(
    rig: &Rig,
    (plot, [poller, writer]): (Plot, [usize; 2]),
) -> Verdict {
    let mut cluster = brisk_cluster(rig)?;
    let burst = exclusive(0, plot.address, 1);
    read(&mut cluster, poller, burst)?;
    let mut poll = cluster.manager(poller).read_burst(burst);
    let written = cluster.manager(writer).write(0, plot.address, &[7]);
    cluster.until("the poller to see the write", |cluster| {
        let Some(reply) = cluster.manager(poller).reply(poll) else { return false };
        poll = cluster.manager(poller).read_burst(burst);
        reply.value() == 7
    })?;
    assert_eq!(cluster.axi_wait(writer, written)?.response, Okay);
    Ok(())
}

properties! {
    design: super::RING;
    needs: super::is_coherent;
    write_needs_its_own_undisturbed_read(design): 3 cases of (any_plot(design), any_pair(design), any::<u16>());
    several_ids_hold_reservations_at_once(design) if has_enough_ids:
        1 cases of (any_plot(design), any_node(design));
    no_reservation_ends_while_a_monitor_is_free(design) if has_enough_ids:
        2 cases of (any_plot(design), any_node(design), any_moves());
    contending_increments_all_succeed(design): 3 cases of (any_plot(design), 0..HOLD_CYCLES / 2 - 8);
    polling_with_exclusive_reads_keeps_no_writer_out(design): 2 cases of (any_plot(design), any_pair(design));
}
