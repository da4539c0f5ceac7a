//! Draws what [`Setup::scattered`](super::Setup::scattered) asks for.

use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use scivia_host::Driver;
use scivia_spec::page_table::PAGES;
use scivia_spec::registers::context_command::CONNECTION;

use super::Cluster;

impl Cluster {
    pub(super) fn scatter_hosts(&mut self, seed: u64) {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(!seed);
        self.connections = random.random_range(0..CONNECTION.max()) as u16;
        for node in 0..self.design.nodes() {
            self.boards[node].host.pcie_mut().process.shift(random.random_range(0..PAGES));
            self.driver_seeds.push(random.random());
        }
    }

    /// Alike in each life of a node, so that a packet from before a reset still meets a VI in use.
    pub(super) fn scatter_driver(&self, node: usize, driver: &mut Driver) {
        if let Some(&seed) = self.driver_seeds.get(node) {
            let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
            driver.scatter(|end| random.random_range(0..end));
        }
    }
}
