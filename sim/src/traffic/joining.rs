//! How a connection is made, and made again.
//!
//! An error breaks a VI or stops an import, and a reset destroys either. The hosts then wait until
//! the hardware has ended every open message, and connect afresh. They agree on that outside the
//! fabric. Mailboxes and AXI4 hosts have nothing to connect, but wait in the same way.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use scivia_spec::page_table::Rights;

use super::connection::{End, Link, Phase};
use super::mail::{CELLS, Post};
use super::{FlowId, Path, Program, Run, Traffic};
use crate::cluster::Call;
use crate::{Cluster, Error};

/// The nodes that are being joined, and the life in which each began that.
type Lives = BTreeMap<usize, u64>;

impl<P: Program> Run<'_, P> {
    /// Makes every connection for the first time.
    pub(super) fn connect_all(&mut self, cluster: &mut Cluster) -> Result<(), Error> {
        let pairs = 0..self.traffic.connections.len();
        // Opening them then takes longer than the nodes can be ahead.
        let lives = cluster.undisturbed(u64::MAX, |cluster| self.join(cluster, pairs.clone()))?;
        self.open(cluster, pairs, &lives)
    }

    /// Makes the flow's connection again, while all other traffic goes on. A new event may cut
    /// that short, which leaves the connection broken.
    pub fn repair(&mut self, cluster: &mut Cluster, flow: FlowId) -> Result<(), Error> {
        let (pair, events) = (flow / 2, cluster.history().len());
        self.traffic.connections[pair].phase = Phase::Broken;
        match self.reconnect(cluster, pair) {
            Ok(()) => self.traffic.connections[pair].vain_repairs += 1,
            Err(Error::Down(_) | Error::Hang { .. } | Error::Driver { .. })
                if cluster.history().len() > events =>
            {
                self.traffic.connections[pair].phase = Phase::Broken;
            }
            Err(error) => return Err(error),
        }
        self.step_all(cluster)
    }

    fn reconnect(&mut self, cluster: &mut Cluster, pair: usize) -> Result<(), Error> {
        for side in 0..2 {
            if let Some(end) = self.traffic.connections[pair].live_end(cluster, side) {
                let meanwhile = &mut |cluster: &mut Cluster| self.after_cycle(cluster);
                match end.link {
                    Link::Vi(own) => cluster.call(end.node, meanwhile, |driver, device, _| {
                        driver.close_vi(device, own.vi)
                    })?,
                    Link::Window(window) => {
                        cluster.call(end.node, meanwhile, |driver, device, _| {
                            driver.unimport(device, window.import)
                        })?
                    }
                    Link::Mailbox(_) | Link::Axi => {}
                }
                self.traffic.connections[pair].ends[side] = None;
            }
        }
        let lives = self.join(cluster, pair..pair + 1)?;
        self.open(cluster, pair..pair + 1, &lives)
    }

    /// All their nodes take each step together.
    fn join(&mut self, cluster: &mut Cluster, pairs: Range<usize>) -> Result<Lives, Error> {
        let nodes = self.traffic.connections[pairs.clone()].iter().flat_map(|it| it.nodes);
        let lives = Lives::from_iter(nodes.map(|node| (node, cluster.life(node))));
        if !cluster.is_axi() {
            self.prepare_nodes(cluster, pairs.clone(), &lives)?;
        }
        self.create_ends(cluster, pairs.clone(), &lives)?;
        let mut calls = Vec::new();
        for connection in &self.traffic.connections[pairs.clone()] {
            if let [Some(a), Some(b)] = connection.ends.map(|end| end?.vi()) {
                calls.extend(connection.nodes.into_iter().zip(cluster.introduce([a, b])?));
            }
        }
        self.step_together(
            cluster,
            &lives,
            calls.into_iter().map(|(node, call)| ((node, ()), call)),
            |_, _, ()| {},
        )?;
        for flow in 2 * pairs.start..2 * pairs.end {
            self.traffic.connections[flow / 2].phase = Phase::Joined;
            self.traffic.flows[flow].receives = self.traffic.flows[flow].posted;
            self.traffic.scoreboard.connected(flow);
        }
        Ok(lives)
    }

    /// Sends may follow once every node has taken its first receives.
    fn open(
        &mut self,
        cluster: &mut Cluster,
        pairs: Range<usize>,
        lives: &Lives,
    ) -> Result<(), Error> {
        self.step_all(cluster)?;
        let flushes =
            lives.keys().filter(|_| !cluster.is_axi()).map(|&node| ((node, ()), Call::flush(node)));
        self.step_together(cluster, lives, Vec::from_iter(flushes), |_, _, ()| {})?;
        self.traffic.connections[pairs].iter_mut().for_each(|it| it.phase = Phase::Open);
        Ok(())
    }

    /// Makes calls, each labelled with its node and more, and gives their results to `keep`.
    /// Fails if a node has lost its state, since what was made on it has gone too.
    fn step_together<L: 'static, T: 'static>(
        &mut self,
        cluster: &mut Cluster,
        lives: &Lives,
        calls: impl IntoIterator<Item = ((usize, L), Call<T>)>,
        mut keep: impl FnMut(&mut Traffic, (usize, L), T),
    ) -> Result<(), Error> {
        let (done, ending) = cluster.together(calls, &mut |cluster| self.after_cycle(cluster));
        let is_lost = |node: usize| cluster.life(node) != lives[&node] || cluster.is_killed(node);
        for (label, value) in done.into_iter().filter(|((node, _), _)| !is_lost(*node)) {
            keep(&mut self.traffic, label, value);
        }
        ending?;
        lives.keys().find(|&&node| is_lost(node)).map_or(Ok(()), |&node| Err(Error::Down(node)))
    }

    /// Registers each node's buffer, exports it and opens a mailbox, as far as its paths need that,
    /// once in each of its lives.
    fn prepare_nodes(
        &mut self,
        cluster: &mut Cluster,
        pairs: Range<usize>,
        lives: &Lives,
    ) -> Result<(), Error> {
        let on = |paths: &[Path]| {
            let using = self.traffic.connections[pairs.clone()]
                .iter()
                .filter(|it| paths.contains(&it.path));
            BTreeSet::from_iter(using.flat_map(|it| it.nodes))
        };
        let [mut buffers, mut exports, mut mailboxes] =
            [on(&[Path::Vi, Path::Window]), on(&[Path::Window]), on(&[Path::Mailbox])];

        buffers.retain(|&node| self.traffic.registered[node] != Some(lives[&node]));
        let register = |node| ((node, ()), Call::register(self.traffic.buffer(node), Rights::ALL));
        let calls = Vec::from_iter(buffers.into_iter().map(register));
        self.step_together(cluster, lives, calls, |traffic, (node, ()), buffer| {
            (traffic.buffers[node], traffic.exported[node]) = (Some(buffer), None);
            traffic.registered[node] = Some(lives[&node]);
        })?;

        exports.retain(|&node| self.traffic.exported[node].is_none());
        let calls = Vec::from_iter(exports.into_iter().map(|node| {
            let (buffer, most) = (self.traffic.buffer(node), super::window_bytes(cluster.design()));
            ((node, ()), Call::export(buffer.slice(0..buffer.length.min(most)), true))
        }));
        self.step_together(cluster, lives, calls, |traffic, (node, ()), exported| {
            traffic.exported[node] = Some(exported);
        })?;

        let posts = &self.traffic.posts;
        mailboxes
            .retain(|&node| posts[node].as_ref().is_none_or(|it| it.mailbox.life != lives[&node]));
        let calls = Vec::from_iter(mailboxes.into_iter().map(|node| {
            let key = cluster.draw_seed() as u32 >> 8;
            ((node, ()), cluster.mailbox_call(node, CELLS, key))
        }));
        self.step_together(cluster, lives, calls, |traffic, (node, ()), mailbox| {
            traffic.posts[node] = Some(Post::new(mailbox));
        })
    }

    fn create_ends(
        &mut self,
        cluster: &mut Cluster,
        pairs: Range<usize>,
        lives: &Lives,
    ) -> Result<(), Error> {
        let keep = |traffic: &mut Traffic, (node, flow): (usize, FlowId), link| {
            traffic.connections[flow / 2].ends[flow % 2] =
                Some(End { node, life: lives[&node], link });
        };
        let mut calls = Vec::new();
        for flow in 2 * pairs.start..2 * pairs.end {
            let (traffic, prepared) = (&mut self.traffic, "the peer is prepared");
            let [node, peer] = traffic.nodes(flow);
            match traffic.connections[flow / 2].path {
                _ if cluster.is_axi() => keep(traffic, (node, flow), Link::Axi),
                Path::Mailbox => {
                    let address = traffic.posts[peer].as_ref().expect(prepared).mailbox.address;
                    keep(traffic, (node, flow), Link::Mailbox(address));
                }
                Path::Vi => calls.push(((node, flow), Call::create_endpoint(node).map(Link::Vi))),
                Path::Window => {
                    let import = Call::import(node, traffic.exported[peer].expect(prepared));
                    calls.push(((node, flow), import.map(Link::Window)));
                }
            }
        }
        self.step_together(cluster, lives, calls, keep)
    }
}
