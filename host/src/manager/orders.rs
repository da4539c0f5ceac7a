//! What a manager asks of a node, and what it hears back.

use std::time::Duration;

use scivia_spec::manager::routes_in_errand;
use scivia_spec::routing::Route;

use crate::Error;

/// Leaves by a link, for a member of its ring.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Hop {
    pub link: usize,
    pub node: usize,
}

/// The way to a node and back. Both are empty for the manager's own.
#[derive(Clone, Debug, Default)]
pub(super) struct Trip {
    pub out: Vec<Hop>,
    pub back: Vec<Hop>,
}

impl Trip {
    pub fn hops(&self) -> usize {
        self.out.len() + self.back.len()
    }

    /// How many routes fit beside the hops and the other steps of an errand.
    pub fn room(&self) -> usize {
        routes_in_errand(self.hops())
    }
}

/// Each may be carried out more than once. All but a poll count only while the node's epoch is
/// `key`.
#[derive(Clone, Debug)]
pub(super) enum Order {
    Poll,
    /// Starts a new epoch, stops sending and forwarding, and bars exactly these links. The node keeps its
    /// tables for a load, or brings its presets back.
    Claim {
        key: u32,
        epoch: u32,
        barred: u8,
        installed: bool,
    },
    Load {
        key: u32,
        routes: Vec<Route>,
    },
    /// Starts sending and forwarding again.
    Thaw {
        key: u32,
        installed: bool,
    },
}

/// An order on its way.
#[derive(Clone, Debug)]
pub(super) struct Letter<'a> {
    pub trip: &'a Trip,
    pub order: Order,
    /// Tells the node's manager that a lower one leads.
    pub beats: bool,
}

/// A node after an order. Each mask has a bit for each link. Only a poll learns more than the epoch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct State {
    pub epoch: u32,
    pub up: u8,
    /// Up, and not held down.
    pub usable: u8,
    /// Barred by the last claim, or down at some time since.
    pub barred: u8,
    pub frozen: bool,
    pub installed: bool,
    pub guarded: bool,
    pub local_rules: bool,
}

/// All that a manager sees of the world. Time passes in the calls that can fail.
pub(super) trait Post {
    /// The letter or its answer may be lost or late.
    fn send(&mut self, tag: u16, letter: &Letter) -> Result<(), Error>;

    fn receive(&mut self) -> Result<Option<(u16, State)>, Error>;

    /// Drops what an earlier user left behind.
    fn clear(&mut self);

    /// Whether a beat has reached this node since the last call.
    fn take_beat(&mut self) -> Result<bool, Error>;

    /// As [`Device::hold_window_stores`](crate::Device::hold_window_stores).
    fn hold_window_stores(&mut self, held: bool);

    fn now(&self) -> Duration;
}
