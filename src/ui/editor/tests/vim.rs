use super::*;

/// Starts in normal mode.
#[track_caller]
fn check(before: &str, keys: &str, after: &str) {
    let mut editor = editor(before);
    let cursor = editor.field.cursor();
    editor.set_vim(true);
    press(&mut editor, "<esc>");
    editor.field.move_to(cursor);
    press(&mut editor, keys);
    assert_eq!(state(&editor), after, "{before:?} {keys}");
}

#[test]
fn escape_is_the_editors_only_while_it_ends_something() {
    let mut editor = Editor::new();
    assert_eq!((editor.mode_label(), editor.wants_escape()), (None, false));
    editor.set_vim(true);
    assert_eq!((editor.mode_label(), editor.wants_escape()), (Some("INSERT"), true));
    assert!(press(&mut editor, "ab<esc>"));
    assert_eq!((editor.mode_label(), editor.wants_escape()), (Some("NORMAL"), false));
    press(&mut editor, "d");
    assert!(editor.wants_escape() && press(&mut editor, "<esc>"));
    for keys in ["<esc>", "<enter>", "<C-c>", "k", "j"] {
        assert!(!press(&mut editor, keys), "{keys}");
    }
    assert_eq!(state(&editor), "a|b");
    editor.reset();
    assert_eq!(editor.mode_label(), Some("INSERT"));
}

#[test]
fn motions() {
    check("a|bc\nd", "9l", "ab|c\nd");
    check("a\nb|c", "9h", "a\n|bc");
    check("abc|d\nx\nefgh", "jj", "abcd\nx\nefg|h");
    check("|a.b c", "2w", "a.|b c");
    check("|a.b c", "W", "a.b |c");
    check("|a\n\nb", "w", "a\n|\nb");
    check("a\n\n|b", "b", "a\n|\nb");
    check("one tw|o", "2b", "|one two");
    check("|one two", "ee", "one tw|o");
    check("one t|wo", "ge", "on|e two");
    check("  a|b", "0", "|  ab");
    check("  a|b", "^", "  |ab");
    check("|ab\nc", "$", "a|b\nc");
    check("|a\nb\n c", "G", "a\nb\n |c");
    check("a\nb\n|c", "2gg", "a\n|b\nc");
    check("|a\nb\n\nc", "}", "a\nb\n|\nc");
    check("|f(a(b))", "%", "f(a(b)|)");
    check("f(a(b)|)", "%", "f|(a(b))");
    check("|a,b,c,d", "f,;;,", "a,b|,c,d");
    check("|ab,cd,e", "t,;", "ab,c|d,e");
    check("a,b,c|d", "2T,", "a,|b,cd");
    check("|ab\nc", "fc", "|ab\nc");
}

#[test]
fn operators() {
    check("|a b c d e", "2d2w", "|e");
    check("a |b\nc", "dw", "a| \nc");
    check("|one two", "cwx<esc>", "|x two");
    check("|a b c", "c2wx<esc>", "|x c");
    check("|one two", "de", "| two");
    check("one |two", "db", "|two");
    check("|a,b", "df,", "|b");
    check("|ab,c", "dt,", "|,c");
    check("|ab", "cfzl", "a|b");
    check("a\n|b\n c", "dd", "a\n |c");
    check("a\n|b", "dd", "|a");
    check("|a\nb\nc", "dj", "|c");
    check("a\n|b", "dj", "a\n|b");
    check("a\nb\n|c", "dk", "|a");
    check("a\n|b\nc", "dG", "|a");
    check("|a\nb\n\nc", "d}", "|\nc");
    check("a|bc\nd", "D", "|a\nd");
    check("a|bc", "Cx<esc>", "a|x");
    check("a|b\nc", "Sx<esc>", "|x\nc");
    check("|abc", "2sx<esc>", "|xc");
    check(&format!("|{FAMILY}b"), "x", "|b");
    check("a\n|\nb", "x", "a\n|\nb");
}

#[test]
fn text_objects() {
    check("a t|wo b", "diw", "a | b");
    check("a t|wo b", "daw", "a |b");
    check("a t|wo", "daw", "|a");
    check("a b.|c d", "ciWx", "a x| d");
    check("|say \"a \\\" b\" now", "ci\"x", "say \"x|\" now");
    check("a 'b|' 'c'", "da'", "a |'c'");
    check("f(a, (b), |c)", "dib", "f(|)");
    check("f(a, (|b))", "d2a(", "|f");
    check("{\n  |a\n}", "diB", "{\n|}");
    check("a\n|b\n\nc", "dap", "|c");
    check("a\n\n|b\nc", "cipx", "a\n\nx|");
}

#[test]
fn inserting() {
    check("a|b", "ix", "ax|b");
    check("a|b", "ax", "abx|");
    check(" a|b", "Ix", " x|ab");
    check("|ab", "Ax<esc>", "ab|x");
    check("|a\nb", "ox", "a\nx|\nb");
    check("a\n|b", "Ox", "a\nx|\nb");
    check("|a", "3ix<esc>", "xx|xa");
    check("|a", "2ox<esc>", "a\nx\n|x");
    check("|", "/model", "/model|");
}

#[test]
fn small_edits() {
    check("|ab", "xp", "b|a");
    check("|one two", "yw2P", "one one| one two");
    check("|a\nb", "yyjp", "a\nb\n|a");
    check("a\n|b", "ddP", "|b\na");
    check("|abc", "2rx", "x|xc");
    check("|ab", "3rx", "|ab");
    check("|aBc", "2~", "Ab|c");
    check("|a\n  b\nc", "3J", "a b| c");
}

#[test]
fn undoing_and_repeating() {
    check("|one two", "cwab<bs>c<esc>u", "|one two");
    check("|a", "ob<esc>u", "|a");
    check("|abc", "xx2u<C-r>", "|bc");
    check("|a b c d e", "dw.2.", "|e");
    check("|one two", "cwab<bs>c<esc>w.", "ac a|c");
    check("|a\nb", "A;<esc>j.", "a;\nb|;");
    check("|a", "Ob<esc>.", "|b\nb\na");
    check("|abc", "xyl.", "|c");
}

#[test]
fn a_search_moves_to_its_match_and_goes_round() {
    check("|a foo b foo", "/fox<bs>o<enter>", "a |foo b foo");
    check("|a foo b foo", "/foo<enter>nn", "a |foo b foo");
    check("|a foo b foo", "?foo<enter>", "a foo b |foo");
    check("|a foo b foo", "/foo<enter>N", "a foo b |foo");
    check("|a foo", "/dd<esc>/zz<enter>", "|a foo");
}
