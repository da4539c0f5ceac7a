//! Packets that no sound driver sends.

use scivia_host::Device;
use scivia_host::steward::{self, Answer, Errand};
use scivia_spec::packet::{FIRST_RESERVED_ID, Packet, command, header};
use scivia_spec::registers::{ERRAND_COMMAND, ERRAND_OUT, errand_command};
use scivia_spec::steward::{LONG_DWORDS, SHORT_DWORDS, StepKind, heading, step};

use super::station::Access;
use super::testbed::{Sent, Testbed, packet};
use crate::designs::any_place;
use crate::prelude::*;

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: has_fabric;
    any_errand_ends_as_documented_and_harms_no_other(design): 16 cases of
        (any_place(design), vec(any_errand(design), 1..60));
    packets_that_are_no_errands_are_dropped(design): 2 cases of any_node(design);
    an_errand_of_another_length_is_not_sent(design): 2 cases of any_node(design);
}

/// Mostly steps that make sense, or nearly do.
fn any_errand(design: &Design) -> impl Strategy<Value = Vec<u32>> + use<> {
    let word = |(kind, count, place): (u64, u64, u64)| {
        (step::KIND.put(kind) | step::COUNT.put(count) | step::PLACE.put(place)) as u32
    };
    let nodes = design.nodes() as u64;
    let node = prop_oneof![1..nodes, Just(nodes), FIRST_RESERVED_ID..=0xFFFF];
    let count = prop_oneof![8 => 0..4u64, 1 => 0..64u64];
    let offset = prop_oneof![20 => 0x600..0x680u64, 1 => 0x1000..=0xFFFFu64];
    let dword = prop_oneof![
        2 => (Just(StepKind::Hop as u64), prop_oneof![0..4u64, 0..64u64], node).prop_map(word),
        12 => (StepKind::Read as u64..=StepKind::Write as u64, count, offset).prop_map(word),
        2 => (Just(StepKind::Deliver as u64), 0..64u64, 0..=0xFFFFu64).prop_map(word),
        1 => (5..16u64, 0..64u64, 0..=0xFFFFu64).prop_map(word),
    ];
    let cursor = prop_oneof![4 => 1..16u64, 2 => 0..66u64, 1 => 0..128u64];
    let values = prop_oneof![2 => 0..4u64, 1 => 0..64u64];
    let rest = prop_oneof![vec(dword.clone(), SHORT_DWORDS - 1), vec(dword, LONG_DWORDS - 1)];
    (0..0x1000u64, cursor, values, rest).prop_map(|(tag, cursor, values, rest)| {
        let first =
            heading::TAG.put(tag) | heading::CURSOR.put(cursor) | heading::VALUES.put(values);
        [&[first as u32], &rest[..]].concat()
    })
}

enum Ending {
    Hops(Sent),
    Delivered(Answer),
}

/// What `node` must do with an errand: `None` is to drop it. `access` is told of each access, with
/// any value to write, and gives the value read.
fn oracle(
    design: &Design,
    node: usize,
    mut dwords: Vec<u32>,
    mut access: impl FnMut(u64, Option<u32>) -> u32,
) -> Option<Ending> {
    let first = u64::from(dwords[0]);
    let [mut cursor, mut values] =
        [heading::CURSOR, heading::VALUES].map(|f| f.get(first) as usize);
    loop {
        let word = u64::from(*dwords.get(cursor)?);
        cursor += 1;
        let (count, place) = (step::COUNT.get(word) as usize, step::PLACE.get(word));
        match StepKind::from_code(step::KIND.get(word))? {
            StepKind::Read if place < 0x1000 => {
                for _ in 0..count {
                    values += 1;
                    let value = access(place, None);
                    *dwords.get_mut(values)? = value;
                }
            }
            StepKind::Write if place < 0x1000 => {
                for _ in 0..count {
                    access(place, Some(*dwords.get(cursor)?));
                    cursor += 1;
                }
            }
            StepKind::Hop => {
                let exists = count < design.topology().links(node).len();
                let amended = heading::CURSOR.with(first, cursor as u64);
                dwords[0] = heading::VALUES.with(amended, values as u64) as u32;
                let sent = Sent { link: count, words: packet(node, place as usize, &dwords) };
                return (exists && place < design.nodes() as u64).then_some(Ending::Hops(sent));
            }
            StepKind::Deliver if !design.topology().is_switch(node) => {
                let values = dwords.get(1..=values)?.to_vec();
                return Some(Ending::Delivered(Answer::new(
                    heading::TAG.get(first) as u16,
                    values,
                )));
            }
            _ => return None,
        }
    }
}

/// A sound errand lies right behind each in the queue, where a stray write would land.
fn any_errand_ends_as_documented_and_harms_no_other(
    rig: &Rig,
    (node, errands): (usize, Vec<Vec<u32>>),
) -> Verdict {
    let mut testbed = Testbed::new(rig, &[node])?;
    // A value that is read over a later step could send the errand back here.
    testbed.loss = 100;
    let mut sound = Errand::new(0xFFFF);
    (1..14).for_each(|value| _ = sound.carry(value));
    let sound = sound.hop(0, 1).encode().expect("it fits");
    for dwords in errands {
        let both = [dwords, sound.clone()];
        both.iter().for_each(|dwords| testbed.stations[0].give(&packet(1, node, dwords)));
        testbed.settle()?;
        let mut accesses = std::mem::take(&mut testbed.stations[0].accesses).into_iter();
        let (mut sent, mut answers, mut dropped) = (Vec::new(), Vec::new(), 0);
        for dwords in both {
            let access = |offset, written: Option<u32>| {
                let seen = accesses.next().expect("an access is missing");
                let value = written.unwrap_or(seen.value);
                assert_eq!(seen, Access { writes: written.is_some(), offset, value });
                value
            };
            match oracle(rig.design(), node, dwords, access) {
                Some(Ending::Hops(packet)) => sent.push(packet),
                Some(Ending::Delivered(answer)) => answers.push(answer),
                None => dropped += 1,
            }
        }
        assert_eq!(accesses.next(), None);
        assert_eq!(std::mem::take(&mut testbed.stations[0].dropped), dropped);
        assert_eq!(std::mem::take(&mut testbed.sent), sent);
        assert_eq!(testbed.answers(0)?, answers);
    }
    Ok(())
}

fn packets_that_are_no_errands_are_dropped(rig: &Rig, node: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, &[node])?;
    let sound = packet(1, node, &Errand::new(5).encode().expect("it fits"));
    let unassigned = header::COMMAND.with(sound[0], command::NEIGHBOUR + 1);
    let extended =
        Packet { extended: Some([0; 16]), ..Packet::decode(&sound).expect("it is whole") };
    testbed.stations[0].give(&[unassigned, sound[1], 0, 0]);
    testbed.stations[0].give(&extended.encode());
    testbed.stations[0].give(&sound);
    testbed.settle()?;
    assert_eq!(testbed.answers(0)?, [Answer::new(5, vec![])]);
    assert_eq!(testbed.stations[0].dropped, 2);
    Ok(())
}

fn an_errand_of_another_length_is_not_sent(rig: &Rig, node: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, &[node])?;
    let dwords = Errand::new(5).encode().expect("it fits");
    for length in [0, 2, 15, 16, 17, 63, 64, 65, 80, 128, 144, 192] {
        let mut host = testbed.host(0);
        dwords
            .iter()
            .cycle()
            .take(length)
            .for_each(|&dword| host.write_register(ERRAND_OUT, dword));
        host.write_register(ERRAND_COMMAND, errand_command::SEND.mask() as u32);
        let is_whole = [SHORT_DWORDS, LONG_DWORDS].contains(&length);
        assert_eq!(testbed.answers(0)?.len(), usize::from(is_whole), "{length} doublewords");
    }
    // A driver has died with an answer unread and an errand half written.
    testbed.send(0, &Errand::new(6))?;
    testbed.host(0).write_register(ERRAND_OUT, 0);
    steward::clear(&mut testbed.host(0));
    testbed.send(0, &Errand::new(7))?;
    assert_eq!(testbed.answers(0)?, [Answer::new(7, vec![])]);
    Ok(())
}
