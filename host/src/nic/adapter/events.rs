//! Turns the NIC's events into the managers'.

use std::collections::BTreeMap;

use scivia_spec::registers::datagram_to;

use crate::{
    Device, Driver, Error, Fate,
    agent::adapter::{Event, Outcome, Source},
    nic::{self, rotation},
};

/// Events that are read at a time.
const BATCH: usize = 64;

/// The datagrams that have not ended.
#[derive(Debug, Default)]
pub(super) struct Datagrams {
    /// The node of each, by its cookie.
    open: BTreeMap<u16, u16>,
    latest: u16,
}

impl Datagrams {
    /// Cookies rotate, so that a late outcome is not taken for another datagram's.
    pub fn begin(&mut self, node: u16) -> Result<u16, Error> {
        let mut cookies = rotation::after(self.latest, datagram_to::COOKIE.max() as u16);
        self.latest = cookies
            .find(|cookie| !self.open.contains_key(cookie))
            .ok_or(Error::Exhausted("datagrams"))?;
        self.open.insert(self.latest, node);
        Ok(self.latest)
    }

    /// Takes events until there are none, since only then will the next raise an interrupt.
    pub fn take_events(
        &mut self,
        driver: &mut Driver,
        device: &mut impl Device,
    ) -> Result<Vec<Event>, Error> {
        let mut events = Vec::new();
        loop {
            let batch = driver.take_events(device, BATCH)?;
            let is_last = batch.len() < BATCH;
            batch.into_iter().for_each(|event| self.translate(event, &mut events));
            if is_last {
                return Ok(events);
            }
        }
    }

    fn translate(&mut self, event: nic::Event, events: &mut Vec<Event>) {
        match event {
            nic::Event::Completed { vi, side } => events.push(Event::Woke(Source::Work(vi, side))),
            nic::Event::Entered { queue } => events.push(Event::Woke(Source::Completions(queue))),
            nic::Event::Overflowed { queue } | nic::Event::RingRefused { queue } => {
                events.push(Event::Overflowed(queue));
            }
            nic::Event::Broke { vi, .. } => events.push(Event::Broke(vi)),
            nic::Event::Datagram { source, bytes } => {
                events.push(Event::Datagram { from: source, bytes })
            }
            nic::Event::DatagramEnded { cookie, fate } => {
                let outcome = match fate {
                    Fate::Delivered => Outcome::Delivered,
                    Fate::NoRoom => Outcome::Busy,
                    Fate::Unreachable => Outcome::Unreachable,
                };
                events.extend(self.open.remove(&cookie).map(|to| Event::Sent { to, outcome }));
            }
            // The fabric routes round a dead ring, and no process need know.
            nic::Event::LinksChanged { .. } | nic::Event::ErrandArrived => {}
            nic::Event::Lost => {
                // The outcome of any open datagram may be among the missing.
                let open = std::mem::take(&mut self.open).into_values();
                events.extend(open.map(|to| Event::Sent { to, outcome: Outcome::Unreachable }));
                events.push(Event::Lost);
            }
        }
    }
}
