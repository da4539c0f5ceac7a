//! What is plugged into a board.

use super::HeadStart;
use super::ahead::StandIn;
use crate::{Instance, Port, PortValues};

pub(super) enum Node {
    Here(Box<Instance>, HeadStart),
    /// Its Verilog runs [ahead](super::ahead), somewhere else.
    Away(StandIn),
}

impl Node {
    pub fn instance(&mut self) -> Option<&mut Instance> {
        if let Self::Here(instance, _) = self { Some(instance) } else { None }
    }

    pub fn stand_in(&self) -> &StandIn {
        let Self::Away(stand_in) = self else { unreachable!("all nodes run ahead, or none") };
        stand_in
    }

    pub fn stand_in_mut(&mut self) -> &mut StandIn {
        let Self::Away(stand_in) = self else { unreachable!("all nodes run ahead, or none") };
        stand_in
    }

    pub fn occupied(&self, port: Port) -> u128 {
        match self {
            Self::Here(instance, _) => instance.get_u128(port),
            Self::Away(stand_in) => stand_in.occupied,
        }
    }

    /// Raises the clock, or tells what came of that.
    pub fn tick(&mut self) -> Result<(), String> {
        match self {
            Self::Here(instance, head_start) => {
                instance.tick().map_err(|fault| fault.to_string())?;
                head_start.count(instance);
                Ok(())
            }
            Self::Away(stand_in) => stand_in.fault.take().map_or(Ok(()), Err),
        }
    }
}

impl PortValues for Node {
    #[inline]
    fn get(&self, port: Port) -> u64 {
        match self {
            Self::Here(instance, _) => instance.get(port),
            Self::Away(stand_in) => stand_in.get(port),
        }
    }

    #[inline]
    fn set(&mut self, port: Port, value: u64) {
        match self {
            Self::Here(instance, _) => instance.set(port, value),
            Self::Away(stand_in) => stand_in.set(port, value),
        }
    }
}
