//! The main job: asking, watching, approving, and coming back later.

mod approvals;
mod compaction;
mod diffs;
mod failures;
mod flags;
mod forms;
mod history;
mod models;
mod palette;
mod permissions;
mod schema;
mod shell;
mod starting;
mod transcript;
mod turns;

use std::sync::Arc;

use quire::scripted::Request;

use crate::support::Scene;

/// The first model request whose newest message holds these words.
fn request_for(scene: &Scene, words: &str) -> Arc<Request> {
    scene.model.wait_for_request(|request| request.prompt().contains(words))
}

/// What the user said, as the model last saw it.
fn said(scene: &Scene) -> Vec<String> {
    scene.model.requests().last().unwrap().user_texts()
}

fn codex_config(scene: &Scene) -> String {
    std::fs::read_to_string(scene.codex_home.join("config.toml")).unwrap()
}
