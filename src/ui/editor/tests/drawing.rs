use ratatui::style::{Color, Style};

use super::*;

#[track_caller]
fn check(state: &str, width: u16, rows: &[&str]) {
    assert_eq!(screen(&mut editor(state), width, 10), rows);
}

#[test]
fn rows_break_between_words() {
    check("|", 8, &["|Ask"]);
    check("one two three|", 8, &["one two", "three|"]);
    check("one two |", 8, &["one two", "|"]);
    check("one two| x", 8, &["one two|", "x"]);
    check("a bcdefghijk|", 8, &["a", "bcdefgh", "ijk|"]);
    check("a\n\nb\n|", 8, &["a", "", "b", "|"]);
    check("a 名前名前|", 8, &["a 名前", "名前|"]);
}

#[test]
fn the_cursor_follows_whole_graphemes() {
    for text in ["名前", FAMILY, "🇳🇴", "⚠\u{fe0f}", "e\u{301}", "ｶﾞ"] {
        check(&format!("{text}|x"), 8, &[&format!("{text}|x")]);
    }
}

#[test]
fn control_characters_are_kept_but_not_drawn() {
    let text = "\ta\u{1b}[1m\u{202e}\u{9b}\u{200b}b";
    let mut editor = editor(&format!("{text}|"));
    assert_eq!(screen(&mut editor, 20, 1), ["    a�[1m���b|"]);
    assert_eq!(editor.text(), text);
}

#[test]
fn the_view_scrolls_only_to_keep_the_cursor_in_sight() {
    let mut editor = editor("a\nb\nc\nd|");
    assert_eq!(screen(&mut editor, 8, 2), ["c", "d|"]);
    press(&mut editor, "<up>");
    assert_eq!(screen(&mut editor, 8, 2), ["c|", "d"]);
    press(&mut editor, "<up>");
    assert_eq!(screen(&mut editor, 8, 2), ["b|", "c"]);
    assert_eq!(screen(&mut editor, 8, 9), ["a", "b|", "c", "d"]);
}

#[test]
fn up_and_down_go_by_wrapped_rows() {
    let mut editor = editor("one threes|");
    screen(&mut editor, 8, 5);
    assert!(press(&mut editor, "<up>"));
    assert_eq!(screen(&mut editor, 8, 5), ["one|", "threes"]);
    assert!(!press(&mut editor, "<up>"));
    assert!(press(&mut editor, "<down>"));
    assert_eq!(state(&editor), "one threes|");
}

#[test]
fn a_click_places_the_cursor() {
    let mut editor = editor("名前x\nab|");
    let mut buffer = Buffer::empty(Rect::new(0, 0, 20, 10));
    assert_eq!(editor.draw(Rect::new(2, 3, 10, 3), &mut buffer, &Look::default()), Some((4, 4).into()));
    for (column, row, after) in
        [(5, 3, "名|前x\nab"), (0, 0, "名|前x\nab"), (11, 3, "名前x|\nab"), (3, 5, "名前x\na|b")]
    {
        editor.click(column, row);
        assert_eq!(state(&editor), after);
    }
}

#[test]
fn chips_and_the_selection_have_their_styles() {
    let mut editor = editor("ab|");
    editor.paste(&"x".repeat(2_000));
    press(&mut editor, "<home><S-right>");
    let colour = |colour| Style::new().fg(colour);
    let (text, chip, selection) = (colour(Color::Red), colour(Color::Green), colour(Color::Blue));
    let mut buffer = Buffer::empty(Rect::new(0, 0, 40, 1));
    editor.draw(buffer.area, &mut buffer, &Look { text, chip, selection, ..Look::default() });
    assert_eq!([0, 1, 2].map(|x| buffer[(x, 0)].fg), [Color::Blue, Color::Red, Color::Green]);
}
