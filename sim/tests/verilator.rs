//! The Verilator binding and the block bench, on a small module written for them.

use std::{fs, thread};

use scivia_sim::{Bench, Build, ModelError, Rtl};

const PROBE: &str = "
module t_probe (
    input clk, input rst, input stop, input rude,
    input in_valid, output in_ready, input [11:0] in_data,
    output out_valid, input out_ready, output reg [11:0] out_data,
    input [99:0] wide, output [99:0] inverse, input [39:0] switch, output [39:0] a__b,
    output reg [63:0] unreset, output [63:0] unknown
);
    reg full;
    assign {out_valid, in_ready} = {full & !rude, !full | out_ready};
    assign unknown = 64'bx;
    assign a__b = switch + 1;
    t_invert invert (wide, inverse);
    always @(posedge clk) begin
        if (in_ready) {full, out_data} <= {in_valid, in_data};
        if (rst) full <= 0;
        if (rude) unreset <= unreset + 1;
        if (stop) $stop;
    end
endmodule";
const INVERT: &str = "module t_invert (input [99:0] a, output [99:0] b); assign b = ~a; endmodule";

fn rtl() -> Rtl {
    let unused = ("unused.v", "module t_unused (; this is not Verilog");
    Rtl::from_files("t", [("probe.v", PROBE), ("invert.v", INVERT), unused])
}

fn bench(seed: u64) -> Bench {
    let mut bench = Bench::new(&rtl(), "probe", seed).unwrap();
    bench.reset().unwrap();
    bench
}

#[test]
fn ports_of_every_width_and_name_keep_only_their_own_bits() {
    let bench = bench(1);
    bench.set_wide("wide", &[5, u64::MAX << 1]);
    assert_eq!(bench.get_wide("wide"), [5, (1 << 36) - 2]);
    assert_eq!(bench.get_wide("inverse"), [!5, 1]);
    bench.set("switch", u64::MAX - 1);
    assert_eq!((bench.get("a__b"), bench.width("a__b")), ((1 << 40) - 1, 40));
}

#[test]
fn seed_alone_decides_first_state_and_unknowns_on_any_thread() {
    let model = rtl().model("probe").unwrap();
    let ports = ["unreset", "unknown"].map(|name| model.port(name).unwrap());
    let state = |seed| {
        let instance = model.instance(seed);
        ports.map(|port| instance.get(port))
    };
    let states = || (0..200).map(state).collect::<Vec<_>>();
    let expected = states();
    assert!(expected.windows(2).all(|pair| pair[0][0] != pair[1][0] && pair[0][1] != pair[1][1]));
    thread::scope(|scope| {
        for _ in 0..4 {
            scope.spawn(|| assert_eq!(states(), expected));
        }
    });
}

#[test]
fn bare_loop_and_tick_clock_alike() {
    let model = rtl().model("probe").unwrap();
    let [counting, count] = ["rude", "unreset"].map(|name| model.port(name).unwrap());
    let mut instance = model.instance(1);
    let first = instance.get(count);
    instance.set(counting, 1);
    instance.run_bare(10).unwrap();
    instance.tick().unwrap();
    assert_eq!(instance.get(count), first.wrapping_add(11));
}

#[test]
fn streams_deliver_in_order_at_the_rate_that_stalls_leave() {
    for (stall, cycles) in [(0, 2001..2002), (50, 3500..4500)] {
        let mut bench = bench(2);
        let sender = bench.sender("in", ["data"]);
        let receiver = bench.receiver("out", ["data"]).stalling(stall);
        let monitor = bench.monitor("in_*", ["data"]);
        let items: Vec<_> = (0..2000).map(|item| [item]).collect();
        sender.send_all(items.clone());
        let took = bench.until("all items", 10_000, |_| receiver.len() == items.len()).unwrap();
        assert!(cycles.contains(&took), "{took} cycles");
        assert_eq!((receiver.take_all(), monitor.take_all()), (items.clone(), items));
    }
}

#[test]
fn withdrawn_item_fails_the_bench() {
    let mut bench = bench(3);
    bench.sender("in", ["data"]).send([0xab]);
    let receiver = bench.receiver("out", ["data"]).stalling(100);
    let timeout = bench.next(&receiver, 5).unwrap_err();
    assert_eq!(timeout.to_string(), "t_probe, cycle 5: waited 5 cycles for `out`");
    bench.set("rude", 1);
    let fault = bench.tick().unwrap_err();
    assert_eq!(fault.to_string(), "t_probe, cycle 5: `out` withdrew [ab] before ready");
}

#[test]
fn stop_in_the_verilog_ends_one_instance_only() {
    let (mut stopped, mut other) = (bench(4), bench(5));
    stopped.set("stop", 1);
    assert!(stopped.tick().unwrap_err().to_string().contains("probe.v:18"));
    other.run(3).unwrap();
}

#[test]
fn edit_of_a_child_module_takes_effect() {
    let edited = rtl().with_source("invert", INVERT.replace('~', "")).unwrap();
    assert_eq!(Bench::new(&edited, "probe", 1).unwrap().get_wide("inverse"), [0, 0]);
}

#[test]
fn errors_name_the_module_the_port_or_the_line() {
    assert!(matches!(rtl().model("absent"), Err(ModelError::NoModule(name)) if name == "t_absent"));
    let port = rtl().build("probe", Build::Quick).unwrap().port("absent").unwrap_err();
    assert!(port.to_string().contains("in_valid"));
    assert!(rtl().model("unused").unwrap_err().to_string().contains("rtl/unused.v:1"));
}

#[test]
fn designs_that_share_a_model_keep_their_own_names() {
    for name in ["t", "other"] {
        let file = |module: &str, text: &str| {
            (format!("{name}_{module}.v"), text.replace("t_probe", &format!("{name}_probe")))
        };
        let flat = PROBE.replace("t_invert invert (wide, inverse);", "");
        let rtl = Rtl::from_files(name, [file("probe", &flat)]);
        let mut bench = Bench::new(&rtl, "probe", 1).unwrap();
        bench.set("stop", 1);
        let fault = bench.tick().unwrap_err().to_string();
        assert!(fault.contains(&format!("rtl/{name}_probe.v:18")), "{fault}");
    }
}

#[test]
fn wave_file_spans_every_cycle() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a wave.fst");
    Bench::recording(&rtl(), "probe", 1, &path).unwrap().run(50).unwrap();
    // An FST header has a type, a length, and the first and last times.
    assert_eq!(fs::read(&path).unwrap()[17..25], 99u64.to_be_bytes());
}
