//! The registers that only an AXI4 node has.

registers! {
    /// The kind of node. A PCI Express node reads it as 0.
    BUS, bus: 0x01c, ReadOnly {
        /// How many ranges it exports.
        EXPORTS: 20..=16,
        /// 1 for AXI4.
        KIND: 3..=0,
    }

    /// What has happened since each bit was last cleared, whether or not it is enabled.
    IRQ_STATUS, irq_status: 0x020, ReadOnly {
        /// An atomic operation has ended.
        ATOMIC: 2,
        /// An errand waits in `ERRAND_IN`, after `ERRAND_COMMAND.ARM`.
        ERRAND: 1,
        /// `LINKS` has changed, as it does once after reset, or `ROUTING_STATUS.USABLE` has.
        LINKS: 0,
    }

    /// `irq` is high while a bit is set both here and in `IRQ_STATUS`.
    IRQ_ENABLE, irq_enable: 0x024, ReadWrite {
        /// As in `IRQ_STATUS`; 0 after reset.
        CAUSES: 2..=0,
    }

    /// Clears bits of `IRQ_STATUS`.
    IRQ_CLEAR, irq_clear: 0x028, WriteOnly {
        /// A 1 for each.
        CAUSES: 2..=0,
    }

    /// Where an atomic operation acts. Windows play no part.
    ATOMIC_ADDRESS_LOW, atomic_address_low: 0x540, WriteOnly {
        /// Bits 31:0 of the offset, which is a multiple of the width.
        OFFSET_LOW: 31..=0,
    }

    /// The rest of that address.
    ATOMIC_ADDRESS_HIGH, atomic_address_high: 0x544, WriteOnly {
        /// Any node, this one included.
        NODE: 31..=16,
        /// Bits 47:32 of the offset.
        OFFSET_HIGH: 15..=0,
    }

    /// The operand `data`. Operands and results lie as the aligned 8 bytes of memory do.
    ATOMIC_DATA_LOW, atomic_data_low: 0x548, WriteOnly {
        /// Bytes 0 to 3.
        BYTES: 31..=0,
    }

    /// Its other half, which 4 bytes at an odd multiple of 4 use.
    ATOMIC_DATA_HIGH, atomic_data_high: 0x54c, WriteOnly {
        /// Bytes 4 to 7.
        BYTES: 31..=0,
    }

    /// The operand `arg`.
    ATOMIC_ARG_LOW, atomic_arg_low: 0x550, WriteOnly {
        /// Bytes 0 to 3.
        BYTES: 31..=0,
    }

    /// Its other half.
    ATOMIC_ARG_HIGH, atomic_arg_high: 0x554, WriteOnly {
        /// Bytes 4 to 7.
        BYTES: 31..=0,
    }

    /// Starts the operation. Until it ends, writes to this register and its operands are ignored.
    ATOMIC_COMMAND, atomic_command: 0x558, WriteOnly {
        /// 8 bytes rather than 4.
        WIDE: 3,
        /// 1 mask_swap, 2 compare_swap, 3 fetch_add, 4 little_add, 5 bounded_add, 6 wrap_add.
        LOCK: 2..=0,
    }

    /// How the last operation ended.
    ATOMIC_STATUS, atomic_status: 0x55c, ReadOnly {
        /// It has not ended yet.
        BUSY: 31,
        /// 0 done, 1 read-only, 2 the coherent line is lost, 5 bus error, 6 unknown or misaligned,
        /// 7 no such address, 8 timeout, 9 no such node, 10 the peer was reset.
        STATUS: 3..=0,
    }

    /// What memory held before that operation; 0 if it failed.
    ATOMIC_RESULT_LOW, atomic_result_low: 0x560, ReadOnly {
        /// Bytes 0 to 3.
        BYTES: 31..=0,
    }

    /// Its other half.
    ATOMIC_RESULT_HIGH, atomic_result_high: 0x564, ReadOnly {
        /// Bytes 4 to 7.
        BYTES: 31..=0,
    }

    /// Lets several CPUs take turns with the atomic registers. Reading takes the turn, and any write
    /// gives it back. The node does not enforce it.
    ATOMIC_TURN, atomic_turn: 0x570, ReadWrite {
        /// Nobody had the turn, and now the reader has.
        GRANTED: 0,
    }

    /// Chooses the export that the next four registers show. One that the node lacks reads as 0.
    EXPORTED_SELECT, exported_select: 0x5c0, ReadWrite {
        /// Its place in `host.export`; 0 after reset.
        EXPORT: 3..=0,
    }

    /// The export's first byte.
    EXPORTED_FIRST_LOW, exported_first_low: 0x5d0, ReadOnly {
        /// Bits 31:0 of its offset.
        OFFSET_LOW: 31..=0,
    }

    /// The rest of that offset, and the export's rights.
    EXPORTED_FIRST_HIGH, exported_first_high: 0x5d4, ReadOnly {
        /// Other nodes may write, and run atomic operations.
        WRITABLE: 16,
        /// Bits 47:32.
        OFFSET_HIGH: 15..=0,
    }

    /// The export's last byte.
    EXPORTED_LAST_LOW, exported_last_low: 0x5d8, ReadOnly {
        /// Bits 31:0 of its offset.
        OFFSET_LOW: 31..=0,
    }

    /// The rest of that offset.
    EXPORTED_LAST_HIGH, exported_last_high: 0x5dc, ReadOnly {
        /// Bits 47:32.
        OFFSET_HIGH: 15..=0,
    }
}
