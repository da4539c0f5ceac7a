//! Starting a ring, breaking it, and starting it again.

use scivia_sim::Floating;
use scivia_spec::crc;
use scivia_spec::link::PAUSE_PERIOD;
use scivia_spec::packet::{Decoded, FIRST_RESERVED_ID, INIT_ID, Word, flags, header, idle};

use super::member::{Checked, Member};
use super::ring::{Ring, sizes};
use super::traffic::{Shape, Transfer, any_traffic};
use crate::prelude::*;

impl Ring {
    /// Checks that the member with the lowest id marks a packet as old, and that none before it does.
    fn assert_scrubber_is_lowest(&mut self) -> Verdict {
        let members = self.len();
        let lowest = (0..members).min_by_key(|&index| self.members[index].id).expect("a member");
        let from = (lowest + 1) % members;
        self.drain()?;
        self.members.iter_mut().for_each(|member| member.transmitted.clear());
        self.send(from, from, Shape::SHORT);
        self.drain()?;
        for (index, member) in self.members.iter().enumerate() {
            let old = member.transmitted.iter().find_map(|(_, decoded)| match decoded {
                Decoded::Send(packet, _) => Some(packet.old),
                _ => None,
            });
            assert_eq!(old, Some(index == lowest), "the old bit after member {index}");
        }
        Ok(())
    }

    /// Checks that the ring comes up, stays up, and carries packets.
    fn assert_recovers(&mut self) -> Verdict {
        self.come_up()?;
        let downs = self.total(&["ring_downs"])?;
        self.assert_works()?;
        self.assert_scrubber_is_lowest()?;
        assert_eq!(self.total(&["ring_downs"])?, downs);
        Ok(())
    }
}

fn lowest_id_becomes_the_only_scrubber(rig: &Rig, (ids, rate): (Vec<u16>, f64)) -> Verdict {
    let mut ring = Ring::of(rig, &ids, Floating::Zeros)?;
    ring.cables.iter_mut().for_each(|cable| cable.set_error_rate(rate));
    let limit = 5 * ring.timing.longest_lap;
    ring.until("the ring to come up", limit, |ring| ring.members_up() == ring.len())?;
    ring.cables.iter_mut().for_each(|cable| cable.set_error_rate(0.0));
    ring.run(ring.timing.longest_lap)?;
    ring.assert_recovers()
}

/// What a cut cable reads as: one word for ever, or noise.
fn any_cut() -> impl Strategy<Value = Option<Word>> {
    let running = idle::RUNNING.put(1) | idle::GO.put(1);
    let echo = scivia_spec::packet::Echo::default().encode();
    prop::sample::select(vec![
        None,
        None,
        Some(Word::default()),
        Some(Word { data: u64::MAX, flag: flags::SEND as u8 }),
        Some(Word { data: echo, flag: flags::ECHO as u8 }),
        Some(Word::idle(running)),
        Some(Word::idle(running | idle::LAP.put(1))),
    ])
}

fn cut_ring_stays_down_until_it_is_mended(
    rig: &Rig,
    (members, traffic, moment, frozen): (usize, Vec<Transfer>, u64, Option<Word>),
) -> Verdict {
    let mut ring = Ring::running(rig, members)?;
    let lap = ring.timing.longest_lap;
    ring.offer(&traffic);
    ring.run(moment)?;
    ring.cables[0].cut = frozen.is_none();
    // A word that looks sound is found out only when the laps stop.
    let is_quick = frozen.is_none_or(|word| word == Word::default());
    let notice = if is_quick { lap + 64 } else { 10 * lap };
    for cycle in 0..notice + (if is_quick { 3 } else { 11 }) * lap + moment {
        ring.tick_with(|cable, word| *word = frozen.filter(|_| cable == 0).unwrap_or(*word))?;
        assert!(cycle < notice || ring.members_up() == 0, "up {cycle} cycles after the cut");
    }
    let output_queues = |member: &Member| member.bench.get("occupied") & 0b11;
    assert!(ring.members.iter().all(|member| output_queues(member) == 0), "packets are waiting");
    ring.cables[0].cut = false;
    ring.assert_recovers()?;
    assert_eq!(ring.counters("ring_downs")?, vec![1; members]);
    Ok(())
}

/// Later resets fall anywhere in the start that an earlier one set off.
fn members_that_are_reset_rejoin(
    rig: &Rig,
    (members, traffic, resets): (usize, Vec<Transfer>, Vec<(usize, u64)>),
) -> Verdict {
    let mut ring = Ring::running(rig, members)?;
    ring.offer(&traffic);
    for (member, percent) in resets {
        ring.run(ring.timing.longest_lap * percent / 100)?;
        ring.members[member % members].reset()?;
    }
    ring.assert_recovers()
}

/// The scrubber's first idles never return to it, and meanwhile members start again.
fn nobody_is_up_before_the_scrubber(rig: &Rig, (members, first): (usize, usize)) -> Verdict {
    let mut ring = Ring::of(rig, &Vec::from_iter(0..members as u16), Floating::Zeros)?;
    let first_idle = Word::idle(idle::RUNNING.put(1) | idle::LAP.put(1) | idle::GO.put(1));
    for member in (0..members).map(|turn| (first + turn) % members) {
        let mut withheld = 0;
        for _ in 0..5 * ring.timing.longest_lap {
            ring.tick_with(|cable, word| {
                if cable == members - 1 && *word == first_idle {
                    (*word, withheld) = (Word::idle(0), withheld + 1);
                }
            })?;
            assert_eq!(ring.members_up(), 0, "members that are up in cycle {}", ring.cycle);
        }
        assert!(withheld > 0, "the election did not end");
        ring.members[member].reset()?;
    }
    ring.assert_recovers()
}

/// The scrubber's id is still on its way round when a board with another id takes its place.
fn id_of_a_member_that_left_does_not_win(rig: &Rig, (members, percent): (usize, u64)) -> Verdict {
    let ids: Vec<_> = (0..members as u16).collect();
    let mut ring = Ring::of(rig, &ids, Floating::Zeros)?;
    ring.run(ring.timing.longest_lap * percent / 100)?;
    ring.members[0].id = 100;
    ring.members[0].bench.set("node_id", 100);
    ring.members[0].reset()?;
    ring.assert_recovers()
}

/// Init packets that name an id below every member's fill the ring while it elects.
fn false_candidate_does_not_go_round_for_ever(rig: &Rig, (members, more): (usize, u64)) -> Verdict {
    let mut ring = Ring::of(rig, &Vec::from_iter(1..=members as u16), Floating::Zeros)?;
    let lap = ring.timing.longest_lap;
    let mut init = [header::TARGET.put(INIT_ID), 0];
    crc::seal(&mut init);
    for forged in Word::frame(&init).collect::<Vec<_>>().repeat((2 * lap + more) as usize) {
        ring.tick_with(|cable, word| *word = if cable == 0 { forged } else { *word })?;
    }
    ring.until("the ring to come up", 10 * lap, |ring| ring.members_up() == ring.len())?;
    ring.assert_recovers()
}

/// Sound idles with the wrong lap bit enter a quiet ring.
fn false_laps_die_out(rig: &Rig, (members, flips): (usize, Vec<bool>)) -> Verdict {
    fn shortest_lap(ring: &mut Ring) -> Checked<u64> {
        let mut laps = Vec::new();
        for _ in 0..2 * ring.timing.longest_lap {
            ring.tick_with(|cable, word| laps.extend((cable == 0).then_some(word.data)))?;
        }
        let runs = Vec::from_iter(laps.chunk_by(PartialEq::eq).map(|run| run.len() as u64));
        Ok(*runs[1..runs.len() - 1].iter().min().expect("laps go by"))
    }
    let mut ring = Ring::running(rig, members)?;
    ring.run(ring.timing.longest_lap)?;
    let true_lap = shortest_lap(&mut ring)?;
    let lap_bit = Word::idle(0).data ^ Word::idle(idle::LAP.put(1)).data;
    for flips in [true, false].into_iter().chain(flips) {
        ring.tick_with(|cable, word| word.data ^= if cable == 0 && flips { lap_bit } else { 0 })?;
    }
    ring.run((PAUSE_PERIOD + 2) * ring.timing.longest_lap)?;
    assert_eq!(shortest_lap(&mut ring)?, true_lap);
    assert_eq!(ring.total(&["ring_downs"])?, 0);
    Ok(())
}

/// Member 0 scrubs, and its own packet leaves words in its bypass FIFO as the stream passes.
pub(super) fn a_stream_that_ends_a_pause_holds_up_no_lap(rig: &Rig, (): ()) -> Verdict {
    let ids = Vec::from_iter(0..*sizes(rig.design()).end() as u16);
    let mut ring = Ring::of(rig, &ids, Floating::Zeros)?;
    ring.come_up()?;
    let (lap, last) = (ring.timing.longest_lap, ring.len() - 1);
    ring.run((PAUSE_PERIOD - 1) * lap + lap / 2 - ring.cycle)?;
    ring.send(0, 1, Shape::LONG);
    (0..40).for_each(|_| ring.send(last, usize::from(last > 1), Shape::LONG));
    let (mut laps, mut latest_flag) = (Vec::new(), 0);
    for _ in 0..3 * lap {
        ring.tick_with(|cable, word| {
            if cable == 0 && std::mem::replace(&mut latest_flag, word.flag) | word.flag == 0 {
                laps.push(idle::LAP.get(word.data >> 56));
            }
        })?;
    }
    laps.dedup();
    assert!(laps.len() > 2, "the scrubber's idles had the lap bits {laps:?}");
    Ok(())
}

fn any_ids(design: &Design) -> impl Strategy<Value = Vec<u16>> + use<> {
    let id = prop_oneof![0..16_u16, 0..FIRST_RESERVED_ID as u16];
    prop::collection::btree_set(id, sizes(design)).prop_map(Vec::from_iter).prop_shuffle()
}

properties! {
    lowest_id_becomes_the_only_scrubber(design): 16 cases of
        (any_ids(design), prop_oneof![Just(0.0), Just(1e-3)]);
    cut_ring_stays_down_until_it_is_mended(design): 16 cases of
        (sizes(design), any_traffic(20), 0..200_u64, any_cut());
    members_that_are_reset_rejoin(design): 16 cases of
        (sizes(design), any_traffic(20), vec((0..8_usize, prop_oneof![0..100_u64, 190..260_u64]), 1..4));
    nobody_is_up_before_the_scrubber(design): 4 cases of (Just(*sizes(design).end()), 0..8_usize);
    id_of_a_member_that_left_does_not_win(design): 16 cases of (sizes(design), 195..230_u64);
    a_stream_that_ends_a_pause_holds_up_no_lap: 1 cases of Just(());
    false_laps_die_out(design): 12 cases of (sizes(design), vec(any::<bool>(), 0..40));
    false_candidate_does_not_go_round_for_ever(design): 16 cases of (sizes(design), 0..100_u64);
}
