//! Records what the instances of a model do, if it is built as [`Build::Coverage`](super::Build).
//!
//! Each instance keeps its own record, and adds it to the model's [`Tally`] when it is dropped.

use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use libloading::os::unix::Library;

use super::alias::Alias;
use super::model::Handle;

/// What all the finished instances of a model have done.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// A module's points may be listed once for each of its instances.
    pub points: Vec<Point>,
    /// Each public variable of 33 to 64 bits, by name, once for each instance of its module.
    pub words: Vec<(String, Edges)>,
}

/// A block, a branch or a `cover` statement that Verilator counts.
#[derive(Clone, Debug)]
pub struct Point {
    pub file: String,
    pub line: usize,
    pub column: usize,
    pub is_cover: bool,
    /// A cover's label, or else a word such as `block`, `if`, `else` or `case`.
    pub comment: String,
    pub hit: bool,
}

/// The bits of a word that have changed since the end of its instance's first reset.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edges {
    pub rose: u64,
    pub fell: u64,
}

impl Edges {
    pub fn add(&mut self, other: Self) {
        self.rose |= other.rose;
        self.fell |= other.fell;
    }
}

/// A model's side of `meter.cpp`.
#[derive(Clone)]
pub(super) struct Meters {
    addresses: unsafe extern "C" fn(Handle, *mut *const c_void),
    tally: Arc<Mutex<Tally>>,
}

impl Meters {
    /// # Safety
    /// The library was built with `meter.cpp`, and stays loaded.
    pub unsafe fn load(library: &Library, alias: &Alias) -> Result<Self, libloading::Error> {
        // SAFETY: these are the signatures in `meter.cpp`, whose legend lasts for ever.
        let (addresses, legend) = unsafe {
            let legend: unsafe extern "C" fn() -> *const c_char = *library.get(b"scivia_legend")?;
            (*library.get(b"scivia_addresses")?, CStr::from_ptr(legend()).to_string_lossy())
        };
        let mut tally = Tally::default();
        for line in legend.lines() {
            match line.strip_prefix("word\t") {
                Some(name) => tally.words.push((name.to_owned(), Edges::default())),
                None => tally.points.push(Point::described(line, alias)),
            }
        }
        Ok(Self { addresses, tally: Arc::new(Mutex::new(tally)) })
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// # Safety
    /// This thread has just added the world's one instance, and the world outlives the meter.
    pub unsafe fn attach(&self, world: Handle) -> Meter {
        let (points, words) = {
            let tally = self.tally();
            (tally.points.len(), tally.words.len())
        };
        let mut addresses = vec![ptr::null(); points + words];
        // SAFETY: it writes one address for each line of the legend.
        unsafe { (self.addresses)(world, addresses.as_mut_ptr()) };
        let (counters, watched) = addresses.split_at(points);
        let mut meter = Meter {
            model: self.clone(),
            counters: counters.iter().map(|address| address.cast()).collect(),
            words: watched.iter().map(|address| (address.cast(), 0)).collect(),
            edges: vec![Edges::default(); words],
            phase: Phase::Fresh,
        };
        meter.restart();
        meter
    }
}

impl Point {
    fn described(line: &str, alias: &Alias) -> Self {
        let fields = Vec::from_iter(line.split('\t'));
        let field = |key| fields.chunks_exact(2).find(|pair| pair[0] == key).map_or("", |p| p[1]);
        let file = field("filename");
        Self {
            file: alias.own_name(file.strip_prefix("rtl/").unwrap_or(file)),
            line: field("lineno").parse().unwrap_or(0),
            column: field("column").parse().unwrap_or(0),
            is_cover: field("page").starts_with("v_user"),
            comment: field("comment").to_owned(),
            hit: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Fresh,
    FirstReset,
    Running,
}

/// The record of one instance.
pub(super) struct Meter {
    model: Meters,
    counters: Vec<*const u32>,
    /// Each with its last value.
    words: Vec<(*const u64, u64)>,
    edges: Vec<Edges>,
    phase: Phase,
}

impl Meter {
    /// Call it after each evaluation.
    pub fn sample(&mut self, in_reset: bool) {
        if in_reset && self.phase != Phase::Running {
            self.phase = Phase::FirstReset;
            return self.restart();
        }
        if self.phase == Phase::FirstReset {
            self.phase = Phase::Running;
        }
        self.compare();
    }

    fn restart(&mut self) {
        self.compare();
        self.edges.fill(Edges::default());
    }

    fn compare(&mut self) {
        for (index, (address, last)) in self.words.iter_mut().enumerate() {
            // SAFETY: the world is alive, and its one instance is not being evaluated.
            let now = unsafe { address.read() };
            if now != *last {
                self.edges[index].add(Edges { rose: now & !*last, fell: *last & !now });
                *last = now;
            }
        }
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        let mut tally = self.model.tally();
        for (point, counter) in tally.points.iter_mut().zip(&self.counters) {
            // SAFETY: the world outlives the meter.
            point.hit |= unsafe { counter.read() } != 0;
        }
        for ((_, all), edges) in tally.words.iter_mut().zip(&self.edges) {
            all.add(*edges);
        }
    }
}
