//! Each check passes on what is sound, and fails on a planted fault.

use std::process::Command;

use rand::SeedableRng;
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_sim::{Cluster, Setup};

use super::exchange::Exchange;
use super::*;
use crate::prelude::Rng;

const AXI: &str = include_str!("../../../examples/axi.yaml");

fn generated(yaml: &str) -> (Design, Rtl) {
    let design = Design::parse(yaml).unwrap();
    let rtl = Rtl::generate(&design).unwrap();
    (design, rtl)
}

#[test]
fn axi_node_shows_no_x_unless_a_register_loses_its_reset() {
    let ((design, rtl), folder) = (generated(AXI), tempfile::tempdir().unwrap());
    let outcomes = run(&design, &rtl, &checks(&design, &rtl)[..1], 1, folder.path(), |_| ());
    let Outcome { failure, cycles, notes, .. } = &outcomes.unwrap()[0];
    assert!(failure.is_none() && *cycles > 2000 && notes.is_empty(), "{failure:?} {notes:?}");

    let sound = rtl.source("write_responder").unwrap();
    let damaged = sound.replacen("if (rst) offering <= 1'b0;", "if (1'b0) offering <= 1'b0;", 1);
    assert_ne!(damaged, sound);
    let alone = traffic::record_alone(&design, &rtl, 0, 1).unwrap();
    let damaged = rtl.with_source("write_responder", damaged).unwrap();
    let outcome = checks(&design, &rtl)[0].repeat(&damaged, &[&alone], folder.path()).unwrap();
    let failure = outcome.failure.unwrap();
    assert!(failure.contains("`s_axi_bvalid` is x"), "{failure}");

    let mut replay = Command::new("sh");
    let output = replay.args(["-c", &outcome.replay.unwrap().1]).current_dir(&folder).output();
    assert!(String::from_utf8(output.unwrap().stdout).unwrap().contains("differs s_axi_bvalid"));
    assert!(folder.path().join("wave.fst").metadata().unwrap().len() > 0);
}

#[test]
fn pci_express_nodes_exchange_everything() {
    let (design, rtl) = generated("topology: {ring: 4}");
    let mut cluster = Cluster::new(&design, &rtl, Setup::new(&design)).unwrap();
    let mut exchange = Exchange::new(&mut cluster, Xoshiro256PlusPlus::seed_from_u64(1));
    exchange.everything([0, 2]).and_then(|()| exchange.packets([0, 2])).unwrap();
}

/// Block RAMs of four widths, a LUT RAM, a carry chain and a few LUTs, all of which reach `sum`.
const SPECIMEN: &str = "
module t_ram #(parameter W = 1, A = 1) (input clk, input [15:0] at, input [39:0] d, output reg [W-1:0] q);
  (* ram_style = \"block\", no_rw_check *) reg [W-1:0] words [0:2**A-1];
  integer i;
  initial for (i = 0; i < 8; i = i + 1) words[i % 4 | i / 4 << A - 1] = 11 * i;
  always @(posedge clk) begin
    if (at[6]) words[{at[2], {A-3{1'b0}}, at[1:0]}] <= d;
    else q <= words[{at[5], {A-3{1'b0}}, at[4:3]}];
  end
endmodule
module t_top (input clk, input rst, input [15:0] at, input [39:0] d, output reg [35:0] sum, output y);
  wire [35:0] a; wire [17:0] b; wire [8:0] c; wire [1:0] e;
  t_ram #(36, 9) ra (clk, at, d, a); t_ram #(18, 10) rb (clk, at, d, b);
  t_ram #(9, 11) rc (clk, at, d, c); t_ram #(2, 13) re (clk, at, d, e);
  always @(posedge clk) sum <= rst ? 0 : a + {e, c, b};
  assign y = ^at[15:12];
endmodule";

#[test]
fn netlist_equals_the_rtl_unless_a_lut_is_wrong() {
    let (rtl, folder) = (Rtl::from_files("t", [("t.v", SPECIMEN)]), tempfile::tempdir().unwrap());
    let model = rtl.model("top").unwrap();
    let (mut top, mut rng) = (model.instance(1), Xoshiro256PlusPlus::seed_from_u64(1));
    let [reset, at, data] = ["rst", "at", "d"].map(|name| model.port(name).unwrap());
    top.start_recording();
    for cycle in 0..300 {
        top.set(reset, (cycle < 8).into());
        top.set(at, rng.random());
        top.set(data, rng.random());
        top.tick().unwrap();
    }
    let run = Run::new("random", top.take_recording().unwrap(), false);

    let netlist = netlist::synthesise("t_top", vec![SPECIMEN.into()], folder.path()).unwrap();
    assert_eq!(netlist.matches("  block_ram_model #(").count(), 4);
    let repeat = |netlist: &str| netlist::repeat("t", "top", netlist, &run).unwrap();
    assert_eq!(repeat(&netlist), Repeat { cycles: 292, fault: None });
    let wrong = netlist.replacen("16'h6996", "16'h6997", 1);
    assert!(repeat(&wrong).fault.unwrap().contains("`y` is 1"));
}
