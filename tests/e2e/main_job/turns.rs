use quire::scripted::*;

use super::{request_for, said};
use crate::support::*;

fn in_mid_answer() -> (Scene, Gate, Terminal) {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [say("First half, second half.").held_after("First half,", &gate)]);
    let terminal = scene.quire(&["go"]);
    terminal.expect("First half,");
    (scene, gate, terminal)
}

#[test]
fn enter_steers_the_running_turn_and_tab_queues() {
    let (scene, gate, terminal) = in_mid_answer();
    terminal.type_text("later").press(Key::TAB).type_text("last").press(Key::TAB).submit("sooner");
    terminal
        .expect_that(|screen| screen.contains("at the next step") && screen.count("queued") == 2)
        .snapshot("steering");
    gate.open();
    request_for(&scene, "last");
    assert_eq!(said(&scene), ["go", "sooner", "later", "last"]);
    terminal.resize(80, 40).expect_that(|screen| screen.count("Done ·") == 3 && screen.contains("second half."));
}

#[test]
fn escape_interrupts_and_gives_back_what_was_not_delivered() {
    let (scene, _gate, terminal) = in_mid_answer();
    terminal.submit("steered").expect("at the next step");
    terminal.type_text("queued one").press(Key::TAB).expect("↳ queued one");
    terminal.type_text("typing").press(Key::ESC);
    let screen = terminal
        .expect_that(|screen| screen.contains("Interrupted") && screen.contains("› steered") && !screen.contains("↳"));
    assert!(screen.contains("cut short here"));
    terminal.press(Key::ENTER);
    assert_eq!(request_for(&scene, "typing").user_texts(), ["go", "steered\n\nqueued one\n\ntyping"]);
}

#[test]
fn escape_straight_after_enter_stops_the_turn_or_gives_the_message_back() {
    let (scene, gate) = (Scene::new(), Gate::new());
    scene.model.on("go", [hold(&gate)]);
    let terminal = scene.open(&[]);
    terminal.send_bytes("go\r\x1b[27u");
    terminal.expect_that(|screen| (screen.contains("› go") || screen.contains("Interrupted")) && !screen.contains("●"));
}

#[test]
fn three_keys_make_a_new_line() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    terminal
        .type_text("a")
        .press(Key::SHIFT_ENTER)
        .type_text("b")
        .press(Key::ALT_ENTER)
        .type_text("c")
        .press(Key::ctrl('j'))
        .submit("d");
    assert_eq!(request_for(&scene, "d").prompt(), "a\nb\nc\nd");
}

#[test]
fn a_message_that_is_too_long_is_refused_and_kept() {
    let scene = Scene::new();
    let terminal = scene.open(&[]);
    assert!(
        terminal.paste(&"x".repeat((1 << 20) + 1)).press(Key::ENTER).expect("Codex takes 1048576").contains("[Pasted")
    );
    assert!(scene.model.requests().is_empty());
}
