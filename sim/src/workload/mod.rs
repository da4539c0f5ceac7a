//! Synthetic traffic: the workloads, and the hosts' program that carries them out.

mod dues;
mod exported;
mod layout;
mod plan;
mod senders;

use scivia_gen::Design;

pub use plan::{Pattern, Workload};

use crate::traffic::{Run, Traffic};
use crate::{Cluster, Error, Event, Progress, Report};
use layout::Layout;
use senders::Senders;

impl Workload {
    /// Refuses a workload that the design cannot run. It needs no model, so it is quick.
    pub fn check(&self, design: &Design) -> Result<(), Error> {
        self.check_outline(design)?;
        // Under `Uniform` another seed may need a little more room, which the run then refuses.
        Layout::new(self, &self.plan(&Vec::from_iter(design.topology().hosts()), 0), design)
            .map(drop)
    }

    /// The part of that which takes no memory, however large the run.
    #[doc(hidden)]
    pub fn check_outline(&self, design: &Design) -> Result<(), Error> {
        self.check_for(design).map_err(Error::Input)
    }

    /// Sets the hosts up, runs the workload with each event at its cycle, and judges it.
    ///
    /// A hang or a misbehaving node is a problem in the report, not an error.
    pub fn run(&self, cluster: &mut Cluster, events: &[(u64, Event)]) -> Result<Report, Error> {
        self.run_with_progress(cluster, events, &mut |_| ())
    }

    /// Like [`run`](Self::run), and calls `progress` every few hundred cycles.
    pub fn run_with_progress(
        &self,
        cluster: &mut Cluster,
        events: &[(u64, Event)],
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Report, Error> {
        self.check_outline(cluster.design())?;
        let hosts = Vec::from_iter(cluster.design().topology().hosts());
        let plan = self.plan(&hosts, cluster.draw_seed());
        let total = plan.values().map(|dues| dues.count).sum();
        let mut traffic = Traffic::new(cluster);
        if !self.keeps_timeline {
            traffic.keep_only_totals();
        }
        let senders = Senders::new(self, plan, &mut traffic, cluster)?;
        Run::new(traffic, senders, total, progress).judge(cluster, events, |run, cluster| {
            cluster.undisturbed(u64::MAX, |cluster| drive(run, cluster))
        })
    }
}

fn drive(run: &mut Run<Senders>, cluster: &mut Cluster) -> Result<(), Error> {
    while !run.program.is_finished() {
        let to_repair = if std::mem::take(&mut run.has_stepped) {
            run.program.ailing().find(|&flow| run.traffic.is_ripe(cluster, flow))
        } else {
            None
        };
        match to_repair {
            Some(flow) => run.repair(cluster, flow)?,
            None => run.tick(cluster)?,
        }
    }
    Ok(())
}
