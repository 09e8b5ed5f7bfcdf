//! The rest of Codex, the settings, the themes, and what carries over from Codex's own UI.

mod export;
mod folder;
mod from_codex;
mod goal;
mod mcp;
mod plan;
mod settings;
mod switches;
mod themes;

use std::sync::Arc;

use quire::scripted::{Request, say};

use crate::support::*;

/// Runs a turn to its end, and gives what the model was sent for it.
#[track_caller]
fn ask(scene: &Scene, terminal: &Terminal, message: &str) -> Arc<Request> {
    let answer = format!("Heard {message}.");
    scene.model.on(message, [say(&answer)]);
    terminal.submit(message).expect_idle(&answer);
    scene.model.wait_for_request(|request| request.prompt() == message)
}

/// Enter in a list. The key before it keeps it from counting as a repeat of the last one.
fn enter(terminal: &Terminal) -> &Terminal {
    terminal.press(Key::END).press(Key::ENTER)
}

/// Closes a list or a sheet.
#[track_caller]
fn close(terminal: &Terminal) {
    terminal.press(Key::ESC).expect_gone("╭");
}

/// What a request holds after the last answer, and so what its own turn has added.
fn since_last_turn(request: &Request) -> String {
    let newest = request.input().iter().rev().take_while(|item| item["role"] != "assistant");
    newest.map(ToString::to_string).collect()
}
