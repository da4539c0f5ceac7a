//! The packets that a link, or a fabric, gives its host.

use scivia_spec::crc::{self, Check};
use scivia_spec::packet::Packet;

use super::Checked;
use crate::prelude::*;

/// The words of the request and of the response that are on their way.
#[derive(Default)]
pub struct Arrivals([Vec<u64>; 2]);

impl Arrivals {
    /// Those that this cycle ends. Fails on anything but a good packet for `id`, in the right queue.
    pub fn take(&mut self, id: u16, queues: &[Receiver<2>; 2]) -> Checked<Vec<Packet>> {
        let mut packets = Vec::new();
        for (kind, words) in self.0.iter_mut().enumerate() {
            let Some([data, last]) = queues[kind].take() else { continue };
            words.push(data);
            if last == 0 {
                continue;
            }
            let packet = Packet::decode(words).filter(|packet| {
                let belongs = packet.target == id && usize::from(packet.is_response()) == kind;
                belongs && crc::check(words) == Check::Good
            });
            let packet = packet.ok_or_else(|| format!("node {id} gave {words:x?}"))?;
            packets.push(Packet { phase: 0, old: false, ..packet });
            words.clear();
        }
        Ok(packets)
    }
}
