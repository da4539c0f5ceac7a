//! One node's Verilog, plugged into its host unless it is a switch.

use scivia_spec::packet::Word;

use super::host::HostSide;
use super::node::Node;
use super::ports::Ports;
use crate::phy::Sockets;
use crate::verilator::RESET_CYCLES;
use crate::{Instance, PortValues, Recording};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Power {
    Off,
    Resetting { cycles_left: usize },
    On,
}

pub(super) struct Board {
    pub node: Node,
    ports: Ports,
    /// Present if it has a clock of its own.
    pub sockets: Option<Sockets>,
    power: Power,
    pub host: HostSide,
    pub stalled: bool,
    /// Changes whenever the node loses its state.
    pub life: u64,
    pub failure: Option<String>,
    /// Cycles in which the node had power.
    pub cycles: u64,
}

impl Board {
    pub fn new(
        id: usize,
        mut node: Node,
        ports: Ports,
        sockets: Option<Sockets>,
        host: HostSide,
    ) -> Self {
        node.set(ports.node_id, id as u64);
        Self {
            node,
            ports,
            sockets,
            power: Power::Resetting { cycles_left: RESET_CYCLES },
            host,
            stalled: false,
            life: 0,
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

    pub fn take_recording(&mut self) -> Option<Recording> {
        self.node.instance()?.take_recording()
    }

    pub fn is_killed(&self) -> bool {
        self.power == Power::Off
    }

    /// It has power, and is out of reset.
    pub fn is_on(&self) -> bool {
        self.power == Power::On
    }

    pub fn link_up(&self, link: usize) -> bool {
        self.is_on() && self.node.get(self.ports.up[link]) == 1
    }

    pub fn all_links_up(&self) -> bool {
        (0..self.ports.up.len()).all(|link| self.link_up(link))
    }

    pub fn occupied(&self) -> u128 {
        if self.is_on() { self.node.occupied(self.ports.occupied) } else { 0 }
    }

    /// The cycles, this one included, for which it knows all but what its cables will bring.
    pub fn foresight(&self) -> u64 {
        match self.power {
            Power::Off => u64::MAX,
            Power::Resetting { .. } => 1,
            Power::On => self.host.foresight(),
        }
    }

    /// What the node drives on a cable in this cycle, if it has power.
    pub fn transmitted(&self, link: usize) -> Option<Word> {
        let [data, flag] = self.ports.words[link].tx.map(|port| self.node.get(port));
        (!self.is_killed()).then_some(Word { data, flag: flag as u8 })
    }

    pub fn receive(&mut self, link: usize, word: Word) {
        let [data, flag] = self.ports.words[link].rx;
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
        self.host.drive(node);
        node.instance().into_iter().for_each(Instance::settle);
    }

    /// Runs one cycle; or on a clock of its own, as many as begin in the time that it is allowed.
    pub fn tick(&mut self) {
        if self.sockets.is_none() {
            return self.run_cycle();
        }
        while let Some((sockets, node)) = self.sockets.as_mut().zip(self.node.instance())
            && sockets.reaches_edge(node)
        {
            self.run_cycle();
        }
    }

    fn run_cycle(&mut self) {
        self.settle();
        if let Err(violation) = self.host.tick((self.power == Power::On).then_some(&self.node)) {
            self.failure = Some(violation);
        }
        if !self.is_killed()
            && let Err(fault) = self.node.tick()
        {
            self.failure = Some(fault);
        }
        self.cycles += u64::from(!self.is_killed());
        self.power = match self.power {
            Power::Resetting { cycles_left: 1 } => Power::On,
            Power::Resetting { cycles_left } => Power::Resetting { cycles_left: cycles_left - 1 },
            steady => steady,
        };
    }
}
