//! A turn from its start to its line of totals.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use super::failure::one_line;
use super::note::Kept;
use super::{
    Access, Body, Checkpoint, Conversation, DiskTask, Effect, Entry, Failure, FailureKind, Level, Note, Seq, Signal,
    Status, Totals,
};
use crate::protocol::{Goal, ThreadSettings, TokenUsage, Turn, TurnError, TurnStatus};

const TOTALS: &str = "totals";
const FAILURE: &str = "failure";
/// Codex needs about ten milliseconds from the model's last word to the turn's end. In more, files may have changed.
const LONGEST_WRAP_UP: Duration = Duration::from_millis(50);

pub struct ActiveTurn {
    /// `None` until Codex has answered the call that starts it.
    pub id: Option<String>,
    pub kind: TurnKind,
    pub started: Instant,
    /// Why Codex is trying the model again, while it is.
    pub retrying: Option<String>,
    /// A change made during a turn leaves that turn alone.
    pub settings: Option<ThreadSettings>,
    pub access: Option<Access>,
    /// Only the id in `turn/started` interrupts, and only from then on. A review has two ids.
    pub(super) interrupt_id: Option<String>,
    pub(super) stop: Option<Stop>,
    /// False once Codex has refused a steer.
    pub(super) takes_words: bool,
    pub(super) review_is_in: bool,
    pub(super) context_before_compaction: Option<u64>,
    /// The newest patch that has been compared with the turn's diff.
    pub(super) revealed: Option<Seq>,
    /// Set from the model's last word until any item or hook that follows it.
    pub(super) wrapping_up_since: Option<Instant>,
}

#[derive(Clone, Copy, Debug, Eq, PartialEq)]
pub enum TurnKind {
    Model,
    /// A `$` command on its own. A message sent into it would never be answered.
    Shell,
    Compaction,
    Review,
}

pub(super) enum Stop {
    ByUser,
    /// Codex would only retry for a while, and then fail with this.
    Hopeless(TurnError),
}

impl ActiveTurn {
    pub fn is_stopping(&self) -> bool {
        self.stop.is_some()
    }
}

#[derive(Clone, Debug)]
pub struct EndedTurn {
    pub id: String,
    pub kind: TurnKind,
    pub status: TurnStatus,
    pub failure: Option<Failure>,
}

impl Conversation {
    pub fn turn(&self) -> Option<&ActiveTurn> {
        self.turn.as_ref()
    }

    pub fn last_turn(&self) -> Option<&EndedTurn> {
        self.last_turn.as_ref()
    }

    /// The last thing that the agent said in a turn, if it said it to the end.
    pub fn final_answer(&self, turn: &str) -> Option<&str> {
        self.transcript.of_turn(turn).into_iter().rev().find_map(|(_, entry)| match &entry.body {
            Body::Answer(text) | Body::Plan(text) if entry.status == Status::Done => Some(text.source()),
            _ => None,
        })
    }

    pub(super) fn expect_turn(&mut self, kind: TurnKind) -> &mut ActiveTurn {
        self.turn.get_or_insert_with(|| ActiveTurn {
            id: None,
            kind,
            started: self.now,
            retrying: None,
            settings: None,
            access: None,
            interrupt_id: None,
            stop: None,
            takes_words: true,
            review_is_in: false,
            context_before_compaction: None,
            revealed: None,
            wrapping_up_since: None,
        })
    }

    pub(super) fn turn_started(&mut self, id: String) {
        let is_another = |turn: &ActiveTurn| turn.interrupt_id.as_ref().is_some_and(|running| *running != id);
        if self.turn.as_ref().is_some_and(is_another) {
            self.lose_turn();
        }
        let is_of_goal = self.turn.is_none() && self.goal.as_ref().is_some_and(Goal::is_active);
        let (now, settings) = (self.now, self.settings.clone());
        let turn = self.expect_turn(TurnKind::Model);
        if turn.kind != TurnKind::Review || turn.id.is_none() {
            turn.id = Some(id.clone());
        }
        (turn.started, turn.settings, turn.interrupt_id) = (now, settings, Some(id.clone()));
        let (is_stopping, id) = (turn.is_stopping(), turn.id.clone().unwrap_or(id));
        self.opening.saved = true;
        let turn = id.clone();
        self.checkpoint(if is_of_goal { Checkpoint::Continue { turn } } else { Checkpoint::Begin { turn } });
        let in_force = self.access().unwrap_or_default();
        self.disk(DiskTask::Pick { thread: self.id(), edit: super::PickEdit::Started { turn: id, in_force } });
        self.signal(Signal::TurnStarted);
        if is_stopping {
            self.send_interrupt();
        }
    }

    /// Usage is told after each response and the tools that it called. If it ended in an answer, so will the turn.
    pub(super) fn response_ended(&mut self, usage: TokenUsage) {
        self.usage = Some(usage);
        let newest = self.transcript.iter().next_back().map(|(_, entry)| entry);
        let answered = newest.filter(|entry| matches!(entry.body, Body::Answer(_))).map(|entry| &entry.turn);
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.kind == TurnKind::Model) else { return };
        let is_over = answered.is_some() && answered == turn.id.as_ref() && self.open_items.is_empty();
        turn.wrapping_up_since = is_over.then_some(self.now);
        if is_over {
            self.checkpoint(Checkpoint::WrapUp);
        }
    }

    pub(super) fn work_goes_on(&mut self) {
        self.turn.iter_mut().for_each(|turn| turn.wrapping_up_since = None);
    }

    pub(super) fn turn_completed(&mut self, turn: &Turn) {
        if self.has_ended(&turn.id) {
            return;
        }
        // A turn that is only expected is not the one that ends here.
        let active = self.turn.take_if(|active| active.id.is_some());
        let (mut status, mut error) = (turn.status, turn.error.clone());
        let wrapping_up_since = active.as_ref().and_then(|active| active.wrapping_up_since);
        let as_wrapped_up = wrapping_up_since.is_some_and(|since| self.now.duration_since(since) < LONGEST_WRAP_UP);
        let (kind, stop) = active.map_or((TurnKind::Model, None), |active| (active.kind, active.stop));
        if let (Some(Stop::Hopeless(cause)), TurnStatus::Interrupted) = (&stop, status) {
            (status, error) = (TurnStatus::Failed, Some(cause.clone()));
        }
        let lost_race = error.take_if(|error| self.lost_refresh_race(error)).is_some();
        if lost_race {
            status = TurnStatus::Interrupted;
        }
        if let Some(cause) = error.as_mut().filter(|error| Failure::of(error).kind == FailureKind::SignIn) {
            *cause = self.name_refuser(cause);
            let note = Note { id: FAILURE.into(), kept: Some(Kept::Failure(cause.clone())), ..Note::default() };
            self.disk(DiskTask::SaveNote { turn: turn.id.clone(), note: Box::new(note) });
        }
        self.abandon_open_items(&turn.id, status, false);
        let own = self.id();
        self.requests.retain(|request| request.origin().thread_id != own);
        self.hidden_calls.clear();
        let ended = EndedTurn { id: turn.id.clone(), kind, status, failure: error.as_ref().map(Failure::of) };
        let entries: Vec<&Entry> = self.transcript.of_turn(&turn.id).into_iter().map(|(_, entry)| entry).collect();
        for entry in closing_entries(&ended, turn.duration_ms, &entries) {
            let seq = self.transcript.put(entry);
            self.signal(Signal::Settled(seq));
        }
        if kind == TurnKind::Model {
            self.checkpoint(Checkpoint::End { turn: turn.id.clone(), as_wrapped_up });
        }
        self.last_turn = Some(ended.clone());
        self.after_turn(&ended, matches!(stop, Some(Stop::ByUser)));
        self.account_after_turn(&ended, lost_race);
        if kind != TurnKind::Shell {
            self.limits_after_turn();
        }
        // The work goes on in a turn of its own, whose end is the one that an owner waits for.
        if !lost_race {
            self.signal(Signal::TurnEnded(ended));
        }
    }

    /// Ends the running turn when Codex is no longer there to say how it ended.
    pub(super) fn lose_turn(&mut self) {
        match self.turn.as_ref().and_then(|turn| Some((turn.id.clone()?, turn.started))) {
            Some((id, started)) => {
                let duration_ms = u64::try_from(self.now.duration_since(started).as_millis()).ok();
                let status = TurnStatus::Interrupted;
                self.abandon_open_items(&id, status, true);
                self.turn_completed(&Turn {
                    id,
                    items: Vec::new(),
                    status,
                    error: None,
                    started_at: None,
                    duration_ms,
                });
            }
            None => {
                self.turn = None;
                self.give_back_unechoed();
            }
        }
    }

    /// A command outlives its turn, even an interrupted one, unless Codex itself has gone.
    pub(super) fn abandon_open_items(&mut self, turn: &str, status: TurnStatus, commands_too: bool) {
        let goes_on =
            |entry: &Entry| !commands_too && entry.status == Status::Running && matches!(entry.body, Body::Command(_));
        let open = self.transcript.of_turn(turn).into_iter().filter(|(_, entry)| entry.is_open());
        let abandoned: Vec<(Seq, Status)> = open
            .filter(|(_, entry)| !goes_on(entry) || entry.verdict.as_ref().is_some_and(super::Verdict::is_refusal))
            .map(|(seq, entry)| match entry.body {
                Body::Compaction { .. } if status == TurnStatus::Failed => (seq, Status::Failed),
                _ => (seq, Status::Interrupted),
            })
            .collect();
        for (seq, status) in abandoned {
            self.abandon(seq, status);
        }
    }

    /// The agent's commands that still run, oldest first. They may be from turns that have ended.
    pub fn running_commands(&self) -> Vec<(Seq, &Entry)> {
        let mut running: Vec<(Seq, &Entry)> = (self.open_items.keys())
            .filter_map(|&seq| Some((seq, self.transcript.get(seq)?)))
            .filter(|(_, entry)| entry.status == Status::Running && matches!(entry.body, Body::Command(_)))
            .collect();
        running.sort_unstable_by_key(|(seq, _)| *seq);
        running
    }

    /// Counts again after a command that outlived its turn has ended.
    pub(super) fn refresh_totals(&mut self, turn: &str) {
        let Some(seq) = self.transcript.find(turn, TOTALS) else { return };
        let entries: Vec<&Entry> = self.transcript.of_turn(turn).into_iter().map(|(_, entry)| entry).collect();
        let Some(Entry { body: Body::Totals(old), .. }) = self.transcript.get(seq) else { return };
        let totals = count(old.status, old.duration, &entries);
        self.transcript.put(Entry::new(turn, TOTALS, Status::Done, Body::Totals(totals)));
    }

    pub(super) fn has_ended(&self, turn: &str) -> bool {
        self.transcript.find(turn, TOTALS).is_some()
    }

    pub(super) fn retrying(&mut self, error: TurnError) {
        let Some(turn) = &mut self.turn else { return };
        let cause = one_line(error.additional_details.as_deref().unwrap_or(&error.message));
        // A retry that was under way when the turn was stopped leads nowhere.
        if turn.is_stopping() {
            return;
        }
        if Failure::of(&error).kind == FailureKind::SignIn {
            turn.stop = Some(Stop::Hopeless(TurnError { message: cause, ..error }));
            return self.send_interrupt();
        }
        turn.retrying = Some(match error.message.strip_prefix("Reconnecting... ") {
            Some("waiting for network") => {
                format!("The model cannot be reached. Check the network and the provider's address. {cause}")
            }
            Some(attempt) => format!("Trying again ({attempt}): {cause}"),
            None => format!("Trying again: {cause}"),
        });
        // The answer starts afresh as a new item.
        let id = turn.id.clone().unwrap_or_default();
        let cut = self.transcript.of_turn(&id).into_iter();
        let cut =
            cut.filter(|(_, entry)| entry.is_open() && matches!(entry.body, Body::Answer(_) | Body::Reasoning(_)));
        for seq in cut.map(|(seq, _)| seq).collect::<Vec<_>>() {
            self.abandon(seq, Status::Interrupted);
        }
    }

    pub(super) fn checkpoint(&mut self, step: Checkpoint) {
        self.effect(Effect::Checkpoint { thread: self.id(), cwd: self.cwd().to_owned(), step });
    }
}

/// The failure, if there is one, and the line of totals.
pub(super) fn closing_entries(ended: &EndedTurn, duration_ms: Option<u64>, entries: &[&Entry]) -> Vec<Entry> {
    let failure = ended.failure.as_ref().map(|failure| Entry {
        turn: ended.id.clone(),
        id: FAILURE.into(),
        ..Entry::notice(Level::Error, &failure.explanation())
    });
    let totals = count(ended.status, duration_ms.map(Duration::from_millis), entries);
    failure.into_iter().chain([Entry::new(&ended.id, TOTALS, Status::Done, Body::Totals(totals))]).collect()
}

fn count(status: TurnStatus, duration: Option<Duration>, entries: &[&Entry]) -> Totals {
    let mut totals = Totals {
        status,
        files: 0,
        lines: Default::default(),
        commands: 0,
        failed: 0,
        rejected: 0,
        is_lone: entries.len() == 1,
        duration,
    };
    let mut files = HashSet::new();
    for entry in entries {
        match &entry.body {
            Body::Patch(edits) if entry.status == Status::Done => {
                for edit in edits {
                    files.insert(&edit.path);
                    totals.lines += edit.diff.totals();
                }
            }
            Body::Command(_) if entry.status != Status::Rejected => totals.commands += 1,
            _ => {}
        }
        totals.failed += usize::from(entry.status == Status::Failed);
        totals.rejected += usize::from(entry.status == Status::Rejected);
    }
    Totals { files: files.len(), ..totals }
}
