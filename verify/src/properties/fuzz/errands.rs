//! Forged packets for the stewards.
//!
//! The fabric trusts every member, so these may rightly wreck the tables of any node that they reach.
//! Each host can put its own node's right again.

use scivia_host::{Device, steward};
use scivia_spec::crc;
use scivia_spec::packet::{command, header};
use scivia_spec::registers::{self, ROUTING_EPOCH, ROUTING_KEY, ROUTING_STATUS, routing_control};
use scivia_spec::steward::{Errand, StepKind, heading, neighbour, step};

use super::Scene;
use super::forger::spoil;
use super::rogue::Rogue;
use crate::prelude::*;

pub(super) fn forged_errands_reach_no_memory_and_can_be_undone(
    scene: &mut Scene,
    inputs: usize,
) -> Verdict {
    let (design, victim) = (scene.rig.design(), scene.victim);
    let mut rogue = Rogue::new(scene);
    for _ in 0..inputs {
        let mut packet = any_steward_packet(scene, &rogue);
        if scene.dice.chance(20) {
            packet = spoil(&mut scene.dice, &packet);
        }
        if is_undoable(design, victim, &packet) {
            scene.tally.add("forged packets", true);
            rogue.send(&[packet]);
        }
        (0..scene.dice.up_to(8)).try_for_each(|_| rogue.step(scene))?;
    }
    // A steward believes its neighbour's news until the next comes.
    (0..100).try_for_each(|_| rogue.step(scene))?;
    rogue.send(&[seal(scene.peer, victim, command::NEIGHBOUR, 0, &[0; 2])]);
    rogue.leave(scene)?;
    scene.settle()?;

    let (mut answers, tally) = (0u64, scene.tally);
    scene.cluster.registers(victim, |device| {
        while steward::receive(device)?.is_some() {
            answers += 1;
        }
        let mut read = |offset| device.read_register(offset).map_err(scivia_host::Error::Device);
        let taken = registers::routing_status::INSTALLED.is_set(read(ROUTING_STATUS)?.into());
        tally.add("tables that an errand had taken over", taken || read(ROUTING_EPOCH)? != 0);
        Ok(())
    })?;
    tally.add("an errand in the inbox", answers);
    scene.count([("steward_dropped", "an errand that was dropped")])?;
    // A PCI Express host has no memory yet but its driver's, so the cluster fails any write.
    if is_axi(design) {
        let is_untouched = |node| scene.cluster.ram(node).take_log().next().is_none();
        assert!(hosts(design).into_iter().all(is_untouched), "an errand reached m_axi");
    }
    scene.restore_tables()?;
    scene.assert_works()
}

/// Mostly an errand for the victim that makes sense, or nearly does.
pub(super) fn any_steward_packet(scene: &mut Scene, rogue: &Rogue) -> Vec<u64> {
    let (design, dice) = (scene.rig.design(), &mut scene.dice);
    let target = if dice.chance(80) { scene.victim } else { rogue.downstream(design) };
    if dice.chance(10) {
        return seal(scene.peer, target, command::NEIGHBOUR, dice.below(64), &[0; 2]);
    }
    let (topology, mut at) = (design.topology(), target);
    let mut errand = Errand::new(dice.word() as u16);
    for _ in 0..dice.pick(&[1, 3, 6, 20]) {
        let offsets = [ROUTING_STATUS + 4 * dice.below(9), 4 * dice.below(1024)];
        let offset = offsets[usize::from(dice.chance(30))];
        let values = [0, dice.word(), dice.spoil(1 << 29, routing_control::FIELDS)];
        match dice.below(5) {
            0 => {
                let link = dice.index(topology.links(at).len());
                at = dice.pick(&topology.rings()[topology.links(at)[link]].members);
                errand.hop(link, at)
            }
            1 | 2 => errand.read(offset),
            3 => errand.write(offset, dice.pick(&values) as u32),
            _ => errand.write(ROUTING_KEY, 0).carry(dice.word() as u32),
        };
    }
    let mut dwords = errand.encode().expect("twenty steps fit");
    if dice.chance(40) {
        let index = dice.index(errand.dwords());
        let fields = if index == 0 { heading::FIELDS } else { step::FIELDS };
        dwords[index] = dice.spoil(dwords[index].into(), fields) as u32;
    }
    let code = if dwords.len() == 16 { command::ERRAND64 } else { command::ERRAND256 };
    dwords.extend([0; 2]);
    seal(scene.peer, target, code, dice.below(64), &dwords)
}

fn seal(source: usize, target: usize, code: u64, control: u64, dwords: &[u32]) -> Vec<u64> {
    let first = header::TARGET.put(target as u64)
        | header::PHASE.put(1)
        | header::COMMAND.put(code)
        | header::SOURCE.put(source as u64)
        | header::CONTROL.put(control);
    let rest = dwords.chunks(2).map(|pair| u64::from(pair[0]) << 32 | u64::from(pair[1]));
    let mut words = Vec::from_iter([first].into_iter().chain(rest));
    crc::seal(&mut words);
    words
}

/// The places of all that could be a step of this kind, wherever the errand's cursor goes.
fn places(words: &[u64], kind: StepKind) -> impl Iterator<Item = u64> {
    let is_errand = command::is_steward(header::COMMAND.get(words[0]));
    let dwords = words[1..].iter().filter(move |_| is_errand).flat_map(|&word| [word >> 32, word]);
    dwords
        .filter(move |&dword| step::KIND.get(dword) == kind as u64)
        .map(|dword| step::PLACE.get(dword))
}

fn tells_down(words: &[u64]) -> bool {
    header::COMMAND.get(words[0]) == command::NEIGHBOUR && neighbour::DOWN.is_set(words[0])
}

/// Whether the packet may write a fabric's registers, or say that a ring is dead.
pub(super) fn changes_routes(words: &[u64]) -> bool {
    tells_down(words) || places(words, StepKind::Write).next().is_some()
}

/// A switch has no host to undo a write, and only the victim will hear that its neighbour is well.
fn is_undoable(design: &Design, victim: usize, words: &[u64]) -> bool {
    let target = header::TARGET.get(words[0]);
    let is_switch = |node: u64| design.topology().switches().contains(&(node as usize));
    let meets_switch = places(words, StepKind::Hop).chain([target]).any(is_switch);
    command::is_steward(header::COMMAND.get(words[0]))
        && !(meets_switch && changes_routes(words))
        && (target == victim as u64 || !tells_down(words))
}
