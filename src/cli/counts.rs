//! Options that count something.

use std::num::{IntErrorKind, ParseIntError};
use std::str::FromStr;

/// Reads a `NonZero`, whose own word for 0 would puzzle a user.
pub fn at_least_one<T: FromStr<Err = ParseIntError>>(text: &str) -> Result<T, String> {
    text.parse().map_err(|error: ParseIntError| match error.kind() {
        IntErrorKind::Zero => "use 1 or more".into(),
        _ => error.to_string(),
    })
}
