//! `Synchroniser` and `ResetSynchroniser`, and the list of a module's crossings.

use scivia_hdl::prelude::*;
use scivia_hdl::{Crossing, CrossingKind};
use scivia_verify::prelude::Bench;

use crate::rtl_of;

#[derive(LogicBlock, Default)]
struct Crossings {
    push_clock: Signal<In, Domain>,
    pop_clock: Signal<In, Domain>,
    push: Sink<Bits<16>>,
    pop: Source<Bits<16>>,
    cause: Signal<In, bool>,
    caused: Signal<Out, bool>,
    heard: Signal<Out, bool>,
    fifo: CrossingFifo<16>,
    reset: ResetSynchroniser,
    synchroniser: Synchroniser<bool>,
}

#[hdl]
impl Logic for Crossings {
    fn update(&mut self) {
        self.fifo.push_clock.next = self.push_clock.val();
        self.fifo.pop_clock.next = self.pop_clock.val();
        connect!(self.push => self.fifo.push);
        connect!(self.fifo.pop => self.pop);
        self.reset.clk.next = self.pop_clock.val().clk;
        self.reset.cause.next = self.cause.val();
        self.caused.next = self.reset.rst.val();
        self.synchroniser.clock.next = Domain { clk: self.pop_clock.val().clk, rst: false };
        self.synchroniser.d.next = self.cause.val();
        self.heard.next = self.synchroniser.q.val();
    }
}

#[test]
fn pulse_while_the_clock_stands_still_becomes_a_reset_and_no_level() {
    let bench = Bench::new(&rtl_of(&Crossings::default()), "crossings", 1).unwrap();
    let watch = |cause: &[u64]| {
        for &level in cause {
            bench.set("cause", level);
            bench.get("caused");
        }
        let mut seen = [String::new(), String::new()];
        for _ in 0..6 {
            seen[0] += &bench.get("caused").to_string();
            seen[1] += &bench.get("heard").to_string();
            for level in [1, 0] {
                bench.set("pop_clk", level);
                bench.get("heard");
            }
        }
        seen
    };
    bench.set("pop_clk", 0);
    watch(&[0]);
    assert_eq!(watch(&[1, 0]), ["001100", "000000"]);
    assert_eq!(watch(&[1]), ["001111", "001111"]);
}

#[test]
fn module_lists_every_crossing_below_it() {
    let modules = scivia_hdl::emit("t", &[&Crossings::default()]).unwrap();
    let listed = |kind| {
        let all = modules.last().unwrap().crossings.iter();
        let path = |crossing: &Crossing| crossing.path.join(".");
        Vec::from_iter(all.filter(|crossing| crossing.kind == kind).map(path))
    };
    assert_eq!(listed(CrossingKind::Reset), ["reset"]);
    assert_eq!(listed(CrossingKind::Memory), ["fifo.entries"]);
    let synchronisers = listed(CrossingKind::Synchroniser);
    assert_eq!((synchronisers.len(), &*synchronisers[0]), (6 + 1, "fifo.writer.position"));
    for module in modules.iter().filter(|module| module.crossings.len() == 1) {
        let register = module.crossings[0].kind.register();
        assert!(module.text.contains(&format!("] {register};")), "{}", module.text);
    }
}
