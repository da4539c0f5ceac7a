//! Blocks that only checks use. Hold one in a `Ghost`.

mod bookmark;
mod in_order;
mod patience;
mod residents;
mod round;

pub(super) use bookmark::{Bookmark, Spot};
pub use in_order::InOrder;
pub use patience::Patience;
pub use residents::Residents;
pub use round::Round;
