//! `quire run` beside `codex exec`, from start to exit, on the same scripted turns.

pub mod common;

use std::process::Command;
use std::time::Instant;

use common::percentile;
use common::probes::milliseconds;
use common::support::{Scene, tested_codex};
use quire::scripted::{Step, patch, run, say};

/// A run varies by ten milliseconds, so it takes this many to see a difference of three.
const ROUNDS: usize = 100;
/// The first runs fill the page cache and Codex's home.
const WARM_UP_ROUNDS: usize = 2;

fn main() {
    // `cargo test --all-targets` only checks that this works.
    let rounds = if std::env::args().any(|argument| argument == "--bench") { ROUNDS } else { 1 };
    println!("| Turn | `quire run`, ms | `codex exec`, ms | Lead in a round, ms | Rounds won |\n|---|--:|--:|--:|--:|");
    compare("An answer", vec![say("Done.")], rounds);
    compare(
        "A command, a patch and an answer",
        vec![run("ls"), patch("*** Add File: a.txt\n+a"), say("Done.")],
        rounds,
    );
}

fn compare(name: &str, turn: Vec<Step>, rounds: usize) {
    let scene = Scene::new();
    scene.model.on("go", turn);
    let mut quire = scene.command(&["run", "-s", "workspace-write", "go"]);
    let mut codex = scene.program(&tested_codex().path, &["exec", "-s", "workspace-write", "go"]);
    // They take turns, and each goes first in half the rounds, so that the machine's load falls on both alike.
    let round = |number: usize| match number % 2 {
        0 => (time(&scene, &mut quire), time(&scene, &mut codex)),
        _ => {
            let first = time(&scene, &mut codex);
            (time(&scene, &mut quire), first)
        }
    };
    let times: Vec<(f64, f64)> = (0..WARM_UP_ROUNDS + rounds).map(round).collect::<Vec<_>>().split_off(WARM_UP_ROUNDS);
    let spread = |figure: fn(&(f64, f64)) -> f64| {
        let samples: Vec<f64> = times.iter().map(figure).collect();
        let [low, median, high] = [0.25, 0.5, 0.75].map(|share| percentile(&samples, share));
        format!("{median:.0} ({low:.0} to {high:.0})")
    };
    let sooner = times.iter().filter(|(quire, codex)| quire < codex).count();
    let (quire, codex, lead) = (spread(|it| it.0), spread(|it| it.1), spread(|it| it.1 - it.0));
    println!("| {name} | {quire} | {codex} | {lead} | {sooner} of {rounds} |");
}

fn time(scene: &Scene, command: &mut Command) -> f64 {
    scene.git(&["clean", "--force"]);
    let began = Instant::now();
    let output = command.output().unwrap();
    let taken = milliseconds(began, Instant::now());
    assert!(output.status.success() && output.stdout == b"Done.\n", "{output:?}");
    scene.expect_no_processes();
    taken
}
