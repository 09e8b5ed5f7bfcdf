//! The ways in which a run gives no result.

use std::fmt;

use super::StopReason;

/// Why a run gave no result.
#[derive(Clone, Debug, Eq, PartialEq, thiserror::Error)]
#[error("{message}")]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// The sorts of [`Error`], one for each exit code of `quire run`.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum ErrorKind {
    /// Codex or the model failed.
    Failed,
    /// An option is wrong. The model was not called.
    Usage,
    /// The user must sign in.
    SignIn,
    /// A stop condition was met, or the run was cancelled.
    Stopped(StopReason),
    /// The answer still failed its schema or a validator when the retries were spent.
    Invalid,
}

impl Error {
    /// What sort of error this is.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    pub(super) fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        Self { kind, message: format!("{message:#}") }
    }

    pub(super) fn failed(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    pub(super) fn usage(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Usage, message)
    }
}

impl ErrorKind {
    /// The code with which `quire run` exits.
    ///
    /// ```
    /// use quire::{ErrorKind, StopReason};
    ///
    /// assert_eq!(ErrorKind::Stopped(StopReason::Timeout).exit_code(), 4);
    /// ```
    pub fn exit_code(self) -> u8 {
        match self {
            Self::Failed => 1,
            Self::Usage => 2,
            Self::SignIn => 3,
            Self::Stopped(_) => 4,
            Self::Invalid => 5,
        }
    }
}
