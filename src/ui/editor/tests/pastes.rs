use super::*;
use crate::ui::editor::MAX_VISIBLE_BYTES;

fn pasted(text: &str) -> Editor {
    let mut editor = Editor::new();
    editor.paste(text);
    editor
}

#[test]
fn line_ends_become_line_feeds() {
    assert_eq!(state(&pasted("a\r\nb\rc\n\r\r\nd\r")), "a\nb\nc\n\n\nd\n|");
}

#[test]
fn a_large_paste_is_one_chip() {
    let text = "line\n".repeat(18_000);
    let mut editor = pasted(&text);
    assert_eq!(screen(&mut editor, 40, 5), ["[Pasted 18,000 lines]|"]);
    press(&mut editor, "<left>a<right>b");
    assert_eq!(editor.text(), format!("a{text}b"));
    press(&mut editor, "<bs><left><right><bs>");
    assert_eq!(editor.text(), "a");
    editor.undo();
    assert_eq!(editor.text(), format!("a{text}"));
}

#[test]
fn pastes_of_equal_length_survive_clearing() {
    let (first, second) = ("x".repeat(2_000), "y".repeat(2_000));
    let mut editor = pasted(&first);
    editor.paste(&second);
    assert_eq!(screen(&mut editor, 30, 5), ["[Pasted 2,000 characters]", "[Pasted 2,000 characters]|"]);
    editor.clear();
    assert!(editor.is_empty());
    editor.undo();
    assert_eq!(editor.text(), first + &second);
}

#[test]
fn text_that_looks_like_a_chip_stays_text() {
    let text = "x".repeat(2_000);
    let mut editor = pasted(&text);
    let stand_in = editor.first_line().to_owned();
    press(&mut editor, "[Pasted 2,000 characters]");
    assert!(!editor.chip_at_cursor());
    editor.paste(&stand_in);
    press(&mut editor, &stand_in);
    assert_eq!(editor.text(), format!("{text}[Pasted 2,000 characters]{stand_in}{stand_in}"));
}

#[test]
fn a_cut_chip_outlives_a_reset() {
    let mut editor = pasted(&"x".repeat(2_000));
    editor.paste(&"y".repeat(2_000));
    press(&mut editor, "<C-w>");
    editor.reset();
    editor.paste(&"z".repeat(2_000));
    press(&mut editor, "<C-y>");
    assert_eq!(editor.text(), "z".repeat(2_000) + &"y".repeat(2_000));
}

#[test]
fn a_chip_opens_within_the_limit() {
    let mut editor = pasted(&"line\n".repeat(20));
    assert!(editor.chip_at_cursor() && editor.open_chip());
    assert_eq!(editor.line_count(), 21);
    assert!(!editor.open_chip());
    editor.undo();
    assert_eq!(editor.line_count(), 1);

    let mut editor = pasted(&"x".repeat(MAX_VISIBLE_BYTES + 1));
    assert!(!editor.open_chip() && editor.chip_at_cursor());
}

#[test]
fn very_large_text_is_set_as_a_chip() {
    let mut editor = editor("draft|");
    let text = "word ".repeat(200_000);
    editor.set_text(&text);
    assert_eq!(screen(&mut editor, 40, 5), ["[Pasted 1,000,000 characters]|"]);
    assert_eq!((editor.text(), editor.word_before_cursor()), (text, ""));
    editor.undo();
    assert_eq!(state(&editor), "draft|");
}

#[test]
fn a_secret_is_bullets_and_is_gone_after_a_reset() {
    let mut editor = Editor::masked();
    editor.paste("k 名\n");
    assert_eq!((screen(&mut editor, 20, 5), editor.text()), (vec!["••••|".to_owned()], "k 名\n".to_owned()));
    press(&mut editor, "<C-w>");
    editor.reset();
    press(&mut editor, "<C-y><A-z>");
    assert!(editor.is_empty());
}
