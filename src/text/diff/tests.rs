use proptest::prelude::*;

use super::*;
use crate::text::testing::*;
use crate::text::{Ink, Paper};

fn numbered(lines: usize) -> String {
    (1..=lines).map(|line| format!("line {line}\n")).collect()
}

fn stressed(diff: &Diff) -> Vec<String> {
    let spans = rows(diff, 200).into_iter().flat_map(|row| row.spans);
    spans
        .filter(|span| matches!(span.style.paper, Paper::AddedWord | Paper::RemovedWord))
        .map(|span| span.text)
        .collect()
}

#[test]
fn hunks_show_numbers_signs_and_gaps() {
    let hunks = "@@ -9,2 +9,2 @@ fn a\n keep\n-old\n+new\n@@ -40 +40,2 @@\n-end\n\\ No newline at end of file\n+end\n+more\n\n\nMoved to: b";
    let diff = Diff::from_hunks("a", hunks);
    let expected = [
        " 9  9   keep",
        "10    - old",
        "   10 + new",
        "      ┆ 29 unchanged lines",
        "40    - end  (no newline at end)",
        "   40 + end",
        "   41 + more",
    ];
    assert_eq!(shown(&diff, 40), expected);
    assert_eq!(diff.totals(), Totals { added: 3, removed: 2 });
    assert_eq!(diff.line(6), DiffLine { kind: LineKind::Added, old: None, new: Some(41), text: "more" });
    assert_eq!(diff.hunks()[1], Hunk { pieces: 4..7, old: 40..41, new: 40..42 });
}

#[test]
fn a_new_file_has_one_column_of_numbers() {
    assert_eq!(shown(&Diff::added("a", "+x\ny\n"), 40), ["1 + +x", "2 + y"]);
    assert_eq!(rows(&Diff::deleted("a", "x\n"), 40)[0].fill, Paper::Removed);
}

#[test]
fn what_is_no_diff_is_coloured_by_its_signs() {
    assert_eq!(shown(&Diff::from_hunks("a", "@@ nonsense\n-a\n+b\nstray"), 40), ["- a", "+ b", "  stray"]);
}

#[test]
fn tabs_and_returns_leave_no_debris() {
    let diff = Diff::from_hunks("a.go", "@@ -1 +1 @@\n-\tx := 1\r\n+\t\tx := 2\r\n");
    assert_eq!(shown(&diff, 40), ["1   -     x := 1", "  1 +         x := 2"]);
    assert_eq!(copy_all(&diff), "\tx := 1\r\n\t\tx := 2");
    assert_eq!(shown(&Diff::between("a", "x\r\n", "x\n"), 40), ["1   - x<CR>", "  1 + x"]);
}

#[test]
fn only_lines_that_belong_together_have_words_stressed() {
    let diff = Diff::between("a", "let total = price * 2;\n", "// Nothing like it.\nlet total = cost * 2;\n");
    assert_eq!(stressed(&diff), ["price", "cost"]);
}

#[test]
fn a_hunk_inside_a_comment_is_a_comment() {
    let old = format!("/*\n{}*/\n", numbered(20));
    let rows = coloured_rows(&Diff::between("src/a.rs", &old, old.replace("line 10", "fn ten")), 40);
    assert_eq!(span(&rows, "ten").style, Ink::Comment.on(Paper::Added));
}

#[test]
fn a_huge_line_is_cut_unless_it_waits_for_approval() {
    let diff = Diff::added("a", "x".repeat(10_000) + "\u{200b}\x1bend\n");
    assert!(shown(&diff, 9000)[0].ends_with("x … 5911 more bytes"));
    let whole = diff.clone().spelled_out();
    assert!(shown(&whole, 9000)[2].ends_with("x<U+200B><ESC>end"));
    assert_eq!((whole.hunks()[0].pieces.clone(), copy_all(&whole)), (0..3, copy_all(&diff)));
}

#[test]
fn a_gap_expands_from_the_hunks_beside_it() {
    let old = numbered(100);
    let new = old.replace("line 1\n", "").replace("line 100", "end");
    let mut diff = Diff::between("a", &old, &new);
    assert!(!diff.expand(0) && diff.expand(4));
    assert_eq!(shown(&diff, 40)[23..26], [" 24  23   line 24", "        ┆ 52 unchanged lines", " 77  76   line 77"]);
    assert_eq!(diff.line(diff.hunks()[1].pieces.start).old, Some(97));
    assert_eq!(diff.hunks()[1].reverted(old.as_bytes(), new.as_bytes()), old.replace("line 1\n", "").as_bytes());
}

#[test]
fn any_line_can_be_brought_out_of_its_gap() {
    let old = numbered(100);
    for (new, side) in [(old.clone(), Side::New), (old.replace("line 40\n", "a\nb\n"), Side::Old)] {
        let mut diff = Diff::between("a", &old, new);
        for number in [70, 1, 100, 40, 73, 74] {
            let piece = diff.reveal(side, number).unwrap();
            assert_eq!(diff.line(piece).text, format!("line {number}"));
        }
        assert_eq!(diff.reveal(side, 101), None);
        assert_eq!(diff.nearest(side, 3, "line 9"), Some(9));
    }
}

#[test]
fn given_hunks_are_used_only_if_they_fit() {
    let (old, new) = ("a\nb\n", "a\nc\n");
    assert_eq!(Diff::with_hunks("f", old, new, "@@ -1,2 +1,2 @@\n-a\n-b\n+a\n+c\n").totals().added, 2);
    assert_eq!(Diff::with_hunks("f", old, new, "@@ -1 +1 @@\n-a\n+z\n").line(2).text, "c");
}

#[test]
fn the_split_view_sets_changes_side_by_side() {
    let diff = Diff::between("a", "keep\nold\n", "keep\nnew\nmore\n");
    let split = diff.split();
    assert_eq!(shown(&split, 27), ["1   keep     │1   keep", "2 - old      │2 + new", "             │3 + more"]);
    assert_eq!((split.unified_pieces(1), split.piece_of(3)), ([Some(1), Some(2)], 2));
    let start = span(&rows(&split, 27), "new").source.clone().unwrap().start;
    assert_eq!([split.copy(at(1, start)..at(9, 0)), split.copy(at(0, 0)..at(1, 3))], ["new\nmore", "keep\nold"]);
}

#[test]
fn a_patch_splits_into_files() {
    let patch = "diff --git a/a b b/a b\nnew file mode 100644\n--- /dev/null\n+++ b/a b\t\n@@ -0,0 +1 @@\n+++ x\n\
        diff --git a/old b/newer\n--- a/old\n+++ b/newer\n@@ -1 +0,0 @@\n--- y\n\
        diff --git \"a/\\303\\251\\t\" \"b/\\303\\251\\t\"\ndeleted file mode 100644\n";
    let file = |old: Option<&str>, new: Option<&str>, hunks: &str| FilePatch {
        old_path: old.map(Into::into),
        new_path: new.map(Into::into),
        hunks: hunks.into(),
    };
    let expected = [
        file(None, Some("a b"), "@@ -0,0 +1 @@\n+++ x\n"),
        file(Some("old"), Some("newer"), "@@ -1 +0,0 @@\n--- y\n"),
        file(Some("é\t"), None, ""),
    ];
    assert_eq!(split_patch(patch), expected);
}

const HUNK_PARTS: &[&str] = &[
    "\n+",
    "\n-",
    "\n ",
    "\n+",
    "\n-",
    "\n@@",
    "\n@@ -1,2 +1,2 @@",
    "\n@@ -0,0 +4294967295,9 @@",
    "\n\\ No newline",
    "\ndiff --git ",
    "\n--- \"\\",
];
const LINES: &[&str] = &["a\n", "b\n", "a b\r\n", "\n", "c", "1\n2\n3\n4\n5\n6\n7\n8\n9\n"];

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_hunks_are_sound(hunks in text_of(&[AWKWARD, HUNK_PARTS], 30), width in 0..50usize) {
        let diff = Diff::from_hunks("a.rs", &hunks);
        assert_sound(&diff, width);
        assert_sound(&diff.split(), width);
        assert_sound(&diff.spelled_out(), width);
        assert_sound(&Diff::with_hunks("a.rs", "a\nb\n", "a\nc", &hunks), width);
        prop_assert!(split_patch(&hunks).len() <= hunks.matches("diff --git ").count());
    }

    #[test]
    fn a_diff_holds_both_texts(old in text_of(&[LINES], 12), new in text_of(&[LINES], 12), width in 0..50usize) {
        let mut diff = Diff::between("a", &old, &new);
        assert_sound(&diff, width);
        while (0..diff.pieces()).any(|piece| diff.expand(piece)) {}
        for (text, other) in [(&old, LineKind::Added), (&new, LineKind::Removed)] {
            let lines = (0..diff.pieces()).map(|piece| diff.line(piece)).filter(|line| line.kind != other);
            prop_assert!(old == new || lines.map(|line| line.text).eq(text.lines()));
        }
    }

    #[test]
    fn reverting_every_hunk_gives_the_old_text(old in text_of(&[LINES], 12), mut new in text_of(&[LINES], 12)) {
        for _ in 0..=old.len() + new.len() {
            let diff = Diff::between("a", &old, &new);
            let Some(hunk) = diff.hunks().get(diff.hunks().len() / 2) else { break };
            new = String::from_utf8(hunk.reverted(old.as_bytes(), new.as_bytes())).unwrap();
        }
        prop_assert_eq!(new, old);
    }
}
