use quire::scripted::*;

use super::{ask, since_last_turn};
use crate::support::*;

fn proposed() -> (Scene, Terminal) {
    let scene = Scene::new();
    scene.model.on("a cache", [say("<proposed_plan>\n1. Add `Cache`.\n2. Test it.\n</proposed_plan>")]);
    scene.model.on("Implement the plan", [say("Built.")]);
    let terminal = scene.open(&[]);
    terminal.submit("/plan a cache").expect_question("Carry out this plan?");
    (scene, terminal)
}

#[test]
fn shift_tab_switches_plan_mode_and_keeps_the_draft() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    terminal.type_text("half").press(Key::SHIFT_TAB).expect("Plan mode");
    terminal.expect("› half");
    terminal.press(Key::ctrl('u'));
    assert!(since_last_turn(&ask(&scene, &terminal, "one")).contains("Plan Mode"));
    terminal.press(Key::SHIFT_TAB).expect_gone("Plan mode");
    assert!(since_last_turn(&ask(&scene, &terminal, "two")).contains("Collaboration Mode: Default"));
}

#[test]
fn accepting_a_plan_leaves_plan_mode_and_starts_the_work() {
    let (scene, terminal) = proposed();
    terminal.screen().snapshot("plan_step");
    terminal.choose("Carry it out");
    assert!(!terminal.expect_idle("Built.").contains("Plan mode"));
    let request = scene.model.wait_for_request(|request| request.prompt() == "Implement the plan.");
    assert!(since_last_turn(&request).contains("Collaboration Mode: Default"));
}

#[test]
fn typing_never_accepts_a_plan_even_with_that_choice_marked() {
    let (scene, terminal) = proposed();
    terminal.press(Key::DOWN).expect("❯ Carry it out");
    ask(&scene, &terminal, "yes 1 y");
    let screen = terminal.screen();
    assert!(screen.contains("Plan mode") && !screen.contains("Carry out this plan?"));
    assert_eq!(scene.model.requests().len(), 2);
}

#[test]
fn an_enter_in_a_burst_of_keys_accepts_nothing_and_the_question_comes_back() {
    let (scene, terminal) = proposed();
    terminal.press(Key::DOWN).expect("❯ Carry it out");
    terminal.send_bytes("\rmore").expect("❯ Keep planning");
    assert!(terminal.screen().contains("› more") && scene.model.requests().len() == 1);
}

#[test]
fn fast_asks_for_the_priority_tier_until_it_is_switched_off() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    terminal.expect("GPT-6-Sol");
    terminal.submit("/fast").expect("Fast is on");
    assert_eq!(ask(&scene, &terminal, "one").body["service_tier"], "priority");
    terminal.submit("/fast").expect("Fast is off");
    assert!(ask(&scene, &terminal, "two").body["service_tier"].is_null());
    terminal.submit("/model home-made").expect("home-made · Sandboxed");
    terminal.submit("/fast on").expect("home-made has no fast tier");
}
