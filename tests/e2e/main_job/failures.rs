use quire::scripted::*;

use super::{codex_config, request_for, said};
use crate::support::*;

#[test]
fn a_broken_config_is_named_once_and_the_prompt_waits_until_it_is_mended() {
    let scene = Scene::new();
    let (config, file) = (codex_config(&scene), scene.codex_home.join("config.toml"));
    std::fs::write(&file, format!("model = \n{config}")).unwrap();
    let terminal = scene.quire_sized(&["hello"], 160, 24);
    let screen = terminal.expect("› hello");
    assert_eq!(screen.count("config.toml:1:9"), 1);
    std::fs::write(&file, config).unwrap();
    terminal.press(Key::function(5)).expect("% left");
    terminal.press(Key::ENTER).expect("Okay.");
}

#[test]
fn a_config_that_stops_codex_from_starting_gives_codexs_words() {
    let scene = Scene::builder().codex_config("approval_policy = 'untrusted'").build();
    let mut terminal = scene.quire_sized(&[], 200, 24);
    assert!(terminal.expect("Codex did not start").contains("no longer supported"));
    terminal.quit();
    scene.expect_no_processes();
}

#[test]
fn a_missing_thread_gets_one_message() {
    let scene = Scene::new();
    for wanted in ["01a2d531-6e01-7f13-adc3-b01d02a7674b", "no such name", "--last"] {
        let mut terminal = scene.quire_sized(&["resume", wanted], 160, 24);
        assert_eq!(terminal.wait_exit(), 1);
        assert!(terminal.expect("is no thread").contains("quire resume"));
    }
    scene.expect_no_processes();
}

#[test]
fn with_no_terminal_it_says_what_to_use() {
    let finished = Scene::new().run(&["hello"]);
    assert_eq!(finished.code, 1);
    assert!(finished.stderr.contains("needs a terminal") && finished.stderr.contains("quire run"));
}

#[test]
fn a_model_error_is_told_once_and_a_retry_does_not_repeat_the_message() {
    let scene = Scene::new();
    scene.model.on("go", [attempts([http_error(400, "The widget is bent."), say("Better.")])]);
    let terminal = scene.quire(&["go"]);
    assert_eq!(terminal.expect("F5 retry").count("The widget is bent."), 1);
    terminal.press(Key::function(5)).expect_idle("Better.");
    assert_eq!(said(&scene), ["go"]);
}

#[test]
fn an_unreachable_model_is_named_and_can_be_stopped() {
    let closed = ClosedPort::reserve();
    let provider = format!("[model_providers.scripted]\nbase_url = '{}/v1'", closed.url());
    let scene = Scene::builder().codex_config(&provider).build();
    let terminal = scene.quire(&["go"]);
    terminal.expect("The model cannot be reached");
    terminal.press(Key::ESC).expect("Interrupted");
}

#[test]
fn if_codex_dies_it_is_restarted_with_the_draft_intact_and_nothing_sent_twice() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [say("First half, second half.").held_after("First half,", &gate)]);
    let mut terminal = scene.quire(&["--policy", "ask", "go"]);
    terminal.expect("First half,");
    terminal.type_text("my draft").expect("my draft");
    scene.server().kill();
    let screen = terminal.expect("Interrupted");
    assert!(
        screen.contains("Codex stopped unexpectedly")
            && screen.contains("First half,")
            && screen.contains("› my draft")
    );
    assert!(terminal.press(Key::ENTER).expect_idle("Okay.").contains("Ask permissions"));
    assert_eq!(
        (request_for(&scene, "my draft").user_texts(), scene.model.requests().len()),
        (vec!["go".into(), "my draft".into()], 2)
    );
    terminal.quit();
    scene.expect_no_processes();
}

#[test]
fn a_thread_with_no_turn_survives_a_restart_too() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    terminal.expect("GPT-6-Sol");
    terminal.submit("/model gpt-5.5").expect("Model: GPT-5.5");
    scene.server().kill();
    terminal.expect("Codex stopped unexpectedly");
    terminal.submit("hello");
    assert_eq!(request_for(&scene, "hello").model(), "gpt-5.5");
}

#[test]
fn the_terminal_is_restored_on_every_catchable_signal() {
    let scene = Scene::new();
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT, Signal::USR1] {
        let mut terminal = scene.open(&[]);
        terminal.signal(signal);
        terminal.wait_exit();
        terminal.expect_restored();
    }
    scene.expect_no_processes();
}
