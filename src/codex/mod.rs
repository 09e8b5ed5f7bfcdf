//! Finding, installing, starting and calling Codex.

pub mod executable;
