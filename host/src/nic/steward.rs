//! Errands, with which a host reads and writes the fabric's registers of any node or switch.
//!
//! These calls need no [`Driver`](crate::Driver). One caller at a time may use a node's errands.

use scivia_spec::registers::{self as reg, errand_command};
pub use scivia_spec::steward::{Answer, Errand};
use scivia_spec::steward::{LONG_DWORDS, heading};

use super::node;
use crate::{Device, Error};

/// Sends an errand, without waiting. It may be lost at any point, and nothing then says so.
pub fn send(device: &mut impl Device, errand: &Errand) -> Result<(), Error> {
    let length = errand.dwords() as u64;
    Error::unless_within("the errand's length in doublewords", length, 2, LONG_DWORDS as u64)?;
    for dword in errand.encode().expect("its length has been checked") {
        device.write_register(reg::ERRAND_OUT, dword);
    }
    node::write(device, reg::ERRAND_COMMAND, errand_command::SEND.mask());
    Ok(())
}

/// Takes the oldest errand that has ended here. That is one load, and one for each value.
///
/// An error may leave part of an answer behind: [`clear`] before going on.
pub fn receive(device: &mut impl Device) -> Result<Option<Answer>, Error> {
    let first = node::read(device, reg::ERRAND_IN)?;
    if first == 0 {
        return Ok(None);
    }
    if !(1..=LONG_DWORDS as u64).contains(&heading::CURSOR.get(first)) {
        return Err(Error::Nonsense { register: "ERRAND_IN", value: first as u32 });
    }
    let values = (0..heading::VALUES.get(first))
        .map(|_| Ok(node::read(device, reg::ERRAND_IN)? as u32))
        .collect::<Result<_, Error>>()?;
    Ok(Some(Answer::new(heading::TAG.get(first) as u16, values)))
}

/// Asks for one [`Event::ErrandArrived`](crate::Event::ErrandArrived), and so an interrupt, as soon
/// as [`receive`] has something to take.
pub fn arm(device: &mut impl Device) {
    node::write(device, reg::ERRAND_COMMAND, errand_command::ARM.mask());
}

/// Drops what an earlier caller left: the inbox, half an errand, and an [`arm`].
pub fn clear(device: &mut impl Device) {
    node::write(device, reg::ERRAND_COMMAND, errand_command::CLEAR.mask());
}
