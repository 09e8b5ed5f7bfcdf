//! Starting, opening and closing tabs, and quitting.

use std::time::{Duration, Instant};

use super::commands::Command;
use super::tab::Tab;
use super::widgets::{Dialog, short_path};
use super::{App, Effect, Program, Setup, composer, permissions, resume, transcript};
use crate::conversation::{Action, ConversationId, Level, Message, Options, Phase, Signal, Target, Trust};
use crate::jobs::project::ReadBranch;
use crate::protocol::TurnStatus;

/// How long quitting waits for turns that it has stopped to end.
const STOP_PATIENCE: Duration = Duration::from_secs(3);

pub const COMMANDS: &[Command] = &[
    Command::new("compact", "Summarise the thread so far, to free context", compact),
    Command::new("retry", "Go on after a failure, or open the thread again", retry).keys(&["f5"]),
    Command::new("shell", "Hand the terminal to a program, or to your shell", shell).argument("command"),
    Command::new("suspend", "Suspend Quire; fg brings it back", suspend).keys(&["ctrl-z"]).everywhere(),
    Command::new("redraw", "Draw the screen afresh", |app, _| app.effect(Effect::Repaint))
        .keys(&["ctrl-l"])
        .everywhere(),
    Command::new("quit", "Quit", quit).aliases(&["exit"]).idle_keys(&["ctrl-d"]),
];

/// What the first tab is.
pub enum Start {
    Thread {
        target: Target,
        prompt: Option<Message>,
        /// Full access was asked for by name, and needs its confirmation before the prompt is sent.
        wants_full_access: bool,
    },
    /// The resume picker, over this folder's threads or all.
    Pick { all: bool },
}

type WhenOpen = Box<dyn FnOnce(&mut App)>;

#[derive(Default)]
pub struct State {
    when_open: Vec<(ConversationId, WhenOpen)>,
    /// The tab whose phase has last been asked about, until that phase changes.
    asked: Option<ConversationId>,
    is_stopping: bool,
    has_left: bool,
}

impl App {
    pub fn new(setup: Setup, start: Start, now: Instant) -> Self {
        let mut app = Self::with_no_tab(setup, now);
        match start {
            Start::Thread { target, prompt, wants_full_access } => {
                let id = app.open_tab(app.options_for(target));
                if wants_full_access {
                    app.when_open(id, |app| app.open(permissions::full_access_dialog(prompt).unprompted()));
                } else if let Some(prompt) = prompt {
                    app.conversation().send(prompt);
                }
            }
            Start::Pick { all } => {
                app.open_tab(Options { trust: Trust::Withhold, ..app.options_for(Target::New) });
                resume::open_picker(&mut app, all, true);
            }
        }
        for problem in [std::mem::take(&mut app.setup.problems), app.keymap.clashes()].concat() {
            app.conversation().notice(Level::Warning, &problem);
        }
        app.settle();
        app
    }

    /// This launch's options, for a thread in the active tab's folder.
    pub(super) fn options_for(&self, target: Target) -> Options {
        let cwd = self.tabs.get(self.active).map_or(self.setup.options.cwd.as_path(), |tab| tab.conversation.cwd());
        Options { target, cwd: cwd.to_owned(), ..self.setup.options.clone() }
    }

    /// Opens a thread in a tab of its own, which takes the place of one in which nothing has happened.
    pub(super) fn open_tab(&mut self, options: Options) -> ConversationId {
        let unused =
            self.tabs.get(self.active).filter(|tab| tab.is_pristine() && tab.composer.is_empty()).map(|tab| tab.id);
        let id = ConversationId(self.next_number());
        self.tabs.push(Tab::new(id, options, self.setup.settings.vim, self.now));
        self.active = self.tabs.len() - 1;
        unused.into_iter().for_each(|unused| self.close_tab(unused));
        read_branch(self, id);
        id
    }

    /// This launch's options without its model and its policy, which looking at a thread must not give it.
    pub(super) fn options_to_visit(&self, thread: &str) -> Options {
        let Options { target, cwd, allowed_policies, mut config, .. } =
            self.options_for(Target::Resume(thread.to_owned()));
        // The thread may be on a provider that only this launch's profile defines.
        config.retain(|key, _| key == "model_providers");
        Options { allowed_policies, config, ..Options::new(target, cwd) }
    }

    /// Goes to the tab that has the thread to resume, or opens one.
    pub(super) fn show_thread(&mut self, options: Options) -> ConversationId {
        let has_it = |tab: &Tab| {
            let thread = tab.conversation.thread_id().map(|id| Target::Resume(id.to_owned()));
            [thread.as_ref(), Some(&tab.conversation.options().target)].contains(&Some(&options.target))
        };
        match self.tabs.iter().position(has_it) {
            Some(index) => self.active = index,
            None => drop(self.open_tab(options)),
        }
        self.tab().id
    }

    /// Keeps its draft. Closing the only tab leaves a new thread.
    pub(super) fn close_tab(&mut self, id: ConversationId) {
        composer::save_draft(self, id, true);
        let options = self.options_for(Target::New);
        let Some(index) = self.tabs.iter().position(|tab| tab.id == id) else { return };
        let mut tab = self.tabs.remove(index);
        tab.conversation.leave();
        while let Some(effect) = tab.conversation.next_effect() {
            self.effect(Effect::Conversation(id, effect));
        }
        self.effect(Effect::Forget(id));
        self.active = self.active.saturating_sub(usize::from(index <= self.active));
        if self.tabs.is_empty() {
            self.open_tab(options);
        }
    }

    /// Runs once the tab's thread takes turns, which may be at once.
    pub(super) fn when_open(&mut self, id: ConversationId, then: impl FnOnce(&mut Self) + 'static) {
        self.lifecycle.when_open.push((id, Box::new(then)));
    }

    /// Opens a thread at the newest match of some text.
    pub(super) fn show_match(&mut self, options: Options, text: String) {
        let id = self.show_thread(options);
        self.when_open(id, move |app| transcript::find_text(app, &text));
    }
}

pub fn signalled(app: &mut App, id: ConversationId, signal: &Signal) {
    let is_only_tab = app.tabs.len() == 1;
    let is_first_thread = app.setup.options.target != Target::New && id == ConversationId(1);
    let Some(tab) = app.tab_by_id(id) else { return };
    match (signal, tab.conversation.phase().clone()) {
        // The thread named on the command line does not exist, so there is nothing to stay for.
        (Signal::Phase, Phase::Closed(reason))
            if is_first_thread && is_only_tab && tab.conversation.thread().is_none() =>
        {
            finish(app, Err(reason));
        }
        (Signal::Phase, phase) => {
            if let Phase::Closed(reason) = phase {
                tab.conversation.notice(Level::Error, &reason);
            }
            app.lifecycle.asked.take_if(|asked| *asked == id);
            read_branch(app, id);
        }
        (Signal::TurnEnded(_), _) => read_branch(app, id),
        _ => {}
    }
}

pub fn read_branch(app: &mut App, id: ConversationId) {
    let Some(cwd) = app.tab_by_id(id).map(|tab| tab.conversation.cwd().to_owned()) else { return };
    app.job(ReadBranch(cwd), move |app, branch| {
        app.tab_by_id(id).into_iter().for_each(|tab| tab.branch = branch.clone())
    });
}

/// Asks what the active tab's phase calls for, and goes on with what waited for a phase.
pub fn follow_phase(app: &mut App) {
    let tabs = &app.tabs;
    let is_open = |id| {
        tabs.iter().any(|tab| tab.id == id && matches!(tab.conversation.phase(), Phase::Ready | Phase::HeldElsewhere))
    };
    for (_, then) in app.lifecycle.when_open.extract_if(.., |(id, _)| is_open(*id)).collect::<Vec<_>>() {
        then(app);
    }
    if app.lifecycle.is_stopping && !app.tabs.iter().any(|tab| tab.conversation.is_busy()) {
        return leave(app);
    }
    let id = app.tab().id;
    if !app.layers.is_empty() || app.lifecycle.asked == Some(id) {
        return;
    }
    let dialog = match app.tab().conversation.phase() {
        Phase::AskingTrust(root) => trust_dialog(app, &short_path(root, None, &app.setup.folders.home)),
        Phase::HeldElsewhere => {
            let body = "Another program is writing to it, so here it can only be read. Close it there and retry, or go on in a copy.";
            Dialog::new("This thread is open elsewhere", body)
                .choice("Just read", |_| {})
                .choice("Retry", |app| retry(app, ""))
                .choice("Fork", fork)
        }
        _ => return,
    };
    app.lifecycle.asked = Some(id);
    app.open(dialog.unprompted());
}

fn trust_dialog(app: &App, root: &str) -> Dialog {
    let id = app.tab().id;
    let decide = move |trust| {
        move |app: &mut App| app.tab_by_id(id).into_iter().for_each(|tab| tab.conversation.decide_trust(trust))
    };
    let otherwise = match app.tab().conversation.options().access.sandbox {
        Some(_) => "Not now, with the sandbox that I asked for",
        None => "Not now, read only",
    };
    let body = format!(
        "{root}\nTrust lets Codex edit here, and loads the folder's own settings, hooks and rules, which can run programs. Codex remembers it."
    );
    Dialog::new("Trust this folder?", &body)
        .granting_choice("Trust it", decide(true))
        .choice(otherwise, decide(false))
        .on_escape(decide(false))
}

/// Goes on in a copy of the active thread, which has the same model, effort and policy.
pub fn fork(app: &mut App) {
    open_fork(app, false);
}

pub fn open_fork(app: &mut App, ephemeral: bool) -> Option<ConversationId> {
    let conversation = &app.tab().conversation;
    let Some(thread) = conversation.thread_id().filter(|_| conversation.transcript().has_turns()).map(str::to_owned)
    else {
        app.flash(Level::Warning, "There is nothing to fork yet.");
        return None;
    };
    let settings = conversation.settings();
    let options = Options {
        model: settings.map(|settings| settings.model.clone()),
        effort: settings.and_then(|settings| settings.effort.clone()),
        access: conversation.pick().clone(),
        ..app.options_for(Target::Fork { thread, last_turn: None, ephemeral })
    };
    Some(app.open_tab(options))
}

fn compact(app: &mut App, _: &str) {
    if app.require_open_thread() {
        app.conversation().act(Action::Compact);
    }
}

fn retry(app: &mut App, _: &str) {
    let conversation = app.conversation();
    let has_stopped_short = conversation.last_turn().is_some_and(|turn| turn.status != TurnStatus::Completed);
    match conversation.phase() {
        Phase::HeldElsewhere | Phase::Closed(_) => conversation.reopen(),
        _ if has_stopped_short && conversation.turn().is_none() => conversation.go_on(),
        _ => app.flash(Level::Info, "There is nothing to retry."),
    }
}

fn shell(app: &mut App, command: &str) {
    let (id, cwd) = (app.tab().id, app.tab().conversation.cwd().to_owned());
    let command = Some(command.to_owned()).filter(|command| !command.is_empty());
    app.run(Program::Shell { command, cwd }, move |app, _| read_branch(app, id));
}

fn suspend(app: &mut App, _: &str) {
    composer::save_draft(app, app.tab().id, false);
    app.effect(Effect::Suspend);
}

pub fn quit(app: &mut App, _: &str) {
    let working = app
        .tabs
        .iter()
        .filter(|tab| tab.conversation.turn().is_some() || tab.conversation.agents().iter().any(|it| it.working));
    let (title, it) = match working.count() {
        0 => return leave(app),
        _ if app.setup.banner.is_some() => return leave(app),
        1 => ("A turn is still running".to_owned(), "it"),
        count => (format!("{count} turns are still running"), "them"),
    };
    let body =
        "Work that is left running goes on without Quire, and an approval waits. `quire attach` comes back to it.";
    let dialog = Dialog::new(title, body)
        .choice(format!("Leave {it} running"), leave)
        .choice(format!("Stop {it}"), stop_and_leave);
    app.open(dialog.choice("Stay", |_| {}));
}

fn stop_and_leave(app: &mut App) {
    app.tabs.iter_mut().for_each(|tab| tab.conversation.interrupt());
    app.lifecycle.is_stopping = true;
    app.after(STOP_PATIENCE, leave);
}

/// Quits at once. The drafts are saved, and whatever works goes on.
pub fn leave(app: &mut App) {
    let saved = app.tabs.iter().map(|tab| &tab.conversation).filter(|it| it.is_saved() && app.setup.banner.is_none());
    let lines = saved.filter_map(|conversation| {
        let (what, command) =
            if conversation.turn().is_some() { ("Still running", "attach") } else { ("To go on", "resume") };
        Some(format!("{what}: quire {command} {}", conversation.thread_id()?))
    });
    finish(app, Ok(lines.collect::<Vec<_>>().join("\n")));
}

fn finish(app: &mut App, outcome: Result<String, String>) {
    if !std::mem::replace(&mut app.lifecycle.has_left, true) {
        for id in app.tabs.iter().map(|tab| tab.id).collect::<Vec<_>>() {
            composer::save_draft(app, id, false);
        }
        app.effect(Effect::Quit(outcome));
    }
}

impl App {
    /// Whether any thread has work that the keeper must see through.
    pub fn has_work(&self) -> bool {
        self.tabs.iter().any(|tab| tab.conversation.is_busy() && tab.conversation.is_saved())
    }
}
