//! Turns orders into the stewards' errands and the routing registers.

use std::time::Duration;

use scivia_spec::registers::{self as reg, routing_control, routing_heartbeat, routing_status};

use super::orders::{Hop, Letter, Order, Post, State};
use crate::nic::steward::{self, Errand};
use crate::{Device, Error};

pub(super) struct Errands<'a, D>(pub &'a mut D);

impl<D: Device> Post for Errands<'_, D> {
    fn send(&mut self, tag: u16, letter: &Letter) -> Result<(), Error> {
        steward::send(self.0, &errand(tag, letter))
    }

    fn receive(&mut self) -> Result<Option<(u16, State)>, Error> {
        while let Some(answer) = steward::receive(self.0)? {
            let state = match answer.values[..] {
                [status, epoch] => state(status.into(), epoch),
                [epoch] => State { epoch, ..State::default() },
                _ => continue,
            };
            return Ok(Some((answer.tag, state)));
        }
        Ok(None)
    }

    fn clear(&mut self) {
        steward::clear(self.0);
    }

    fn take_beat(&mut self) -> Result<bool, Error> {
        let word = self.0.read_register(reg::ROUTING_HEARTBEAT).map_err(Error::Device)?;
        let has_beaten = routing_heartbeat::BEAT.is_set(word.into());
        if has_beaten {
            self.0.write_register(reg::ROUTING_HEARTBEAT, 0);
        }
        Ok(has_beaten)
    }

    fn hold_window_stores(&mut self, held: bool) {
        self.0.hold_window_stores(held);
    }

    fn now(&self) -> Duration {
        self.0.now()
    }
}

fn errand(tag: u16, letter: &Letter) -> Errand {
    let travel = |errand: &mut Errand, hops: &[Hop]| {
        hops.iter().for_each(|hop| _ = errand.hop(hop.link, hop.node));
    };
    let mut errand = Errand::new(tag);
    travel(&mut errand, &letter.trip.out);
    let beat = (reg::ROUTING_HEARTBEAT, routing_heartbeat::BEAT.mask() as u32);
    for (offset, value) in writes(&letter.order).into_iter().chain(letter.beats.then_some(beat)) {
        errand.write(offset, value);
    }
    // Without the status most claims and thaws fit a short errand, which takes a third of the time.
    if matches!(letter.order, Order::Poll) {
        errand.read(reg::ROUTING_STATUS);
    }
    errand.read(reg::ROUTING_EPOCH);
    travel(&mut errand, &letter.trip.back);
    errand
}

fn writes(order: &Order) -> Vec<(u64, u32)> {
    use routing_control::{BARRED, FROZEN, GUARDED, INSTALLED};
    let control = |installed: bool, others: u64| {
        let owner = if installed { INSTALLED.mask() | GUARDED.mask() } else { 0 };
        (reg::ROUTING_CONTROL, (owner | others) as u32)
    };
    match *order {
        Order::Poll => Vec::new(),
        Order::Claim { key, epoch, barred, installed } => vec![
            (reg::ROUTING_KEY, key),
            (reg::ROUTING_EPOCH, epoch),
            control(installed, FROZEN.mask() | GUARDED.mask() | BARRED.put(barred.into())),
        ],
        Order::Load { key, ref routes } => {
            let routes = routes.iter().map(|route| (reg::ROUTE, route.encode()));
            [(reg::ROUTING_KEY, key)].into_iter().chain(routes).collect()
        }
        Order::Thaw { key, installed } => vec![(reg::ROUTING_KEY, key), control(installed, 0)],
    }
}

fn state(status: u64, epoch: u32) -> State {
    use routing_status::{BARRED, FROZEN, GUARDED, INSTALLED, LOCAL_RULES, UP, USABLE};
    State {
        epoch,
        up: UP.get(status) as u8,
        usable: USABLE.get(status) as u8,
        barred: BARRED.get(status) as u8,
        frozen: FROZEN.is_set(status),
        installed: INSTALLED.is_set(status),
        guarded: GUARDED.is_set(status),
        local_rules: LOCAL_RULES.is_set(status),
    }
}

#[cfg(test)]
mod tests {
    use scivia_spec::manager::REACH;
    use scivia_spec::routing::Route;
    use scivia_spec::steward::SHORT_DWORDS;

    use super::super::orders::Trip;
    use super::*;

    #[test]
    fn a_full_load_and_a_claim_fit_an_errand_on_every_trip() {
        for rings in 0..=REACH {
            let hops = vec![Hop { link: 7, node: 4095 }; rings];
            let trip = &Trip { out: hops.clone(), back: hops };
            let load = Order::Load { key: 1, routes: vec![Route::default(); trip.room()] };
            for order in [load, Order::Claim { key: 1, epoch: 2, barred: 0, installed: true }] {
                assert!(errand(1, &Letter { trip, order, beats: true }).encode().is_some());
            }
        }
    }

    #[test]
    fn a_claim_two_rings_away_and_a_thaw_three_away_are_short_errands() {
        let claim = Order::Claim { key: 1, epoch: 2, barred: 0, installed: true };
        for (rings, order) in [(2, claim), (3, Order::Thaw { key: 2, installed: true })] {
            let hops = vec![Hop { link: 0, node: 1 }; rings];
            let trip = &Trip { out: hops.clone(), back: hops };
            assert_eq!(errand(1, &Letter { trip, order, beats: true }).dwords(), SHORT_DWORDS);
        }
    }
}
