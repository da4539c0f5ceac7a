//! The packet check: CRC-16/XMODEM over every symbol before the last.

/// x^16 + x^12 + x^5 + 1.
const POLYNOMIAL: u16 = 0x1021;

/// XORed into the correct CRC by the first node to see a bad one, so that no later node counts it.
pub const STOMP: u64 = 0x874D;

/// The bits of a packet's first word that the CRC covers. Nodes change the rest in flight.
pub const HEADER_MASK: u64 = 0xFFFF_01FF_FFFF_FFFF;

/// Shifts the top `bits` bits of `word` into `crc`, most significant first.
pub const fn advance(mut crc: u16, word: u64, bits: usize) -> u16 {
    let mut taken = 0;
    while taken < bits {
        let feedback = (crc >> 15) as u64 ^ ((word >> (63 - taken)) & 1);
        crc = (crc << 1) ^ (POLYNOMIAL * feedback as u16);
        taken += 1;
    }
    crc
}

/// The correct last symbol of a packet, whatever `words` holds in its place.
pub fn of_packet(words: &[u64]) -> u16 {
    words.iter().enumerate().fold(0, |crc, (index, &word)| {
        let covered = if index == 0 { word & HEADER_MASK } else { word };
        advance(crc, covered, if index + 1 == words.len() { 48 } else { 64 })
    })
}

/// Writes the correct CRC into a packet's last symbol.
pub fn seal(words: &mut [u64]) {
    let crc = of_packet(words);
    if let Some(last) = words.last_mut() {
        *last = (*last & !0xFFFF) | u64::from(crc);
    }
}

/// What a packet's last symbol says about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Good,
    /// Damaged, and already counted by a node upstream.
    Stomped,
    Bad,
}

/// Judges a whole packet.
pub fn check(words: &[u64]) -> Check {
    match words.last().map(|last| (last & 0xFFFF) ^ u64::from(of_packet(words))) {
        Some(0) => Check::Good,
        Some(STOMP) => Check::Stomped,
        _ => Check::Bad,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// From Python's `binascii.crc_hqx`: the words, the CRC, and the stomped CRC.
    const VECTORS: [(&[u64], u16, u64); 4] = [
        (&[0x0002_0003_0001_001F, 0xFFFF_F000_0008_0000], 0xB4D8, 0x3395),
        (&[0x0002_FE03_0001_001F, 0xFFFF_F000_0008_0000], 0xB4D8, 0x3395),
        (&[0x0001_011F_0002_0000], 0x93F5, 0x14B8),
        (&[0x0001_007D_0002_001F, 0x0102, 0x0304_0000_0000_0000, 0], 0x3D08, 0xBA45),
    ];

    #[test]
    fn crc_agrees_with_an_outside_implementation() {
        for (words, crc, _) in VECTORS {
            assert_eq!(of_packet(words), crc);
        }
    }

    #[test]
    fn good_stomped_and_bad_are_told_apart() {
        for (words, crc, stomped) in VECTORS {
            let ending_in = |symbol: u64| {
                let mut words = words.to_vec();
                *words.last_mut().unwrap() |= symbol;
                check(&words)
            };
            assert_eq!(ending_in(crc.into()), Check::Good);
            assert_eq!(ending_in(stomped), Check::Stomped);
            assert_eq!(ending_in(u64::from(crc) ^ 1), Check::Bad);
        }
    }
}
