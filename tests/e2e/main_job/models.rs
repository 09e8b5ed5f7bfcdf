use quire::scripted::*;
use serde_json::json;

use super::{codex_config, request_for};
use crate::support::*;

#[test]
fn the_pickers_hold_codexs_catalog_and_the_chosen_models_efforts() {
    let scene = Scene::builder().model(DIRECT_TOOLS_MODEL).build();
    let catalog = scene.app_server().request("model/list", json!({}));
    let terminal = scene.open(&[]);
    terminal.expect("GPT-5.5 medium");
    let screen = terminal.submit("/model").expect("GPT-5.5 ✓");
    for model in catalog["data"].as_array().unwrap() {
        assert!(screen.contains(model["displayName"].as_str().unwrap()), "{model}");
    }
    screen.snapshot("model_picker");
    terminal.press(Key::ESC).expect_gone("Type to filter");
    let screen = terminal.submit("/effort").expect("medium ✓");
    assert!(screen.contains("xhigh") && !screen.contains("ultra"));
    screen.snapshot("effort_picker");
    terminal.press(Key::DOWN).press(Key::ENTER).expect("Effort: high, from the next turn");
    terminal.submit("go");
    assert_eq!(request_for(&scene, "go").effort(), Some("high"));
}

#[test]
fn an_effort_that_the_new_model_lacks_becomes_its_default() {
    let scene = Scene::new();
    let terminal = scene.open(&["--reasoning-effort", "max"]);
    terminal.expect("GPT-6-Sol max");
    terminal.submit("/model").expect("Type to filter");
    terminal.submit("gpt-5.5").expect("Model: GPT-5.5, medium effort");
    terminal.submit("/effort max").expect("This model has no effort max");
    terminal.press(Key::ctrl('c')).submit("go");
    let request = request_for(&scene, "go");
    assert_eq!((request.model(), request.effort()), ("gpt-5.5", Some("medium")));
}

#[test]
fn a_model_id_can_be_typed() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    terminal.submit("/model").expect("Type to filter");
    terminal.type_text("my-own:7b").expect("Use the id my-own:7b as typed");
    terminal.press(Key::ENTER).expect("Model: my-own:7b");
    terminal.submit("go");
    assert_eq!(request_for(&scene, "go").model(), "my-own:7b");
}

#[test]
fn a_change_waits_for_the_next_turn_and_holds_for_this_thread_only() {
    let (scene, gate) = (Scene::new(), Gate::new());
    let config = codex_config(&scene);
    scene.model.on("first", [hold(&gate).and(run("true")), say("One.")]);
    let mut terminal = scene.open(&["first"]);
    request_for(&scene, "first");
    terminal.submit("/model gpt-6-luna").expect("GPT-6-Sol medium → GPT-6-Luna medium");
    gate.open();
    terminal.expect_idle("One.");
    assert!(scene.model.requests().iter().all(|request| request.model() == CODE_MODE_MODEL));
    terminal.submit("second").expect_idle("Okay.");
    assert_eq!(request_for(&scene, "second").model(), "gpt-6-luna");
    let thread = terminal.quit();
    scene.quire(&["resume", &thread]).expect("GPT-6-Luna medium");
    scene.quire(&[]).expect("GPT-6-Sol medium");
    assert_eq!(codex_config(&scene), config);
}
