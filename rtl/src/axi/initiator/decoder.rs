//! Takes the commands of AW or AR, and finds where each leads.

use scivia_hdl::prelude::*;
use scivia_spec::axi::{Config, REGISTER_BYTES, REGISTERS, WINDOW_GRAIN, burst, response};

use super::records::{Burst, Command, Page};
use super::window_map::WindowMap;

const _: () = assert!(REGISTER_BYTES == WINDOW_GRAIN, "the registers are page 0");

#[derive(LogicBlock, Default)]
pub(in crate::axi) struct BurstDecoder {
    pub clock: Signal<In, Domain>,
    /// Its `ready` is a register, and low during reset.
    pub commands: Sink<Command>,
    pub bursts: Source<Burst>,
    pub busy: Signal<Out, bool>,
    open: Reg<bool>,
    full: Reg<bool>,
    command: DataReg<Command>,
    windows: Optional<WindowMap>,
    page: Signal<Local, Page>,
    is_mapped: Signal<Local, bool>,
}

impl BurstDecoder {
    pub(in crate::axi) fn new(config: &Config) -> Self {
        let windows = Optional::when(!config.windows.is_empty(), || WindowMap::new(config));
        Self { windows, ..Self::default() }
    }
}

/// Holds one command, for a cycle or, with windows, for three. An address that leads nowhere makes
/// the burst DECERR, and a shape that AXI4 forbids makes it SLVERR.
#[hdl]
impl Logic for BurstDecoder {
    fn update(&mut self) {
        dff_setup!(self, clock, open, full, command);
        let full = self.full.q.val();
        let command = self.command.q.val();
        if self.windows.is_present() {
            clock!(self, clock, windows);
            self.windows.asks.next = full;
            self.windows.address.next = command.address;
            self.bursts.valid.next = full & self.windows.knows.val();
            self.page.next = self.windows.page.val();
            self.is_mapped.next = self.windows.is_mapped.val();
        } else {
            self.bursts.valid.next = full;
            self.page.next = Page {
                node: command.address.get_bits::<16>(48),
                number: command.address.get_bits::<36>(12),
            };
            self.is_mapped.next = true;
        }

        self.commands.ready.next = self.open.q.val();
        let holds = self.commands.fires() | (full & !self.bursts.fires());
        self.full.d.next = holds;
        self.open.d.next = !holds;
        self.busy.next = full;
        if !full {
            self.command.d.next = self.commands.data.val();
        }

        let size = command.size.resize::<2>();
        let unit = concat::<3>((size.all(), size.get_bit(1), size.any()));
        let is_aligned = !(command.address.resize::<3>() & unit).any();
        let may_wrap = is_aligned & matches!(command.length.to_u64(), 1 | 3 | 7 | 15);
        let is_legal = !command.size.get_bit(2)
            & match command.kind.to_u64() {
                burst::FIXED | burst::INCR => true,
                burst::WRAP => may_wrap,
                _ => false,
            };
        let page = self.page.val();
        let is_local = page.node == REGISTERS as u64;
        let exists = self.is_mapped.val() & !(is_local & page.number.any());
        self.bursts.data.next = Burst {
            id: command.id,
            page,
            address: command.address.resize::<12>(),
            further_beats: command.length,
            unit,
            moving: match command.kind.to_u64() {
                burst::INCR => Bits::<8>::mask(),
                burst::WRAP => command.length.resize::<4>().resize::<8>() << size,
                _ => 0.into(),
            },
            is_wide: size.all() & command.kind.any(),
            is_remote: is_legal & self.is_mapped.val() & !is_local,
            is_register: is_legal & exists & is_local,
            response: if !exists {
                response::DECERR.into()
            } else if is_legal {
                response::OKAY.into()
            } else {
                response::SLVERR.into()
            },
        };
    }

    fn prove(&mut self) {
        assert("takes_one_command_at_a_time", !(full & self.open.q.val()));
    }
}
