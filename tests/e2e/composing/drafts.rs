//! Nothing typed is lost: not to a kill, and not to Ctrl+C.

use quire::scripted::run;

use super::*;

/// Waits until a draft with these words has been written to the store.
#[track_caller]
fn expect_saved(scene: &Scene, words: &str) {
    let store = scene.root.join("state/quire/store.sqlite");
    eventually("the draft is saved", || {
        let sql = "SELECT 1 FROM records WHERE kind = 'draft' AND instr(value, ?1)";
        rusqlite::Connection::open(&store).and_then(|store| store.query_row(sql, [words], |_| Ok(()))).is_ok()
    });
}

fn kill(mut terminal: Terminal) {
    terminal.signal(Signal::KILL);
    terminal.wait_exit();
}

#[test]
fn a_thread_and_its_folder_each_keep_their_own_draft_through_a_kill() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.submit("hello").expect("Done");
    terminal.type_text("for the thread");
    expect_saved(&scene, "for the thread");
    kill(terminal);

    let terminal = opened(&scene, &[]);
    terminal.paste(&write_png(&scene, "a.png")).type_text("for the folder");
    expect_saved(&scene, "for the folder");
    kill(terminal);

    expect_composer(&opened(&scene, &["resume", "--last"]), "› for the thread");
    expect_composer(&opened(&scene, &[]), "[a.png]\n› for the folder");
}

#[test]
fn two_terminals_in_one_folder_keep_two_drafts() {
    let scene = Scene::new();
    let first = opened(&scene, &[]);
    first.type_text("of the first");
    expect_saved(&scene, "of the first");
    let second = opened(&scene, &[]);
    expect_composer(second.type_text("$echo second"), "$ echo second");
    expect_saved(&scene, "echo second");
    kill(first);
    kill(second);

    let newest = opened(&scene, &[]);
    expect_composer(&newest, "$ echo second");
    expect_composer(&opened(&scene, &[]), "› of the first");
}

#[test]
fn a_message_that_never_reached_codex_comes_back_after_a_kill() {
    let scene = Scene::new();
    scene.install_script("codex", r#"[ "$1" = --version ] && echo codex-cli 0.177.4 || sleep 600"#);
    let terminal = scene.quire(&[]);
    terminal.expect("Ask Codex");
    terminal.submit("in flight").expect("↳ in flight");
    kill(terminal);
    expect_composer(&scene.quire(&[]), "› in flight");
}

#[test]
fn a_steer_that_codex_dropped_comes_back_after_a_kill() {
    let scene = Scene::new();
    scene.model.on("work", [run("echo begun$((1)); sleep 600")]);
    let terminal = opened(&scene, &[]);
    terminal.submit("work").expect("sleep 600");
    terminal.submit("and this").expect("at the next step");
    // Stopped first, so that none of them sees another die.
    let processes = scene.processes();
    processes.iter().for_each(|process| process.signal(Signal::STOP));
    processes.iter().for_each(Process::kill);
    drop(terminal);
    expect_composer(&opened(&scene, &["resume", "--last"]), "› and this");
}

#[test]
fn a_queue_survives_a_kill_and_is_sent_once() {
    let scene = Scene::new();
    let (terminal, gate) = working(&scene);
    terminal.type_text("one").press(Key::TAB).type_text("two").press(Key::TAB).expect_regex("two +queued");
    kill(terminal);
    let terminal = opened(&scene, &["resume", "--last"]);
    terminal.expect_regex("one +queued.*\n.*two +queued");
    gate.open();
    expect_said(&scene, &["work", "one", "two"]);
}

#[test]
fn a_sent_draft_does_not_come_back() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.type_text("once");
    expect_saved(&scene, "once");
    terminal.press(Key::ENTER).expect("Done");
    kill(terminal);
    for (arguments, mark) in [(&[][..], "a"), (&["resume", "--last"], "b")] {
        expect_composer(opened(&scene, arguments).type_text(mark), &format!("› {mark}"));
    }
}

#[test]
fn clearing_is_undone_with_the_images_and_the_mode() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.paste(&write_png(&scene, "a.png")).type_text("look");
    for undo in [Key::UP, Key::alt('z')] {
        expect_composer(terminal.press(Key::ctrl('c')), "› Ask Codex");
        expect_composer(terminal.press(undo), "[a.png]\n› look");
    }
    terminal.press(Key::ctrl('c')).type_text("$ls -l");
    for undo in [Key::UP, Key::function(7)] {
        expect_composer(terminal.press(Key::ctrl('c')), "› Ask Codex");
        expect_composer(terminal.press(undo), "$ ls -l");
    }
}

#[test]
fn quitting_takes_a_second_press_after_the_warning() {
    let scene = Scene::new();
    let mut terminal = opened(&scene, &[]);
    terminal.press(Key::function(3)).expect("Find");
    terminal.press(Key::ctrl('c')).press(Key::ctrl('c')).expect("Ctrl+C again to quit");
    terminal.type_text("x").press(Key::BACKSPACE).send_bytes("\x03\x03");
    assert_eq!(terminal.wait_exit(), 0);
}
