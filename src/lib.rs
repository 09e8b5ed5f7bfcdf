//! Quire, a terminal client for OpenAI's Codex. As a library, it makes Codex a step in a Rust program.
//!
//! Describe a task with [`Run`], start it, and take the result from its [`Handle`]:
//!
//! ```no_run
//! use std::time::Duration;
//!
//! let answer = quire::Run::new("Make the tests pass.")
//!     .full_auto()
//!     .validate_command("cargo test")
//!     .retry_on_invalid(true)
//!     .timeout(Duration::from_secs(600))
//!     .start()?
//!     .wait()?;
//! println!("{answer}");
//! # Ok::<(), quire::Error>(())
//! ```
//!
//! Each run has a thread and a Codex of its own, so it works under any executor or with none. It uses the user's
//! Codex sign-in and settings, and Quire's config and store. It never reads standard input, prints nothing, and
//! leaves Ctrl+C to the program. Its Codex ends when the program does, however that ends.

#[warn(missing_docs)]
mod run;

/// When Codex asks before it runs a command: for all but plain reading, when the model wants to, or never.
#[doc(inline)]
pub use codex::ApprovalFlag as Approval;
/// Where the model's commands may write: nowhere, in the workspace, or anywhere.
#[doc(inline)]
pub use codex::SandboxFlag as Sandbox;
/// What the model may do unasked.
#[doc(inline)]
pub use conversation::Policy;
pub use run::{
    Entry, EntryKind, EntryStatus, Error, ErrorKind, Event, Events, Handle, Middleware, RetryReason, Run, State,
    Status, StopReason, Tokens,
};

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
