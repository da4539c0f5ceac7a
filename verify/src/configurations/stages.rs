//! What is asked of a configuration that has been accepted.

use std::collections::BTreeSet;
use std::error::Error;
use std::process::Command;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_gen::Manifest;
use scivia_sim::{Build, Cluster, Rtl, Setup};

use crate::gates::exchange::Exchange;
use crate::prelude::*;

/// Verilator's time grows with every instance, so in a larger design each kind is linted alone.
const MOST_NODES_LINTED_TOGETHER: usize = 4;
/// A design that takes more node-cycles than this to start is built, but not run.
const MOST_NODE_CYCLES: u64 = 5_000_000;
const MOST_HOSTS_TRIED: usize = 5;

/// Gives the last stage that the design has passed.
pub fn check(design: &Design, delivers: bool) -> Result<&'static str, Box<dyn Error>> {
    if Design::parse(&design.to_string())? != *design {
        return Err("it reads back as another design".into());
    }
    let folder = tempfile::tempdir()?;
    design.files()?.write(folder.path())?;
    let Manifest { cluster, nodes, file_list, .. } = Manifest::read(folder.path())?;
    let tops = match nodes.len() {
        ..=MOST_NODES_LINTED_TOGETHER => BTreeSet::from([cluster]),
        _ => nodes.into_iter().map(|node| node.module).collect(),
    };
    for top in tops {
        let mut lint = Command::new("verilator");
        lint.args(["--lint-only", "-Wall", "--top-module", &top, "-F", &file_list]);
        let output = lint.current_dir(&folder).output()?;
        if !output.status.success() {
            let log = String::from_utf8_lossy(&output.stderr);
            return Err(Vec::from_iter(log.lines().take(20)).join("\n").into());
        }
    }
    if !delivers {
        return Ok("linted");
    }
    let rtl = Rtl::open(folder.path())?;
    if design.nodes() as u64 * design.params().transport_timing().silence > MOST_NODE_CYCLES {
        (0..design.nodes())
            .try_for_each(|id| rtl.build(rtl.module_of(id), Build::Quick).map(drop))?;
        return Ok("built");
    }
    deliver(design, &rtl)
}

/// Between each two of a few hosts. Those come first to which a window leads.
fn deliver(design: &Design, rtl: &Rtl) -> Result<&'static str, Box<dyn Error>> {
    let hosts = hosts(design);
    let windows = design.axi().into_iter().flat_map(|config| &config.windows);
    let shown = windows.map(|window| usize::from(window.node)).filter(|node| hosts.contains(node));
    let spread =
        (0..MOST_HOSTS_TRIED).map(|step| hosts[step * (hosts.len() - 1) / (MOST_HOSTS_TRIED - 1)]);
    let mut seen = BTreeSet::new();
    let tried = shown.chain(spread).filter(|&node| seen.insert(node));
    let tried = Vec::from_iter(tried.take(MOST_HOSTS_TRIED));

    let mut cluster =
        Cluster::new(design, rtl, Setup { build: Build::Quick, ..Setup::new(design) })?;
    let mut exchange = Exchange::new(&mut cluster, Xoshiro256PlusPlus::seed_from_u64(1));
    for (index, &first) in tried.iter().enumerate() {
        tried[index + 1..].iter().try_for_each(|&second| exchange.packets([first, second]))?;
    }
    exchange.everything([tried[0], tried[tried.len() - 1]])?;
    // An AXI4 design may export nothing that a window shows.
    Ok(if exchange.has_delivered { "delivered" } else { "started" })
}
