//! Receives that wait for a message, and messages that wait for a receive. Each list is in order.

use std::collections::VecDeque;
use std::rc::Rc;

use super::messages::{Envelope, Found, Pattern, Receive};
use super::packet::Offer;

#[derive(Debug)]
pub struct Arrival {
    pub source: usize,
    pub number: u32,
    pub envelope: Envelope,
    pub body: Body,
}

#[derive(Debug)]
pub enum Body {
    Eager(Vec<u8>),
    Offered(Offer),
}

impl Arrival {
    pub fn found(&self) -> Found {
        let length = match &self.body {
            Body::Eager(bytes) => bytes.len(),
            Body::Offered(offer) => offer.length,
        };
        Found { source: self.source, tag: self.envelope.tag, length }
    }
}

#[derive(Default)]
pub struct Matcher {
    posted: VecDeque<Rc<Receive>>,
    unexpected: VecDeque<Arrival>,
}

fn take_first<T>(list: &mut VecDeque<T>, is_wanted: impl Fn(&T) -> bool) -> Option<T> {
    list.remove(list.iter().position(is_wanted)?)
}

impl Matcher {
    /// Keeps the message unless a receive wants it.
    pub fn arrive(&mut self, arrival: Arrival) -> Option<(Rc<Receive>, Arrival)> {
        let wants = |it: &Rc<Receive>| it.pattern.matches(arrival.source, arrival.envelope);
        if let Some(receive) = take_first(&mut self.posted, wants) {
            return Some((receive, arrival));
        }
        self.unexpected.push_back(arrival);
        None
    }

    /// Keeps the receive unless a message suits it.
    pub fn post(&mut self, receive: &Rc<Receive>) -> Option<Arrival> {
        let suits = |it: &Arrival| receive.pattern.matches(it.source, it.envelope);
        let arrival = take_first(&mut self.unexpected, suits);
        self.posted.extend(arrival.is_none().then(|| receive.clone()));
        arrival
    }

    pub fn probe(&self, pattern: Pattern) -> Option<Found> {
        self.unexpected
            .iter()
            .find(|it| pattern.matches(it.source, it.envelope))
            .map(Arrival::found)
    }

    pub fn patterns(&self) -> impl Iterator<Item = Pattern> {
        self.posted.iter().map(|receive| receive.pattern)
    }

    pub fn unexpected(&self) -> impl Iterator<Item = Found> {
        self.unexpected.iter().map(Arrival::found)
    }

    /// False if it has been matched.
    pub fn withdraw(&mut self, receive: &Rc<Receive>) -> bool {
        take_first(&mut self.posted, |it| Rc::ptr_eq(it, receive)).is_some()
    }

    /// Likewise for a message.
    pub fn recall(&mut self, source: usize, number: u32) -> bool {
        take_first(&mut self.unexpected, |it| (it.source, it.number) == (source, number)).is_some()
    }

    /// Takes a receive that only this peer could satisfy.
    pub fn orphan_of(&mut self, source: usize) -> Option<Rc<Receive>> {
        take_first(&mut self.posted, |it| it.pattern.source == Some(source))
    }
}
