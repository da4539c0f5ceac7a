//! A node's routing tables, and how long it distrusts a link that has been down.

use crate::registers::route;

/// The most links that the tables serve.
pub const MAX_LINKS: usize = route::TAKEN.width;

/// The shortest hold-down counts ticks of 2^this cycles. Each further level doubles the tick.
pub const HOLD_TICK_BITS: usize = 10;
/// A hold-down ends at this tick. The first may come at once.
pub const HOLD_TICKS: u64 = 4;
pub const HOLD_LEVELS: usize = 8;
/// A link loses a level for each period of 2^this cycles through which it stays usable.
pub const CALM_BITS: usize = 19;

/// The cycles for which a link must stay up before it is used again, at least and at most, when it
/// has come back `level` times.
pub const fn hold_down(level: usize) -> [u64; 2] {
    let level = if level < HOLD_LEVELS { level } else { HOLD_LEVELS - 1 };
    let tick = 1 << (HOLD_TICK_BITS + level);
    [(HOLD_TICKS - 1) * tick, HOLD_TICKS * tick]
}

/// What one node does with the packets for one destination.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Route {
    pub destination: u16,
    /// The link on which it sends them. With none it drops them, unless they are its own.
    pub output: Option<u8>,
    /// A bit for each link that takes them off its ring.
    pub taken: u8,
}

impl Route {
    /// From the numbers of the link that sends, and of those that take.
    ///
    /// # Panics
    /// If a link is beyond [`MAX_LINKS`], or the destination does not fit its field.
    pub fn new(
        destination: usize,
        output: Option<usize>,
        takers: impl IntoIterator<Item = usize>,
    ) -> Self {
        let link = |link: usize| {
            assert!(link < MAX_LINKS, "the tables serve no link {link}");
            link as u8
        };
        Self {
            destination: destination.try_into().expect("an id has 16 bits"),
            output: output.map(link),
            taken: takers.into_iter().fold(0, |taken, taker| taken | 1 << link(taker)),
        }
    }

    /// The word for the `ROUTE` register.
    ///
    /// # Panics
    /// If the destination is above 4,095, or the output above 7.
    pub fn encode(self) -> u32 {
        let output =
            self.output.map_or(0, |link| route::ROUTED.mask() | route::LINK.put(link.into()));
        let destination = route::DESTINATION.put(self.destination.into());
        (destination | output | route::TAKEN.put(self.taken.into())) as u32
    }

    pub fn decode(word: u32) -> Self {
        let word = u64::from(word);
        Self {
            destination: route::DESTINATION.get(word) as u16,
            output: route::ROUTED.is_set(word).then(|| route::LINK.get(word) as u8),
            taken: route::TAKEN.get(word) as u8,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_route_survives_its_register() {
        for (output, word) in [(None, 0x0fff_0081), (Some(0), 0x0fff_0881), (Some(7), 0x0fff_0f81)]
        {
            let route = Route { destination: 4095, output, taken: 0x81 };
            assert_eq!((route.encode(), Route::decode(word)), (word, route));
            assert_eq!(Route::new(4095, output.map(usize::from), [0, 7]), route);
        }
    }
}
