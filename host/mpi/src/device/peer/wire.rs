//! The way to a peer: a VI, or for the process itself a queue that needs no credits.

use std::collections::VecDeque;
use std::ops::Range;

use super::Rider;
use crate::datatype::Buffer;
use crate::device::connection::Connection;
use crate::device::packet::Packet;
use crate::device::port::Refused;

pub enum Wire {
    Card(Box<Connection<Rider>>),
    /// It carries no RDMA, and so no rider.
    Loop(VecDeque<(Packet, Vec<u8>)>),
}

impl Wire {
    pub fn connection(&mut self) -> Option<&mut Connection<Rider>> {
        match self {
            Self::Card(connection) => Some(connection),
            Self::Loop(_) => None,
        }
    }

    pub fn send(
        &mut self,
        packet: Packet,
        data: Option<(&Buffer, Range<usize>)>,
        rider: Option<Rider>,
    ) -> Refused {
        match self {
            Self::Card(connection) => connection.send(packet, data, rider),
            Self::Loop(queue) => {
                let mut bytes = Vec::new();
                if let Some((buffer, part)) = data {
                    bytes.resize(part.len(), 0);
                    buffer.read(part.start, &mut bytes);
                }
                queue.push_back((packet, bytes));
                Ok(())
            }
        }
    }

    /// The oldest packet that the process has sent to itself.
    pub fn looped(&mut self) -> Option<(Packet, Vec<u8>)> {
        match self {
            Self::Card(_) => None,
            Self::Loop(queue) => queue.pop_front(),
        }
    }
}
