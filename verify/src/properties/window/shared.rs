//! A buffer that one node exports and another imports, with a model of its bytes.

use scivia_sim::{Buffer, Cluster, Error, Exported, Window};
use scivia_spec::lock::{Lock, Width};
use scivia_spec::pci::PAGE_BYTES;
use scivia_spec::window::Atomic;

use crate::prelude::*;

pub const PAGE: usize = PAGE_BYTES as usize;

pub struct Shared {
    /// The export's whole pages.
    pub pages: Buffer,
    pub exported: Exported,
    pub window: Window,
    /// Bytes of `pages` on each side of the export.
    margin: usize,
    model: Vec<u8>,
}

impl Shared {
    /// Exports up to `pages` pages of random bytes, less `margin` bytes at each end.
    pub fn new(
        rig: &Rig,
        cluster: &mut Cluster,
        [importer, exporter]: [usize; 2],
        (pages, margin): (usize, usize),
        writable: bool,
    ) -> Result<Self, Error> {
        let params = rig.design().params();
        let length = PAGE * pages.min(params.export_pages).min(params.import_bytes as usize / PAGE);
        let pages = cluster.buffer(exporter, length)?;
        let mut model = vec![0; length];
        rig.rng().fill(&mut model[..]);
        cluster.write(pages, &model);
        let exported = cluster.export(pages.slice(margin..length - margin), writable)?;
        Ok(Self { pages, exported, window: cluster.import(importer, exported)?, margin, model })
    }

    /// One whole, writable page.
    pub fn page(rig: &Rig, cluster: &mut Cluster, nodes: [usize; 2]) -> Result<Self, Error> {
        Self::new(rig, cluster, nodes, (1, 0), true)
    }

    pub fn length(&self) -> usize {
        self.model.len() - 2 * self.margin
    }

    /// What the export should hold from `at` on.
    pub fn expected(&mut self, at: usize, length: usize) -> &mut [u8] {
        &mut self.model[self.margin + at..][..length]
    }

    /// A store that is to take effect.
    pub fn store(&mut self, cluster: &mut Cluster, at: usize, bytes: &[u8]) -> Result<(), Error> {
        self.expected(at, bytes.len()).copy_from_slice(bytes);
        cluster.store(self.window, at as u64, bytes)
    }

    /// The value that a lock at `at` should find.
    pub fn value(&mut self, at: u64, width: Width) -> u64 {
        let bytes = self.expected(at as usize, width.bytes() as usize);
        bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte))
    }

    /// Applies a lock to the model, and gives the old value.
    pub fn apply(&mut self, Atomic { lock, width, offset, data, arg }: Atomic) -> u64 {
        let (old, length) = (self.value(offset, width), width.bytes() as usize);
        let new = lock.apply(width, old, data, arg).to_le_bytes();
        self.expected(offset as usize, length).copy_from_slice(&new[..length]);
        old
    }

    #[track_caller]
    pub fn assert_memory(&self, cluster: &Cluster) {
        let memory = cluster.read(self.pages);
        let wrong = memory.iter().zip(&self.model).position(|(found, due)| found != due);
        assert_eq!(wrong, None, "that byte of the export's pages is wrong");
    }
}

/// Runs until `poll` gives a value.
pub fn wait<T>(
    cluster: &mut Cluster,
    awaited: &str,
    mut poll: impl FnMut(&mut Cluster) -> Result<Option<T>, Error>,
) -> Result<T, Error> {
    let mut polled = None;
    cluster.until(awaited, |cluster| {
        polled = poll(cluster).transpose();
        polled.is_some()
    })?;
    polled.expect("the wait has ended")
}

/// Adds `data` to the 8 bytes at `offset`.
pub fn add(offset: u64, data: u64) -> Atomic {
    Atomic { lock: Lock::LittleAdd, width: Width::Eight, offset, data, arg: 0 }
}

/// Whether a node can have two imports, and two exports of a page. If not, the report says so.
pub fn has_room_for_two(rig: &Rig) -> bool {
    let params = rig.design().params();
    let has_room = params.imports.min(params.exports).min(params.export_pages) >= 2;
    if !has_room {
        rig.note("it needs two imports and two exports");
    }
    has_room
}
