//! Coverage names the gaps of a small design, and excludes only what is out of reach.

use std::thread;

use scivia_sim::{Bench, Rtl};
use scivia_verify::coverage::{Coverage, Item, Measurement, Module};

/// `state` is never 2, nor `word[3]` ever 1. Nothing moves `late_clk`.
const NODE: &str =
    "module t_node (input clk, input rst, input late_clk, input [2:0] a, output [3:0] word);
  reg [1:0] state;
  reg [3:0] ram [0:3];
  reg late;
  always @(posedge clk)
    if (rst) state <= 0;
    else case (state)
      0: state <= 1;
      1: state <= 0;
      default: state <= 2;
    endcase
  always @(posedge clk) ram[state] <= {1'b0, a};
  always @(posedge late_clk) late <= a[0];
  assign word = ram[state];
  t_leaf tied (.clk(clk), .rst(rst), .clears(1'b0), .loads(1'b0), .wide(70'd0));
  t_leaf free (.clk(clk), .rst(rst), .clears(1'b0), .loads(&a), .wide({a[0], 68'd0, a[2]}));
`ifndef SYNTHESIS
  reg ghost;
  always @(posedge clk) if (late) ghost <= 1;
  always @(posedge clk) cover_packet_one: cover (a == 1);
  always @(posedge clk) cover_busy_seven: cover (a == 7);
`endif
endmodule";
const LEAF: &str =
    "module t_leaf (input clk, input rst, input clears, input loads, input [69:0] wide);
  reg full;
  always @(posedge clk)
    if (rst) full <= 0;
    else if (clears) full <= 0;
    else if (loads) full <= 1;
endmodule";

fn measure(run: impl Fn(&Rtl)) -> Coverage {
    let rtl = Rtl::from_files("t", [("t_node.v", NODE), ("t_leaf.v", LEAF)]);
    let measurement = Measurement::begin(&rtl, &["node"]).unwrap();
    run(measurement.rtl());
    measurement.finish().unwrap()
}

/// Resets a block twice, and then gives a port these values for four cycles each.
fn drive(rtl: &Rtl, module: &str, port: &str, values: &[u64]) {
    let mut bench = Bench::new(rtl, module, 1).unwrap();
    for _ in 0..2 {
        bench.reset().unwrap();
        bench.tick().unwrap();
    }
    for &value in values {
        bench.set(port, value);
        (0..4).for_each(|_| bench.tick().unwrap());
    }
}

fn listed(module: &Module, chosen: fn(Item) -> bool) -> String {
    let branches = module.branches.iter().filter(|branch| chosen(branch.item));
    let branches = branches.map(|branch| format!("{}:{}", branch.line, branch.kind));
    let bits = module.signals.iter().flat_map(|signal| signal.runs(chosen));
    Vec::from_iter(branches.chain(bits)).join(" ")
}

#[test]
fn gaps_and_exclusions_are_exactly_the_known_ones() {
    let coverage = measure(|rtl| {
        thread::scope(|scope| {
            scope.spawn(|| drive(rtl, "node", "a", &[1, 0]));
            // `a[2]` rises, but never falls.
            scope.spawn(|| drive(rtl, "node", "a", &[2, 4]));
        });
    });
    let [leaf, node] = &coverage.modules[..] else { panic!("there are two modules") };
    assert_eq!(listed(node, Item::is_gap), "13:block a[2] late_clk word[2] late");
    assert_eq!(listed(node, Item::is_excluded), "10:case word[3] state[1]");
    assert_eq!(listed(leaf, Item::is_gap), "6:if loads wide[0] full");
    assert_eq!(listed(leaf, Item::is_excluded), "5:if clears wide[68:1]");
    let bins = Vec::from_iter(node.bins.iter().map(|bin| (bin.group(), bin.hit)));
    assert_eq!(bins, [("packet kinds", true), ("busy phases", false)]);
    assert_eq!((node.line().fraction(), node.line().raw_fraction()), (6.0 / 7.0, 6.0 / 8.0));
    assert_eq!(coverage.refuted(), [""; 0]);
}

#[test]
fn bench_counts_for_its_module_but_not_for_what_the_node_ties_off() {
    let coverage = measure(|rtl| {
        drive(rtl, "leaf", "loads", &[1, 0]);
        drive(rtl, "leaf", "clears", &[1, 0]);
    });
    let [leaf, node] = &coverage.modules[..] else { panic!("there are two modules") };
    assert_eq!(listed(leaf, Item::is_gap), "wide[0] wide[69] full");
    assert_eq!((leaf.toggle().hit, leaf.toggle().raw_hit), (3, 4));
    assert_eq!((leaf.toggle().hit_in_a_node, leaf.line().hit_in_a_node), (0, 0));
    assert_eq!((node.line().hit, node.line().total, node.toggle().hit), (0, 7, 0));
    assert_eq!(coverage.refuted(), [""; 0]);
}

#[test]
fn an_exclusion_that_a_node_reaches_is_refuted_and_counts() {
    // The proof reads what synthesis reads, and so holds `hidden` at zero.
    let node = "module t_node (input clk, input rst, input a, output reg q);
  reg hidden;
`ifdef SYNTHESIS
  always @(posedge clk) hidden <= 0;
`else
  always @(posedge clk) hidden <= a;
`endif
  always @(posedge clk)
    if (hidden) q <= 1;
endmodule";
    let rtl = Rtl::from_files("t", [("t_node.v", node)]);
    let measurement = Measurement::begin(&rtl, &["node"]).unwrap();
    drive(measurement.rtl(), "node", "a", &[1, 0]);
    let coverage = measurement.finish().unwrap();
    assert_eq!(coverage.refuted(), ["t_node.v:9: if", "t_node.v:1: q", "t_node.v:2: hidden"]);
    assert_eq!(listed(&coverage.modules[0], Item::is_excluded), "");
}
