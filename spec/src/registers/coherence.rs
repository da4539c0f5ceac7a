//! The registers of an AXI4 node with `coherence`. Any other reads them as 0.

/// The offset of the cache's counters.
pub const COHERENCE_COUNTERS: u64 = 0x840;

registers! {
    /// Where the coherent range starts, on every node.
    COHERENT_BASE_LOW, coherent_base_low: 0x800, ReadOnly {
        /// Bits 31:0 of its offset.
        OFFSET_LOW: 31..=0,
    }

    /// The rest of that offset.
    COHERENT_BASE_HIGH, coherent_base_high: 0x804, ReadOnly {
        /// Bits 47:32.
        OFFSET_HIGH: 15..=0,
    }

    /// The size of the coherent range.
    COHERENT_BYTES, coherent_bytes: 0x808, ReadOnly {
        /// 0 if the node has no coherence. Then all these registers read as 0.
        COUNT: 22..=0,
    }

    /// The size of the cache.
    CACHE_LINES, cache_lines: 0x80c, ReadOnly {
        /// Lines of 64 bytes.
        COUNT: 12..=0,
    }

    /// Starts work on the whole cache or directory. It is ignored while `COHERENCE_STATUS.BUSY`.
    COHERENCE_COMMAND, coherence_command: 0x810, WriteOnly {
        /// Makes memory the only copy of each of this node's lines. No cache may hold one, or ask for one.
        FORGET: 1,
        /// Evicts every line of this node's cache, and so writes back those that only it holds.
        FLUSH: 0,
    }

    /// Whether this node's lines can be used.
    COHERENCE_STATUS, coherence_status: 0x814, ReadOnly {
        /// A command has not ended yet.
        BUSY: 31,
        /// The node was reset while others ran on. All its lines are lost until `FORGET`.
        WAS_RESET: 1,
        /// Its roll call has ended, and another node answered.
        READY: 0,
    }

    /// A write takes a copy of one slot of the cache and one line of the directory, for the next three registers.
    LINE_SELECT, line_select: 0x818, WriteOnly {
        /// Of both. The bits that either lacks are ignored.
        INDEX: 15..=0,
    }

    /// The line in that slot, unless its state is invalid.
    CACHE_TAG, cache_tag: 0x820, ReadOnly {
        /// The node whose memory it is.
        HOME: 27..=16,
        /// Its place in the coherent range, in lines.
        LINE: 15..=0,
    }

    /// That line's place in its list.
    CACHE_ENTRY, cache_entry: 0x824, ReadOnly {
        /// One of the `CACHE_IS` constants.
        STATE: 28..=24,
        /// The node before it, unless it is the head.
        BACK: 23..=12,
        /// The node after it, unless it is the last.
        FORW: 11..=0,
    }

    /// What this node knows of that line of its own memory.
    HOME_ENTRY, home_entry: 0x828, ReadOnly {
        /// One of the `HOME_IS` constants.
        STATE: 13..=12,
        /// The head of its list, if it has one.
        HEAD: 11..=0,
    }
}
