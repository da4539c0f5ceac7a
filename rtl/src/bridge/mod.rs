//! All of a node but its links: from PCI Express to SCI packets.
//!
//! ```text
//!             ┌─ via ──── lane 0 ─────┐
//!             ├─ window ─ lanes 1, 2 ─┤
//! PCIe ─ pci ─┼─ export ─ lanes 1, 2 ─┼─ transport ─ packets
//!             ├─ notify ─ lane 3 ─────┤
//!             ├─ mailbox ─ lane 3 ────┘
//!             └─ tlb
//! ```

mod counter_registers;
mod store_fan;

use scivia_hdl::prelude::*;
use scivia_spec::transport::lane;

use self::counter_registers::CounterRegisters;
use self::store_fan::StoreFan;
use crate::Params;
use crate::bus::RegisterReply;
use crate::export::Export;
use crate::link::HasteClient;
use crate::mailbox::Mailbox;
use crate::network::NetworkClient;
use crate::notify::Notify;
use crate::pci::ports::{ReadClient, TlpSink, TlpSource, WriteClient};
use crate::pci::{Pci, Xilinx7Ports};
use crate::registers::{BuildRegisters, RegisterBus};
use crate::tlb::{Access, ResidentClient, Tlb};
use crate::transport::{RequesterClient, ResponderClient, Transport};
use crate::via::Via;
use crate::window::Window;

const VIA: usize = lane::VIA as usize;
const STORES: usize = lane::STORES as usize;
const LOADS: usize = lane::LOADS as usize;
const MAIL: usize = lane::DATAGRAMS as usize;

#[derive(LogicBlock)]
pub(crate) struct Bridge {
    pub clock: Signal<In, Domain>,
    /// Steady from reset on.
    pub node_id: Signal<In, Bits<16>>,
    pub s_axis_pcie: Optional<TlpSink>,
    pub m_axis_pcie: Optional<TlpSource>,
    pub xilinx7_: Optional<Xilinx7Ports>,
    pub network: NetworkClient,
    /// The bridge's part of a node's `occupied`.
    pub occupied: Signal<Out, Bits<64>>,
    pub mailbox_occupied: Signal<Out, Bits<8>>,
    pci: Pci,
    stores: StoreFan,
    bus: RegisterBus,
    build_registers: BuildRegisters,
    counter_registers: CounterRegisters,
    tlb: Tlb,
    via: Via,
    window: Window,
    export: Export,
    notify: Notify,
    mailbox: Optional<Mailbox>,
    transport: Transport,
}

impl Bridge {
    pub fn new(params: &Params) -> Self {
        Self {
            clock: Signal::default(),
            node_id: Signal::default(),
            s_axis_pcie: Optional::when(!params.has_hard_block(), TlpSink::default),
            m_axis_pcie: Optional::when(!params.has_hard_block(), TlpSource::default),
            xilinx7_: Optional::when(params.has_hard_block(), Xilinx7Ports::default),
            network: NetworkClient::default(),
            occupied: Signal::default(),
            mailbox_occupied: Signal::default(),
            pci: Pci::new(params),
            stores: StoreFan::default(),
            bus: RegisterBus::new(9),
            build_registers: BuildRegisters::new(params),
            counter_registers: CounterRegisters::default(),
            tlb: Tlb::new(params),
            via: Via::new(params),
            window: Window::new(params),
            export: Export::new(params),
            notify: Notify::new(params),
            mailbox: Optional::when(params.mailboxes > 0, || Mailbox::new(params)),
            transport: Transport::new(params),
        }
    }
}

/// Carries VIA messages, mail, loads, stores and locks between its host and other nodes.
#[hdl]
impl Logic for Bridge {
    fn update(&mut self) {
        clock!(self, clock, pci, bus, build_registers, counter_registers);
        clock!(self, clock, tlb, via, window, export, notify, transport);
        if self.xilinx7_.is_present() {
            Xilinx7Ports::link(&mut self.xilinx7_, &mut self.pci.xilinx7_);
        } else {
            TlpSink::link(&mut self.s_axis_pcie, &mut self.pci.s_axis_pcie);
            TlpSource::link(&mut self.m_axis_pcie, &mut self.pci.m_axis_pcie);
        }

        connect!(self.pci.mmio_write => self.stores.stores);
        connect!(self.stores.copies[0] => self.bus.stores);
        connect!(self.stores.copies[1] => self.via.stores);
        connect!(self.stores.copies[2] => self.notify.stores);
        connect!(self.stores.copies[3] => self.window.stores);
        connect!(self.pci.window_load => self.window.loads);
        connect!(self.window.answers => self.pci.window_data);
        self.pci.interrupt.next = self.notify.interrupt.val();

        connect!(self.pci.mmio_read => self.bus.reads);
        connect!(self.bus.values => self.pci.mmio_data);
        let access = self.bus.access.val();
        self.network.access.next = access;
        self.build_registers.access.next = access;
        self.counter_registers.access.next = access;
        self.tlb.register_access.next = access;
        self.window.register_access.next = access;
        self.export.register_access.next = access;
        self.notify.register_access.next = access;
        self.via.register_access.next = access;
        self.bus.replies[0].next = self.build_registers.reply.val();
        self.bus.replies[1].next = self.counter_registers.reply.val();
        self.bus.replies[2].next = self.tlb.register_reply.val();
        self.bus.replies[3].next = self.via.register_reply.val();
        self.bus.replies[4].next = self.window.register_reply.val();
        self.bus.replies[5].next = self.export.register_reply.val();
        self.bus.replies[6].next = self.notify.register_reply.val();
        self.bus.replies[7].next = self.network.reply.val();
        self.build_registers.node_id.next = self.node_id.val();
        self.build_registers.up.next =
            if self.transport.awake.val() { self.network.links_up.val() } else { 0.into() };

        let counter_select = self.counter_registers.select.val();
        self.network.counter_select.next = counter_select;
        self.transport.counter_select.next = counter_select;
        self.counter_registers.link_counter.next = self.network.link_counter.val();
        self.counter_registers.transport_counter.next = self.transport.counter.val();
        self.counter_registers.tlb_events.next = self.tlb.counted.val();
        self.counter_registers.via_events.next = self.via.counted.val().resize::<12>();
        self.counter_registers.window_events.next = self.window.counted.val();
        self.counter_registers.export_events.next = self.export.counted.val();
        self.occupied.next = concat::<64>((
            self.notify.occupied.val(),
            self.export.occupied.val(),
            self.window.occupied.val(),
            self.via.target_occupied.val(),
            self.via.occupied.val(),
            self.tlb.occupied.val(),
            self.pci.occupied.val(),
            self.transport.occupied.val(),
        ));

        ReadClient::join(&mut self.tlb.host_send_data, &mut self.pci.send_data);
        ReadClient::join(&mut self.tlb.host_descriptors, &mut self.pci.descriptors);
        ReadClient::join(&mut self.tlb.host_page_walker, &mut self.pci.page_walker);
        WriteClient::join(&mut self.tlb.host_writes, &mut self.pci.writes);

        connect!(self.via.descriptor_reads => self.tlb.descriptors.request);
        connect!(self.tlb.descriptors.data => self.via.descriptor_words);
        connect!(self.via.data_reads => self.tlb.send_data.request);
        connect!(self.tlb.send_data.data => self.via.data_words);
        connect!(self.via.status_writes => self.tlb.status.request);
        connect!(self.tlb.status.checked => self.via.status_checked);
        connect!(self.via.status_words => self.tlb.status.data);
        self.via.status_written.next = self.tlb.status.written.val();
        connect!(self.via.incoming_writes => self.tlb.incoming_data.request);
        connect!(self.tlb.incoming_data.checked => self.via.incoming_checked);
        connect!(self.via.incoming_words => self.tlb.incoming_data.data);
        self.via.incoming_written.next = self.tlb.incoming_data.written.val();

        connect!(self.notify.writes => self.tlb.queue_entries.request);
        connect!(self.tlb.queue_entries.checked => self.notify.checked);
        connect!(self.notify.words => self.tlb.queue_entries.data);
        self.notify.written.next = self.tlb.queue_entries.written.val();
        ResidentClient::join(&mut self.export.resident, &mut self.tlb.resident);
        WriteClient::join(&mut self.export.lock_writes, &mut self.tlb.exported[0]);
        WriteClient::join(&mut self.export.store_writes, &mut self.tlb.exported[1]);
        ReadClient::join(&mut self.export.host_reads, &mut self.pci.export_data);

        RequesterClient::join(&mut self.via.requester, &mut self.transport.requesters[VIA]);
        ResponderClient::join(&mut self.via.responder, &mut self.transport.responders[VIA]);
        connect!(self.via.completed => self.notify.completed);
        connect!(self.via.broke => self.notify.broke);

        RequesterClient::join(&mut self.window.store_lane, &mut self.transport.requesters[STORES]);
        RequesterClient::join(&mut self.window.load_lane, &mut self.transport.requesters[LOADS]);
        ResponderClient::join(&mut self.export.stores, &mut self.transport.responders[STORES]);
        ResponderClient::join(&mut self.export.loads, &mut self.transport.responders[LOADS]);
        if self.mailbox.is_present() {
            clock!(self, clock, mailbox);
            connect!(self.stores.copies[4] => self.mailbox.stores);
            self.mailbox.register_access.next = access;
            self.bus.replies[8].next = self.mailbox.register_reply.val();
            connect!(self.mailbox.writes => self.tlb.mail.request);
            connect!(self.tlb.mail.checked => self.mailbox.checked);
            connect!(self.mailbox.words => self.tlb.mail.data);
            self.mailbox.written.next = self.tlb.mail.written.val();
            self.mailbox.awake.next = self.transport.awake.val();
            RequesterClient::join(&mut self.notify.requester, &mut self.mailbox.datagrams_out);
            ResponderClient::join(&mut self.notify.responder, &mut self.mailbox.datagrams_in);
            RequesterClient::join(
                &mut self.mailbox.requester,
                &mut self.transport.requesters[MAIL],
            );
            ResponderClient::join(
                &mut self.mailbox.responder,
                &mut self.transport.responders[MAIL],
            );
            self.counter_registers.mailbox_events.next = self.mailbox.counted.val();
            self.mailbox_occupied.next = self.mailbox.occupied.val();
        } else {
            self.stores.copies[4].ready.next = true;
            self.bus.replies[8].next = RegisterReply::default();
            self.tlb.mail.request.valid.next = false;
            self.tlb.mail.request.data.next = Access::default();
            self.tlb.mail.checked.ready.next = false;
            self.tlb.mail.data.valid.next = false;
            self.tlb.mail.data.data.next = 0.into();
            RequesterClient::join(&mut self.notify.requester, &mut self.transport.requesters[MAIL]);
            ResponderClient::join(&mut self.notify.responder, &mut self.transport.responders[MAIL]);
            self.counter_registers.mailbox_events.next = 0.into();
            self.mailbox_occupied.next = 0.into();
        }
        self.notify.awake.next = self.transport.awake.val();
        self.notify.usable_links.next = self.network.usable_links.val();
        self.notify.errand_arrived.next = self.network.errand_arrived.val();

        self.transport.node_id.next = self.node_id.val();
        self.transport.two_lanes.next = false;
        self.transport.one_lock_lane.next = true;
        self.transport.up.next = self.network.may_send.val();
        connect!(self.transport.request_out => self.network.request_out);
        connect!(self.transport.response_out => self.network.response_out);
        connect!(self.network.request_in => self.transport.request_in);
        connect!(self.network.response_in => self.transport.response_in);
        HasteClient::link(&mut self.network.haste, &mut self.transport.haste);
    }
}
