//! Many threads at once: a key's echo while they all stream, `quire ls` over many servers, and how soon those go.

pub mod common;

use std::time::{Duration, Instant};

use common::percentile;
use common::probes::{milliseconds, typing_ms};
use common::support::{Scene, eventually};
use quire::scripted::{Gate, hold, say};
use serde_json::Value;

const THREADS: usize = 20;
const SERVERS: usize = 10;
/// A quick model: 50 pieces a second, each about a token.
const PIECE: (usize, Duration) = (4, Duration::from_millis(20));
/// At that pace, some minutes of text.
const PARAGRAPHS: usize = 1000;

fn main() {
    // `cargo test --all-targets` only checks that this works.
    let is_timed = std::env::args().any(|argument| argument == "--bench");
    let (threads, servers, samples) = if is_timed { (THREADS, SERVERS, 200) } else { (2, 2, 2) };
    keys_while_streaming(threads, samples);
    listing(servers, samples);
}

fn keys_while_streaming(threads: usize, samples: u32) {
    let (scene, gate) = (Scene::new(), Gate::new());
    let answer = "Some **words** of an answer, with `code` in it, that go on.\n\n".repeat(PARAGRAPHS);
    scene.model.on("stream", [hold(&gate).and(say(answer).paced(PIECE.0, PIECE.1))]);
    let terminal = scene.quire_sized(&[], 120, 40);
    terminal.expect("% left");
    for number in 1..=threads {
        terminal.submit(&format!("/new stream {number}"));
        eventually("it has asked the model", || scene.model.requests().len() == number);
    }
    gate.open();
    terminal.expect("words of an answer");
    let echoes = typing_ms(&terminal, samples);
    assert_eq!(working(&scene), threads);
    report(&format!("a key, while {threads} threads stream"), &echoes);
}

fn listing(servers: usize, samples: u32) {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("work", [hold(&gate).and(say("Done."))]);
    (0..servers).for_each(|_| drop(scene.run(&["start", "work"]).success()));
    eventually("all have asked the model", || scene.model.requests().len() == servers);
    let list = |_| {
        let began = Instant::now();
        assert_eq!(working(&scene), servers);
        milliseconds(began, Instant::now())
    };
    report(&format!("quire ls, with {servers} servers"), &(0..samples).map(list).collect::<Vec<_>>());
    let began = Instant::now();
    gate.open();
    scene.expect_no_processes();
    println!("{:36} {:.0} ms", "from their last word until all go", milliseconds(began, Instant::now()));
}

fn working(scene: &Scene) -> usize {
    let threads: Vec<Value> = serde_json::from_str(&scene.run(&["ls", "--json"]).success()).unwrap();
    threads.iter().filter(|thread| thread["state"] == "working").count()
}

fn report(what: &str, samples: &[f64]) {
    println!("{what:36} p50 {:.1} ms  p95 {:.1} ms", percentile(samples, 0.5), percentile(samples, 0.95));
}
