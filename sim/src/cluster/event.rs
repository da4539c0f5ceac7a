//! What can happen to a cluster.

use std::fmt;

use scivia_gen::{Design, PhyKind};

use crate::Error;

/// Choices that an error lists.
const LISTED: usize = 24;

/// A fault or its repair.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// From now on, each data and flag bit of each cable flips with this probability.
    BitErrors(f64),
    /// Breaks the cable that leaves the named ring's first member.
    Cut(String),
    /// Repairs that cable.
    Mend(String),
    /// Takes a node's power away. Its cables float.
    Kill(usize),
    /// Holds a node, live or killed, in reset for 16 cycles. Its host's memory survives.
    Reset(usize),
    /// A node's host accepts nothing from it, and posts nothing.
    Stall(usize),
    /// Ends a stall.
    Resume(usize),
    /// The receiver of the cable that [`Cut`](Self::Cut) would break misses edges of its clock;
    /// or with `stream`, its core loses lock for a moment.
    Slip(String),
}

impl Event {
    /// Refuses an event that makes no sense in this design.
    pub fn check(&self, design: &Design) -> Result<(), Error> {
        let checked = match self {
            Self::BitErrors(rate) if (0.0..=1.0).contains(rate) => Ok(()),
            Self::BitErrors(rate) => Err(format!(
                "a bit error rate of {rate} is no probability; use 0 to 1, such as 1e-5"
            )),
            Self::Slip(_) if design.params().phy == PhyKind::None => {
                Err("this design's cables have no clock to slip; use `link.phy: ddr16`".into())
            }
            Self::Cut(ring) | Self::Mend(ring) | Self::Slip(ring) => {
                find_ring(design, ring).map(drop)
            }
            Self::Kill(node) | Self::Reset(node) => check_node(design.nodes(), *node),
            Self::Stall(node) | Self::Resume(node) => check_host(design, *node),
        };
        checked.map_err(Error::Input)
    }

    /// The reverse of its `Display`.
    pub(crate) fn from_text(text: &str) -> Option<Self> {
        let (kind, subject) = text.split_once(' ')?;
        let on_rings = [Self::Cut, Self::Mend, Self::Slip].map(|kind| kind(subject.into()));
        let on_nodes = [Self::Kill, Self::Reset, Self::Stall, Self::Resume];
        let on_nodes = subject.parse().into_iter().flat_map(|node| on_nodes.map(|kind| kind(node)));
        let mut all =
            on_rings.into_iter().chain(on_nodes).chain(subject.parse().map(Self::BitErrors));
        all.find(|event| event.to_string().starts_with(kind))
    }

    /// The node that it takes down.
    pub(crate) fn victim(&self) -> Option<usize> {
        match *self {
            Self::Kill(node) | Self::Reset(node) | Self::Stall(node) => Some(node),
            _ => None,
        }
    }

    /// Whether it can bring something back.
    pub(crate) fn heals(&self) -> bool {
        matches!(self, Self::Mend(_) | Self::Reset(_) | Self::Resume(_))
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BitErrors(rate) => write!(f, "ber {rate:e}"),
            Self::Cut(ring) => write!(f, "cut {ring}"),
            Self::Mend(ring) => write!(f, "mend {ring}"),
            Self::Slip(ring) => write!(f, "slip {ring}"),
            Self::Kill(node) => write!(f, "kill {node}"),
            Self::Reset(node) => write!(f, "reset {node}"),
            Self::Stall(node) => write!(f, "stall {node}"),
            Self::Resume(node) => write!(f, "resume {node}"),
        }
    }
}

fn check_node(nodes: usize, node: usize) -> Result<(), String> {
    if node < nodes {
        return Ok(());
    }
    Err(format!("there is no node {node}; the nodes are 0 to {}", nodes - 1))
}

/// Refuses a node that is absent or a switch, as `cause; fix`.
pub(crate) fn check_host(design: &Design, node: usize) -> Result<(), String> {
    check_node(design.nodes(), node)?;
    if !design.topology().is_switch(node) {
        return Ok(());
    }
    let hosts = design.topology().hosts().map(|host| host.to_string());
    Err(format!("node {node} is a switch, which has no host; use one of {}", some_of(hosts)))
}

pub(super) fn find_ring(design: &Design, name: &str) -> Result<usize, String> {
    design.topology().ring_named(name).ok_or_else(|| {
        let names = some_of(design.rings().iter().map(|ring| ring.name.clone()));
        format!("there is no ring `{}`; the design has {names}", name.escape_debug())
    })
}

fn some_of(choices: impl Iterator<Item = String>) -> String {
    let mut choices = Vec::from_iter(choices);
    if choices.len() > LISTED {
        choices.splice(LISTED - 1..choices.len() - 1, ["...".into()]);
    }
    choices.join(", ")
}
