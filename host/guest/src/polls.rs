//! Polls whose simulated time has passed in advance, and which so need no word with the machine.

use std::cell::Cell;
use std::time::{Duration, Instant};

use scivia_channel::Request;

use crate::connection::ask;

/// Well within the time after which the machine takes a silent thread for a spinner.
const LONGEST_SILENCE: Duration = Duration::from_millis(50);

thread_local! {
    /// How many are left, and when the machine last heard from this thread.
    static SPARE: Cell<Option<(u64, Instant)>> = const { Cell::new(None) };
}

pub fn grant(spare: u64) {
    SPARE.set((spare > 0).then(|| (spare, Instant::now())));
}

/// After any other request, a poll may have something new to wait for.
pub fn forfeit() {
    SPARE.set(None);
}

/// Uses one up, if there is one.
pub fn take() -> bool {
    let Some((spare, heard)) = SPARE.get() else { return false };
    if heard.elapsed() > LONGEST_SILENCE {
        ask(&Request::Alive);
        grant(spare - 1);
    } else {
        SPARE.set((spare > 1).then_some((spare - 1, heard)));
    }
    true
}
