//! Getting from nothing to a thread that takes turns, and back there when Codex dies.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::event::Alarm;
use super::history::{FIRST_PAGE, Place, may_have_missed_an_end};
use super::warnings::Warnings;
use super::{Conversation, DiskTask, Effect, Event, HistoryPage, Level, Signal, Step, Target, Trust, overlay};
use crate::protocol::extras::{GoalResponse, GoalSwitch, ReadGoal, SetGoal};
use crate::protocol::{
    CallError, ConfigEdit, ConfigResponse, Done, ForkThread, ItemsView, Merge, ReadConfig, ReadRequirements,
    ReadThread, Reply, RequirementsResponse, ResumeThread, SandboxMode, StartThread, ThreadOpened, ThreadResponse,
    ThreadSetup, ThreadStatus, TurnsWanted, UnarchiveThread, Unsubscribe, WriteConfig,
};

/// A Codex that dies more often than this within `CRASH_WINDOW` will not get better by being restarted.
const MOST_RESTARTS: usize = 3;
const CRASH_WINDOW: Duration = Duration::from_secs(10);
/// The server of a run that has just ended holds its thread for a moment longer.
const MOST_REFUSALS: u32 = 8;
/// A turn that was cut by a crash looks doubtful for good.
const MOST_DOUBTS: u32 = 3;
/// The server of a run is gone well within this. Any other first finishes its turns, however long they take.
const SHUTDOWN_PATIENCE: Duration = Duration::from_secs(5);

#[derive(Clone, Debug, PartialEq)]
pub enum Phase {
    Opening,
    /// Waits for [`Conversation::decide_trust`].
    AskingTrust(PathBuf),
    Ready,
    /// Another program has the thread, so it can only be read or forked.
    HeldElsewhere,
    /// The thread cannot go on until [`Conversation::reopen`], for the reason given.
    Closed(String),
}

#[derive(Clone, Debug)]
pub enum OpeningStep {
    ReadThread,
    ReadGoal,
    PauseGoal,
    ReadRequirements,
    ReadConfig,
    WriteTrust,
    Open,
    Unarchive,
}

enum Ahead {
    Starting,
    Started(Reply),
}

/// One try at opening the thread.
#[derive(Default)]
pub(super) struct Attempt {
    pub number: u32,
    pub calls_about_agents: usize,
    /// The sandbox that a new thread was started with.
    pub first_sandbox: Option<SandboxMode>,
    refusals: u32,
    /// How often a resume has given a doubtful history.
    doubts: u32,
    /// The thread is being resumed once more, and the reply will hold all that Codex says of it until then.
    is_looking_again: bool,
    /// Set from asking for a thread until the configuration has been read.
    ahead: Option<Ahead>,
}

#[derive(Default)]
pub(super) struct Opening {
    pub attempt: Attempt,
    /// Codex's configuration with this thread's overrides on top.
    pub config: Value,
    /// The thread was live on its server before this conversation came to it.
    pub joined: bool,
    /// Codex knows nothing of the folder, and was told nothing.
    pub unknown_folder: bool,
    /// The thread is on disk. One with no turn is not, and cannot be resumed.
    pub saved: bool,
    /// Codex was asked to load the thread afresh, and has not unloaded it.
    pub is_stale: bool,
    /// The folder that the thread was last in, where Codex has resumed it in its first.
    pub forgotten_folder: Option<PathBuf>,
    crashes: Vec<Instant>,
}

impl Conversation {
    pub fn phase(&self) -> &Phase {
        &self.phase
    }

    /// Whether the thread is on disk, so that it can be resumed.
    pub fn is_saved(&self) -> bool {
        self.opening.saved && !matches!(self.options.target, Target::Fork { ephemeral: true, .. })
    }

    /// Tries again to open a thread that was closed or held elsewhere.
    pub fn reopen(&mut self) {
        self.opening.crashes.clear();
        self.connect();
    }

    /// Has Codex load the idle thread afresh, which reads the rules again, drops the thread's own grants and ends
    /// its commands. Codex does so only if no other client follows the thread.
    pub fn reload(&mut self) {
        self.opening.joined = false;
        self.opening.is_stale = self.is_saved();
        self.leave();
        self.begin_attempt();
        self.read_config();
    }

    /// Whether the last [`Self::reload`] has come to nothing, so far.
    pub fn is_stale(&self) -> bool {
        self.opening.is_stale
    }

    pub fn decide_trust(&mut self, trust: bool) {
        let Phase::AskingTrust(root) = self.phase.clone() else { return };
        self.enter(Phase::Opening);
        self.options.trust = Trust::Withhold;
        self.warnings.withdraw("until the project is trusted");
        if !trust {
            return self.open();
        }
        let value = json!({ root.to_string_lossy(): { "trust_level": "trusted" } });
        let edits = vec![ConfigEdit { key_path: "projects".into(), value, merge_strategy: Merge::Upsert }];
        self.call(WriteConfig { edits, reload_user_config: true }, OpeningStep::WriteTrust);
    }

    /// Stops listening, so that Codex unloads the thread once it is idle.
    pub fn leave(&mut self) {
        if self.phase == Phase::Ready {
            self.call(Unsubscribe { thread_id: self.id() }, Step::Try);
        }
    }

    /// The saved thread that opening starts from.
    fn source(&self) -> Option<String> {
        match (&self.options.target, &self.settings) {
            (_, Some(_)) if self.is_saved() => Some(self.id()),
            (Target::New, _) => None,
            (Target::Resume(thread) | Target::Fork { thread, .. }, _) => Some(thread.clone()),
        }
    }

    /// Whether an event is about the thread, and will be told again by a resume that is under way.
    pub(super) fn will_be_told_again(&self, event: &Event) -> bool {
        let thread = match event {
            Event::Notified(notification) => notification.thread_id(),
            Event::Requested(_, request) => Some(request.origin().thread_id.as_str()),
            _ => None,
        };
        self.opening.attempt.is_looking_again && thread.is_some() && thread == self.thread_id()
    }

    pub(super) fn is_forking(&self) -> bool {
        matches!(self.options.target, Target::Fork { .. }) && !(self.settings.is_some() && self.is_saved())
    }

    pub(super) fn begin_attempt(&mut self) {
        self.opening.attempt = Attempt { number: self.opening.attempt.number + 1, ..Attempt::default() };
        self.picks.forget_calls();
        self.enter(Phase::Opening);
    }

    /// A server that is shutting down starts no turn. Once it has closed the connection, the thread opens afresh.
    pub(super) fn wait_for_shutdown(&mut self) {
        self.begin_attempt();
        self.effect(Effect::Wake(SHUTDOWN_PATIENCE, Alarm::ShutdownIsSlow { attempt: self.opening.attempt.number }));
    }

    pub(super) fn shutdown_is_slow(&mut self, attempt: u32) {
        if attempt == self.opening.attempt.number && self.phase == Phase::Opening {
            self.close("This thread's Codex is shutting down, and starts no turn. Try again once its work has ended.");
        }
    }

    pub(super) fn connect(&mut self) {
        self.begin_attempt();
        self.effect(Effect::Connect(self.source().filter(|_| !self.is_forking())));
    }

    pub(super) fn connected(&mut self) {
        self.opening.joined = false;
        match self.source() {
            Some(thread_id) => {
                if !self.is_forking() && !self.transcript.has_turns() {
                    // Reading is much quicker than resuming, so the newest turns can be shown meanwhile.
                    self.load_newest(thread_id.clone(), Place::Preview);
                }
                self.call(ReadThread { thread_id }, OpeningStep::ReadThread);
            }
            None => {
                self.read_config();
                if self.settings.is_none() && self.options.extra_folders.is_empty() {
                    self.disk(DiskTask::RecognizeFolder(self.cwd().to_owned()));
                }
            }
        }
    }

    /// In a folder that Codex knows, no start records any trust, so the thread need not wait for the configuration.
    pub(super) fn start_ahead(&mut self) {
        let attempt = &mut self.opening.attempt;
        (attempt.ahead, attempt.first_sandbox) = (Some(Ahead::Starting), self.options.access.sandbox);
        self.opening.unknown_folder = false;
        self.open();
    }

    fn read_config(&mut self) {
        self.call(ReadConfig { cwd: Some(self.cwd().to_owned()) }, OpeningStep::ReadConfig);
        self.call(ReadRequirements, OpeningStep::ReadRequirements);
    }

    pub(super) fn opening_replied(&mut self, step: OpeningStep, reply: Reply) {
        let outcome = match step {
            OpeningStep::ReadThread => reply.decode().map(|ThreadResponse { thread }| {
                self.opening.joined = thread.status != ThreadStatus::NotLoaded && !self.is_forking();
                self.opening.is_stale &= self.opening.joined;
                self.thread = Some(thread);
                match self.is_forking() {
                    true => self.read_config(),
                    false => self.call(ReadGoal { thread_id: self.id() }, OpeningStep::ReadGoal),
                }
            }),
            // An active goal would start a turn as the thread loads: before its policy is restored, with no checkpoint.
            OpeningStep::ReadGoal => {
                match reply.decode() {
                    // Codex tells of it only after the resume, and the thread would look idle between two turns.
                    Ok(GoalResponse { goal }) if self.opening.joined => {
                        self.goal = goal;
                        self.read_config();
                    }
                    Ok(GoalResponse { goal: Some(goal) }) if goal.is_active() => {
                        self.call(SetGoal::switch(self.id(), GoalSwitch::Paused), OpeningStep::PauseGoal);
                    }
                    _ => self.read_config(),
                }
                Ok(())
            }
            OpeningStep::PauseGoal => reply.decode().map(|Done {}| {
                self.warnings.hold("This thread's goal is paused. /goal resume goes on with it.");
                self.read_config();
            }),
            OpeningStep::ReadRequirements => {
                let response = reply.decode::<RequirementsResponse>().ok();
                self.picks.requirements = response.and_then(|response| response.requirements).unwrap_or_default();
                Ok(())
            }
            OpeningStep::ReadConfig => reply.decode().map(|ConfigResponse { mut config }| {
                overlay(&mut config, &self.options.config);
                self.opening.config = config.into();
                self.disk(DiskTask::Locate(self.cwd().to_owned()));
            }),
            OpeningStep::WriteTrust => reply.decode().map(|Done {}| self.read_config()),
            OpeningStep::Open if self.opening.attempt.ahead.is_some() => {
                return self.opening.attempt.ahead = Some(Ahead::Started(reply));
            }
            OpeningStep::Open => {
                self.opening.attempt.is_looking_again = false;
                reply.decode().map(|opened| self.opened(opened))
            }
            OpeningStep::Unarchive => reply.decode().map(|Done {}| self.open()),
        };
        if let Err(error) = outcome {
            self.refused(&step, &error);
        }
    }

    pub(super) fn located(&mut self, mut project_roots: Vec<PathBuf>) {
        self.opening.unknown_folder = !knows_folder(&self.opening.config, &project_roots);
        let must_ask = self.opening.unknown_folder && self.options.trust == Trust::Ask && self.source().is_none();
        match (self.opening.attempt.ahead.take(), project_roots.pop()) {
            (Some(ahead), _) => {
                self.prepare_to_send();
                if let Ahead::Started(reply) = ahead {
                    self.opening_replied(OpeningStep::Open, reply);
                }
            }
            (None, Some(root)) if must_ask => self.enter(Phase::AskingTrust(root)),
            (None, _) => self.open(),
        }
    }

    fn open(&mut self) {
        // With this on, a steer cuts the answer short, and hides a rejection from a model in code mode.
        let mut config = Map::from_iter([("features".to_owned(), json!({ "instant_interrupt": false }))]);
        overlay(&mut config, &self.options.config);
        let mut setup = ThreadSetup { config, ..ThreadSetup::default() };
        if !self.options.extra_folders.is_empty() {
            let roots = self.workspace_write().writable_roots;
            setup.runtime_workspace_roots = Some([vec![self.cwd().to_owned()], roots].concat());
        }
        let Some(thread_id) = self.source() else {
            let options = &mut self.options;
            options.model = options.model.take().or(options.default_model.take());
            options.effort = options.effort.take().or(options.default_effort.take());
            setup.cwd = Some(self.cwd().to_owned());
            setup.model = self.options.model.clone();
            setup.model_provider = self.options.provider.clone();
            // Starting with a writable sandbox would record the folder as trusted, as a side effect.
            if self.opening.unknown_folder {
                self.opening.attempt.first_sandbox = Some(SandboxMode::ReadOnly);
            }
            setup.sandbox = self.opening.attempt.first_sandbox;
            self.call(StartThread { setup, experimental_raw_events: true }, OpeningStep::Open);
            return self.prepare_to_send();
        };
        match self.options.target.clone() {
            Target::Fork { last_turn, ephemeral, .. } if self.is_forking() => {
                // Left to itself, a fork takes its model and effort from the configuration.
                let source = self.thread.as_ref();
                self.options.effort = self.options.effort.take().or_else(|| source?.reasoning_effort.clone());
                setup.model = self.options.model.clone().or_else(|| source.and_then(|thread| thread.model.clone()));
                setup.model_provider = source.map(|thread| thread.model_provider.clone());
                let fork = ForkThread { thread_id, setup, last_turn_id: last_turn, ephemeral, exclude_turns: true };
                self.call(fork, OpeningStep::Open);
            }
            _ => {
                // Told of a model, an older Codex would take the provider from the configuration too.
                let names = |key| self.options.config.contains_key(key);
                if (names("model") || names("model_reasoning_effort")) && !names("model_provider") {
                    setup.model_provider = self.thread.as_ref().map(|thread| thread.model_provider.clone());
                }
                // Overrides would make Codex load an idle live thread afresh, which ends its commands.
                let setup = if self.opening.joined { ThreadSetup::default() } else { setup };
                let initial_turns_page = Some(TurnsWanted { limit: FIRST_PAGE, items_view: ItemsView::Full });
                self.effect(Effect::Follow(thread_id.clone()));
                self.call(
                    ResumeThread { thread_id, setup, exclude_turns: true, initial_turns_page },
                    OpeningStep::Open,
                );
            }
        }
        self.prepare_to_send();
    }

    /// Asks for what the first turn must know, while Codex is busy opening the thread.
    fn prepare_to_send(&mut self) {
        // Only the configuration says whether the provider needs the account.
        if self.opening.attempt.ahead.is_some() {
            return;
        }
        self.read_account();
        if self.options.model.is_some() || self.options.effort.is_some() {
            self.load_models(None);
        }
    }

    fn opened(&mut self, opened: ThreadOpened) {
        let ThreadOpened { thread, settings, initial_turns_page } = opened;
        let is_doubtful = self.opening.joined && initial_turns_page.as_ref().is_some_and(may_have_missed_an_end);
        if is_doubtful && self.opening.attempt.doubts < MOST_DOUBTS {
            (self.opening.attempt.doubts, self.opening.attempt.is_looking_again) =
                (self.opening.attempt.doubts + 1, true);
            return self.open();
        }
        let (source, is_fork) = (self.source(), self.is_forking());
        let is_active = thread.status.is_active();
        self.effect(Effect::Follow(thread.id.clone()));
        let last_folder = self.thread.replace(thread).filter(|_| source.is_some() && !self.opening.joined);
        self.opening.forgotten_folder = last_folder.map(|it| it.cwd).filter(|cwd| *cwd != settings.cwd && !is_fork);
        let earlier = self.settings.replace(settings);
        self.picks.before_restart = self.picks.before_restart.take().or(earlier);
        self.opening.saved = source.is_some();
        self.opening.joined |= self.opening.is_stale;
        if !self.opening.joined {
            self.grants.clear();
        }
        match initial_turns_page {
            Some(page) => self.disk(DiskTask::Recall(HistoryPage { page, place: Place::Live { is_active } })),
            None if is_fork && self.is_saved() => self.load_newest(self.id(), Place::Preview),
            None => self.lose_turn(),
        }
        self.disk(DiskTask::Pick { thread: source.unwrap_or_else(|| self.id()), edit: super::PickEdit::Read });
    }

    /// A live thread would look idle if it were ready before it is known which of its sub-agents work.
    pub(super) fn settings_are_in_place(&mut self) {
        if self.opening.joined && !self.agents.is_empty() { self.join_agents() } else { self.become_ready() }
    }

    pub(super) fn become_ready(&mut self) {
        self.picks.before_restart = None;
        self.enter(Phase::Ready);
        self.tell_held_warnings();
        self.limit_wait_for_account();
        self.pump();
        self.resume_queue();
        if self.options.lists_catalog {
            self.load_catalog();
        }
    }

    fn refused(&mut self, step: &OpeningStep, error: &CallError) {
        let source = self.source().unwrap_or_default();
        let is_missing =
            ["no rollout found", "thread not loaded", "invalid thread id"].iter().any(|w| error.mentions(w));
        // The second comes of a sign-in or a change of settings while the thread was starting.
        let may_pass = error.mentions("already has an active writer") || error.mentions("retry starting the thread");
        if may_pass && self.opening.attempt.refusals < MOST_REFUSALS {
            self.opening.attempt.refusals += 1;
            self.read_config();
        } else if error.mentions("already has an active writer") {
            self.enter(Phase::HeldElsewhere);
            self.give_back_unsent();
        } else if error.is_from_shutdown() {
            self.wait_for_shutdown();
        } else if error.mentions("is archived") && matches!(step, OpeningStep::Open) {
            self.call(UnarchiveThread { thread_id: source }, OpeningStep::Unarchive);
        } else if is_missing && self.options.target == Target::New && self.opening.saved {
            // Codex died before it had saved the first turn.
            self.opening.saved = false;
            self.read_config();
        } else if is_missing {
            self.close(&format!("There is no thread {source}. `quire resume` lists those that there are."));
        } else if error.mentions("configuration") {
            let cause = error.message.split_once(": ").map_or(error.message.as_str(), |(_, cause)| cause);
            self.close(&format!("Codex cannot read its configuration: {cause}\nMend that, then try again."));
        } else {
            self.close(&format!("Codex could not open the thread: {error}"));
        }
    }

    pub(super) fn disconnected(&mut self, reason: String, was_up: bool) {
        self.requests.clear();
        self.outbox.forget_calls();
        self.history.loading = false;
        self.agents.iter_mut().for_each(|agent| agent.working = false);
        if matches!(self.phase, Phase::Closed(_)) {
            return;
        }
        let now = self.now;
        self.opening.crashes.retain(|crash| now.duration_since(*crash) < CRASH_WINDOW);
        self.opening.crashes.push(now);
        if !was_up {
            self.close(&reason);
        } else if self.opening.crashes.len() > MOST_RESTARTS {
            self.close(&format!("Codex keeps stopping. {reason}"));
        } else {
            self.notice(
                Level::Warning,
                "Codex stopped unexpectedly, or the connection to it broke. Quire is resuming the thread.",
            );
            self.connect();
        }
    }

    pub(super) fn close(&mut self, reason: &str) {
        self.lose_turn();
        self.requests.clear();
        self.warnings = Warnings::default();
        self.enter(Phase::Closed(reason.to_owned()));
        self.give_back_unsent();
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.signal(Signal::Phase);
    }
}

/// Whether a configuration of Codex's says to trust one of these folders, or not to.
pub fn knows_folder(config: &Value, project_roots: &[PathBuf]) -> bool {
    project_roots.iter().any(|root| config["projects"][root.to_string_lossy().as_ref()]["trust_level"].is_string())
}
