//! What each packet from a peer does.

use std::mem;
use std::rc::Rc;

use scivia_spec::descriptor::Operation;

use super::{Common, Filling, Job, Party, Peer};
use crate::device::matching::{Arrival, Body};
use crate::device::messages::{Ending, Envelope, Receive};
use crate::device::packet::Packet;
use crate::device::settings::Protocol;

impl Peer {
    pub(super) fn take(&mut self, packet: Packet, mut data: Vec<u8>, common: &mut Common) {
        match packet {
            Packet::Credit => {}
            Packet::Part => self.assembling.append(&mut data),
            Packet::Eager(envelope) => {
                self.assembling.append(&mut data);
                let bytes = mem::take(&mut self.assembling);
                self.arrive(envelope, Body::Eager(bytes), common);
            }
            Packet::Offer(envelope, offer) => self.arrive(envelope, Body::Offered(offer), common),
            Packet::Accept(number, length, to) => self.deliver(number, length, to, common),
            Packet::Data(number) => {
                let Filling { receive, found, done, .. } =
                    self.filling.get_mut(&number).expect("it was accepted");
                receive.into.write(*done, &data);
                *done += data.len();
                if *done == found.length.min(receive.into.len()) {
                    self.filled(number);
                }
            }
            Packet::Written(number) => self.filled(number),
            Packet::Fetched(number) => {
                common.statistics.rget += 1;
                let (send, _) = self.offered.remove(&number).expect("it was offered");
                send.outcome.set(Ending::Sent);
            }
            Packet::Recall(number) => {
                let is_unmatched = common.matcher.recall(self.rank, number);
                self.tell(if is_unmatched {
                    Packet::Returned(number)
                } else {
                    Packet::Kept(number)
                });
            }
            Packet::Returned(number) | Packet::Kept(number) => {
                let send = self.recalled.remove(&number).expect("it was recalled");
                send.is_recalled.set(false);
                if packet == Packet::Returned(number) {
                    self.offered.remove(&number);
                    send.outcome.set(Ending::Cancelled);
                }
            }
        }
    }

    fn arrive(&mut self, envelope: Envelope, body: Body, common: &mut Common) {
        let arrival = Arrival { source: self.rank, number: self.to_come, envelope, body };
        self.to_come = self.to_come.wrapping_add(1);
        match common.matcher.arrive(arrival) {
            Some((receive, arrival)) => self.accept(receive, arrival, common),
            None => common.statistics.unexpected += 1,
        }
    }

    /// Takes as much of a message as the receive has room for.
    pub fn accept(&mut self, receive: Rc<Receive>, arrival: Arrival, common: &mut Common) {
        let (found, number) = (arrival.found(), arrival.number);
        let length = found.length.min(receive.into.len());
        let offer = match arrival.body {
            Body::Offered(offer) => offer,
            Body::Eager(bytes) => {
                receive.into.write(0, &bytes[..length]);
                return receive.outcome.set(Ending::Received(found));
            }
        };
        let wants_rdma = offer.protocol != Protocol::R3;
        match wants_rdma.then(|| common.pin(&receive.into, length, true)).flatten() {
            Some(pin) if offer.protocol == Protocol::Rget => {
                let party = Party::Receiver(receive, found);
                self.jobs.push_back(Job::Rdma(Operation::RdmaRead, pin, offer.place, 0..length));
                self.jobs.push_back(Job::Tell(Packet::Fetched(number), Some(party)));
            }
            pin => {
                self.tell(Packet::Accept(number, length, pin.as_ref().map(|pin| pin.place)));
                self.filling.insert(number, Filling { receive, found, done: 0, _pin: pin });
            }
        }
    }

    fn filled(&mut self, number: u32) {
        let Filling { receive, found, .. } = self.filling.remove(&number).expect("it was accepted");
        receive.outcome.set(Ending::Received(found));
    }
}
