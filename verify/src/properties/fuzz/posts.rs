//! Random doorbells and descriptors, on VIs that are connected to a sound process on the peer.
//!
//! The process that posts them may rightly reach all that is registered under its tag, as its rights
//! allow, and all that the peer has opened to it.

use scivia_host::{CompletionQueue, Peer, Ring, Side, Vi, ViAttributes};
use scivia_spec::pci::{DOORBELL_BAR, PAGE_BYTES};
use scivia_spec::via::Reliability;

use super::descriptors::Queue;
use super::estate::Estate;
use super::tlps::any_completion;
use super::{Checked, Scene};
use crate::prelude::*;

/// A fault ends most VIs, so each round has new ones.
const VIS: usize = 4;
const INPUTS_IN_A_ROUND: usize = 40;

pub(super) fn doorbells_and_descriptors_keep_to_their_grants(
    scene: &mut Scene,
    inputs: usize,
) -> Verdict {
    scene.start_bystander()?;
    play(scene, inputs, false)?;
    scene.count([
        ("error_completions", "a descriptor that ended in an error"),
        ("tlb_faults", "an access that the TLB refused"),
        ("cached_descriptors", "a descriptor from the cache of doorbells"),
        ("via_packets_refused", "a VIA packet that was refused"),
    ])?;
    scene.assert_works()
}

/// The host also races its own completions with others for the same tags. That
/// changes descriptors and data as they are read, but never the page table.
pub(super) fn forged_completions_widen_no_grant(scene: &mut Scene, inputs: usize) -> Verdict {
    play(scene, inputs, true)?;
    scene.assert_works()
}

fn play(scene: &mut Scene, inputs: usize, forges: bool) -> Verdict {
    let (victim, peer) = (scene.victim, scene.peer);
    let (own, mut far) = (Estate::new(scene, victim)?, Estate::new(scene, peer)?);
    let ring = Ring { address: own.open.address, handle: own.open.handle, entries: 5 };
    let entries = scene
        .cluster
        .driver(victim, |driver, device| driver.create_completion_queue(device, own.tag, ring))?;
    for done in (0..inputs).step_by(INPUTS_IN_A_ROUND) {
        own.allow_owner(scene);
        far.allow_peer(scene);
        let pairs = connect(scene, [&own, &far], entries)?;
        let mut queues = Vec::from_iter(pairs.iter().map(|&[vi, _]| Queue::both(vi)));
        let percent = if forges { 3 } else { scene.dice.pick(&[4, 10, 25]) };
        for input in 0..INPUTS_IN_A_ROUND.min(inputs - done) {
            let index = scene.dice.index(pairs.len());
            let is_receive = input < 2 * pairs.len() || scene.dice.chance(25);
            queues[index][usize::from(is_receive)].post(scene, [&own, &far], percent);
            scene.tally.add("descriptors", true);
            if is_receive {
                far.post_receive(scene, pairs[index][1])?;
            } else if scene.dice.chance(25) {
                far.post_request(scene, pairs[index][1], own.open.remote())?;
            }
            if scene.dice.chance(10) {
                store_to_any_page(scene, entries)?;
            }
            for _ in 0..scene.dice.pick(&[0, 0, 2, 8]) {
                scene.step()?;
                forge_completions(scene, forges);
            }
        }
        // Half the rounds are closed in mid-traffic.
        if scene.dice.chance(50) {
            scene.run(1000)?;
        }
        for (end, estate) in [&own, &far].into_iter().enumerate() {
            estate.close(scene, &Vec::from_iter(pairs.iter().map(|pair| pair[end])))?;
        }
        scene.run(200)?;
        scene.grants.withdraw_all();
    }
    scene.settle()?;
    own.vacate(scene)?;
    far.vacate(scene)
}

/// Each pair is a VI of the process's own keeping, and its peer.
fn connect(
    scene: &mut Scene,
    [own, far]: [&Estate; 2],
    entries: CompletionQueue,
) -> Checked<Vec<[Vi; 2]>> {
    let used = scene.bystander.as_ref().map_or(0, |other| other.doorbells(own.node).len());
    let mut pairs = Vec::new();
    for _ in 0..VIS.min(scene.rig.design().params().contexts - used) {
        let level = scene.dice.pick(Reliability::ALL);
        let raw = ViAttributes::for_process(own.tag).with_reliability(level);
        let raw = raw.with_rdma_write(true).with_rdma_read(true);
        let pair = [own.create_vi(scene, raw)?, far.create_vi(scene, far.attributes(level))?];
        let number = scene.dice.below(4096) as u16;
        own.connect(scene, pair[0], Peer::new(far.node as u16, pair[1].index(), number))?;
        far.connect(scene, pair[1], Peer::new(own.node as u16, pair[0].index(), number))?;
        let side = scene.dice.pick(&[Side::Send, Side::Receive]);
        scene
            .cluster
            .driver(own.node, |driver, device| driver.bind(device, pair[0], side, entries))?;
        pairs.push(pair);
    }
    Ok(pairs)
}

/// Random bytes for the completion queue's page, or for any page that is not the bystander's.
fn store_to_any_page(scene: &mut Scene, entries: CompletionQueue) -> Verdict {
    let (victim, dice) = (scene.victim, &mut scene.dice);
    let own =
        scene.cluster.driver(victim, |driver, _| Ok(driver.completion_queue_doorbell(entries)))?;
    let host = scene.cluster.host(victim);
    let any = dice.up_to(host.bar(DOORBELL_BAR).bytes / PAGE_BYTES - 1) * PAGE_BYTES;
    let page = dice.pick(&[own, any]);
    if scene.bystander.iter().all(|other| !other.doorbells(victim).contains(&page)) {
        let (offset, length) = (dice.pick(&[0, 0, 0x20, 0x38, 0x75]), dice.pick(&[4, 8, 32, 200]));
        host.write(DOORBELL_BAR, page + offset, &dice.bytes(length));
    }
    Ok(())
}

fn forge_completions(scene: &mut Scene, forges: bool) {
    let host = scene.cluster.host(scene.victim);
    for &read in scene.reads.iter().filter(|_| forges) {
        let is_chosen = scene.dice.chance(30);
        if is_chosen {
            host.watch.get_or_insert_default().forgives_tags = true;
            host.send_raw(any_completion(&mut scene.dice, read));
        }
        scene.tally.add("a forged completion for an open read", is_chosen);
    }
}
