use std::time::Duration;

use proptest::prelude::*;
use ratatui::backend::{Backend, CrosstermBackend};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use unicode_segmentation::UnicodeSegmentation;

use super::document::PIECE_BYTES;
use super::testing::*;
use super::*;

#[test]
fn cleaning_leaves_only_the_text() {
    assert_eq!(clean("A\x1b[?1049h\x1b]0;t\x07\x1b[31mB\x1b]8;;u\x1b\\\x1b(BC"), "ABC");
    assert_eq!(clean("a\tb\r\nc\0\u{9b}\u{202e}d"), "a b cd");
    assert_eq!(clean("a\x1b]never ends"), "anever ends");
    assert_eq!(Row::of("a\x1b[2Jb", Ink::Text).text(), "ab");
}

#[test]
fn hidden_characters_are_spelled_out() {
    assert_eq!(spell_out("rm\x1b[8m\u{202e}x\u{200b}\r\né"), "rm<ESC>[8m<U+202E>x<U+200B><CR>\né");
    let rows = coloured_rows(&Plain::code("echo 'a\u{200b}b'\r\nls", "sh").spelled_out(), 40);
    assert_eq!(texts(&rows), ["echo 'a<U+200B>b'<CR>", "ls"]);
    assert_eq!(span(&rows, "<U+200B>").style.ink, Ink::Warning);
    assert_eq!(span(&rows, "'a").style.ink, Ink::String);
}

#[test]
fn numbers_read_well() {
    assert_eq!([count(1, "file"), count(2, "file"), count(0, "match")], ["1 file", "2 files", "0 matches"]);
    let times = [400, 14_900, 125_000, 12_000_000].map(|millis| duration(Duration::from_millis(millis)));
    assert_eq!(times, ["0.4s", "14s", "2m 05s", "3h 20m"]);
    let numbers = [950, 1_000, 1_540, 9_960, 18_200, 999_700, 1_200_000].map(compact_number);
    assert_eq!(numbers, ["950", "1k", "1.5k", "10k", "18k", "1M", "1.2M"]);
}

#[test]
fn the_left_side_gives_way_to_the_right() {
    let row = |width| Row::of("cargo test", Ink::Text).with_right(Row::of("2.4s", Ink::Muted), width).text();
    assert_eq!([row(18), row(12), row(4), row(3), row(0)], ["cargo test    2.4s", "cargo … 2.4s", "2.4s", "2.…", ""]);
    assert_eq!(Row::of("名前です", Ink::Text).truncated(4).text(), "名…");
}

#[test]
fn prose_wraps_between_words_and_wide_characters() {
    let wrapped = |text, width| texts(&Row::of(text, Ink::Text).wrapped(width));
    assert_eq!(wrapped("one two  three four", 7), ["one two", "three", "four"]);
    assert_eq!(wrapped("a abcdefghij b", 4), ["a", "abcd", "efgh", "ij b"]);
    assert_eq!(wrapped("a 名前です", 6), ["a 名前", "です"]);
    assert_eq!(wrapped("名a", 1), ["…", "a"]);
}

#[test]
fn a_wrapped_address_stays_one_link() {
    let rows = rows(&Plain::new("see (https://example.com/a_(b)/long).", Ink::Text), 14);
    let linked: Vec<_> = rows.iter().flat_map(|row| &row.spans).filter(|span| span.link.is_some()).collect();
    assert!(linked.len() > 1);
    assert!(linked.iter().all(|span| span.link.as_deref() == Some("https://example.com/a_(b)/long")));
}

#[test]
fn a_wrapped_command_cannot_be_mistaken_for_two() {
    let command = Plain::code("rm -rf build/cache /tmp/x\nls", "sh");
    assert_eq!(shown(&command, 20), ["rm -rf build/cache", "↪ /tmp/x", "ls"]);
}

#[test]
fn an_endless_line_takes_many_pieces_and_is_copied_whole() {
    let line = "名前e\u{301}".repeat(PIECE_BYTES);
    let plain = Plain::new(&line, Ink::Text);
    assert!(plain.pieces() >= line.len() / PIECE_BYTES);
    assert!(shown(&plain, 80).iter().all(|row| !row.starts_with('\u{301}')));
    assert_eq!(copy_all(&plain), line);
}

#[test]
fn an_emoji_selector_shifts_nothing_on_either_kind_of_terminal() {
    const WARNING: &str = "⚠\u{fe0f}";
    let area = Rect::new(0, 0, 12, 1);
    let screen_after = |frames: &[&str], drawn_as: &str| {
        let (mut bytes, mut before) = (Vec::new(), Buffer::empty(area));
        for text in frames {
            let mut buffer = Buffer::empty(area);
            buffer.set_string(0, 0, Row::of(text, Ink::Text).text(), ratatui::style::Style::new());
            pin_emoji(&mut buffer);
            CrosstermBackend::new(&mut bytes).draw(before.diff(&buffer).into_iter()).unwrap();
            before = buffer;
        }
        let mut terminal = vt100::Parser::default();
        terminal.process(String::from_utf8(bytes).unwrap().replace(WARNING, drawn_as).as_bytes());
        terminal.screen().contents().trim_end().to_owned()
    };
    let (letters, emoji) = ("abcdefgh", &*format!("{WARNING} x y"));
    assert_eq!(width(emoji), 6);
    for (drawn_as, expected) in [("!", "!  x y"), ("名", "名 x y")] {
        assert_eq!([screen_after(&[letters, emoji], drawn_as), screen_after(&[emoji], drawn_as)], [expected; 2]);
        assert_eq!(screen_after(&[letters, emoji, letters], drawn_as), letters);
    }
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn width_agrees_with_ratatui(text in text_of(&[AWKWARD], 12)) {
        let text = clean(&text);
        let (end, _) = Buffer::empty(Rect::new(0, 0, 400, 1)).set_stringn(0, 0, &text, 400, ratatui::style::Style::new());
        prop_assert_eq!(width(&text), usize::from(end));
    }

    #[test]
    fn wrapping_loses_only_spaces(text in text_of(&[AWKWARD], 30), width in 4..30usize) {
        let row = Row::of(text, Ink::Text);
        let graphemes = |row: &Row| row.text().graphemes(true).filter(|&part| part != " ").map(String::from).collect::<Vec<_>>();
        prop_assert_eq!(row.clone().wrapped(width).iter().flat_map(graphemes).collect::<Vec<_>>(), graphemes(&row));
    }

    #[test]
    fn any_plain_text_is_sound(text in text_of(&[AWKWARD], 30), width in 0..30usize) {
        for plain in [Plain::new(&text, Ink::Text), Plain::code(&text, "sh"), Plain::code(&text, "sh").spelled_out()] {
            assert_sound(&plain, width);
            prop_assert_eq!(&copy_all(&plain), &text);
        }
    }

    #[test]
    fn restyling_never_changes_the_layout(text in text_of(&[AWKWARD], 20), step in 1..5usize, width in 0..20usize) {
        for row in rows(&Plain::new(&text, Ink::Text), 400) {
            let mut restyled = row.clone();
            let ranges = (0..text.len()).step_by(2 * step).map(|start| (start..start + step, ()));
            restyled.restyle(ranges, |style, ()| style.bold = true);
            prop_assert_eq!(texts(&restyled.wrapped(width)), texts(&row.wrapped(width)));
        }
    }
}
