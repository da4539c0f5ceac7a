//! Two nodes that flood each other do not deadlock.
//!
//! Each host lets nothing pass its CPU's stores, so the completions of its node's own reads wait
//! behind them: of descriptors, RDMA data, page-table entries and the peer's loads.

use std::collections::VecDeque;

use scivia_sim::pcie::Settings;
use scivia_sim::{Buffer, Cluster, Endpoint, Error, OpenAtomic, OpenLoad};

use super::shared::{PAGE, Shared, add, wait};
use crate::prelude::*;

const ROUNDS: usize = 48;
const OPEN_LOADS: usize = 24;
const RDMA_BYTES: usize = 600;
/// Loads and locks keep to the start of the export, and stores to the rest.
const QUIET_BYTES: usize = 1024;

/// One node's program. In each round it starts all kinds of access, without waiting for any.
struct Flooder {
    shared: Shared,
    end: Endpoint,
    /// Of many pages, so that each RDMA write or read misses both TLBs.
    near: Buffer,
    far: Buffer,
    rounds: usize,
    loads: VecDeque<(OpenLoad, usize, usize)>,
    lock: Option<(OpenAtomic, u64)>,
    rdmas_done: usize,
}

impl Flooder {
    fn start_round(&mut self, cluster: &mut Cluster, rng: &mut impl Rng) -> Result<(), Error> {
        let page = self.rounds * PAGE..self.rounds * PAGE + RDMA_BYTES;
        let (near, far) = (self.near.slice(page.clone()), self.far.slice(page));
        if self.rounds.is_multiple_of(2) {
            cluster.post_rdma_write(self.end, &[near], far)?;
        } else {
            cluster.post_rdma_read(self.end, &[near], far)?;
        }
        while self.loads.len() < OPEN_LOADS.min(self.rounds + 1) {
            let (at, length) = (rng.random_range(8..QUIET_BYTES - 64), rng.random_range(1..64));
            self.loads.push_back((
                cluster.start_load(self.shared.window, at as u64, length)?,
                at,
                length,
            ));
        }
        if self.lock.is_none() {
            let atomic = add(0, rng.random());
            let open = cluster.start_atomic(self.shared.window, atomic)?;
            self.lock = Some((open, self.shared.apply(atomic)));
        }
        // Scattered words are slow to send, so they back up into the host.
        for _ in 0..32 {
            let at = rng.random_range(QUIET_BYTES..PAGE - 8);
            self.shared.store(cluster, at, &rng.random::<[u8; 8]>())?;
        }
        self.rounds += 1;
        self.shared.store(cluster, QUIET_BYTES, &[rng.random(); PAGE - QUIET_BYTES])
    }

    /// Whether anything began or ended.
    fn step(&mut self, cluster: &mut Cluster, rng: &mut impl Rng) -> Result<bool, Error> {
        if self.rounds < ROUNDS && !cluster.host(self.end.node).cpu_is_stalled() {
            return self.start_round(cluster, rng).map(|()| true);
        }
        if let Some(completion) = cluster.poll_send(self.end)? {
            assert!(completion.is_ok(), "an RDMA failed: {completion:?}");
            self.rdmas_done += 1;
            return Ok(true);
        }
        if let Some(&(ref load, at, length)) = self.loads.front()
            && let Some(bytes) = cluster.poll_load(load)?
        {
            assert_eq!(bytes, self.shared.expected(at, length));
            self.loads.pop_front();
            return Ok(true);
        }
        if let Some((open, due)) = &mut self.lock
            && let Some(old) = cluster.poll_atomic(open)?
        {
            assert_eq!(old, Ok(*due));
            self.lock = None;
            return Ok(true);
        }
        Ok(false)
    }

    fn is_done(&self) -> bool {
        self.rdmas_done == ROUNDS && self.loads.is_empty() && self.lock.is_none()
    }
}

fn mutual_floods_do_not_deadlock(rig: &Rig, (host, [a, b]): (Settings, [usize; 2])) -> Verdict {
    let (cluster, rng) = (&mut rig.cluster(host)?, &mut rig.rng());
    let mut flooders = Vec::new();
    for (end, peer) in cluster.connect(a, b)?.into_iter().zip([b, a]) {
        let near = cluster.buffer(end.node, ROUNDS * PAGE)?;
        let far = cluster.buffer(peer, ROUNDS * PAGE)?;
        for buffer in [near, far] {
            cluster.write(buffer, &(0..buffer.length).map(|_| rng.random()).collect::<Vec<u8>>());
        }
        flooders.push(Flooder {
            shared: Shared::page(rig, cluster, [end.node, peer])?,
            end,
            near,
            far,
            rounds: 0,
            loads: VecDeque::new(),
            lock: None,
            rdmas_done: 0,
        });
    }
    while !flooders.iter().all(Flooder::is_done) {
        wait(cluster, "either flood to advance", |cluster| {
            let mut advanced = false;
            for flooder in &mut flooders {
                advanced |= flooder.step(cluster, rng)?;
            }
            Ok(advanced.then_some(()))
        })?;
    }

    for Flooder { shared, near, far, .. } in &flooders {
        assert_eq!(cluster.barrier(shared.window)?, Ok(()));
        shared.assert_memory(cluster);
        for page in (0..ROUNDS).map(|round| round * PAGE..round * PAGE + RDMA_BYTES) {
            assert!(cluster.read(near.slice(page.clone())) == cluster.read(far.slice(page)));
        }
    }
    let [failed, misses] = cluster.counters(["requests_failed", "tlb_misses"])?;
    assert_eq!(failed, 0);
    assert!(misses > 0);
    Ok(())
}

properties! {
    design: "topology: {ring: 2}";
    mutual_floods_do_not_deadlock(design): 3 cases of (any_host(design), any_pair(design));
}
