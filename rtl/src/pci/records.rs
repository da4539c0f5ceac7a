//! What the port's blocks pass to each other.

use scivia_hdl::prelude::*;
use scivia_spec::tlp;

/// The most that a [`Span`] reaches: 256 bytes that start in the last byte of a doubleword.
pub const LONGEST_REACH: u64 = 258;

states! {
    /// Which block an incoming TLP is for.
    pub enum Purpose { Ignored, Store, Inquiry, Completion }

    /// What a request that needs a completion asks for.
    pub enum Action { Unsupported, ReadRegisters, ReadConfig, WriteConfig }
}

record! {
    pub struct Head: Bits<64> = tlp::head {
        length: Bits<10>,
        attributes: Bits<2>,
        poisoned: bool,
        tag_8: bool,
        class: Bits<3>,
        tag_9: bool,
        kind: Bits<5>,
        long: bool,
        has_data: bool,
        prefix: bool,
        first_enables: Bits<4>,
        last_enables: Bits<4>,
        tag: Bits<8>,
        requester: Bits<16>,
    }

    pub struct CompletionHead: Bits<64> = tlp::completion_head {
        byte_count: Bits<12>,
        status: Bits<3>,
        completer: Bits<16>,
    }

    pub struct CompletionRoute: Bits<32> = tlp::completion_route {
        lower_address: Bits<7>,
        tag: Bits<8>,
        requester: Bits<16>,
    }

    pub struct ConfigTarget: Bits<32> = tlp::config_target {
        offset: Bits<12>,
        function: Bits<3>,
        device: Bits<5>,
        bus: Bits<8>,
    }

    /// One transfer of a TLP.
    pub struct TlpBeat {
        data: Bits<64>,
        /// The upper doubleword counts too.
        both: bool,
        last: bool,
        /// It completes one request of the write port.
        ends_write: bool,
    }

    /// Where the host has put the BARs.
    pub struct Bars { enabled: bool, registers: Bits<32>, doorbells: Bits<64>, windows: Bits<64> }

    /// The BARs that a hard block has found a request in.
    pub struct BarHits { registers: bool, doorbells: bool, windows: bool }

    /// What else the host has set in configuration space.
    pub struct Function {
        id: Bits<16>,
        bus_master: bool,
        max_payload: Bits<3>,
        max_read_request: Bits<3>,
        completion_timeout: Bits<4>,
    }

    /// Where in the BARs a memory request falls.
    pub struct Place { hit: bool, bar: Bits<3>, offset: Bits<32> }

    /// An aligned, little-endian word of an incoming TLP, beside its header. It cannot be refused.
    pub struct Arrival {
        valid: bool,
        purpose: Purpose,
        head: Head,
        /// The header's last doubleword.
        address: Bits<32>,
        /// The header's length, less one.
        further_dwords: Bits<10>,
        /// Counts words within the page, so that no store can reach a second doorbell.
        in_page: Bits<9>,
        data: Bits<64>,
        first: bool,
        last: bool,
        /// The TLP ended early, so this last word is not to be trusted.
        broken: bool,
    }

    /// What a completion repeats from its request.
    pub struct Asker { requester: Bits<16>, tag: Bits<10>, class: Bits<3>, attributes: Bits<2> }

    /// A request that needs a completion.
    pub struct Inquiry {
        action: Action,
        is_read: bool,
        locked: bool,
        in_doorbells: bool,
        asker: Asker,
        enables: Bits<4>,
        data: Bits<32>,
        /// With `first_byte`, an offset in the BAR or a configuration target.
        page: Bits<20>,
        first_byte: Bits<12>,
        /// A read's last byte in its page. Other requests count from 0.
        last_byte: Bits<12>,
    }

    /// Stands for a read of the window BAR, for another [`Inquiry`], or for none.
    pub struct Marker { window: bool, other: bool }

    /// What stays the same while a read of the window BAR is served. The page comes last, so that
    /// the bits which a small BAR lacks cost no RAM.
    pub struct OpenRead { asker: Asker, last_byte: Bits<12>, page: Bits<20> }

    pub struct WindowRead { first_byte: Bits<12>, read: OpenRead }

    /// The next completion of a request, which still lacks `first_byte` to `last_byte`.
    pub struct Reply {
        asker: Asker,
        unsupported: bool,
        locked: bool,
        has_data: bool,
        first_byte: Bits<12>,
        last_byte: Bits<12>,
    }

    /// One access to configuration space.
    pub struct ConfigAccess {
        target: ConfigTarget,
        read: bool,
        write: bool,
        enables: Bits<4>,
        data: Bits<32>,
    }

    /// What the host writes, merged with the bytes that it leaves alone.
    pub struct ConfigWrite { valid: bool, offset: Bits<12>, value: Bits<32> }

    /// A word of a write, in the lanes of its TLP, and whether it goes round the buffer's RAM.
    pub struct PayloadWord { data: Bits<64>, express: bool }

    /// What one memory request of the node covers.
    pub struct Span {
        address: Bits<64>,
        /// The address is 4 GiB or more.
        long: bool,
        /// The offset of the last byte from the start of the first doubleword.
        reach: Bits<9>,
        write: bool,
        /// Its payload is the MSI message.
        is_interrupt: bool,
        /// Another span of the same write follows.
        more: bool,
        tag: Bits<5>,
    }

    /// A read request and its tag.
    pub struct Issue {
        /// It may leave. Tables are written on this, which is known early.
        offered: bool,
        /// It leaves.
        valid: bool,
        port: Bits<2>,
        slot: Bits<3>,
        /// How many words follow its first.
        top: Bits<5>,
        /// The next tag holds the rest of the same read.
        more: bool,
    }

    /// A word of a completion, on its way to a reorder buffer.
    pub struct Fill {
        valid: bool,
        port: Bits<2>,
        slot: Bits<3>,
        /// How many words of the request follow it.
        index: Bits<5>,
        /// No more will come for this tag.
        ends: bool,
        /// It is valid, and `ends` or is the last of its TLP.
        settles: bool,
        /// This word or an earlier one of its TLP is bad.
        failed: bool,
    }

    pub struct Progress { ended: bool, failed: bool }

    /// The state of a tag, whenever it may have changed.
    pub struct TagNews { valid: bool, port: Bits<2>, slot: Bits<3>, progress: Progress }

    /// Events that configuration space records.
    pub struct Errors {
        received_abort: bool,
        received_unsupported: bool,
        received_poison: bool,
        timeout: bool,
        malformed: bool,
        unsupported_request: bool,
    }
}
