//! Why a property could be neither confirmed nor refuted.

use std::iter;

use scivia_sim::ModelError;

/// Why a property could be neither confirmed nor refuted.
#[derive(Clone, Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("{0}")]
    MissingTool(String),
    /// The Verilog does not build, or lacks a module.
    #[error("{0}")]
    Model(String),
    #[error("no property matches `{0}`")]
    NoProperty(String),
    #[error("`{0}` checks something that this design does not have")]
    DoesNotApply(String),
    #[error("cannot draw a case for `{property}`: {why}")]
    Strategy { property: String, why: String },
}

impl Error {
    /// The failure to build a model that lies behind `error`, if there is one.
    pub(super) fn behind(error: &(dyn std::error::Error + 'static)) -> Option<Self> {
        let mut causes = iter::successors(Some(error), |error| error.source());
        causes.find_map(|cause| cause.downcast_ref::<ModelError>()).map(Self::from)
    }
}

impl From<&ModelError> for Error {
    fn from(error: &ModelError) -> Self {
        match error {
            ModelError::MissingTool { .. } => Self::MissingTool(error.to_string()),
            _ => Self::Model(error.to_string()),
        }
    }
}
