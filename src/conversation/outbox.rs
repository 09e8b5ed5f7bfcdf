//! What the user has sent, from the key press until Codex echoes it. Nothing is sent twice, and whatever
//! does not arrive is given back.

use std::collections::{HashSet, VecDeque};

use serde_json::Value;

use super::turn::Stop;
use super::{
    Body, Checkpoint, Conversation, Effect, EndedTurn, Entry, Level, Message, Phase, QueueEdit, Signal, Step, TurnKind,
};
use crate::protocol::extras::{GoalSwitch, SetGoal};
use crate::protocol::{
    BackgroundTerminal, CallError, Compact, Done, Goal, InterruptTurn, ListTerminals, Page, Reply, RequestId,
    ReviewTarget, RunShellCommand, StartReview, StartTurn, SteerTurn, StopTerminal, TurnResponse, TurnStatus,
};

/// Something that waits for the thread to be able to take it.
#[derive(Clone, Debug, PartialEq)]
pub enum Action {
    /// Starts a turn, or steers the one that runs.
    Send(Message),
    Queue(Message),
    /// A line typed after `$` may turn out to name a skill.
    Shell {
        line: String,
        may_be_skill: bool,
    },
    Compact,
    Review(ReviewTarget),
}

#[derive(Default)]
pub(super) struct Outbox {
    waiting: VecDeque<Action>,
    unechoed: Vec<Message>,
    /// Messages whose call Codex has not answered. A turn that ends meanwhile says nothing about them.
    in_flight: HashSet<String>,
    /// To be given back together with the queue.
    returning: Vec<Message>,
    checkpoint: Gate,
    warned_of_checkpoints: bool,
    /// The agent's commands that the user has stopped, which Codex reports as failed.
    pub stopped_commands: HashSet<String>,
    /// A message of ours landed in a `$` turn, where the model is not called.
    owes_answer: bool,
}

/// A turn starts only once the files are safe.
#[derive(Clone, Copy, Default, PartialEq)]
enum Gate {
    #[default]
    Closed,
    Opening,
    Open,
}

impl Outbox {
    pub fn is_busy(&self) -> bool {
        !self.waiting.is_empty() || !self.in_flight.is_empty()
    }

    pub fn forget_calls(&mut self) {
        self.in_flight.clear();
    }
}

#[derive(Clone, Debug)]
pub enum OutboxStep {
    Start {
        kind: TurnKind,
        action: Action,
    },
    /// `then` is the rejection that must reach Codex after the words that explain it.
    Steer {
        message: String,
        then: Option<(RequestId, Value)>,
    },
    /// Stop the command of this item, or all of them.
    StopCommands(Option<String>),
}

impl Conversation {
    pub fn act(&mut self, action: Action) {
        if matches!(action, Action::Send(_))
            && self.phase == Phase::Opening
            && self.options.target == super::Target::New
        {
            self.checkpoint(Checkpoint::Warm);
        }
        if matches!(action, Action::Send(_)) {
            self.reload_login_before_sending();
        }
        self.outbox.waiting.push_back(action);
        match self.phase {
            Phase::HeldElsewhere | Phase::Closed(_) => self.give_back_unsent(),
            _ => self.pump(),
        }
    }

    pub fn send(&mut self, message: Message) {
        self.act(Action::Send(message));
    }

    /// Goes on where the last turn stopped, without repeating its message or its commands.
    pub fn go_on(&mut self) {
        if self.turn.is_none() && self.outbox.waiting.is_empty() {
            self.send(Message::new(""));
        }
    }

    /// What has not been sent yet.
    pub fn waiting(&self) -> impl Iterator<Item = &Action> {
        self.outbox.waiting.iter()
    }

    /// What has been sent and has not yet reached the model.
    pub fn unechoed(&self) -> &[Message] {
        &self.outbox.unechoed
    }

    /// Takes over what an earlier run sent into the running turn. It is given back if that turn ends without it.
    pub fn await_echo(&mut self, messages: Vec<Message>) {
        self.outbox.unechoed.extend(messages);
    }

    /// Stops the turn, and gives back all that was not delivered, the queue included.
    pub fn interrupt(&mut self) {
        self.give_back_unsent();
        self.interrupt_agents();
        if self.goal.as_ref().is_some_and(Goal::is_active) {
            self.call(SetGoal::switch(self.id(), GoalSwitch::Paused), Step::Do("pause the goal"));
        }
        if let Some(turn) = &mut self.turn {
            turn.stop = Some(Stop::ByUser);
            self.send_interrupt();
        } else if self.queue_is_flowing() {
            self.edit_queue(QueueEdit::TakeBack);
        }
    }

    /// Stops the agent's command with this item id, or all of its commands.
    pub fn stop_commands(&mut self, item: Option<String>) {
        self.call(ListTerminals { thread_id: self.id() }, OutboxStep::StopCommands(item));
    }

    pub(super) fn send_interrupt(&mut self) {
        let Some(turn_id) = self.turn.as_ref().and_then(|turn| turn.interrupt_id.clone()) else { return };
        let is_shell = |entry: &Entry| entry.turn == turn_id && matches!(&entry.body, Body::Command(it) if it.by_user);
        let runs_shell = self.running_commands().into_iter().any(|(_, entry)| is_shell(entry));
        // It fails only when the turn has just ended by itself.
        let interrupt = InterruptTurn { thread_id: self.id(), turn_id };
        if runs_shell { self.effect(Effect::InterruptShell(interrupt)) } else { self.call(interrupt, Step::Try) }
    }

    /// Sends what waits, as far as the thread can take it.
    pub(super) fn pump(&mut self) {
        while self.phase == Phase::Ready && self.picks.updates_pending == 0 && self.outbox.in_flight.is_empty() {
            let Some(action) = self.outbox.waiting.pop_front() else { return };
            if let Err(action) = self.try_action(action) {
                return self.outbox.waiting.push_front(action);
            }
        }
    }

    fn try_action(&mut self, action: Action) -> Result<(), Action> {
        let thread_id = self.id();
        let is_idle = self.turn.is_none();
        let steerable =
            self.turn.as_ref().filter(|turn| turn.kind == TurnKind::Model && turn.takes_words && !turn.is_stopping());
        let steerable = steerable.and_then(|turn| turn.id.clone());
        match (action, steerable) {
            (Action::Queue(message), _) => self.edit_queue(QueueEdit::Add(message)),
            (Action::Send(message), Some(_)) if message.is_empty() => {}
            (Action::Send(message), Some(turn)) => self.steer(thread_id, turn, message, None),
            (Action::Send(message), None) if is_idle && self.account.lets_turns_start() => self.start_turn(message)?,
            (Action::Shell { line, may_be_skill: true }, _) if self.catalog.skills.is_some() => {
                let is_skill = self.names_skill(&line);
                let shell = || Action::Shell { line: line.clone(), may_be_skill: false };
                self.outbox.waiting.push_front(if is_skill {
                    Action::Send(Message::new(format!("${line}")))
                } else {
                    shell()
                });
            }
            (Action::Shell { line, may_be_skill: false }, Some(_)) => {
                self.call(RunShellCommand { thread_id, command: line }, Step::Do("run the command"));
            }
            (Action::Shell { line, may_be_skill: false }, None) if is_idle => {
                let run = RunShellCommand { thread_id, command: line.clone() };
                self.start(TurnKind::Shell, run, Action::Shell { line, may_be_skill: false });
            }
            // Sent during a turn, either would interrupt it.
            (Action::Compact, _) if is_idle => self.start(TurnKind::Compaction, Compact { thread_id }, Action::Compact),
            (Action::Review(target), _) if is_idle => {
                self.start(TurnKind::Review, StartReview { thread_id, target: target.clone() }, Action::Review(target))
            }
            (action, _) => return Err(action),
        }
        Ok(())
    }

    /// Whether a line starts with the name of an enabled skill.
    pub fn names_skill(&self, line: &str) -> bool {
        let name = line.split(char::is_whitespace).next().unwrap_or_default();
        self.catalog.skills().iter().any(|skill| skill.name == name)
    }

    fn start_turn(&mut self, message: Message) -> Result<(), Action> {
        match std::mem::replace(&mut self.outbox.checkpoint, Gate::Opening) {
            Gate::Open => self.outbox.checkpoint = Gate::Closed,
            Gate::Opening => return Err(Action::Send(message)),
            Gate::Closed => {
                self.checkpoint(Checkpoint::Prepare);
                return Err(Action::Send(message));
            }
        }
        let id = (!message.is_empty()).then(|| message.id.clone());
        let start = StartTurn {
            thread_id: self.id(),
            input: message.input(),
            client_user_message_id: id.clone(),
            output_schema: self.options.output_schema.clone(),
        };
        self.outbox.unechoed.extend(id.is_some().then(|| message.clone()));
        self.outbox.in_flight.extend(id);
        self.start(TurnKind::Model, start, Action::Send(message));
        Ok(())
    }

    fn start(&mut self, kind: TurnKind, call: impl Into<crate::protocol::Call>, action: Action) {
        self.expect_turn(kind);
        self.call(call, OutboxStep::Start { kind, action });
    }

    pub(super) fn steer(
        &mut self,
        thread_id: String,
        turn: String,
        message: Message,
        then: Option<(RequestId, Value)>,
    ) {
        let id = message.id.clone();
        let steer =
            SteerTurn { thread_id, expected_turn_id: turn, input: message.input(), client_user_message_id: id.clone() };
        self.outbox.in_flight.insert(id.clone());
        self.outbox.unechoed.push(message);
        self.call(steer, OutboxStep::Steer { message: id, then });
    }

    pub(super) fn checkpointed(&mut self, result: Result<(), String>) {
        // A snapshot for a message that was taken back would be stale by the next one.
        let is_wanted = matches!(self.outbox.waiting.front(), Some(Action::Send(_))) && self.turn.is_none();
        self.outbox.checkpoint = if is_wanted { Gate::Open } else { Gate::Closed };
        if let Err(problem) = result {
            self.warn_of_checkpoints(&problem);
        }
    }

    pub(super) fn warn_of_checkpoints(&mut self, problem: &str) {
        if !std::mem::replace(&mut self.outbox.warned_of_checkpoints, true) {
            self.notice(Level::Warning, &format!("Files cannot be reviewed or rewound here: {problem}"));
        }
    }

    pub(super) fn outbox_replied(&mut self, step: OutboxStep, reply: Reply) {
        match step {
            OutboxStep::Start { kind, action } => {
                self.outbox.in_flight.retain(|id| !matches!(&action, Action::Send(message) if message.id == *id));
                match (reply.result.clone(), reply.decode()) {
                    (Err(error), _) => self.start_refused(kind, action, &error),
                    (_, Ok(TurnResponse { turn })) if self.has_ended(&turn.id) => self.give_back_unechoed(),
                    (_, Ok(TurnResponse { turn })) => _ = self.expect_turn(kind).id.get_or_insert(turn.id),
                    // A `$` command and a compaction are not told their turn.
                    (_, Err(_)) => {}
                }
            }
            OutboxStep::Steer { message, then } => {
                self.outbox.in_flight.remove(&message);
                if let Some((request, rejection)) = then {
                    self.effect(Effect::Answer(request, rejection));
                }
                match reply.decode() {
                    Ok(Done {}) if self.turn.is_none() && !self.agents.iter().any(|agent| agent.working) => {
                        self.give_back_unechoed()
                    }
                    Ok(Done {}) => {}
                    Err(error) => self.steer_refused(&message, &error),
                }
            }
            OutboxStep::StopCommands(item) => {
                let running = reply.decode::<Page<BackgroundTerminal>>().map(|page| page.data).unwrap_or_default();
                for terminal in running.into_iter().filter(|it| item.as_ref().is_none_or(|item| *item == it.item_id)) {
                    self.outbox.stopped_commands.insert(terminal.item_id);
                    self.call(
                        StopTerminal { thread_id: self.id(), process_id: terminal.process_id },
                        Step::Do("stop the command"),
                    );
                }
            }
        }
    }

    fn start_refused(&mut self, kind: TurnKind, action: Action, error: &CallError) {
        self.turn.take_if(|turn| turn.id.is_none());
        let refused = if let Action::Send(message) = &action { self.take_unechoed(&message.id) } else { None };
        if error.is_from_shutdown() {
            self.outbox.waiting.push_front(action);
            return self.wait_for_shutdown();
        }
        let what = match kind {
            TurnKind::Model => "take the message",
            TurnKind::Shell => "run the command",
            TurnKind::Compaction => "compact the context",
            TurnKind::Review => "start the review",
        };
        self.notice(Level::Error, &format!("Codex could not {what}: {error}"));
        self.give_back(refused.into_iter().collect());
    }

    fn steer_refused(&mut self, id: &str, error: &CallError) {
        let Some(message) = self.take_unechoed(id) else { return };
        let came_too_late = error.mentions("no active turn") || error.mentions("expected active turn");
        let was_stopped = self.turn.as_ref().map_or_else(
            || self.last_turn.as_ref().is_some_and(|turn| turn.status == TurnStatus::Interrupted),
            |turn| turn.is_stopping(),
        );
        if was_stopped {
            self.give_back(vec![message]);
        } else if came_too_late || error.mentions("cannot steer") {
            // The turn is ending or takes no words, so the message starts the next one.
            if let Some(turn) = self.turn.as_mut().filter(|turn| turn.kind == TurnKind::Model) {
                turn.takes_words = false;
            }
            self.outbox.waiting.push_front(Action::Send(message));
        } else {
            self.notice(Level::Error, &format!("Codex could not take the message: {error}"));
            self.give_back(vec![message]);
        }
    }

    pub(super) fn echoed(&mut self, id: Option<&str>) {
        let Some(id) = id else { return };
        let is_ours = self.take_unechoed(id).is_some();
        self.outbox.owes_answer |= is_ours && self.turn.as_ref().is_some_and(|turn| turn.kind == TurnKind::Shell);
        self.delivered(vec![id.to_owned()]);
    }

    pub(super) fn delivered(&mut self, ids: Vec<String>) {
        self.outbox.unechoed.retain(|message| !ids.contains(&message.id));
        self.edit_queue(QueueEdit::Delivered(ids));
    }

    fn take_unechoed(&mut self, id: &str) -> Option<Message> {
        let at = self.outbox.unechoed.iter().position(|message| message.id == id)?;
        Some(self.outbox.unechoed.remove(at))
    }

    pub(super) fn after_turn(&mut self, ended: &EndedTurn, stopped_here: bool) {
        if stopped_here {
            // The queue comes back too, and the steers before it, in the order in which they would have been read.
            self.outbox.returning = self.take_dropped();
        } else {
            self.give_back_unechoed();
        }
        if std::mem::take(&mut self.outbox.owes_answer) && ended.status == TurnStatus::Completed {
            self.outbox.waiting.push_front(Action::Send(Message::new("")));
        }
        self.queue_after_turn(ended, stopped_here);
    }

    /// A steer that Codex took but did not echo is dropped when its turn ends.
    fn take_dropped(&mut self) -> Vec<Message> {
        let in_flight = &self.outbox.in_flight;
        self.outbox.unechoed.extract_if(.., |message| !in_flight.contains(&message.id)).collect()
    }

    pub(super) fn give_back_unechoed(&mut self) {
        let dropped = self.take_dropped();
        self.give_back(dropped);
    }

    pub(super) fn give_back_unsent(&mut self) {
        let unsent = std::mem::take(&mut self.outbox.waiting).into_iter().filter_map(|action| match action {
            Action::Send(message) | Action::Queue(message) => Some(message),
            Action::Shell { line, .. } => Some(Message::new(format!("${line}"))),
            Action::Compact | Action::Review(_) => None,
        });
        if self.outbox.checkpoint == Gate::Open {
            self.outbox.checkpoint = Gate::Closed;
        }
        self.give_back(unsent.collect());
    }

    pub(super) fn give_back(&mut self, mut messages: Vec<Message>) {
        messages.splice(0..0, std::mem::take(&mut self.outbox.returning));
        messages.retain(|message| !message.is_empty());
        for message in &messages {
            if self.queue.messages.iter().any(|queued| queued.id == message.id) {
                // The rest must not overtake it.
                self.edit_queue(QueueEdit::Park(true));
                self.edit_queue(QueueEdit::Remove(message.id.clone()));
            }
        }
        if !messages.is_empty() {
            self.signal(Signal::GaveBack(messages));
        }
    }
}
