//! Communicators: who is in one, and what its messages are known by.

mod group;
mod process;
mod topology;

use std::rc::Rc;

use crate::device::Envelope;
pub use group::{Group, Likeness};
pub use process::{Context, Process};
pub use topology::{Axis, Graph, Grid, Topology, balance};

/// A group, and the context that each member has chosen for one communicator.
#[derive(Clone)]
pub struct Team {
    pub group: Rc<Group>,
    contexts: Vec<u32>,
}

impl Team {
    /// From each member's rank in the world, and its context.
    pub fn new(members: impl IntoIterator<Item = (usize, u32)>) -> Self {
        let (members, contexts) = members.into_iter().unzip();
        Self { group: Group::new(members).into(), contexts }
    }

    /// The process and the envelope of a message to a member.
    pub fn address(&self, rank: usize, lane: Lane, tag: i32) -> (usize, Envelope) {
        (self.group.members()[rank], Envelope { context: self.contexts[rank] + lane as u32, tag })
    }
}

/// Keeps a program's messages apart from those of its collectives.
#[derive(Clone, Copy)]
pub enum Lane {
    Program,
    Collective,
}

pub struct Communicator {
    pub context: Context,
    pub rank: usize,
    pub local: Team,
    /// Only in an intercommunicator.
    pub remote: Option<Team>,
    pub topology: Option<Topology>,
}

impl Communicator {
    /// # Panics
    /// Unless this process is in the local team.
    pub fn new(context: Context, local: Team, remote: Option<Team>) -> Self {
        let rank = local.group.rank_of(context.process().rank).expect("it is a member");
        Self { context, rank, local, remote, topology: None }
    }

    /// The world and the process alone. Each process makes them first, so their contexts are known.
    pub fn predefined(process: &Rc<Process>) -> [Self; 2] {
        [0..process.size, process.rank..process.rank + 1].map(|members| {
            let context = Context::new(process).expect("none is taken yet");
            let team = Team::new(members.map(|member| (member, context.id(Lane::Program))));
            Self::new(context, team, None)
        })
    }

    pub fn process(&self) -> &Rc<Process> {
        self.context.process()
    }

    pub fn size(&self) -> usize {
        self.local.group.size()
    }

    /// Those whom a send or a receive names.
    pub fn partners(&self) -> &Team {
        self.remote.as_ref().unwrap_or(&self.local)
    }

    /// Of two that are not the same.
    pub fn compare(&self, other: &Self) -> Likeness {
        let remote = match (&self.remote, &other.remote) {
            (None, None) => Likeness::Congruent,
            (Some(ours), Some(theirs)) => ours.group.compare(&theirs.group),
            _ => Likeness::Unequal,
        };
        self.local.group.compare(&other.local.group).max(remote).max(Likeness::Congruent)
    }
}
