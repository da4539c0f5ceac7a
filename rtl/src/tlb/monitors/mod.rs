//! What the TLB promises, and why it holds. Only checks use these blocks.
//!
//! The prover chooses a [`Wish`]: a client, an access and a frame. `Licence` watches the host's
//! answers and the registers, and says whether that wish may be granted. `Grants` holds the host's
//! ports to that. The rest is for the induction, and [`Audit`] joins them all.

mod audit;
mod clients;
mod custody;
mod grants;
mod licence;
mod lookups;
mod permit;
mod walk;

use scivia_hdl::prelude::*;

use super::ports::Access;
use super::records::CLIENTS;
pub(super) use audit::Audit;
pub(super) use clients::Standing;
pub(super) use custody::{EntryCopy, Phase, Transfer};
pub(super) use permit::Permit;
pub(super) use walk::Walk;

record! {
    /// That a client's access should reach a frame.
    pub(super) struct Wish { client: Bits<3>, access: Access, frame: Bits<36> }
}

const _: () = assert!(CLIENTS <= 1 << 3, "a wish can name each client");
