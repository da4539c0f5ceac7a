//! One node's Verilog, plugged into its host unless it is a switch.

use scivia_spec::packet::Word;
use scivia_spec::tlp::Beat;

use super::ports::{Ports, Stream};
use super::process::Process;
use crate::Instance;
use crate::bench::RESET_CYCLES;
use crate::pcie::{Host, Pins};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Power {
    Off,
    Resetting { cycles_left: usize },
    On,
}

pub(super) struct Board {
    node: Instance,
    ports: Ports,
    power: Power,
    /// A switch's is plugged into nothing, and never runs.
    pub host: Host,
    pub process: Process,
    pub stalled: bool,
    /// Changes whenever the node loses its state.
    pub life: u64,
    /// The physical address and length of each write that landed in the last cycle.
    pub writes: Vec<(u64, usize)>,
    /// Off when the memory is not `process`'s.
    pub lists_writes: bool,
    /// Writes that have landed so far.
    pub landed: u64,
    pub failure: Option<String>,
    /// Cycles in which the node had power.
    pub cycles: u64,
}

impl Board {
    pub fn new(id: usize, mut node: Instance, ports: Ports, host: Host) -> Self {
        node.set(ports.node_id, id as u64);
        Self {
            node,
            ports,
            power: Power::Resetting { cycles_left: RESET_CYCLES },
            host,
            process: Process::new(id),
            stalled: false,
            life: 0,
            writes: Vec::new(),
            lists_writes: true,
            landed: 0,
            failure: None,
            cycles: 0,
        }
    }

    pub fn kill(&mut self) {
        self.lose_state(Power::Off);
    }

    pub fn reset(&mut self) {
        self.lose_state(Power::Resetting { cycles_left: RESET_CYCLES });
    }

    fn lose_state(&mut self, power: Power) {
        self.power = power;
        self.life += 1;
        self.host.reset();
    }

    pub fn set_stalled(&mut self, stalled: bool) {
        self.stalled = stalled;
        self.host.set_stalled(stalled);
    }

    pub fn is_killed(&self) -> bool {
        self.power == Power::Off
    }

    pub fn is_switch(&self) -> bool {
        self.ports.pcie.is_none()
    }

    pub fn link_up(&self, link: usize) -> bool {
        self.power == Power::On && self.node.get(self.ports.links[link].up) == 1
    }

    pub fn all_links_up(&self) -> bool {
        (0..self.ports.links.len()).all(|link| self.link_up(link))
    }

    pub fn occupied(&self) -> u128 {
        let words = self.node.get_wide(self.ports.occupied);
        let bits = words.into_iter().rev().fold(0, |high, word| high << 64 | u128::from(word));
        if self.power == Power::On { bits } else { 0 }
    }

    /// What the node drives on a cable in this cycle, if it has power.
    pub fn transmitted(&self, link: usize) -> Option<Word> {
        let [data, flag] = self.ports.links[link].tx.map(|port| self.node.get(port));
        (!self.is_killed()).then_some(Word { data, flag: flag as u8 })
    }

    pub fn receive(&mut self, link: usize, word: Word) {
        let [data, flag] = self.ports.links[link].rx;
        self.node.set(data, word.data);
        self.node.set(flag, word.flag.into());
    }

    /// Applies this cycle's other inputs, and lets the outputs follow.
    pub fn settle(&mut self) {
        if self.is_killed() {
            return;
        }
        let node = &mut self.node;
        node.set(self.ports.reset, (self.power != Power::On).into());
        if let Some([from_host, to_host]) = &self.ports.pcie {
            let Pins { beat, ready } = self.host.to_node();
            node.set(to_host.ready, ready.into());
            node.set(from_host.valid, beat.is_some().into());
            if let Some(Beat { data, keep, last }) = beat {
                node.set(from_host.data, data);
                node.set(from_host.keep, keep.into());
                node.set(from_host.last, last.into());
            }
        }
        node.settle();
    }

    /// Runs one cycle of the node and its host.
    pub fn tick(&mut self) {
        self.settle();
        if let Some(pcie) = &self.ports.pcie {
            let is_on = self.power == Power::On;
            self.tick_host(if is_on { self.host_pins(pcie) } else { Pins::default() });
        }
        if !self.is_killed()
            && let Err(fault) = self.node.tick()
        {
            self.failure = Some(fault.to_string());
        }
        self.cycles += u64::from(!self.is_killed());
        self.power = match self.power {
            Power::Resetting { cycles_left: 1 } => Power::On,
            Power::Resetting { cycles_left } => Power::Resetting { cycles_left: cycles_left - 1 },
            steady => steady,
        };
    }

    fn tick_host(&mut self, shown: Pins) {
        self.writes.clear();
        self.host.tick(shown, |physical, bytes| {
            self.landed += 1;
            self.writes.extend(self.lists_writes.then_some((physical, bytes.len())));
        });
        if let Some(violation) = self.host.violation() {
            self.failure = Some(violation.to_string());
        }
    }

    fn host_pins(&self, [from_host, to_host]: &[Stream; 2]) -> Pins {
        let node = &self.node;
        let beat = (node.get(to_host.valid) == 1).then(|| Beat {
            data: node.get(to_host.data),
            keep: node.get(to_host.keep) as u8,
            last: node.get(to_host.last) == 1,
        });
        Pins { beat, ready: node.get(from_host.ready) == 1 }
    }
}
