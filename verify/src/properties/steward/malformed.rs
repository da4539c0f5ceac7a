//! Packets that no sound driver sends.

use scivia_host::Device;
use scivia_host::steward::{self, Answer, Errand};
use scivia_spec::packet::{FIRST_RESERVED_ID, Packet, command, header};
use scivia_spec::registers::{ERRAND_COMMAND, ERRAND_OUT, errand_command};
use scivia_spec::steward::{LONG_DWORDS, SHORT_DWORDS, StepKind, heading, step};

use super::station::Access;
use super::testbed::{Sent, Testbed, packet};
use crate::prelude::*;

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: is_torus;
    any_errand_ends_as_documented_and_harms_no_other(design): 12 cases of
        vec(any_errand(design), 1..60);
    packets_that_are_no_errands_are_dropped: 1 cases of Just(());
    an_errand_of_another_length_is_not_sent: 1 cases of Just(());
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

/// What node 0 must do with an errand: `None` is to drop it. `access` is told of each access, with
/// any value to write, and gives the value read.
fn oracle(
    design: &Design,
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
                let exists = count < design.topology().links(0).len();
                let amended = heading::CURSOR.with(first, cursor as u64);
                dwords[0] = heading::VALUES.with(amended, values as u64) as u32;
                let sent = Sent { link: count, words: packet(0, place as usize, &dwords) };
                return (exists && place < design.nodes() as u64).then_some(Ending::Hops(sent));
            }
            StepKind::Deliver => {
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
fn any_errand_ends_as_documented_and_harms_no_other(rig: &Rig, errands: Vec<Vec<u32>>) -> Verdict {
    let mut testbed = Testbed::new(rig, &[0])?;
    // A value that is read over a later step could send the errand back here.
    testbed.loss = 100;
    let behind = Answer::new(0xFFFF, (1..15).collect());
    let mut sound = Errand::new(behind.tag);
    behind.values.iter().for_each(|&value| _ = sound.carry(value));
    for dwords in errands {
        testbed.stations[0].give(&packet(1, 0, &dwords));
        testbed.stations[0].give(&packet(1, 0, &sound.encode().expect("it fits")));
        testbed.settle()?;
        let mut accesses = std::mem::take(&mut testbed.stations[0].accesses).into_iter();
        let ending = oracle(rig.design(), dwords, |offset, written| {
            let seen = accesses.next().expect("an access is missing");
            let value = written.unwrap_or(seen.value);
            assert_eq!(seen, Access { writes: written.is_some(), offset, value });
            value
        });
        assert_eq!(accesses.next(), None);
        assert_eq!(std::mem::take(&mut testbed.stations[0].dropped), usize::from(ending.is_none()));
        let (sent, answers) = match ending {
            Some(Ending::Hops(sent)) => (vec![sent], vec![behind.clone()]),
            Some(Ending::Delivered(answer)) => (vec![], vec![answer, behind.clone()]),
            None => (vec![], vec![behind.clone()]),
        };
        assert_eq!(std::mem::take(&mut testbed.sent), sent);
        assert_eq!(testbed.answers(0)?, answers);
    }
    Ok(())
}

fn packets_that_are_no_errands_are_dropped(rig: &Rig, (): ()) -> Verdict {
    let mut testbed = Testbed::new(rig, &[0])?;
    let sound = packet(1, 0, &Errand::new(5).encode().expect("it fits"));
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

fn an_errand_of_another_length_is_not_sent(rig: &Rig, (): ()) -> Verdict {
    let mut testbed = Testbed::new(rig, &[0])?;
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
