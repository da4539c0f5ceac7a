//! Makes a new driver look like one that has been in use for long.

use scivia_spec::page_table::{entry, handle};

use crate::Driver;

impl Driver {
    /// Hands out tags, keys, VIs, completion queues, imports and mailboxes from places that `below` draws,
    /// where a new driver would start with the lowest. `below(n)` is less than `n`.
    #[doc(hidden)]
    pub fn scatter(&mut self, mut below: impl FnMut(u64) -> u64) {
        let contexts = self.node.contexts as u64;
        self.tags.latest = below(entry::TAG.max()) as u16;
        self.memory.latest_key = below(handle::KEY.max()) as u16;
        self.contexts.first = below(contexts) as usize;
        self.completion_queues.first = below(contexts) as usize;
        self.imports.latest = below(self.imports.count().max(1)) as u16;
        self.mailboxes.first = below(self.mailboxes().max(1) as u64) as usize;
    }
}
