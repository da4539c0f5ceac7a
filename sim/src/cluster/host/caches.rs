//! What software does to the caches and directories of coherent nodes, by their registers.

use scivia_spec::registers::{
    COHERENCE_COMMAND, COHERENCE_STATUS, coherence_command, coherence_status,
};

use crate::axi::reach;
use crate::bytes::little_endian;
use crate::{Cluster, Error};

/// For designs with `coherence`.
impl Cluster {
    /// Has every live node evict all its lines, so that memory holds whatever has not been lost.
    pub fn flush_caches(&mut self) -> Result<(), Error> {
        self.command_all(coherence_command::FLUSH.put(1))
    }

    /// Flushes the caches, and then clears the directories. Every line can be used again, and one that
    /// was lost has what its memory held. No node may use the coherent range meanwhile.
    pub fn recover_lines(&mut self) -> Result<(), Error> {
        self.await_roll_calls()?;
        self.flush_caches()?;
        self.command_all(coherence_command::FORGET.put(1))
    }

    #[doc(hidden)]
    pub fn axi_register(&mut self, node: usize, offset: u64) -> Result<u64, Error> {
        reach::registers(self.axi_config(node)?, "this needs").map_err(Error::Input)?;
        let load = self.boards[node].host.load(offset, 4);
        let loaded = |cluster: &mut Self| Ok(cluster.boards[node].host.loaded(load));
        Ok(little_endian(&self.wait("a register", &mut |_| Ok(()), loaded)?))
    }

    /// A later read of a register waits for it.
    #[doc(hidden)]
    pub fn set_axi_register(&mut self, node: usize, offset: u64, value: u64) -> Result<(), Error> {
        reach::registers(self.axi_config(node)?, "this needs").map_err(Error::Input)?;
        self.boards[node].host.store(offset, &(value as u32).to_le_bytes());
        Ok(())
    }

    /// Runs until every live node that has just been reset can use its cache.
    #[doc(hidden)]
    pub fn await_roll_calls(&mut self) -> Result<(), Error> {
        let is_calling = |cluster: &Self, node| {
            !cluster.is_killed(node)
                && cluster.occupied(node).contains(&"coherence.roll_call".into())
        };
        // Each host that is dead costs a timeout, or two.
        let dead = (0..self.design.nodes()).filter(|&node| self.is_killed(node)).count() as u64;
        let limit = self.cycle() + 2 * (1 + dead) * self.patience();
        for node in 0..self.design.nodes() {
            while is_calling(self, node) {
                if self.cycle() > limit {
                    return Err(self.hang("the roll calls"));
                }
                self.tick()?;
            }
        }
        Ok(())
    }

    fn command_all(&mut self, command: u64) -> Result<(), Error> {
        let Some(config) = self.design.params().coherence() else {
            return Err(Error::Input("this design has no caches; add `coherence`".into()));
        };
        let live = Vec::from_iter(self.design.topology().hosts().filter(|&node| self.is_up(node)));
        for &node in &live {
            self.set_axi_register(node, COHERENCE_COMMAND, command)?;
        }
        let limit = self.cycle() + config.cache_lines as u64 * self.patience();
        for node in live {
            while coherence_status::BUSY.is_set(self.axi_register(node, COHERENCE_STATUS)?) {
                if self.cycle() > limit {
                    return Err(self.hang("a cache or a directory to be cleared"));
                }
            }
        }
        Ok(())
    }
}
