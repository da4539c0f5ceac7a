//! Between AXI4 nodes: bursts and locks, wherever the exports and windows allow them.

use rand::Rng;
use scivia_host::Device;
use scivia_sim::axi::{Burst, BurstKind, Response, WriteBeat};
use scivia_spec::axi::{Config, WINDOW_GRAIN};
use scivia_spec::registers::IRQ_ENABLE;

use super::{Exchange, both_ways, ensure, is_applied};
use crate::Verdict;
use crate::designs::has_registers;

const LONGEST: u64 = 600;

/// At least 256 bytes of an export, in one page of `s_axi`.
#[derive(Clone, Copy)]
struct Span {
    address: u64,
    offset: u64,
    length: usize,
    is_writable: bool,
}

/// One for each place at which an export of `node` starts to show.
fn spans(config: &Config, node: usize) -> Vec<Span> {
    let mut spans = Vec::new();
    for export in config.uncached_exports() {
        let exported = export.base..export.base + export.size;
        let starts = config.windows.iter().map(|window| window.offset).chain([export.base]);
        spans.extend(starts.filter(|start| exported.contains(start)).filter_map(|offset| {
            let room = (exported.end - offset).min(WINDOW_GRAIN - offset % WINDOW_GRAIN);
            let (length, is_writable) = (room.min(LONGEST) as usize, export.is_writable);
            Some(Span {
                address: config.address_of(node as u16, offset)?,
                offset,
                length,
                is_writable,
            })
        }));
    }
    spans
}

impl Exchange<'_> {
    fn config(&self) -> &Config {
        self.cluster.design().axi().expect("the nodes are AXI4")
    }

    fn any_span(&mut self, node: usize, is_writable: bool) -> Option<Span> {
        let mut spans = spans(self.config(), node);
        spans.retain(|span| span.is_writable == is_writable);
        (!spans.is_empty()).then(|| spans[self.rng.random_range(0..spans.len())])
    }

    /// A long write that starts and ends inside words, and a read of it, both ways at once.
    pub(super) fn bursts(&mut self, pair: [usize; 2]) -> Verdict {
        let mut writes = Vec::new();
        for way @ [from, to] in both_ways(pair) {
            let Some(span) = self.any_span(to, true).or_else(|| self.any_span(to, false)) else {
                self.notes.insert("bursts were left out for want of an export or a window".into());
                continue;
            };
            let (old, new) = (self.bytes(span.length - 5), self.bytes(span.length - 5));
            self.cluster.ram(to).write(span.offset + 3, &old);
            let ticket =
                self.cluster.manager(from).write(self.rng.random(), span.address + 3, &new);
            writes.push((way, span, ticket, if span.is_writable { new } else { old }));
        }
        let mut reads = Vec::new();
        for (way @ [from, to], span, ticket, bytes) in writes {
            let response = self.cluster.axi_wait(from, ticket)?.response;
            let has_landed = self.cluster.ram(to).read(span.offset + 3, bytes.len()) == bytes;
            ensure(response.is_ok() == span.is_writable && has_landed, way, "a write")?;
            let (id, address) = (self.rng.random(), span.address + 3);
            reads.push((way, self.cluster.manager(from).read(id, address, bytes.len()), bytes));
        }
        for (way, ticket, bytes) in reads {
            let reply = self.cluster.axi_wait(way[0], ticket)?;
            ensure(reply.response.is_ok() && reply.bytes == bytes, way, "a read")?;
            self.has_delivered = true;
        }
        Ok(())
    }

    /// Short bursts of each kind and size, with holes in their strobes: to memory of each kind, to
    /// the sender's own, and to an offset that is not exported.
    pub(super) fn odd_bursts(&mut self, pair: [usize; 2]) -> Verdict {
        use BurstKind::{Fixed, Incr, Wrap};
        let mut open = Vec::new();
        for way @ [from, to] in both_ways(pair) {
            let shapes = [(Incr, 1, 5), (Wrap, 4, 4), (Fixed, 8, 2), (Incr, 2, 1), (Wrap, 8, 8)];
            let places = [
                (
                    self.any_span(to, true).map(|span| span.address),
                    &shapes[..],
                    [Response::Okay; 2],
                ),
                (
                    self.any_span(from, true).map(|span| span.address),
                    &shapes[..1],
                    [Response::Okay; 2],
                ),
                (
                    self.any_span(to, false).map(|span| span.address),
                    &shapes[3..4],
                    [Response::SlvErr, Response::Okay],
                ),
                (self.unexported(to), &shapes[3..4], [Response::DecErr; 2]),
            ];
            for (address, shapes, [of_write, of_read]) in places {
                let Some(address) = address else { continue };
                for &(kind, size, beats) in shapes {
                    let mut burst = Burst::new(kind, address + size, size, beats);
                    burst.id = self.rng.random();
                    let beat = |beat| {
                        let holes = if beat == 0 { 0 } else { self.rng.random::<u8>() };
                        WriteBeat { data: self.rng.random(), strobes: burst.lanes(beat) & !holes }
                    };
                    let beats = Vec::from_iter((0..beats).map(beat));
                    let manager = self.cluster.manager(from);
                    open.push((way, manager.write_burst(burst, &beats), of_write));
                    open.push((way, manager.read_burst(burst), of_read));
                }
            }
        }
        for (way, ticket, response) in open {
            ensure(self.cluster.axi_wait(way[0], ticket)?.response == response, way, "a burst")?;
        }
        Ok(())
    }

    /// Both nodes write and read a line of each, lock it, and write it back.
    pub(super) fn cached_lines(&mut self, pair: [usize; 2]) -> Verdict {
        let Some(cached) = self.config().coherence else { return Ok(()) };
        for way @ [from, to] in both_ways(pair) {
            let Some(address) = self.config().address_of(to as u16, cached.base) else {
                self.notes.insert("coherent lines were left out for want of a window".into());
                continue;
            };
            let bytes = self.bytes(100);
            self.cluster.axi_read(to, address, 8)?;
            self.cluster.axi_write(from, address, &bytes)?;
            ensure(self.cluster.axi_read(to, address, bytes.len())?.bytes == bytes, way, "a line")?;
            self.has_delivered = true;

            let mut burst = Burst::new(BurstKind::Incr, address, 8, 1);
            burst.is_exclusive = true;
            let read = self.cluster.manager(to).read_burst(burst);
            let beats =
                [WriteBeat { data: self.cluster.axi_wait(to, read)?.value(), strobes: 0xff }];
            let written = self.cluster.manager(to).write_burst(burst, &beats);
            let response = self.cluster.axi_wait(to, written)?.response;
            ensure(response == Response::ExOkay, way, "an exclusive write")?;
            if has_registers(self.cluster.design()) {
                let (_, atomic) = self.locks(cached.base)[2];
                let old = self.cluster.axi_atomic(from, to as u16, atomic)??;
                self.cluster.flush_caches()?;
                let after = self.cluster.ram(to).read(cached.base, 8);
                ensure(is_applied(atomic, old, &bytes[..8], &after), way, "a cached lock")?;
            }
        }
        Ok(())
    }

    /// An address that leads to `node`, and to none of its exports.
    fn unexported(&self, node: usize) -> Option<u64> {
        let Config { exports, windows, coherence, .. } = self.config();
        let ends = exports.iter().map(|export| export.base + export.size);
        let offsets = ends.chain(windows.iter().map(|window| window.offset)).chain([0]);
        let is_free = |offset: &u64| {
            offset >> scivia_spec::axi::OFFSET_BITS == 0
                && !coherence.is_some_and(|cached| cached.holds(*offset))
                && exports.iter().all(|export| offset.wrapping_sub(export.base) >= export.size)
        };
        offsets.filter(is_free).find_map(|offset| self.config().address_of(node as u16, offset))
    }

    /// With every interrupt enabled.
    pub(super) fn locks_by_registers(&mut self, pair: [usize; 2]) -> Verdict {
        let export = self.config().uncached_exports().into_iter().find(|export| export.is_writable);
        let Some(export) = export.filter(|_| has_registers(self.cluster.design())) else {
            self.notes.insert("atomics need a writable export, and a way to the registers".into());
            return Ok(());
        };
        self.cluster.registers(pair[0], |device| {
            device.write_register(IRQ_ENABLE, u32::MAX);
            Ok(())
        })?;
        for (side, atomic) in self.locks(export.base + export.size - 8) {
            let (way @ [from, to], before) = (both_ways(pair)[side], self.bytes(8));
            self.cluster.ram(to).write(atomic.offset, &before);
            let old = self.cluster.axi_atomic(from, to as u16, atomic)??;
            let after = self.cluster.ram(to).read(atomic.offset, 8);
            ensure(is_applied(atomic, old, &before, &after), way, "a lock")?;
        }
        Ok(())
    }
}
