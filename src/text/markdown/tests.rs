use proptest::prelude::*;

use super::*;
use crate::text::Ink;
use crate::text::document::PIECE_BYTES;
use crate::text::testing::*;

fn markdown(source: &str) -> Markdown {
    Markdown::new(source.into())
}

/// Unfinished, and looked at after each chunk.
fn streamed(source: &str, sizes: &[usize]) -> Markdown {
    let mut markdown = Markdown::default();
    for chunk in chunks(source, sizes) {
        markdown.push(chunk);
        markdown.pieces();
    }
    markdown
}

#[test]
fn blocks_are_calm() {
    let source = "# Plan\n\nSome **bold** words &amp; `code`,\nthen more.\n1. one\n1. two, which wraps at the edge\n   - [x] done\n\n\
        > quoted\n>\n> again\n\n---\n```sh\nls\n\n\tcd\n```\nend";
    let expected = [
        "Plan",
        "",
        "Some bold words & code,",
        "then more.",
        "1. one",
        "2. two, which wraps at",
        "   the edge",
        "   • [✓] done",
        "",
        "▎ quoted",
        "▎",
        "▎ again",
        "",
        "────────────────────────",
        "",
        "  ls",
        "",
        "      cd",
        "",
        "end",
    ];
    assert_eq!(shown(&markdown(source), 24), expected);
}

#[test]
fn emphasis_nests() {
    let rows = rows(&markdown("**a *b* ~~c~~** `d`"), 80);
    let [b, c, d] = ["b", "c", "d"].map(|text| span(&rows, text).style);
    assert!(b.bold && b.italic && c.bold && c.strike && !c.italic);
    assert_eq!(d, Ink::InlineCode.into());
}

#[test]
fn addresses_and_paths_are_links() {
    let source =
        "[docs](https://a.b/x) http://c.d/e_f_g. `src/cart.rs:41:5` `self.items` [here](/w/a.rs#L7) [no](javascript:x)";
    let rows = rows(&markdown(source), 200);
    assert_eq!(texts(&rows), ["docs (https://a.b/x) http://c.d/e_f_g. src/cart.rs:41:5 self.items here no"]);
    let links = ["docs", "c.d", "cart", "self", "here", "no"].map(|text| span(&rows, text).link.as_deref());
    let expected =
        [Some("https://a.b/x"), Some("http://c.d/e_f_g"), Some("src/cart.rs:41"), None, Some("/w/a.rs:7"), None];
    assert_eq!(links, expected);
}

#[test]
fn bare_paths_are_links_but_hosts_and_fractions_are_not() {
    let rows = rows(&markdown("See src/a.rs, (b.py:12:3) and/or example.com/c.html at 10:30 or 1/2.5."), 200);
    let links: Vec<_> = rows[0].spans.iter().filter_map(|span| Some((&*span.text, span.link.as_deref()?))).collect();
    assert_eq!(links, [("src/a.rs", "src/a.rs"), ("b.py:12:3", "b.py:12")]);
}

#[test]
fn copied_code_has_no_layout_in_it() {
    let code = format!("cat <<E\n你好 {}\nE", "x".repeat(60));
    let fenced = markdown(&format!("```sh\n{code}\n```\n"));
    assert!(shown(&fenced, 40).len() > 3);
    assert_eq!(copy_all(&fenced), code);
    let nested = markdown("1. Run:\n\n   ```py\n   if a:\r\n       b\n\n   c\n   ```\n");
    assert_eq!(nested.code_blocks(), [CodeBlock { language: "py".into(), text: "if a:\r\n    b\n\nc".into() }]);
}

#[test]
fn copied_prose_keeps_its_marks_balanced() {
    let source = "- **bold** and `code`\n\n| a |\n|---|\n| b |\n\n```\nx\n```";
    let markdown = markdown(source);
    assert_eq!(markdown.copy(at(0, 4)..at(3, 1)), source);
    assert_eq!(markdown.copy(at(0, 4)..at(0, 8)), "bold");
    assert_eq!(markdown.copy(at(1, 2)..at(2, 3)), "| a |\n|---|\n| b |");
}

#[test]
fn a_phrase_is_found_across_emphasis() {
    let hits = markdown("a **big** cart").find(0, &Regex::new("big c|\\*").unwrap());
    assert_eq!(hits.iter().map(|hit| (hit.start, hit.end)).collect::<Vec<_>>(), [(4, 11)]);
}

#[test]
fn a_streamed_table_lines_up_by_display_width() {
    let source = "| k | v |\n|---|---|\n| 名前 | a |\n| id | 値 |";
    for width in [80, 16] {
        assert_eq!(shown(&streamed(source, &[1]), width), ["k     v", "────  ──", "名前  a", "id    値"]);
        assert_eq!(rows(&streamed(source, &[1]), width), rows(&markdown(source), width));
    }
}

#[test]
fn a_table_wraps_in_its_cells_and_then_becomes_records() {
    let table = markdown("| name | use | n |\n|-|-|-:|\n| cart | holds the items | 10 |\n| till | a<br>b | 2 |");
    let wrapped = [
        "name  use         n",
        "────  ─────────  ──",
        "cart  holds the  10",
        "      items",
        "",
        "till  a           2",
        "      b",
    ];
    assert_eq!(shown(&table, 19), wrapped);
    assert_eq!(shown(&table, 15)[..3], ["name · use · n", "", "name: cart"]);
}

#[test]
fn the_unfinished_line_shows_at_once_unless_it_is_only_marks() {
    assert_eq!(shown(&streamed("Steps:\n- fir", &[1]), 80), ["Steps:", "• fir"]);
    assert_eq!(rows(&streamed("Steps:\n-", &[1]), 80), rows(&markdown("Steps:"), 80));
    assert_eq!(shown(&streamed("```\na\n``", &[1]), 80), ["  a"]);
}

#[test]
fn the_final_text_wins_and_resolves_definitions() {
    let mut markdown = streamed("[a]\n\ndraft\n", &[1]);
    markdown.finish("[a]\n\n[a]: /b.rs\n");
    assert_eq!(span(&rows(&markdown, 80), "a").link.as_deref(), Some("/b.rs"));
    assert_eq!(markdown.pieces(), 1);
}

#[test]
fn history_is_not_parsed_until_it_is_seen() {
    assert_eq!(markdown("a").parsed.borrow().parsed_bytes, 0);
}

#[test]
fn finishing_a_giant_message_parses_only_its_end() {
    let source = "A paragraph.\n\n".repeat(20_000) + "---";
    let mut markdown = streamed(&source, &[100_000]);
    markdown.finish(&source);
    assert_eq!(markdown.pieces(), 20_001);
    assert!(markdown.parsed().parsed_bytes < source.len() + PIECE_BYTES);
}

#[test]
fn a_giant_message_is_parsed_only_where_it_is_seen() {
    for (head, line) in [("", "A *short* paragraph.\n\n"), ("```\n", "let a = 1;\n"), ("", "one endless line ")] {
        let markdown = markdown(&(head.to_owned() + &line.repeat(10_000_000 / line.len())));
        let pieces = markdown.pieces();
        for piece in [0, pieces / 2, pieces - 1] {
            markdown.rows(piece, 80, &mut Colours::default());
        }
        assert_eq!(markdown.parsed.borrow().parsed_bytes, 0);
        assert!(markdown.sections().unwrap().parsed_bytes() < 128 * 1024, "{line:?}");
    }
}

#[test]
fn sections_show_and_copy_what_one_parse_would() {
    let code = "let a = 1;\n\n# no heading\n".repeat(3000);
    let block = "# Title\n\n- one\n- two\n\n  more\n\n````md\n```\n\nx\n````\n\n| a |\n|---|\n| b |\n\n".repeat(1500);
    let source = format!("{block}```\n{code}```\n\n{block}The end.");
    let whole = shown(&streamed(&source, &[50_000]), 40);
    let mut unseen = Markdown::default();
    unseen.push(&source[..source.len() - 4]);
    unseen.pieces();
    unseen.finish(&source);
    for cut in [markdown(&source), unseen] {
        assert!(shown(&cut, 40) == whole && cut.sections().is_some());
        assert!(copy_all(&cut) == source);
    }
}

#[test]
fn an_endless_line_streams_at_a_bounded_cost_for_each_frame() {
    let source = "words on one endless line ".repeat(60_000);
    let markdown = streamed(&source, &[20_000]);
    assert!(markdown.sections().unwrap().last.source.len() < 2 * MAX_PARSED_BYTES);
    assert!(copy_all(&markdown).trim_end() == source.trim_end());
}

#[test]
fn what_fuzzing_found_streams_like_one_parse() {
    for source in ["- [ ] a\n\n  2) b\n\nc", "- - \n  \n  \\\n  a", "- [ ] \n  a\n- b\n\n- c"] {
        assert_eq!(rows(&streamed(source, &[1]), 40), rows(&markdown(source), 40), "{source:?}");
    }
}

#[test]
fn streaming_cost_is_linear_and_pieces_are_bounded() {
    let shapes = [
        ("```rust\n", "let total = items.iter().sum();\n"),
        ("> 1. a\n>    - b\n>\n>      ```\n", ">      let total = items.iter().sum();\n"),
        ("", "    let total = items.iter().sum();\n"),
        ("| a | b |\n|---|---|\n", "| some words | **more** words |\n"),
        ("", "- an item with a few words in it\n"),
        ("- outer\n", "  - an item with a few words in it\n"),
        ("", "> a quoted paragraph of a few words\n>\n"),
        ("", "> a quoted line of a few words\n"),
        ("", "a line of one *endless* paragraph\n"),
        ("", "words on one endless line "),
        ("```\n", "xxxxxxxxxxxxxxxx"),
        ("<!--\n", "a comment with blank lines\n\n"),
        ("", "[a]: /definition/that/shows/nothing\n"),
    ];
    for (head, line) in shapes {
        let source = head.to_owned() + &line.repeat(100_000 / line.len());
        let markdown = streamed(&source, &[128]);
        let parsed = markdown.parsed();
        assert!(parsed.parsed_bytes < 9 * source.len(), "{line:?} took {} bytes", parsed.parsed_bytes);
        assert!(parsed.content.pieces.iter().all(|piece| piece.source.len() < 2 * PIECE_BYTES), "{line:?}");
    }
}

#[test]
fn text_after_a_giant_paragraph_shows_at_once_and_is_soon_parsed() {
    let mut markdown = streamed(&"word ".repeat(8000), &[40_000]);
    let mut last_row_after = |delta| {
        markdown.push(delta);
        shown(&markdown, 80).pop().unwrap()
    };
    assert_eq!([last_row_after("\n\n# Ne"), last_row_after("xt\n"), last_row_after("*a*")], ["# Ne", "Next", "a"]);
}

/// Without link definitions, which only the final parse can resolve.
const MARKUP: &[&str] = &[
    "\n",
    "\n",
    "\n",
    "\n\n",
    "\n- ",
    "\n1. ",
    "\n  ",
    "\n   ",
    "\n    ",
    "\n> ",
    "- ",
    "> ",
    "2) ",
    "\n```",
    "```rs\n",
    "~~~",
    "\n# ",
    "\n---\n",
    "\n===",
    "\n|a|b|\n|-|-|\n",
    "|",
    " | ",
    "\n-|-\n",
    "*",
    "**",
    "_",
    "`",
    "~~",
    "[ ] ",
    "[a](b.rs)",
    "![",
    "](http://c)",
    "<b>",
    "<br>",
    "<div>",
    "<!--",
    "-->",
    "&amp;",
    "\\",
    "text",
    "more text",
];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_markdown_is_sound(source in text_of(&[AWKWARD, MARKUP, &["[a]: b", "[a]"]], 40), width in 0..40usize) {
        assert_sound(&markdown(&source), width);
        assert_sound(&streamed(&source, &[3]), width);
        prop_assert!(markdown(&source).code_blocks().iter().all(|block| !block.text.is_empty()));
    }

    #[test]
    fn any_chunking_gives_the_same_rows_before_the_final_parse(
        source in text_of(&[MARKUP, &["名前", "\t", "\r\n", " "]], 40),
        sizes in prop::collection::vec(1..9usize, 1..5),
    ) {
        let (chunked, whole) = (streamed(&source, &sizes), streamed(&source, &[usize::MAX]));
        prop_assert_eq!(shown(&chunked, 40), shown(&whole, 40));
        prop_assert_eq!(rows(&chunked, 40), rows(&whole, 40));
        prop_assert_eq!(chunked.code_blocks(), whole.code_blocks());
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: seeded().cases / 16, ..seeded() })]

    #[test]
    fn any_block_larger_than_a_piece_is_sound_while_it_streams(
        [head, repeated, tail] in prop::array::uniform3(text_of(&[AWKWARD, MARKUP], 6)),
        size in 200..900usize,
    ) {
        let source = head + &repeated.repeat(2 * PIECE_BYTES / repeated.len().max(1)) + &tail;
        let (mut chunked, mut colours) = (Markdown::default(), Colours::default());
        for chunk in chunks(&source, &[size]) {
            chunked.push(chunk);
            chunked.rows(chunked.pieces().saturating_sub(1), 60, &mut colours);
        }
        assert_sound(&chunked, 60);
        chunked.finish(&source);
        prop_assert_eq!(chunked.pieces(), markdown(&source).pieces());
    }
}
