//! Moving a thread into a git worktree of its own, and bringing its work back.

use std::path::PathBuf;

use crate::conversation::{ConversationId, Level, Options, Target};
use crate::jobs::threads::{BringBack, CheckWorktree, CreateWorktree, ReadWorktrees, RemoveWorktree, made_in_words};
use crate::protocol::UpdateSettings;
use crate::text;
use crate::ui::widgets::{Dialog, Item, Picker, short_path};
use crate::ui::{App, lifecycle};
use crate::workspace::{Unmerged, Worktree};

/// So that the choices stay on a small screen.
const MOST_FILES_NAMED: usize = 6;

pub fn open(app: &mut App, _: &str) {
    if !app.require_open_thread() {
        return;
    } else if app.setup.remote.as_ref().is_some_and(|address| !address.shares_files()) {
        return app.flash(Level::Warning, "A worktree needs a server that sees this machine's files.");
    } else if app.tab().conversation.is_busy() {
        return app.flash(Level::Warning, "Wait for the turn to end, or stop it.");
    }
    let id = app.tab().id;
    app.job(ReadWorktrees(app.tab().conversation.cwd().to_owned()), move |app, found| match found {
        Err(error) => app.flash(Level::Error, format!("There can be no worktree here: {error:#}")),
        Ok(found) => match found.current {
            Some(worktree) => offer_way_back(app, id, worktree),
            None if found.made_here.is_empty() => offer_new(app, id, found.has_edits),
            None => pick(app, id, found.made_here, found.has_edits),
        },
    });
}

fn pick(app: &mut App, id: ConversationId, worktrees: Vec<Worktree>, has_edits: bool) {
    let earlier =
        worktrees.into_iter().map(|it| Item::new(Some(it.folder), it.branch).detail("Open a new thread in it"));
    let items = [Item::new(None, "New worktree").detail("Move this thread there")].into_iter().chain(earlier).collect();
    app.open(Picker::new("Worktrees", items, move |app, folder: Option<PathBuf>| match folder {
        Some(cwd) => drop(app.open_tab(Options { cwd, ..app.options_for(Target::New) })),
        None => offer_new(app, id, has_edits),
    }));
}

fn offer_new(app: &mut App, id: ConversationId, has_edits: bool) {
    if !has_edits {
        return create(app, id, false);
    }
    let body =
        "A worktree starts from the last commit. Your uncommitted edits can be copied into it, and stay here too.";
    let dialog = Dialog::new("Carry your uncommitted edits along?", body)
        .choice("Carry them along", move |app| create(app, id, true))
        .choice("Leave them behind", move |app| create(app, id, false));
    app.open(dialog.choice("Cancel", |_| {}));
}

fn create(app: &mut App, id: ConversationId, carry_edits: bool) {
    let Some(cwd) = app.tab_by_id(id).map(|tab| tab.conversation.cwd().to_owned()) else { return };
    app.flash(Level::Info, "Making the worktree…");
    app.job(CreateWorktree { cwd, carry_edits }, move |app, made| match made {
        Ok(made) => {
            app.flash = None;
            say(app, id, if made.left_behind.is_empty() { Level::Info } else { Level::Warning }, &made_in_words(&made));
            move_to(app, id, made.cwd);
        }
        Err(error) => say(app, id, Level::Error, &format!("Could not make the worktree: {error:#}")),
    });
}

fn move_to(app: &mut App, id: ConversationId, cwd: PathBuf) {
    let announcement = format!("Folder: {}", short_path(&cwd, None, &app.setup.folders.home));
    if let Some(tab) = app.tab_by_id(id) {
        tab.conversation.change(UpdateSettings { cwd: Some(cwd), ..UpdateSettings::default() }, &announcement);
    }
}

fn offer_way_back(app: &mut App, id: ConversationId, worktree: Worktree) {
    let origin = short_path(&worktree.origin, None, &app.setup.folders.home);
    let body = format!("Bringing the work back merges it into {origin}, where it shows as uncommitted edits.");
    let (kept, removed) = (worktree.clone(), worktree.clone());
    let dialog = Dialog::new(format!("Worktree {}", worktree.branch), &body)
        .choice("Bring the work back", move |app| bring_back(app, id, kept, false))
        .choice("Bring it back and remove", move |app| bring_back(app, id, removed, true))
        .choice("Remove", move |app| check_removal(app, id, worktree));
    app.open(dialog);
}

fn bring_back(app: &mut App, id: ConversationId, worktree: Worktree, then_remove: bool) {
    app.job(BringBack(worktree.clone()), move |app, outcome| {
        let outcome = match outcome {
            Ok(outcome) => outcome,
            Err(error) => return say(app, id, Level::Error, &format!("Could not bring the work back: {error:#}")),
        };
        let origin = short_path(&worktree.origin, None, &app.setup.folders.home);
        say(app, id, Level::Info, &format!("Brought {} back to {origin}.", text::count(outcome.changed.len(), "file")));
        for file in &outcome.left_alone {
            say(app, id, Level::Warning, &format!("Not brought back: {} {}.", file.path.display(), file.conflict));
        }
        if then_remove {
            check_removal(app, id, worktree);
        }
    });
}

fn check_removal(app: &mut App, id: ConversationId, worktree: Worktree) {
    if app.tabs.iter().any(|tab| tab.id != id && tab.conversation.cwd().starts_with(&worktree.folder)) {
        return say(app, id, Level::Warning, "The worktree stays: another tab is open in it.");
    }
    let except = app.tab_by_id(id).and_then(|tab| tab.conversation.thread_id().map(str::to_owned));
    app.job(CheckWorktree { worktree: worktree.clone(), except }, move |app, unmerged| match unmerged {
        Err(error) => say(app, id, Level::Warning, &format!("The worktree stays: {error:#}")),
        Ok(unmerged) if unmerged.is_empty() => remove(app, id, worktree, unmerged),
        Ok(unmerged) => {
            let dialog = Dialog::new("Delete work that exists only here?", &losses(&unmerged)).warning();
            let dialog = dialog.choice("Keep the worktree", |_| {});
            app.open(dialog.choice("Delete it", move |app| remove(app, id, worktree, unmerged)));
        }
    });
}

fn losses(unmerged: &Unmerged) -> String {
    let files = unmerged.files.iter().map(|path| path.display().to_string());
    let uncovered = unmerged.not_covered.iter().map(|it| format!("{} ({})", it.path.display(), it.reason));
    let commits = unmerged.has_loose_commits.then(|| "Commits that are on no branch".to_owned());
    let mut lines: Vec<String> = commits.into_iter().chain(files).chain(uncovered).collect();
    let more = lines.split_off(lines.len().min(MOST_FILES_NAMED)).len();
    lines.extend((more > 0).then(|| format!("and {more} more")));
    lines.join("\n")
}

fn remove(app: &mut App, id: ConversationId, worktree: Worktree, agreed: Unmerged) {
    app.job(RemoveWorktree { worktree: worktree.clone(), agreed }, move |app, outcome| match outcome {
        Ok(keeps_branch) => {
            let branch = format!(" Its commits are kept on the branch {}.", worktree.branch);
            say(app, id, Level::Info, &format!("Removed the worktree.{}", if keeps_branch { &branch } else { "" }));
            move_to(app, id, worktree.origin);
        }
        Err(error) => say(app, id, Level::Error, &format!("Could not remove the worktree: {error:#}")),
    });
}

fn say(app: &mut App, id: ConversationId, level: Level, text: &str) {
    app.tab_by_id(id).into_iter().for_each(|tab| tab.conversation.notice(level, text));
}

/// The footer's branch goes with the folder, which Codex changes a moment after it is asked to.
pub fn follow(app: &mut App) {
    let (id, cwd) = (app.tab().id, app.tab().conversation.cwd());
    if app.threads.folder_shown != cwd {
        app.threads.folder_shown = cwd.to_owned();
        lifecycle::read_branch(app, id);
    }
}
