//! Why a command gave no result, and the exit status that says so.

use std::fmt::{self, Display};

#[derive(Clone, Copy, Debug)]
pub(super) enum Status {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    MissingTool = 3,
}

#[derive(Debug)]
pub struct Failure {
    pub(super) status: Status,
    pub(super) message: String,
}

impl Failure {
    /// A check, property or simulation could not finish.
    pub fn failed(cause: impl Display) -> Self {
        Self { status: Status::Failed, message: cause.to_string() }
    }

    pub fn bad_input(cause: impl Display) -> Self {
        Self { status: Status::BadInput, message: cause.to_string() }
    }

    pub fn missing_tool(cause: impl Display) -> Self {
        Self { status: Status::MissingTool, message: cause.to_string() }
    }

    pub fn is_missing_tool(&self) -> bool {
        matches!(self.status, Status::MissingTool)
    }

    /// Says first where it happened.
    pub fn within(self, place: &str) -> Self {
        Self { message: format!("{place}: {}", self.message), ..self }
    }
}

impl Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.message.fmt(formatter)
    }
}

impl From<scivia_gen::Error> for Failure {
    fn from(error: scivia_gen::Error) -> Self {
        match error {
            scivia_gen::Error::Verilog(_) | scivia_gen::Error::Routes(_) => Self::failed(error),
            _ => Self::bad_input(error),
        }
    }
}

impl From<scivia_gen::yaml::Diagnostic> for Failure {
    fn from(diagnostic: scivia_gen::yaml::Diagnostic) -> Self {
        Self::bad_input(diagnostic)
    }
}
