//! How commands, patches and tool calls look. Each state has a mark and a word, never a colour alone.

use std::path::Path;
use std::time::Duration;

use super::Entries;
use crate::conversation::{Command, EditKind, Entry, FileEdit, Status, Tool, Verdict};
use crate::protocol::{ChecklistStep, StepStatus};
use crate::text::{self, Document, Ink, Output, Row, Style, Totals};
use crate::ui::widgets::{Label, Part, short_path};

/// What a folded entry shows. A failure shows more, and the user's own command most.
const COMMAND_LINES: usize = 4;
const OUTPUT_LINES: usize = 3;
const RUNNING_LINES: usize = 6;
const FAILED_LINES: usize = 8;
const OWN_LINES: usize = 30;
const DIFF_LINES: usize = 40;
const DELETED_LINES: usize = 6;
/// In a folded patch of more files than this, the rest get only their heading.
const FILES_WITH_DIFFS: usize = 12;
const ROWS_A_FOLDED_LINE: usize = 3;
/// A tool's arguments can be a whole file.
const DETAIL_BYTES: usize = 4096;

pub fn command<'a>(parts: &mut Vec<Part<'a>>, entry: &Entry, command: &'a Command, is_open: bool) {
    let summary = command.summary.as_ref().filter(|_| !is_open && entry.status == Status::Done);
    let exit = command
        .exit_code
        .filter(|&code| code != 0 && entry.status == Status::Failed)
        .map(|code| format!("exit {code}"));
    let lead = mark(entry.status).with(if command.by_user { "$ " } else { "" }, Ink::Accent.bold());
    let tail = outcome(entry, exit, command.duration);
    let lines = command.line.pieces();
    let shown = if is_open { lines } else { lines.min(COMMAND_LINES) };
    let limit = if is_open { usize::MAX } else { COMMAND_LINES };
    parts.push(
        Part::label(Label::new(Row::of(summary.map_or("", String::as_str), Ink::Text)))
            .lead(lead.clone())
            .tail(tail.clone())
            .when(summary.is_some()),
    );
    parts.push(
        Part::of(&command.line).pieces(0..shown).lead(lead).tail(tail).most_rows_a_piece(limit).when(summary.is_none()),
    );
    parts.push(more(if summary.is_some() { 0 } else { lines - shown }, "more line").indent(4));
    let folded_lines = match entry.status {
        _ if summary.is_some() => 0,
        _ if command.by_user => OWN_LINES,
        status => lines_for(status),
    };
    parts.push(rationale(entry));
    let ending = command.ending.as_ref().filter(|_| !is_open);
    let (shown, earlier) = ending.map_or((&command.output, 0), |(ending, earlier)| (ending, *earlier));
    output(parts, shown, earlier, (!is_open).then_some(folded_lines));
}

pub fn tool<'a>(parts: &mut Vec<Part<'a>>, entry: &Entry, tool: &'a Tool, is_open: bool) {
    let detail = &tool.detail[..tool.detail.floor_char_boundary(DETAIL_BYTES)];
    let cut = if detail.len() < tool.detail.len() { " …" } else { "" };
    let heading = Row::of(&tool.title, Ink::Text).with(format!(" {detail}{cut}").trim_end(), Ink::Muted);
    let heading = Part::label(Label::new(heading)).lead(mark(entry.status)).tail(outcome(entry, None, tool.duration));
    parts.extend([heading.most_rows_a_piece(if is_open { usize::MAX } else { ROWS_A_FOLDED_LINE }), rationale(entry)]);
    output(parts, &tool.output, 0, (!is_open).then_some(lines_for(entry.status)));
}

pub fn patch<'a>(parts: &mut Vec<Part<'a>>, entry: &Entry, edits: &'a [FileEdit], is_open: bool, entries: &Entries) {
    for (index, edit) in edits.iter().enumerate() {
        let lines = edit.diff.pieces();
        let shown = lines.min(match (entry.status, &edit.kind) {
            _ if is_open => usize::MAX,
            (Status::Done, EditKind::Delete) if index < FILES_WITH_DIFFS => DELETED_LINES,
            (Status::Done, _) if index < FILES_WITH_DIFFS => DIFF_LINES,
            _ => 0,
        });
        let tail = dotted([outcome(entry, None, None), line_totals(edit.diff.totals())]);
        let heading = edit_heading(edit, entry.status == Status::Done, entries.cwd, entries.home);
        parts.push(Part::label(Label::new(heading)).lead(mark(entry.status)).tail(tail));
        let limit = if is_open { usize::MAX } else { 2 * ROWS_A_FOLDED_LINE };
        parts.push(Part::of(&edit.diff).pieces(0..shown).indent(4).most_rows_a_piece(limit));
        parts.push(more(if shown == 0 { 0 } else { lines - shown }, "more line").indent(4));
    }
    parts.push(rationale(entry));
}

/// Only what has happened is put in the past tense.
pub fn edit_heading(edit: &FileEdit, is_done: bool, cwd: &Path, home: &Path) -> Row {
    let (present, past) = match edit.kind {
        EditKind::Add => ("Add", "Added"),
        EditKind::Replace => ("Overwrite", "Overwrote"),
        EditKind::Delete => ("Delete", "Deleted"),
        EditKind::Update => ("Edit", "Edited"),
        EditKind::Move(_) => ("Move", "Moved"),
    };
    let name = |path: &Path| {
        let mut row =
            Row::of(text::spell_out(&short_path(path, Some(cwd), home)).replace('\n', "<LF>"), Ink::Text.bold());
        row.spans.iter_mut().for_each(|span| span.link = Some(path.to_string_lossy().into()));
        row
    };
    let mut row = name(&edit.path).prefixed(Row::of(format!("{} ", if is_done { past } else { present }), Ink::Text));
    if let EditKind::Move(to) = &edit.kind {
        row.append(name(to).prefixed(Row::of(" → ", Ink::Text)));
    }
    row
}

pub fn checklist_rows(steps: &[ChecklistStep]) -> Vec<Row> {
    let row = |step: &ChecklistStep| match step.status {
        StepStatus::Completed => {
            Row::of("✓ ", Ink::Success).with(&step.step, Style { strike: true, ..Ink::Muted.into() })
        }
        StepStatus::InProgress => Row::of("▸ ", Ink::Accent).with(&step.step, Ink::Text.bold()),
        StepStatus::Pending => Row::of("○ ", Ink::Muted).with(&step.step, Ink::Text),
    };
    steps.iter().map(row).collect()
}

pub fn line_totals(totals: Totals) -> Row {
    Row::of(format!("+{}", totals.added), Ink::Added).with(format!(" −{}", totals.removed), Ink::Removed)
}

pub fn dotted(phrases: impl IntoIterator<Item = Row>) -> Row {
    let mut joined = Row::new();
    for phrase in phrases.into_iter().filter(|phrase| phrase.width() > 0) {
        joined.push(if joined.spans.is_empty() { "" } else { " · " }, Ink::Muted);
        joined.append(phrase);
    }
    joined
}

/// Says how much is folded away, if anything is.
pub fn more(count: usize, noun: &str) -> Part<'static> {
    if count == 0 {
        return Part::blank().when(false);
    }
    Part::decoration(Row::of(format!("… {}", text::count(count, noun)), Ink::Muted))
}

fn lines_for(status: Status) -> usize {
    match status {
        Status::Failed => FAILED_LINES,
        Status::Running | Status::Interrupted => RUNNING_LINES,
        Status::Proposed | Status::Done | Status::Rejected => OUTPUT_LINES,
    }
}

fn output<'a>(parts: &mut Vec<Part<'a>>, output: &'a Output, earlier: usize, folded_lines: Option<usize>) {
    let gutter = || Row::of("    │ ", Ink::Border);
    let pieces = output.pieces();
    // Saying that one line is left out would take as much room as the line.
    let shown =
        folded_lines.map_or(pieces, |lines| if pieces == lines + 1 && lines > 0 { pieces } else { lines.min(pieces) });
    let hidden =
        if shown == 0 || shown == pieces && earlier == 0 { 0 } else { earlier + output.lines().saturating_sub(shown) };
    let limit = folded_lines.map_or(usize::MAX, |_| ROWS_A_FOLDED_LINE);
    parts.push(more(hidden, "earlier line").gutter(gutter()));
    parts.push(
        Part::of(output).pieces(pieces - shown..pieces).gutter(gutter()).ink(Ink::Muted).most_rows_a_piece(limit),
    );
}

fn rationale(entry: &Entry) -> Part<'static> {
    match &entry.verdict {
        Some(Verdict::Reviewer { rationale: Some(why), .. }) => {
            Part::label(Label::new(Row::of(why, Ink::Muted.italic()))).indent(4)
        }
        _ => Part::blank().when(false),
    }
}

fn mark(status: Status) -> Row {
    match status {
        Status::Proposed => Row::of("  ? ", Ink::Warning.bold()),
        Status::Running => Row::of("  ● ", Ink::Accent),
        Status::Done => Row::of("  ✓ ", Ink::Success),
        Status::Failed => Row::of("  ✗ ", Ink::Error.bold()),
        Status::Rejected => Row::of("  ⊘ ", Ink::Warning),
        Status::Interrupted => Row::of("  ■ ", Ink::Warning),
    }
}

fn outcome(entry: &Entry, exit: Option<String>, duration: Option<Duration>) -> Row {
    let verdict =
        entry.verdict.as_ref().map(|it| Row::of(it.label(), if it.is_refusal() { Ink::Warning } else { Ink::Muted }));
    let state = match entry.status {
        Status::Proposed | Status::Rejected if verdict.is_some() => None,
        Status::Proposed => Some(Row::of("proposed", Ink::Warning)),
        Status::Running => Some(Row::of("running", Ink::Accent)),
        Status::Done => None,
        Status::Failed => Some(Row::of(exit.unwrap_or_else(|| "failed".into()), Ink::Error)),
        Status::Rejected => Some(Row::of("rejected", Ink::Warning)),
        Status::Interrupted => Some(Row::of("interrupted", Ink::Warning)),
    };
    let time = duration.filter(|_| matches!(entry.status, Status::Done | Status::Failed));
    dotted([verdict, state, time.map(|time| Row::of(text::duration(time), Ink::Muted))].into_iter().flatten())
}
