//! The rules of the link's streams. Only checks use these blocks.

mod framing;
mod own_packets;
mod steady_packets;

use scivia_spec::packet::MAX_WORDS;

pub(super) use framing::{FramedWords, Framing};
pub(super) use own_packets::OwnPackets;
pub(super) use steady_packets::SteadyPackets;

/// Of the last word of a longest packet.
pub(super) const LAST_INDEX: u64 = MAX_WORDS as u64 - 1;
