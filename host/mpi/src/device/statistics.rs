//! Counts of what one process has done.

macro_rules! statistics {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        #[derive(Debug, Default)]
        pub struct Statistics {
            $($(#[$doc])* pub $name: u64,)*
        }

        impl Statistics {
            pub fn named(&self) -> Vec<(&'static str, u64)> {
                vec![$((stringify!($name), self.$name)),*]
            }
        }
    };
}

statistics! {
    /// Messages sent, by the protocol that ran.
    eager,
    r3,
    rput,
    rget,
    /// Buffers that could not be registered, and so went by R3.
    fallbacks,
    /// Messages that came before their receive.
    unexpected,
    /// Times that a packet had to wait for a credit.
    credit_stalls,
    /// Packets that carried only credits.
    credit_packets,
    cache_hits,
    cache_misses,
    /// Registrations dropped because their memory had been unmapped.
    cache_stale,
    /// Those dropped to make room.
    cache_evictions,
    connections,
}
