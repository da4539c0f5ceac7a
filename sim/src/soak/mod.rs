//! The soak: one long run of every kind of message, under every kind of fault. docs/soak.md
//! describes it.
//!
//! Nothing but its end depends on its length, so a shorter soak with the same seed repeats the
//! start of a longer one, cycle for cycle.

mod faults;
mod layout;
mod mix;
mod report;
mod senders;

use scivia_gen::Design;

pub use crate::watcher::Wraps;
pub use faults::{FaultCounts, SHORT_TIMEOUT};
pub use report::{Damage, SoakReport};

use crate::traffic::{Run, Traffic};
use crate::watcher::Judge;
use crate::{Cluster, Error, Event, Progress, Rtl, Setup};
use layout::Layout;
use senders::Senders;

/// Of every data and flag bit of every cable.
pub const BIT_ERROR_RATE: f64 = 1e-5;
/// Cycles between the hosts' looks for broken connections.
const PERIOD: u64 = 64;

/// Refuses a design in which no message has a place to go. It needs no model, so it is quick.
pub fn check(design: &Design) -> Result<(), Error> {
    Layout::new(design, 0).map(drop)
}

/// Sends so many messages, or stops at the first problem. Calls `progress` every few hundred cycles.
pub fn run(
    design: &Design,
    rtl: &Rtl,
    setup: Setup,
    messages: u64,
    progress: &mut dyn FnMut(Progress),
) -> Result<SoakReport, Error> {
    let (layout, judge) = (Layout::new(design, setup.seed)?, Judge::new(rtl, setup.seed)?);
    let cluster = &mut Cluster::new(design, rtl, setup)?;
    cluster.watch_cables(judge);
    let mut traffic = Traffic::forgetful(cluster);
    let senders = Senders::new(&layout, messages, &mut traffic, cluster);
    let mut summary = None;
    let noise = [(0, Event::BitErrors(BIT_ERROR_RATE))];
    let report =
        Run::new(traffic, senders, messages, progress).judge(cluster, &noise, |run, cluster| {
            let driven = drive(run, cluster);
            summary = Some(run.program.summary());
            driven
        })?;
    let watcher = cluster.take_watcher().expect("the cables were watched");
    Ok(SoakReport::new(design, report, summary.unwrap_or_default(), &watcher, layout.notes))
}

fn drive(run: &mut Run<Senders>, cluster: &mut Cluster) -> Result<(), Error> {
    while !run.program.is_finished() || cluster.future().next().is_some() {
        run.traffic.forget_events(cluster);
        match run.program.broken_flow(&run.traffic, cluster) {
            Some(flow) => {
                run.program.reconnections += 1;
                run.repair(cluster, flow)?;
                run.traffic.persist(flow);
            }
            None => (0..PERIOD).try_for_each(|_| run.tick(cluster))?,
        }
    }
    Ok(())
}
