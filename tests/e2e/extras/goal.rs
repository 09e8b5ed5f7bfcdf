use std::sync::atomic::{AtomicUsize, Ordering};

use quire::scripted::*;
use quire::workspace::{Checkpoints, Scope};
use serde_json::json;

use super::close;
use crate::support::*;

/// Answers the model requests of a goal in order, since its own turns have no message to tell them by.
fn script(scene: &Scene, steps: Vec<Step>) {
    let next = std::sync::Arc::new(AtomicUsize::new(0));
    let step = computed(move |_| steps[next.fetch_add(1, Ordering::SeqCst).min(steps.len() - 1)].clone());
    scene.model.on("tidy up", vec![step; 8]);
}

/// By default the model must first search for them.
fn with_goal_tools() -> Scene {
    Scene::builder().codex_config("features.defer_goal_tools = false").build()
}

#[test]
fn a_goal_that_is_left_running_goes_on_to_its_end() {
    let (scene, gate) = (with_goal_tools(), Gate::new());
    let done = call_in("goals", "update_goal", json!({ "status": "complete" }));
    script(&scene, vec![hold(&gate).and(say("One.")), say("Two."), say("Three."), done, say("All tidy.")]);
    let mut terminal = scene.open(&[]);
    terminal.submit("/goal tidy up").expect("Goal active");
    terminal.submit("/quit").expect_question("Leave it running");
    super::enter(&terminal);
    terminal.wait_exit();
    gate.open();
    scene.expect_no_processes();
    assert_eq!(scene.model.requests().len(), 5);
}

#[test]
fn a_goal_goes_on_by_itself_until_it_is_met_and_each_turn_has_a_checkpoint() {
    let scene = with_goal_tools();
    let gate = Gate::new();
    let done = call_in("goals", "update_goal", json!({ "status": "complete" }));
    let first = hold(&gate).and(run("touch one"));
    script(&scene, vec![first, say("Half."), run("touch two"), done, say("All tidy.")]);
    let mut terminal = scene.open(&[]);
    terminal.submit("/goal tidy up").expect("Goal active");
    gate.open();
    terminal.expect_idle("All tidy.");
    terminal.submit("/goal").expect_regex("State +complete").mask(r"Tokens +(\S+)").snapshot("goal");
    close(&terminal);
    assert!(scene.model.requests()[2].mentions("Continue working toward the active thread goal"));
    let thread = terminal.quit();

    let turns = scene.app_server().request("thread/turns/list", json!({ "threadId": thread }));
    let checkpoints = Checkpoints::new(&scene.root.join("state/quire"), &scene.project);
    let turns = turns["data"].as_array().unwrap().iter().rev().map(|turn| turn["id"].as_str().unwrap().to_owned());
    let reviews: Vec<_> = turns.map(|turn| checkpoints.review(&Scope::Turns(vec![turn])).unwrap()).collect();
    assert!(reviews.len() == 2 && reviews.iter().all(|review| review.unrecorded_turns.is_empty()));
    let changed = reviews.iter().flat_map(|review| &review.files).map(|file| file.path.to_str().unwrap());
    assert_eq!(changed.collect::<Vec<_>>(), ["one", "two"]);
}

#[test]
fn stopping_a_turn_pauses_the_goal_and_it_can_be_resumed_and_cleared() {
    let scene = Scene::new();
    script(&scene, vec![hold(&Gate::new())]);
    let terminal = scene.open(&[]);
    terminal.submit("/goal tidy up").expect("Goal active");
    terminal.press(Key::ESC).expect_idle("Goal paused");
    terminal.submit("/goal resume").expect("Goal active");
    terminal.submit("/goal clear").expect_gone("Goal active");
    terminal.press(Key::ESC).expect_idle("The goal is cleared.");
    terminal.submit("/goal").expect("This thread has no goal.");
}

#[test]
fn opening_a_thread_does_not_set_its_goal_going() {
    let scene = Scene::new();
    let mut other = scene.app_server();
    let thread = other.start_thread();
    other.turn(&thread, "hello");
    drop(other);
    scene.app_server().request("thread/goal/set", json!({ "threadId": thread, "objective": "tidy up" }));
    let terminal = scene.open(&["resume", &thread]);
    terminal.expect_idle("This thread's goal is paused.");
    terminal.expect("Goal paused");
    assert_eq!(scene.model.requests().len(), 1);
}

#[test]
fn a_goal_that_codex_refuses_is_given_back() {
    let scene = Scene::builder().codex_config("features.goals = false").build();
    let terminal = scene.open(&[]);
    terminal.expect("GPT-6-Sol");
    terminal.submit("/goal tidy up").expect("Could not set the goal");
    terminal.expect("› /goal tidy up");
    assert!(scene.model.requests().is_empty());
}
