//! Managers on a [`Network`], with letters that are late, lost or doubled, and packets that watch
//! for a mix of tables. A cycle lasts a nanosecond.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use corosensei::{Coroutine, CoroutineResult};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_routes::Topology;

use super::super::orders::{Hop, Letter, Order, State};
use super::super::{Manager, Speeds};
use super::desk::Desk;
use super::network::{Author, LONGEST_HOLD, Network};

pub const TIMEOUT: u64 = 125_000;
const HOP_LIFETIME: u64 = 4_000;
pub const READ_CYCLES: u64 = 80;
const PACKET_EVERY: u64 = 150;

pub fn speeds() -> Speeds {
    Speeds::new(1_000_000_000, HOP_LIFETIME, TIMEOUT)
}

#[derive(Clone, Copy, Debug)]
pub enum Fault {
    Cut(usize),
    Mend(usize),
    Kill(usize),
    Reset(usize),
    /// The host stops for this many cycles, wherever its manager is.
    Stall(usize, u64),
}

#[derive(Clone)]
struct Flight {
    tag: u16,
    at: usize,
    /// Last first.
    hops: Vec<Hop>,
    /// The order, and whether it beats, for when this many hops are left.
    order: (usize, Order, bool),
    state: State,
}

enum Happening {
    Wake { node: usize, life: u64 },
    Letter(Flight),
    Packet { at: usize, link: Option<usize>, to: usize, author: Author },
    NewPacket,
}

#[derive(Clone, Copy, Default)]
pub struct Host {
    pub leads: bool,
    pub is_out_of_reach: bool,
    /// Its programs keep storing to a dead peer, so a load waits for a timeout unless they are held.
    pub floods: bool,
    pub holds_stores: bool,
    pub stalled_until: u64,
    life: u64,
}

pub struct Shared {
    pub network: Network,
    pub hosts: Vec<Host>,
    /// The chance that a hop loses a letter, and also that it delays or doubles one.
    pub noise: f64,
    pub installations: u64,
    /// Packets that were forwarded by other tables than those that sent them.
    pub mixed: u64,
    pub random: Xoshiro256PlusPlus,
    agenda: BTreeMap<(u64, u64), Happening>,
    entries: u64,
}

pub struct World {
    pub shared: Rc<RefCell<Shared>>,
    stacks: BTreeMap<usize, Coroutine<(), u64, ()>>,
    /// Changes each new manager.
    spoil: fn(&mut Manager),
}

impl World {
    pub fn new(topology: &Topology, rules: bool, seed: u64, spoil: fn(&mut Manager)) -> Self {
        let mut shared = Shared {
            network: Network::new(topology, rules),
            hosts: vec![Host::default(); topology.nodes()],
            noise: 0.0,
            installations: 0,
            mixed: 0,
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            agenda: BTreeMap::new(),
            entries: 0,
        };
        shared.after(0, Happening::NewPacket);
        let mut world = Self { shared: Rc::new(shared.into()), stacks: BTreeMap::new(), spoil };
        topology.hosts().for_each(|node| world.boot(node));
        world
    }

    fn boot(&mut self, node: usize) {
        let (shared, own) = (&mut *self.shared.borrow_mut(), Rc::clone(&self.shared));
        let Ok(mut manager) = Manager::new(shared.network.topology.clone(), node, speeds()) else {
            return;
        };
        (self.spoil)(&mut manager);
        let stack = Coroutine::new(move |yielder, ()| {
            loop {
                let before = manager.installations();
                let due = manager.step_by(&mut Desk { shared: &own, node, yielder }).unwrap();
                let mut shared = own.borrow_mut();
                shared.hosts[node].leads = manager.is_leader();
                shared.hosts[node].is_out_of_reach = manager.is_out_of_reach();
                shared.installations += manager.installations() - before;
                let wait = (due.as_nanos() as u64).saturating_sub(shared.network.now);
                drop(shared);
                yielder.suspend(wait);
            }
        });
        self.stacks.insert(node, stack);
        shared.after(0, Happening::Wake { node, life: shared.hosts[node].life });
    }

    pub fn inject(&mut self, fault: Fault) {
        let mut shared = self.shared.borrow_mut();
        let Shared { network, hosts, random, .. } = &mut *shared;
        let hold = || random.random_range(0..LONGEST_HOLD);
        match fault {
            Fault::Cut(ring) => network.set_cut(ring, true, hold),
            Fault::Mend(ring) => network.set_cut(ring, false, hold),
            Fault::Stall(node, cycles) => hosts[node].stalled_until = network.now + cycles,
            Fault::Kill(node) | Fault::Reset(node) => {
                hosts[node] = Host { life: hosts[node].life + 1, ..Host::default() };
                network.set_dead(node, true, || 0);
                self.stacks.remove(&node);
                if let Fault::Reset(_) = fault {
                    network.set_dead(node, false, hold);
                    shared.empty_queues(node);
                    drop(shared);
                    self.boot(node);
                }
            }
        }
    }

    pub fn run(&mut self, cycles: u64) {
        let end = self.shared.borrow().network.now + cycles;
        loop {
            let Some(node) = self.shared.borrow_mut().run_until_wake(end) else { return };
            let CoroutineResult::Yield(wait) = self.stacks.get_mut(&node).unwrap().resume(())
            else {
                unreachable!("a manager never ends");
            };
            let shared = &mut *self.shared.borrow_mut();
            shared.after(wait, Happening::Wake { node, life: shared.hosts[node].life });
        }
    }
}

impl Shared {
    pub fn send(&mut self, from: usize, tag: u16, Letter { trip, order, beats }: &Letter) {
        let hops = trip.out.iter().chain(&trip.back).rev().copied().collect();
        let order = (trip.back.len(), order.clone(), *beats);
        let flight = Flight { tag, at: from, hops, order, state: State::default() };
        self.after(READ_CYCLES, Happening::Letter(flight));
    }

    fn after(&mut self, cycles: u64, happening: Happening) {
        self.entries += 1;
        self.agenda.insert((self.network.now + cycles, self.entries), happening);
    }

    fn empty_queues(&mut self, node: usize) {
        self.agenda.retain(|_, happening| match happening {
            Happening::Letter(Flight { at, .. }) | Happening::Packet { at, .. } => *at != node,
            _ => true,
        });
    }

    fn run_until_wake(&mut self, end: u64) -> Option<usize> {
        while let Some(next) = self.agenda.first_entry().filter(|next| next.key().0 <= end) {
            let ((now, _), happening) = next.remove_entry();
            self.network.now = now;
            match happening {
                Happening::Wake { node, life } if life != self.hosts[node].life => {}
                Happening::Wake { node, .. } if self.hosts[node].stalled_until > now => {
                    self.after(self.hosts[node].stalled_until - now, happening);
                }
                Happening::Wake { node, .. } => return Some(node),
                Happening::Letter(flight) => self.carry(flight),
                Happening::Packet { at, link, to, author } => self.forward(at, link, to, author),
                Happening::NewPacket => {
                    let nodes = self.hosts.len();
                    let [at, to] = [(); 2].map(|()| self.random.random_range(0..nodes));
                    self.forward(at, None, to, self.network.entry(at, to).author);
                    self.after(PACKET_EVERY, Happening::NewPacket);
                }
            }
        }
        self.network.now = end;
        None
    }

    fn forward(&mut self, at: usize, link: Option<usize>, to: usize, author: Author) {
        if let Some([next, link]) = self.network.pass_on(at, link, to).filter(|_| at != to) {
            self.mixed += u64::from(self.network.entry(at, to).author != author);
            let delay = self.random.random_range(1..=HOP_LIFETIME);
            self.after(delay, Happening::Packet { at: next, link: Some(link), to, author });
        }
    }

    fn carry(&mut self, mut flight: Flight) {
        let (left, order, beats) = &flight.order;
        if flight.hops.len() == *left {
            self.network.obey(flight.at, order);
            self.network.nodes[flight.at].beat |= beats;
            flight.state = self.network.state(flight.at);
        }
        let Some(Hop { link, node }) = flight.hops.pop() else {
            return self.network.nodes[flight.at].inbox.push_back((flight.tag, flight.state));
        };
        let [is_lost, is_late, is_doubled] = [(); 3].map(|()| self.random.random_bool(self.noise));
        if self.network.is_up(flight.at, link) && !is_lost {
            let usual = if matches!(order, Order::Poll) { 100 } else { 300 };
            let late = self.random.random_range(usual..=HOP_LIFETIME);
            flight.at = node;
            if is_doubled {
                self.after(late, Happening::Letter(flight.clone()));
            }
            self.after(if is_late { late } else { usual }, Happening::Letter(flight));
        }
    }
}
