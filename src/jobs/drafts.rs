//! Drafts and prompt history, which survive even a kill.

use std::fs::{self, DirBuilder, File};
use std::os::unix::fs::DirBuilderExt;
use std::path::PathBuf;
use std::sync::OnceLock;

use serde::{Deserialize, Serialize};

use super::Job;
use crate::codex::Machine;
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
    fn key(&self, machine: &Machine) -> String {
        format!("{}\n{}\n{}", self.home, writer(machine), self.tab)
    }
}

/// This process's name in the store. It holds a lock on a file of that name for as long as it lives, since its process
/// id may be another's by the next launch, or in a container always the same.
fn writer(machine: &Machine) -> &'static str {
    static WRITER: OnceLock<(String, Option<File>)> = OnceLock::new();
    let (name, _lock) = WRITER.get_or_init(|| {
        let (name, folder) = (uuid::Uuid::new_v4().to_string(), writers(machine));
        let lock = || {
            DirBuilder::new().recursive(true).mode(0o700).create(&folder).ok()?;
            // It gets its name only once it is locked, or it could be swept away.
            let file = tempfile::NamedTempFile::new_in(&machine.folders().state).ok()?;
            file.as_file().lock().ok()?;
            file.persist(folder.join(&name)).ok()
        };
        let lock = lock();
        (name, lock)
    });
    name
}

fn writers(machine: &Machine) -> PathBuf {
    machine.folders().state.join("writers")
}

fn sweep_writers(machine: &Machine) {
    for path in fs::read_dir(writers(machine)).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if File::open(&path).is_ok_and(|file| file.try_lock_shared().is_ok()) {
            let _ = fs::remove_file(path);
        }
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
            store.put(DRAFT, &if self.is_released { released } else { self.place.key(machine) }, &self.draft)?;
        }
        if self.draft.is_empty() || self.is_released {
            store.remove(DRAFT, &self.place.key(machine))?;
        }
        self.moved_from.map_or(Ok(()), |earlier| store.remove(DRAFT, &earlier.key(machine)))
    }
}

/// Moves the newest draft that was left at this home to this place, and gives it.
pub struct AdoptDraft(pub DraftPlace);

impl Job for AdoptDraft {
    type Output = Result<Option<Draft>, StoreError>;

    fn run(self, machine: &Machine) -> Self::Output {
        let store = machine.store();
        let prefix = format!("{}\n", self.0.home);
        sweep_writers(machine);
        let is_left = |key: &str| {
            let name = key[prefix.len()..].split('\n').next().unwrap_or_default();
            name != writer(machine) && !writers(machine).join(name).exists()
        };
        let Some((key, draft)) = store.list::<Draft>(DRAFT, &prefix)?.into_iter().rfind(|(key, _)| is_left(key)) else {
            return Ok(None);
        };
        // It is written before it is taken, so that a kill in between cannot lose it.
        store.put(DRAFT, &self.0.key(machine), &draft)?;
        if store.take::<Draft>(DRAFT, &key)?.is_none() {
            return store.remove(DRAFT, &self.0.key(machine)).map(|()| None);
        }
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
