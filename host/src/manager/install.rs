//! Changes the tables of a whole part under traffic, so that no packet meets both old and new.
//!
//! Each pass ends at every member before the next begins. A leader may die or be overtaken at any
//! point: the nodes that it leaves frozen tell the next one to begin again.

use std::time::Duration;

use scivia_routes::{Tables, Topology, route_within};
use scivia_spec::routing::Route;

use super::courier::{Courier, Setback};
use super::orders::{Letter, Order, Post};
use super::remedy::Remedy;
use super::survey::{Member, Survey};

pub(super) struct Installation<'a, P> {
    pub topology: &'a Topology,
    pub home: usize,
    pub survey: &'a Survey,
    pub epoch: u32,
    pub drain: Duration,
    pub courier: &'a mut Courier,
    pub post: &'a mut P,
}

impl<P: Post> Installation<'_, P> {
    pub fn carry_out(mut self, remedy: Remedy) -> Result<(), Setback> {
        let Self { topology, survey, epoch, .. } = self;
        let installed = remedy == Remedy::Tables;
        // Before anything is frozen, since it may take long.
        let tables = installed.then(|| {
            let dead = (0..topology.rings().len()).filter(|ring| !survey.rings.contains(ring));
            route_within(topology, &Vec::from_iter(dead))
        });
        self.post.hold_window_stores(true);
        self.pass(|node, member| {
            let (key, barred) = (member.state.epoch, survey.dead_links(topology, node));
            Order::Claim { key, epoch, barred, installed }
        })?;
        let drained = self.post.now() + self.drain;
        tables.iter().try_for_each(|tables| self.load(tables))?;
        while self.post.now() < drained {
            self.yield_to_lower()?;
        }
        self.pass(|_, _| Order::Thaw { key: epoch, installed })
    }

    /// This also finds a node that was reset before a neighbour's claim lifted the bar between them.
    fn load(&mut self, tables: &Tables) -> Result<(), Setback> {
        let Self { topology, survey, epoch, .. } = *self;
        let nodes = topology.nodes();
        let least_room = survey.members.values().map(|member| member.trip.room()).min();
        let room = least_room.unwrap_or(nodes);
        (0..nodes).step_by(room).try_for_each(|first| {
            self.pass(|node, _| {
                let destinations = first..nodes.min(first + room);
                let routes = destinations.map(|to| entry(topology, tables, node, to)).collect();
                Order::Load { key: epoch, routes }
            })
        })
    }

    /// Gives each member its order, and requires that all are then of this epoch.
    fn pass(&mut self, order: impl Fn(usize, &Member) -> Order) -> Result<(), Setback> {
        self.yield_to_lower()?;
        let letters = self.survey.members.iter().map(|(&node, member)| Letter {
            trip: &member.trip,
            order: order(node, member),
            beats: node > self.home,
        });
        let answers = self.courier.deliver(self.post, &Vec::from_iter(letters))?;
        if answers.iter().all(|state| state.epoch == self.epoch) {
            Ok(())
        } else {
            Err(Setback::Refused)
        }
    }

    fn yield_to_lower(&mut self) -> Result<(), Setback> {
        if self.post.take_beat()? { Err(Setback::Deposed) } else { Ok(()) }
    }
}

fn entry(topology: &Topology, tables: &Tables, node: usize, destination: usize) -> Route {
    let links = 0..topology.links(node).len();
    let takers = links.filter(|&link| tables.takes(node, link, destination));
    Route::new(destination, tables.out(node, destination), takers)
}
