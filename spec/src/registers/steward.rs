//! The registers through which a host sends and receives errands. A plain ring has none.

registers! {
    /// Adds a doubleword to the errand that is to be sent.
    ERRAND_OUT, errand_out: 0x680, WriteOnly {
        /// The heading comes first.
        DWORD: 31..=0,
    }

    /// Runs commands. Any write also ends that errand, and starts a new one.
    ERRAND_COMMAND, errand_command: 0x684, WriteOnly {
        /// Raises one event, as soon as the inbox holds anything.
        ARM: 2,
        /// Empties the inbox, and undoes an earlier `ARM`.
        CLEAR: 1,
        /// Sends the errand, if it has 16 or 64 doublewords. Otherwise it is discarded.
        SEND: 0,
    }

    /// The errands that have ended here: each one's heading, then its values. Reading takes one.
    ERRAND_IN, errand_in: 0x688, ReadOnly {
        /// 0 if nothing waits.
        DWORD: 31..=0,
    }
}
