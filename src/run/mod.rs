//! Runs with no screen: the public library, of which `quire run` is one user.
//!
//! [`Run`] collects a plan and checks it. A thread of its own then works through the attempts (`worker`), follows
//! each turn (`thread`) and tells of it (`progress`), while the caller holds a [`Handle`].

mod builder;
mod check;
mod entry;
mod error;
mod event;
mod handle;
mod middleware;
mod plan;
mod progress;
pub(crate) mod records;
mod schema;
mod state;
mod stop;
mod thread;
mod worker;

pub use builder::Run;
pub use entry::{Entry, EntryKind, EntryStatus};
pub use error::{Error, ErrorKind};
pub use event::{Event, RetryReason};
pub use handle::{Events, Handle};
pub use middleware::Middleware;
pub(crate) use plan::{MAX_RETRIES, SCHEMA_RETRIES, TAIL_COUNT, TAIL_LINES};
pub use state::{State, Status, Tokens};
pub use stop::StopReason;
