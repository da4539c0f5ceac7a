//! The words of a [`CrossingFifo`](super::CrossingFifo).

use super::CrossingKind;
use crate::declaration::Primitive;
use crate::prelude::*;

/// The most bits in an entry.
pub(super) const WIDEST: usize = 128;

#[derive(LogicInterface, Default)]
pub(super) struct RamPorts {
    pub write_clk: Signal<In, bool>,
    pub write_enable: Signal<In, bool>,
    pub write_address: Signal<In, Bits<8>>,
    pub write_data: Signal<In, Bits<WIDEST>>,
    pub read_clk: Signal<In, bool>,
    pub read_enable: Signal<In, bool>,
    pub read_address: Signal<In, Bits<8>>,
    pub read_data: Signal<Out, Bits<WIDEST>>,
}

#[derive(LogicBlock)]
pub(super) struct CrossingRam {
    pub port: Narrow<RamPorts>,
    _width: usize,
    _depth: usize,
}

impl CrossingRam {
    pub fn new(width: usize, depth: usize) -> Self {
        assert!(width <= WIDEST, "an entry of {width} bits is wider than {WIDEST}");
        let port = Narrow::new([
            ("write_address", clog2(depth)),
            ("write_data", width),
            ("read_address", clog2(depth)),
            ("read_data", width),
        ]);
        Self { port, _width: width, _depth: depth }
    }
}

impl Logic for CrossingRam {
    fn update(&mut self) {}

    fn hdl(&self) -> Verilog {
        let (top, last) = (self._width - 1, self._depth - 1);
        let body = format!(
            r#"
  (* scivia_crossing = "memory", ram_style = "distributed" *)
  reg [{top}:0] crossing_ram [0:{last}];
  (* keep = "true" *) reg [{top}:0] crossing_word;

  // A transceiver's pins show it before the first read.
  initial crossing_word = 0;
  always @(posedge port_write_clk)
    if (port_write_enable) crossing_ram[port_write_address] <= port_write_data;
  always @(posedge port_read_clk)
    if (port_read_enable) crossing_word <= crossing_ram[port_read_address];
  assign port_read_data = crossing_word;"#
        );
        let doc = "A RAM that one clock writes and another reads, two cycles later at the soonest.\n\n\
                   Limit the paths from `crossing_ram` to `crossing_word` to one period of the reader's.";
        Primitive { name: "crossing_ram", doc, body }.declare_crossing(CrossingKind::Memory)
    }
}
