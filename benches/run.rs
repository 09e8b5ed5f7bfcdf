//! `quire run` beside `codex exec`, from start to exit, on the same scripted turns.

pub mod common;

use std::fs;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use common::probes::milliseconds;
use common::support::{Scene, tested_codex};
use common::{is_wanted, percentile};
use quire::scripted::{patch, run, say};

/// A run varies by ten milliseconds, so it takes this many to see a difference of three.
const ROUNDS: usize = 100;
/// The first runs fill the page cache and Codex's home.
const WARM_UP_ROUNDS: usize = 2;

fn main() {
    // `cargo test --all-targets` only checks that this works.
    let rounds = if std::env::args().any(|argument| argument == "--bench") { ROUNDS } else { 1 };
    let editing = || vec![run("ls"), patch("*** Add File: a.txt\n+a"), say("Done.")];
    println!("| Codex | Turn | `quire run`, ms | `codex exec`, ms | Lead in a round, ms | Rounds won |");
    println!("|---|---|--:|--:|--:|--:|");
    for install in ["native", "npm"].into_iter().filter(|install| is_wanted(install)) {
        let codex = if install == "npm" { npm_launcher() } else { tested_codex().path.clone() };
        for (name, files, turn) in [
            ("An answer", 0, vec![say("Done.")]),
            ("A command, a patch and an answer", 0, editing()),
            ("The same, among 2,000 files", 2000, editing()),
        ] {
            let scene = scene_with(&codex, files);
            scene.model.on("go", turn);
            println!("| {install} | {name} | {} |", compare(&scene, rounds));
        }
    }
}

/// The `codex` that `npm install` puts on `PATH`: a script that starts the native binary.
fn npm_launcher() -> PathBuf {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("npm-codex");
    let package = format!("@openai/codex@{}", tested_codex().version);
    let mut npm = Command::new("npm");
    npm.args(["install", "--ignore-scripts", "--no-audit", "--no-fund", "--prefix"]).arg(&folder).arg(package);
    let output = npm.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    folder.join("node_modules/.bin/codex")
}

/// Both programs take the `codex` on the scene's `PATH`.
fn scene_with(codex: &Path, files: usize) -> Scene {
    let scene = Scene::new();
    fs::remove_file(scene.bin.join("codex")).unwrap();
    symlink(codex, scene.bin.join("codex")).unwrap();
    symlink(which::which("node").unwrap(), scene.bin.join("node")).unwrap();
    (0..files).for_each(|number| scene.write(format!("folder{}/{number}.txt", number / 50), format!("{number}\n")));
    scene.commit(&[]);
    scene
}

fn compare(scene: &Scene, rounds: usize) -> String {
    let mut quire = scene.command(&["run", "-s", "workspace-write", "go"]);
    let mut codex = scene.program(scene.bin.join("codex"), &["exec", "-s", "workspace-write", "go"]);
    // They take turns, and each goes first in half the rounds, so that the machine's load falls on both alike.
    let round = |number: usize| match number % 2 {
        0 => (time(scene, &mut quire), time(scene, &mut codex)),
        _ => {
            let first = time(scene, &mut codex);
            (time(scene, &mut quire), first)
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
    format!("{quire} | {codex} | {lead} | {sooner} of {rounds}")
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
