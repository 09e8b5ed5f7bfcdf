//! Shell mode in the composer.

use super::*;

#[test]
fn paths_complete_and_the_history_is_its_own() {
    let scene = Scene::new();
    scene.commit(&[("docs/my notes.txt", "noted\n"), ("docs/more.txt", "")]);
    let terminal = opened(&scene, &[]);
    terminal.submit("a prompt").expect("Done");
    expect_composer(terminal.type_text("$cat do").press(Key::TAB), "$ cat docs/");
    terminal.press(Key::TAB).expect("Paths").snapshot("shell_paths");
    expect_composer(terminal.type_text("my").press(Key::TAB), "$ cat docs/'my notes.txt'");
    terminal.press(Key::ENTER).expect("│ noted");
    expect_composer(terminal.press(Key::UP), "› a prompt");
    expect_composer(terminal.press(Key::DOWN).type_text("!").press(Key::UP), "$ cat docs/'my notes.txt'");
}

#[test]
fn a_line_that_is_given_back_is_in_shell_mode_again() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.submit("$sleep 600").expect("Running");
    terminal.submit("$echo later").expect("after this");
    expect_composer(terminal.press(Key::ESC), "$ echo later");
}

#[test]
fn a_message_that_begins_with_a_dollar_never_comes_back_as_a_command() {
    let scene = Scene::new();
    let (terminal, _gate) = working(&scene);
    terminal.paste("$rm is wrong").press(Key::TAB).expect("queued");
    expect_composer(terminal.press(Key::ESC), "› $rm is wrong");
}
