//! Each host's network manager, and its choice of the local rules.
//!
//! A manager dies with its node, stops while its host is stalled, and starts afresh after a reset.

mod cpu;

use std::sync::Arc;

use scivia_gen::{Design, Topology};
use scivia_host::{Manager, Speeds};
use scivia_spec::manager::REACH;
use scivia_spec::registers::ROUTING_RULES;

use super::Cluster;
use super::idle::START_UP_CYCLES;
use crate::Error;
use cpu::Cpu;

pub(super) struct Managers {
    seats: Vec<Seat>,
    /// A copy each would take most of a large cluster's memory.
    topology: Arc<Topology>,
    /// Their time, which runs from the end of start-up, and stops while they rest.
    clock: Option<u64>,
    are_resting: bool,
    /// How many faults there have been, and when the last was.
    faults: (usize, u64),
    /// Those of managers that have died.
    past_installations: u64,
}

struct Seat {
    node: usize,
    /// The life of the node that has been set up.
    life: Option<u64>,
    cpu: Option<Cpu>,
}

impl Managers {
    pub fn new(design: &Design) -> Self {
        let hosts = design.topology().hosts().filter(|_| !design.topology().is_plain_ring());
        Self {
            seats: hosts.map(|node| Seat { node, life: None, cpu: None }).collect(),
            topology: design.topology().clone().into(),
            clock: None,
            are_resting: false,
            faults: (0, 0),
            past_installations: 0,
        }
    }

    pub fn start(&mut self) {
        self.clock = Some(0);
    }
}

impl Cluster {
    /// The nodes whose [network managers](scivia_host::Manager) lead: in time, one in each part.
    pub fn leaders(&self) -> Vec<usize> {
        let leading = self.working_managers().filter(|(_, cpu)| cpu.standing.leads);
        leading.map(|(node, _)| node).collect()
    }

    /// How often a manager has installed tables, or handed back to the presets.
    pub fn installations(&self) -> u64 {
        let cpus = self.managers.seats.iter().filter_map(|seat| seat.cpu.as_ref());
        self.managers.past_installations + cpus.map(|cpu| cpu.standing.installations).sum::<u64>()
    }

    /// A line for each leader that can repair nothing.
    pub(crate) fn manager_notes(&self) -> impl Iterator<Item = String> {
        let helpless = self.working_managers().filter(|(_, cpu)| cpu.standing.is_out_of_reach);
        helpless.map(|(node, _)| {
            format!(
                "node {node}'s manager repairs nothing: working rings lead over {REACH} rings away"
            )
        })
    }

    pub(super) fn step_managers(&mut self) -> Result<(), Error> {
        let Self { managers, boards, design, reroute, history, .. } = self;
        if managers.faults.0 != history.len() {
            managers.faults = (history.len(), managers.clock.unwrap_or(0));
            managers.are_resting = false;
        }
        let now = managers.clock.as_mut().filter(|_| !managers.are_resting).map(|clock| {
            *clock += 1;
            *clock
        });
        for seat in &mut managers.seats {
            let (node, board) = (seat.node, &mut boards[seat.node]);
            let failed = |cause| Error::Driver { node, cause };
            if seat.life != Some(board.life) {
                let dead = seat.cpu.take();
                managers.past_installations += dead.map_or(0, |cpu| cpu.standing.installations);
                if board.is_killed() || !board.host.has_registers() {
                    continue;
                }
                seat.life = Some(board.life);
                if !reroute.has_local_rules() {
                    board.host.store(ROUTING_RULES, &[0; 4]);
                }
                if reroute.has_manager() {
                    let speeds = speeds(design, board.host.settings().latency);
                    let manager = Manager::new(managers.topology.clone(), node, speeds);
                    seat.cpu = Some(Cpu::new(manager.map_err(failed)?, design.clock_hz()));
                }
            }
            if let Some((cpu, now)) = seat.cpu.as_mut().zip(now).filter(|_| !board.stalled) {
                cpu.step(now, &mut board.host).map_err(failed)?;
            }
        }
        Ok(())
    }

    /// Stops the managers' clock if all else `is_quiet`, and more heartbeats would change nothing.
    /// Otherwise lets it run. Tells whether none of them is active.
    pub(crate) fn rest_managers(&mut self, is_quiet: bool) -> bool {
        let (faults, last) = self.managers.faults;
        let is_content = |cpu: &Cpu| {
            faults == 0 || cpu.standing.content_at.is_some_and(|at| at > last + START_UP_CYCLES)
        };
        let may_rest = self.working_managers().all(|(_, cpu)| cpu.is_asleep() && is_content(cpu));
        self.managers.are_resting = is_quiet && may_rest;
        may_rest
    }

    fn working_managers(&self) -> impl Iterator<Item = (usize, &Cpu)> {
        let seats = self.managers.seats.iter().filter(|seat| self.is_up(seat.node));
        seats.filter_map(|seat| Some((seat.node, seat.cpu.as_ref()?)))
    }
}

fn speeds(design: &Design, host_latency: u64) -> Speeds {
    let params = design.params();
    let mut speeds = Speeds::new(design.clock_hz(), params.link_timing().lifetime, params.timeout);
    (speeds.host_latency, speeds.cable) = (host_latency, params.flight() as u64);
    speeds
}
