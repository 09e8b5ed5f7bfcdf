//! What Quire saw of an item and Codex's history does not keep, so that a resume tells the same story.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Conversation, DiskTask, Entry, Seq, Signal, Status};
use crate::protocol::{ChecklistStep, Item, TurnError};

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
#[serde(default)]
pub struct Note {
    pub id: String,
    /// The entry before this one, which gives it its place when Codex has no item for it.
    pub after: Option<String>,
    pub kept: Option<Kept>,
    pub status: Option<Status>,
    pub verdict: Option<Verdict>,
    /// How full the context was before and after a compaction.
    pub tokens: Option<(u64, u64)>,
    /// For each added file that took another's place, the hunks between the two.
    pub replaced: Vec<(PathBuf, String)>,
    /// What a command printed before it was stopped.
    pub output: Option<String>,
}

/// Something that is in no history.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum Kept {
    Item(Item),
    Checklist(Vec<ChecklistStep>),
    /// A tool call for which Codex sent no item.
    Call {
        title: String,
        detail: String,
        output: String,
    },
    /// What the turn may do.
    Access(super::Access),
    /// Why Quire stopped a turn that could only have failed.
    Failure(TurnError),
}

/// Who let an item through or turned it down.
#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub enum Verdict {
    Approved,
    Rejected,
    /// The second try of a patch was rejected, after the first had failed part of the way.
    RejectedRetry,
    /// Rejected by a run, which has nobody to ask.
    Unattended,
    SafeList,
    EditRule,
    Reviewing,
    Reviewer {
        approved: bool,
        rationale: Option<String>,
    },
}

impl Verdict {
    pub fn is_refusal(&self) -> bool {
        matches!(self, Self::Rejected | Self::RejectedRetry | Self::Unattended | Self::Reviewer { approved: false, .. })
    }

    pub fn label(&self) -> &'static str {
        match self {
            Self::Approved => "approved by you",
            Self::Rejected => "rejected by you",
            Self::RejectedRetry => "rejected by you, but may be partly applied",
            Self::Unattended => "rejected, with nobody to ask",
            Self::SafeList => "allowed as read-only",
            Self::EditRule => "allowed as a project edit",
            Self::Reviewing => "with the reviewer",
            Self::Reviewer { approved: true, .. } => "approved by the reviewer",
            Self::Reviewer { approved: false, .. } => "denied by the reviewer",
        }
    }
}

impl Note {
    /// Adds what `newer` knows. Several terminals write notes on one item, and each saw only its own answers.
    pub fn merge(&mut self, newer: Self) {
        let older = std::mem::take(self);
        *self = Self {
            id: newer.id,
            after: older.after.or(newer.after),
            kept: newer.kept.or(older.kept),
            status: newer.status.or(older.status),
            verdict: newer.verdict.or(older.verdict),
            tokens: newer.tokens.or(older.tokens),
            replaced: if newer.replaced.is_empty() { older.replaced } else { newer.replaced },
            output: newer.output.or(older.output),
        };
    }
}

impl Conversation {
    /// Adds an entry that only its note will remember.
    pub(super) fn add_noted(&mut self, turn: &str, note: Note) {
        if let Some(entry) = Entry::of_note(turn, &note) {
            let seq = self.transcript.put(entry);
            self.annotate(seq, note);
            self.signal(Signal::Settled(seq));
        }
    }

    /// Applies a note to an entry, and stores it.
    pub(super) fn annotate(&mut self, seq: Seq, mut note: Note) {
        let Some(turn) = self.transcript.get(seq).map(|entry| entry.turn.clone()) else { return };
        let earlier = (self.transcript.range().start..seq).rev().filter_map(|seq| self.transcript.get(seq));
        let before = earlier.into_iter().find(|entry| !entry.turn.is_empty()).filter(|entry| entry.turn == turn);
        note.after = before.map(|entry| entry.id.clone());
        let Some(entry) = self.transcript.get_mut(seq) else { return };
        note.id = entry.id.clone();
        entry.apply(&note);
        self.disk(DiskTask::SaveNote { turn, note: Box::new(note) });
    }
}
