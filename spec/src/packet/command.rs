//! Command codes, and the sizes that they imply.

/// Reads part of a 16-byte block. Bits 3:0 are the last byte.
pub const READSB: u64 = 0x00;
/// Writes part of a 16-byte block. Bits 3:0 are the last byte.
pub const WRITESB: u64 = 0x10;
/// An atomic operation on 4 or 8 bytes of a 16-byte block.
pub const LOCKSB: u64 = 0x20;
/// Reads 64 bytes, or 256 if bit 5 of the offset is set.
pub const NREAD: u64 = 0x30;
pub const NWRITE16: u64 = 0x31;
pub const NWRITE64: u64 = 0x32;
pub const NWRITE256: u64 = 0x33;
/// Codes from here up to [`MESSAGE00`] are the [coherent](crate::coherence) steps'.
pub const CSTEP: u64 = 0x34;
/// A step that carries a line.
pub const CWRITE64: u64 = 0x36;
/// Part of a message, at any alignment. The offset says where it belongs.
pub const MESSAGE00: u64 = 0x40;
pub const MESSAGE16: u64 = 0x41;
pub const MESSAGE64: u64 = 0x42;
pub const MESSAGE256: u64 = 0x43;
/// Asks for an acknowledgement, and says how far the sender has got.
pub const PROBE: u64 = 0x44;
/// Opens a flow, and asks for its next sequence number.
pub const OPEN: u64 = 0x48;
/// Codes from here up travel in the response queues.
pub const FIRST_RESPONSE: u64 = 0x78;
/// Tells a neighbour's [steward](crate::steward) of a link, or confirms what it has told.
pub const NEIGHBOUR: u64 = 0x78;
/// One hop of an [errand](crate::steward::Errand).
pub const ERRAND64: u64 = 0x7A;
pub const ERRAND256: u64 = 0x7B;
pub const RESPONSE00: u64 = 0x7C;
pub const RESPONSE16: u64 = 0x7D;
pub const RESPONSE64: u64 = 0x7E;
pub const RESPONSE256: u64 = 0x7F;

/// The sizes of data, indexed by the low two bits of a command from [`NREAD`] up.
pub const DATA_SIZES: [usize; 4] = [0, 16, 64, 256];

/// Bytes in an extended header.
pub const EXTENDED_BYTES: usize = 16;

/// Whether the packet travels in the response queues.
pub const fn is_response(command: u64) -> bool {
    command >= FIRST_RESPONSE
}

/// Whether the packet is for its target's steward, and goes by no table.
pub const fn is_steward(command: u64) -> bool {
    matches!(command, FIRST_RESPONSE..RESPONSE00)
}

/// Bytes of data in a packet, or `None` if the code is unassigned.
pub const fn data_bytes(command: u64) -> Option<usize> {
    match command {
        READSB..WRITESB | PROBE | OPEN | NEIGHBOUR => Some(0),
        WRITESB..NREAD => Some(16),
        NREAD..=CSTEP | CWRITE64 | MESSAGE00..=MESSAGE256 | ERRAND64..=RESPONSE256 => {
            Some(DATA_SIZES[command as usize & 3])
        }
        _ => None,
    }
}

/// Words in a packet, header and CRC included, or `None` if the code is unassigned.
pub const fn words(command: u64, extended: bool) -> Option<usize> {
    match data_bytes(command) {
        Some(bytes) => Some(2 + (bytes + extended as usize * EXTENDED_BYTES) / 8),
        None => None,
    }
}

/// The name that a trace shows.
pub const fn name(command: u64) -> &'static str {
    let size = command as usize & 3;
    match command {
        READSB..WRITESB => "readsb",
        WRITESB..LOCKSB => "writesb",
        LOCKSB..NREAD => "locksb",
        NREAD..=NWRITE256 => ["nread", "nwrite16", "nwrite64", "nwrite256"][size],
        MESSAGE00..=MESSAGE256 => ["message00", "message16", "message64", "message256"][size],
        CSTEP => "cstep",
        CWRITE64 => "cwrite64",
        PROBE => "probe",
        OPEN => "open",
        NEIGHBOUR => "neighbour",
        ERRAND64 => "errand64",
        ERRAND256 => "errand256",
        RESPONSE00..=RESPONSE256 => ["response00", "response16", "response64", "response256"][size],
        _ => "unassigned",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn packets_run_from_16_to_288_bytes() {
        let plain = [MESSAGE00, MESSAGE16, MESSAGE64, MESSAGE256].map(|code| words(code, false));
        assert_eq!(plain, [2, 4, 10, 34].map(Some));
        assert_eq!(words(NWRITE256, true), Some(crate::packet::MAX_WORDS));
        assert_eq!(words(READSB + 15, false), Some(2));
        assert_eq!(words(LOCKSB + 15, false), Some(4));
        assert_eq!(words(PROBE + 1, false), None);
    }
}
