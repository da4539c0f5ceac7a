//! `scivia routes`.

use std::io::{self, Write};

use scivia_routes::{Tables, Topology, Verdict, check, local, parts, route};
use serde_json::{Map, Value, json};

use crate::cli::{ConfigArgs, Failure, Report};

/// Print the routing tables, and the verdict on deadlock
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    config: ConfigArgs,
    /// Take this ring to be dead; may be repeated
    #[arg(long, value_name = "RING")]
    fail: Vec<String>,
    /// Give the tables that the hardware comes to by itself, in place of the router's
    #[arg(long)]
    local: bool,
}

pub fn run(args: Args, json: bool) -> Result<Report, Failure> {
    let topology = args.config.load()?.topology().clone();
    let failed = args.fail.iter().map(|name| find_ring(&topology, name));
    let mut failed = failed.collect::<Result<Vec<_>, _>>()?;
    failed.sort_unstable();
    failed.dedup();
    let tables = if args.local { local(&topology, &failed) } else { route(&topology, &failed) };
    let (verdict, parts) = (check(&topology, &failed, &tables), parts(&topology, &failed));
    let listing = Listing { topology, failed, tables, verdict, parts };
    let write = if json { Listing::write_json } else { Listing::write_text };
    Ok(Report::streamed(listing.is_ok(), move |output| write(&listing, output)))
}

fn find_ring(topology: &Topology, name: &str) -> Result<usize, Failure> {
    const SHOWN: usize = 24;
    topology.ring_named(name).ok_or_else(|| {
        let names = Vec::from_iter(topology.rings().iter().map(|ring| ring.name.as_str()));
        let names = match names.len() {
            ..=SHOWN => names.join(", "),
            count => format!("{}, ... {}", names[..SHOWN].join(", "), names[count - 1]),
        };
        Failure::bad_input(format_args!("--fail: there is no ring {name:?}; the rings are {names}"))
    })
}

struct Listing {
    topology: Topology,
    failed: Vec<usize>,
    tables: Tables,
    verdict: Verdict,
    parts: Vec<usize>,
}

/// One living link's share of its node's tables.
struct Link<'a> {
    ring: &'a str,
    sends: Vec<usize>,
    takes: Vec<usize>,
}

impl Listing {
    fn is_ok(&self) -> bool {
        self.verdict.cycle.is_empty() && self.verdict.lost == 0
    }

    fn name(&self, ring: usize) -> &str {
        &self.topology.rings()[ring].name
    }

    fn links(&self, node: usize) -> Vec<Link<'_>> {
        let reachable = || (0..self.parts.len()).filter(|&to| self.parts[to] == self.parts[node]);
        let links = self.topology.links(node).iter().enumerate();
        let living = links.filter(|(_, ring)| self.failed.binary_search(ring).is_err());
        Vec::from_iter(living.map(|(link, &ring)| Link {
            ring: self.name(ring),
            sends: reachable().filter(|&to| self.tables.out(node, to) == Some(link)).collect(),
            takes: reachable().filter(|&to| self.tables.takes(node, link, to)).collect(),
        }))
    }

    fn write_text(&self, output: &mut dyn Write) -> io::Result<()> {
        let width = self.topology.rings().iter().map(|ring| ring.name.len()).max().unwrap_or(0);
        for node in 0..self.topology.nodes() {
            let kind = if self.topology.is_switch(node) { "switch" } else { "node" };
            let links = self.links(node);
            writeln!(output, "{kind} {node}{}", if links.is_empty() { ": cut off" } else { "" })?;
            for Link { ring, sends, takes } in links {
                writeln!(output, "  {ring:width$}  out   {}", runs(&sends))?;
                writeln!(output, "  {:width$}  take  {}", "", runs(&takes))?;
            }
        }
        writeln!(output, "\n{}", self.verdict.describe(&self.topology))
    }

    /// A node a line, so that no more than one is ever in memory.
    fn write_json(&self, output: &mut dyn Write) -> io::Result<()> {
        writeln!(output, "{{")?;
        for (key, value) in self.verdict_fields() {
            writeln!(output, "  \"{key}\": {value},")?;
        }
        write!(output, "  \"nodes\": [")?;
        for node in 0..self.topology.nodes() {
            let separator = if node == 0 { "" } else { "," };
            write!(output, "{separator}\n    {}", self.node_json(node))?;
        }
        writeln!(output, "\n  ]\n}}")
    }

    fn verdict_fields(&self) -> [(&'static str, Value); 9] {
        let Verdict { delivered, lost, cut_off, too_long, longest, .. } = self.verdict;
        let rings = self.topology.rings().iter().enumerate();
        let living = rings.filter(|(ring, _)| self.failed.binary_search(ring).is_err());
        let cycle = self.verdict.cycle.iter().map(|queue| {
            let side = if queue.is_output { "output" } else { "input" };
            json!({ "node": queue.node, "ring": self.name(queue.ring), "queue": side })
        });
        let pairs = json!({
            "delivered": delivered, "lost": lost, "cut_off": cut_off, "too_long": too_long,
        });
        [
            ("ok", self.is_ok().into()),
            ("deadlock_free", self.verdict.cycle.is_empty().into()),
            ("cycle", cycle.collect()),
            ("pairs", pairs),
            ("first_lost", json!(self.verdict.first_lost)),
            ("longest_route", longest.into()),
            ("most_rings", self.topology.most_rings().into()),
            ("failed", self.failed.iter().map(|&ring| self.name(ring)).collect()),
            ("rings", living.map(|(_, ring)| (&ring.name, json!(ring.members))).collect()),
        ]
    }

    fn node_json(&self, node: usize) -> Value {
        let links = self.links(node);
        let sends = links.iter().flat_map(|link| link.sends.iter().map(|&to| (to, link.ring)));
        let mut sends = Vec::from_iter(sends);
        sends.sort();
        let out: Map<_, _> =
            sends.iter().map(|&(to, ring)| (to.to_string(), ring.into())).collect();
        let take: Value = links.into_iter().map(|link| (link.ring, link.takes)).collect();
        Value::from_iter([("id", node.into()), ("out", out.into()), ("take", take)])
    }
}

/// Ascending ids, as in `0, 2-5`.
fn runs(ids: &[usize]) -> String {
    let runs = ids.chunk_by(|low, high| low + 1 == *high).map(|run| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        _ => Vec::from_iter(run.iter().map(usize::to_string)).join(", "),
    });
    if ids.is_empty() { "none".to_owned() } else { Vec::from_iter(runs).join(", ") }
}
