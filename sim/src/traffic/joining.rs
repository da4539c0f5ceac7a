//! How a connection is made, and made again.
//!
//! An error breaks a VI or stops an import, and a reset destroys either. The hosts then wait until
//! the hardware has ended every open message, and connect afresh. They agree on that outside the
//! fabric. Mailboxes and AXI4 hosts have nothing to connect, but wait in the same way.

use scivia_spec::mailbox::Address;
use scivia_spec::page_table::Rights;

use super::connection::{End, Link, Phase};
use super::mail::{CELLS, Post};
use super::{FlowId, Path, Program, Run};
use crate::{Cluster, Error, Exported};

impl<P: Program> Run<'_, P> {
    /// Makes every connection for the first time.
    pub(super) fn connect_all(&mut self, cluster: &mut Cluster) -> Result<(), Error> {
        (0..self.traffic.connections.len()).try_for_each(|pair| self.join(cluster, pair))?;
        self.step_all(cluster)?;
        for node in 0..cluster.design().nodes() {
            if !self.traffic.outbound[node].is_empty() {
                cluster.flush(node, &mut |_| Ok(()))?;
            }
        }
        self.traffic.connections.iter_mut().for_each(|connection| connection.phase = Phase::Open);
        Ok(())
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
        self.join(cluster, pair)?;
        self.step_all(cluster)?;
        for node in self.traffic.connections[pair].nodes {
            cluster.flush(node, &mut |cluster| self.after_cycle(cluster))?;
        }
        self.traffic.connections[pair].phase = Phase::Open;
        Ok(())
    }

    fn join(&mut self, cluster: &mut Cluster, pair: usize) -> Result<(), Error> {
        let lives = self.traffic.connections[pair].nodes.map(|node| (node, cluster.life(node)));
        let ends = [self.create_end(cluster, pair, 0)?, self.create_end(cluster, pair, 1)?];
        // The first end may name an export that went with a reset before the second was made.
        if let Some(&(node, _)) = lives.iter().find(|&&(node, life)| cluster.life(node) != life) {
            return Err(Error::Down(node));
        }
        if let [Some(a), Some(b)] = ends.map(End::vi) {
            cluster.join([a, b], &mut |cluster| self.after_cycle(cluster))?;
        }
        self.traffic.connections[pair].phase = Phase::Joined;
        for flow in [2 * pair, 2 * pair + 1] {
            self.traffic.flows[flow].receives = self.traffic.flows[flow].posted;
            self.traffic.scoreboard.connected(flow);
        }
        Ok(())
    }

    /// Registers a node's buffer, once in each of its lives.
    fn register(&mut self, cluster: &mut Cluster, node: usize) -> Result<(), Error> {
        if self.traffic.registered[node] != Some(cluster.life(node)) {
            let memory = self.traffic.buffer(node);
            let buffer = cluster
                .register_with(memory, Rights::ALL, &mut |cluster| self.after_cycle(cluster))?;
            self.traffic.buffers[node] = Some(buffer);
            self.traffic.registered[node] = cluster.driver_life(node);
            self.traffic.exported[node] = None;
        }
        let is_current = self.traffic.registered[node] == Some(cluster.life(node));
        is_current.then_some(()).ok_or(Error::Down(node))
    }

    /// Exports as much of a node's buffer as a window can show, likewise.
    fn export(&mut self, cluster: &mut Cluster, node: usize) -> Result<Exported, Error> {
        self.register(cluster, node)?;
        if let Some(exported) = self.traffic.exported[node] {
            return Ok(exported);
        }
        let buffer = self.traffic.buffer(node);
        let shown = buffer.slice(0..buffer.length.min(super::window_bytes(cluster.design())));
        let exported =
            cluster.export_with(shown, true, &mut |cluster| self.after_cycle(cluster))?;
        Ok(*self.traffic.exported[node].insert(exported))
    }

    /// Opens a node's mailbox, likewise. Its key is new in each life.
    fn open_mailbox(&mut self, cluster: &mut Cluster, node: usize) -> Result<Address, Error> {
        let post = self.traffic.posts[node].as_ref();
        if let Some(post) = post.filter(|post| post.mailbox.life == cluster.life(node)) {
            return Ok(post.mailbox.address);
        }
        let key = cluster.draw_seed() as u32 >> 8;
        let mailbox = cluster
            .open_mailbox_with(node, CELLS, key, &mut |cluster| self.after_cycle(cluster))?;
        Ok(self.traffic.posts[node].insert(Post::new(mailbox)).mailbox.address)
    }

    fn create_end(
        &mut self,
        cluster: &mut Cluster,
        pair: usize,
        side: usize,
    ) -> Result<End, Error> {
        let connection = &self.traffic.connections[pair];
        let (node, peer) = (connection.nodes[side], connection.nodes[side ^ 1]);
        let link = match connection.path {
            _ if cluster.is_axi() => Link::Axi,
            Path::Vi => {
                self.register(cluster, node)?;
                Link::Vi(cluster.create_endpoint(node, &mut |cluster| self.after_cycle(cluster))?)
            }
            Path::Mailbox => {
                self.open_mailbox(cluster, node)?;
                Link::Mailbox(self.open_mailbox(cluster, peer)?)
            }
            Path::Window => {
                let exported = self.export(cluster, peer)?;
                let meanwhile = &mut |cluster: &mut Cluster| self.after_cycle(cluster);
                Link::Window(cluster.import_with(node, exported, meanwhile)?)
            }
        };
        let end = End { node, life: cluster.driver_life(node).ok_or(Error::Down(node))?, link };
        Ok(*self.traffic.connections[pair].ends[side].insert(end))
    }
}
