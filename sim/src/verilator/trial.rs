//! Switches mutants on in a model that holds many, and records what its instances then do.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::ptr;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use libloading::os::unix::Library;

use super::Fault;
use crate::verilator::RESET_CYCLES;

/// What a switch calls as its instance is made. The answer is null unless its mutant is chosen.
const CALL: &str = "scivia_mutant(";
const HOOK: &str = "EXPORT bool* (*scivia_connect)(uint32_t);
bool* (*scivia_connect)(uint32_t);
bool* scivia_mutant(uint32_t number) { return scivia_connect(number); }
";
/// Until then an instance may be in its first reset, with any values in its registers.
const FIRST_EVALUATIONS: u64 = 2 * RESET_CYCLES as u64 + 2;

/// What became of the instances that some work made.
#[derive(Clone, Debug, Default)]
pub struct Trial {
    /// The mutants that they held, chosen or not.
    pub held: BTreeSet<u32>,
    /// The chosen mutants that changed their bits.
    pub activated: BTreeSet<u32>,
    pub evaluations: u64,
    /// Whether the evaluations ran out, which is a fault of every instance.
    pub was_stopped: bool,
    /// Since the first instance was made, and so without compiling its model.
    pub time: Duration,
}

struct Ongoing {
    chosen: Vec<u32>,
    limit: u64,
    evaluations: AtomicU64,
    trial: Mutex<(Trial, Option<Instant>)>,
}

/// A chosen mutant, and where one of its switches writes whether it is changing its bit.
type Probe = (u32, Arc<AtomicBool>);

thread_local! {
    /// With the probes of the instance that is being made.
    static ONGOING: RefCell<Option<(Arc<Ongoing>, Vec<Probe>)>> = const { RefCell::new(None) };
}

impl Trial {
    /// A Verilog module that takes the place of Yosys's `$mux`. It gives `B` if its mutant is
    /// chosen, and otherwise `A`.
    pub fn switch(module: &str, mutant: u32) -> String {
        format!(
            r#"module {module} #(parameter WIDTH = 1) (input A, input B, input S, output Y);
  reg [63:0] probe;
  initial probe = $c64("[] {{ bool* {CALL}uint32_t); return (QData){CALL}{mutant}); }}()");
  always @* if (probe != 0) $c("*(bool*)", probe, " = ", A != B, ";");
  assign Y = probe != 0 ? B : A;
endmodule
"#
        )
    }

    /// Does `work`. Each instance that it makes on this thread has the `chosen` mutants, and all
    /// together get `limit` evaluations.
    pub fn run<T>(chosen: &[u32], limit: u64, work: impl FnOnce() -> T) -> (T, Self) {
        let (evaluations, trial) = Default::default();
        let ongoing = Arc::new(Ongoing { chosen: chosen.to_vec(), limit, evaluations, trial });
        let outer = ONGOING.replace(Some((ongoing.clone(), Vec::new())));
        let result = work();
        ONGOING.set(outer);
        let (trial, start) = std::mem::take(&mut *ongoing.trial());
        let evaluations = ongoing.evaluations.load(Relaxed);
        let time = start.as_ref().map(Instant::elapsed).unwrap_or_default();
        (result, Self { evaluations, was_stopped: evaluations > limit, time, ..trial })
    }
}

impl Ongoing {
    fn trial(&self) -> MutexGuard<'_, (Trial, Option<Instant>)> {
        self.trial.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The C++ that a model needs after the shim, if its Verilog has switches.
pub(super) fn hook<'a>(mut texts: impl Iterator<Item = &'a str>) -> Option<&'static str> {
    texts.any(|text| text.contains(CALL)).then_some(HOOK)
}

/// Lets a model's switches ask whether they are chosen, if it has any.
pub(super) fn attach(library: &Library) {
    type Connect = extern "C" fn(u32) -> *mut bool;
    // SAFETY: this is the variable's type in `HOOK`, and it is never given another value.
    unsafe {
        if let Ok(variable) = library.get::<*mut Connect>(b"scivia_connect") {
            variable.write(connect);
        }
    }
}

extern "C" fn connect(mutant: u32) -> *mut bool {
    ONGOING.with_borrow_mut(|ongoing| {
        let Some((ongoing, probes)) = ongoing else { return ptr::null_mut() };
        ongoing.trial().0.held.insert(mutant);
        if !ongoing.chosen.contains(&mutant) {
            return ptr::null_mut();
        }
        let differs = Arc::new(AtomicBool::new(false));
        probes.push((mutant, differs.clone()));
        differs.as_ptr()
    })
}

/// One instance's part in a trial. The instance may be evaluated only while this lasts.
pub(super) struct Entrant {
    ongoing: Arc<Ongoing>,
    evaluations: u64,
    quiet: Vec<Probe>,
    activated: Vec<Probe>,
}

impl Entrant {
    /// For the instance that this thread has just made, if a trial is going on.
    pub fn new() -> Option<Self> {
        ONGOING.with_borrow_mut(|ongoing| {
            let (ongoing, probes) = ongoing.as_mut()?;
            ongoing.trial().1.get_or_insert_with(Instant::now);
            let (ongoing, quiet) = (ongoing.clone(), std::mem::take(probes));
            Some(Self { ongoing, evaluations: 0, quiet, activated: Vec::new() })
        })
    }

    /// Follows each evaluation.
    pub fn count(&mut self) -> Result<(), Fault> {
        self.evaluations += 1;
        if self.evaluations > FIRST_EVALUATIONS {
            self.activated.extend(self.quiet.extract_if(.., |(_, differs)| differs.load(Relaxed)));
        }
        if self.ongoing.evaluations.fetch_add(1, Relaxed) >= self.ongoing.limit {
            return Err(Fault("the trial's evaluations have run out".into()));
        }
        Ok(())
    }
}

impl Drop for Entrant {
    fn drop(&mut self) {
        self.ongoing.trial().0.activated.extend(self.activated.iter().map(|(mutant, _)| mutant));
    }
}
