//! Checks run in the simulators, say which of them failed, and leave the hardware alone.

use std::fs;
use std::process::Command;

use scivia_hdl::prelude::*;
use scivia_sim::Bench;

use crate::{PREFIX, rtl_of};

#[derive(LogicBlock, Default)]
struct Counter {
    clock: Signal<In, Domain>,
    steps: Signal<In, bool>,
    count: Signal<Out, Bits<3>>,
    so_far: Reg<Bits<3>>,
}

#[hdl]
impl Logic for Counter {
    fn update(&mut self) {
        dff_setup!(self, clock, so_far);
        self.so_far.d.next = self.so_far.q.val() + self.steps.val();
        self.count.next = self.so_far.q.val();
    }

    fn check(&mut self) {
        assume("rests_between_steps", !(self.steps.val() & past(self.steps.val())));
    }
}

#[derive(LogicBlock, Default)]
struct Plain {
    clock: Signal<In, Domain>,
    steps: Signal<In, bool>,
    is_odd: Signal<Out, bool>,
    inner: Counter,
}

#[hdl(name = "holder")]
impl Logic for Plain {
    fn update(&mut self) {
        clock!(self, clock, inner);
        self.inner.steps.next = self.steps.val();
        self.is_odd.next = self.inner.count.val().get_bit(0);
    }
}

/// The same hardware.
#[derive(LogicBlock, Default)]
struct Checked {
    twin: Ghost<Counter>,
    clock: Signal<In, Domain>,
    steps: Signal<In, bool>,
    is_odd: Signal<Out, bool>,
    inner: Counter,
}

#[hdl(name = "holder")]
impl Logic for Checked {
    fn update(&mut self) {
        clock!(self, clock, inner);
        self.inner.steps.next = self.steps.val();
        self.is_odd.next = self.inner.count.val().get_bit(0);
    }

    fn check(&mut self) {
        clock!(self, clock, twin);
        self.twin.steps.next = past(self.steps.val() & !self.is_odd.val());
        match self.twin.count.val().to_u64() {
            0 | 1 => cover("is_early", self.is_odd.val()),
            _ => assert("stops_in_time", !self.steps.val()),
        }
    }
}

/// The fault that these steps lead to, from random state.
fn fault_of(steps: &[u64]) -> Option<String> {
    let mut bench = Bench::new(&rtl_of(&Checked::default()), "holder", 1).unwrap();
    bench.reset().unwrap();
    let mut faults = steps.iter().filter_map(|step| {
        bench.set("steps", *step);
        bench.tick().err()
    });
    faults.next().map(|fault| fault.to_string())
}

#[test]
fn failure_in_verilator_names_the_instance_and_the_claim() {
    assert_eq!(fault_of(&[1, 0, 1, 0, 1, 0, 0, 0]), None);
    let broken_promise = fault_of(&[1, 0, 1, 0, 1, 0, 0, 1]).unwrap();
    assert!(broken_promise.contains("t_holder.assert_stops_in_time"), "{broken_promise}");
    let broken_contract = fault_of(&[1, 1]).unwrap();
    assert!(broken_contract.contains(".inner.assume_rests_between_steps"), "{broken_contract}");
}

#[test]
fn icarus_reports_a_failure_only_after_the_first_reset() {
    let bench = "module bench; reg clk = 0, rst = 0; always #5 clk = !clk;
        t_holder holder (.clk(clk), .rst(rst), .steps(1'b1), .is_odd());
        initial begin #40 rst = 1; #10 rst = 0; #20 $finish; end endmodule\n";
    let modules = scivia_hdl::emit(PREFIX, &[&Checked::default()]).unwrap();
    let text: String = modules.iter().map(|module| module.text.as_str()).chain([bench]).collect();
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("all.v"), text).unwrap();
    let script = "iverilog -g2012 -DSCIVIA_CHECKS all.v && vvp -n a.out";
    let run = Command::new("sh").args(["-c", script]).current_dir(&folder).output().unwrap();
    let log = String::from_utf8_lossy(&run.stdout);
    assert_eq!(log.matches("ERROR").count(), 1, "{run:?}");
    assert!(log.contains("bench.holder.inner.assume_rests_between_steps"), "{log}");
}

#[test]
fn checks_change_no_module_and_nothing_above_their_define() {
    let hardware = |block: &dyn Block| {
        let modules = scivia_hdl::emit(PREFIX, &[block]).unwrap().into_iter();
        let above = |text: &str| {
            let end = text.find("`ifdef SCIVIA_CHECKS").or(text.find("endmodule"));
            text[..end.unwrap()].to_owned()
        };
        Vec::from_iter(modules.map(|module| above(&module.text)))
    };
    assert_eq!(hardware(&Checked::default()), hardware(&Plain::default()));
}
