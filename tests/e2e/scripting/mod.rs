//! `quire run`, `quire runs` and the library.

mod checks;
mod input;
mod library;
mod options;
mod output;
mod records;
mod resuming;
mod retries;
mod stops;

use std::process::Child;

use quire::scripted::{Step, call};
use serde_json::{Value, json};

use crate::support::{Finished, Process, Scene, eventually};

/// A command that only a stop can end, and that a test can tell from all others.
const ENDLESS: &str = "sleep 86399";

fn start(scene: &Scene, arguments: &[&str]) -> Child {
    scene.command(arguments).spawn().unwrap()
}

fn process(child: &Child) -> Process {
    Process { pid: child.id(), command_line: String::new() }
}

/// The model waits for this command for as long as Codex lets it.
fn endless_step() -> Step {
    call("exec_command", json!({ "cmd": ENDLESS, "yield_time_ms": 30_000 }))
}

fn is_endless_running(scene: &Scene) -> bool {
    scene.processes().iter().any(|process| process.command_line == ENDLESS)
}

#[track_caller]
fn wait_for_endless(scene: &Scene) {
    eventually("the command runs", || is_endless_running(scene));
}

fn events(finished: &Finished) -> Vec<Value> {
    finished.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[track_caller]
fn records(scene: &Scene) -> Vec<Value> {
    serde_json::from_str(&scene.run(&["runs", "--json"]).success()).unwrap()
}

#[track_caller]
fn newest_record(scene: &Scene) -> Value {
    records(scene).remove(0)
}

#[track_caller]
fn assert_ended(finished: &Finished, code: i32, words: &str) {
    assert_eq!((finished.code, finished.stdout.as_str()), (code, ""), "{finished:#?}");
    assert!(finished.stderr.contains(words), "{words:?} is not in {finished:#?}");
}
