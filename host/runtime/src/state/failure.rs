//! Why a call failed.

use std::fmt::Display;

use crate::abi::{Status, hipErrorNotSupported};

pub type Result<T = ()> = std::result::Result<T, Failure>;

/// HIP's code, and what hiprun has to say beside it.
#[derive(Clone, Debug)]
pub struct Failure {
    pub status: Status,
    pub explanation: Option<String>,
    /// Whether the call would have worked on a GPU, so that the run proves nothing.
    pub is_ours: bool,
}

impl Failure {
    /// A mistake of the program, which gets a warning.
    pub fn explained(status: Status, explanation: impl Display) -> Self {
        Self { status, explanation: Some(explanation.to_string()), is_ours: false }
    }

    /// Something that hiprun cannot do. The run then exits 1.
    pub fn ours(status: Status, explanation: impl Display) -> Self {
        Self { is_ours: true, ..Self::explained(status, explanation) }
    }

    pub fn lacking(what: impl Display) -> Self {
        Self::ours(hipErrorNotSupported, format_args!("hiprun does not have {what}"))
    }
}

impl From<Status> for Failure {
    fn from(status: Status) -> Self {
        Self { status, explanation: None, is_ours: false }
    }
}

pub fn require(condition: bool, otherwise: Status) -> Result {
    if condition { Ok(()) } else { Err(otherwise.into()) }
}
