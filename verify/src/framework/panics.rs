//! Turns a failed `assert!` into a message, so that shrinking does not print hundreds of them.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static CATCHING: Cell<bool> = const { Cell::new(false) };
    static CAUGHT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// Runs `work`, and returns the message and place of its panic in place of printing them.
pub(crate) fn catch<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |panic| match (panic.payload_as_str(), panic.location()) {
            (Some(message), Some(place)) if CATCHING.get() => {
                CAUGHT.set(Some(format!("{message}\n(at {}:{})", place.file(), place.line())));
            }
            _ => print(panic),
        }));
    });
    let outer = CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    CATCHING.set(outer);
    let caught = CAUGHT.take();
    result.map_err(|_| caught.unwrap_or_else(|| "the check panicked".to_owned()))
}
