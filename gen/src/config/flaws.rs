//! Where in the file a topology's flaw lies, and how to mend it.

use std::collections::BTreeSet;

use scivia_routes::{Flaw, Ring, Topology};

use crate::yaml::{Diagnostic, Document};

/// Of a long list, only so many are named.
const SHOWN: usize = 8;

/// `kind` is the path of the topology's key, and `rings` are its rings if they have names.
pub(super) fn explain(flaw: &Flaw, kind: &str, rings: &[Ring], document: &Document) -> Diagnostic {
    let ring_path = |ring: usize| format!("{kind}.{}", rings[ring].name);
    let member_path = |ring, position| format!("{}.{position}", ring_path(ring));
    let switch_path = |position| format!("topology.switches.{position}");
    let error = |path: &str, fix: &str| document.error(path, flaw, fix);
    let twice = |[first, second]: [String; 2]| {
        document.conflict([&second, &first], flaw, "list each node once")
    };
    let example = "list each ring's nodes, as in `rings: {a: [0, 1, 2], b: [2, 3]}`";
    match *flaw {
        Flaw::Axes => error(kind, "give their lengths, as in `[3, 3]`"),
        Flaw::Size { most, .. } if rings.is_empty() => {
            error(kind, &format!("give lengths whose product is from 2 to {most}"))
        }
        Flaw::Size { most, .. } => {
            error(kind, &format!("several named rings take {most} nodes; for more, use `torus`"))
        }
        Flaw::ShortRing { ring } => error(&ring_path(ring), example),
        Flaw::RepeatedMember { ring, positions, .. } => {
            twice(positions.map(|position| member_path(ring, position)))
        }
        Flaw::Gap { nodes, .. } => {
            let beyond = |(ring, Ring { members, .. }): (usize, &Ring)| {
                Some(member_path(ring, members.iter().position(|&id| id >= nodes)?))
            };
            let path = rings.iter().enumerate().find_map(beyond).unwrap_or(kind.to_owned());
            error(&path, &format!("number the nodes from 0 to {}", nodes - 1))
        }
        Flaw::TooManyLinks { node, ring, position, most } => {
            let more = Topology::MOST_SWITCH_LINKS;
            let fix = if most < more {
                format!("a node with no host can be on {more}: add {node} to `switches`")
            } else {
                "share its rings between two switches".to_owned()
            };
            error(&member_path(ring, position), &fix)
        }
        Flaw::RepeatedSwitch { positions, .. } => twice(positions.map(switch_path)),
        Flaw::IdleSwitch { position, .. } => {
            error(&switch_path(position), "put it on the rings that it joins, or remove it here")
        }
        Flaw::TooFewHosts => error("topology.switches", "list only the nodes without a host"),
        Flaw::Apart { ref parts } => document.error(
            &ring_path(parts[1][0]),
            format_args!("{flaw}: {}", some(parts.iter().map(|part| describe(part, rings)), "; ")),
            "add a node of one part to a ring of another, until all are connected",
        ),
        _ => error(kind, example),
    }
}

fn describe(part: &[usize], rings: &[Ring]) -> String {
    let nodes: BTreeSet<_> = part.iter().flat_map(|&ring| &rings[ring].members).collect();
    let names = some(part.iter().map(|&ring| format!("`{}`", rings[ring].name)), ", ");
    format!("{names} with nodes {}", some(nodes.iter().map(ToString::to_string), ", "))
}

fn some(items: impl ExactSizeIterator<Item = String>, between: &str) -> String {
    let hidden = items.len().saturating_sub(SHOWN);
    let shown = Vec::from_iter(items.take(SHOWN)).join(between);
    if hidden == 0 { shown } else { format!("{shown} and {hidden} more") }
}
