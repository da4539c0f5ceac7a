//! The keys that say which nodes share which rings.

use std::{collections::BTreeMap, fmt};

use schemars::JsonSchema;
use scivia_routes::{Flaw, Ring, Topology};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Name, flaws};
use crate::{
    units::Count,
    yaml::{Diagnostic, Document},
};

type Nodes = Count<2, { Topology::MOST_NODES }>;
type Axes = Vec<Count<1, { Topology::MOST_NODES }>>;
type Ids = Vec<Count<0, { Topology::MOST_NODES - 1 }>>;

/// How the nodes are cabled: exactly one of `ring`, `torus` and `rings`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend(
    "minProperties" = 1,
    "oneOf" = [{"required": ["ring"]}, {"required": ["torus"]}, {"required": ["rings"]}],
    "dependencies" = {"switches": ["rings"]},
))]
pub(crate) struct Cabling {
    /// This many nodes on one ring, `x0`, in the order of their ids.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Nodes")]
    ring: Option<Nodes>,
    /// The lengths of the x, y and z axes.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Axes", length(min = 1, max = 3))]
    torus: Option<Axes>,
    /// Rings by name, each with its node ids in the order of flow. A node on several forwards.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "BTreeMap<Name, Ids>", extend("minProperties" = 1))]
    rings: Option<NamedRings>,
    /// The nodes of `rings` that have no host. They may be on eight rings, and others on three.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Ids")]
    switches: Option<Ids>,
}

impl Cabling {
    /// Whether setting the key `new` leaves the key `old` in place.
    pub(super) fn allows_together(new: &str, old: &str) -> bool {
        match new {
            "ring" | "torus" => !matches!(old, "ring" | "torus" | "rings" | "switches"),
            "rings" => !matches!(old, "ring" | "torus"),
            _ => true,
        }
    }

    pub(super) fn check(&self, document: &Document) -> Result<Topology, Diagnostic> {
        let kinds = ["topology.ring", "topology.torus", "topology.rings"];
        let mut given = kinds.into_iter().filter(|kind| document.has(kind));
        match (given.next(), given.next()) {
            (None, _) if self.switches.is_some() => {
                Err(document.error("topology", "there is no ring", "add `rings` under it"))
            }
            (None, _) => Err(document.error("topology", "it is empty", "add `ring: 4` under it")),
            (Some(first), Some(second)) => Err(document.conflict(
                [second, first],
                "a cluster has only one kind of topology",
                "remove one of the two",
            )),
            (Some(kind), _) if self.switches.is_some() && self.rings.is_none() => {
                let fix = "remove `switches`, or list the rings under `rings`";
                Err(document.conflict(
                    ["topology.switches", kind],
                    "switches need named rings",
                    fix,
                ))
            }
            (Some(kind), _) => {
                self.build().map_err(|flaw| flaws::explain(&flaw, kind, &self.named(), document))
            }
        }
    }

    fn build(&self) -> Result<Topology, Flaw> {
        match (self.ring, &self.torus) {
            (Some(Count(nodes)), _) => Topology::torus(&[nodes]),
            (_, Some(axes)) => Topology::torus(&numbers(axes)),
            _ => Topology::named(self.named(), &numbers(self.switches.as_deref().unwrap_or(&[]))),
        }
    }

    fn named(&self) -> Vec<Ring> {
        let rings = self.rings.iter().flat_map(|rings| &rings.0);
        rings.map(|(name, members)| Ring::new(&name.0, numbers(members))).collect()
    }

    /// The keys as lines of YAML, each with a comment or none.
    pub(super) fn lines(&self) -> Vec<(String, &'static str)> {
        let mut lines = Vec::new();
        if let Some(Count(nodes)) = self.ring {
            lines.push((
                format!("ring: {nodes}"),
                "or torus: [3, 3], or rings: {a: [0, 1, 2], ...}",
            ));
        }
        if let Some(axes) = &self.torus {
            lines.push((format!("torus: {:?}", numbers(axes)), "a node's id is x + X*y + X*Y*z"));
        }
        if self.rings.is_some() {
            lines.push(("rings:".to_owned(), "node ids in the order of flow"));
            let line =
                |ring: Ring| (format!("  {}: {:?}", Name(ring.name).yaml(), ring.members), "");
            lines.extend(self.named().into_iter().map(line));
        }
        if let Some(switches) = &self.switches {
            lines.push((format!("switches: {:?}", numbers(switches)), "nodes without a host"));
        }
        lines
    }
}

fn numbers<const LEAST: usize, const MOST: usize>(counts: &[Count<LEAST, MOST>]) -> Vec<usize> {
    counts.iter().map(|count| count.0).collect()
}

/// A map that keeps the order of its keys, which numbers each node's links.
#[derive(Clone, Debug, Default, PartialEq)]
struct NamedRings(Vec<(Name, Ids)>);

impl Serialize for NamedRings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, members)| (name, members)))
    }
}

impl<'de> Deserialize<'de> for NamedRings {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> de::Visitor<'de> for NamedRings {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("rings by name")
    }

    fn visit_map<A: de::MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(ring) = map.next_entry()? {
            self.0.push(ring);
        }
        Ok(self)
    }
}
