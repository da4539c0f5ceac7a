//! Latencies in bounded room.

use super::Latency;

/// It is exact until it has seen more than `ROOM` different values. Then it keeps ever fewer of
/// their leading bits, and a bucket stands for the largest value in it.
#[derive(Clone)]
pub(super) struct Histogram<const ROOM: usize> {
    /// Each one's largest value and count, in order.
    buckets: Vec<(u64, u64)>,
    bits: u32,
    least: Option<u64>,
}

impl<const ROOM: usize> Default for Histogram<ROOM> {
    fn default() -> Self {
        // With one bit left there are 65 buckets.
        const { assert!(ROOM > u64::BITS as usize) };
        Self { buckets: Vec::new(), bits: u64::BITS, least: None }
    }
}

impl<const ROOM: usize> Histogram<ROOM> {
    pub fn add(&mut self, value: u64) {
        self.least = Some(self.least.map_or(value, |least| least.min(value)));
        let bits = self.bits;
        match self.buckets.binary_search_by_key(&leading(value, bits), |it| leading(it.0, bits)) {
            Ok(place) => {
                let (largest, count) = self.buckets[place];
                self.buckets[place] = (largest.max(value), count + 1);
            }
            Err(place) => self.buckets.insert(place, (value, 1)),
        }
        while self.buckets.len() > ROOM {
            self.bits -= 1;
            self.buckets.dedup_by(|later, earlier| {
                let is_same = leading(later.0, self.bits) == leading(earlier.0, self.bits);
                if is_same {
                    *earlier = (later.0, earlier.1 + later.1);
                }
                is_same
            });
        }
    }

    /// By nearest rank.
    pub fn percentiles(&self) -> Latency {
        let total: u64 = self.buckets.iter().map(|(_, count)| count).sum();
        let at = |percent: u64| {
            let mut left = (total * percent).div_ceil(100);
            let reaches = |&&(_, count): &&(u64, u64)| {
                left = left.saturating_sub(count);
                left == 0
            };
            self.buckets.iter().find(reaches).map_or(0, |&(value, _)| value)
        };
        Latency { min: self.least.unwrap_or(0), p50: at(50), p99: at(99), max: at(100) }
    }
}

/// Clears all but so many bits, from the highest that is set.
fn leading(value: u64, bits: u32) -> u64 {
    let dropped = (u64::BITS - value.leading_zeros()).saturating_sub(bits);
    value >> dropped << dropped
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of<const ROOM: usize>(values: impl Iterator<Item = u64>) -> Histogram<ROOM> {
        let mut histogram = Histogram::default();
        values.for_each(|value| histogram.add(value));
        histogram
    }

    #[test]
    fn percentiles_go_by_nearest_rank() {
        let exact = Latency { min: 1, p50: 100, p99: 198, max: 200 };
        assert_eq!(of::<200>((1..=200).rev()).percentiles(), exact);
        assert_eq!(of::<200>(0..0).percentiles(), Latency::default());
    }

    #[test]
    fn too_many_values_cost_precision_and_no_room() {
        let histogram = of::<127>((0..100_000).map(|n| 1000 + n * 7919 % 100_000));
        let Latency { min, p50, max, .. } = histogram.percentiles();
        assert!(histogram.buckets.len() <= 127);
        assert_eq!((min, max), (1000, 100_999));
        assert!((50_999..50_999 * 17 / 16).contains(&p50), "{p50}");
    }
}
