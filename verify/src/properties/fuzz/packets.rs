//! A peer that forges requests and answers, with good CRCs.
//!
//! Ids on the wire are trusted, so a forged packet may do all that the node which it names may do. It
//! may name any source but the victim and the bystander.

use std::ops::Range;

use scivia_sim::Event;
use scivia_spec::packet::{command, header, request};
use scivia_spec::pci::PAGE_BYTES;
use scivia_spec::transport::{LANES, acknowledgement, lane};

use super::Scene;
use super::bystander::Bystander;
use super::errands::{any_steward_packet, changes_routes};
use super::forger::{self, Draft, Forger};
use super::mail::{Letterbox, has_mailboxes};
use super::rogue::Rogue;
use super::trader::{ADD, Process, ask};
use crate::designs::has_registers;
use crate::prelude::*;

/// Of a hundred packets, those that a spoilt copy goes before.
const SPOILT: u64 = 20;

pub(super) fn forged_packets_keep_to_their_grants(scene: &mut Scene, inputs: usize) -> Verdict {
    scene.start_bystander()?;
    let mut process = is_pcie(scene.rig.design()).then(|| Process::new(scene)).transpose()?;
    let mut letterbox =
        has_mailboxes(scene.rig.design()).then(|| Letterbox::open(scene)).transpose()?;
    let mut siege = Siege::new(scene, process.as_ref());
    for input in 0..inputs {
        // For a while the host takes nothing, so that the victim's queues fill.
        match input % 200 {
            90 => scene.cluster.inject(Event::Stall(scene.victim))?,
            190 => scene.cluster.inject(Event::Resume(scene.victim))?,
            _ => {}
        }
        if let Some(process) = &mut process {
            process.attend(scene, input)?;
        }
        if scene.dice.chance(20) {
            let lane = scene.dice.below(LANES as u64);
            ask(scene, process.as_mut(), lane)?;
        }
        siege.attack(scene, process.as_mut());
        if let Some(letterbox) = &mut letterbox {
            letterbox.attend(scene);
            if scene.dice.chance(20) {
                let (lane, draft) = letterbox.forge(&mut scene.dice);
                siege.request(scene, lane, draft);
            }
        }
        let pause = scene.dice.pick(&[0, 0, 16, 32, 64]);
        siege.run(scene, process.as_mut(), pause, SPOILT)?;
    }
    scene.cluster.inject(Event::Resume(scene.victim))?;
    siege.run(
        scene,
        process.as_mut(),
        4 * scene.rig.design().params().transport_timing().tick,
        0,
    )?;
    siege.rogue.leave(scene)?;
    letterbox.map(|letterbox| letterbox.close(scene)).transpose()?;

    // Each of the victim's flows finds the real peer closed, and rests. This makes them rest together.
    process.iter_mut().for_each(|process| process.current = 0);
    for lane in [lane::VIA, lane::DATAGRAMS, lane::LOADS, lane::STORES] {
        ask(scene, process.as_mut(), lane)?;
    }
    scene.settle()?;
    scene.count([
        ("duplicates", "a request with an earlier number"),
        ("requests_after_gaps", "a request with a later number"),
        ("conflicts", "a request that found no room"),
        ("export_faults", "a store, load or lock that was refused"),
        ("export_locks", "a lock that ran"),
    ])?;
    match process {
        Some(process) => process.end(scene)?,
        None => end_on_axi(scene, &siege.spared)?,
    }
    scene.assert_works()
}

struct Siege {
    rogue: Rogue,
    forger: Forger,
    /// The offsets of the victim's exports, and those that are the bystander's.
    areas: Vec<Range<u64>>,
    spared: Range<u64>,
    /// Of its coherent range.
    lines: u64,
}

impl Siege {
    fn new(scene: &Scene, process: Option<&Process>) -> Self {
        let spans = process.iter().flat_map(|process| &process.spans);
        let exports = scene.rig.design().axi().into_iter().flat_map(|config| &config.exports);
        let areas = spans
            .map(|span| span.offset..span.offset + span.length)
            .chain(exports.map(|export| export.base..export.base + export.size))
            .chain(std::iter::once(0..PAGE_BYTES));
        Self {
            rogue: Rogue::new(scene),
            forger: Forger::new(scene.peer, scene.victim),
            areas: areas.collect(),
            lines: scene.rig.design().params().coherence().map_or(0, |it| it.lines() as u64),
            spared: scene.bystander.as_ref().map_or(0..0, Bystander::offsets),
        }
    }

    fn attack(&mut self, scene: &mut Scene, process: Option<&mut Process>) {
        let dice = &mut scene.dice;
        let (lane, draft) = match (dice.below(20), process) {
            (0, _) => forger::any_request(dice),
            (1, _) => forger::any_datagram(dice),
            (2, _) => {
                let packet = any_steward_packet(scene, &self.rogue);
                return self.send(scene, packet, SPOILT);
            }
            (3..13, Some(process)) if self.forger.is_open(lane::VIA) => process.message(scene),
            (3..9, _) if self.lines > 0 => forger::any_step(dice, self.lines),
            _ => forger::any_access(dice, &self.areas),
        };
        self.request(scene, lane, draft);
    }

    fn request(&mut self, scene: &mut Scene, lane: u64, draft: Draft) {
        if self.spared.contains(&draft.offset) {
            return;
        }
        let dice = &mut scene.dice;
        let lane = if dice.chance(5) { dice.below(LANES as u64) } else { lane };
        if let Some(packet) = self.forger.request(dice, lane, draft) {
            self.send(scene, packet, SPOILT);
        }
    }

    /// A spoilt copy may go first. If the victim takes that, the sound one is a duplicate.
    fn send(&mut self, scene: &mut Scene, sound: Vec<u64>, percent_spoilt: u64) {
        let spoilt =
            scene.dice.chance(percent_spoilt).then(|| forger::spoil(&mut scene.dice, &sound));
        let packets = Vec::from_iter(spoilt.into_iter().chain([sound]).filter(|words| {
            let source = header::SOURCE.get(words[0]) as usize;
            let offset = request::OFFSET.get(words[words.len().min(2) - 1]);
            // This would put a lane to rest, and leave it out of the case.
            let closes = command::is_response(header::COMMAND.get(words[0]))
                && acknowledgement::CLOSED.is_set(offset)
                && !scene.dice.chance(10);
            let is_trusted = [scene.victim, scene.third_host()].contains(&source);
            !(is_trusted || changes_routes(words) || self.spared.contains(&offset) || closes)
        }));
        scene.tally.add("forged packets", packets.len() as u64);
        self.rogue.send(&packets);
    }

    /// Sends and answers for some cycles, and until the ring has taken nearly all that waits.
    fn run(
        &mut self,
        scene: &mut Scene,
        mut process: Option<&mut Process>,
        cycles: u64,
        percent_spoilt: u64,
    ) -> Verdict {
        let start = scene.cluster.cycle();
        loop {
            while self.rogue.backlog() < 2
                && let Some(request) = self.forger.due(&mut scene.dice)
            {
                self.send(scene, request, percent_spoilt);
            }
            if scene.cluster.cycle() >= start + cycles && self.rogue.backlog() < 2 {
                return Ok(());
            }
            scene.watchdog("the ring to take forged packets", start);
            self.rogue.step(scene)?;
            for packet in std::mem::take(&mut self.rogue.heard) {
                let conversations =
                    process.iter_mut().flat_map(|process| &mut process.conversations);
                conversations.for_each(|conversation| conversation.hear(&packet));
                if let Some(answer) = self.forger.hear(&mut scene.dice, &packet, scene.tally) {
                    self.send(scene, answer, percent_spoilt);
                }
            }
        }
    }
}

/// Waits for the victim's locks, and tallies the beats on its `m_axi` that were not the bystander's.
fn end_on_axi(scene: &mut Scene, spared: &Range<u64>) -> Verdict {
    if has_registers(scene.rig.design()) {
        // They run in turn, so any result of one more will do.
        _ = scene.cluster.axi_atomic(scene.victim, scene.peer as u16, ADD)?;
    }
    for touch in scene.cluster.ram(scene.victim).take_log() {
        let is_forged = touch.bytes().any(|(address, _)| !spared.contains(&address));
        scene.tally.add("a beat written to an export", is_forged && touch.is_write);
        scene.tally.add("a beat read from an export", is_forged && !touch.is_write);
    }
    Ok(())
}
