//! The transcript as a document: finding, moving, copying, and what it must show.

mod copying;
mod drawing;
mod finding;
mod hidden_calls;
mod moving;
mod resuming;

use crate::composing::{OPEN, expect_composer, opened};
use crate::support::*;

/// Leaves a thread on disk with one turn for each prompt, and gives its id.
fn earlier_thread(scene: &Scene, prompts: impl IntoIterator<Item = String>) -> String {
    let mut server = scene.app_server();
    let thread = server.start_thread();
    prompts.into_iter().for_each(|prompt| drop(server.turn(&thread, &prompt)));
    thread
}

/// More turns than are read when a thread opens.
fn long_thread(scene: &Scene) -> String {
    earlier_thread(scene, (1..=12).map(|number| format!("prompt {number:02}")))
}

fn numbered_lines(name: &str, count: usize) -> String {
    (1..=count).map(|number| format!("{name} {number:02}\n")).collect()
}
