//! The registers of the routing tables. On a plain ring they read as 0.

registers! {
    /// The node's links, a bit for each, and its tables.
    ROUTING_STATUS, routing_status: 0x600, ReadOnly {
        /// As in `ROUTING_RULES`.
        LOCAL_RULES: 31,
        /// As in `ROUTING_CONTROL`.
        GUARDED: 30,
        /// Likewise.
        INSTALLED: 29,
        /// Likewise.
        FROZEN: 28,
        /// The last key was wrong.
        LOCKED: 26,
        /// The probe has found that the neighbour's ring of the last dimension is dead.
        NEIGHBOUR_DOWN: 25,
        /// The node is working its tables out.
        SWEEPING: 24,
        /// Barred by `ROUTING_CONTROL`, or down at some time since.
        BARRED: 23..=16,
        /// Up, and not held down.
        USABLE: 15..=8,
        /// The link's whole ring works.
        UP: 7..=0,
    }

    /// Names the last claim on the tables. Writing it needs the key.
    ROUTING_EPOCH, routing_epoch: 0x604, ReadWrite {
        /// 0 after reset.
        EPOCH: 31..=0,
    }

    /// Opens `ROUTING_EPOCH`, `ROUTING_CONTROL` and `ROUTE` to writes, or shuts them, until it is
    /// next written. They are open after reset.
    ROUTING_KEY, routing_key: 0x608, WriteOnly {
        /// Opens them if it equals the epoch.
        EPOCH: 31..=0,
    }

    /// Whose the tables are, and what the node forwards. Writing it needs the key.
    ROUTING_CONTROL, routing_control: 0x60c, WriteOnly {
        /// The node sends nothing on a barred link, and forwards nothing from one.
        GUARDED: 30,
        /// The tables stay as they are, and take writes. Clearing it brings the presets back.
        INSTALLED: 29,
        /// The node forwards nothing. With `GUARDED` it sends nothing of its own either.
        FROZEN: 28,
        /// A bit for each link; only a write that sets `FROZEN` changes them. The node adds each
        /// link that is down.
        BARRED: 23..=16,
    }

    /// What the node does about a dead ring while no tables are installed.
    ROUTING_RULES, routing_rules: 0x610, ReadWrite {
        /// A torus routes round it. Set after reset.
        LOCAL: 0,
    }

    /// One destination's entries in the tables. A write needs the key, and `INSTALLED`. A read gives
    /// the selected destination's, and selects the next.
    ROUTE, route: 0x614, ReadWrite {
        /// A write for a node that the design lacks is ignored.
        DESTINATION: 27..=16,
        /// The destination has an output.
        ROUTED: 11,
        /// That output. A link that the node lacks is none.
        LINK: 10..=8,
        /// A bit for each link that takes the destination's packets off its ring.
        TAKEN: 7..=0,
    }

    /// Chooses what `ROUTE` reads.
    ROUTE_SELECT, route_select: 0x618, WriteOnly {
        /// Any node.
        DESTINATION: 11..=0,
    }

    /// Where the leading manager tells the others that it lives. The node only holds it.
    ROUTING_HEARTBEAT, routing_heartbeat: 0x61c, ReadWrite {
        /// The leader sets it, and the node's own manager clears it.
        BEAT: 0,
    }

    /// The size of the tables.
    ROUTING_LINKS, routing_links: 0x620, ReadOnly {
        /// The links that they serve. 0 on a plain ring, which has no tables.
        COUNT: 3..=0,
    }
}
