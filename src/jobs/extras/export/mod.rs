//! A thread as a document. It is made from the entries that the screen shows, so it tells the same story.

mod markdown;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Serialize;

use super::files::{expand, write_new};
use crate::codex::Machine;
use crate::conversation::{Body, EditKind, Entry, FileEdit, Level, Status, Verdict};
use crate::jobs::Job;
use crate::protocol::{ChecklistStep, Thread, TurnStatus};
use crate::text::{Diff, LineKind};

#[derive(Serialize)]
pub struct Export {
    id: String,
    name: Option<String>,
    cwd: PathBuf,
    items: Vec<Item>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Format {
    Markdown,
    Json,
}

#[derive(Serialize)]
struct Item {
    turn: String,
    status: Status,
    verdict: Option<&'static str>,
    /// Why Codex's reviewer decided so.
    rationale: Option<String>,
    #[serde(flatten)]
    content: Content,
}

#[derive(Serialize)]
#[serde(tag = "type", rename_all = "kebab-case")]
enum Content {
    Prompt { text: String, images: usize },
    Answer { text: String },
    Reasoning { text: String },
    Plan { text: String },
    Checklist { steps: Vec<ChecklistStep> },
    Command { command: String, by_user: bool, exit_code: Option<i32>, output: String },
    Patch { files: Vec<File> },
    Tool { name: String, detail: String, output: String },
    Compaction,
    Notice { level: &'static str, text: String },
    TurnEnd { outcome: TurnStatus, seconds: Option<f64> },
}

#[derive(Serialize)]
struct File {
    path: PathBuf,
    change: &'static str,
    moved_to: Option<PathBuf>,
    diff: String,
}

impl Export {
    pub fn new(thread: &Thread, cwd: &Path) -> Self {
        Self { id: thread.id.clone(), name: thread.name.clone(), cwd: cwd.to_owned(), items: Vec::new() }
    }

    pub fn add(&mut self, entry: &Entry) {
        // What Quire says between turns is no part of the thread, and can hold the address of a sign-in.
        if !entry.turn.is_empty() {
            self.items.push(Item::of(entry));
        }
    }

    pub fn text(&self, format: Format) -> String {
        match format {
            Format::Markdown => markdown::document(self),
            Format::Json => serde_json::to_string_pretty(self).expect("the paths came from JSON") + "\n",
        }
    }
}

pub struct Render(pub Export, pub Format);

impl Job for Render {
    type Output = String;

    fn run(self, _: &Machine) -> String {
        self.0.text(self.1)
    }
}

/// Writes a new file, in the format that its name asks for.
pub struct Save {
    pub typed: String,
    pub export: Export,
}

impl Job for Save {
    type Output = Result<PathBuf>;

    fn run(self, machine: &Machine) -> Self::Output {
        let path = expand(&self.typed, &self.export.cwd, machine);
        write_new(&path, &self.export.text(Format::of_file(&path))).map(|()| path)
    }
}

impl Format {
    pub fn of_file(path: &Path) -> Self {
        if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("json")) { Self::Json } else { Self::Markdown }
    }
}

impl Item {
    fn of(entry: &Entry) -> Self {
        let content = match &entry.body {
            Body::Prompt { text, images, .. } => Content::Prompt { text: text.source().into(), images: *images },
            Body::Answer(text) => Content::Answer { text: text.source().into() },
            Body::Reasoning(text) => Content::Reasoning { text: text.source().into() },
            Body::Plan(text) => Content::Plan { text: text.source().into() },
            Body::Checklist(steps) => Content::Checklist { steps: steps.clone() },
            Body::Command(command) => Content::Command {
                command: command.line.source().into(),
                by_user: command.by_user,
                exit_code: command.exit_code,
                output: command.output.text(),
            },
            Body::Patch(edits) => Content::Patch { files: edits.iter().map(File::of).collect() },
            Body::Tool(tool) => {
                Content::Tool { name: tool.title.clone(), detail: tool.detail.clone(), output: tool.output.text() }
            }
            Body::Compaction { .. } => Content::Compaction,
            Body::Notice(level, text) => {
                let level = match level {
                    Level::Info => "note",
                    Level::Warning => "warning",
                    Level::Error => "error",
                };
                Content::Notice { level, text: text.source().into() }
            }
            Body::Totals(totals) => {
                Content::TurnEnd { outcome: totals.status, seconds: totals.duration.map(|it| it.as_secs_f64()) }
            }
        };
        let rationale = match &entry.verdict {
            Some(Verdict::Reviewer { rationale, .. }) => rationale.clone(),
            _ => None,
        };
        let verdict = entry.verdict.as_ref().map(Verdict::label);
        Self { turn: entry.turn.clone(), status: entry.status, verdict, rationale, content }
    }
}

impl File {
    fn of(edit: &FileEdit) -> Self {
        let (change, moved_to) = match &edit.kind {
            EditKind::Add => ("add", None),
            EditKind::Replace => ("overwrite", None),
            EditKind::Delete => ("delete", None),
            EditKind::Update => ("edit", None),
            EditKind::Move(to) => ("move", Some(to.clone())),
        };
        Self { path: edit.path.clone(), change, moved_to, diff: unified(&edit.diff) }
    }
}

fn unified(diff: &Diff) -> String {
    let range = |lines: &std::ops::Range<u32>| {
        format!("{},{}", lines.start.saturating_sub(lines.is_empty().into()), lines.len())
    };
    let mut text = String::new();
    for hunk in diff.hunks() {
        text += &format!("@@ -{} +{} @@\n", range(&hunk.old), range(&hunk.new));
        for line in hunk.pieces.clone().map(|piece| diff.line(piece)) {
            let sign = match line.kind {
                LineKind::Context => ' ',
                LineKind::Added => '+',
                LineKind::Removed => '-',
                LineKind::Gap => continue,
            };
            text += &format!("{sign}{}\n", line.text);
        }
    }
    text
}
