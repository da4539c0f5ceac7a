//! The registers of an AXI4 node, which `s_axi` reaches at the id FFFF, and `s_axil` directly.

mod atomics;
mod counters;
mod exported;
mod interrupts;
mod lite;
mod loader;
mod ports;

use scivia_hdl::prelude::*;
use scivia_spec::axi::Config;
use scivia_spec::pci::REGISTER_BAR;

use super::AxiLiteSubordinate;
use crate::Params;
use crate::bus::{RegisterAccess, RegisterReply};
use crate::pci::ports::{MmioRead, MmioWrite};
use crate::registers::{BuildRegisters, RegisterBus};
use atomics::AtomicRegisters;
use counters::AxiCounters;
use exported::ExportedRegisters;
use interrupts::Interrupts;
use lite::LitePort;
use loader::RegisterLoader;
pub(super) use ports::*;

#[derive(LogicBlock, Default)]
pub(super) struct AxiRegisters {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub port: RegisterPort,
    pub s_axil: Optional<AxiLiteSubordinate>,
    pub locks: LockClient,
    pub irq: Signal<Out, bool>,
    /// The register bus goes on to the fabric.
    pub access: Signal<Out, RegisterAccess>,
    pub fabric_reply: Signal<In, RegisterReply>,
    pub coherence_reply: Optional<Signal<In, RegisterReply>>,
    pub awake: Signal<In, bool>,
    pub links_up: Signal<In, Bits<8>>,
    pub usable_links: Signal<In, Bits<3>>,
    pub errand_arrived: Signal<In, bool>,
    pub counter_select: Signal<Out, Bits<4>>,
    pub link_counter: Signal<In, Bits<32>>,
    pub transport_counter: Signal<In, Bits<32>>,
    loader: RegisterLoader,
    lite: Optional<LitePort>,
    bus: RegisterBus,
    build: BuildRegisters,
    exported: ExportedRegisters,
    counters: AxiCounters,
    atomics: AtomicRegisters,
    interrupts: Interrupts,
}

impl AxiRegisters {
    pub fn new(params: &Params, config: &Config) -> Self {
        let without_via = Params { contexts: 0, tlb_entries: 0, tlb_ways: 0, ..params.clone() };
        Self {
            s_axil: AxiLiteSubordinate::of_node(config),
            lite: Optional::when(config.has_register_port, LitePort::default),
            coherence_reply: Optional::when(config.coherence.is_some(), Signal::default),
            bus: RegisterBus::new(6 + usize::from(config.coherence.is_some())),
            build: BuildRegisters::new(&without_via),
            exported: ExportedRegisters::new(config),
            ..Self::default()
        }
    }
}

/// Serves one register at a time, on the same bus as a PCI Express node's.
#[hdl]
impl Logic for AxiRegisters {
    fn update(&mut self) {
        clock!(self, clock, loader, bus, build, exported, counters, atomics, interrupts);
        let store = self.port.stores.data.val();
        self.bus.stores.valid.next = self.port.stores.valid.val();
        self.bus.stores.data.next = MmioWrite {
            bar: REGISTER_BAR.into(),
            offset: concat::<12>((store.word, bits::<3>(0))).resize::<32>(),
            data: store.data,
            enables: store.strobes,
            last: true,
        };
        self.port.stores.ready.next = self.bus.stores.ready.val();
        connect!(self.port.loads => self.loader.loads);
        self.port.loaded.next = self.loader.loaded.val();
        self.bus.reads.valid.next = self.loader.offsets.valid.val();
        self.bus.reads.data.next = MmioRead {
            bar: REGISTER_BAR.into(),
            offset: self.loader.offsets.data.val().resize::<32>(),
        };
        self.loader.offsets.ready.next = self.bus.reads.ready.val();
        connect!(self.bus.values => self.loader.values);
        if self.lite.is_present() {
            clock!(self, clock, lite);
            AxiLiteSubordinate::link(&mut self.s_axil, &mut self.lite.s_axil);
            if self.lite.asks.val() {
                let own = self.lite.store.val();
                self.bus.stores.valid.next = !self.lite.reads.val();
                self.bus.stores.data.next.offset =
                    concat::<12>((own.word, bits::<3>(0))).resize::<32>();
                self.bus.stores.data.next.data = own.data;
                self.bus.stores.data.next.enables = own.strobes;
                self.bus.reads.valid.next = self.lite.reads.val();
                self.bus.reads.data.next.offset = self.lite.offset.val().resize::<32>();
                self.port.stores.ready.next = false;
                self.loader.offsets.ready.next = false;
            }
            // The bus has one read open, so only the port that made it awaits a value.
            self.bus.values.ready.next = true;
            self.lite.has_value.next = self.bus.values.valid.val();
            self.lite.value.next = self.bus.values.data.val();
            self.lite.bus_is_free.next = self.bus.reads.ready.val();
            self.lite.other_store_waits.next =
                self.port.stores.valid.val() & !self.port.stores.ready.val();
        }

        let access = self.bus.access.val();
        self.access.next = access;
        self.build.access.next = access;
        self.exported.access.next = access;
        self.counters.access.next = access;
        self.atomics.access.next = access;
        self.interrupts.access.next = access;
        self.bus.replies[0].next = self.fabric_reply.val();
        self.bus.replies[1].next = self.build.reply.val();
        self.bus.replies[2].next = self.exported.reply.val();
        self.bus.replies[3].next = self.counters.reply.val();
        self.bus.replies[4].next = self.atomics.reply.val();
        self.bus.replies[5].next = self.interrupts.reply.val();
        if self.coherence_reply.is_present() {
            self.bus.replies[6].next = self.coherence_reply.val();
        }

        let links = concat::<11>((self.usable_links.val(), self.links_up.val()));
        let shown_links: Bits<11> = if self.awake.val() { links } else { 0.into() };
        self.build.node_id.next = self.node_id.val();
        self.build.up.next = shown_links.resize::<8>();
        self.counter_select.next = self.counters.select.val();
        self.counters.link_counter.next = self.link_counter.val();
        self.counters.transport_counter.next = self.transport_counter.val();
        LockClient::link(&mut self.locks, &mut self.atomics.locks);
        self.interrupts.links.next = shown_links;
        self.interrupts.errand_arrived.next = self.errand_arrived.val();
        self.interrupts.atomic_ended.next = self.locks.answer.val().ends;
        self.irq.next = self.interrupts.irq.val();
    }
}
