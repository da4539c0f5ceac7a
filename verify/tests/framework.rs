//! The framework finds, shrinks and replays failures, on an adder with a known fault.

use std::num::NonZero;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use scivia_sim::Rtl;
use scivia_verify::prelude::*;
use scivia_verify::{Error, Outcome, Replay, Suite};

/// Loses the carry out of its low byte.
const ADDER: &str = "
module t_adder (input clk, input rst, input [7:0] term, output reg [15:0] sum);
    always @(posedge clk) if (rst) sum <= 0; else sum[7:0] <= sum[7:0] + term;
endmodule";

fn adds(rig: &Rig, terms: Vec<u8>) -> Verdict {
    let mut bench = rig.bench("adder")?;
    bench.reset()?;
    for &term in &terms {
        bench.set("term", term.into());
        bench.tick()?;
    }
    assert_eq!(bench.get("sum"), terms.into_iter().map(u64::from).sum::<u64>(), "the sum is wrong");
    Ok(())
}

fn adder_properties() -> Vec<Property> {
    vec![
        Property::new("x::adds_many", 20, |search| search.run(vec(any::<u8>(), 50..200), adds)),
        Property::new("x::adds_one", 20, |search| search.run(vec(any::<u8>(), 0..2), adds)),
    ]
}

fn with_suite<T>(verilog: &str, work: impl FnOnce(Suite) -> T) -> T {
    let design = Design::parse("topology: {ring: 2}").unwrap();
    work(Suite::new(&design, &Rtl::from_files("t", [("adder.v", verilog)])))
}

fn first_outcome(suite: Suite) -> Outcome {
    suite.run(&adder_properties(), |_| ()).unwrap().remove(0)
}

fn total(case: &str) -> u64 {
    serde_json::from_str::<Vec<u64>>(case).unwrap().into_iter().sum()
}

#[test]
fn failure_shrinks_to_the_boundary_and_replays_from_its_text() {
    with_suite(ADDER, |suite| {
        let failure = first_outcome(suite).failure.unwrap();
        assert_eq!(total(&failure.case), 256);
        assert!(failure.reason.contains("the sum is wrong"), "{}", failure.reason);

        let replay: Replay = failure.replay.to_string().parse().unwrap();
        let again = suite.replay(&adder_properties(), &replay, None).unwrap().failure.unwrap();
        assert_eq!((again.case, again.reason), (failure.case, failure.reason));
    });
}

#[test]
fn replay_passes_once_the_verilog_is_repaired() {
    let replay = with_suite(ADDER, first_outcome).failure.unwrap().replay;
    let repaired = ADDER.replace("sum[7:0]", "sum");
    let outcome = with_suite(&repaired, |suite| suite.replay(&adder_properties(), &replay, None));
    assert!(outcome.unwrap().failure.is_none());
}

#[test]
fn seed_decides_the_cases_and_shrinking_keeps_to_its_time() {
    let unshrunk = |seed| {
        with_suite(ADDER, |mut suite| {
            (suite.seed, suite.shrink_time) = (seed, Duration::ZERO);
            first_outcome(suite).failure.unwrap().case
        })
    };
    assert_eq!(unshrunk(1), unshrunk(1));
    assert_ne!(unshrunk(1), unshrunk(2));
    assert!(total(&unshrunk(1)) > 1000);
}

#[test]
fn every_case_is_run_and_reported() {
    with_suite(ADDER, |mut suite| {
        suite.cases = NonZero::new(7);
        let passed = AtomicU32::new(0);
        let count = |_: &Property| _ = passed.fetch_add(1, Ordering::Relaxed);
        let outcomes = suite.run(&adder_properties(), count).unwrap();
        let summary: Vec<_> =
            outcomes.iter().map(|o| (&*o.name, o.cases, o.failure.is_none())).collect();
        assert_eq!(summary, [("adds_many", 1, false), ("adds_one", 7, true)]);
        assert_eq!(passed.into_inner(), 7);
    });
}

#[test]
fn verilog_that_does_not_build_is_an_error_and_no_verdict() {
    let result = with_suite("module t_adder (;", |suite| suite.run(&adder_properties(), |_| ()));
    assert!(matches!(result, Err(Error::Model(log)) if log.contains("adder.v:1")));
}

#[test]
fn malformed_replay_is_refused() {
    for text in ["", "a/1/2", "a/1/2/", "a/x/2/0", "a/1/-2/0", "a/1/2/0!", "a/1/2/0/0"] {
        assert!(text.parse::<Replay>().is_err(), "{text}");
    }
}

mod declared {
    use super::*;

    fn sees_the_design(rig: &Rig, node: usize) -> Verdict {
        assert_eq!((rig.design().nodes(), node), (5, 4));
        Ok(())
    }

    properties! {
        design: "topology: {ring: 5}";
        sees_the_design(design): 2 cases of Just(design.nodes() - 1);
    }

    #[test]
    fn name_has_the_module_and_the_check() {
        assert_eq!(properties()[0].name(), "declared::sees_the_design");
    }
}

#[test]
fn a_property_that_does_not_apply_has_no_outcome() {
    let mut properties = adder_properties();
    properties[0] = properties[0].clone().only_if(has_fabric);
    let outcomes = with_suite(ADDER, |suite| suite.run(&properties, |_| ()).unwrap());
    assert_eq!(Vec::from_iter(outcomes.iter().map(|outcome| &outcome.name)), ["adds_one"]);
}
