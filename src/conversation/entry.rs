//! One thing in a transcript, made from an item or by Quire itself.

use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::note::Kept;
use super::{Note, Verdict, rules};
use crate::protocol::{
    ChangeKind, ChecklistStep, CommandAction, CommandExecution, FileChange, Item, ItemKind, ItemStatus, TurnStatus,
    UserInput,
};
use crate::text::{self, Diff, Ink, Markdown, Output, Plain};

/// All that Codex keeps of the output of a `$` command that was stopped.
const ABORTED: &str = "command aborted by user";

/// More than a folded command shows, even of its longest lines.
const ENDING_BYTES: usize = 40 << 10;

pub struct Entry {
    /// Empty for a notice that belongs to no turn.
    pub turn: String,
    pub id: String,
    pub status: Status,
    pub verdict: Option<Verdict>,
    pub body: Body,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    /// Waits for an approval, and has done nothing yet.
    Proposed,
    Running,
    Done,
    Failed,
    Rejected,
    Interrupted,
}

pub enum Body {
    Prompt {
        text: Plain,
        images: usize,
        message_id: Option<String>,
    },
    Answer(Markdown),
    Reasoning(Markdown),
    /// A plan proposed in plan mode.
    Plan(Markdown),
    /// The steps that the agent is working through.
    Checklist(Vec<ChecklistStep>),
    Command(Box<Command>),
    Patch(Vec<FileEdit>),
    Tool(Box<Tool>),
    Compaction {
        tokens: Option<(u64, u64)>,
    },
    Notice(Level, Plain),
    Totals(Totals),
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Level {
    Info,
    Warning,
    Error,
}

pub struct Command {
    pub line: Plain,
    pub by_user: bool,
    /// What it did in a few words, if it plainly only read.
    pub summary: Option<String>,
    pub output: Output,
    /// The last lines of a long output, and how many come before them, so that showing it folded reads no more.
    pub ending: Option<(Output, usize)>,
    pub exit_code: Option<i32>,
    pub duration: Option<Duration>,
}

pub struct FileEdit {
    pub path: PathBuf,
    pub kind: EditKind,
    pub diff: Diff,
}

#[derive(Clone, Debug, PartialEq)]
pub enum EditKind {
    Add,
    /// An add where there already was a file.
    Replace,
    Delete,
    Update,
    Move(PathBuf),
}

/// Any other work: an MCP call, a search, a sub-agent, or a kind of item that Quire does not know.
#[derive(Default)]
pub struct Tool {
    pub title: String,
    pub detail: String,
    pub output: Output,
    pub duration: Option<Duration>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Totals {
    pub status: TurnStatus,
    pub files: usize,
    pub lines: text::Totals,
    pub commands: usize,
    pub failed: usize,
    pub rejected: usize,
    /// The turn holds one entry and nothing else.
    pub is_lone: bool,
    pub duration: Option<Duration>,
}

impl Entry {
    pub(super) fn new(turn: &str, id: &str, status: Status, body: Body) -> Self {
        Self { turn: turn.to_owned(), id: id.to_owned(), status, verdict: None, body }
    }

    pub(super) fn notice(level: Level, text: &str) -> Self {
        let ink = match level {
            Level::Info => Ink::Muted,
            Level::Warning => Ink::Warning,
            Level::Error => Ink::Error,
        };
        Self::new("", "", Status::Done, Body::Notice(level, Plain::new(text, ink)))
    }

    /// Gives `None` for an item with nothing to show. `unstated` is the status of kinds that carry none.
    pub(super) fn of_item(turn: &str, item: Item, unstated: Status) -> Option<Self> {
        let tool =
            |title: &str, detail: String| Body::Tool(Box::new(Tool { title: title.into(), detail, ..Tool::default() }));
        let (status, body) = match item.kind {
            ItemKind::UserMessage { client_id, content } => (Status::Done, prompt(client_id, &content)),
            ItemKind::AgentMessage { text } => (unstated, Body::Answer(Markdown::new(text))),
            ItemKind::Plan { text } => (unstated, Body::Plan(Markdown::new(text))),
            ItemKind::Reasoning { summary } if summary.concat().is_empty() => return None,
            ItemKind::Reasoning { summary } => (unstated, Body::Reasoning(Markdown::new(summary.join("\n\n")))),
            ItemKind::CommandExecution(execution) => command(execution),
            ItemKind::FileChange { changes, status } => {
                (status.into(), Body::Patch(changes.iter().map(FileEdit::new).collect()))
            }
            ItemKind::McpToolCall { server, tool, status, arguments, result, error, duration_ms } => {
                let said = error.map(|error| error.message).or_else(|| Some(content_text(&result?.content)));
                let has_arguments = arguments.as_object().is_some_and(|arguments| !arguments.is_empty());
                let call = Tool {
                    title: format!("{server}.{tool}"),
                    detail: if has_arguments { arguments.to_string() } else { String::new() },
                    output: Output::new(&said.unwrap_or_default()),
                    duration: duration_ms.map(Duration::from_millis),
                };
                (status.into(), Body::Tool(Box::new(call)))
            }
            ItemKind::CollabAgentToolCall { tool: name, status, prompt, .. } => {
                (status.into(), tool(&format!("Sub-agent: {}", in_words(&name)), prompt.unwrap_or_default()))
            }
            ItemKind::SubAgentActivity { kind, agent_path, .. } => {
                (unstated, tool(&format!("Sub-agent {}", agent_name(&agent_path)), kind))
            }
            ItemKind::WebSearch { query } => (unstated, tool("Web search", query)),
            ItemKind::ImageView { path } => (unstated, tool("Viewed", path.display().to_string())),
            ItemKind::EnteredReviewMode { review } => (unstated, tool("Review of", review)),
            // The same text follows as an ordinary answer.
            ItemKind::ExitedReviewMode { .. } => return None,
            ItemKind::ContextCompaction => (unstated, Body::Compaction { tokens: None }),
            ItemKind::Unknown { name, status } => {
                let stated = status.and_then(|status| ItemStatus::deserialize(status).ok());
                (stated.map_or(unstated, Status::from), tool(&in_words(&name), String::new()))
            }
        };
        Some(Self::new(turn, &item.id, status, body))
    }

    /// The entry for something that only a note remembers.
    pub(super) fn of_note(turn: &str, note: &Note) -> Option<Self> {
        let (status, body) = match note.kept.clone()? {
            Kept::Item(item) => return Self::of_item(turn, item, Status::Interrupted),
            Kept::Checklist(steps) => (Status::Done, Body::Checklist(steps)),
            Kept::Call { title, detail, output } => (
                Status::Done,
                Body::Tool(Box::new(Tool { title, detail, output: Output::new(&output), duration: None })),
            ),
            Kept::Access(_) | Kept::Failure(_) => return None,
        };
        Some(Self::new(turn, &note.id, status, body))
    }

    pub(super) fn apply(&mut self, note: &Note) {
        self.verdict = note.verdict.clone().or(self.verdict.take());
        self.status = note.status.unwrap_or(self.status);
        if self.status == Status::Interrupted && self.verdict.as_ref().is_some_and(Verdict::is_refusal) {
            self.status = Status::Rejected;
        }
        match &mut self.body {
            Body::Compaction { tokens } => *tokens = note.tokens.or(*tokens),
            Body::Command(command) if command.output.is_empty() => {
                command.output = Output::new(note.output.as_deref().unwrap_or_default());
            }
            Body::Patch(edits) => {
                for (path, hunks) in &note.replaced {
                    edits.iter_mut().filter(|edit| edit.path == *path).for_each(|edit| edit.replace(hunks));
                }
            }
            _ => {}
        }
    }

    pub fn is_open(&self) -> bool {
        matches!(self.status, Status::Proposed | Status::Running)
    }

    /// What the user or the model said, if that is what this is.
    pub(super) fn words(&self) -> Option<&str> {
        match &self.body {
            Body::Prompt { text, .. } => Some(text.source()),
            Body::Answer(markdown) | Body::Reasoning(markdown) | Body::Plan(markdown) => Some(markdown.source()),
            _ => None,
        }
    }

    pub(super) fn markdown_mut(&mut self) -> Option<&mut Markdown> {
        match &mut self.body {
            Body::Answer(markdown) | Body::Reasoning(markdown) | Body::Plan(markdown) => Some(markdown),
            _ => None,
        }
    }
}

impl From<ItemStatus> for Status {
    fn from(status: ItemStatus) -> Self {
        match status {
            ItemStatus::InProgress => Self::Running,
            ItemStatus::Completed => Self::Done,
            ItemStatus::Declined => Self::Rejected,
            ItemStatus::Interrupted => Self::Interrupted,
            ItemStatus::Failed => Self::Failed,
        }
    }
}

impl FileEdit {
    pub(super) fn new(change: &FileChange) -> Self {
        let name = change.moved_to().unwrap_or(&change.path).to_string_lossy();
        let (kind, diff) = match &change.kind {
            ChangeKind::Add => (EditKind::Add, Diff::added(name, &change.diff)),
            ChangeKind::Delete => (EditKind::Delete, Diff::deleted(name, &change.diff)),
            ChangeKind::Update { move_path } => {
                (move_path.clone().map_or(EditKind::Update, EditKind::Move), Diff::from_hunks(name, change.hunks()))
            }
        };
        Self { path: change.path.clone(), kind, diff }
    }

    pub(super) fn replace(&mut self, hunks: &str) {
        self.kind = EditKind::Replace;
        self.diff = Diff::from_hunks(self.path.to_string_lossy(), hunks);
    }
}

fn prompt(message_id: Option<String>, content: &[UserInput]) -> Body {
    let mut texts = Vec::new();
    let mut images = 0;
    for input in content {
        match input {
            UserInput::Text { text } => texts.push(text.as_str()),
            UserInput::LocalImage { .. } | UserInput::Image {} => images += 1,
            UserInput::Skill { .. } | UserInput::Unknown => {}
        }
    }
    Body::Prompt { text: Plain::new(&texts.join("\n"), Ink::Text), images, message_id }
}

fn command(execution: CommandExecution) -> (Status, Body) {
    let by_user = execution.is_by_user();
    let output = execution.aggregated_output.as_deref().unwrap_or_default();
    let was_stopped = by_user && execution.exit_code == Some(-1) && output.starts_with(ABORTED);
    let command = Command {
        line: Plain::code(&rules::script_of(&execution.command), "sh"),
        by_user,
        summary: if by_user { None } else { summary(&execution) },
        output: Output::new(if was_stopped { "" } else { output }),
        ending: if by_user { None } else { ending(output) },
        exit_code: execution.exit_code,
        duration: execution.duration_ms.map(Duration::from_millis),
    };
    (if was_stopped { Status::Interrupted } else { execution.status.into() }, Body::Command(Box::new(command)))
}

fn ending(output: &str) -> Option<(Output, usize)> {
    let before = &output[..output.floor_char_boundary(output.len().checked_sub(ENDING_BYTES)?)];
    let (earlier, last) = output.split_at(before.rfind('\n')? + 1);
    Some((Output::new(last), earlier.bytes().filter(|&byte| byte == b'\n').count()))
}

fn summary(execution: &CommandExecution) -> Option<String> {
    let phrase = |action: &CommandAction| match action {
        CommandAction::Read { name } => Some(format!("read {name}")),
        CommandAction::ListFiles { path } => Some(format!("listed {}", path.as_deref().unwrap_or("files"))),
        CommandAction::Search { query } => Some(format!("searched for {}", query.as_deref()?)),
        CommandAction::Unknown => None,
    };
    let phrases: Vec<String> = execution.command_actions.iter().map(phrase).collect::<Option<_>>()?;
    let is_true = !phrases.is_empty() && execution.status == ItemStatus::Completed;
    (is_true && rules::is_plainly_read_only(&execution.command)).then(|| capitalised(&phrases.join(" · ")))
}

/// The text in a list of content parts, with any other part named.
pub(super) fn content_text(parts: &[Value]) -> String {
    let text = |part: &Value| match part["text"].as_str() {
        Some(text) => text.to_owned(),
        None => format!("[{}]", part["type"].as_str().unwrap_or("content")),
    };
    parts.iter().map(text).collect::<Vec<_>>().join("\n")
}

pub(super) fn agent_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// `imageGeneration` as `Image generation`.
fn in_words(name: &str) -> String {
    let spaced = name.chars().flat_map(|c| c.is_uppercase().then_some(' ').into_iter().chain(c.to_lowercase()));
    capitalised(&spaced.collect::<String>())
}

pub(super) fn capitalised(text: &str) -> String {
    let mut characters = text.chars();
    characters.next().into_iter().flat_map(char::to_uppercase).chain(characters).collect()
}
