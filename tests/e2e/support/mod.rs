//! What the end-to-end tests stand on. Every helper panics when it fails, and every wait is on a condition.

mod app_server;
mod closed_port;
mod emulator;
mod key;
mod processes;
mod scene;
mod scene_builder;
mod screen;
mod shutdown;
mod snapshot;
mod steps;
#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_os = "macos", path = "macos.rs")]
mod system;
mod terminal;

use std::thread;
use std::time::{Duration, Instant};

pub use app_server::AppServer;
pub use closed_port::ClosedPort;
pub use emulator::{Modes, TerminalOptions};
pub use key::Key;
pub use processes::Process;
pub use quire::scripted::PATIENCE;
pub use rustix::process::Signal;
pub use scene::{Finished, Scene};
pub use scene_builder::{CODE_MODE_MODEL, DIRECT_TOOLS_MODEL, SceneBuilder, tested_codex};
pub use screen::{Position, Screen, Style};
pub use shutdown::begin_shutdown;
pub use terminal::Terminal;
pub use vt100::Color;

/// The binary under test.
pub const QUIRE: &str = env!("CARGO_BIN_EXE_quire");

const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Waits until `condition` holds. `what` completes "gave up waiting until".
#[track_caller]
pub fn eventually(what: &str, mut condition: impl FnMut() -> bool) {
    assert!(poll(PATIENCE, || condition().then_some(())).is_some(), "gave up waiting until {what}");
}

fn poll<T>(limit: Duration, mut look: impl FnMut() -> Option<T>) -> Option<T> {
    let deadline = Instant::now() + limit;
    loop {
        let found = look();
        if found.is_some() || Instant::now() > deadline {
            return found;
        }
        thread::sleep(POLL_INTERVAL);
    }
}
