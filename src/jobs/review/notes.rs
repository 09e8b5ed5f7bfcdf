//! What stands beside a diff and outlasts the process: comments, Codex's findings, and the marks of seen files.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Serialize};
use uuid::Uuid;

use super::Subject;
use crate::codex::Machine;
use crate::jobs::Job;
use crate::store::StoreError;
use crate::text::Side;
use crate::workspace::resolve;

const NOTE: &str = "review-note";
const SEEN: &str = "review-seen";
/// A longer range is quoted by its start and its end.
const MOST_QUOTED_LINES: usize = 40;
/// Enough to know a line by, where a minified one would fill the message.
const MOST_QUOTED_BYTES: usize = 500;

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Note {
    key: String,
    pub author: Author,
    pub place: Place,
    pub text: String,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
pub enum Author {
    User,
    Codex,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Place {
    /// From the root.
    pub path: String,
    /// `None` for the file as a whole.
    pub lines: Option<Lines>,
}

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Lines {
    pub side: Side,
    pub first: u32,
    pub last: u32,
    /// The text of the last line, by which the note follows it when the file changes.
    pub anchor: String,
    /// Each with the sign that it has in the diff.
    pub quote: Vec<String>,
}

impl Note {
    /// Each has a record of its own, so two terminals never overwrite each other's.
    pub fn new(subject: &Subject, author: Author, place: Place, text: String) -> Self {
        Self { key: format!("{}\n{}", subject.key(), Uuid::new_v4()), author, place, text }
    }

    pub fn is(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Place {
    /// Such as `src/cart.rs:40-42`.
    pub fn label(&self) -> String {
        let Some(Lines { side, first, last, .. }) = self.lines else { return self.path.clone() };
        let end = if last > first { format!("-{last}") } else { String::new() };
        format!("{}:{first}{end}{}", self.path, if side == Side::Old { " (removed)" } else { "" })
    }
}

/// Keeps the first and the last lines of a quote that is too long.
pub fn abridged(mut quote: Vec<String>) -> Vec<String> {
    if quote.len() > MOST_QUOTED_LINES {
        quote.splice(MOST_QUOTED_LINES / 2..quote.len() - MOST_QUOTED_LINES / 2, [" …".to_owned()]);
    }
    for line in quote.iter_mut().filter(|line| line.len() > MOST_QUOTED_BYTES) {
        line.replace_range(line.floor_char_boundary(MOST_QUOTED_BYTES).., "…");
    }
    quote
}

/// One message that quotes the place of each comment.
pub fn message(preface: &str, comments: &[&Note]) -> String {
    let mut message = if preface.is_empty() { "Please address these review comments." } else { preface }.to_owned();
    for Note { place, text, .. } in comments {
        message += &format!("\n\n{}\n", place.label());
        if let Some(Lines { quote, .. }) = &place.lines {
            let quote = quote.join("\n");
            let backticks = quote.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
            let fence = "`".repeat(backticks.max(2) + 1);
            message += &format!("{fence}diff\n{quote}\n{fence}\n");
        }
        message += text;
    }
    message
}

#[derive(Default)]
pub struct Marks {
    pub notes: Vec<Note>,
    /// The fingerprint that each file had when it was marked.
    pub seen: HashMap<String, String>,
}

pub struct ReadMarks(pub Subject);

impl Job for ReadMarks {
    type Output = Result<Marks, StoreError>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        // What was written before the thread's first turn is kept under its folder.
        let mut owners = vec![Subject { thread: None, ..self.0.clone() }.key(), self.0.key()];
        owners.dedup();
        let mut marks = Marks::default();
        for prefix in owners.into_iter().map(|owner| owner + "\n") {
            let store = machine.store();
            marks.notes.extend(store.list(NOTE, &prefix)?.into_iter().map(|(_, note)| note));
            marks
                .seen
                .extend(store.list(SEEN, &prefix)?.into_iter().map(|(key, seen)| (key[prefix.len()..].into(), seen)));
        }
        Ok(marks)
    }
}

pub enum SaveMark {
    Note(Note),
    Removed(Vec<Note>),
    /// An empty fingerprint takes the mark off.
    Seen {
        owner: String,
        path: String,
        fingerprint: String,
    },
}

impl Job for SaveMark {
    type Output = Result<(), StoreError>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        let store = machine.store();
        match self {
            Self::Note(note) => store.put(NOTE, &note.key, &note),
            Self::Removed(notes) => notes.iter().try_for_each(|note| store.remove(NOTE, &note.key)),
            Self::Seen { owner, path, fingerprint } => store.put(SEEN, &format!("{owner}\n{path}"), &fingerprint),
        }
    }
}

/// Puts the findings in the text of a review in the place of those of the last one, and counts them.
pub struct SaveFindings(pub Subject, pub String);

impl Job for SaveFindings {
    type Output = anyhow::Result<usize>;

    fn run(self, machine: &Machine) -> Self::Output {
        let Self(subject, review) = self;
        let checkpoints = subject.checkpoints(machine);
        let root = checkpoints.root()?;
        let mut earlier = ReadMarks(subject.clone()).run(machine)?.notes;
        earlier.retain(|note| note.author == Author::Codex);
        SaveMark::Removed(earlier).run(machine)?;
        let findings = findings(&review);
        for Finding { text, path, first, last } in &findings {
            let path = resolve(&subject.cwd.join(path));
            let path = path.strip_prefix(&root).unwrap_or(&path);
            let bytes = checkpoints.current(path).unwrap_or_default().map(|content| content.bytes).unwrap_or_default();
            let place = Place { path: path.display().to_string(), lines: quoted(&bytes, *first, *last) };
            SaveMark::Note(Note::new(&subject, Author::Codex, place, text.trim().to_owned())).run(machine)?;
        }
        Ok(findings.len())
    }
}

fn quoted(file: &[u8], first: u32, last: u32) -> Option<Lines> {
    let (file, first) = (String::from_utf8_lossy(file), first.max(1));
    let lines: Vec<&str> = file.lines().take(last.max(first) as usize).skip(first as usize - 1).collect();
    let (anchor, last) = ((*lines.last()?).to_owned(), first + lines.len() as u32 - 1);
    Some(Lines {
        side: Side::New,
        first,
        last,
        anchor,
        quote: abridged(lines.iter().map(|line| format!(" {line}")).collect()),
    })
}

#[derive(Debug, PartialEq)]
struct Finding {
    text: String,
    path: PathBuf,
    first: u32,
    last: u32,
}

/// Codex gives each as `- TITLE — PATH:FIRST-LAST`, with its body indented below.
fn findings(review: &str) -> Vec<Finding> {
    static HEADING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"^- (.*) — (.+):([0-9]{1,9})-([0-9]{1,9})$").expect("the pattern is valid"));
    let mut findings: Vec<Finding> = Vec::new();
    for line in review.lines() {
        if let Some((_, [title, path, first, last])) = HEADING.captures(line).map(|found| found.extract()) {
            let [first, last] = [first, last].map(|number| number.parse().unwrap_or_default());
            findings.push(Finding { text: title.to_owned(), path: Path::new(path).to_owned(), first, last });
        } else if let Some((finding, body)) = findings.last_mut().zip(line.strip_prefix("  ")) {
            finding.text.extend(["\n", body]);
        }
    }
    findings
}
