//! A turn's error in plain words, with the next step.

use crate::protocol::TurnError;

/// The most of a provider's own words that is shown; they can be a whole web page.
const LONGEST_CAUSE: usize = 400;

#[derive(Clone, Debug, PartialEq)]
pub struct Failure {
    pub kind: FailureKind,
    /// One line that names the cause.
    pub cause: String,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum FailureKind {
    SignIn,
    UsageLimit,
    /// Trying again may well work.
    Passing,
    ContextFull,
    Other,
}

impl Failure {
    pub fn of(error: &TurnError) -> Self {
        let kind = match (error.code(), error.http_status()) {
            (Some("unauthorized"), _) | (_, Some(401)) => FailureKind::SignIn,
            (Some(code), _) if code == "usageLimitExceeded" || code.ends_with("SpendLimitExceeded") => {
                FailureKind::UsageLimit
            }
            (Some("contextWindowExceeded"), _) => FailureKind::ContextFull,
            (Some("internalServerError" | "serverOverloaded" | "rateLimitExceeded"), _)
            | (_, Some(408 | 429 | 500..)) => FailureKind::Passing,
            _ if error.message.contains("stream disconnected") => FailureKind::Passing,
            _ if error.message.starts_with("Connection failed") => FailureKind::Passing,
            _ => FailureKind::Other,
        };
        Self { kind, cause: one_line(&error.message) }
    }

    /// The cause and what to do about it.
    pub fn explanation(&self) -> String {
        let advice = match self.kind {
            FailureKind::SignIn => "Sign in again, and the work goes on where it stopped.",
            FailureKind::UsageLimit => "Wait for the limit to reset, then /retry.",
            FailureKind::Passing => "This usually passes: /retry goes on where it stopped.",
            FailureKind::ContextFull => "The context is full: /retry compacts it and goes on.",
            FailureKind::Other => "/retry goes on where it stopped, and /model picks another model.",
        };
        format!("{}\n{advice}", self.cause)
    }
}

pub(super) fn one_line(message: &str) -> String {
    let line = message.split_whitespace().collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(LONGEST_CAUSE) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}
