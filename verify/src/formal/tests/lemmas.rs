//! A lemma is taken for granted only while the proof that implies it holds.

use scivia_hdl::prelude::*;

use super::{emit, goals_of, proof_of, verdicts};
use crate::formal::{Method, Proof, built_in, with_premises};

#[derive(LogicBlock, Default)]
struct Wishful {
    clock: Signal<In, Domain>,
    steps: Signal<In, bool>,
    address: Signal<Out, Bits<16>>,
    cursor: Cursor,
}

#[hdl]
impl Logic for Wishful {
    fn update(&mut self) {
        clock!(self, clock, cursor);
        self.cursor.steps.next = self.steps.val();
        self.address.next = self.cursor.address.val();
    }

    fn prove(&mut self) {
        lemma("never_steps", !self.steps.val());
        assert("stays", !self.address.val().any());
    }
}

#[test]
fn lemma_that_no_proof_implies_is_an_assertion() {
    let modules = emit(&Wishful { cursor: Cursor::new(2), ..Wishful::default() });
    let proofs = [built_in(), vec![proof_of("wishful", "stays")]].concat();
    assert_eq!(verdicts(&modules, &proofs), ["proved", "`lemma_never_steps` fails in cycle 1"]);
}

#[test]
fn fifo_brings_its_cursor_along_and_fails_with_it() {
    let mut modules = emit(&Fifo::<bool>::new(32));
    let mut proofs = built_in();
    proofs.retain(|proof| matches!(proof.block, "cursor" | "fifo"));
    let goals = goals_of(&modules, &proofs);
    assert_eq!(with_premises(goals.clone(), &goals[1..]).len(), 2);

    // These taps leave addresses out of the round, which only the cursor's own proof sees.
    let cursor = modules.iter_mut().find(|module| module.block == "cursor").unwrap();
    cursor.text = cursor.text.replace("TAPS = 16'd20;", "TAPS = 16'd16;");
    let [cursor, fifo] = &verdicts(&modules, &proofs)[..] else { panic!("{goals:?}") };
    assert!(cursor.contains("`assert_alone_"), "{cursor}");
    assert_eq!(fifo, "it rests on proof::cursor::visits_each_address_once, which is not proved");
}

/// With no proof of the cursor, each lemma is an assertion. A depth of 3 has a counter for a cursor.
#[test]
fn lemmas_of_small_queues_hold_with_nothing_taken_for_granted() {
    let queues: [(_, &dyn Block); 2] =
        [("fifo", &Fifo::<bool>::new(3)), ("block_fifo", &BlockFifo::<bool>::new(4))];
    for (block, queue) in queues {
        let proof = Proof { method: Method::Reachability, ..proof_of(block, "order_keeps_order") };
        assert_eq!(verdicts(&emit(queue), &[proof]), ["proved"], "{block}");
    }
}

#[test]
fn lemma_of_a_small_rota_holds_with_nothing_taken_for_granted() {
    let design = super::design();
    let modules = scivia_rtl::verilog(design.name(), &design.params()).unwrap();
    let proof = Proof {
        method: Method::Reachability,
        ignoring: &["turns.*"],
        ..proof_of("rota", "stays_awake_while_it_owes")
    };
    assert_eq!(verdicts(&modules, &[proof]), ["proved"]);
}
