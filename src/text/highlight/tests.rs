use super::*;
use crate::text::testing::*;
use crate::text::{Document, Markdown, Plain};

fn asked_lines(colours: &mut Colours) -> String {
    let lines = colours.take_jobs().into_iter().filter_map(|job| match job.0 {
        Job::Parse { lines, .. } => Some(lines),
        Job::Forget(_) => None,
    });
    lines.collect()
}

#[test]
fn scopes_become_roles_down_to_the_last_line() {
    let rows = coloured_rows(&Markdown::new("```rust\n/* a\nnote */\nfn total() { \"x\"; 42 }".into()), 80);
    let inks = ["note", "fn", "total", "\"x\"", "42"].map(|text| span(&rows, text).style.ink);
    assert_eq!(inks, [Ink::Comment, Ink::Keyword, Ink::Function, Ink::String, Ink::Constant]);
}

#[test]
fn a_comment_stays_open_while_the_grammars_are_unloaded() {
    let (mut markdown, mut colours, mut highlighter) = (Markdown::default(), Colours::default(), Highlighter::new());
    for lines in ["```rust\n/* open\n", "still */ fn\n"] {
        markdown.push(lines);
        rows_with(&markdown, 80, &mut colours);
        colours.settle(&mut highlighter);
        highlighter.unload_grammars();
    }
    let rows = rows_with(&markdown, 80, &mut colours);
    assert_eq!(["still", "fn"].map(|text| span(&rows, text).style.ink), [Ink::Comment, Ink::Keyword]);
}

#[test]
fn each_complete_line_is_asked_for_once() {
    let (mut markdown, mut colours) = (Markdown::default(), Colours::default());
    let mut asked = |markdown: &Markdown| {
        rows_with(markdown, 80, &mut colours);
        asked_lines(&mut colours)
    };
    markdown.push("```rust\nlet a;\nlet");
    assert_eq!([asked(&markdown), asked(&markdown)], ["let a;\n", ""]);
    markdown.push(" b;\nlet c;");
    assert_eq!(asked(&markdown), "let b;\n");
    markdown.finish("```rust\nlet a;\nlet b;\nlet c;");
    assert_eq!(asked(&markdown), "let c;\n");
    markdown.finish("```rust\nother");
    assert_eq!(asked(&markdown), "other\n");
}

#[test]
fn nothing_below_the_view_is_asked_for() {
    let mut colours = Colours::default();
    Plain::code("a\nb\nc\n", "sh").rows(1, 80, &mut colours);
    assert_eq!(asked_lines(&mut colours), "a\nb\n");
}

#[test]
fn the_newest_block_goes_first_and_a_long_one_comes_in_slices() {
    let (mut colours, mut highlighter) = (Colours::default(), Highlighter::new());
    let (giant, small) = (Plain::code(&"1234567\n".repeat(600), "json"), Plain::code("true", "json"));
    giant.rows(599, 80, &mut colours);
    small.rows(0, 80, &mut colours);
    colours.take_jobs().into_iter().for_each(|job| highlighter.add(job));
    let slices: Vec<_> = std::iter::from_fn(|| highlighter.work()).map(|result| result.lines.len()).collect();
    assert_eq!(slices, [1, 256, 256, 88]);
}

#[test]
fn an_evicted_block_gets_its_colours_again() {
    let (mut colours, mut highlighter) = (Colours::default(), Highlighter::new());
    let mut ink_at_first_sight = |number: usize| {
        let rows = Plain::code(&number.to_string(), "json").rows(0, 80, &mut colours);
        colours.settle(&mut highlighter);
        rows[0].spans[0].style.ink
    };
    assert!((0..1000).all(|number| ink_at_first_sight(number) == Ink::Text));
    assert_eq!([999, 0, 0].map(ink_at_first_sight), [Ink::Constant, Ink::Text, Ink::Constant]);
}

#[test]
fn long_lines_and_unknown_languages_stay_plain() {
    let long = coloured_rows(&Plain::code(&format!("\"{}\"\n7", "x".repeat(MAX_LINE_BYTES)), "json"), 80);
    assert_eq!([span(&long, "x").style.ink, span(&long, "7").style.ink], [Ink::Text, Ink::Constant]);
    assert_eq!(coloured_rows(&Plain::code("7", "no such language"), 80)[0].spans[0].style.ink, Ink::Text);
}
