//! Each message arrives once, whole and in its sender's order, and is credited only then.

use scivia_host::{Event, Fate};
use scivia_sim::{Event as Fault, pcie::Settings};
use scivia_spec::mailbox::{Failure, MAX_CELLS};

use super::has_mailboxes;
use super::office::Office;
use crate::hosts::MOST_EVENTS;
use crate::prelude::*;
use crate::properties::cluster::{LONGEST_FAULT, SHORT_TIMEOUT};

/// An owner's node, its ring's cells, and the cycles between two messages that it takes.
type Owner = (usize, u64, u64);

fn any_owners(design: &Design) -> impl Strategy<Value = Vec<Owner>> + use<> {
    let cells = prop_oneof![3 => Just(4), 1 => (3..7u32).prop_map(|bits| 1 << bits)];
    vec((any_node(design), cells, prop_oneof![Just(0), 50..300u64]), 2..8)
}

/// Datagrams share the lane, and go at the same time.
fn messages_pass_full_rings_and_bit_errors_in_order(
    rig: &Rig,
    (host, owners, is_noisy): (Settings, Vec<Owner>, bool),
) -> Verdict {
    let (mut office, params, mut nodes) =
        (Office::new(rig, host)?, rig.design().params(), Vec::new());
    for (node, cells, pace) in owners {
        if nodes.iter().filter(|&&other| other == node).count() < params.mailboxes {
            office.open(node, cells, Some(pace))?;
            nodes.push(node);
        }
    }
    if is_noisy && params.timeout >= SHORT_TIMEOUT {
        office.cluster.inject(Fault::BitErrors(2e-4 / rig.design().nodes() as f64))?;
    }
    for from in (0..nodes.len()).flat_map(|from| [from; 8]) {
        let (to, run) =
            (office.random.random_range(0..nodes.len()), office.random.random_range(1..6));
        office.write(from, to, run);
    }
    let (from, to) = (nodes[0], nodes[nodes.len() - 1]);
    for cookie in 0..6 {
        office.run(150)?;
        let bytes = vec![cookie as u8; 1 + 13 * usize::from(cookie)];
        office.cluster.driver(from, |driver, device| {
            driver.send_datagram(device, to as u16, cookie, &bytes)
        })?;
    }
    office.finish()?;
    office.cluster.until("the datagrams", |cluster| {
        !cluster.occupied(from).iter().any(|queue| queue == "transport.slots")
    })?;

    let (mut delivered, mut arrived, mut ended) = (Vec::new(), Vec::new(), 0);
    for node in [from, to] {
        for event in
            office.cluster.driver(node, |driver, device| driver.take_events(device, MOST_EVENTS))?
        {
            match event {
                Event::Datagram { bytes, .. } => arrived.push(bytes),
                Event::DatagramEnded { cookie, fate } => {
                    let bytes = vec![cookie as u8; 1 + 13 * usize::from(cookie)];
                    delivered.extend((fate == Fate::Delivered).then_some(bytes));
                    ended += 1;
                }
                _ => {}
            }
        }
    }
    assert_eq!((ended, arrived), (6, delivered));

    let taken = office.owners.iter().map(|owner| owner.taken.len() as u64).sum();
    let counted =
        office.cluster.counters(["mailbox_sent", "mailbox_received", "mailbox_failed"])?;
    assert_eq!(counted, [taken, taken, 0]);
    Ok(())
}

/// Each round ends with a silence, in which no later message can make good a credit that was lost.
fn all_mailboxes_of_two_nodes_work_at_once(rig: &Rig, nodes: [usize; 2]) -> Verdict {
    let mut office = Office::plain(rig)?;
    for node in (0..rig.design().params().mailboxes).flat_map(|_| nodes) {
        office.open(node, 4, Some(0))?;
    }
    let owners = 0..office.owners.len();
    for _ in 0..12 {
        for from in owners.clone() {
            let to = office.random.random_range(owners.clone());
            let count = office.random.random_range(1..4);
            office.write(from, to, count);
        }
        office.finish()?;
    }
    Ok(())
}

fn ring_holds_exactly_its_cells(rig: &Rig, ([from, to], size): ([usize; 2], u32)) -> Verdict {
    let (mut office, cells) = (Office::plain(rig)?, MAX_CELLS.min(1 << size));
    let (sender, receiver) = (office.open(from, 4, None)?, office.open(to, cells, None)?);
    office.write(sender, receiver, cells as usize + 5);
    let deferred = |office: &mut Office| office.cluster.counters(["mailbox_deferred"]);
    let start = office.cluster.cycle();
    while deferred(&mut office)? == [0] {
        office.run(1000)?;
        assert!(
            office.cluster.cycle() - start < cells * office.cluster.patience(),
            "it never fills"
        );
    }
    assert_eq!(office.cluster.counters(["mailbox_received"])?, [cells]);
    office.owners[receiver].pace = Some(0);
    office.finish()
}

fn dead_peer_fails_its_messages_and_no_others(rig: &Rig, [from, to]: [usize; 2]) -> Verdict {
    if rig.design().params().timeout > LONGEST_FAULT / 2 {
        rig.note("the timeout is too long to wait for");
        return Ok(());
    }
    let mut office = Office::plain(rig)?;
    let (sender, receiver) = (office.open(from, 4, Some(0))?, office.open(to, 4, Some(0))?);
    office.write(sender, receiver, 3);
    office.finish()?;
    office.cluster.inject(Fault::Reset(to))?;
    let ending = office.attempt(sender, office.address(receiver))?;
    assert!(matches!(ending, Err(Failure::Unreachable | Failure::Refused)), "{ending:?}");
    office.write(sender, sender, 6);
    office.finish()
}

properties! {
    design: "topology: {ring: 4}";
    needs: has_mailboxes;
    messages_pass_full_rings_and_bit_errors_in_order(design):
        4 cases of (any_host(design), any_owners(design), any::<bool>());
    all_mailboxes_of_two_nodes_work_at_once(design): 1 cases of any_pair(design);
    ring_holds_exactly_its_cells(design): 2 cases of (any_pair(design), 2..9u32);
    dead_peer_fails_its_messages_and_no_others(design): 1 cases of any_pair(design);
}
