//! The order of `s_axi`'s responses, and why it holds. Only checks use these blocks.

mod leg;
mod order;
mod trail;

pub(super) use leg::Leg;
pub(super) use order::BurstOrder;
pub(super) use trail::BurstTrail;
