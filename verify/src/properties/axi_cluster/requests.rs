//! Random bursts, and the hosts that make and serve them.

use std::ops::Range;

use proptest::sample::select;
use scivia_sim::axi::{Burst, BurstKind, Pace};

use super::map::PAGE;
use crate::hosts::any_pace;
use crate::prelude::*;

/// In a larger design only so many hosts send.
const MOST_SENDERS: usize = 16;

/// A burst that fits itself to the range that it is given.
#[derive(Clone, Copy, Debug)]
pub(in crate::properties) struct Request {
    pub is_write: bool,
    /// Chooses the range, and the place in it.
    pub range: usize,
    pub place: u64,
    pub kind: BurstKind,
    pub size: u64,
    pub beats: usize,
    pub id: u16,
    /// The share of a write's strobes that are low.
    pub holes_percent: u32,
}

/// What all hosts do, and how.
#[derive(Clone, Debug)]
pub(super) struct Load {
    /// Those of each sender, in the order of the hosts.
    pub requests: Vec<Vec<Request>>,
    /// How many each keeps open.
    pub depth: usize,
    pub manager: Pace,
    pub ram: Pace,
}

impl Request {
    /// From the start of a range, in whole words.
    pub fn plain(is_write: bool, range: usize, beats: usize) -> Self {
        let kind = BurstKind::Incr;
        Self { is_write, range, place: 0, kind, size: 8, beats, id: 0, holes_percent: 0 }
    }

    /// `range` starts and ends on multiples of 128, the span of the longest wrapping burst.
    pub fn burst(&self, range: &Range<u64>) -> Burst {
        let Self { kind, size, beats, .. } = *self;
        let address = range.start + self.place % (range.end - range.start);
        let aligned = address - address % size;
        let (address, beats) = match kind {
            BurstKind::Incr => (address, beats.min(((range.end - aligned) / size) as usize)),
            BurstKind::Fixed => (address, beats.min(16)),
            BurstKind::Wrap => (aligned, 2 << (beats % 4)),
        };
        let mut burst = Burst::new(kind, address, size, beats);
        burst.id = self.id;
        burst
    }
}

pub(in crate::properties) fn any_request() -> impl Strategy<Value = Request> {
    let shape = (
        select(&[BurstKind::Incr, BurstKind::Incr, BurstKind::Wrap, BurstKind::Fixed]),
        select(&[8, 8, 8, 4, 2, 1]),
        prop_oneof![2 => Just(1), 6 => 1..=16usize, 2 => 17..=80usize, 1 => 81..=256usize],
    );
    // Near the ends of a page bursts meet each other, and the edges of exports.
    let place =
        prop_oneof![0..512u64, 0..PAGE, (0..PAGE / 64).prop_map(|n| 64 * n), PAGE - 300..PAGE];
    let id = prop_oneof![0..3u16, any::<u16>()];
    (any::<bool>(), 0..4096usize, place, shape, id, select(&[0, 0, 0, 3, 50, 90, 100])).prop_map(
        |(is_write, range, place, (kind, size, beats), id, holes_percent)| Request {
            is_write,
            range,
            place,
            kind,
            size,
            beats,
            id,
            holes_percent,
        },
    )
}

/// Up to `most` bursts from each host.
pub(super) fn any_load(design: &Design, most: usize) -> impl Strategy<Value = Load> + use<> {
    let requests = vec(vec(any_request(), 0..most), hosts(design).len().min(MOST_SENDERS));
    (requests, select(&[32, 32, 4, 1]), any_pace(60), any_pace(60))
        .prop_map(|(requests, depth, manager, ram)| Load { requests, depth, manager, ram })
}
