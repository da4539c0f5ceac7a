//! Shared with the tests of the agent on the Verilog, in `scivia-sim`.

/// Unwraps a reply of one kind.
macro_rules! reply {
    ($answer:expr, $kind:ident) => {
        match $answer {
            Ok(Reply::$kind(value)) => value,
            other => panic!("expected {}, not {other:?}", stringify!($kind)),
        }
    };
}
pub(crate) use reply;
