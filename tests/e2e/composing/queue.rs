//! Editing, reordering and dropping queued messages.

use super::*;

fn queued(scene: &Scene, texts: &[&str]) -> (Terminal, Gate) {
    let (terminal, gate) = working(scene);
    for text in texts {
        terminal.type_text(text).press(Key::TAB).expect_regex(&format!("↳ {text} +queued"));
    }
    (terminal, gate)
}

#[test]
fn browsing_the_queue_loses_nothing() {
    let scene = Scene::new();
    let (terminal, gate) = queued(&scene, &["one", "two"]);
    terminal.type_text("draft").press(Key::UP.with_alt()).press(Key::UP.with_alt());
    expect_composer(&terminal, "› one").snapshot("queue_editing");
    expect_composer(terminal.press(Key::RIGHT.with_shift()), "› two");
    expect_composer(terminal.press(Key::DOWN.with_alt()), "› draft");
    gate.open();
    expect_said(&scene, &["work", "one", "two"]);
}

#[test]
fn the_queue_waits_for_a_message_that_is_being_edited_as_its_turn_ends() {
    let scene = Scene::new();
    let (terminal, gate) = queued(&scene, &["one", "two"]);
    terminal.press(Key::LEFT.with_shift()).press(Key::LEFT.with_shift()).type_text(" and");
    expect_composer(&terminal, "› one and");
    gate.open();
    terminal.expect("Done");
    terminal.submit(" more");
    expect_said(&scene, &["work", "one and more", "two"]);
}

#[test]
fn the_list_reorders_and_drops_and_holds_the_queue_still() {
    let scene = Scene::new();
    let (terminal, gate) = queued(&scene, &["one", "two", "three"]);
    terminal.submit("/queue").expect("╭ Queue").snapshot("queue_list");
    gate.open();
    terminal.expect("Done");
    terminal.press(Key::DELETE).press(Key::DOWN.with_shift()).expect("2 of 2");
    terminal.press(Key::ESC);
    expect_said(&scene, &["work", "three", "two"]);
    expect_composer(terminal.press(Key::UP), "› one");
}

#[test]
fn stopping_the_turn_gives_the_queue_back_before_the_draft() {
    let scene = Scene::new();
    let (terminal, _gate) = queued(&scene, &["one", "two"]);
    expect_composer(terminal.type_text("draft").press(Key::ESC), "› one\n\ntwo\n\ndraft");
}
