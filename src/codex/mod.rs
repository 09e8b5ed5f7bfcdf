//! Finding, installing, starting and calling Codex, and performing what conversations ask for.

pub mod account;
mod address;
pub mod background;
mod client;
mod disk;
mod driver;
pub mod executable;
mod flags;
mod headless;
pub mod keeper;
mod launch;
pub mod lookup;
mod machine;
mod orphans;
mod recorder;
mod server;
mod survey;

pub use address::Address;
pub use client::{Client, Received};
pub use driver::{Driver, Host, Input, Ticket};
pub use flags::{ApprovalFlag, Flags, SandboxFlag, usable_folder};
pub use headless::Headless;
pub use launch::{Launch, Lifetime};
pub use machine::Machine;
pub use server::{Attachment, Server};
pub use survey::{Summary, Survey};

/// Whether the process that left a claim in the store is still there.
pub fn is_alive(process: u32) -> bool {
    let pid = i32::try_from(process).ok().and_then(rustix::process::Pid::from_raw);
    pid.is_some_and(|pid| rustix::process::test_kill_process(pid).is_ok())
}
