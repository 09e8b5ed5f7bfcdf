//! A transcript's entry as plain text.

use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::conversation::{self, Body, EditKind, FileEdit, Level, Status};
use crate::protocol::{ChecklistStep, StepStatus};
use crate::text;

/// One thing that the model said or did.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Entry {
    /// What it is.
    pub kind: EntryKind,
    /// How it went.
    pub status: EntryStatus,
    /// A command line, a patch's files or a tool's name. Prose has none.
    pub title: String,
    /// The prose, or what a command or a tool printed.
    pub text: String,
    /// Of a command or a check that has ended.
    pub exit_code: Option<i32>,
}

/// What an [`Entry`] is.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum EntryKind {
    /// A message of the model's. The last is the final answer.
    Answer,
    /// A summary of the model's reasoning.
    Reasoning,
    /// The steps that the model means to take.
    Plan,
    /// A shell command of the model's.
    Command,
    /// An edit of files.
    Patch,
    /// Any other call, such as an MCP tool or a web search.
    Tool,
    /// A validating command of the caller's.
    Check,
    /// A remark of Codex's or of Quire's.
    Notice,
}

/// How an [`Entry`] went.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum EntryStatus {
    /// It has not ended.
    Running,
    /// It ended well.
    Done,
    /// It ended badly.
    Failed,
    /// It was not allowed.
    Rejected,
    /// It was cut short.
    Interrupted,
}

impl Entry {
    /// Gives `None` for what a run tells in other ways: prompts, totals, warnings and failures.
    pub(super) fn of(entry: &conversation::Entry, cwd: &Path) -> Option<Self> {
        let prose = |kind, text: &str| (kind, String::new(), text.to_owned());
        let (kind, title, text) = match &entry.body {
            Body::Answer(text) | Body::Plan(text) => prose(EntryKind::Answer, text.source()),
            Body::Reasoning(text) => prose(EntryKind::Reasoning, text.source()),
            Body::Checklist(steps) => prose(EntryKind::Plan, &steps.iter().map(step).collect::<Vec<_>>().join("\n")),
            Body::Command(command) => (EntryKind::Command, command.line.source().to_owned(), command.output.text()),
            Body::Patch(edits) => {
                let files: Vec<String> = edits.iter().map(|it| edit(it, cwd)).collect();
                (EntryKind::Patch, files.join(", "), String::new())
            }
            Body::Tool(tool) => {
                (EntryKind::Tool, format!("{} {}", tool.title, tool.detail).trim_end().to_owned(), tool.output.text())
            }
            Body::Compaction { .. } => (EntryKind::Notice, "Compact the context".to_owned(), String::new()),
            Body::Notice(Level::Info, text) => prose(EntryKind::Notice, text.source()),
            Body::Notice(..) | Body::Prompt { .. } | Body::Totals(_) => return None,
        };
        let status = match entry.status {
            Status::Proposed | Status::Running => EntryStatus::Running,
            Status::Done => EntryStatus::Done,
            Status::Failed => EntryStatus::Failed,
            Status::Rejected => EntryStatus::Rejected,
            Status::Interrupted => EntryStatus::Interrupted,
        };
        let has_exited = matches!(status, EntryStatus::Done | EntryStatus::Failed);
        let exit_code = match &entry.body {
            Body::Command(command) if has_exited => command.exit_code,
            _ => None,
        };
        Some(Self { kind, status, title, text, exit_code })
    }

    /// With a title of one line and only the last `lines` of the text, both safe to draw.
    pub(crate) fn for_tail(&self, lines: usize) -> Self {
        let mut last: Vec<_> = self.text.trim_end().lines().rev().take(lines).collect();
        last.reverse();
        let text = text::printable(&last.join("\n")).replace('\t', "    ");
        Self { title: text::clean(&self.title).into_owned(), text, ..*self }
    }
}

fn step(step: &ChecklistStep) -> String {
    let mark = match step.status {
        StepStatus::Completed => 'x',
        StepStatus::InProgress => '>',
        StepStatus::Pending => ' ',
    };
    format!("[{mark}] {}", step.step)
}

fn edit(edit: &FileEdit, cwd: &Path) -> String {
    let name = |path: &Path| path.strip_prefix(cwd).unwrap_or(path).display().to_string();
    let (path, lines) = (name(&edit.path), edit.diff.totals());
    let what = match &edit.kind {
        EditKind::Add => format!("add {path}"),
        EditKind::Replace => format!("overwrite {path}"),
        EditKind::Delete => format!("delete {path}"),
        EditKind::Update => format!("edit {path}"),
        EditKind::Move(to) => format!("move {path} to {}", name(to)),
    };
    format!("{what} +{} -{}", lines.added, lines.removed)
}
