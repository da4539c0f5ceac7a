//! MPI for C: the functions of `include/mpi.h`. The manual is `docs/mpi.md`.
//!
//! Each layer uses only those below it:
//!
//! | Layer | Knows |
//! |---|---|
//! | `c` | Handles, pointers and error handlers |
//! | `collective`, `communicator`, `request` | Ranks in a communicator |
//! | `device` | Messages between two processes, over [`scivia_vipl::raw`] |
//! | `launcher` | The process manager |

// One archive serves `scivia cc`, since two would each bring a copy of VIPL's state.
use vipl as _;

mod c;
mod collective;
mod communicator;
mod datatype;
mod device;
mod error;
mod launcher;
mod operation;
mod request;
