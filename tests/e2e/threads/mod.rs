//! Many threads, and threads that outlive the terminal.

mod answering;
mod commands;
mod overview;
mod policies;
mod processes;
mod remote;
mod rules;
mod surviving;
mod tabs;
mod worktrees;

use quire::scripted::*;
use serde_json::{Value, json};

use crate::support::*;

/// Starts a thread in the background, and gives its id.
#[track_caller]
fn start(scene: &Scene, arguments: &[&str]) -> String {
    scene.run(&[&["start"], arguments].concat()).success().trim_end().to_owned()
}

#[track_caller]
fn listed(scene: &Scene, arguments: &[&str]) -> Vec<Value> {
    serde_json::from_str(&scene.run(&[&["ls", "--json"], arguments].concat()).success()).unwrap()
}

/// Waits until `quire ls` has a thread in this state, and gives it.
#[track_caller]
fn listed_as(scene: &Scene, state: &str) -> Value {
    let mut found = None;
    eventually(&format!("a thread is listed as {state}"), || {
        found = listed(scene, &[]).into_iter().find(|thread| thread["state"] == state);
        found.is_some()
    });
    found.unwrap()
}

fn id_of(thread: &Value) -> String {
    thread["id"].as_str().unwrap().to_owned()
}

/// A command that goes on after its tool call has returned.
fn run_on(command: &str) -> Step {
    call("exec_command", json!({ "cmd": command, "yield_time_ms": 250 }))
}

fn is_running(scene: &Scene, command: &str) -> bool {
    scene.processes().iter().any(|process| process.command_line == command)
}

#[track_caller]
fn kill(mut terminal: Terminal) {
    terminal.signal(Signal::KILL);
    terminal.wait_exit();
}

/// Quits an idle Quire, which must leave no process behind.
#[track_caller]
fn leave(scene: &Scene, mut terminal: Terminal) {
    terminal.quit();
    scene.expect_no_processes();
}

/// Filters the open picker down to one row, and waits for that.
#[track_caller]
fn narrow<'a>(terminal: &'a Terminal, words: &str) -> &'a Terminal {
    terminal.expect("Type to filter");
    terminal.type_text(words).expect_that(|screen| screen.contains(&format!("› {words}")) && screen.contains("1 of 1"));
    terminal
}

/// Answers a dialog that an Enter has just opened. With no other key in between, Enter would count as held.
#[track_caller]
fn confirm(terminal: &Terminal, label: &str) {
    terminal.expect_question(label);
    terminal.press(Key::END).choose(label);
}

fn mcp_shop() -> String {
    let server = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/mcp_shop.sh");
    format!("[mcp_servers.shop]\ncommand = 'sh'\nargs = [{server:?}]\nrequired = true")
}
