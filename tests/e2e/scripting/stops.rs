//! Stop conditions and Ctrl+C.

use quire::scripted::{Gate, call, hold, run, say};
use serde_json::json;

use super::{ENDLESS, assert_ended, endless_step, newest_record, process, wait_for_endless};
use crate::support::{Finished, QUIRE, Scene, Signal};

#[track_caller]
fn assert_stops(scene: &Scene, options: &[&str], reason: &str) {
    assert_ended(&scene.run(&[&["run", "go"], options].concat()), 4, "the run was stopped");
    let record = newest_record(scene);
    assert_eq!((&record["status"], &record["stop_reason"]), (&json!("error"), &json!(reason)));
    scene.expect_no_processes();
}

#[test]
fn a_timeout_is_no_success_whatever_the_model_has_said() {
    let scene = Scene::new();
    scene.model.on("go", [say("All done.").and(endless_step())]);
    assert_stops(&scene, &["--timeout", "3", "--yolo"], "timeout");
}

#[test]
fn tokens_are_summed_over_requests() {
    let scene = Scene::new();
    scene.model.on("go", [run("true").tokens(600), run("true").tokens(600), hold(&Gate::new())]);
    assert_stops(&scene, &["--max-tokens", "1000"], "max_tokens");
    assert_eq!(newest_record(&scene)["tokens"]["total"], 1200);
}

#[test]
fn the_step_past_the_limit_stops_the_run() {
    let scene = Scene::new();
    scene.model.on("go", [run("true"), endless_step()]).on("fits", [run("true"), say("Done.")]);
    assert_stops(&scene, &["--max-steps", "1", "--yolo"], "max_steps");
    assert_eq!(scene.run(&["run", "--max-steps", "1", "fits"]).success(), "Done.\n");
}

#[test]
fn a_pattern_matches_words_and_output_while_they_stream_but_not_the_prompt() {
    let scene = Scene::new();
    scene.model.on("go", [say("I GIVE UP on this").held_after("UP", &Gate::new())]);
    assert_stops(&scene, &["--stop-on", "GIVE +UP"], "stop_on");
    assert_eq!(newest_record(&scene)["last_answer"], "I GIVE UP");
    scene.model.on("go", [run("while :; do echo fine; echo FATAL; sleep 0.1; done"), hold(&Gate::new())]);
    assert_stops(&scene, &["--stop-on", "^FATAL$"], "stop_on");
    assert_eq!(scene.run(&["run", "--stop-on", "hello", "hello"]).success(), "Okay.\n");
}

#[test]
fn ctrl_c_ends_the_turn_and_its_commands() {
    let scene = Scene::new();
    scene.model.on("go", [endless_step()]);
    let mut terminal = scene.quire(&["run", "--yolo", "go"]);
    terminal.expect(&format!("● {ENDLESS}"));
    wait_for_endless(&scene);
    terminal.send_bytes("\x03");
    assert_eq!(terminal.wait_exit(), 4);
    terminal.expect(&format!("■ {ENDLESS} · interrupted"));
    assert_eq!(newest_record(&scene)["stop_reason"], "cancelled");
    scene.expect_no_processes();
}

#[test]
fn a_command_left_in_the_background_ends_with_the_run() {
    let scene = Scene::new();
    scene.model.on("go", [call("exec_command", json!({ "cmd": ENDLESS, "yield_time_ms": 250 })), say("Started.")]);
    assert_eq!(scene.run(&["run", "--yolo", "go"]).success(), "Started.\n");
    scene.expect_no_processes();
}

#[test]
fn a_closed_terminal_cancels_a_run_but_not_one_under_nohup() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [endless_step()]).on("stay", [hold(&gate).and(say("Done."))]);
    let mut terminal = scene.quire(&["run", "go"]);
    wait_for_endless(&scene);
    terminal.hang_up();
    scene.expect_no_processes();
    assert_eq!(newest_record(&scene)["stop_reason"], "cancelled");

    let child = scene.program("nohup", &[QUIRE, "run", "stay"]).spawn().unwrap();
    scene.model.wait_for_request(|request| request.prompt() == "stay");
    process(&child).signal(Signal::HUP);
    gate.open();
    assert_eq!(Finished::wait_for(child).success(), "Done.\n");
}
