//! The scripted model behind the demo, the tests and the benchmarks.
//!
//! It speaks the streaming Responses API on loopback, so that the real Codex runs with no account and no network.
//! A script has one [`Step`] for each model request of a turn:
//!
//! ```
//! use quire::scripted::{Model, patch, run, say, think};
//!
//! let model = Model::start()?;
//! model.on("fix it", [think("Look first.").and(run("ls")), patch("*** Add File: a.txt\n+a"), say("Done.")]);
//! # std::io::Result::Ok(())
//! ```

mod config;
pub mod demo;
mod gate;
mod http;
mod model;
mod request;
mod scripts;
mod step;
mod stream;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use gate::Gate;
pub use http::Response;
pub use model::Model;
pub use request::Request;
pub use scripts::{APPROVAL_REVIEW, COMPACTION};
pub use step::{
    Step, attempts, call, call_in, computed, cut, fail, hold, http_error, patch, pause, plan, reach, run,
    run_escalated, say, script, think, web_search,
};

/// How long a test waits for something that should happen. Generous, since machines are busy and waiting ends early.
pub const PATIENCE: Duration = Duration::from_secs(30);

/// A test that panics while it waits must not take the server's threads with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
