//! The node's links, and its routing tables.

use scivia_spec::registers::{self as reg, routing_control, routing_rules, routing_status};
use scivia_spec::routing::{MAX_LINKS, Route};

use super::node;
use crate::{Device, Driver, Error};

/// What a node says of its links and its tables. Each set of links has a bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct RoutingStatus {
    /// The links whose whole ring works.
    pub up: u8,
    /// Those of them that are not held down.
    pub usable: u8,
    /// A driver or a manager has replaced the presets.
    pub installed: bool,
    /// The tables are a manager's.
    pub guarded: bool,
    /// The node forwards nothing, as in the middle of a manager's installation.
    pub frozen: bool,
    /// The presets go round a dead ring.
    pub local_rules: bool,
}

/// These calls refuse a plain ring, whose nodes have no tables.
impl Driver {
    pub fn routing_status(&self, device: &mut impl Device) -> Result<RoutingStatus, Error> {
        links(device)?;
        let word = node::read(device, reg::ROUTING_STATUS)?;
        Ok(RoutingStatus {
            up: routing_status::UP.get(word) as u8,
            usable: routing_status::USABLE.get(word) as u8,
            installed: routing_status::INSTALLED.is_set(word),
            guarded: routing_status::GUARDED.is_set(word),
            frozen: routing_status::FROZEN.is_set(word),
            local_rules: routing_status::LOCAL_RULES.is_set(word),
        })
    }

    /// Reads the tables: a route for each destination, in order.
    pub fn routes(&self, device: &mut impl Device) -> Result<Vec<Route>, Error> {
        links(device)?;
        self.wait_for_sweep(device)?;
        node::write(device, reg::ROUTE_SELECT, 0);
        let read = |destination| {
            let route = Route::decode(node::read(device, reg::ROUTE)? as u32);
            if route.destination == destination { Ok(route) } else { Err(Error::Forbidden(RIVAL)) }
        };
        (0..self.node.nodes as u16).map(read).collect()
    }

    /// Replaces these destinations' routes, and keeps the others as they are now. The node then
    /// reroutes nothing until [`restore_routes`](Self::restore_routes).
    ///
    /// The caller answers for the cluster's tables as a whole: a packet that travels more rings
    /// than the design allows for can outlive the transport's defence against duplicates.
    pub fn install_routes(&self, device: &mut impl Device, routes: &[Route]) -> Result<(), Error> {
        let (last_node, last_link) = (self.node.nodes as u64 - 1, links(device)? - 1);
        for route in routes {
            Error::unless_within("a route's destination", route.destination.into(), 0, last_node)?;
            Error::unless_within("a route's link", route.output.unwrap_or(0).into(), 0, last_link)?;
            let highest = route.taken.checked_ilog2().unwrap_or(0);
            Error::unless_within("a link that takes a route", highest.into(), 0, last_link)?;
        }
        claimed(device, |device| {
            node::write(device, reg::ROUTING_CONTROL, routing_control::INSTALLED.mask());
            routes.iter().for_each(|route| device.write_register(reg::ROUTE, route.encode()));
        })
    }

    /// Hands a driver's tables back to the hardware. It refuses a manager's, since the other nodes
    /// would keep theirs.
    pub fn restore_routes(&self, device: &mut impl Device) -> Result<(), Error> {
        if self.routing_status(device)?.guarded {
            return Err(Error::Forbidden(MANAGED));
        }
        claimed(device, |device| node::write(device, reg::ROUTING_CONTROL, 0))?;
        self.wait_for_sweep(device)
    }

    /// Says whether a torus's presets go round a dead ring, as they do after reset.
    pub fn set_local_rules(&self, device: &mut impl Device, on: bool) -> Result<(), Error> {
        links(device)?;
        node::write(device, reg::ROUTING_RULES, routing_rules::LOCAL.put(on.into()));
        self.wait_for_sweep(device)
    }

    fn wait_for_sweep(&self, device: &mut impl Device) -> Result<(), Error> {
        node::wait(device, "the node to work out its tables", self.node.patience(), |device| {
            let status = node::read(device, reg::ROUTING_STATUS)?;
            Ok((!routing_status::SWEEPING.is_set(status)).then_some(()))
        })
    }
}

const MANAGED: &str = "a manager installed these tables, and it alone can hand them back";
const RIVAL: &str = "a manager or another driver used the routing tables meanwhile; try again";

/// How many links the tables serve.
fn links(device: &mut impl Device) -> Result<u64, Error> {
    let word = node::read(device, reg::ROUTING_LINKS)?;
    match reg::routing_links::COUNT.get(word) {
        0 => Err(Error::Forbidden("a node of a plain ring has no routing tables")),
        count if count <= MAX_LINKS as u64 => Ok(count),
        _ => Err(Error::Nonsense { register: "ROUTING_LINKS", value: word as u32 }),
    }
}

/// Makes `writes` under a new epoch, unless a manager is half-way through its own.
fn claimed<D: Device>(device: &mut D, writes: impl FnOnce(&mut D)) -> Result<(), Error> {
    let old = node::read(device, reg::ROUTING_EPOCH)?;
    if routing_status::FROZEN.is_set(node::read(device, reg::ROUTING_STATUS)?) {
        return Err(Error::Forbidden(RIVAL));
    }
    let new = u64::from((old as u32).wrapping_add(1));
    node::write(device, reg::ROUTING_KEY, old);
    node::write(device, reg::ROUTING_EPOCH, new);
    writes(device);
    // Another's key, right or wrong, leaves the tables shut or the epoch changed.
    let is_open = !routing_status::LOCKED.is_set(node::read(device, reg::ROUTING_STATUS)?);
    let held = is_open && node::read(device, reg::ROUTING_EPOCH)? == new;
    if held { Ok(()) } else { Err(Error::Forbidden(RIVAL)) }
}
