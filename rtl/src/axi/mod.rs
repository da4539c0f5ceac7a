//! The bridge of an AXI4 node: from AXI4 to SCI packets, and back.
//!
//! ```text
//! s_axi ─ initiator ─┬─ lanes 1, 2 ─┬─ transport ─ packets
//!                    └─ registers   │
//! m_axi ─ target ────── lanes 1, 2 ─┘
//! ```
//!
//! With coherence, a front and a port share stand at the two ports, and its steps have the other two lanes.

mod address_range;
mod cached;
mod initiator;
mod ports;
mod registers;
mod target;

use scivia_hdl::prelude::*;
use scivia_spec::axi::Config;
use scivia_spec::transport::{LANES, lane};

use crate::Params;
use crate::coherence::{CLIENTS, CacheClient, Coherence, MemoryClient};
use crate::link::{Beat, HasteClient};
use crate::network::NetworkClient;
use crate::transport::{
    DeliveryResult, Request, RequesterClient, Reservation, ResponderClient, Transport,
};
use cached::{CacheFront, PortShare};
use initiator::AxiInitiator;
pub(crate) use ports::{AxiLiteSubordinate, AxiManager, AxiSubordinate};
use registers::{AxiRegisters, LockClient, RegisterClient};
use target::AxiTarget;

const STORES: usize = lane::STORES as usize;
const LOADS: usize = lane::LOADS as usize;
const HOMES: usize = lane::HOMES as usize;
const CACHES: usize = lane::CACHES as usize;

#[derive(LogicBlock, Default)]
pub(crate) struct AxiBridge {
    pub clock: Signal<In, Domain>,
    pub node_id: Signal<In, Bits<16>>,
    pub s_axi: AxiSubordinate,
    pub m_axi: AxiManager,
    pub s_axil: Optional<AxiLiteSubordinate>,
    pub irq: Signal<Out, bool>,
    pub network: NetworkClient,
    /// The bridge's part of a node's `occupied`.
    pub occupied: Signal<Out, Bits<64>>,
    /// The bits of `scivia_spec::coherence::QUEUES`.
    pub coherent_work: Optional<Signal<Out, Bits<4>>>,
    front: Optional<CacheFront>,
    coherence: Optional<Coherence>,
    share: Optional<PortShare>,
    initiator: AxiInitiator,
    registers: AxiRegisters,
    target: AxiTarget,
    transport: Transport,
}

impl AxiBridge {
    pub fn new(params: &Params, config: &Config) -> Self {
        let is_coherent = config.coherence.is_some();
        Self {
            coherent_work: Optional::when(is_coherent, Signal::default),
            front: Optional::when(is_coherent, || CacheFront::new(params, config)),
            coherence: Optional::when(is_coherent, || Coherence::new(params)),
            share: config.coherence.map(PortShare::new).into(),
            s_axil: AxiLiteSubordinate::of_node(config),
            initiator: AxiInitiator::new(config),
            registers: AxiRegisters::new(params, config),
            target: AxiTarget::new(config),
            transport: Transport::new(params),
            ..Self::default()
        }
    }
}

/// Carries reads, writes and locks between its AXI4 ports and other nodes.
#[hdl]
impl Logic for AxiBridge {
    fn update(&mut self) {
        clock!(self, clock, initiator, registers, target, transport);
        if self.coherence.is_present() {
            clock!(self, clock, front, coherence, share);
            AxiManager::link(&mut self.m_axi, &mut self.share.m_axi);
            AxiManager::join(&mut self.target.m_axi, &mut self.share.target);
            MemoryClient::join(&mut self.coherence.memory, &mut self.share.lines);
            AxiSubordinate::link(&mut self.s_axi, &mut self.front.s_axi);
            AxiManager::join(&mut self.front.plain, &mut self.initiator.s_axi);
            LockClient::join(&mut self.registers.locks, &mut self.front.locks);
            LockClient::join(&mut self.front.plain_locks, &mut self.initiator.locks);
            for i in 0..CLIENTS {
                CacheClient::join(&mut self.front.cache[i], &mut self.coherence.clients[i]);
            }
            self.front.visited.next = self.coherence.visited.val();
            self.front.disturbs.next = self.coherence.disturbs.val();
            self.coherence.node_id.next = self.node_id.val();
            self.coherence.access.next = self.registers.access.val();
            self.registers.coherence_reply.next = self.coherence.reply.val();
            self.coherent_work.next = self.coherence.occupied.val()
                | concat::<2>((self.front.busy.val(), false)).resize::<4>();
        } else {
            AxiManager::link(&mut self.m_axi, &mut self.target.m_axi);
            AxiSubordinate::link(&mut self.s_axi, &mut self.initiator.s_axi);
            LockClient::join(&mut self.registers.locks, &mut self.initiator.locks);
        }
        if self.s_axil.is_present() {
            AxiLiteSubordinate::link(&mut self.s_axil, &mut self.registers.s_axil);
        }
        RegisterClient::join(&mut self.initiator.registers, &mut self.registers.port);
        self.irq.next = self.registers.irq.val();
        self.registers.node_id.next = self.node_id.val();
        self.network.access.next = self.registers.access.val();
        self.registers.fabric_reply.next = self.network.reply.val();
        self.registers.awake.next = self.transport.awake.val();
        self.registers.links_up.next = self.network.links_up.val();
        self.registers.usable_links.next = self.network.usable_links.val();
        self.registers.errand_arrived.next = self.network.errand_arrived.val();

        self.network.counter_select.next = self.registers.counter_select.val();
        self.transport.counter_select.next = self.registers.counter_select.val();
        self.registers.link_counter.next = self.network.link_counter.val();
        self.registers.transport_counter.next = self.transport.counter.val();
        self.transport.bridge_events.next =
            concat::<8>((self.initiator.counted.val(), self.target.counted.val()));
        self.occupied.next = concat::<64>((
            bits::<8>(0),
            self.target.occupied.val(),
            self.initiator.occupied.val(),
            bits::<32>(0),
            self.transport.occupied.val(),
        ));

        for i in 0..LANES {
            self.transport.requesters[i].reserve.valid.next = false;
            self.transport.requesters[i].reserve.data.next = Reservation::default();
            self.transport.requesters[i].request.valid.next = false;
            self.transport.requesters[i].request.data.next = Request::default();
            self.transport.requesters[i].request_data.valid.next = false;
            self.transport.requesters[i].request_data.data.next = Beat::default();
            self.transport.requesters[i].outcome.ready.next = false;
            self.transport.requesters[i].outcome_data.ready.next = false;
            self.transport.responders[i].room.next = false;
            self.transport.responders[i].delivery.ready.next = false;
            self.transport.responders[i].delivery_data.ready.next = false;
            self.transport.responders[i].result.valid.next = false;
            self.transport.responders[i].result.data.next = DeliveryResult::default();
            self.transport.responders[i].result_data.valid.next = false;
            self.transport.responders[i].result_data.data.next = Beat::default();
        }
        RequesterClient::join(&mut self.initiator.stores, &mut self.transport.requesters[STORES]);
        RequesterClient::join(&mut self.initiator.loads, &mut self.transport.requesters[LOADS]);
        ResponderClient::join(&mut self.target.stores, &mut self.transport.responders[STORES]);
        ResponderClient::join(&mut self.target.loads, &mut self.transport.responders[LOADS]);
        if self.coherence.is_present() {
            RequesterClient::join(
                &mut self.coherence.requesters[0],
                &mut self.transport.requesters[HOMES],
            );
            RequesterClient::join(
                &mut self.coherence.requesters[1],
                &mut self.transport.requesters[CACHES],
            );
            ResponderClient::join(
                &mut self.coherence.responders[0],
                &mut self.transport.responders[HOMES],
            );
            ResponderClient::join(
                &mut self.coherence.responders[1],
                &mut self.transport.responders[CACHES],
            );
        }

        self.transport.node_id.next = self.node_id.val();
        self.transport.two_lanes.next = !self.coherence.is_present();
        self.transport.one_lock_lane.next = true;
        self.transport.up.next = self.network.may_send.val();
        connect!(self.transport.request_out => self.network.request_out);
        connect!(self.transport.response_out => self.network.response_out);
        connect!(self.network.request_in => self.transport.request_in);
        connect!(self.network.response_in => self.transport.response_in);
        HasteClient::link(&mut self.network.haste, &mut self.transport.haste);
    }
}
