//! An AXI4 host: a manager on the node's `s_axi`, and a RAM on its `m_axi`.

use scivia_spec::axi::{Config, Export};

use super::atomics::Atomics;
use crate::axi::{Manager, Pace, Ram, Touch, Wires, reach};
use crate::pcie::Settings;
use crate::{Model, ModelError, PortValues};

pub(in crate::cluster) struct AxiHost {
    pub manager: Manager,
    pub ram: Ram,
    pub settings: Settings,
    /// The address of the node's registers, unless no port reaches them.
    pub registers: Option<u64>,
    /// If the node has `s_axil`, the CPU reaches the registers by that.
    lite: Option<(Manager, Wires)>,
    pub(super) atomics: Atomics,
    /// The address and length of each write that the cluster has yet to collect.
    pub writes: Vec<(u64, usize)>,
    /// With the coherent range.
    exports: Vec<Export>,
    s_axi: Wires,
    m_axi: Wires,
}

impl AxiHost {
    pub fn new(config: &Config, model: &Model, settings: Settings) -> Result<Self, ModelError> {
        let (s_axi, m_axi) = (Wires::of(model, "s_axi")?, Wires::of(model, "m_axi")?);
        let Settings { latency, busy_percent, pause_percent, seed, .. } = settings;
        let jitter = settings.completion_jitter;
        let pace = Pace { latency, jitter, busy_percent, pause_percent, ..Pace::default() };
        let (mut manager, mut ram) = (s_axi.manager(model, seed), Ram::new(!seed));
        (manager.pace, ram.pace) = (pace, pace);
        let s_axil = config.has_register_port.then(|| Wires::of_subordinate(model, "s_axil"));
        let lite = s_axil.transpose()?.map(|wires| {
            let mut manager = wires.manager(model, seed.rotate_left(32));
            manager.pace = pace;
            (manager, wires)
        });
        let coherent =
            config.coherence.map(|it| Export { base: it.base, size: it.size, is_writable: true });
        Ok(Self {
            manager,
            ram,
            settings,
            registers: reach::registers(config, "a host uses").ok(),
            lite,
            atomics: Atomics::default(),
            writes: Vec::new(),
            exports: config.exports.iter().copied().chain(coherent).collect(),
            s_axi,
            m_axi,
        })
    }

    /// The one for which `registers` is an address.
    pub fn register_manager(&mut self) -> &mut Manager {
        self.lite.as_mut().map_or(&mut self.manager, |(manager, _)| manager)
    }

    pub fn is_idle(&self) -> bool {
        let is_lite_idle = self.lite.iter().all(|(manager, _)| manager.is_idle());
        self.manager.is_idle() && is_lite_idle && self.ram.is_idle()
    }

    pub fn drive(&self, node: &mut impl PortValues) {
        self.s_axi.drive_manager(&self.manager, node);
        self.lite.iter().for_each(|(manager, wires)| wires.drive_manager(manager, node));
        self.m_axi.drive_ram(&self.ram, node);
    }

    pub fn tick(&mut self, node: Option<&impl PortValues>) -> Result<(), String> {
        // A port in reset takes nothing, so the manager waits for it.
        if node.is_some() {
            self.s_axi.sample(node, |bus| self.manager.tick(bus))?;
            if let Some((manager, wires)) = &mut self.lite {
                wires.sample(node, |bus| manager.tick(bus))?;
            }
        }
        if let Some(registers) = self.registers {
            let manager = self.lite.as_mut().map_or(&mut self.manager, |(manager, _)| manager);
            self.atomics.step(manager, registers);
        }
        let seen = self.ram.log().len();
        self.m_axi.sample(node, |bus| self.ram.tick(bus))?;
        for touch in &self.ram.log()[seen..] {
            check_exported(&self.exports, touch)?;
            if touch.is_write && touch.response.is_ok() {
                self.writes.extend(touch.runs());
            }
        }
        Ok(())
    }

    pub fn reset(&mut self) {
        self.manager.reset();
        self.lite.iter_mut().for_each(|(manager, _)| manager.reset());
        self.ram.reset();
        self.atomics.reset();
    }

    pub fn set_stalled(&mut self, stalled: bool) {
        self.manager.set_stalled(stalled);
        self.register_manager().set_stalled(stalled);
        self.ram.set_stalled(stalled);
    }
}

/// No beat straddles the edge of an export.
fn check_exported(exports: &[Export], touch: &Touch) -> Result<(), String> {
    let address = touch.burst.beat_address(touch.beat);
    let holds = |export: &&Export| (export.base..export.base + export.size).contains(&address);
    match (exports.iter().find(holds), touch.is_write) {
        (None, true) => Err(format!("it wrote {address:#x}, which is not exported")),
        (None, false) => Err(format!("it read {address:#x}, which is not exported")),
        (Some(export), true) if !export.is_writable => {
            Err(format!("it wrote {address:#x}, which is read-only"))
        }
        _ => Ok(()),
    }
}
