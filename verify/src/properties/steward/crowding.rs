//! Full queues, full inboxes, and telling the host.

use scivia_host::steward::{self, Answer, Errand};
use scivia_spec::steward::{INBOX_DWORDS, QUEUE_DWORDS};

use super::testbed::{Testbed, packet};
use crate::designs::any_place;
use crate::prelude::*;

properties! {
    design: "topology: {torus: [3, 3]}";
    needs: has_fabric;
    a_blocked_steward_keeps_what_fits_and_holds_up_nothing(design): 16 cases of
        (any_place(design), vec(vec(prop_oneof![3 => 0..13usize, 1 => 0..61usize], 1..24), 1..4));
    an_inbox_keeps_whole_answers_and_drops_the_rest(design): 16 cases of
        (any_node(design), vec((vec(prop_oneof![0..3usize, 0..63usize], 0..8), 0..8usize), 1..8));
    an_armed_inbox_tells_once_whenever_the_answer_comes(design): 2 cases of any_node(design);
}

/// An errand with this many random values, and its answer.
fn loaded(testbed: &mut Testbed, count: usize) -> (Errand, Answer) {
    let values = Vec::from_iter((0..count).map(|_| testbed.rng.random()));
    let tag = testbed.rng.random();
    let mut errand = Errand::new(tag);
    values.iter().for_each(|&value| _ = errand.carry(value));
    (errand, Answer::new(tag, values))
}

fn a_blocked_steward_keeps_what_fits_and_holds_up_nothing(
    rig: &Rig,
    (node, bursts): (usize, Vec<Vec<usize>>),
) -> Verdict {
    let mut testbed = Testbed::new(rig, &[node])?;
    testbed.loss = 100;
    for burst in bursts {
        testbed.stations[0].outgoing.set_stall(100);
        let (mut room, mut kept) = (QUEUE_DWORDS, Vec::new());
        for &values in &burst {
            let dwords = loaded(&mut testbed, values).0.hop(0, 1).encode().expect("it fits");
            let words = packet(1, node, &dwords);
            testbed.stations[0].give(&words);
            if let Some(left) = room.checked_sub(dwords.len()) {
                room = left;
                kept.push(words);
            }
        }
        let limit = 2 * testbed.stations[0].incoming.pending() as u64 + 3;
        testbed.until("the intake", limit, |all| all.stations[0].incoming.pending() == 0)?;
        testbed.stations[0].outgoing.set_stall(0);
        testbed.settle()?;
        assert_eq!(std::mem::take(&mut testbed.stations[0].dropped), burst.len() - kept.len());
        // All but the header and the cursor go on as they came.
        let lasting = |words: &Vec<u64>| (words[1] & !(0x7F << 40), words[2..].to_vec());
        assert!(
            testbed.sent.drain(..).map(|sent| lasting(&sent.words)).eq(kept.iter().map(lasting))
        );
    }
    Ok(())
}

/// In each round some answers come, and the host takes some.
fn an_inbox_keeps_whole_answers_and_drops_the_rest(
    rig: &Rig,
    (node, rounds): (usize, Vec<(Vec<usize>, usize)>),
) -> Verdict {
    let mut testbed = Testbed::new(rig, &[node])?;
    let (mut waiting, mut dropped) = (std::collections::VecDeque::<Answer>::new(), 0);
    // The first round fills it exactly, and then brings one more.
    for (sizes, taken) in [(vec![62, 62, 1, 0], 1)].into_iter().chain(rounds) {
        for values in sizes {
            let (errand, answer) = loaded(&mut testbed, values);
            testbed.send(0, &errand)?;
            let used: usize = waiting.iter().map(|answer| 1 + answer.values.len()).sum();
            if used + 1 + values <= INBOX_DWORDS {
                waiting.push_back(answer);
            } else {
                dropped += 1;
            }
        }
        for _ in 0..taken {
            assert_eq!(steward::receive(&mut testbed.host(0))?, waiting.pop_front());
        }
    }
    assert_eq!(testbed.answers(0)?, Vec::from(waiting));
    assert_eq!(testbed.stations[0].dropped, dropped);
    Ok(())
}

fn an_armed_inbox_tells_once_whenever_the_answer_comes(rig: &Rig, node: usize) -> Verdict {
    let mut testbed = Testbed::new(rig, &[node])?;
    let nudge = packet(1, node, &Errand::new(1).encode().expect("it fits"));
    let mut told = |prepare: &dyn Fn(&mut Testbed) -> Verdict| {
        testbed.stations[0].give(&nudge);
        prepare(&mut testbed)?;
        testbed.stations[0].give(&nudge);
        testbed.settle()?;
        assert!(!testbed.answers(0)?.is_empty());
        Ok::<_, Box<dyn std::error::Error>>(std::mem::take(&mut testbed.stations[0].arrived))
    };
    for delay in 0..60 {
        let arm = |testbed: &mut Testbed| {
            testbed.run(delay)?;
            steward::arm(&mut testbed.host(0));
            Ok(())
        };
        assert_eq!(told(&arm)?, 1, "armed after {delay} cycles");
        assert_eq!(told(&|_| Ok(()))?, 0, "not armed");
    }
    let disarm = |testbed: &mut Testbed| {
        steward::arm(&mut testbed.host(0));
        steward::clear(&mut testbed.host(0));
        Ok(())
    };
    assert_eq!(told(&disarm)?, 0, "cleared");
    Ok(())
}
