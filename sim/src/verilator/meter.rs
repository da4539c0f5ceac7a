//! Records what the instances of a model do, if it is built as [`Build::Coverage`](super::Build).
//!
//! Each instance keeps its own record, and adds it to the model's [`Tally`] when it is dropped.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_void};
use std::ptr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use libloading::os::unix::Library;

use super::alias::Alias;
use super::model::Handle;

/// The variable at whose edges the words are packed.
const STROBE: &str = "scivia_strobe";
/// Follows a word's name, in that of the variable which says whether to pack it.
const IS_WANTED: &str = "_is_wanted";
/// Samples between two looks for words that are done.
const RETIRING_PERIOD: u64 = 128;

/// What all the finished instances of a model have done.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// A module's points may be listed once for each of its instances.
    pub points: Vec<Point>,
    /// Each word by name, over all the instances of its module.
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
    /// Whether it was hit after the end of its instance's first reset.
    pub hit_after_reset: bool,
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

    fn is_done(self) -> bool {
        self.rose & self.fell == u64::MAX
    }
}

/// A model's side of `meter.cpp`.
#[derive(Clone)]
pub(super) struct Meters {
    addresses: unsafe extern "C" fn(Handle, *mut *const c_void),
    layout: Arc<Layout>,
    tally: Arc<Mutex<Tally>>,
}

/// Places among an instance's addresses, which begin with those of the points.
#[derive(Default)]
struct Layout {
    length: usize,
    strobe: Option<usize>,
    /// A word's value and its switch, and its place in the tally.
    probes: Vec<([usize; 2], usize)>,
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
        let mut variables = BTreeMap::<&str, Vec<usize>>::new();
        for (place, line) in legend.lines().enumerate() {
            match line.strip_prefix("variable\t") {
                Some(name) => variables.entry(name).or_default().push(place),
                None => tally.points.push(Point::described(line, alias)),
            }
        }
        let strobe = variables.get(STROBE).map(|places| places[0]);
        let mut layout = Layout { length: legend.lines().count(), strobe, probes: Vec::new() };
        for (name, values) in &variables {
            let Some(switches) = variables.get(&*format!("{name}{IS_WANTED}")) else { continue };
            let places = values.iter().zip(switches).map(|(&value, &switch)| [value, switch]);
            layout.probes.extend(places.map(|places| (places, tally.words.len())));
            tally.words.push((name.to_string(), Edges::default()));
        }
        Ok(Self { addresses, layout: layout.into(), tally: Arc::new(Mutex::new(tally)) })
    }

    pub fn tally(&self) -> MutexGuard<'_, Tally> {
        self.tally.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// # Safety
    /// This thread has just added the world's one instance, and the world outlives the meter.
    pub unsafe fn attach(&self, world: Handle) -> Meter {
        let mut addresses = vec![ptr::null(); self.layout.length];
        // SAFETY: it writes one address for each line of the legend.
        unsafe { (self.addresses)(world, addresses.as_mut_ptr()) };
        let at = |place: usize| addresses[place].cast_mut();
        let probes = self.layout.probes.iter().map(|&([value, switch], word)| Probe {
            value: at(value).cast(),
            is_wanted: at(switch).cast(),
            word,
            last: 0,
        });
        let tally = self.tally();
        let mut meter = Meter {
            model: self.clone(),
            counters: (0..tally.points.len()).map(|place| at(place).cast()).collect(),
            strobe: self.layout.strobe.map(|place| at(place).cast()),
            probes: probes.collect(),
            edges: tally.words.iter().map(|(_, edges)| *edges).collect(),
            phase: Phase::Fresh,
            samples: 0,
        };
        meter.retire();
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
            hit_after_reset: false,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    Fresh,
    /// It is in its first reset, or has none and has been sampled once.
    Ready,
    Running,
}

/// One word in one instance of its module.
struct Probe {
    value: *const u64,
    is_wanted: *mut bool,
    word: usize,
    last: u64,
}

/// The record of one instance. Its methods are for use between evaluations.
pub(super) struct Meter {
    model: Meters,
    counters: Vec<*mut u32>,
    strobe: Option<*mut bool>,
    /// Those whose words are not done.
    probes: Vec<Probe>,
    /// By word, with what earlier instances did.
    edges: Vec<Edges>,
    phase: Phase,
    /// Since the end of the first reset.
    samples: u64,
}

impl Meter {
    /// Has the next evaluation pack the words, and tells whether it will. What a rising clock sees
    /// has been sampled already, so those count only at first, for the clock's own sake.
    pub fn prepare(&mut self, is_rising: bool) -> bool {
        let is_sampled = !is_rising || self.samples < 4;
        if let Some(strobe) = self.strobe.filter(|_| is_sampled) {
            // SAFETY: the world is alive, and its one instance is not being evaluated.
            unsafe { strobe.write(!strobe.read()) };
        }
        is_sampled
    }

    /// `reset` is the level of that port, if the instance has one.
    pub fn sample(&mut self, reset: Option<bool>) {
        let in_reset = reset == Some(true);
        let counts = self.phase == Phase::Running || (self.phase == Phase::Ready && !in_reset);
        if counts && self.phase == Phase::Ready {
            self.collect_points(false);
            self.phase = Phase::Running;
        } else if self.phase == Phase::Fresh && reset != Some(false) {
            self.phase = Phase::Ready;
        }
        for Probe { value, word, last, .. } in &mut self.probes {
            // SAFETY: as in `prepare`.
            let now = unsafe { value.read() };
            if counts {
                self.edges[*word].add(Edges { rose: now & !*last, fell: *last & !now });
            }
            *last = now;
        }
        self.samples += u64::from(counts);
        if self.samples % RETIRING_PERIOD == RETIRING_PERIOD - 1 {
            self.retire();
        }
    }

    fn retire(&mut self) {
        self.probes.retain(|probe| {
            let is_wanted = !self.edges[probe.word].is_done();
            // SAFETY: as in `prepare`.
            unsafe { probe.is_wanted.write(is_wanted) };
            is_wanted
        });
    }

    /// Moves the counts to the tally.
    fn collect_points(&mut self, is_after_reset: bool) {
        for (point, counter) in self.model.tally().points.iter_mut().zip(&self.counters) {
            // SAFETY: the world is alive, and its one instance is not being evaluated.
            let hit = unsafe { counter.read() } != 0;
            point.hit |= hit;
            point.hit_after_reset |= hit && is_after_reset;
        }
        // SAFETY: likewise. Points may share a counter, so none is cleared before all are read.
        self.counters.iter().for_each(|counter| unsafe { counter.write(0) });
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        self.collect_points(self.phase == Phase::Running);
        let mut tally = self.model.tally();
        for ((_, all), edges) in tally.words.iter_mut().zip(&self.edges) {
            all.add(*edges);
        }
    }
}
