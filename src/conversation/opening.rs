//! Getting from nothing to a thread that takes turns, and back there when Codex dies.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use serde_json::{Map, Value, json};

use super::history::{FIRST_PAGE, Place, may_have_missed_an_end};
use super::{Access, Conversation, DiskTask, Effect, Event, HistoryPage, Level, Policy, Signal, Step};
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

#[derive(Clone, Debug)]
pub struct Options {
    pub target: Target,
    /// Where a new thread works. Any other keeps its own folder.
    pub cwd: PathBuf,
    pub extra_folders: Vec<PathBuf>,
    pub model: Option<String>,
    pub effort: Option<String>,
    pub provider: Option<String>,
    /// What the user asked for outright.
    pub access: Access,
    /// For a new thread, where `model` and `effort` leave them open.
    pub default_model: Option<String>,
    pub default_effort: Option<String>,
    /// For a new thread in a folder that Codex knows, where `access` leaves it open.
    pub default_policy: Option<Policy>,
    pub allowed_policies: Vec<Policy>,
    /// Overrides of Codex's configuration, in the shape of config.toml.
    pub config: Map<String, Value>,
    pub trust: Trust,
    /// Only a screen has pickers to fill.
    pub lists_catalog: bool,
    /// The JSON schema that each turn's final answer should follow.
    pub output_schema: Option<Value>,
}

impl Options {
    pub fn new(target: Target, cwd: PathBuf) -> Self {
        Self {
            target,
            cwd,
            extra_folders: Vec::new(),
            model: None,
            effort: None,
            provider: None,
            access: Access::default(),
            default_model: None,
            default_effort: None,
            default_policy: None,
            allowed_policies: Policy::ALL.to_vec(),
            config: Map::new(),
            trust: Trust::Withhold,
            lists_catalog: false,
            output_schema: None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Target {
    New,
    Resume(String),
    /// A copy of a thread, up to and with `last_turn`. An ephemeral one is never saved.
    Fork {
        thread: String,
        last_turn: Option<String>,
        ephemeral: bool,
    },
}

/// What to do about a new thread in a folder that Codex does not know.
#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum Trust {
    Ask,
    Withhold,
}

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

#[derive(Default)]
pub(super) struct Opening {
    pub attempt: u32,
    refusals: u32,
    /// How often a resume has given a doubtful history.
    doubts: u32,
    /// The thread is being resumed once more, and the reply will hold all that Codex says of it until then.
    is_looking_again: bool,
    pub calls_about_agents: usize,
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
    /// Configuration warnings, held back until it is clear that they still apply.
    warnings: Vec<String>,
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
        self.opening.warnings.retain(|warning| !warning.contains("until the project is trusted"));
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
        self.opening.is_looking_again && thread.is_some() && thread == self.thread_id()
    }

    pub(super) fn is_forking(&self) -> bool {
        matches!(self.options.target, Target::Fork { .. }) && !(self.settings.is_some() && self.is_saved())
    }

    fn begin_attempt(&mut self) {
        let opening = &mut self.opening;
        opening.attempt += 1;
        (opening.refusals, opening.doubts, opening.is_looking_again, opening.calls_about_agents) = (0, 0, false, 0);
        self.picks.forget_calls();
        self.enter(Phase::Opening);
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
            None => self.read_config(),
        }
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
                self.opening.warnings.push("This thread's goal is paused. /goal resume goes on with it.".into());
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
            OpeningStep::Open => {
                self.opening.is_looking_again = false;
                reply.decode().map(|opened| self.opened(opened))
            }
            OpeningStep::Unarchive => reply.decode().map(|Done {}| self.open()),
        };
        if let Err(error) = outcome {
            self.refused(&step, &error);
        }
    }

    pub(super) fn located(&mut self, mut project_roots: Vec<PathBuf>) {
        let projects = &self.opening.config["projects"];
        let is_known = |root: &PathBuf| projects[root.to_string_lossy().as_ref()]["trust_level"].is_string();
        self.opening.unknown_folder = !project_roots.iter().any(is_known);
        let must_ask = self.opening.unknown_folder && self.options.trust == Trust::Ask && self.source().is_none();
        match project_roots.pop() {
            Some(root) if must_ask => self.enter(Phase::AskingTrust(root)),
            _ => self.open(),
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
            setup.sandbox = self.opening.unknown_folder.then_some(SandboxMode::ReadOnly);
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
        self.read_account();
        if self.options.model.is_some() || self.options.effort.is_some() {
            self.load_models(None);
        }
    }

    fn opened(&mut self, opened: ThreadOpened) {
        let ThreadOpened { thread, settings, initial_turns_page } = opened;
        let is_doubtful = self.opening.joined && initial_turns_page.as_ref().is_some_and(may_have_missed_an_end);
        if is_doubtful && self.opening.doubts < MOST_DOUBTS {
            (self.opening.doubts, self.opening.is_looking_again) = (self.opening.doubts + 1, true);
            return self.open();
        }
        let (source, is_fork) = (self.source(), self.is_forking());
        let is_active = thread.status.is_active();
        self.effect(Effect::Follow(thread.id.clone()));
        self.thread = Some(thread);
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
        for warning in std::mem::take(&mut self.opening.warnings) {
            self.notice(Level::Warning, &warning);
        }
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
        if error.mentions("already has an active writer") && self.opening.refusals < MOST_REFUSALS {
            self.opening.refusals += 1;
            self.read_config();
        } else if error.mentions("already has an active writer") {
            self.enter(Phase::HeldElsewhere);
            self.give_back_unsent();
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
        self.opening.warnings.clear();
        self.enter(Phase::Closed(reason.to_owned()));
        self.give_back_unsent();
    }

    pub(super) fn config_warning(&mut self, summary: String, details: Option<String>) {
        // Codex has a bubblewrap of its own, which works.
        if summary.contains("will use the bundled bubblewrap") {
            return;
        }
        let warning = details.map_or_else(|| summary.clone(), |details| format!("{summary} {details}"));
        match self.phase {
            Phase::Ready => self.notice(Level::Warning, warning.trim_end()),
            _ if self.opening.warnings.iter().any(|held| held == warning.trim_end()) => {}
            _ => self.opening.warnings.push(warning.trim_end().to_owned()),
        }
    }

    fn enter(&mut self, phase: Phase) {
        self.phase = phase;
        self.signal(Signal::Phase);
    }
}

/// Merges tables as Codex merges its layers of configuration.
pub fn overlay(config: &mut Map<String, Value>, overrides: &Map<String, Value>) {
    for (key, value) in overrides {
        match (config.get_mut(key), value) {
            (Some(Value::Object(below)), Value::Object(above)) => overlay(below, above),
            _ => drop(config.insert(key.clone(), value.clone())),
        }
    }
}
