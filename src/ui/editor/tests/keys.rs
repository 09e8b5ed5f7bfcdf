use super::*;

#[track_caller]
fn check(before: &str, keys: &str, after: &str) {
    let mut editor = editor(before);
    press(&mut editor, keys);
    assert_eq!(state(&editor), after);
}

#[test]
fn typing() {
    check("a|d", "b<S-C>", "abC|d");
    check("|", "<C-A-@><C-A-{><C-A-|><C-A-€>", "@{|€|");
    check("|", "<C-A-x><A-x><C-x>", "|");
}

#[test]
fn moving() {
    check("a\nb|c", "<left><C-b>", "a|\nbc");
    check("|e\u{301}🇳🇴x", "<right><C-f>", "e\u{301}🇳🇴|x");
    check("a\nb|c\nd", "<C-a>", "a\n|bc\nd");
    check("a\nb|c\nd", "<end>", "a\nbc|\nd");
    check("a\nb|c\nd", "<C-home>", "|a\nbc\nd");
    check("one two.three |", "<A-b><C-left>", "one |two.three ");
    check("|one two.three", "<A-f><A-right>", "one two|.three");
    check("abc|d\nx\nefgh", "<down><C-n>", "abcd\nx\nefg|h");
    check("名前\nab|cd", "<up>", "名|前\nabcd");
}

#[test]
fn selecting() {
    check("ab|cd", "<S-right><S-right>x", "abx|");
    check("one two|", "<C-S-left><bs>", "one |");
    check("a\nb|c", "<S-up><S-up><del>", "|c");
    check("a|bcd", "<S-right><S-right><left>", "a|bcd");
    check("abc|d", "<S-home><right>", "abc|d");
    check("a|bc", "<S-end>x<A-z>", "abc|");
}

#[test]
fn erasing() {
    check("|", "\u{e17}\u{e35}\u{e48}<bs>", "\u{e17}\u{e35}|");
    check("कि|", "<bs>", "क|");
    check(&format!("a{FAMILY}|"), "<bs>", "a|");
    check("🇳🇴🇸🇪|", "<C-h>", "🇳🇴|");
    check("ae\u{301}|", "<bs>", "a|");
    check(&format!("|{FAMILY}\nb"), "<del><C-d>", "|b");
}

#[test]
fn cutting_and_putting_back() {
    check("see src/a.rs |", "<C-w>", "see |");
    check("see src/a.rs|", "<A-bs>", "see src/a.|");
    check("a| one two", "<A-d>", "a| two");
    check("a\nbc|d", "<C-u>", "a\n|d");
    check("a\n|d", "<C-u>", "a|d");
    check("a|b\nc", "<C-k><C-k><end><C-y>", "acb\n|");
    check("one two three|", "<C-w><C-w><C-y><C-y>", "one two threetwo three|");
}

#[test]
fn undoing() {
    for undo in ["<C-7>", "<C-_>", "<C-S-->", "<A-z>", "<f7>"] {
        check("a|", &format!(" few words{undo}"), "a|");
    }
    check("|", "abc<bs><bs><A-z>", "abc|");
    check("|", "ab<left>c<A-z>", "a|b");
    check("|", "ab<C-w><A-z><A-z><A-S-z>", "ab|");
    check("|", "ab<A-z>c<A-Z>", "c|");
    check("x|", &("a<left>".repeat(300) + &"<A-z>".repeat(300)), "x|");
}

#[test]
fn keys_left_to_the_caller() {
    for keys in ["<enter>", "<S-enter>", "<C-j>", "<tab>", "<esc>", "<C-c>", "<C-r>", "<up>", "<down>"] {
        assert!(!press(&mut editor("a|b"), keys), "{keys}");
    }
    for keys in ["<left>", "<bs>", "<C-d>"] {
        assert!(!press(&mut editor("|"), keys), "{keys}");
        assert!(press(&mut editor("|a"), keys), "{keys}");
    }
}

#[test]
fn a_completion_replaces_the_word_before_the_cursor() {
    let mut editor = editor("/a b\nsee @sr| now");
    assert_eq!((editor.first_line(), editor.line_count(), editor.word_before_cursor()), ("/a b", 2, "@sr"));
    editor.replace_word_before_cursor("src/a.rs");
    assert_eq!(state(&editor), "/a b\nsee src/a.rs| now");
    editor.undo();
    assert_eq!(state(&editor), "/a b\nsee @sr| now");
}

#[test]
fn the_revision_follows_edits_only() {
    let mut editor = editor("a|");
    let mut changes = |act: fn(&mut Editor)| {
        let before = editor.revision();
        act(&mut editor);
        editor.revision() != before
    };
    assert!(!changes(|editor| assert!(press(editor, "<left>"))));
    assert!(changes(Editor::newline) && changes(Editor::undo) && changes(Editor::redo) && changes(Editor::reset));
    assert!(!changes(Editor::undo));
}

#[test]
fn edits_land_past_the_reach_of_a_16_bit_jump() {
    for filler in ["a", "\n"] {
        let mut editor = Editor::new();
        let text = filler.repeat(usize::from(u16::MAX) + 2) + "bc";
        editor.field.replace(0..0, &text, crate::ui::editor::Run::Alone);
        press(&mut editor, "<left>x");
        assert!(editor.text() == text.replace("bc", "bxc"));
    }
}
