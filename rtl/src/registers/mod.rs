//! The register blocks that both kinds of node have.

mod build_registers;
mod register_bus;

pub(crate) use self::build_registers::BuildRegisters;
pub(crate) use self::register_bus::RegisterBus;
