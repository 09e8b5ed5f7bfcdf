//! Editing, pasting, history, commands and the help.

use super::*;

#[test]
fn emacs_keys_edit_and_undo_and_redo_follow() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.type_text("one two three").press(Key::ctrl('w')).press(Key::ctrl('a')).press(Key::ctrl('y'));
    expect_composer(&terminal, "› threeone two");
    expect_composer(terminal.press(Key::alt('f')).press(Key::ctrl('k')), "› threeone");
    expect_composer(terminal.press(Key::alt('z')), "› threeone two");
    expect_composer(terminal.press(Key::alt('Z')), "› threeone");
}

#[test]
fn vim_keys_edit_and_its_escape_stops_no_turn() {
    let scene = Scene::builder().quire_config("vim = true").build();
    let (terminal, gate) = working(&scene);
    terminal.type_text("one two three").press(Key::ESC).expect("NORMAL");
    expect_composer(terminal.type_text("0dw."), "› three");
    expect_composer(terminal.type_text("u"), "› two three");
    expect_composer(terminal.press(Key::ctrl('r')), "› three");
    terminal.type_text("0/re").expect("· /re");
    expect_composer(terminal.press(Key::ENTER).type_text("D"), "› th");
    expect_composer(terminal.type_text("dd$ls"), "$ ls");
    gate.open();
    terminal.expect("Done");
}

#[test]
fn the_real_cursor_stands_after_wide_characters() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    let screen = expect_composer(terminal.type_text("你好🙂e\u{301}"), "› 你好🙂e\u{301}");
    assert_eq!(screen.cursor(), Some(Position { row: 22, column: 10 }));
    terminal.press(Key::LEFT).press(Key::LEFT).expect_that(|it| it.cursor() == Some(Position { row: 22, column: 7 }));
    terminal.press(Key::click(Position { row: 22, column: 5 })).submit("x");
    expect_said(&scene, &["你x好🙂e\u{301}"]);
}

#[test]
fn backspace_takes_one_thai_mark_but_a_whole_emoji() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.type_text("\u{e17}\u{e35}\u{e48}").press(Key::BACKSPACE);
    terminal.type_text("👨\u{200d}👩\u{200d}👧").press(Key::BACKSPACE).press(Key::ENTER);
    expect_said(&scene, &["\u{e17}\u{e35}"]);
}

#[test]
fn pastes_are_sent_and_not_their_labels_even_after_clearing() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    let (x, y) = ("x".repeat(2000), "y".repeat(2000));
    let chips = "› [Pasted 2,000 characters][Pasted 2,000 characters]";
    expect_composer(terminal.paste(&x).paste(&y), chips).snapshot("composer_chips");
    expect_composer(terminal.press(Key::ctrl('c')), "› Ask Codex");
    expect_composer(terminal.press(Key::UP), chips);
    terminal.press(Key::ENTER);
    expect_said(&scene, &[&(x + &y)]);
}

#[test]
fn a_chip_opens_into_its_text() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.paste(&(1..=20).map(|line| format!("line {line}\r")).collect::<String>()).expect("[Pasted 20 lines]");
    assert!(!terminal.press(Key::alt('e')).expect("line 20").contains("Pasted"));
}

#[test]
fn a_message_past_the_limit_is_refused_and_kept() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.paste(&"x".repeat(1_048_577)).press(Key::ENTER).expect("This message has 1048577 characters");
    expect_composer(&terminal, "› [Pasted 1,048,577 characters]");
}

#[test]
fn history_is_browsed_and_searched_and_never_covers_a_draft() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.submit("first apple").expect("Done");
    terminal.paste("second\rpear").press(Key::ENTER).expect_that(|screen| screen.count("Done") == 2);
    expect_composer(terminal.press(Key::UP), "› second\npear");
    expect_composer(terminal.press(Key::UP), "› first apple");
    expect_composer(terminal.press(Key::DOWN).press(Key::DOWN), "› Ask Codex");
    expect_composer(terminal.type_text("unsent").press(Key::UP).press(Key::END).type_text("!"), "› unsent!");
    terminal.press(Key::ctrl('r')).expect("History").snapshot("composer_history");
    terminal.press(Key::ctrl('r')).expect("2 of 2");
    expect_composer(terminal.type_text("APPL").press(Key::ENTER), "› first apple");
    expect_composer(terminal.press(Key::ctrl('r')).type_text("unsent").press(Key::ENTER), "› unsent!");
}

#[test]
fn a_path_is_a_prompt_and_a_malformed_command_is_kept() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.submit("/var/log/app.log is huge").expect("Done");
    terminal.submit("/quit zzz").expect("/quit takes nothing after it");
    expect_composer(&terminal, "› /quit zzz");
    terminal.press(Key::ctrl('u')).submit("/zzqq x").expect("There is no command /zzqq");
    terminal.press(Key::HOME).submit(" ");
    expect_said(&scene, &["/var/log/app.log is huge", " /zzqq x"]);
}

#[test]
fn the_palette_filters_completes_and_runs() {
    let scene = Scene::new();
    let terminal = opened(&scene, &[]);
    terminal.type_text("/outli");
    expect_composer(&terminal, "› /outli").snapshot("composer_palette");
    expect_composer(terminal.press(Key::TAB), "› /outline");
    terminal.press(Key::ENTER).expect("Your prompts");
}

#[test]
fn the_help_begins_with_the_keys_of_the_present_context() {
    let scene = Scene::new();
    let (terminal, gate) = working(&scene);
    terminal.type_text("?").expect("While Codex works").mask(r"↓ (\d+) more").snapshot("help_while_working");
    terminal.press(Key::ESC).expect_gone("While Codex works");
    gate.open();
    terminal.expect("Done");
    expect_composer(terminal.type_text("$ls ?"), "$ ls ?");
    terminal.press(Key::function(1)).expect("Complete a path");
    terminal.press(Key::function(1)).press(Key::function(3)).expect("Find");
    terminal.press(Key::function(1)).expect_regex(r"Here.*\n.*Enter +older");
}
