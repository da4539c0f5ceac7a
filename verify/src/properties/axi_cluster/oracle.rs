//! Judges bursts from their responses, and from the beats that reach the memories.
//!
//! It chooses the data, so that no two bytes on their way to one place are equal. So each byte that
//! lands names its write, though every node may be writing there.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use scivia_sim::axi::{Burst, Reply, Response, Touch, WriteBeat};

use super::map::{Fate, Map, Place};
use crate::prelude::*;

/// With this many bytes on their way to one place, a further write leaves it out.
const CROWD: usize = 200;

pub(super) struct Oracle<'a> {
    pub map: Map<'a>,
    /// Offsets at which every memory answers with an error.
    pub faulty: Vec<(Range<u64>, Response)>,
    /// The bytes that have yet to land at each place, each with its write, oldest first.
    pending: BTreeMap<Place, Vec<(u8, usize)>>,
    /// Those of them that a later beat of the same write has passed. A failed write may lose beats.
    passed: BTreeSet<(Place, u8)>,
    /// The values that each place has taken, each with its cycle.
    history: BTreeMap<Place, Vec<(u64, u8)>>,
    writes: Vec<Write>,
    /// The newest write of which a byte has landed, by sender and receiver.
    newest: BTreeMap<[usize; 2], usize>,
}

struct Write {
    from: usize,
    burst: Burst,
    /// Bytes that have yet to land, and the cycle in which the last one did.
    missing: usize,
    landed_at: Option<u64>,
    /// What its beats allow. One whose strobes are all low may pass for harmless.
    responses: Vec<Response>,
    must_fail: bool,
}

/// What a place holds until it is written.
pub(super) fn first_value((node, offset): Place) -> u8 {
    ((offset ^ (node as u64) << 48).wrapping_mul(0x9E37_79B9_7F4A_7C15) >> 56) as u8
}

/// The lanes of a beat, each with its address.
fn lanes(burst: Burst, beat: usize) -> impl Iterator<Item = (usize, u64)> {
    let (word, used) = (burst.beat_address(beat) / 8 * 8, burst.lanes(beat));
    (0..8).filter(move |lane| used >> lane & 1 == 1).map(move |lane| (lane, word + lane as u64))
}

impl<'a> Oracle<'a> {
    pub fn new(design: &'a Design) -> Self {
        let (faulty, pending, passed, history, writes, newest) = Default::default();
        Self { map: Map::new(design), faulty, pending, passed, history, writes, newest }
    }

    /// Makes up a write's data, and gives its number.
    pub fn write(
        &mut self,
        from: usize,
        burst: Burst,
        holes_percent: u32,
        rng: &mut impl Rng,
    ) -> (usize, Vec<WriteBeat>) {
        let number = self.writes.len();
        let (landed_at, responses) = (None, Vec::new());
        let mut write = Write { from, burst, missing: 0, landed_at, responses, must_fail: false };
        let mut beats = Vec::new();
        for beat in 0..burst.beats {
            let (mut data, mut strobes) = (rng.random::<[u8; 8]>(), 0);
            for (lane, address) in lanes(burst, beat) {
                if rng.random_ratio(holes_percent, 100) {
                    continue;
                }
                if let Fate::Memory { place, is_writable: true } = self.map.fate(address) {
                    let pending = self.pending.entry(place).or_default();
                    if pending.len() >= CROWD {
                        continue;
                    }
                    while pending.iter().any(|&(value, _)| value == data[lane]) {
                        data[lane] = rng.random();
                    }
                    pending.push((data[lane], number));
                    write.missing += 1;
                }
                strobes |= 1 << lane;
            }
            let errors = self.errors(burst.beat_address(beat), true);
            write.must_fail |= strobes != 0 && !errors.is_empty();
            write.responses.extend(errors);
            beats.push(WriteBeat { data: u64::from_le_bytes(data), strobes });
        }
        self.writes.push(write);
        (number, beats)
    }

    /// A beat has reached the memory of `node`.
    pub fn touched(&mut self, node: usize, touch: Touch, now: u64) {
        let offset = touch.burst.beat_address(touch.beat);
        let mut exports = self.map.exports.iter();
        let export = exports.find(|export| offset.wrapping_sub(export.base) < export.size);
        let is_allowed = export.is_some_and(|export| export.is_writable || !touch.is_write);
        assert!(is_allowed, "node {node} went outside its exports: {touch:x?}");
        for (offset, value) in touch.bytes().filter(|_| touch.is_write) {
            let pending = self.pending.entry((node, offset)).or_default();
            let Some(index) = pending.iter().position(|&(due, _)| due == value) else {
                panic!("node {node} got {value:#x} at {offset:#x}: twice, or from nobody");
            };
            let (_, number) = pending.remove(index);
            let write = &mut self.writes[number];
            let Write { from, burst, .. } = *write;
            let newest = self.newest.entry([from, node]).or_default();
            assert!(*newest <= number, "from node {from}, {burst} landed after a later write");
            let is_late = self.passed.contains(&((node, offset), value));
            assert!(!is_late, "from node {from}, the beats of {burst} changed places");
            let earlier = pending[..index].iter().filter(|&&(_, other)| other == number);
            self.passed.extend(earlier.map(|&(value, _)| ((node, offset), value)));
            (*newest, write.missing, write.landed_at) = (number, write.missing - 1, Some(now));
            if touch.response.is_ok() {
                self.history.entry((node, offset)).or_default().push((now, value));
            }
        }
    }

    /// A write has been answered. `latest` is the last cycle in which a byte can have landed if
    /// the memory's own response came first. Tells whether it timed out.
    pub fn written(&self, number: usize, reply: &Reply, latest: u64) -> bool {
        let Write { from, burst, missing, landed_at, responses, must_fail } = &self.writes[number];
        let response = reply.response;
        if response == Response::Okay {
            assert!(!must_fail, "from node {from}, {burst} got OKAY, not one of {responses:?}");
            assert!(*missing == 0, "from node {from}, {burst} got OKAY {missing} bytes early");
            let is_in_turn = landed_at.is_none_or(|cycle| cycle <= latest);
            assert!(is_in_turn, "from node {from}, {burst} got its B before the remote B");
            return false;
        }
        let is_expected = responses.contains(&response);
        assert!(is_expected || response == Response::SlvErr, "{burst} got {response}");
        !is_expected
    }

    /// A read that was asked for in cycle `since` has been answered. Tells whether it timed out.
    pub fn read(&self, burst: Burst, reply: &Reply, since: u64) -> bool {
        let (mut bytes, mut has_timed_out) = (reply.bytes.iter(), false);
        for (beat, &response) in reply.responses.iter().enumerate() {
            let errors = self.errors(burst.beat_address(beat), false);
            let is_expected = if errors.is_empty() {
                response == Response::Okay
            } else {
                errors.contains(&response)
            };
            assert!(
                is_expected || response == Response::SlvErr,
                "beat {beat} of {burst} got {response}"
            );
            has_timed_out |= !is_expected;
            for ((_, address), &value) in lanes(burst, beat).zip(bytes.by_ref()) {
                if let (Fate::Memory { place, .. }, true) =
                    (self.map.fate(address), response.is_ok())
                {
                    let was_there = self.has_held(place, value, since);
                    assert!(
                        was_there,
                        "{burst} read {value:#x} at {address:#x}, which was not there"
                    );
                }
            }
        }
        has_timed_out
    }

    /// Whether a place has had this value at any time since a cycle.
    fn has_held(&self, place: Place, value: u8, since: u64) -> bool {
        let history = self.history.get(&place).map_or(&[][..], Vec::as_slice);
        let (before, after) =
            history.split_at(history.partition_point(|&(cycle, _)| cycle <= since));
        value == before.last().map_or(first_value(place), |&(_, last)| last)
            || after.iter().any(|&(_, later)| later == value)
    }

    /// The errors of which a beat must get one.
    fn errors(&self, address: u64, is_write: bool) -> Vec<Response> {
        match self.map.fate(address) {
            Fate::Memory { is_writable: false, .. } if is_write => vec![Response::SlvErr],
            Fate::Memory { place: (_, offset), .. } => {
                let fault = self.faulty.iter().find(|(offsets, _)| offsets.contains(&offset));
                fault.map_or(Vec::new(), |&(_, response)| vec![response, Response::SlvErr])
            }
            Fate::Nowhere => vec![Response::DecErr],
            Fate::Registers | Fate::Cached => unreachable!("no burst is aimed there"),
        }
    }
}
