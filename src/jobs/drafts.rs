//! Drafts and prompt history, which survive even a kill.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::Job;
use crate::codex::{Machine, is_alive};
use crate::conversation::Message;
pub use crate::store::HistoryKind;
use crate::store::StoreError;

const DRAFT: &str = "draft";

#[derive(Clone, Debug, Default, Deserialize, PartialEq, Serialize)]
pub struct Draft {
    pub text: String,
    pub images: Vec<PathBuf>,
    pub is_shell: bool,
    /// Sent, but not yet echoed by Codex.
    pub undelivered: Vec<Message>,
}

impl Draft {
    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.images.is_empty() && self.undelivered.is_empty()
    }
}

/// Whose a draft is. Each tab of each process has a place of its own, so two terminals never overwrite each other.
#[derive(Clone, Debug, PartialEq)]
pub struct DraftPlace {
    /// A thread's id, or the folder of a thread that has not started.
    pub home: String,
    pub tab: u64,
}

impl DraftPlace {
    fn key(&self) -> String {
        format!("{}\n{}\n{}", self.home, std::process::id(), self.tab)
    }
}

pub struct SaveDraft {
    pub draft: Draft,
    pub place: DraftPlace,
    pub moved_from: Option<DraftPlace>,
    /// The tab is closing, so this process may take the draft up again.
    pub is_released: bool,
}

impl Job for SaveDraft {
    type Output = Result<(), StoreError>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        let store = machine.store();
        let released = format!("{}\nreleased\n{}", self.place.home, uuid::Uuid::new_v4());
        if !self.draft.is_empty() {
            store.put(DRAFT, &if self.is_released { released } else { self.place.key() }, &self.draft)?;
        }
        if self.draft.is_empty() || self.is_released {
            store.remove(DRAFT, &self.place.key())?;
        }
        self.moved_from.map_or(Ok(()), |earlier| store.remove(DRAFT, &earlier.key()))
    }
}

/// Moves the newest draft that was left at this home to this place, and gives it.
pub struct AdoptDraft(pub DraftPlace);

impl Job for AdoptDraft {
    type Output = Result<Option<Draft>, StoreError>;

    fn run(self, machine: &Machine) -> Self::Output {
        let store = machine.store();
        let prefix = format!("{}\n", self.0.home);
        let is_left =
            |key: &str| !key[prefix.len()..].split('\n').next().and_then(|pid| pid.parse().ok()).is_some_and(is_alive);
        let Some((key, draft)) = store.list::<Draft>(DRAFT, &prefix)?.into_iter().rfind(|(key, _)| is_left(key)) else {
            return Ok(None);
        };
        store.put(DRAFT, &self.0.key(), &draft)?;
        store.remove(DRAFT, &key)?;
        Ok(Some(draft))
    }
}

pub struct Remember(pub HistoryKind, pub String);

impl Job for Remember {
    type Output = Result<(), StoreError>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        machine.store().remember(self.0, &self.1)
    }
}

/// Oldest first.
pub struct ReadHistory(pub HistoryKind);

impl Job for ReadHistory {
    type Output = Vec<String>;
    const IS_QUICK: bool = true;

    fn run(self, machine: &Machine) -> Self::Output {
        machine.store().history(self.0).unwrap_or_default()
    }
}
