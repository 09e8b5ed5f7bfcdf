//! What goes to standard output, to a file, and to standard error.

use quire::Event;
use quire::scripted::{Gate, hold, http_error, patch, run, run_escalated, say, think};
use serde_json::json;

use super::{endless_step, events, newest_record, start};
use crate::support::{Finished, Scene};

const HOSTILE: &str = "one\x1b]0;stolen\x07\x1b[2J\u{9b}31m\r\n\ttwo";

#[test]
fn the_final_answer_alone_goes_to_standard_output_and_the_file() {
    let scene = Scene::new();
    scene.model.on("count", [say("Let me look.").and(run("seq 20; exit 3")), say("Twenty.")]);
    let finished = scene.run(&["run", "-o", "answer.txt", "--tail-lines", "2", "count"]);
    let log: Vec<_> = finished.stderr.lines().collect();
    assert_eq!(log[1..5], ["Let me look.", "✗ seq 20; exit 3 · exit 3", "  │ 19", "  │ 20"], "{log:#?}");
    assert!(log.len() == 6 && log[5].starts_with("complete · 2k tokens"), "{log:#?}");
    assert_eq!(finished.success(), "Twenty.\n");
    assert_eq!(scene.read("answer.txt"), "Twenty.\n");
    scene.expect_no_processes();
}

#[test]
fn a_run_that_fails_leaves_the_file_as_it_was() {
    let scene = Scene::new();
    scene.write("old.txt", "old");
    scene.model.on("", [http_error(400, "no")]);
    for file in ["old.txt", "new.txt"] {
        assert_eq!(scene.run(&["run", "-o", file, "hi"]).code, 1);
    }
    assert!(scene.read("old.txt") == "old" && !scene.exists("new.txt"));
}

#[test]
fn json_is_typed_events_and_last_the_result() {
    let scene = Scene::new();
    scene.model.on("go", [think("Hm.").and(run("echo hi")), patch("*** Add File: a.txt\n+a"), say("Done.")]);
    let finished = scene.run(&["run", "--json", "--full-auto", "go"]);
    assert_eq!((finished.code, finished.stderr.as_str()), (0, ""));
    let events = events(&finished);
    events.iter().for_each(|event| drop(serde_json::from_value::<Event>(event.clone()).unwrap()));
    let types: Vec<_> = events.iter().filter_map(|it| it["type"].as_str()).filter(|it| *it != "usage").collect();
    assert_eq!(types, ["started", "thread", "turn", "entry", "entry", "entry", "entry", "result"]);
    let entry = |kind: &str| events.iter().find(|event| event["kind"] == kind).unwrap();
    assert_eq!(
        *entry("command"),
        json!({ "type": "entry", "kind": "command", "status": "done", "title": "echo hi", "text": "hi", "exit_code": 0 })
    );
    assert_eq!(entry("patch")["title"], "add a.txt +1 -0");
    let mut record = newest_record(&scene);
    assert_eq!((&record["result"], &record["steps"]), (&json!("Done."), &json!(2)));
    assert_eq!(record["tokens"], json!({ "input": 2970, "cached": 0, "output": 30, "total": 3000 }));
    record["type"] = "result".into();
    assert_eq!(events.last(), Some(&record));
}

#[test]
fn a_pipe_gets_the_very_bytes_and_a_terminal_no_control_sequence() {
    let scene = Scene::new();
    let noisy = run(r"printf '\033]0;stolen\007'");
    scene.model.on("", [say(HOSTILE).and(noisy), run_escalated(format!("echo '{HOSTILE}'")), say(HOSTILE)]);
    let finished = scene.run(&["run", "hi"]);
    assert!(!finished.stderr.contains(['\x1b', '\x07', '\u{9b}', '\r']), "{finished:#?}");
    assert_eq!(finished.success(), format!("{HOSTILE}\n"));
    let id = newest_record(&scene)["run_id"].as_str().unwrap().to_owned();
    for arguments in [&["run", "hi"][..], &["run", "--json", "hi"], &["runs", &id]] {
        let mut terminal = scene.quire(arguments);
        assert_eq!(terminal.wait_exit(), 0);
        assert!(terminal.has_written("two"));
        assert!(!["\x1b]0;", "\x1b[2J", "\u{9b}"].iter().any(|it| terminal.has_written(it)), "{arguments:?}");
    }
}

#[test]
fn a_terminal_shows_a_live_tail_of_the_last_entries() {
    let (scene, gate) = (Scene::new(), Gate::new());
    let answer = say("It is streaming now.").held_after("streaming", &gate);
    scene.model.on("go", [run("echo first"), run("echo second"), run("seq 101 120"), answer]);
    let mut terminal = scene.quire(&["run", "--tail-count", "3", "--tail-lines", "2", "go"]);
    terminal.expect("It is streaming").snapshot("run_live_tail");
    gate.open();
    assert_eq!(terminal.wait_exit(), 0);
    terminal.screen().mask("run ([0-9a-f]{12})").snapshot("run_ended_tail");
}

#[test]
fn a_tail_taller_than_the_terminal_shows_its_end_and_leaves_nothing_behind() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [run("seq 101 120"), run("seq 201 220"), hold(&gate).and(say("Done."))]);
    let terminal = scene.quire_sized(&["run", "go"], 80, 10);
    let screen = terminal.expect("│ 220");
    assert!(screen.contains("thread ") && !screen.contains("seq"), "{}", screen.text());
}

#[test]
fn an_output_that_nobody_reads_stops_the_run_quietly() {
    let scene = Scene::new();
    scene.model.on("go", [endless_step()]);
    for arguments in [&["run", "--json", "go"][..], &["run", "hi"]] {
        let mut child = start(&scene, arguments);
        drop(child.stdout.take());
        let finished = Finished::wait_for(child);
        assert!(finished.code == 1 && !finished.stderr.contains("quire:"), "{finished:#?}");
        scene.expect_no_processes();
    }
}
