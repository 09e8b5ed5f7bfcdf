//! What conversations need from the store and from the project's files. All of it is quick.

use std::fs;
use std::path::{Component, Path, PathBuf};

use super::account::user_config;
use super::{Host, Machine};
use crate::conversation::{DiskTask, Event, Note, PathFacts, Picked, Queue, QueueEdit, QueueOutcome, knows_folder};
use crate::store::StoreError;
use crate::workspace::{repository_root, resolve};

const NOTE: &str = "note";
const PICK: &str = "pick";
const QUEUE: &str = "queue";
/// Folders whose files decide what runs later, so that editing them is never a plain edit.
const PROTECTED: [&str; 3] = [".git", ".codex", ".agents"];
/// An overwritten file that is larger than this is named, but not compared.
const LARGEST_COMPARED_BYTES: u64 = 2 << 20;

/// A failure of the store is told, and the work goes on as if nothing had been stored.
pub(super) fn perform(machine: &Machine, task: DiskTask, host: &Host) -> Vec<Event> {
    let mut failure = None;
    let mut kept = |error: StoreError| failure = Some(format!("Something is not being saved: {error}"));
    let event = match task {
        DiskTask::RecognizeFolder(cwd) => {
            let is_known = || knows_folder(&user_config(&machine.folders().codex_home), &project_roots(&cwd));
            (matches!(host, Host::Launch(_)) && is_known()).then_some(Event::FolderIsKnown)
        }
        DiskTask::Locate(cwd) => Some(Event::Located(project_roots(&cwd))),
        DiskTask::Inspect { request, project, paths } => Some(Event::Inspected(
            request,
            if host.shares_files() { inspect(&project, &paths) } else { PathFacts::default() },
        )),
        DiskTask::Recall(history) => {
            let notes =
                history.page.data.iter().map(|turn| machine.notes(&turn.id).map_err(&mut kept).unwrap_or_default());
            let notes = notes.collect();
            Some(Event::Recalled(history, notes))
        }
        DiskTask::SaveNote { turn, note } => {
            let key = format!("{turn}/{}", note.id);
            let merged = machine.store().update(NOTE, &key, |stored: Option<Note>| {
                let mut stored = stored.unwrap_or_default();
                stored.merge(*note);
                stored
            });
            let _ = merged.map_err(&mut kept);
            None
        }
        DiskTask::Pick { thread, edit } => {
            let store = machine.store();
            let stored: Option<Picked> = store.get(PICK, &thread).map_err(&mut kept).unwrap_or_default();
            let edited = edit.apply(stored.as_ref());
            if let Some(picked) = &edited {
                let _ = store.put(PICK, &thread, picked).map_err(&mut kept);
            }
            Some(Event::Picked(edited.or(stored)))
        }
        DiskTask::Queue { thread, edit } => {
            let unsaved = match &edit {
                QueueEdit::Add(message) | QueueEdit::Replace(message) => vec![message.clone()],
                _ => Vec::new(),
            };
            let edited = edit_queue(machine, &thread, edit).map_err(&mut kept);
            let stored = || machine.queue(&thread).unwrap_or_default();
            let (queue, outcome) = edited.unwrap_or_else(|()| (stored(), QueueOutcome::TakenBack(unsaved)));
            Some(Event::Queue(queue, outcome))
        }
    };
    event.into_iter().chain([machine.take_store_problem(), failure].into_iter().flatten().map(Event::Trouble)).collect()
}

impl Machine {
    pub fn notes(&self, turn: &str) -> Result<Vec<Note>, StoreError> {
        Ok(self.store().list(NOTE, &format!("{turn}/"))?.into_iter().map(|(_, note)| note).collect())
    }

    pub fn queue(&self, thread: &str) -> Result<Queue, StoreError> {
        Ok(self.store().get(QUEUE, thread)?.unwrap_or_default())
    }
}

fn edit_queue(machine: &Machine, thread: &str, edit: QueueEdit) -> Result<(Queue, QueueOutcome), StoreError> {
    let apply = |queue: &mut Queue, edit| queue.apply(edit, std::process::id(), super::is_alive);
    // Most edits find an empty queue, and need no write.
    let stored = machine.queue(thread)?;
    let mut queue = stored.clone();
    let mut outcome = apply(&mut queue, edit.clone());
    if queue != stored {
        queue = machine.store().update(QUEUE, thread, |stored: Option<Queue>| {
            let mut queue = stored.unwrap_or_default();
            outcome = apply(&mut queue, edit);
            queue
        })?;
    }
    Ok((queue, outcome))
}

/// Codex looks for trust under the folder, its repository, and the repository that a worktree belongs to.
fn project_roots(cwd: &Path) -> Vec<PathBuf> {
    let cwd = resolve(cwd);
    let repository = repository_root(&cwd);
    let main_repository = repository.as_ref().and_then(|root| {
        let pointer = fs::read_to_string(root.join(".git")).ok()?;
        let own_data = resolve(&root.join(pointer.strip_prefix("gitdir:")?.trim()));
        let worktrees = own_data.parent().filter(|folder| folder.ends_with(".git/worktrees"))?;
        Some(worktrees.parent()?.parent()?.to_owned())
    });
    [Some(cwd), repository, main_repository].into_iter().flatten().collect()
}

fn inspect(project: &Path, paths: &[PathBuf]) -> PathFacts {
    let project = resolve(project);
    let is_inside = |path: &PathBuf| {
        let resolved = resolve(path);
        let is_plain =
            |part| matches!(part, Component::Normal(name) if !PROTECTED.iter().any(|it| name.eq_ignore_ascii_case(it)));
        // What is still a link after resolving leads nowhere yet, and a write would follow it.
        path.is_absolute()
            && !resolved.ancestors().any(Path::is_symlink)
            && resolved.strip_prefix(&project).is_ok_and(|relative| relative.components().all(is_plain))
    };
    let misleads_git = |path: &PathBuf| {
        let resolved = resolve(path);
        resolved
            .ancestors()
            .take_while(|folder| !folder.join(".git").exists())
            .any(|folder| folder.join("HEAD").exists())
    };
    let content = |path: &PathBuf| {
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let text = (metadata.len() <= LARGEST_COMPARED_BYTES).then(|| fs::read_to_string(path).ok()).flatten();
        Some((path.clone(), text.unwrap_or_else(|| format!("({} bytes that are not shown)\n", metadata.len()))))
    };
    PathFacts {
        inside_project: paths.iter().all(is_inside),
        in_false_repository: paths.iter().any(misleads_git),
        existing: paths.iter().filter_map(content).collect(),
    }
}
