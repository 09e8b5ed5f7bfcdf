//! The real binary, in a pseudo-terminal, on the real Codex, with only the model scripted. One module for each feature.

pub mod support;

mod harness;
