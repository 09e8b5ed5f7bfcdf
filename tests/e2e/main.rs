//! The real binary, in a pseudo-terminal, on the real Codex, with only the model scripted. One module for each feature.

pub mod support;

mod account;
mod composing;
mod document;
mod extras;
mod faults;
mod harness;
mod main_job;
mod review;
mod scripting;
mod terminal;
mod threads;
