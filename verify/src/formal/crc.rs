//! The word-wide CRC is the bit-serial one.

use super::{Fault, Method, Proof};

pub fn proofs() -> Vec<Proof> {
    vec![Proof {
        block: "crc",
        promise: "equals_the_bit_serial_one",
        method: Method::Diagrams,
        covers: &["finds_a_bad_packet"],
        fault: Fault { wire: "earlier", value: "0", breaks: "alone_equals_the_serial_crc" },
        cycles: 3,
        ..Proof::USUAL
    }]
}
