//! How each kind of entry looks.

use std::ops::Range;
use std::path::Path;

use super::folds::Folds;
use super::work;
use crate::config::Density;
use crate::conversation::{Body, Conversation, Entry, Level, Seq, Status, Totals, Transcript};
use crate::protocol::TurnStatus;
use crate::text::{self, Document, Ink, Paper, Row};
use crate::ui::Setup;
use crate::ui::widgets::{Content, Label, Part};

const PROMPT_LINES: usize = 16;

pub struct Entries<'a> {
    transcript: &'a Transcript,
    folds: &'a Folds,
    pub(super) cwd: &'a Path,
    pub(super) home: &'a Path,
    is_compact: bool,
}

impl<'a> Entries<'a> {
    pub(super) fn new(conversation: &'a Conversation, folds: &'a Folds, setup: &'a Setup) -> Self {
        let is_compact = setup.settings.density == Density::Compact;
        Self {
            transcript: conversation.transcript(),
            folds,
            cwd: conversation.cwd(),
            home: &setup.folders.home,
            is_compact,
        }
    }

    pub(super) fn of(self, transcript: &'a Transcript) -> Self {
        Self { transcript, ..self }
    }

    /// Work follows work with no gap, unless the earlier ended in lines of its own.
    fn has_gap_before(&self, seq: Seq, entry: &Entry) -> bool {
        let Some(earlier) = self.transcript.get(seq - 1) else { return false };
        let is_work = |entry: &Entry| matches!(entry.body, Body::Command(_) | Body::Patch(_) | Body::Tool(_));
        let is_notice = |entry: &Entry| matches!(entry.body, Body::Notice(Level::Info, _));
        match &entry.body {
            Body::Prompt { .. } => true,
            Body::Totals(totals) if says_nothing(totals, earlier) => false,
            _ => !(self.is_compact || is_work(entry) && is_work(earlier) || is_notice(entry) && is_notice(earlier)),
        }
    }
}

impl Content for Entries<'_> {
    fn entries(&self) -> Range<Seq> {
        self.transcript.range()
    }

    fn parts(&self, seq: Seq) -> Vec<Part<'_>> {
        let Some(entry) = self.transcript.get(seq) else { return Vec::new() };
        let is_open = self.folds.is_open(seq);
        let mut parts = vec![Part::blank().when(self.has_gap_before(seq, entry))];
        let was_cut = entry.status == Status::Interrupted;
        let cut_short = || Part::decoration(Row::of("■ cut short here", Ink::Warning)).indent(2).when(was_cut);
        match &entry.body {
            Body::Prompt { text, images, .. } => {
                let bar = || Row::of("▌ ", Ink::Accent);
                let shown = if is_open { text.pieces() } else { text.pieces().min(PROMPT_LINES) };
                let attached = Part::decoration(Row::of(format!("[{}]", text::count(*images, "image")), Ink::Muted));
                let own = [
                    Part::of(text).pieces(0..shown),
                    work::more(text.pieces() - shown, "more line"),
                    attached.when(*images > 0),
                ];
                parts.extend(own.map(|part| part.gutter(bar()).paper(Paper::Surface)));
            }
            Body::Answer(text) => parts.extend([Part::of(text).indent(2), cut_short()]),
            Body::Reasoning(text) => parts.push(Part::of(text).lead(Row::of("  ∴ ", Ink::Muted)).ink(Ink::Muted)),
            Body::Plan(text) => {
                let heading = Part::label(Label::new(Row::of("Proposed plan", Ink::Accent.bold())));
                parts.extend([heading, Part::of(text)].map(|part| part.gutter(Row::of("  │ ", Ink::Accent))));
                parts.push(cut_short());
            }
            Body::Checklist(steps) => {
                parts.extend(work::checklist_rows(steps).into_iter().map(|row| Part::label(Label::new(row)).indent(2)))
            }
            Body::Command(command) => work::command(&mut parts, entry, command, is_open),
            Body::Patch(edits) => work::patch(&mut parts, entry, edits, is_open, self),
            Body::Tool(tool) => work::tool(&mut parts, entry, tool, is_open),
            Body::Compaction { tokens } => parts.push(compaction(entry.status, *tokens)),
            Body::Notice(level, text) => parts.push(Part::of(text).lead(match level {
                Level::Info => Row::of("  · ", Ink::Muted),
                Level::Warning => Row::of("  ! ", Ink::Warning.bold()),
                Level::Error => Row::of("  ✗ ", Ink::Error.bold()),
            })),
            Body::Totals(totals) => {
                let is_needless = self.transcript.get(seq - 1).is_some_and(|earlier| says_nothing(totals, earlier));
                parts.push(Part::decoration(totals_row(totals)).indent(2).when(!is_needless));
            }
        }
        parts
    }
}

/// A `$` command or a compaction that is a turn by itself has already said all there is to say.
fn says_nothing(totals: &Totals, earlier: &Entry) -> bool {
    match &earlier.body {
        Body::Command(command) => command.by_user && totals.is_lone,
        Body::Compaction { .. } => totals.is_lone && totals.status == TurnStatus::Completed,
        _ => false,
    }
}

fn compaction(status: Status, tokens: Option<(u64, u64)>) -> Part<'static> {
    let (words, ink) = match (status, tokens) {
        (Status::Done, Some((before, after))) => (
            format!("context compacted · {} → {} tokens", text::compact_number(before), text::compact_number(after)),
            Ink::Muted,
        ),
        (Status::Done, None) => ("context compacted".to_owned(), Ink::Muted),
        (Status::Proposed | Status::Running, _) => ("compacting the context…".to_owned(), Ink::Accent),
        (Status::Failed, _) => ("compaction failed".to_owned(), Ink::Error),
        (Status::Rejected | Status::Interrupted, _) => ("compaction interrupted".to_owned(), Ink::Warning),
    };
    Part::label(Label::new(Row::of(words, ink))).ruled()
}

fn totals_row(totals: &Totals) -> Row {
    let mut phrases = Vec::new();
    match totals.status {
        TurnStatus::Interrupted => phrases.push(Row::of("■ Interrupted", Ink::Warning)),
        TurnStatus::Failed => phrases.push(Row::of("Failed", Ink::Error)),
        TurnStatus::Completed | TurnStatus::InProgress => phrases.push(Row::of("Done", Ink::Muted)),
    }
    if totals.files > 0 {
        phrases.push(
            work::line_totals(totals.lines)
                .prefixed(Row::of(format!("patched {} ", text::count(totals.files, "file")), Ink::Muted)),
        );
    }
    let counts = [(totals.failed, "failed", Ink::Error), (totals.rejected, "rejected", Ink::Warning)];
    phrases.extend((totals.commands > 0).then(|| Row::of(text::count(totals.commands, "command"), Ink::Muted)));
    phrases.extend(
        counts
            .iter()
            .filter(|(count, ..)| *count > 0)
            .map(|(count, what, ink)| Row::of(format!("{count} {what}"), *ink)),
    );
    phrases.extend(totals.duration.map(|duration| Row::of(text::duration(duration), Ink::Muted)));
    work::dotted(phrases)
}
