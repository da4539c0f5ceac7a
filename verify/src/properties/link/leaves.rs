//! The link's leaf blocks, each against a plain model.

use std::collections::VecDeque;

use scivia_spec::crc;
use scivia_spec::link::COUNTERS;
use scivia_spec::packet::MAX_WORDS;
use scivia_spec::packet::phase::{DONE, DOTRY, NOTRY, RETRY_A, RETRY_B};

use super::member::Checked;
use crate::prelude::*;
use crate::properties::counters::bank_misses_no_event;

fn crc_equals_the_bit_serial_one(rig: &Rig, packets: Vec<Vec<u64>>) -> Verdict {
    let (mut bench, mut rng) = (rig.bench("crc")?, rig.rng());
    bench.reset()?;
    for words in packets {
        for (index, &word) in words.iter().enumerate() {
            for valid in [false, true].into_iter().skip(rng.random_range(0..2)) {
                bench.set("valid", valid.into());
                bench.set("first", if valid { (index == 0).into() } else { rng.random() });
                bench.set("word", if valid { word } else { rng.random() });
                bench.tick()?;
            }
        }
        let last_symbol = words[words.len() - 1] & 0xFFFF;
        assert_eq!(bench.get("remainder") ^ last_symbol, u64::from(crc::of_packet(&words)));
    }
    Ok(())
}

/// As the transmitter uses it: unread for a packet and an idle, and then read until empty.
fn bypass_fifo_gives_each_word_as_soon_as_it_can(rig: &Rig, rounds: Vec<(usize, f64)>) -> Verdict {
    let (mut bench, mut rng) = (rig.bench("bypass_fifo")?, rig.rng());
    bench.reset()?;
    let mut held = VecDeque::new();
    for (unread, load) in rounds {
        for cycle in 0.. {
            assert_eq!(bench.get("empty") != 0, held.is_empty());
            let pops = cycle >= unread;
            if pops && held.is_empty() {
                break;
            }
            let due = held.front().is_some_and(|&(came, _)| bench.cycle() >= came + 3);
            assert_eq!(bench.get("pop_valid") != 0, due);
            if pops && due {
                assert_eq!(Some(bench.get("pop_data")), held.pop_front().map(|(_, word)| word));
            }
            let (pushes, word) = (cycle < 100 && rng.random_bool(load), rng.random());
            held.extend(pushes.then_some((bench.cycle(), word)));
            bench.set("push", pushes.into());
            bench.set("word_data", word);
            bench.set("pop_ready", pops.into());
            bench.tick()?;
        }
    }
    Ok(())
}

fn counters_miss_no_event(rig: &Rig, load: f64) -> Verdict {
    let mut loads = vec![load; COUNTERS.len()];
    loads[0] = 1.0;
    bank_misses_no_event(rig, "link_counters", &loads)
}

/// As it is by the time that a ring can start.
fn started_busy_retry(rig: &Rig) -> Checked<Bench> {
    let mut bench = rig.bench("busy_retry")?;
    bench.reset()?;
    bench.run(rig.design().params().link_timing().longest_lap)?;
    Ok(bench)
}

/// Shows `busy_retry` a good packet. Returns whether it is refused, and the echo's phase.
fn ask(bench: &mut Bench, source: u64, phase: u64, room: bool) -> Checked<(bool, u64)> {
    for (port, value) in
        [("arrives", 1), ("source", source), ("phase", phase), ("room", room.into())]
    {
        bench.set(port, value);
    }
    bench.tick()?;
    bench.set("arrives", 0);
    let answer = (bench.get("answer_busy") != 0, bench.get("answer_phase"));
    for confirmed in [0, 1, 0, 0, 0] {
        bench.set("confirmed", confirmed);
        bench.tick()?;
    }
    Ok(answer)
}

/// Two senders that each have one packet and retry as they are told, against the documented table.
fn busy_retry_follows_the_ageing_table(rig: &Rig, attempts: Vec<(usize, bool)>) -> Verdict {
    let mut bench = started_busy_retry(rig)?;
    let (mut class, mut reserved, mut phases) = (RETRY_A, false, [NOTRY; 2]);
    for (sender, room) in attempts {
        let other_class = RETRY_A + RETRY_B - class;
        let expected = match (phases[sender], reserved, room) {
            (_, false, true) => DONE,
            (NOTRY, ..) => DOTRY,
            (phase, true, _) if phase != class => other_class,
            (_, _, true) => DONE,
            (_, _, false) => class,
        };
        let answer = ask(&mut bench, sender as u64, phases[sender], room)?;
        assert_eq!(answer, (expected != DONE, expected), "{phases:?} {class} {reserved}");
        phases[sender] = expected;
        reserved |= expected == class;
        if reserved && !phases.contains(&class) {
            (class, reserved) = (other_class, false);
        }
    }
    Ok(())
}

fn reservation_lapses_when_its_retry_never_comes(rig: &Rig, (): ()) -> Verdict {
    let mut bench = started_busy_retry(rig)?;
    let patience = 2 * rig.design().params().output_slots + 4;
    for class in [RETRY_A, RETRY_B, RETRY_A] {
        assert_eq!(ask(&mut bench, 0, DOTRY, false)?, (true, class));
        for _ in 0..patience {
            assert_eq!(ask(&mut bench, 1, NOTRY, true)?, (true, DOTRY));
            bench.set("new_lap", 1);
            bench.tick()?;
            bench.set("new_lap", 0);
        }
        bench.run(4)?;
        assert_eq!(ask(&mut bench, 1, DOTRY, true)?, (false, DONE));
    }
    Ok(())
}

/// Otherwise one full queue would waste the wire for as long as the retry takes to come round.
fn a_reservation_holds_only_the_last_slot(rig: &Rig, phase: u64) -> Verdict {
    let mut bench = started_busy_retry(rig)?;
    assert_eq!(ask(&mut bench, 0, DOTRY, false)?, (true, RETRY_A));
    bench.set("spare_room", 1);
    assert_eq!(ask(&mut bench, 1, phase, true)?, (false, DONE));
    assert_eq!(ask(&mut bench, 0, NOTRY, true)?, (true, DOTRY), "it would overtake the retry");
    bench.set("spare_room", 0);
    assert!(ask(&mut bench, 1, phase, true)?.0);
    assert_eq!(ask(&mut bench, 0, RETRY_A, true)?, (false, DONE));
    Ok(())
}

properties! {
    a_reservation_holds_only_the_last_slot: 16 cases of NOTRY..=DOTRY;
    crc_equals_the_bit_serial_one: 32 cases of vec(vec(any::<u64>(), 1..=MAX_WORDS), 1..5);
    bypass_fifo_gives_each_word_as_soon_as_it_can: 16 cases of
        vec((prop_oneof![Just(MAX_WORDS + 1), 3..MAX_WORDS], prop_oneof![Just(1.0), 0.0..1.0]), 1..8);
    counters_miss_no_event: 16 cases of 0.0..1.0;
    busy_retry_follows_the_ageing_table: 16 cases of vec((0..2_usize, prop::bool::weighted(0.3)), 1..80);
    reservation_lapses_when_its_retry_never_comes: 1 cases of Just(());
}
