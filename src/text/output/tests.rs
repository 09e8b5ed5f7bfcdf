use proptest::prelude::*;

use super::*;
use crate::text::testing::*;
use crate::text::{Paper, Style, TerminalColour};

#[test]
fn only_colours_get_through() {
    let rows = rows(&Output::new("A\x1b[?1049h\x1b[?1003h\x1b]0;t\x07\x1b[31mB"), 80);
    assert_eq!(texts(&rows), ["AB"]);
    assert_eq!(span(&rows, "A").style, Style::default());
    assert_eq!(span(&rows, "B").style.ink, Ink::Terminal(TerminalColour::Indexed(1)));
}

#[test]
fn extended_colours_last_across_lines() {
    let rows = rows(&Output::new("\x1b[1;38;5;200;48:2::1:2:3ma\nb\n\x1b[mc"), 80);
    let style = Ink::Terminal(TerminalColour::Indexed(200)).bold().on(Paper::Terminal(TerminalColour::Rgb(1, 2, 3)));
    assert_eq!(["a", "b", "c"].map(|text| span(&rows, text).style), [style, style, Style::default()]);
}

#[test]
fn a_progress_bar_stays_one_line() {
    assert_eq!(Output::new("10%\r50%\r100%\r\ndone\n").text(), "100%\ndone");
    assert_eq!(Output::new("building...\r\x1b[Kok\nabc\x08\x08X\nlong\x1b[2K\x1b[Gs").text(), "ok\naXc\ns");
}

#[test]
fn tabs_align_and_are_copied_as_tabs() {
    let output = Output::new("a\tb\n");
    assert_eq!((shown(&output, 80), output.text()), (vec!["a       b".into()], "a\tb".into()));
}

#[test]
fn a_broken_sequence_ends_with_its_line() {
    assert_eq!(Output::new("a\x1b]0;title\nb\n").text(), "a\nb");
    assert!(Output::new("\x1b[0m").is_empty());
}

#[test]
fn a_flood_keeps_both_ends_and_counts_the_rest() {
    let mut output = Output::default();
    for line in 0..100_000 {
        output.push(&format!("line {line} of a long and noisy build\n"));
    }
    let text = output.text();
    assert!(text.starts_with("line 0 of") && text.ends_with("line 99999 of a long and noisy build"));
    assert!(text.contains(&format!("\n… {} lines left out\n", 100_001 - output.pieces())));
    assert!(text.len() < 512 * 1024);
    assert_eq!(output.lines(), 100_000);
}

#[test]
fn an_endless_line_is_cut_with_a_mark() {
    let output = Output::new(&"x".repeat(10_000));
    assert_eq!(output.text(), "x".repeat(4096) + " … 5904 more characters");
}

const SEQUENCES: &[&str] =
    &["\x1b[", "\x1b[K", "\x1b[1K", "\x1b[9G", "\x1b[3D", "\x1b[C", "\x1bP", "38;5;", "4", "m", "\n"];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_chunking_gives_the_same_sound_rows(
        text in text_of(&[AWKWARD, SEQUENCES], 40),
        sizes in prop::collection::vec(1..9usize, 1..5),
        width in 0..30usize,
    ) {
        let mut output = Output::default();
        for chunk in chunks(&text, &sizes) {
            output.push(chunk);
            output.pieces();
        }
        assert_sound(&output, width);
        prop_assert_eq!(rows(&output, width), rows(&Output::new(&text), width));
    }
}
