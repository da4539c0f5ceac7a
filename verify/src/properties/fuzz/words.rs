//! Words on a cable that are no sound packet's: noise, and the link's own words out of their place.

use std::collections::VecDeque;

use scivia_spec::crc;
use scivia_spec::link::PAUSE_PERIOD;
use scivia_spec::packet::{Echo, INIT_ID, MAX_WORDS, SYNC, Word, flags, header};

use super::dice::Dice;
use super::{Checked, Scene};
use crate::designs::has_registers;
use crate::prelude::*;

/// Words that a burst can repeat.
const HISTORY: usize = 128;
const LOSSES: [&str; 4] =
    ["packets_scrubbed", "requests_dropped", "responses_dropped", "ring_downs"];

/// Each input is a burst that takes the place of what one of the victim's cables carries.
pub(super) fn noise_on_a_link_only_delays_traffic(scene: &mut Scene, inputs: usize) -> Verdict {
    scene.start_bystander()?;
    let design = scene.rig.design();
    let rings = design.topology().links(scene.victim);
    let link = scene.dice.index(rings.len());

    let lap = design.params().link_timing().longest_lap;
    let mut cable =
        Splice { end: (scene.victim, link), history: [Word::default(); HISTORY].into() };

    // Gentle bursts meet traffic. Harsh ones take the ring down, and meet its start. A start also
    // cleans the ring, so either kind may come last.
    let harsh = scene.dice.pick(&[0..inputs / 6, inputs - inputs / 6..inputs]);
    for is_harsh in (0..inputs).map(|input| harsh.contains(&input)) {
        let burst = any_burst(&mut scene.dice, design, &cable.history, is_harsh);
        let pause = scene.dice.up_to(if is_harsh { 3 * lap } else { 100 });
        cable.replace(scene, pause, burst)?;
    }
    // A torus would go round a ring that stayed down.
    let name = &design.rings()[rings[link]].name;
    scene.run(2 * lap)?;
    scene.until("the ring to start", |scene| Ok(scene.cluster.ring_up(name)))?;
    scene.settle()?;
    scene.count([
        ("crc_errors", "a bad packet"),
        ("bad_words", "a bad idle or flag"),
        ("packets_scrubbed", "a packet for nobody"),
        ("ring_downs", "a ring that went down"),
    ])?;
    // The transport would hide a ring that has been left lossy.
    scene.run((PAUSE_PERIOD + 2) * lap)?;
    let before = losses(scene)?;
    scene.assert_works()?;
    assert_eq!(losses(scene)?, before, "the ring goes on losing packets, by {LOSSES:?}");
    Ok(())
}

fn losses(scene: &mut Scene) -> Checked<Option<[u64; LOSSES.len()]>> {
    let has_counters = has_registers(scene.rig.design());
    Ok(has_counters.then(|| scene.cluster.counters(LOSSES)).transpose()?)
}

/// The end of a cable, by its node and link.
struct Splice {
    end: (usize, usize),
    /// The last words that the cable really brought.
    history: VecDeque<Word>,
}

impl Splice {
    fn replace(&mut self, scene: &mut Scene, mut pause: u64, burst: Vec<Word>) -> Verdict {
        scene.tally.add("words of noise", burst.len() as u64);
        let mut burst = VecDeque::from(burst);
        while !burst.is_empty() {
            scene.step_tapped(&mut |_, to, word| {
                if to != self.end {
                    return;
                }
                self.history.pop_front();
                self.history.push_back(*word);
                match pause.checked_sub(1) {
                    Some(left) => pause = left,
                    None => *word = burst.pop_front().unwrap_or(*word),
                }
            })?;
        }
        Ok(())
    }
}

fn any_burst(
    dice: &mut Dice,
    design: &Design,
    history: &VecDeque<Word>,
    is_harsh: bool,
) -> Vec<Word> {
    let lap = design.params().link_timing().longest_lap;
    let length = 1 + dice.up_to(if is_harsh { 3 * MAX_WORDS as u64 } else { 10 }) as usize;
    let node = |dice: &mut Dice| dice.index(design.nodes() + 1) as u16;
    let noise = |dice: &mut Dice| Word { data: dice.word(), flag: dice.below(16) as u8 };
    match dice.below(if is_harsh { 10 } else { 7 }) {
        0 => (0..length).map(|_| noise(dice)).collect(),
        1 => Word::frame(&Vec::from_iter((0..length).map(|_| dice.word()))).collect(),
        2 => vec![history[dice.index(HISTORY)]; length],
        3 => history.iter().skip(dice.index(HISTORY)).take(4 * length).copied().collect(),
        4 => (0..length).map(|_| Word::idle(dice.below(256))).collect(),
        5 => vec![Word { data: SYNC, flag: flags::SYNC as u8 }, Word::default()],
        6 => {
            // It often answers a packet that is really on its way.
            let sent = history.iter().rev().find(|word| u64::from(word.flag) == flags::SEND);
            let echo = Echo {
                target: node(dice),
                source: node(dice),
                phase: dice.below(4),
                old: dice.chance(20),
                busy: dice.chance(50),
                response: dice.chance(50),
                transaction: header::TRANSACTION.get(sent.map_or(0, |word| word.data)),
            };
            Word::frame(&[echo.encode()]).collect()
        }
        _ => init(node(dice)).repeat(1 + dice.up_to(2 * lap) as usize),
    }
}

fn init(candidate: u16) -> Vec<Word> {
    let mut words = [header::TARGET.put(INIT_ID) | header::SOURCE.put(candidate.into()), 0];
    crc::seal(&mut words);
    Word::frame(&words).collect()
}
