//! What can go wrong, and the end of a process that cannot go on.

use std::fmt::Display;
use std::io::Write;

use crate::launcher::abort_job;

pub type Result<T = ()> = std::result::Result<T, Error>;

#[derive(Clone, Debug)]
pub struct Error {
    pub class: Class,
    pub why: String,
}

/// An error code is its class.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Class(pub i32);

macro_rules! classes {
    ($($name:ident = $code:literal, $meaning:literal;)*) => {
        impl Class {
            $(pub const $name: Self = Self($code);)*
            pub const ALL: &[(Self, &str, &str)] =
                &[$((Self::$name, concat!("MPI_ERR_", stringify!($name)), $meaning)),*];
        }
    };
}

classes! {
    BUFFER = 1, "invalid buffer";
    COUNT = 2, "invalid count";
    TYPE = 3, "invalid datatype";
    TAG = 4, "invalid tag";
    COMM = 5, "invalid communicator";
    RANK = 6, "invalid rank";
    REQUEST = 7, "invalid request";
    ROOT = 8, "invalid root";
    GROUP = 9, "invalid group";
    OP = 10, "invalid operation";
    TOPOLOGY = 11, "invalid topology";
    DIMS = 12, "invalid dimensions";
    ARG = 13, "invalid argument";
    UNKNOWN = 14, "unknown error";
    TRUNCATE = 15, "message truncated";
    OTHER = 16, "other error";
    INTERN = 17, "internal error";
    PENDING = 18, "request still pending";
    IN_STATUS = 19, "see the statuses' error fields";
    KEYVAL = 36, "invalid attribute key";
    NO_MEM = 39, "out of memory";
    PROC_ABORTED = 58, "a process is out of reach";
}

impl Class {
    pub fn because(self, why: impl Into<String>) -> Error {
        Error { class: self, why: why.into() }
    }

    pub fn unless(self, holds: bool, why: impl FnOnce() -> String) -> Result {
        if holds { Ok(()) } else { Err(self.because(why())) }
    }

    /// Its name and meaning.
    pub fn describe(self) -> Option<(&'static str, &'static str)> {
        let known = Self::ALL.iter().find(|(class, ..)| *class == self);
        known.map(|&(_, name, meaning)| (name, meaning))
    }
}

/// Ends the job. The exit handlers do not run, since they might call MPI again.
pub fn abort(status: i32, why: impl Display) -> ! {
    // SAFETY: null means every stream.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    let _ = std::io::stderr().write_all(format!("scivia: {why}\n").as_bytes());
    abort_job();
    // SAFETY: it only ends the process.
    unsafe { libc::_exit(status) }
}
