//! A run's thread: taking a turn in it, following that, and ending whatever the run started.

use std::collections::HashSet;
use std::path::PathBuf;
use std::time::Duration;

use tokio::time::{Instant, sleep_until};

use super::progress::Progress;
use super::stop::Conditions;
use super::{Entry, EntryKind, Error, ErrorKind, Event, Status};
use crate::codex::Headless;
use crate::conversation::{
    self, Body, Conversation, ConversationId, EndedTurn, FailureKind, Level, Message, Phase, Seq, Signal,
};
use crate::protocol::{self, TurnStatus};

/// Streaming text is looked at this often, since looking after every few words would take quadratic time.
const LOOK_INTERVAL: Duration = Duration::from_millis(50);

pub(super) struct Thread<'a> {
    headless: &'a mut Headless,
    id: ConversationId,
    pub progress: &'a mut Progress,
    conditions: Conditions,
    /// From the sending of a message to the end of its turn.
    attempt: Option<Attempt>,
    own_turns: HashSet<String>,
    /// The entries of those turns that have been seen, by turn and id. Their numbers change if Codex restarts.
    seen: HashSet<(String, String)>,
    /// Entries from this one on have not been seen.
    unseen: Seq,
    open: Vec<(String, String)>,
    /// The caller's check, while it runs.
    pub checking: Option<Entry>,
    pub last_answer: Option<String>,
    thread_tokens: protocol::Tokens,
    next_look: Instant,
    has_news: bool,
}

#[derive(Default)]
struct Attempt {
    ended: Option<EndedTurn>,
    undelivered: Option<Message>,
    codex_restarted: bool,
    last_error: Option<String>,
}

pub(super) enum Ending {
    Answered(String),
    /// Sending `again` may well work. It is empty if the model has the message, so that nothing is done twice.
    Passing {
        cause: String,
        again: Message,
    },
}

impl<'a> Thread<'a> {
    pub fn new(headless: &'a mut Headless, id: ConversationId, progress: &'a mut Progress, stop: Conditions) -> Self {
        Self {
            headless,
            id,
            progress,
            conditions: stop,
            attempt: None,
            own_turns: HashSet::new(),
            seen: HashSet::new(),
            unseen: Seq::MIN,
            open: Vec::new(),
            checking: None,
            last_answer: None,
            thread_tokens: protocol::Tokens::default(),
            next_look: Instant::now(),
            has_news: false,
        }
    }

    pub fn cwd(&mut self) -> PathBuf {
        self.conversation().cwd().to_owned()
    }

    pub fn was_open_already(&mut self) -> bool {
        self.conversation().has_joined()
    }

    /// Sends a message, and follows its turn to the end.
    pub async fn take_turn(&mut self, message: Message) -> Result<Ending, Error> {
        self.wait_until_free().await?;
        self.progress.state.attempts += 1;
        self.attempt = Some(Attempt::default());
        self.conversation().send(message);
        loop {
            self.advance().await?;
            let conversation = self.headless.conversation(self.id);
            let is_under_way = conversation.turn().is_some() || conversation.waiting().next().is_some();
            if let Some(attempt) = self.attempt.take_if(|attempt| attempt.ended.is_some() || !is_under_way) {
                self.look()?;
                return self.ending(attempt);
            }
        }
    }

    /// Keeps up with the thread while something else is waited for.
    pub async fn meanwhile<T>(&mut self, work: impl Future<Output = T>) -> Result<T, Error> {
        self.look()?;
        let mut work = std::pin::pin!(work);
        loop {
            tokio::select! {
                done = &mut work => return Ok(done),
                advanced = self.advance() => advanced?,
            }
        }
    }

    /// Ends the run's turn, its sub-agents and its commands, and nothing that anyone else started.
    pub async fn wind_down(&mut self) {
        self.conditions = Conditions::default();
        let conversation = self.headless.conversation(self.id);
        let has_own_agents = !self.own_turns.is_empty() && conversation.agents().iter().any(|agent| agent.working);
        if self.attempt.is_some() || has_own_agents && conversation.turn().is_none() {
            conversation.interrupt();
        }
        let mut stopped = HashSet::new();
        loop {
            let conversation = self.headless.conversation(self.id);
            let running = conversation.running_commands().into_iter().map(|(_, entry)| entry);
            let own: Vec<_> = running.filter(|it| self.own_turns.contains(&it.turn)).map(|it| it.id.clone()).collect();
            let has_turn =
                self.attempt.as_ref().is_some_and(|attempt| attempt.ended.is_none()) && conversation.turn().is_some();
            if !has_turn && own.is_empty() || *conversation.phase() != Phase::Ready {
                return;
            }
            // Until its turn has ended, a command that is stopped only makes the model go on.
            for command in own.into_iter().filter(|command| !has_turn && stopped.insert(command.clone())) {
                conversation.stop_commands(Some(command));
            }
            // The run has its outcome, and no later error takes its place.
            let _ = self.advance().await;
        }
    }

    /// A message sent into someone else's turn would run under that turn's policy, and with no schema.
    pub async fn wait_until_free(&mut self) -> Result<(), Error> {
        let mut has_told = false;
        loop {
            let conversation = self.headless.conversation(self.id);
            // A new thread takes its message at once, so that its files are saved while Codex starts.
            let is_new = conversation.options().target == conversation::Target::New && self.own_turns.is_empty();
            if is_new || *conversation.phase() == Phase::Ready && !conversation.is_busy() {
                return Ok(());
            }
            if let Some(request) = conversation.requests().next() {
                let question = request.summary();
                return Err(Error::failed(format!("another turn in the thread waits for an answer: {question}")));
            }
            if *conversation.phase() == Phase::Ready && !std::mem::replace(&mut has_told, true) {
                self.progress.warn("The thread is still working, so the run waits for it.".to_owned());
            }
            self.advance().await?;
        }
    }

    /// Waits for one thing to happen, and deals with it. It is safe to cancel.
    async fn advance(&mut self) -> Result<(), Error> {
        tokio::select! {
            biased;
            () = sleep_until(self.next_look), if self.has_news => return self.look(),
            _ = self.headless.step() => self.has_news = true,
        }
        let mut outcome = Ok(());
        while let Some(signal) = self.conversation().next_signal() {
            outcome = outcome.and(self.signalled(signal));
        }
        self.reject_requests();
        self.count_steps();
        self.count_tokens();
        outcome.and_then(|()| self.conditions.check_state(&self.progress.state))
    }

    fn signalled(&mut self, signal: Signal) -> Result<(), Error> {
        let conversation = self.headless.conversation(self.id);
        match (signal, &mut self.attempt) {
            (Signal::Phase, _) => return self.phase_changed(),
            (Signal::Settled(seq), _) => return self.settled(seq),
            (Signal::SignInNeeded, _) => {
                let failure = conversation.last_turn().and_then(|turn| turn.failure.as_ref());
                let cause = failure.filter(|it| it.kind == FailureKind::SignIn).map(|it| format!(" ({})", it.cause));
                let message = format!("Codex needs you to sign in{}. Run `quire login`", cause.unwrap_or_default());
                return Err(Error::new(ErrorKind::SignIn, message));
            }
            (Signal::Cleared | Signal::HistoryLoaded, _) => self.unseen = Seq::MIN,
            (Signal::TurnStarted, Some(Attempt { ended: None, .. })) => self.turn_started(),
            (Signal::TurnEnded(turn), Some(attempt)) if self.own_turns.contains(&turn.id) => {
                // The conversation goes on by itself after a refusal that it can mend.
                let was_refused = turn.failure.as_ref().is_some_and(|failure| failure.kind == FailureKind::SignIn);
                attempt.ended = Some(turn).filter(|_| !was_refused || conversation.waiting().next().is_none());
            }
            (Signal::GaveBack(messages), Some(attempt)) => attempt.undelivered = messages.into_iter().next(),
            _ => {}
        }
        Ok(())
    }

    fn phase_changed(&mut self) -> Result<(), Error> {
        let conversation = self.headless.conversation(self.id);
        match conversation.phase() {
            Phase::Closed(reason) => return Err(Error::failed(reason)),
            Phase::HeldElsewhere => return Err(Error::failed("the thread is open in another program")),
            Phase::Ready => {
                self.progress.state.thread_id = conversation.thread_id().map(str::to_owned);
                self.progress.save();
            }
            Phase::Opening if conversation.settings().is_some() => {
                self.attempt.iter_mut().for_each(|attempt| attempt.codex_restarted = true);
            }
            _ => {}
        }
        Ok(())
    }

    /// Only now is it certain which model and permissions Codex has taken.
    fn turn_started(&mut self) {
        let conversation = self.headless.conversation(self.id);
        let Some(turn_id) = conversation.turn().and_then(|turn| turn.id.clone()) else { return };
        let state = &mut self.progress.state;
        (state.status, state.model) = (Status::Running, conversation.settings().map(|it| it.model.clone()));
        let (thread, attempt) = (state.thread_id.clone().zip(state.model.clone()), state.attempts);
        self.progress.save();
        if let Some((thread_id, model)) = thread.filter(|_| self.own_turns.is_empty()) {
            let permissions = conversation.access_now().map(|access| access.label()).unwrap_or_default();
            self.progress.tell(Event::Thread { thread_id, model, permissions });
        }
        self.own_turns.insert(turn_id.clone());
        self.progress.tell(Event::Turn { turn_id, attempt });
    }

    fn settled(&mut self, seq: Seq) -> Result<(), Error> {
        let conversation = &*self.headless.conversation(self.id);
        let is_own = |entry: &&conversation::Entry| entry.turn.is_empty() || self.own_turns.contains(&entry.turn);
        let Some(entry) = conversation.transcript().get(seq).filter(is_own) else { return Ok(()) };
        match (&entry.body, &mut self.attempt) {
            // A turn's own failure is told by its ending, without the advice that is meant for the screen.
            (Body::Notice(Level::Error, text), Some(attempt)) => attempt.last_error = Some(text.source().to_owned()),
            (Body::Notice(Level::Warning | Level::Error, text), _) => self.progress.warn(text.source().to_owned()),
            _ => {}
        }
        let Some(entry) = Entry::of(entry, conversation.cwd()) else { return Ok(()) };
        if entry.kind == EntryKind::Answer {
            self.last_answer = Some(entry.text.clone());
        }
        let outcome = self.conditions.check_entry(&entry);
        self.progress.settle(entry);
        outcome
    }

    fn reject_requests(&mut self) {
        let conversation = self.headless.conversation(self.id);
        // The questions of a turn that someone else started are theirs to answer.
        let turn = conversation.turn().and_then(|turn| turn.id.as_ref());
        if turn.map_or(self.own_turns.is_empty(), |turn| !self.own_turns.contains(turn)) {
            return;
        }
        for (id, request) in conversation.requests().map(|it| (it.id.clone(), it.summary())).collect::<Vec<_>>() {
            conversation.reject_unattended(&id);
            self.progress.state.rejected.push(request.clone());
            self.progress.tell_of_change(Event::Rejected { request });
        }
    }

    fn count_steps(&mut self) {
        let transcript = self.headless.conversation(self.id).transcript();
        let range = transcript.range();
        let new = (self.unseen.max(range.start)..range.end).filter_map(|seq| transcript.get(seq));
        for entry in new.filter(|entry| self.own_turns.contains(&entry.turn)) {
            let key = (entry.turn.clone(), entry.id.clone());
            if self.seen.insert(key.clone()) {
                let is_step = matches!(entry.body, Body::Command(_) | Body::Patch(_) | Body::Tool(_));
                self.progress.state.steps += u64::from(is_step);
                self.open.push(key);
            }
        }
        self.unseen = range.end;
    }

    fn count_tokens(&mut self) {
        let conversation = self.headless.conversation(self.id);
        let Some(now) = conversation.usage().map(|usage| usage.total) else { return };
        let before = std::mem::replace(&mut self.thread_tokens, now);
        let is_own =
            conversation.turn().and_then(|turn| turn.id.as_ref()).is_some_and(|id| self.own_turns.contains(id));
        if is_own && now != before {
            self.progress.state.tokens.add_between(before, now);
            self.progress.tell_of_change(Event::Usage(self.progress.state.tokens));
        }
    }

    /// Brings the tail up to date with what is still streaming, and holds that against the stop conditions.
    fn look(&mut self) -> Result<(), Error> {
        (self.has_news, self.next_look) = (false, Instant::now() + LOOK_INTERVAL);
        let conversation = &*self.headless.conversation(self.id);
        let transcript = conversation.transcript();
        let find = |(turn, id): &(String, String)| transcript.get(transcript.find(turn, id)?);
        self.open.retain(|key| find(key).is_some_and(conversation::Entry::is_open));
        let open = self.open.iter().filter_map(|key| Entry::of(find(key)?, conversation.cwd()));
        let open: Vec<Entry> = open.chain(self.checking.clone()).collect();
        self.progress.show(&open);
        open.iter().try_for_each(|entry| self.conditions.check_entry(entry))?;
        self.conditions.check_state(&self.progress.state)
    }

    fn ending(&mut self, attempt: Attempt) -> Result<Ending, Error> {
        let Attempt { ended, undelivered, codex_restarted, last_error } = attempt;
        let passing = |cause| Ok(Ending::Passing { cause, again: undelivered.unwrap_or_else(|| Message::new("")) });
        match ended {
            Some(EndedTurn { status: TurnStatus::Completed, id, .. }) => {
                Ok(Ending::Answered(self.conversation().final_answer(&id).unwrap_or_default().to_owned()))
            }
            Some(EndedTurn { failure: Some(failure), .. }) => match failure.kind {
                // The next turn compacts a full context.
                FailureKind::Passing | FailureKind::ContextFull => passing(failure.cause),
                FailureKind::SignIn => Err(Error::new(ErrorKind::SignIn, failure.cause)),
                _ => Err(Error::failed(failure.cause)),
            },
            _ if codex_restarted => passing("Codex stopped unexpectedly".to_owned()),
            Some(_) => Err(Error::failed("the turn was interrupted from outside the run")),
            None => Err(Error::failed(last_error.as_deref().unwrap_or("Codex did not take the message"))),
        }
    }

    fn conversation(&mut self) -> &mut Conversation {
        self.headless.conversation(self.id)
    }
}
