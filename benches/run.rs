//! `quire run` beside `codex exec`, from start to exit, on the same scripted turns.

#[path = "../tests/e2e/support/mod.rs"]
pub mod support;

use std::process::Command;
use std::time::{Duration, Instant};

use quire::scripted::{Step, patch, run, say};
use support::{Scene, tested_codex};

/// The two take turns, so that a change in the machine's load falls on both alike.
const ROUNDS: usize = 30;
/// The first runs fill the page cache and Codex's home.
const WARM_UP_ROUNDS: usize = 2;

fn main() {
    // `cargo test --all-targets` only checks that this works.
    let rounds = if std::env::args().any(|argument| argument == "--bench") { ROUNDS } else { 1 };
    println!("median (quartiles) of {rounds} runs each, in milliseconds");
    compare("an answer", vec![say("Done.")], rounds);
    compare("a command, a patch, an answer", vec![run("ls"), patch("*** Add File: a.txt\n+a"), say("Done.")], rounds);
}

fn compare(name: &str, turn: Vec<Step>, rounds: usize) {
    let scene = Scene::new();
    scene.model.on("go", turn);
    let mut quire = scene.command(&["run", "-s", "workspace-write", "go"]);
    let mut codex = scene.program(&tested_codex().path, &["exec", "-s", "workspace-write", "go"]);
    let round = |_| (time(&scene, &mut quire), time(&scene, &mut codex));
    let times: Vec<_> = (0..WARM_UP_ROUNDS + rounds).map(round).collect();
    let (quire, codex) = times.into_iter().skip(WARM_UP_ROUNDS).unzip();
    println!("{name:30}  quire run {}  codex exec {}", spread(quire), spread(codex));
}

fn time(scene: &Scene, command: &mut Command) -> Duration {
    scene.git(&["clean", "--force"]);
    let began = Instant::now();
    let output = command.output().unwrap();
    let taken = began.elapsed();
    assert!(output.status.success() && output.stdout == b"Done.\n", "{output:?}");
    scene.expect_no_processes();
    taken
}

fn spread(mut times: Vec<Duration>) -> String {
    times.sort();
    let [low, median, high] = [1, 2, 3].map(|quarters| times[times.len() * quarters / 4].as_millis());
    format!("{median:4} ({low}-{high})")
}
