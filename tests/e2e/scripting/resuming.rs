//! A run's thread in other hands, and other threads in a run's.

use quire::scripted::{Gate, hold, patch, run, run_escalated, say};

use super::{assert_ended, endless_step, is_endless_running, newest_record, process, records, start, wait_for_endless};
use crate::support::{Finished, Scene, Signal, Terminal, eventually};

fn thread_of_a_run(scene: &Scene) -> String {
    scene.run(&["run", "first"]).success();
    newest_record(scene)["thread_id"].as_str().unwrap().to_owned()
}

fn open_on_screen(scene: &Scene, thread: &str, prompt: &str) -> Terminal {
    let terminal = scene.quire(&["resume", thread, prompt]);
    scene.model.wait_for_request(|request| request.prompt() == prompt);
    terminal
}

#[test]
fn a_resumed_run_goes_on_in_the_thread_and_counts_only_its_own() {
    let scene = Scene::new();
    let thread = thread_of_a_run(&scene);
    scene.model.on("second", [say("Again.").tokens(1500)]);
    let arguments = ["run", "--resume", &thread[..13], "--max-tokens", "2000", "--stop-on", "Okay", "second"];
    assert_eq!(scene.run(&arguments).success(), "Again.\n");
    assert_eq!(scene.model.requests()[1].user_texts(), ["first", "second"]);
    let record = newest_record(&scene);
    assert_eq!((record["thread_id"].as_str(), record["tokens"]["total"].as_u64()), (Some(&*thread), Some(1500)));
}

#[test]
fn overrides_are_refused_for_a_thread_that_they_cannot_reach() {
    let scene = Scene::new();
    let thread = thread_of_a_run(&scene);
    let terminal = open_on_screen(&scene, &thread, "on the screen");
    terminal.expect_that(|screen| screen.count("Okay.") == 2);
    let refused = scene.run(&["run", "--resume", &thread, "-c", "web_search=disabled", "unsent"]);
    assert!(refused.code == 2 && refused.stderr.contains("open elsewhere"), "{refused:?}");
    assert_eq!(scene.model.requests().len(), 2);
}

#[test]
fn a_run_can_be_attached_to_while_it_works() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("the task", [hold(&gate).and(say("Finished."))]);
    let child = start(&scene, &["run", "the task"]);
    scene.model.wait_for_request(|_| true);
    let terminal = scene.quire(&["attach", newest_record(&scene)["thread_id"].as_str().unwrap()]);
    terminal.expect("the task");
    terminal.expect("Working");
    gate.open();
    assert_eq!(Finished::wait_for(child).success(), "Finished.\n");
    terminal.expect("Finished.");
    terminal.submit("and now");
    terminal.expect("Okay.");
}

#[test]
fn a_stop_in_a_thread_that_is_live_elsewhere_ends_the_turn_and_its_commands() {
    let scene = Scene::new();
    let thread = thread_of_a_run(&scene);
    scene.model.on("mine", [say("Mine is done.")]).on("go", [endless_step()]);
    let terminal = open_on_screen(&scene, &thread, "mine");
    terminal.expect("Mine is done.");
    let child = start(&scene, &["run", "--resume", &thread, "go"]);
    terminal.expect("sleep");
    wait_for_endless(&scene);
    process(&child).signal(Signal::INT);
    assert_ended(&Finished::wait_for(child), 4, "cancelled");
    eventually("the command has ended", || !is_endless_running(&scene));
    terminal.submit("still here");
    scene.model.wait_for_request(|request| request.prompt() == "still here");
}

#[test]
fn a_run_waits_for_a_turn_of_someone_elses_and_a_stop_leaves_that_alone() {
    let (scene, gate) = (Scene::new(), Gate::new());
    let thread = thread_of_a_run(&scene);
    scene.model.on("mine", [hold(&gate).and(say("Mine is done."))]);
    let terminal = open_on_screen(&scene, &thread, "mine");
    let start_waiting = |runs| {
        let child = start(&scene, &["run", "--resume", &thread, "later"]);
        eventually("it has joined", || records(&scene).iter().filter(|it| it["thread_id"] == *thread).count() == runs);
        assert_eq!(newest_record(&scene)["status"], "pending");
        child
    };
    let child = start_waiting(2);
    process(&child).signal(Signal::INT);
    assert_ended(&Finished::wait_for(child), 4, "so the run waits");
    let child = start_waiting(3);
    gate.open();
    terminal.expect("Mine is done.");
    assert_eq!(Finished::wait_for(child).success(), "Okay.\n");
}

#[test]
fn a_question_of_someone_elses_is_neither_answered_nor_waited_for() {
    let scene = Scene::new();
    let thread = thread_of_a_run(&scene);
    scene.model.on("mine", [run_escalated("touch ../outside")]);
    let terminal = open_on_screen(&scene, &thread, "mine");
    terminal.expect("Yes, once");
    assert_ended(&scene.run(&["run", "--resume", &thread, "later"]), 1, "waits for an answer: touch ../outside");
    terminal.expect("Yes, once");
}

#[test]
fn a_thread_that_another_program_holds_fails_the_run() {
    let scene = Scene::new();
    let mut other = scene.app_server();
    let thread = other.start_thread();
    other.turn(&thread, "hi");
    assert_ended(&scene.run(&["run", "--resume", &thread, "later"]), 1, "open in another program");
}

#[test]
fn a_run_can_be_reviewed_and_rewound() {
    let scene = Scene::new();
    scene.model.on("write", [patch("*** Add File: a.txt\n+patched"), run("echo written > b.txt"), say("Done.")]);
    scene.run(&["run", "--full-auto", "write"]).success();
    let record = newest_record(&scene);
    let thread = record["thread_id"].as_str().unwrap();
    let diff = scene.run(&["diff", thread]).success();
    assert!(diff.contains("+patched") && diff.contains("+written"), "{diff}");
    scene.run(&["rewind", thread, "--yes"]).success();
    assert!(!scene.exists("a.txt") && !scene.exists("b.txt"));
}
