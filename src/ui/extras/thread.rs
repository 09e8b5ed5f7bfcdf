//! Small changes to the thread: its speed, its folder, and the guide that `/init` asks for.

use std::path::{Path, PathBuf};

use crate::conversation::{ConversationId, Level, Message, Policy};
use crate::jobs::extras::files::{Exists, FindFolder};
use crate::protocol::{ReadConfig, SandboxMode, UpdateSettings};
use crate::ui::widgets::{Dialog, confirm_unless_held, short_path};
use crate::ui::{App, lifecycle};

const PERMISSION_SETTINGS: [&str; 4] =
    ["sandbox_mode", "sandbox_workspace_write", "default_permissions", "permissions"];
const GUIDE: &str = "AGENTS.md";
const WRITE_GUIDE: &str = "Write an AGENTS.md in this folder: a short guide for whoever works here next. Read the \
    project first. Say how it is laid out, how to build, test and lint it, and which conventions its code and \
    commits follow. Include only what you have checked.";
const MEND_GUIDE: &str = "Check this folder's AGENTS.md against the project. Correct what is no longer true, add \
    what a newcomer would miss, and leave the rest as it is written.";

pub fn fast(app: &mut App, argument: &str) {
    if !app.require_open_thread() {
        return;
    }
    let conversation = &app.tab().conversation;
    let Some(settings) = conversation.settings() else { return };
    let tiers = conversation.catalog().model(&settings.model).into_iter().flat_map(|model| &model.service_tiers);
    let fast = tiers.into_iter().find(|tier| tier.name.eq_ignore_ascii_case("fast"));
    let wants_fast = match argument.to_lowercase().as_str() {
        "" => settings.service_tier.as_deref().is_none_or(|tier| matches!(tier, "default" | "flex")),
        "on" => true,
        "off" => false,
        _ => return app.flash(Level::Warning, "/fast takes on, off or nothing."),
    };
    let (tier, announcement) = match fast {
        _ if !wants_fast => (None, "Fast is off".to_owned()),
        Some(tier) => (Some(tier.id.clone()), format!("Fast is on ({})", tier.description)),
        None => {
            let problem = format!("{} has no fast tier.", conversation.model_name(&settings.model));
            return app.flash(Level::Warning, problem);
        }
    };
    app.conversation().change(UpdateSettings { service_tier: Some(tier), ..UpdateSettings::default() }, &announcement);
}

pub fn init(app: &mut App, _: &str) {
    if app.require_open_thread() {
        app.job(Exists(app.tab().conversation.cwd().join(GUIDE)), |app, exists| match exists {
            false => super::send(app, Message::new(WRITE_GUIDE)),
            true => app.open(
                Dialog::new("This folder has an AGENTS.md", "Codex can check it against the project.")
                    .choice("Leave it", |_| {})
                    .choice("Bring it up to date", |app| super::send(app, Message::new(MEND_GUIDE))),
            ),
        });
    }
}

pub fn cd(app: &mut App, path: &str) {
    let (id, cwd) = (app.tab().id, app.tab().conversation.cwd().to_owned());
    if path.is_empty() {
        return app.flash(Level::Info, format!("This thread works in {}. /cd FOLDER moves it.", cwd.display()));
    }
    if !may_move(app, id) {
        return;
    }
    app.job(FindFolder { typed: path.to_owned(), cwd: cwd.clone() }, move |app, folder| match folder {
        Err(problem) => app.flash(Level::Warning, format!("{problem:#}")),
        Ok(folder) => match app.tab().conversation.access().and_then(|access| access.sandbox) {
            Some(SandboxMode::WorkspaceWrite) => move_sandbox(app, id, cwd, folder),
            _ => move_to(app, id, folder, None),
        },
    });
}

/// The workspace sandbox's root moves with the thread, and a resume takes that sandbox from the folder's settings.
fn move_sandbox(app: &mut App, id: ConversationId, from: PathBuf, to: PathBuf) {
    app.call(ReadConfig { cwd: Some(from.clone()) }, move |app, here| {
        app.call(ReadConfig { cwd: Some(to.clone()) }, move |app, there| match here.and_then(|it| Ok((it, there?))) {
            Err(error) => app.flash(Level::Error, format!("Codex cannot read the folder's settings: {error}")),
            Ok((here, there)) => {
                let is_alike = PERMISSION_SETTINGS.iter().all(|key| here.config.get(*key) == there.config.get(*key));
                if is_alike && is_plainly_inside(&to, &from) {
                    move_to(app, id, to, None);
                } else {
                    ask_about_moving(app, id, to, is_alike);
                }
            }
        });
    });
}

/// A turn's checkpoints must all be of one folder.
fn may_move(app: &mut App, id: ConversationId) -> bool {
    let is_busy = app.tab().conversation.is_busy();
    if is_busy {
        app.flash(Level::Warning, "The folder cannot change while Codex works. Wait, or stop the turn.");
    }
    app.tab().id == id && !is_busy && app.require_open_thread()
}

/// The sandbox protects hidden folders such as `.git` and `.codex` only beneath its root, and not as its root.
fn is_plainly_inside(folder: &Path, cwd: &Path) -> bool {
    folder.strip_prefix(cwd).is_ok_and(|rest| !rest.iter().any(|name| name.as_encoded_bytes().starts_with(b".")))
}

fn ask_about_moving(app: &mut App, id: ConversationId, folder: PathBuf, has_same_settings: bool) {
    let why = match has_same_settings {
        true => "This thread may write in its folder, so moving it would let Codex write there.",
        false => "Codex's settings give that folder other permissions. To work under them, start a thread there.",
    };
    let body = format!("{}\n{why}", short_path(&folder, None, &app.setup.folders.home));
    let mut dialog = Dialog::new("Move this thread?", &body).choice("Stay", |_| {});
    if app.tab().conversation.allows(Policy::ReadOnly) {
        let folder = folder.clone();
        dialog = dialog.choice("Move, read only", move |app| move_to(app, id, folder, Some(Policy::ReadOnly)));
    }
    if has_same_settings {
        dialog = dialog.choice("Move, and let it write", move |app| {
            confirm_unless_held(app, move |app| move_to(app, id, folder, None));
        });
    }
    app.open(dialog);
}

fn move_to(app: &mut App, id: ConversationId, folder: PathBuf, policy: Option<Policy>) {
    if may_move(app, id) {
        let announcement = format!("Folder: {}", short_path(&folder, None, &app.setup.folders.home));
        let conversation = app.conversation();
        policy.into_iter().for_each(|policy| conversation.set_policy(policy));
        conversation.change(UpdateSettings { cwd: Some(folder.clone()), ..UpdateSettings::default() }, &announcement);
        app.extras.moving.push((id, folder));
    }
}

/// Reads the branch again once Codex has moved a thread.
pub fn follow(app: &mut App) {
    let tabs = &app.tabs;
    let has_moved = |(id, to): &mut (_, PathBuf)| tabs.iter().any(|tab| tab.id == *id && tab.conversation.cwd() == to);
    for (id, _) in app.extras.moving.extract_if(.., has_moved).collect::<Vec<_>>() {
        lifecycle::read_branch(app, id);
    }
}
