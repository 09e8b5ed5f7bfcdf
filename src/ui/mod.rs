//! Update and draw, with no I/O.
//!
//! An [`Event`] and the time enter [`App::update`], which changes state and leaves [`Effect`]s for the event loop.
//! Each feature has a module here with its commands and its layers, and one in `jobs` for its I/O.

mod account;
mod app;
mod approval;
mod commands;
mod composer;
pub mod editor;
mod event;
mod extras;
mod help;
mod input;
mod layer;
mod lifecycle;
mod models;
mod permissions;
mod resume;
mod review;
mod screen;
mod status;
mod tab;
#[cfg(test)]
mod tests;
mod threads;
mod transcript;
mod update;
mod widgets;

pub use app::{App, Setup};
pub use commands::command_names;
pub use event::{Effect, Event, Program};
pub use lifecycle::Start;
pub use screen::Drawn;
pub use update::Urgency;
pub use widgets::ShownRows;

/// Work that needs the transcript runs between frames for this long at a time, so no key waits for it.
const SLICE: std::time::Duration = std::time::Duration::from_millis(2);
