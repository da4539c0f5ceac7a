//! Random stores, loads and locks have the effects that they would have on local memory.

use proptest::sample::select;
use scivia_sim::pcie::Settings;
use scivia_sim::{Cluster, Error, Event};
use scivia_spec::lock::{Lock, Width};
use scivia_spec::pci::WINDOW_BAR;
use scivia_spec::tlp::Request;
use scivia_spec::window::Atomic;

use super::shared::{PAGE, Shared, wait};
use crate::prelude::*;

const PAGES: usize = 2;

/// Offsets and lengths are cut down to the export's.
#[derive(Clone, Debug)]
enum Step {
    Store(usize, usize),
    /// Stores these lengths one after another, from where the last store ended.
    Append(Vec<usize>),
    /// Stores the enabled bytes of the word that holds this offset.
    Sparse(usize, u8),
    /// All are open at once.
    Loads(Vec<(usize, usize)>),
    /// With `true`, its `arg` is the old value.
    Lock(Lock, Width, usize, bool),
    /// Stores all ones, and finds them with a lock.
    AllOnes(usize),
    Barrier,
    Pause(u64),
}

fn any_step() -> impl Strategy<Value = Step> {
    // Most accesses crowd round the end of a page, so that they overlap.
    let place = || prop_oneof![3 => PAGE - 400..PAGE + 100, 1 => 0..PAGES * PAGE];
    let length = || prop_oneof![1..20usize, 1..700usize];
    let width = select(&[Width::Four, Width::Eight]);
    prop_oneof![
        4 => (place(), length()).prop_map(|(at, length)| Step::Store(at, length)),
        2 => vec(1..40usize, 1..12).prop_map(Step::Append),
        3 => (place(), any::<u8>()).prop_map(|(at, enables)| Step::Sparse(at, enables)),
        2 => vec((place(), length()), 1..6).prop_map(Step::Loads),
        3 => (select(&Lock::ALL), width, place(), any::<bool>())
            .prop_map(|(lock, width, at, matches)| Step::Lock(lock, width, at, matches)),
        1 => prop_oneof![place().prop_map(Step::AllOnes), Just(Step::Barrier)],
        2 => (0..24u64).prop_map(Step::Pause),
    ]
}

struct Program<R> {
    cluster: Cluster,
    shared: Shared,
    rng: R,
    /// Where the last store ended.
    end: usize,
}

impl<R: Rng> Program<R> {
    fn clip(&self, at: usize, length: usize) -> (usize, usize) {
        let at = at % self.shared.length();
        (at, length.min(self.shared.length() - at))
    }

    /// An offset inside the export whose address is a multiple of `bytes`.
    fn align(&self, at: usize, bytes: usize) -> usize {
        let start = self.shared.window.import.start() as usize;
        (start + at % (self.shared.length() - 16)).next_multiple_of(bytes) - start
    }

    fn store(&mut self, at: usize, length: usize) -> Result<(), Error> {
        let (at, length) = self.clip(at, length);
        let bytes: Vec<u8> = (0..length).map(|_| self.rng.random()).collect();
        self.end = at + length;
        self.shared.store(&mut self.cluster, at, &bytes)
    }

    fn store_sparse(&mut self, at: usize, enables: u8) {
        let (at, bytes) = (self.align(at, 8), self.rng.random::<[u8; 8]>());
        for byte in (0..8).filter(|byte| enables >> byte & 1 == 1) {
            self.shared.expected(at, 8)[byte] = bytes[byte];
        }
        let (import, host) =
            (self.shared.window.import, self.cluster.host(self.shared.window.node));
        let address = host.bar(WINDOW_BAR).address + import.window() + import.start() + at as u64;
        let (low, high) = (enables & 0xf, enables >> 4);
        // A request of two doublewords must enable a byte of each.
        let (skipped, dwords, first_enables, last_enables) = match (low, high) {
            (_, 0) => (0, 1, low, 0),
            (0, _) => (4, 1, high, 0),
            _ => (0, 2, low, high),
        };
        let whole = Request::memory_write(address + skipped as u64, 4 * dwords);
        let request = Request { first_enables, last_enables, ..whole };
        host.send(
            request,
            &bytes[skipped..skipped + 4 * dwords][request.first_byte() as usize % 4..],
        );
    }

    fn load_all(&mut self, loads: &[(usize, usize)]) -> Result<(), Error> {
        let mut open = Vec::new();
        for &(at, length) in loads {
            let (at, length) = self.clip(at, length);
            open.push((
                self.cluster.start_load(self.shared.window, at as u64, length)?,
                at,
                length,
            ));
        }
        for (load, at, length) in open {
            let bytes = wait(&mut self.cluster, "a load", |cluster| cluster.poll_load(&load))?;
            assert_eq!(bytes, self.shared.expected(at, length), "a load at {at}");
        }
        Ok(())
    }

    fn lock(&mut self, lock: Lock, width: Width, at: usize, matches: bool) -> Result<(), Error> {
        let offset = self.align(at, width.bytes() as usize) as u64;
        let arg = if matches { self.shared.value(offset, width) } else { self.rng.random() };
        let atomic = Atomic { lock, width, offset, data: self.rng.random(), arg };
        let old = self.cluster.atomic(self.shared.window, atomic)?;
        assert_eq!(old, Ok(self.shared.apply(atomic)), "{atomic:?}");
        Ok(())
    }

    fn run(&mut self, step: &Step) -> Result<(), Error> {
        match *step {
            Step::Store(at, length) => self.store(at, length)?,
            Step::Append(ref lengths) => {
                lengths.iter().try_for_each(|&length| self.store(self.end, length))?;
            }
            Step::Sparse(at, enables) => self.store_sparse(at, enables),
            Step::Loads(ref loads) => self.load_all(loads)?,
            Step::Lock(lock, width, at, matches) => self.lock(lock, width, at, matches)?,
            Step::AllOnes(at) => {
                let word = self.align(at, 8);
                self.shared.store(&mut self.cluster, word, &[0xff; 8])?;
                self.lock(Lock::LittleAdd, Width::Eight, at, false)?;
            }
            Step::Barrier => {
                assert_eq!(self.cluster.barrier(self.shared.window)?, Ok(()));
                self.shared.assert_memory(&self.cluster);
            }
            Step::Pause(cycles) => self.cluster.run(cycles)?,
        }
        Ok(())
    }
}

type Case = (Settings, [usize; 2], (usize, f64), Vec<Step>);

fn accesses_act_as_on_local_memory(
    rig: &Rig,
    (host, nodes, (margin, ber), steps): Case,
) -> Verdict {
    let mut cluster = rig.cluster(host)?;
    let shared = Shared::new(rig, &mut cluster, nodes, (PAGES, margin), true)?;
    cluster.inject(Event::BitErrors(ber))?;
    let mut program = Program { cluster, shared, rng: rig.rng(), end: 0 };
    Ok(steps.iter().chain([&Step::Barrier]).try_for_each(|step| program.run(step))?)
}

fn any_case(design: &Design) -> impl Strategy<Value = Case> + use<> {
    let sizes = (select(&[64, 4, 8, 256]), select(&[64, 8, 128, 512]));
    let host = (any_host(design), sizes).prop_map(|(host, (store_bytes, load_bytes))| Settings {
        store_bytes,
        load_bytes,
        ..host
    });
    let nodes = prop_oneof![4 => any_pair(design), 1 => Just([hosts(design)[1]; 2])];
    let margin = prop_oneof![Just(0), 1..100usize];
    (host, nodes, (margin, select(&[0.0, 1e-5, 5e-5])), vec(any_step(), 1..80))
}

properties! {
    design: "topology: {ring: 2}";
    accesses_act_as_on_local_memory(design): 16 cases of any_case(design);
}
