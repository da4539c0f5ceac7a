//! The PCI Express port: TLPs on one side; stores, register reads and DMA on the other.

mod arbiter;
mod bar_decoder;
mod byte_shifter;
mod completer;
mod completion_decoder;
mod completion_timer;
mod config_space;
mod framer;
mod inbound;
mod inquiry_decoder;
mod inquiry_queue;
mod msi;
pub mod ports;
mod read_engine;
mod read_requester;
mod receiver;
mod records;
mod reorder_buffer;
mod replier;
mod slot_ring;
mod store_queue;
mod store_word;
mod tag_table;
mod tlp_shape;
mod transmitter;
mod turnstile;
mod window_reader;
mod write_buffer;
mod write_engine;
mod write_splitter;
mod xilinx7;

use scivia_hdl::prelude::*;

use crate::Params;
use completer::Completer;
use config_space::ConfigSpace;
use inbound::TlpInbound;
use msi::Msi;
use ports::{LoadWord, MmioRead, MmioWrite, ReadPort, TlpSink, TlpSource, WindowLoad, WritePort};
use read_engine::ReadEngine;
use records::{BarHits, Bars, Errors, Function, Span};
use replier::{Replier, ReplySource};
use transmitter::TlpTransmitter;
use window_reader::WindowReader;
use write_engine::WriteEngine;
use xilinx7::Xilinx7Adapter;
pub(crate) use xilinx7::{PciLinkWatch, Xilinx7Ports};

#[derive(LogicBlock, Default)]
pub struct Pci {
    pub clock: Signal<In, Domain>,
    pub s_axis_pcie: Optional<TlpSink>,
    pub m_axis_pcie: Optional<TlpSource>,
    /// In place of those two.
    pub xilinx7_: Optional<Xilinx7Ports>,
    /// Must not wait for a host read, whose completion would queue behind it.
    pub mmio_write: Source<MmioWrite>,
    /// One at a time, each to be answered on `mmio_data`.
    pub mmio_read: Source<MmioRead>,
    pub mmio_data: Sink<Bits<32>>,
    /// Each comes after the stores before it have been taken, and may wait for any time.
    pub window_load: Source<WindowLoad>,
    /// Whole answers, in any order. They wait for earlier completions to be made and sent, so no
    /// register may wait for them. Once one has begun, registers wait for its end.
    pub window_data: Sink<LoadWord>,
    /// A pulse. Its MSI follows every write that has been reported `written`.
    pub interrupt: Signal<In, bool>,
    pub send_data: ReadPort,
    pub descriptors: ReadPort,
    pub page_walker: ReadPort,
    pub export_data: ReadPort,
    pub writes: WritePort,
    /// A bit for each of `scivia_spec::pci::QUEUES`.
    pub occupied: Signal<Out, Bits<8>>,
    inbound: TlpInbound,
    completer: Completer,
    window_reader: WindowReader,
    replier: Replier,
    config_space: Optional<ConfigSpace>,
    msi: Optional<Msi>,
    adapter: Optional<Xilinx7Adapter>,
    function: Signal<Local, Function>,
    reader: ReadEngine,
    writer: WriteEngine,
    transmitter: TlpTransmitter,
}

impl Pci {
    pub fn new(params: &Params) -> Self {
        let alone = !params.has_hard_block();
        Self {
            s_axis_pcie: Optional::when(alone, TlpSink::default),
            m_axis_pcie: Optional::when(alone, TlpSource::default),
            xilinx7_: Optional::when(!alone, Xilinx7Ports::default),
            inbound: TlpInbound::new(params),
            window_reader: WindowReader::new(params),
            config_space: Optional::when(alone, || ConfigSpace::new(params)),
            msi: Optional::when(alone, Msi::default),
            adapter: Optional::when(!alone, Xilinx7Adapter::default),
            reader: ReadEngine::new(params),
            writer: WriteEngine::new(),
            ..Self::default()
        }
    }
}

/// A PCI Express function with three BARs, MSI, four read ports and a write port. Configuration space
/// is its own or a hard block's. Moves 256 bytes each way in every 36 cycles. The TLP outputs come from
/// registers.
#[hdl]
impl Logic for Pci {
    fn update(&mut self) {
        clock!(
            self,
            clock,
            inbound,
            completer,
            window_reader,
            replier,
            reader,
            writer,
            transmitter
        );
        let word = self.inbound.word.val();
        let has_window_reads = self.inbound.has_window_reads.val() | self.window_reader.busy.val();
        let has_inquiries = self.inbound.has_inquiries.val() | self.replier.busy.val();
        if self.adapter.is_present() {
            clock!(self, clock, adapter);
            Xilinx7Ports::link(&mut self.xilinx7_, &mut self.adapter.xilinx7_);
            TlpSource::join(&mut self.adapter.received, &mut self.inbound.tlps);
            TlpSource::join(&mut self.transmitter.tlps, &mut self.adapter.sent);
            self.function.next = self.adapter.function.val();
            self.inbound.bars.next = Bars::default();
            self.inbound.hits.next = self.adapter.hits.val();
            self.completer.config_value.next = 0.into();
            self.adapter.welcomes.next = self.inbound.welcomes.val();
            self.adapter.interrupt.next = self.interrupt.val();
            self.adapter.timed_out.next = self.reader.timed_out.val();
            self.adapter.reads_pending.next = self.reader.waiting.val();
            self.adapter.transmitting.next = self.transmitter.occupied.val();
            self.adapter.serving.next =
                self.inbound.has_stores.val() | has_window_reads | has_inquiries;
            self.transmitter.interrupts.valid.next = false;
            self.transmitter.interrupts.data.next = Span::default();
            self.transmitter.message.next = 0.into();
        } else {
            clock!(self, clock, config_space, msi);
            TlpSink::link(&mut self.s_axis_pcie, &mut self.inbound.tlps);
            TlpSource::link(&mut self.m_axis_pcie, &mut self.transmitter.tlps);
            self.function.next = self.config_space.function.val();
            self.inbound.bars.next = self.config_space.bars.val();
            self.inbound.hits.next = BarHits::default();
            self.completer.config_value.next = self.config_space.value.val();
            self.config_space.access.next = self.completer.access.val();
            self.config_space.reads_pending.next = self.reader.waiting.val();
            self.config_space.errors.next = Errors {
                received_abort: self.reader.aborted.val(),
                received_unsupported: self.reader.refused.val(),
                received_poison: word.valid & word.head.poisoned,
                timeout: self.reader.timed_out.val(),
                malformed: self.inbound.malformed.val(),
                unsupported_request: self.completer.refuses.val() | self.inbound.store_missed.val(),
            };
            self.config_space.others_value.next = self.msi.value.val();
            self.msi.write.next = self.config_space.write.val();
            self.msi.interrupt.next = self.interrupt.val();
            connect!(self.msi.spans => self.transmitter.interrupts);
            self.transmitter.message.next = self.msi.message.val();
        }

        let function = self.function.val();
        let id = function.id;
        let bus_master = function.bus_master;
        connect!(self.inbound.stores => self.mmio_write);
        connect!(self.inbound.inquiries => self.completer.inquiries);
        connect!(self.completer.mmio_read => self.mmio_read);
        connect!(self.mmio_data => self.completer.mmio_data);
        self.completer.writes_wait.next = self.writer.busy.val() & bus_master;
        connect!(self.inbound.window_reads => self.window_reader.reads);
        connect!(self.window_reader.loads => self.window_load);
        connect!(self.window_data => self.window_reader.answers);
        ReplySource::join(&mut self.completer.replies, &mut self.replier.local);
        ReplySource::join(&mut self.window_reader.replies, &mut self.replier.window);
        self.replier.id.next = id;

        ReadPort::link(&mut self.send_data, &mut self.reader.ports[0]);
        ReadPort::link(&mut self.descriptors, &mut self.reader.ports[1]);
        ReadPort::link(&mut self.page_walker, &mut self.reader.ports[2]);
        ReadPort::link(&mut self.export_data, &mut self.reader.ports[3]);
        self.reader.id.next = id;
        self.reader.max_read_request.next = function.max_read_request;
        self.reader.completion_timeout.next = function.completion_timeout;
        self.reader.port_stalls.next = self.transmitter.stalled.val() | self.inbound.full.val();
        self.reader.word.next = word;

        connect!(self.writes.request => self.writer.requests);
        connect!(self.writes.data => self.writer.words);
        self.writes.written.next = self.transmitter.written.val();
        self.writer.max_payload.next = function.max_payload;
        self.writer.hold.next = self.completer.holds_writes.val();

        connect!(self.reader.spans => self.transmitter.reads);
        connect!(self.writer.spans => self.transmitter.writes);
        connect!(self.writer.payload => self.transmitter.payload);
        connect!(self.replier.beats => self.transmitter.completions);
        self.transmitter.id.next = id;
        self.transmitter.bus_master.next = bus_master;

        self.occupied.next = concat::<8>((
            self.inbound.has_stores.val(),
            has_window_reads,
            has_inquiries,
            self.transmitter.occupied.val() | self.writer.busy.val() | self.reader.requesting.val(),
            self.reader.occupied.val(),
        ));
    }

    fn check(&mut self) {
        let bytes = self.writes.request.data.val().bytes;
        assume(
            "writes_have_1_to_256_bytes",
            !self.writes.request.fires() | (bytes.any() & (bytes <= 256)),
        );
    }

    fn prove(&mut self) {
        assert(
            "completer_has_the_buffer",
            self.completer.has_replier.val() == self.replier.serves_local.val(),
        );
        assert(
            "window_has_the_buffer",
            self.window_reader.has_replier.val() == self.replier.serves_window.val(),
        );
        assert(
            "completes_in_step",
            self.transmitter.completion_lacking.val() == self.replier.made.lacking.q.val(),
        );
    }
}
