//! Where each address of `s_axi` should lead, worked out from the configuration alone.

use std::ops::Range;

use scivia_spec::axi::{Config, Export, OFFSET_BITS, REGISTERS, Window};

use crate::prelude::*;

/// No burst leaves one of these.
pub(super) const PAGE: u64 = 4096;

/// An offset of a node.
pub(super) type Place = (usize, u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::properties) enum Fate {
    Memory {
        place: Place,
        is_writable: bool,
    },
    Registers,
    /// The coherent range, which has properties of its own.
    Cached,
    Nowhere,
}

/// Addresses of `s_axi` for bursts to lie in. Each range is within a page.
#[derive(Clone, Default)]
pub(in crate::properties) struct Aim {
    pub writes: Vec<Range<u64>>,
    pub reads: Vec<Range<u64>>,
}

pub(in crate::properties) struct Map<'a> {
    design: &'a Design,
    pub config: &'a Config,
    pub exports: Vec<Export>,
    /// The windows, or one for each host if there are none.
    views: Vec<Window>,
}

impl<'a> Map<'a> {
    pub fn new(design: &'a Design) -> Self {
        let config = design.axi().expect("these properties need AXI4 nodes");
        let whole = |node: u16| Window {
            base: u64::from(node) << OFFSET_BITS,
            size: 1 << OFFSET_BITS,
            node,
            offset: 0,
        };
        let nodes = design.topology().hosts().map(|node| node as u16).chain([REGISTERS]);
        let views = if config.windows.is_empty() {
            nodes.map(whole).collect()
        } else {
            config.windows.clone()
        };
        Self { design, config, exports: config.uncached_exports(), views }
    }

    pub fn fate(&self, address: u64) -> Fate {
        let view = self.views.iter().find(|view| address.wrapping_sub(view.base) < view.size);
        let Some(view) = view else { return Fate::Nowhere };
        let offset = view.offset + (address - view.base);
        let export = self.exports.iter().find(|e| offset.wrapping_sub(e.base) < e.size);
        match export {
            _ if view.node == REGISTERS => Fate::Registers,
            _ if self.config.coherence.is_some_and(|it| it.holds(offset)) => Fate::Cached,
            Some(export) => {
                Fate::Memory { place: (view.node.into(), offset), is_writable: export.is_writable }
            }
            None => Fate::Nowhere,
        }
    }

    /// The first two pages and the last of all that these nodes export and a window shows.
    pub fn exported(&self, is_wanted: impl Fn(usize) -> bool) -> Aim {
        let mut aim = Aim::default();
        for view in self.memory_views().filter(|view| is_wanted(view.node.into())) {
            for export in &self.exports {
                let start = export.base.max(view.offset);
                let end = (export.base + export.size).min(view.offset + view.size);
                let mut pages = vec![start / PAGE, start / PAGE + 1, end.saturating_sub(1) / PAGE];
                pages.dedup();
                for page in pages {
                    let offsets = start.max(page * PAGE)..end.min((page + 1) * PAGE);
                    if !offsets.is_empty() {
                        let first = view.base + (offsets.start - view.offset);
                        aim.add(first, offsets.end - offsets.start, export.is_writable);
                    }
                }
            }
        }
        aim
    }

    /// Pages in which something should be refused, or may be if a comparison is off by one.
    pub fn borders(&self) -> Aim {
        let mut pages = Vec::new();
        for view in self.memory_views() {
            let ranges = self.exports.iter().map(|export| (export.base, export.size));
            let ranges = ranges.chain(self.config.coherence.map(|it| (it.base, it.size)));
            let edges = ranges.flat_map(|(first, size)| {
                let end = first + size;
                [first.wrapping_sub(1), first, end - 1, end, first ^ 1 << 32, first ^ 1 << 47]
            });
            let shown = edges.chain([0]).map(|offset| offset.wrapping_sub(view.offset));
            pages.extend(
                shown.filter(|&within| within < view.size).map(|within| view.base + within),
            );
        }
        for Window { base, size, .. } in &self.config.windows {
            let top = 1 << (self.config.address_bits - 1);
            pages.extend([base.wrapping_sub(1), base.wrapping_add(*size), base ^ top]);
        }
        if self.config.windows.is_empty() {
            let nodes = self.design.nodes();
            let absent = [nodes, nodes.next_power_of_two() + 1, 0x1001, 0x8001, 0xfffe];
            let ids = absent.iter().chain(self.design.topology().switches());
            let offset = self.exports.first().map_or(0, |export| export.base);
            let offsets = [offset].into_iter().chain(self.config.coherence.map(|it| it.base));
            pages.extend(
                ids.flat_map(|&id| offsets.clone().map(move |at| (id as u64) << OFFSET_BITS | at)),
            );
        }
        self.pages(pages)
    }

    /// Those of these addresses' pages that the port has, and that are neither the registers nor cached.
    pub fn pages(&self, addresses: impl IntoIterator<Item = u64>) -> Aim {
        let mut aim = Aim::default();
        for address in addresses {
            let fits = u128::from(address) >> self.config.address_bits == 0;
            if fits && !matches!(self.fate(address), Fate::Registers | Fate::Cached) {
                aim.add(address - address % PAGE, PAGE, true);
            }
        }
        aim
    }

    pub fn memory_views(&self) -> impl Iterator<Item = &Window> {
        self.views.iter().filter(|view| view.node != REGISTERS)
    }
}

impl Aim {
    /// A range at the very top of the addresses gives up its end, which no number could name.
    fn add(&mut self, first: u64, bytes: u64, is_for_writes: bool) {
        let range = first..first.checked_add(bytes).unwrap_or_else(|| first + (bytes - 128));
        self.writes.extend(is_for_writes.then(|| range.clone()));
        self.reads.push(range);
    }
}
