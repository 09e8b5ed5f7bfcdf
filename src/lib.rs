//! Quire, a terminal client for OpenAI's Codex.

// The modules below are public only for the binary, the tests and the benchmarks.
#[doc(hidden)]
pub mod cli;
#[doc(hidden)]
pub mod codex;
#[doc(hidden)]
pub mod config;
#[doc(hidden)]
pub mod conversation;
#[doc(hidden)]
pub mod jobs;
#[doc(hidden)]
pub mod protocol;
#[doc(hidden)]
pub mod scripted;
#[doc(hidden)]
pub mod store;
#[doc(hidden)]
pub mod terminal;
#[doc(hidden)]
pub mod text;
#[doc(hidden)]
pub mod ui;
#[doc(hidden)]
pub mod workspace;
