//! What each kind of access to a coherent line costs, with hosts that never wait.

use scivia_gen::Design;
use scivia_spec::coherence::LINE_BYTES;
use serde::Serialize;

use crate::axi::{Pace, Reply, reach};
use crate::{Cluster, Error};

/// In cycles, from ARVALID to RVALID or from AWVALID to BVALID, for 8 bytes.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Costs {
    pub read_hit: u64,
    pub write_hit: u64,
    /// The line is in no cache.
    pub read_miss: u64,
    pub write_miss: u64,
    /// Another cache has written it.
    pub read_of_dirty_line: u64,
    /// A write to a line that 0, 1, 2 and so on other caches have read.
    pub write_with_sharers: Vec<u64>,
}

/// The first host uses two lines of the second.
pub struct Trial {
    writer: usize,
    others: Vec<usize>,
    first_line: u64,
}

impl Trial {
    pub fn new(design: &Design) -> Result<Self, Error> {
        let config = design.axi().zip(design.params().coherence());
        let (axi, cached) = config.ok_or_else(|| {
            Error::Input(
                "this design has no caches; use `bus: axi4` under `host`, and add \
                 `coherence: {base: 0x10_0000, size: 64KiB}`"
                    .into(),
            )
        })?;
        reach::registers(axi, "flushing the caches needs").map_err(Error::Input)?;
        let mut others = Vec::from_iter(design.topology().hosts());
        let writer = others.remove(0);
        let offsets = cached.base..cached.base + 2 * LINE_BYTES;
        let first_line = reach::address_of(axi, others[0] as u16, offsets).map_err(Error::Input)?;
        Ok(Self { writer, others, first_line })
    }

    /// Takes the second of two runs, since the first request between two nodes also opens their flow.
    pub fn measure(&self, cluster: &mut Cluster, most_sharers: usize) -> Result<Costs, Error> {
        for &node in self.others.iter().chain([&self.writer]) {
            cluster.manager(node).pace = Pace::default();
            cluster.ram(node).pace = Pace::default();
        }
        self.run(cluster, most_sharers)?;
        self.run(cluster, most_sharers)
    }

    fn run(&self, cluster: &mut Cluster, most_sharers: usize) -> Result<Costs, Error> {
        let (line, other_line) = (self.first_line, self.first_line + LINE_BYTES);
        cluster.flush_caches()?;
        let read_miss = read(cluster, self.writer, line)?;
        let read_hit = read(cluster, self.writer, line)?;
        let write_miss = write(cluster, self.writer, other_line)?;
        let write_hit = write(cluster, self.writer, other_line)?;
        cluster.flush_caches()?;
        write(cluster, self.others[0], line)?;
        let read_of_dirty_line = read(cluster, self.writer, line)?;

        let mut write_with_sharers = Vec::new();
        for sharers in 0..=self.others.len().min(most_sharers) {
            cluster.flush_caches()?;
            for &sharer in &self.others[..sharers] {
                read(cluster, sharer, line)?;
            }
            write_with_sharers.push(write(cluster, self.writer, line)?);
        }
        Ok(Costs {
            read_hit,
            write_hit,
            read_miss,
            write_miss,
            read_of_dirty_line,
            write_with_sharers,
        })
    }
}

fn read(cluster: &mut Cluster, node: usize, address: u64) -> Result<u64, Error> {
    let reply = cluster.axi_read(node, address, 8)?;
    cycles(cluster, node, &reply)
}

fn write(cluster: &mut Cluster, node: usize, address: u64) -> Result<u64, Error> {
    let reply = cluster.axi_write(node, address, &[0; 8])?;
    cycles(cluster, node, &reply)
}

/// Also lets the access's last packets leave the rings.
fn cycles(cluster: &mut Cluster, node: usize, reply: &Reply) -> Result<u64, Error> {
    if !reply.response.is_ok() {
        let cause = format!("a coherent access got {}", reply.response);
        return Err(Error::Hardware { node, cycle: cluster.cycle(), cause });
    }
    cluster.run(cluster.settling_cycles())?;
    Ok(reply.ended - reply.started)
}
