//! A ring of notifications, whose places an atomic counter hands out. The message stays in its
//! sender's heap until the receiver has loaded it.

use super::cpu::{Cpu, LINE};
use super::port::{Port, Shared};
use crate::bytes::little_endian;
use crate::{Cluster, Error};

const ENTRIES: u64 = 64;
const HEAP_CELLS: usize = 4;

/// A node's memory, in which each of these has its own lines: the places given out, the entries
/// taken, the heap's flags that say "in use", the ring, and the heap.
const GIVEN: usize = 0;
const TAKEN: usize = LINE;
const IN_USE: usize = 2 * LINE;
const RING: usize = 3 * LINE;
const HEAP: usize = RING + 8 * ENTRIES as usize;

scivia_spec::layout! {
    /// `PLACE` counts from 1, so that a ring of zeros is empty.
    mod entry { PLACE: 63..=24, SENDER: 23..=8, CELL: 7..=0, }
}

fn entry_at(place: u64) -> usize {
    RING + 8 * (place % ENTRIES) as usize
}

fn cell_at(cell: usize, size: usize) -> usize {
    HEAP + cell * size.next_multiple_of(LINE)
}

pub(super) fn bytes(size: usize) -> usize {
    cell_at(HEAP_CELLS, size)
}

pub(super) struct Ring {
    shared: Shared,
    size: usize,
    /// The next of the heap.
    cell: usize,
    taken: u64,
    /// What it last knew of the entries that a receiver has taken.
    known: Option<(usize, u64)>,
}

impl Ring {
    pub fn join(cluster: &mut Cluster, size: usize) -> Result<Vec<Self>, Error> {
        let port = |shared| Self { shared, size, cell: 0, taken: 0, known: None };
        Ok(Shared::star(cluster, bytes(size))?.into_iter().map(port).collect())
    }
}

impl Port for Ring {
    async fn try_send(
        &mut self,
        cpu: &mut Cpu<'_, '_>,
        to: usize,
        bytes: &[u8],
    ) -> Result<bool, Error> {
        let (window, cell) = (self.shared.peers[&to], self.cell);
        let in_use = self.shared.at(IN_USE + cell, 1);
        if cpu.read(in_use).await != [0] {
            return Ok(false);
        }
        self.cell = (cell + 1) % HEAP_CELLS;
        cpu.write(in_use, &[1]).await;
        cpu.write(self.shared.at(cell_at(cell, self.size), self.size), bytes).await;
        let place = cpu.count_up(window, GIVEN).await?;
        let mut taken = self.known.filter(|&(node, _)| node == to).map_or(0, |(_, taken)| taken);
        while place >= taken + ENTRIES {
            taken = little_endian(&cpu.load(window, TAKEN, 8).await?);
        }
        self.known = Some((to, taken));
        let note = entry::PLACE.put(place + 1)
            | entry::SENDER.put(cpu.node as u64)
            | entry::CELL.put(cell as u64);
        cpu.store(window, entry_at(place), &note.to_le_bytes()).await?;
        Ok(true)
    }

    async fn poll(&mut self, cpu: &mut Cpu<'_, '_>) -> Result<Option<Vec<u8>>, Error> {
        let note = cpu.read_word(self.shared.at(entry_at(self.taken), 8)).await;
        if entry::PLACE.get(note) != self.taken + 1 {
            return Ok(None);
        }
        self.taken += 1;
        cpu.write(self.shared.at(TAKEN, 8), &self.taken.to_le_bytes()).await;
        let window = self.shared.peers[&(entry::SENDER.get(note) as usize)];
        let cell = entry::CELL.get(note) as usize;
        let bytes = cpu.load(window, cell_at(cell, self.size), self.size).await?;
        cpu.store(window, IN_USE + cell, &[0]).await?;
        Ok(Some(bytes))
    }

    fn memory(&self) -> usize {
        self.shared.own.length
    }
}
