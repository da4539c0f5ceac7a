//! What a link does with words that no well-behaved neighbour would send.

use scivia_spec::crc::Check;
use scivia_spec::packet::{Decoded, FIRST_RESERVED_ID, Packet, SYNC, Word, flags, idle};

use super::member::Checked;
use super::ring::Ring;
use super::traffic::{Shape, any_shape};
use crate::prelude::*;

/// Ids of members that exist only in the test's words.
const STRANGERS: [u16; 2] = [0x7000, 0x7001];

impl Ring {
    /// Gives member 1 these words in place of its neighbour's, and that neighbour only idles.
    /// `None` is a go idle. The lap stands still meanwhile, so this must not last many.
    fn feed(&mut self, words: impl IntoIterator<Item = Option<Word>>) -> Verdict {
        let mut idles = [None; 2];
        for fed in words {
            self.tick_with(|cable, word| {
                let fields = word.as_idle().map(|fields| idle::GO.with(fields, 1));
                let idle =
                    Word::idle(*idles[cable].get_or_insert_with(|| fields.expect("an idle")));
                *word = if cable == 0 { fed.unwrap_or(idle) } else { idle };
            })?;
        }
        Ok(())
    }

    /// Enough idles for all that member 1 has been fed to come out of it.
    fn rest(&self) -> impl Iterator<Item = Option<Word>> + use<> {
        std::iter::repeat_n(None, self.timing.longest_lap as usize)
    }
}

fn pair(rig: &Rig) -> Checked<Ring> {
    let mut ring = Ring::running(rig, 2)?;
    ring.run(ring.timing.longest_lap)?;
    Ok(ring)
}

fn framed(packet: &Packet) -> Vec<Option<Word>> {
    Word::frame(&packet.encode()).map(Some).collect()
}

/// The neighbour ignores the go bits, and leaves gaps just long enough to start a packet in.
fn bypass_fifo_never_overflows(rig: &Rig, passing: Vec<(Shape, usize)>) -> Verdict {
    let mut ring = pair(rig)?;
    let own = Packet { target: STRANGERS[0], ..ring.packet(ring.members[1].id, 0, Shape::LONGEST) };
    (0..8).for_each(|_| ring.members[1].send(&own));
    let (mut packets, mut words) = (Vec::new(), vec![None; 40]);
    for (shape, gap) in passing {
        packets.push(ring.packet(STRANGERS[0], STRANGERS[1], shape));
        words.extend(framed(&packets[packets.len() - 1]));
        words.extend(vec![None; gap]);
    }
    ring.feed(words.into_iter().chain(ring.rest()))?;
    let sends = ring.members[1].transmitted.iter().filter_map(|(_, decoded)| match decoded {
        Decoded::Send(packet, Check::Good) => Some(Packet { old: false, ..packet.clone() }),
        _ => None,
    });
    let (passed, sent): (Vec<_>, Vec<_>) = sends.partition(|packet| packet.source == STRANGERS[0]);
    assert!(passed == packets, "{} of {} packets passed intact", passed.len(), packets.len());
    assert!(!sent.is_empty());
    Ok(())
}

fn packets_are_taken_back_to_back(rig: &Rig, shapes: Vec<(Shape, bool)>) -> Verdict {
    let mut ring = pair(rig)?;
    let mut words = Vec::new();
    let mut good = 0;
    let first_source = ring.rng.random_range(0x1000..FIRST_RESERVED_ID as u16 - 16);
    for &(shape, spoilt) in &shapes {
        // Each has a source of its own, so that one refusal does not bring more.
        let source = first_source + ring.sent.len() as u16;
        let mut packet = framed(&ring.packet(source, ring.members[1].id, shape));
        packet[1].iter_mut().for_each(|word| word.data ^= u64::from(spoilt));
        good += u64::from(!spoilt);
        words.extend(packet);
    }
    ring.feed(words.into_iter().chain(ring.rest()))?;
    let member = &ring.members[1];
    let echoes = member.transmitted.iter().filter_map(|(_, decoded)| match decoded {
        Decoded::Echo(echo, Check::Good) => Some(echo),
        _ => None,
    });
    assert_eq!(echoes.clone().count() as u64, good);
    let taken: Vec<_> = echoes.filter(|echo| !echo.busy).map(|echo| echo.target).collect();
    let mut received: Vec<_> = member.received.iter().map(|(_, packet)| packet.source).collect();
    received.sort_unstable();
    assert_eq!(received, taken);
    assert_eq!(ring.missing(), shapes.len() - taken.len());
    Ok(())
}

/// An echo leaves the CRC at zero, so with a packet behind it the pair has a good CRC too.
fn packet_of_the_wrong_length_is_not_delivered(rig: &Rig, shapes: (Shape, Shape)) -> Verdict {
    let mut ring = pair(rig)?;
    let id = ring.members[1].id;
    let first = ring.packet(STRANGERS[0], id, shapes.0);
    let second = ring.packet(id, STRANGERS[0], shapes.1);
    let mut words = Vec::new();
    for front in [first.encode(), vec![second.echo().encode()]] {
        words.extend(Word::frame(&[front, second.encode()].concat()).map(Some));
        words.extend([None; 2]);
    }
    ring.feed(words.into_iter().chain(ring.rest()))?;
    assert!(ring.members[1].received.is_empty());
    assert!(ring.counters("crc_errors")?[1] >= 2);
    Ok(())
}

fn sync_packets_are_removed_and_are_no_errors(rig: &Rig, count: usize) -> Verdict {
    let mut ring = pair(rig)?;
    let sync = [Some(Word { data: SYNC, flag: flags::SYNC as u8 }), Some(Word::default())];
    let before = ring.members[1].transmitted.len();
    ring.feed(sync.repeat(count))?;
    assert_eq!(ring.total(&["bad_words", "crc_errors", "ring_downs"])?, 0);
    assert_eq!(ring.members[1].transmitted.len(), before);
    ring.assert_works()
}

/// Every tick checks the framing of what is sent, and the CRC of what is delivered.
fn rubbish_never_breaks_the_framing(rig: &Rig, runs: Vec<(u8, usize)>) -> Verdict {
    let mut ring = pair(rig)?;
    let own = Packet { target: STRANGERS[0], ..ring.packet(ring.members[1].id, 0, Shape::LONG) };
    (0..8).for_each(|_| ring.members[1].send(&own));
    let mut words = vec![None];
    for (flag, length) in runs {
        let targets = [ring.members[1].id, STRANGERS[1], 0xFFFF];
        let target = u64::from(targets[ring.rng.random_range(0..3)]) << 48;
        let word =
            |_| (flag < 16).then(|| Word { data: target | ring.rng.random::<u64>() >> 16, flag });
        words.extend((0..length).map(word));
    }
    ring.feed(words)?;
    ring.run(3 * ring.timing.longest_lap)?;
    ring.come_up()?;
    ring.assert_works()
}

properties! {
    bypass_fifo_never_overflows: 16 cases of
        vec((prop_oneof![Just(Shape::LONGEST), any_shape()], prop_oneof![0..2_usize, 0..45_usize]), 6..10);
    packets_are_taken_back_to_back: 16 cases of vec((any_shape(), prop::bool::weighted(0.3)), 8..16);
    packet_of_the_wrong_length_is_not_delivered: 16 cases of (any_shape(), any_shape());
    sync_packets_are_removed_and_are_no_errors: 16 cases of 17..40_usize;
    rubbish_never_breaks_the_framing: 16 cases of
        vec((prop_oneof![0..24_u8, Just(15)], prop_oneof![4 => 1..4_usize, 1 => 30..80_usize]), 40..60);
}
