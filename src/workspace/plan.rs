//! Plans a rewind: what would happen to each file, and what cannot be restored.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use super::checkpoints::{Checkpoints, Project};
use super::content::{Content, StoredPath};
use super::disk;
use super::edits::{self, Conflict, Edit};
use super::error::Result;
use super::gaps::{Identity, NotCovered, Uncovered};
use super::history::{History, Step};
use super::merge::{Change, take_back};
use super::objects::Blobs;
use super::turn::{State, TurnRecord};

/// The preview of a rewind. The default plan changes no file, which suits a rewind of the conversation alone.
#[derive(Clone, Debug, Default)]
pub struct RewindPlan {
    /// In the order of their paths. Files that are as they were already are not listed.
    pub files: Vec<PlannedFile>,
    /// What changed during the turns, or may have, and stays as it is.
    pub not_restorable: Vec<Uncovered>,
    /// The turns with no checkpoint: made outside Quire, in a folder that was too large, or pruned since.
    pub unrecorded_turns: Vec<String>,
    pub(super) kept_folders: BTreeSet<StoredPath>,
}

#[derive(Clone, Debug)]
pub struct PlannedFile {
    pub path: PathBuf,
    pub action: Action,
    /// Whether the rewind will touch it. Set it as the user chooses; a conflict is left alone regardless.
    pub included: bool,
    /// Why it is not included by default.
    pub caution: Option<Caution>,
    /// Whether one of the agent's patches touched it. If not, a command changed it, or the user did while a turn ran.
    pub by_patch: bool,
    /// The file now.
    pub current: Option<Content>,
    /// The file after the rewind. For a conflict, it is the file before the turns, and only for show.
    pub restored: Option<Content>,
    /// For a conflict, the file as each later turn found it after someone else's edit.
    between: Vec<Content>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Action {
    /// It goes back to exactly what it was.
    Restore,
    /// The turns made it, and nobody has edited it since.
    Delete,
    /// The turns' changes are taken out, and the edits made between or after them stay.
    Merge,
    /// It is left alone.
    Conflict(Conflict),
}

/// Why a file is left out unless the user asks. It displays as a phrase that can follow the path.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Caution {
    /// With that thread's id.
    #[error("another thread patched it meanwhile")]
    OtherThread(String),
    #[error("the turn's end was not recorded, so this may be your own later edit")]
    NoEnd,
    #[error("{}", Conflict::OnlyCopy)]
    OnlyCopy,
}

impl Checkpoints {
    /// What taking back `turns`, given oldest first, would do. It changes none of the user's files.
    ///
    /// Interrupt a running turn and call [`Self::end_turn`] first.
    pub fn plan_rewind(&self, turns: &[String]) -> Result<RewindPlan> {
        let project = self.project()?;
        let mut history = project.history(turns)?;
        // In a turn with no end, only what its patches left is surely the agent's.
        for step in history.files.values_mut().flatten().filter(|step| !history.spans[step.span].has_end) {
            if let Some(patched) = &step.patched {
                step.after = patched.clone();
            }
        }
        let states = history.files.values().flatten().flat_map(|step| [&step.before, &step.after]);
        let blobs = project.store.get(states.filter_map(State::version))?;
        let others = match history.spans.iter().map(|span| span.began).min() {
            Some(began) => project.records_since(began)?,
            None => Vec::new(),
        };

        let mut plan = RewindPlan { not_restorable: history.outside().collect(), ..RewindPlan::default() };
        for (path, steps) in &history.files {
            match project.plan_steps(path, steps, &history, &blobs) {
                Ok(Some(file)) => {
                    let caution = caution(path, steps, &history, &others);
                    let by_patch = steps.iter().any(|step| step.patched.is_some());
                    plan.files.push(PlannedFile {
                        included: file.included && caution.is_none(),
                        caution,
                        by_patch,
                        ..file
                    });
                }
                Ok(None) => {}
                Err(reason) => plan.not_restorable.push(Uncovered { path: path.clone(), reason }),
            }
        }
        plan.mark_blocked(&project.root);
        plan.spare_only_copies();
        Ok(RewindPlan { unrecorded_turns: history.unrecorded_turns, kept_folders: history.bare_folders, ..plan })
    }
}

impl Project {
    fn plan_steps(
        &self,
        path: &Path,
        steps: &[Step],
        history: &History,
        blobs: &Blobs,
    ) -> Result<Option<PlannedFile>, NotCovered> {
        if let Some(reason) = steps.iter().find_map(|step| step.before.gap()) {
            return Err(reason);
        }
        let current = disk::read_exactly(&self.root, path).known()?;
        let content = |state: &State| state.version().map(|version| blobs.content(version));
        let mut changes = Vec::new();
        for step in steps {
            let before = content(&step.before);
            match step.after.gap() {
                None => changes.push((before, content(&step.after))),
                // The turn only made it ignored. A folder also reads as no file, and that must not pass for this.
                Some(_) if before == current && (current.is_some() || self.metadata(path).is_none()) => {}
                Some(reason) => return Err(reason),
            }
        }
        let file = PlannedFile::taking_back(path, current, &changes);
        if file.is_some() && self.was_moved_from_gap(path, history) { Err(NotCovered::Ignored) } else { Ok(file) }
    }

    /// Whether a turn moved it here from an ignored place, which makes it the only copy.
    fn was_moved_from_gap(&self, path: &Path, history: &History) -> bool {
        path.ancestors().any(|here| {
            let origin = self.metadata(here).and_then(|metadata| history.left_out.get(&Identity::of(&metadata)));
            origin.is_some_and(|origin| origin != here)
        })
    }
}

fn caution(path: &Path, steps: &[Step], history: &History, others: &[TurnRecord]) -> Option<Caution> {
    steps.iter().find_map(|step| {
        let span = &history.spans[step.span];
        let patched_meanwhile = |other: &&TurnRecord| {
            let noted = other.touched.get(path).and_then(|touched| touched.patched.as_ref()).map(|(time, _)| *time);
            let began = other.before.as_ref().map(|before| before.taken).or(noted);
            other.thread != span.thread && noted >= Some(span.began) && began <= Some(span.ended)
        };
        let other_thread =
            others.iter().find(patched_meanwhile).map(|other| Caution::OtherThread(other.thread.clone()));
        other_thread.or((!span.has_end && step.patched.is_none()).then_some(Caution::NoEnd))
    })
}

impl PlannedFile {
    /// `None` where the file would stay as it is.
    pub(super) fn taking_back(path: &Path, current: Option<Content>, changes: &[Change]) -> Option<Self> {
        let (original, _) = changes.first()?;
        let (action, restored) = match take_back(current.as_ref(), changes) {
            Ok(restored) if restored == current => return None,
            Ok(None) => (Action::Delete, None),
            Ok(restored) if restored == *original => (Action::Restore, original.clone()),
            Ok(restored) => (Action::Merge, restored),
            Err(conflict) => (Action::Conflict(conflict), original.clone()),
        };
        let included = !matches!(action, Action::Conflict(_));
        let edited = changes.windows(2).filter(|pair| !included && pair[0].1 != pair[1].0);
        let between = edited.filter_map(|pair| pair[1].0.clone()).collect();
        Some(Self {
            path: path.to_owned(),
            action,
            included,
            caution: None,
            by_patch: false,
            current,
            restored,
            between,
        })
    }

    pub fn is_written(&self) -> bool {
        self.included && !matches!(self.action, Action::Conflict(_))
    }
}

impl RewindPlan {
    pub(super) fn mark_blocked(&mut self, root: &Path) {
        let deleted = self.files.iter().filter(|file| file.action == Action::Delete);
        let deleted: HashSet<_> = deleted.map(|file| file.path.clone()).collect();
        for file in self.files.iter_mut().filter(|file| file.current.is_none()) {
            if edits::is_blocked(root, &file.path, &deleted) {
                file.action = Action::Conflict(Conflict::InTheWay);
                file.included = false;
            }
        }
    }

    /// A move is two changes. Where the text does not go back to its old file, taking it out of the new one loses it.
    pub(super) fn spare_only_copies(&mut self) {
        let mut unwritten: Vec<_> = (0..self.files.len()).filter(|&index| !self.files[index].is_written()).collect();
        while !unwritten.is_empty() {
            let files = unwritten.iter().map(|&index| &self.files[index]);
            let stranded: HashSet<_> = files
                .flat_map(|file| &lines(file.restored.iter().chain(&file.between)) - &lines(&file.current))
                .collect();
            let holds_stranded = |file: &PlannedFile| {
                let kept = lines(&file.restored);
                lines(&file.current).iter().any(|line| stranded.contains(line) && !kept.contains(line))
            };
            let written = self.files.iter().enumerate().filter(|(_, file)| file.is_written());
            unwritten = written.filter(|(_, file)| holds_stranded(file)).map(|(index, _)| index).collect();
            for &index in &unwritten {
                self.files[index].caution = Some(Caution::OnlyCopy);
                self.files[index].included = false;
            }
        }
    }

    pub(super) fn edits(&self) -> Vec<Edit> {
        let edit = |file: &PlannedFile| Edit {
            path: file.path.clone(),
            from: file.current.clone(),
            to: file.restored.clone(),
        };
        self.files.iter().filter(|file| file.is_written()).map(edit).collect()
    }
}

/// The lines that say something, which those of only spaces and punctuation do not.
fn lines<'a>(contents: impl IntoIterator<Item = &'a Content>) -> HashSet<&'a [u8]> {
    let all = contents.into_iter().flat_map(|content| content.bytes.split(|&byte| byte == b'\n'));
    all.filter(|line| line.iter().any(|byte| !byte.is_ascii_whitespace() && !byte.is_ascii_punctuation())).collect()
}
