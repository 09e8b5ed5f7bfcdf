//! One thread as a state machine, with no I/O.
//!
//! The screen, `quire run`, the thread subcommands and the keeper all drive a [`Conversation`], so each of
//! Codex's quirks is handled here once. Events and the user's intents go in; [`Effect`]s for the driver and
//! [`Signal`]s for the owner come out.

mod account;
mod agents;
mod approvals;
mod entry;
mod event;
mod failure;
mod form;
mod hidden_calls;
mod history;
mod items;
mod limits;
mod message;
mod note;
mod opening;
mod options;
mod outbox;
mod policy;
mod queue;
mod request;
pub mod rules;
mod settings;
mod state;
#[cfg(test)]
pub(crate) mod tests;
mod transcript;
mod turn;
mod warnings;

use std::collections::{HashMap, VecDeque};
use std::path::Path;
use std::time::Instant;

pub use account::Account;
pub use agents::Agent;
pub use entry::{Body, Command, EditKind, Entry, FileEdit, Level, Status, Tool, Totals};
pub use event::{Checkpoint, DiskTask, Effect, Event, PathFacts, Signal, Step};
pub use failure::{Failure, FailureKind};
pub use form::{Field, FieldKind, FieldOption};
pub use history::{HistoryPage, stored_entries};
pub use limits::{Limits, time_until};
pub use message::Message;
pub use note::{Note, Verdict};
pub use opening::{Phase, knows_folder};
pub use options::{Options, Target, Trust, overlay};
pub use outbox::Action;
pub use policy::{Access, Policy};
pub use queue::{Queue, QueueEdit, QueueOutcome};
pub use request::{Answer, Choice, Request, Subject};
pub use settings::{Catalog, PickEdit, Picked};
pub use state::{State, Why};
pub use transcript::{Seq, Transcript};
pub use turn::{ActiveTurn, EndedTurn, TurnKind};

use crate::protocol::{Call, Done, Goal, Item, Notification, Reply, Thread, ThreadSettings, ThreadStatus, TokenUsage};
use event::Alarm;

/// Tells conversations apart, also before Codex has given them a thread.
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct ConversationId(pub u64);

pub struct Conversation {
    options: Options,
    phase: Phase,
    opening: opening::Opening,
    warnings: warnings::Warnings,
    thread: Option<Thread>,
    settings: Option<ThreadSettings>,
    picks: settings::Picks,
    catalog: Catalog,
    account: Account,
    limits: Limits,
    transcript: Transcript,
    history: history::History,
    /// Items that have started and not completed. Codex forgets those that never do.
    open_items: HashMap<Seq, Item>,
    hidden_calls: hidden_calls::HiddenCalls,
    turn: Option<ActiveTurn>,
    last_turn: Option<EndedTurn>,
    outbox: outbox::Outbox,
    queue: Queue,
    requests: Vec<Request>,
    /// What was granted from here for as long as the thread stays loaded. Codex lists none of it.
    grants: Vec<String>,
    agents: Vec<Agent>,
    usage: Option<TokenUsage>,
    goal: Option<Goal>,
    effects: VecDeque<Effect>,
    signals: VecDeque<Signal>,
    now: Instant,
}

impl Conversation {
    /// Starts opening the thread at once. Whatever is sent before it is open waits.
    pub fn new(options: Options, now: Instant) -> Self {
        let mut conversation = Self {
            options,
            phase: Phase::Opening,
            opening: opening::Opening::default(),
            warnings: warnings::Warnings::default(),
            thread: None,
            settings: None,
            picks: settings::Picks::default(),
            catalog: Catalog::default(),
            account: Account::default(),
            limits: Limits::default(),
            transcript: Transcript::default(),
            history: history::History::default(),
            open_items: HashMap::new(),
            hidden_calls: hidden_calls::HiddenCalls::default(),
            turn: None,
            last_turn: None,
            outbox: outbox::Outbox::default(),
            queue: Queue::default(),
            requests: Vec::new(),
            grants: Vec::new(),
            agents: Vec::new(),
            usage: None,
            goal: None,
            effects: VecDeque::new(),
            signals: VecDeque::new(),
            now,
        };
        conversation.connect();
        conversation
    }

    pub fn update(&mut self, event: Event, now: Instant) {
        self.now = now;
        match event {
            _ if self.will_be_told_again(&event) => {}
            Event::Notified(notification) if notification.is_delta() => return self.notified(notification),
            Event::Notified(notification) => self.notified(notification),
            Event::Requested(id, request) => self.requested(id, request),
            Event::Replied(step, reply) => self.replied(step, reply),
            Event::Woken(Alarm::Account(alarm)) => self.account_woken(alarm),
            Event::Woken(Alarm::Limit(wait)) => self.check_reset(wait),
            Event::Woken(Alarm::ShutdownIsSlow { attempt }) => self.shutdown_is_slow(attempt),
            Event::Connected => self.connected(),
            Event::Disconnected { reason, was_up } => self.disconnected(reason, was_up),
            Event::FolderIsKnown => self.start_ahead(),
            Event::Located(project_roots) => self.located(project_roots),
            Event::Recalled(page, notes) => self.absorb(page, notes),
            Event::Picked(picked) => self.recalled_pick(picked),
            Event::Queue(queue, outcome) => self.queue_changed(queue, outcome),
            Event::Inspected(id, facts) => self.inspected(&id, facts),
            Event::Checkpointed(result) => self.checkpointed(result),
            Event::Recorded => self.signal(Signal::FilesRecorded),
            Event::NotRecorded(problem) => self.warn_of_checkpoints(&problem),
            Event::Trouble(problem) => self.notice(Level::Warning, &problem),
        }
        self.pump();
    }

    pub fn next_effect(&mut self) -> Option<Effect> {
        self.effects.pop_front()
    }

    pub fn next_signal(&mut self) -> Option<Signal> {
        self.signals.pop_front()
    }

    pub fn options(&self) -> &Options {
        &self.options
    }

    pub fn thread(&self) -> Option<&Thread> {
        self.thread.as_ref()
    }

    pub fn thread_id(&self) -> Option<&str> {
        self.thread.as_ref().map(|thread| thread.id.as_str())
    }

    pub fn cwd(&self) -> &Path {
        match (&self.settings, &self.thread) {
            (Some(settings), _) => &settings.cwd,
            (None, Some(thread)) => &thread.cwd,
            (None, None) => &self.options.cwd,
        }
    }

    pub fn transcript(&self) -> &Transcript {
        &self.transcript
    }

    pub fn usage(&self) -> Option<&TokenUsage> {
        self.usage.as_ref()
    }

    pub fn goal(&self) -> Option<&Goal> {
        self.goal.as_ref()
    }

    /// Adds a line of Quire's own to the transcript.
    pub fn notice(&mut self, level: Level, text: &str) {
        let seq = self.transcript.push(Entry::notice(level, text));
        self.signal(Signal::Settled(seq));
    }

    fn notified(&mut self, notification: Notification) {
        if matches!(
            notification,
            Notification::ItemStarted { .. } | Notification::ItemCompleted { .. } | Notification::HookCompleted { .. }
        ) {
            self.work_goes_on();
        }
        if let Some(agent) = notification.thread_id().and_then(|id| self.agents.iter().position(|a| a.thread == id)) {
            return self.agent_notified(agent, notification);
        }
        match notification {
            Notification::MessageDelta(delta) => self.stream(delta, Body::Answer),
            Notification::PlanDelta(delta) => self.stream(delta, Body::Plan),
            Notification::ReasoningDelta(delta) => self.stream(delta, Body::Reasoning),
            Notification::ReasoningPart { turn_id, item_id, .. } => self.break_paragraph(&turn_id, &item_id),
            Notification::OutputDelta(delta) => self.stream_output(&delta),
            Notification::TerminalInput { turn_id, stdin, .. } => self.typed_into_command(&turn_id, &stdin),
            Notification::ItemStarted { turn_id, item, .. } => self.item_started(&turn_id, item),
            Notification::ItemCompleted { turn_id, item, .. } => self.item_completed(&turn_id, item),
            Notification::RawItem { turn_id, item, .. } => self.raw_item(&turn_id, item),
            Notification::AutoReview { turn_id, target_item_id, review, .. } => {
                self.auto_reviewed(&turn_id, target_item_id.as_deref(), review);
            }
            Notification::TurnStarted { turn, .. } => self.turn_started(turn.id),
            Notification::TurnCompleted { turn, .. } => self.turn_completed(&turn),
            Notification::TurnDiff { turn_id, diff, .. } => self.reveal_overwrites(&turn_id, &diff),
            Notification::Checklist { turn_id, plan, .. } => self.checklist_updated(&turn_id, plan),
            Notification::Error { will_retry: true, error, .. } => self.retrying(error),
            Notification::RequestResolved { request_id, .. } => self.resolved(&request_id),
            Notification::SettingsUpdated { thread_settings, .. } => self.settings_updated(thread_settings),
            Notification::TokenUsage { token_usage, .. } => self.response_ended(token_usage),
            Notification::Renamed { thread_name, .. } => {
                if let Some(thread) = &mut self.thread {
                    thread.name = thread_name;
                }
            }
            Notification::GoalUpdated { goal, .. } => self.goal = Some(goal),
            Notification::GoalCleared { .. } => self.goal = None,
            Notification::Reverted { .. } => self.reload_history(),
            Notification::Archived { .. } => self.close("This thread was archived."),
            Notification::Unarchived { .. } => self.unarchived(),
            Notification::Deleted { .. } => self.close("This thread was deleted."),
            Notification::Rerouted { from_model, to_model, .. } => {
                self.notice(Level::Warning, &format!("Codex sent this turn to {to_model}, not to {from_model}."));
            }
            Notification::HookCompleted { run, .. } => self.hook_completed(&run),
            Notification::McpStartup { name, error: Some(error), .. } => {
                self.notice(Level::Warning, &format!("The MCP server {name} did not start: {error}"));
            }
            Notification::Warning { message, .. } => self.warning(&message),
            Notification::ConfigWarning { summary, details } => self.config_warning(summary, details),
            Notification::SkillsChanged {} => self.load_skills(),
            Notification::AccountUpdated {} => self.account_updated(),
            Notification::FileChanged { watch_id } => self.file_changed(&watch_id),
            Notification::RateLimitsUpdated { rate_limits } => self.limits_updated(rate_limits),
            Notification::StatusChanged { status: ThreadStatus::NotLoaded, .. } => self.opening.is_stale = false,
            // A final error comes again with the end of its turn.
            Notification::Error { .. }
            | Notification::StatusChanged { .. }
            | Notification::McpStartup { .. }
            | Notification::McpLoginCompleted { .. }
            | Notification::LoginCompleted { .. } => {}
        }
    }

    fn replied(&mut self, step: Step, reply: Reply) {
        match step {
            Step::Opening(step) => self.opening_replied(step, reply),
            Step::History(step) => self.history_replied(step, reply),
            Step::Settings(step) => self.settings_replied(step, reply),
            Step::Outbox(step) => self.outbox_replied(step, reply),
            Step::Account(step) => self.account_replied(step, reply),
            Step::Agents(step) => self.agents_replied(step, reply),
            Step::Do(what) => {
                if let Err(error) = reply.decode::<Done>() {
                    self.notice(Level::Error, &format!("Could not {what}: {error}"));
                }
            }
            Step::InAttempt(attempt, step) if attempt == self.opening.attempt.number => self.replied(*step, reply),
            Step::InAttempt(..) | Step::Try => {}
        }
    }

    fn call(&mut self, call: impl Into<Call>, step: impl Into<Step>) {
        let step = match step.into() {
            step @ (Step::Opening(_) | Step::Settings(_) | Step::Agents(_)) => {
                Step::InAttempt(self.opening.attempt.number, Box::new(step))
            }
            step => step,
        };
        self.effect(Effect::Call(call.into(), step));
    }

    fn effect(&mut self, effect: Effect) {
        self.effects.push_back(effect);
    }

    fn disk(&mut self, task: DiskTask) {
        self.effect(Effect::Disk(task));
    }

    fn signal(&mut self, signal: Signal) {
        self.signals.push_back(signal);
    }

    /// The id for calls, which are only made once there is a thread.
    fn id(&self) -> String {
        self.thread_id().unwrap_or_default().to_owned()
    }
}
