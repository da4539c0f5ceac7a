//! A full ring slows its senders fairly, and nobody else.

use scivia_host::Device;
use scivia_spec::mailbox::{LAPSE, LONGEST_WAIT, SLOTS, State};
use scivia_spec::registers::{MAILBOX_SELECT, MAILBOX_STATE};

use super::office::{Fallible, Office};
use super::{has_mailboxes, has_two_mailboxes};
use crate::prelude::*;

/// Up to `most` senders, from all hosts in turn.
fn crowd(rig: &Rig, office: &mut Office, to: usize, most: usize) -> Fallible<Vec<usize>> {
    let rounds = (0..rig.design().params().mailboxes).flat_map(|round| {
        hosts(rig.design()).into_iter().filter(move |&node| node != to || round > 0)
    });
    rounds.take(most).map(|node| office.open(node, 4, None)).collect()
}

/// Jain's index.
fn fairness(shares: &[usize]) -> f64 {
    let squares: usize = shares.iter().map(|share| share * share).sum();
    shares.iter().sum::<usize>().pow(2) as f64 / (shares.len() * squares) as f64
}

fn slow_receiver_serves_its_senders_alike(
    rig: &Rig,
    (to, size, pace, most): (usize, u32, u64, usize),
) -> Verdict {
    let mut office = Office::plain(rig)?;
    // The receiver must be slower than the network, or the ring would not be full.
    let pace = pace * rig.design().params().transport_timing().tick / 200;
    let receiver = office.open(to, 1 << size, Some(pace))?;
    let senders = crowd(rig, &mut office, to, most)?;
    // While half the ring is free there are no turns, so shares differ by a few however long it runs.
    let (start, count) = (2 << size, 24 * senders.len());
    senders.iter().for_each(|&sender| office.write(sender, receiver, start + count));
    office.until("the messages", |office| office.owners[receiver].taken.len() == start + count)?;

    let taken = &office.owners[receiver].taken[start..];
    let shares = senders.iter().map(|sender| taken.iter().filter(|&from| from == sender).count());
    let shares = Vec::from_iter(shares);
    // The last to be served in a group misses the next. At worst, the same two do so by turns.
    let mut worst = vec![2; senders.len()];
    worst.iter_mut().skip(1).take(2).for_each(|share| *share = 1);
    let least = (fairness(&worst) - 0.01).min(0.95);
    assert!(fairness(&shares) >= least, "the shares are {shares:?}");
    senders.iter().for_each(|&sender| office.stop(sender));
    office.owners[receiver].pace = Some(0);
    office.finish()
}

fn full_ring_holds_up_nobody_else(rig: &Rig, [from, to]: [usize; 2]) -> Verdict {
    let mut office = Office::plain(rig)?;
    let (stuck, full) = (office.open(from, 4, None)?, office.open(to, 4, None)?);
    let (sender, receiver) = (office.open(from, 4, None)?, office.open(to, 64, Some(0))?);
    let time = |office: &mut Office| {
        let start = office.cluster.cycle();
        office.write(sender, receiver, 30);
        office
            .until("the others", |office| office.is_done(sender))
            .map(|()| office.cluster.cycle() - start)
    };
    let alone = time(&mut office)?;
    office.write(stuck, full, 4 + usize::from(SLOTS) + 1);
    office.run(alone)?;
    let beside = time(&mut office)?;
    assert!(4 * beside <= 5 * alone, "{beside} cycles, against {alone} with no full ring");

    // By now it asks seldom.
    office.run(4 * LONGEST_WAIT)?;
    let [before] = office.cluster.counters(["mailbox_deferred"])?;
    office.run(2 * LONGEST_WAIT)?;
    let [after] = office.cluster.counters(["mailbox_deferred"])?;
    assert!((1..=3).contains(&(after - before)), "it asked {} times", after - before);
    office.owners[full].pace = Some(0);
    office.finish()
}

/// The ring has one free cell, which is kept for the sender that has waited longest.
fn sender_that_never_comes_back_is_forgotten(rig: &Rig, [from, to]: [usize; 2]) -> Verdict {
    let mut office = Office::plain(rig)?;
    let [gone, late] = [office.open(from, 4, None)?, office.open(from, 4, None)?];
    let receiver = office.open(to, 4, None)?;
    office.write(late, receiver, 4);
    office.until("a full ring", |office| office.owners[late].mailbox.open() == 4)?;
    office.until("its credits", |office| office.owners[late].mailbox.open() == 0)?;
    office.write(gone, receiver, 1);
    office.run(10 * rig.design().params().transport_timing().tick)?;
    let number = office.address(gone).mailbox.into();
    office.cluster.driver(from, |_, device| {
        device.write_register(MAILBOX_SELECT, number);
        device.write_register(MAILBOX_STATE, State::Off as u32);
        Ok(())
    })?;
    office.forget(gone);
    office.run(2 * rig.design().params().transport_timing().tick)?;

    office.owners[receiver].pace = Some(u64::from(u32::MAX));
    office.write(late, receiver, 1);
    let start = office.cluster.cycle();
    office.until("the last to be posted", |office| office.owners[late].mailbox.open() == 1)?;
    office.until("its credit", |office| office.owners[late].mailbox.open() == 0)?;
    let waited = office.cluster.cycle() - start;
    assert!((LAPSE / 4..3 * LAPSE).contains(&waited), "it waited {waited} cycles");
    Ok(())
}

properties! {
    design: "topology: {ring: 4}";
    needs: has_mailboxes;
    slow_receiver_serves_its_senders_alike(design):
        2 cases of (any_node(design), 2..5u32, 100..200u64, 3..10usize);
    full_ring_holds_up_nobody_else(design) if has_two_mailboxes: 1 cases of any_pair(design);
    sender_that_never_comes_back_is_forgotten(design) if has_two_mailboxes: 1 cases of any_pair(design);
}
