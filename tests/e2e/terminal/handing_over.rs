//! The editor, the shell, suspending, and every way out.

use super::*;

#[test]
fn the_editor_gets_the_whole_draft_and_a_sane_terminal() {
    let mut scene = Scene::new();
    scene.install_script("my-editor", r#"echo editing; read -r more; printf ' %s\r\n' "$more" >> "$2""#);
    scene.set_env("EDITOR", "my-editor --wait");
    let (terminal, paste) = (opened(&scene, &[]), "x".repeat(1500));
    terminal.paste(&paste).press(Key::ctrl('g')).expect("editing");
    terminal.expect_restored();
    terminal.submit("and more").expect_regex(r"and more\s+GPT");
    terminal.press(Key::ENTER);
    expect_said(&scene, &[&format!("{paste} and more")]);
}

#[test]
fn an_editor_that_fails_or_is_missing_leaves_the_draft() {
    for (editor, said) in [("false", "false ended with"), ("no-such-editor", "there is no editor")] {
        let scene = Scene::builder().env("EDITOR", editor).build();
        let terminal = opened(&scene, &[]);
        terminal.type_text("kept").press(Key::ctrl('g')).expect(said);
        expect_composer(terminal.type_text("!"), "› kept!");
    }
}

#[test]
fn a_program_has_the_terminal_and_its_ctrl_c_and_its_mess_stay_its_own() {
    let scene = Scene::new();
    let mut terminal = opened(&scene, &[]);
    terminal.submit("/shell test -t 0 && echo a$((1))tty; sleep 600").expect("a1tty");
    terminal.expect_restored();
    terminal.send_bytes("\x03").expect("Press Enter to go back");
    terminal.press(Key::ENTER).expect(OPEN);
    terminal.submit("/shell stty raw -echo; exit 3").expect("[exit 3] Press Enter");
    terminal.press(Key::ENTER).expect(OPEN);
    terminal.submit("/shell").expect_gone(OPEN);
    terminal.expect_regex(r"[$#]\s*$");
    terminal.submit("echo in$((2))shell").expect("in2shell");
    terminal.submit("exit").expect(OPEN);
    terminal.press(Key::ctrl('d'));
    assert_eq!(terminal.wait_exit(), 0);
    terminal.expect_restored();
}

#[test]
fn every_signal_restores_the_terminal_and_keeps_the_draft() {
    let scene = Scene::new();
    let mut draft = "› ".to_owned();
    for signal in [Signal::TERM, Signal::INT, Signal::HUP, Signal::QUIT] {
        let mut terminal = opened(&scene, &[]);
        expect_composer(&terminal, if draft == "› " { "› Ask Codex" } else { &draft });
        draft.push('x');
        expect_composer(terminal.type_text("x"), &draft);
        terminal.signal(signal);
        terminal.wait_exit();
        terminal.expect_restored();
    }
}

/// Quire as a job of a shell that leaves the terminal's settings as it finds them.
fn as_job(scene: &Scene) -> Terminal {
    let mut shell = scene.program("/bin/bash", &["--norc", "--noediting", "-i", "-b"]);
    let terminal = Terminal::start(shell.env("PS1", "ready> "), TerminalOptions::default().kitty_keyboard());
    terminal.expect("ready>");
    terminal.submit(QUIRE).expect(OPEN);
    terminal
}

#[test]
fn suspending_leaves_the_shell_a_clean_terminal_even_in_the_background() {
    let scene = Scene::new();
    let terminal = as_job(&scene);
    let before = expect_composer(terminal.type_text("draft"), "› draft");
    terminal.send_bytes("\x1b[122;5u").expect("Stopped");
    terminal.expect_restored();
    terminal.submit("bg").expect_that(|screen| screen.count("Stopped") == 2);
    terminal.expect_restored();
    terminal.submit("fg").expect_that(|screen| *screen == before);
    terminal.press(Key::ctrl('u')).send_bytes("\x1b[100;5u").expect_gone(OPEN);
    terminal.expect_regex(r"ready>\s*$");
    terminal.expect_restored();
    terminal.submit("echo clean$?").expect("clean0");
}

#[test]
fn a_suspended_job_can_be_killed() {
    let scene = Scene::new();
    let terminal = as_job(&scene);
    terminal.press(Key::ctrl('z')).expect("Stopped");
    terminal.submit("kill %1").expect("Done");
    terminal.expect_restored();
}

#[test]
fn with_no_shell_to_come_back_from_ctrl_z_stops_nothing() {
    let scene = Scene::new();
    expect_composer(opened(&scene, &[]).press(Key::ctrl('z')).type_text("alive"), "› alive");
}
