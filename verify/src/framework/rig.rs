//! What a check is given besides its case.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_gen::Design;
use scivia_sim::pcie::Settings;
use scivia_sim::{Bench, Cluster, ModelError, Reroute, Rtl, Setup};

/// The design under test, and all the randomness that a check may use beyond its case.
pub struct Rig<'a> {
    design: &'a Design,
    rtl: &'a Rtl,
    seeds: RefCell<Xoshiro256PlusPlus>,
    wave: Option<&'a Path>,
    waves: RefCell<Vec<PathBuf>>,
    notes: &'a Notes,
}

/// What all the cases of a property have remarked.
pub(super) type Notes = RefCell<BTreeSet<String>>;

impl<'a> Rig<'a> {
    pub(super) fn new(
        design: &'a Design,
        rtl: &'a Rtl,
        seed: u64,
        wave: Option<&'a Path>,
        notes: &'a Notes,
    ) -> Self {
        let seeds = Xoshiro256PlusPlus::seed_from_u64(seed).into();
        Self { design, rtl, seeds, wave, waves: RefCell::default(), notes }
    }

    pub fn design(&self) -> &'a Design {
        self.design
    }

    pub fn rtl(&self) -> &'a Rtl {
        self.rtl
    }

    /// A bench around a new instance of `module`, not yet reset. It records a wave in a replay.
    pub fn bench(&self, module: &str) -> Result<Bench, ModelError> {
        match self.wave() {
            Some(path) => Bench::recording(self.rtl, module, self.seed(), &path),
            None => Bench::new(self.rtl, module, self.seed()),
        }
    }

    /// The same for a block of `node`. Where nodes differ, each kind has a module of its own.
    pub(crate) fn bench_of(&self, node: usize, block: &str) -> Result<Bench, ModelError> {
        let own = format!("{}_{block}", self.rtl.module_of(node));
        self.bench(if self.rtl.source(&own).is_ok() { &own } else { block })
    }

    /// A running cluster of the design, with such hosts. It records a wave in a replay.
    pub fn cluster(&self, host: Settings) -> Result<Cluster, scivia_sim::Error> {
        Cluster::new(self.design, self.rtl, Setup { host, ..self.setup() })
    }

    /// The default set-up for a cluster, with the next seed and wave file, scattered drivers, and no
    /// network managers whose heartbeats would keep the nodes busy.
    pub fn setup(&self) -> Setup {
        let reroute = Reroute::Hardware;
        let (seed, wave) = (self.seed(), self.wave());
        Setup { seed, wave, reroute, scattered: true, ..Setup::new(self.design) }
    }

    /// The next of a sequence of seeds that a replay repeats.
    pub fn seed(&self) -> u64 {
        self.seeds.borrow_mut().random()
    }

    /// A generator from the next [`seed`](Self::seed), for data that need not shrink.
    pub fn rng(&self) -> Xoshiro256PlusPlus {
        Xoshiro256PlusPlus::seed_from_u64(self.seed())
    }

    /// In a replay, the next file for a wave: `x.fst`, then `x.2.fst` and so on.
    pub fn wave(&self) -> Option<PathBuf> {
        let (first, mut waves) = (self.wave?, self.waves.borrow_mut());
        let path = match waves.len() {
            0 => first.to_owned(),
            earlier => first.with_extension(format!("{}.fst", earlier + 1)),
        };
        waves.push(path.clone());
        Some(path)
    }

    /// Tells the report that this configuration made the check weaker than usual.
    pub fn note(&self, text: &str) {
        self.notes.borrow_mut().insert(text.to_owned());
    }

    pub(super) fn into_waves(self) -> Vec<PathBuf> {
        self.waves.into_inner()
    }
}

/// Runs a check that is no property, and gives its notes too.
pub(crate) fn with_rig<T>(
    design: &Design,
    rtl: &Rtl,
    seed: u64,
    check: impl FnOnce(&Rig) -> T,
) -> (T, Vec<String>) {
    let notes = Notes::default();
    let result = check(&Rig::new(design, rtl, seed, None, &notes));
    (result, Vec::from_iter(notes.into_inner()))
}
