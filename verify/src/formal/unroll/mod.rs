//! Asks about several cycles of a block as one circuit, for ABC's SAT solver.
//!
//! z3 is slow over hundreds of assertions, and Yosys over the gates of a RAM. This builds only the
//! bits that an assertion depends on, and of a RAM only the words that are read.

mod cycles;
mod netlist;
mod words;

use std::{panic, thread};

use crate::aig::Literal;
use cycles::Cycles;
pub use netlist::Netlist;

/// A bit is worked out by recursion, through every cycle before it.
const STACK_BYTES: usize = 512 << 20;

#[derive(Clone, Copy)]
pub enum Unrolling {
    /// An output for each assertion: it fails a cycle after all of them held.
    Step,
    /// An output for each of so many cycles from the start: an assertion fails in it.
    Start(usize),
}

impl Netlist {
    /// In AIGER. An output is true only if the assumptions have been met so far.
    pub fn unroll(&self, unrolling: Unrolling) -> Vec<u8> {
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let worker = builder.spawn_scoped(scope, || self.circuit(unrolling));
            let result = worker.expect("a thread can be started").join();
            result.unwrap_or_else(|reason| panic::resume_unwind(reason))
        })
    }

    fn circuit(&self, unrolling: Unrolling) -> Vec<u8> {
        let (count, from_start) = match unrolling {
            Unrolling::Step => (2, false),
            Unrolling::Start(count) => (count, true),
        };
        let mut cycles = Cycles::new(self, count, from_start);
        let (mut given, mut outputs) = (Literal::TRUE, Vec::new());
        for cycle in 0..count {
            let mut bit = |id| cycles.bit(id, 0, cycle);
            let assumed: Vec<Literal> = self.assumptions.iter().map(|&id| bit(id)).collect();
            let failures: Vec<Literal> = self.failures.iter().map(|&(_, id)| bit(id)).collect();
            let gates = &mut cycles.gates;
            given = gates.all(assumed.into_iter().chain([given]));
            let fails = gates.any(failures.iter().copied());
            if from_start {
                outputs.push(gates.and(given, fails));
            } else if cycle == 0 {
                given = gates.and(given, !fails);
            } else {
                outputs.extend(failures.into_iter().map(|failure| gates.and(given, failure)));
            }
        }
        // ABC's `bmc3` takes no circuit without a register.
        cycles.gates.register();
        cycles.gates.aiger(&outputs)
    }
}
