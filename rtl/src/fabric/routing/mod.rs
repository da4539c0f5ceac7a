//! The routing tables: right from reset, rerouted round a dead ring, and open to a driver.
//!
//! ```text
//! link_up ─ hold_down ─┬─ sweeper ─ tables ─ links, crossbar
//!      neighbour_down ─┘   │   └─ registers ─ driver, manager
//!                       presets
//! ```

mod axis;
mod hold_down;
mod records;
mod registers;
mod stored_presets;
mod sweeper;
mod table_copy;
mod tables;
mod torus_presets;

use scivia_hdl::prelude::*;

use self::hold_down::{HoldDown, Time};
use self::records::Damage;
use self::registers::RoutingRegisters;
use self::stored_presets::StoredPresets;
use self::sweeper::Sweeper;
use self::tables::Tables;
use self::torus_presets::TorusPresets;
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};

#[derive(LogicBlock, Default)]
pub(crate) struct Routing {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    /// This and the other sets of links have a bit for each.
    pub link_up: Signal<In, Bits<8>>,
    /// Up, and not held down.
    pub usable: Signal<Out, Bits<8>>,
    /// The probe's answer.
    pub neighbour_down: Signal<In, bool>,
    /// A destination for each link, and in the next cycle whether the link takes it.
    pub take_asks: Vec<Signal<In, Bits<16>>>,
    pub takes: Vec<Signal<Out, bool>>,
    /// Destinations, and in the next cycle the link of each, or none.
    pub output_asks: Vec<Signal<In, Bits<16>>>,
    pub outputs: Vec<Signal<Out, Bits<8>>>,
    /// A packet may change rings only between two of these links.
    pub forwarding: Signal<Out, Bits<8>>,
    pub access: Signal<In, RegisterAccess>,
    pub reply: Signal<Out, RegisterReply>,
    /// A sweep or a hold-down is under way.
    pub busy: Signal<Out, bool>,
    time: Reg<Time>,
    hold_downs: Vec<HoldDown>,
    in_use: Signal<Local, Bits<8>>,
    damage: Reg<Damage>,
    sweeper: Sweeper,
    /// One of these two is built.
    torus_presets: Vec<TorusPresets>,
    stored_presets: Vec<StoredPresets>,
    tables: Tables,
    registers: RoutingRegisters,
    _link_mask: u64,
    _reroutes: bool,
}

impl Routing {
    /// For any node of the design that has this many links.
    pub fn new(params: &Params, links: usize, output_ports: usize) -> Self {
        let topology = &params.topology;
        let nodes = topology.nodes();
        // With one link, a node has the tables that it would have if all shared its ring.
        let axes = if links == 1 { &[nodes] } else { topology.axes() };
        let is_stored = axes.is_empty();
        Self {
            take_asks: (0..links).map(|_| Signal::default()).collect(),
            takes: (0..links).map(|_| Signal::default()).collect(),
            output_asks: (0..output_ports).map(|_| Signal::default()).collect(),
            outputs: (0..output_ports).map(|_| Signal::default()).collect(),
            hold_downs: (0..links).map(|_| HoldDown::default()).collect(),
            sweeper: Sweeper::new(nodes),
            torus_presets: Vec::from_iter((!is_stored).then(|| TorusPresets::new(axes))),
            stored_presets: Vec::from_iter(is_stored.then(|| StoredPresets::new(topology, links))),
            tables: Tables::new(nodes, links, output_ports),
            registers: RoutingRegisters::new(nodes, links),
            _link_mask: (1 << links) - 1,
            _reroutes: axes.len() > 1,
            ..Self::default()
        }
    }
}

/// Answers every lookup in the next cycle. The tables are empty for two sweeps after reset, a cycle
/// for each node, and follow a change of the links within two more. The node's own id is looked up
/// like any other, so a reader that must always know it compares for itself.
#[hdl]
impl Logic for Routing {
    fn update(&mut self) {
        dff_setup!(self, clock, time, damage);
        clock!(self, clock, sweeper, tables, registers);
        let up = self.link_up.val() & self._link_mask;
        self.time.d.next = self.time.q.val() + 1;
        self.in_use.next = 0.into();
        for i in 0..self.hold_downs.len() {
            self.hold_downs[i].clock.next = self.clock.val();
            self.hold_downs[i].time.next = self.time.q.val();
            self.hold_downs[i].up.next = up.get_bit(i);
            self.in_use.next = self.in_use.val().replace_bit(i, self.hold_downs[i].usable.val());
        }
        let usable = self.in_use.val();
        self.usable.next = usable;
        self.busy.next = self.sweeper.sweeping.val() | (up != usable);

        self.damage.d.next = Damage::default();
        if self.registers.local_rules.val() & self._reroutes {
            let links = (!usable & self._link_mask).resize::<3>();
            self.damage.d.next = Damage { links, neighbour: self.neighbour_down.val() };
        }
        self.sweeper.damage.next = self.damage.q.val();
        self.sweeper.installed.next = self.registers.installed.val();
        self.sweeper.written.next = self.registers.written.val();
        for i in 0..self.torus_presets.len() {
            self.torus_presets[i].clock.next = self.clock.val();
            self.torus_presets[i].node_id.next = self.node_id.val();
            self.torus_presets[i].visit.next = self.sweeper.visit.val();
            self.torus_presets[i].damage.next = self.sweeper.assumed.val();
            self.sweeper.preset.next = self.torus_presets[i].preset.val();
        }
        for i in 0..self.stored_presets.len() {
            self.stored_presets[i].clock.next = self.clock.val();
            self.stored_presets[i].node_id.next = self.node_id.val();
            self.stored_presets[i].visit.next = self.sweeper.visit.val();
            self.sweeper.preset.next = self.stored_presets[i].preset.val();
        }

        self.tables.update.next = self.sweeper.update.val();
        self.tables.filled.next = self.sweeper.filled.val();
        self.tables.open.next = self.registers.open.val();
        self.tables.selected.next = self.registers.selected.val();
        for i in 0..self.takes.len() {
            self.tables.take_asks[i].next = self.take_asks[i].val();
            self.takes[i].next = self.tables.takes[i].val();
        }
        for i in 0..self.outputs.len() {
            self.tables.output_asks[i].next = self.output_asks[i].val();
            self.outputs[i].next = self.tables.outputs[i].val();
        }

        self.registers.access.next = self.access.val();
        self.reply.next = self.registers.reply.val();
        self.registers.up.next = up;
        self.registers.usable.next = usable;
        self.registers.neighbour_down.next = self.neighbour_down.val();
        self.registers.sweeping.next = self.sweeper.sweeping.val();
        self.registers.entry.next = self.tables.entry.val();
        self.forwarding.next = self.registers.forwarding.val();
    }
}
