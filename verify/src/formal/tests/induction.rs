//! A broken variant fails within a few cycles of reset, and so never meets the step.

use scivia_hdl::prelude::*;

use super::{emit, proof_of, verdicts};
use crate::formal::{Method, Proof};

const LIMIT: u64 = 20;

#[derive(LogicBlock, Default)]
struct Wrapper {
    clock: Signal<In, Domain>,
    count: Signal<Out, Bits<5>>,
    so_far: Reg<Bits<5>>,
    _last: u64,
}

#[hdl]
impl Logic for Wrapper {
    fn update(&mut self) {
        dff_setup!(self, clock, so_far);
        let count = self.so_far.q.val();
        self.so_far.d.next = if count == self._last { 0.into() } else { count + 1 };
        self.count.next = count;
    }

    fn prove(&mut self) {
        assert("keeps_to_the_limit", count <= LIMIT);
    }
}

/// The search from reset is too short to see the counter wrap.
fn verdict(method: Method, last: u64) -> String {
    let proof = Proof { method, cycles: 3, ..proof_of("wrapper", "keeps_to_the_limit") };
    verdicts(&emit(&Wrapper { _last: last, ..Wrapper::default() }), &[proof]).concat()
}

#[test]
fn step_proves_an_invariant_and_rejects_a_fault_beyond_the_base() {
    for method in [Method::Induction(1), Method::LargeInduction] {
        assert_eq!(verdict(method, LIMIT), "proved", "{method:?}");
        let refusal = verdict(method, LIMIT + 1);
        assert!(refusal.contains("`assert_keeps_to_the_limit` fails in the step"), "{refusal}");
    }
}

#[test]
fn other_methods_reject_a_fault_beyond_their_search() {
    let refusal = verdict(Method::Reachability, LIMIT + 1);
    assert_eq!(refusal, format!("`assert_keeps_to_the_limit` fails in cycle {}", LIMIT + 2));
    let refusal = verdict(Method::Diagrams, LIMIT + 1);
    assert!(refusal.starts_with("an assertion can fail"), "{refusal}");
}
