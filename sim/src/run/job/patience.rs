//! The limits at which a run gives up on programs that might yet go on. One number sets them all.

use std::time::{Duration, Instant};

/// What each second of patience allows: simulated time for polling, and refused requests.
const POLLING: Duration = Duration::from_secs(2);
const TRIES: u64 = 256;

/// In seconds of real time, which no limit undercuts. 0 is endless.
#[derive(Clone, Copy)]
pub(super) struct Patience(pub u32);

impl Patience {
    pub fn has_run_out(self, since: Instant) -> bool {
        self.0 != 0 && since.elapsed().as_secs() >= u64::from(self.0)
    }

    pub fn polling(self) -> Duration {
        POLLING * self.0
    }

    pub fn tries(self) -> u64 {
        TRIES * u64::from(self.0)
    }

    /// Tells the user how to move the limit.
    pub fn advice(self) -> String {
        format!(
            "the limit of --patience {}; raise that to wait longer, or give 0 for no limit",
            self.0
        )
    }
}
