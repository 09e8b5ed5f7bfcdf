//! Screens as snapshots in `snapshots/`, with what differs from run to run made stable.

use std::fmt::Write;
use std::ops::Range;
use std::time::Duration;

use regex::Regex;
use vt100::Color;

use super::scene_builder::{SCRATCH_PREFIX, SCRATCH_RANDOM_LENGTH};
use super::screen::{Cell, column_at, text_of};
use super::{Screen, Style, poll};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/snapshots");
/// Short, since each snapshot that is being rewritten waits this long.
const SETTLING: Duration = Duration::from_secs(5);
const DURATION: &str = r"\b(?:\d+m ?\d+s|\d+(?:\.\d+)?m?s)\b";
const STABLE_DURATION: &str = "#s";
/// Room for a border or a scrollbar and its padding, beside text that is set against the right edge.
const RIGHT_MARGIN: usize = 3;

impl Screen {
    /// Waits until the text is that of `snapshots/NAME.snap`.
    pub fn snapshot(&self, name: &str) {
        self.expect_snapshot(name, |screen| screen.stable().text());
    }

    /// The same for the text and, below it, each run of styled cells.
    pub fn styled_snapshot(&self, name: &str) {
        self.expect_snapshot(name, Self::with_styles);
    }

    /// The parts of a screen arrive in any order, so one that differs may only be unfinished.
    fn expect_snapshot(&self, name: &str, describe: impl Fn(&Self) -> String) {
        let stored = std::fs::read_to_string(format!("{FOLDER}/{name}.snap")).unwrap_or_default();
        let stored = stored.split_once("\n---\n").map(|(_, snapshot)| snapshot.trim_end());
        let mut seen = describe(self);
        poll(SETTLING, || {
            let is_final = stored.is_none_or(|stored| stored == seen.trim_end());
            if !is_final {
                seen = describe(&self.again());
            }
            is_final.then_some(())
        });
        insta::with_settings!({snapshot_path => FOLDER, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(name, seen);
        });
    }

    fn with_styles(&self) -> String {
        let screen = self.stable();
        let mut snapshot = screen.text() + "\n\n";
        for (row, cells) in screen.cells.iter().enumerate() {
            let mut column = 0;
            for run in cells.chunk_by(|left, right| left.style == right.style) {
                if run[0].style != Style::default() {
                    writeln!(snapshot, "{row}:{column} {:?} {}", text_of(run), describe(run[0].style)).unwrap();
                }
                column += run.len();
            }
        }
        snapshot
    }

    /// Turns each cell of every match into `#`. If the pattern has a group, only that is masked.
    #[must_use]
    pub fn mask(mut self, pattern: &str) -> Self {
        self.masks.push(pattern.to_owned());
        let pattern = Regex::new(pattern).unwrap();
        for row in &mut self.cells {
            for columns in matches(&pattern, row) {
                row[columns].iter_mut().for_each(|cell| cell.text = "#".into());
            }
        }
        self
    }

    /// The screen with scratch folders, ids, ports and durations masked.
    #[must_use]
    pub fn stable(&self) -> Self {
        let mut screen = (self.clone())
            .mask(&format!("tmp/{SCRATCH_PREFIX}([[:alnum:]]{{1,{SCRATCH_RANDOM_LENGTH}}})"))
            .mask(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b")
            .mask(r"127\.0\.0\.1:(\d+)");
        let duration = Regex::new(DURATION).unwrap();
        for row in &mut screen.cells {
            while let Some(columns) = matches(&duration, row).pop() {
                replace_duration(row, columns);
            }
        }
        screen
    }
}

fn matches(pattern: &Regex, row: &[Cell]) -> Vec<Range<usize>> {
    let text = text_of(row);
    let found = pattern.captures_iter(&text).map(|groups| groups.get(1).unwrap_or(groups.get_match()));
    found.map(|found| column_at(row, found.start())..column_at(row, found.end())).collect()
}

/// Durations differ in width. The cells that are freed go to the padding that the program took them from: the gap
/// before text that is set against the right edge, and otherwise the next gap.
fn replace_duration(row: &mut Vec<Cell>, columns: Range<usize>) {
    let (start, width, style) = (columns.start, row.len(), row[columns.start].style);
    let is_gap = |pair: &[Cell]| pair[0].text == pair[1].text && [" ", "─"].contains(&pair[0].text.as_str());
    let gap_after = row[columns.end..].windows(2).position(is_gap).map(|offset| columns.end + offset);
    let gap_before = row[..start].windows(2).rposition(is_gap);
    let gap = gap_after.filter(|gap| gap + RIGHT_MARGIN < width).or(gap_before).unwrap_or(width - 1);

    let freed = columns.len() - STABLE_DURATION.len();
    let padding = if row[gap].text == "─" { row[gap].clone() } else { Cell { text: " ".into(), ..row[gap].clone() } };
    row.splice(columns, STABLE_DURATION.chars().map(|character| Cell { text: character.into(), style }));
    let at = if gap < start { gap } else { gap + 1 - freed };
    row.splice(at..at, vec![padding; freed]);
}

fn describe(style: Style) -> String {
    let colour = |prefix: &str, colour| match colour {
        Color::Default => None,
        Color::Idx(index) => Some(format!("{prefix}{index}")),
        Color::Rgb(red, green, blue) => Some(format!("{prefix}#{red:02x}{green:02x}{blue:02x}")),
    };
    let Style { foreground, background, bold, dim, italic, underline, inverse } = style;
    let flags = [(bold, "bold"), (dim, "dim"), (italic, "italic"), (underline, "underline"), (inverse, "inverse")];
    let flags = flags.map(|(set, name)| set.then(|| name.to_owned()));
    [colour("", foreground), colour("on ", background)].into_iter().chain(flags).flatten().collect::<Vec<_>>().join(" ")
}
