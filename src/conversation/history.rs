//! Turns from Codex's history: the newest first, and the rest on demand.

use std::collections::HashMap;
use std::time::{Duration, UNIX_EPOCH};

use super::note::Kept;
use super::turn::closing_entries;
use super::{
    Checkpoint, Conversation, DiskTask, EndedTurn, Entry, Failure, Level, Note, Signal, Status, Transcript, TurnKind,
};
use crate::protocol::{
    Item, ItemKind, ItemsView, LARGEST_PAGE, ListFirstTurns, ListTurns, Page, Reply, Turn, TurnStatus, TurnsWanted,
};

/// Enough to fill most screens, and quick to read.
pub(super) const FIRST_PAGE: u32 = 5;
const NEXT_PAGE: u32 = 20;
/// A page is taken in between two keys, so one of long turns holds fewer of them.
const ITEMS_A_PAGE: usize = 500;

#[derive(Clone, Debug)]
pub struct HistoryPage {
    /// Newest first.
    pub page: Page<Turn>,
    pub(super) place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Place {
    /// The newest turns as they are on disk, which says nothing true about one that still runs.
    Preview,
    /// The newest turns at the moment of subscribing.
    Live {
        is_active: bool,
    },
    Older,
    /// The very first turns, to show while those in between are on their way.
    Beginning,
}

#[derive(Clone, Debug)]
pub struct HistoryStep {
    place: Place,
    generation: u64,
}

#[derive(Default)]
pub(super) struct History {
    older: Option<String>,
    pub loading: bool,
    wants_all: bool,
    beginning: Transcript,
    /// On average, in the last pages. It falls slowly, as a page may hold only a compaction or a `$` command.
    items_a_turn: usize,
    /// Counts the times that the transcript was emptied, so that a page asked for earlier is dropped.
    generation: u64,
}

impl Conversation {
    pub fn has_older(&self) -> bool {
        self.history.older.is_some()
    }

    pub fn load_older(&mut self) {
        if let Some(cursor) = self.history.older.clone().filter(|_| !self.history.loading && self.thread.is_some()) {
            let limit = if self.history.wants_all { LARGEST_PAGE } else { NEXT_PAGE };
            let fitting = u32::try_from(ITEMS_A_PAGE / self.history.items_a_turn.max(1)).unwrap_or(limit);
            self.list_turns(self.id(), Some(cursor), fitting.clamp(1, limit), Place::Older);
        }
    }

    pub fn load_all(&mut self) {
        self.history.wants_all = true;
        self.load_older();
    }

    /// Loads it all, but first the part that is wanted first.
    pub fn load_from_beginning(&mut self) {
        if self.has_older() {
            let wanted = TurnsWanted { limit: FIRST_PAGE, items_view: ItemsView::Full };
            let step = HistoryStep { place: Place::Beginning, generation: self.history.generation };
            self.call(ListFirstTurns { thread_id: self.id(), sort_direction: "asc", wanted }, step);
        } else {
            self.load_all();
        }
    }

    /// How the thread begins, until the transcript itself reaches that far back.
    pub fn beginning(&self) -> Option<&Transcript> {
        Some(&self.history.beginning).filter(|beginning| self.has_older() && !beginning.is_empty())
    }

    pub(super) fn load_newest(&mut self, thread_id: String, place: Place) {
        self.list_turns(thread_id, None, FIRST_PAGE, place);
    }

    fn list_turns(&mut self, thread_id: String, cursor: Option<String>, limit: u32, place: Place) {
        self.history.loading = true;
        let list = ListTurns { thread_id, cursor, wanted: TurnsWanted { limit, items_view: ItemsView::Full } };
        self.call(list, HistoryStep { place, generation: self.history.generation });
    }

    /// Reads the thread afresh, after turns were taken off its end.
    pub(super) fn reload_history(&mut self) {
        self.clear_transcript();
        self.turn = None;
        self.requests.clear();
        self.load_newest(self.id(), Place::Preview);
    }

    /// Undoing a rewind puts the turns back while the thread is archived, so it is read afresh.
    pub(super) fn unarchived(&mut self) {
        if matches!(self.phase, super::Phase::Closed(_)) {
            self.clear_transcript();
            self.reopen();
        }
    }

    fn clear_transcript(&mut self) {
        self.history = History { generation: self.history.generation + 1, ..History::default() };
        self.transcript.clear();
        self.open_items.clear();
        self.last_turn = None;
        self.signal(Signal::Cleared);
    }

    pub(super) fn history_replied(&mut self, step: HistoryStep, reply: Reply) {
        if step.generation != self.history.generation {
            return;
        }
        if step.place == Place::Beginning {
            self.load_all();
        } else {
            self.history.loading = false;
        }
        match (reply.decode(), step.place) {
            (Ok(page), place) => self.disk(DiskTask::Recall(HistoryPage { page, place })),
            (Err(error), Place::Older) => {
                self.history.older = None;
                self.notice(Level::Error, &format!("Could not read the earlier turns: {error}"));
            }
            // Opening the thread will fail too, and say why.
            (Err(_), _) => {}
        }
    }

    pub(super) fn absorb(&mut self, HistoryPage { page, place }: HistoryPage, notes: Vec<Vec<Note>>) {
        if place == Place::Beginning {
            let entries = stored_entries(page.data.into_iter().zip(notes).rev().collect());
            return entries.into_iter().for_each(|entry| _ = self.history.beginning.put(entry));
        }
        let average = page.data.iter().map(|turn| turn.items.len()).sum::<usize>() / page.data.len().max(1);
        self.history.items_a_turn = average.max(self.history.items_a_turn * 3 / 4);
        let mut turns = join_reviews(page.data.into_iter().zip(notes).collect());
        let overlaps = turns.iter().any(|(turn, _)| self.transcript.has_turn(&turn.id));
        if place == Place::Older || !self.transcript.has_turns() {
            self.history.older = page.next_cursor;
        } else if !overlaps && !turns.is_empty() && self.last_turn.is_some() && place != Place::Preview {
            // More has happened meanwhile than one page holds.
            self.clear_transcript();
            self.history.older = page.next_cursor;
        }
        if place == Place::Preview {
            // Whether the newest turn still runs is for the resume to say.
            let unsure = turns.first().is_some_and(|(turn, _)| turn.duration_ms.is_none() && turn.error.is_none());
            if let Some((turn, _)) = turns.first_mut().filter(|_| unsure && self.phase != super::Phase::Ready) {
                turn.status = TurnStatus::InProgress;
            }
        }
        let delivered = turns.iter().flat_map(|(turn, _)| &turn.items).filter_map(|item| match &item.kind {
            ItemKind::UserMessage { client_id, .. } => client_id.clone(),
            _ => None,
        });
        let delivered: Vec<String> = delivered.collect();
        match place {
            Place::Live { is_active } => {
                self.delivered(delivered);
                self.catch_up(turns, is_active);
            }
            _ => self.prepend(turns, place),
        }
        self.signal(Signal::HistoryLoaded);
        if self.history.wants_all {
            self.load_older();
        }
    }

    fn prepend(&mut self, turns: Vec<(Turn, Vec<Note>)>, place: Place) {
        for (turn, notes) in turns {
            if self.transcript.has_turn(&turn.id) {
                continue;
            }
            turn.items.iter().for_each(|item| self.notice_agents(item));
            let (entries, ended) = entries_of(turn, &notes);
            if place != Place::Older && self.last_turn.is_none() {
                self.last_turn = ended;
            }
            entries.into_iter().rev().for_each(|entry| self.transcript.push_front(entry));
        }
    }

    /// Brings the transcript and the running turn up to the moment of subscribing.
    fn catch_up(&mut self, mut turns: Vec<(Turn, Vec<Note>)>, is_active: bool) {
        let running = self.turn.as_ref().and_then(|turn| turn.id.clone());
        if !is_active {
            for (turn, _) in turns.iter_mut().filter(|(turn, _)| turn.status == TurnStatus::InProgress) {
                turn.status = TurnStatus::Interrupted;
            }
        }
        if !self.opening.joined {
            // The server is new, so nothing that ran before still does.
            for seq in self.open_items.keys().copied().collect::<Vec<_>>() {
                self.abandon(seq, Status::Interrupted);
            }
        }
        if !turns.iter().any(|(turn, _)| Some(&turn.id) == running.as_ref()) {
            self.lose_turn();
        }
        for (mut turn, notes) in turns.into_iter().rev() {
            if self.has_ended(&turn.id) {
                continue;
            }
            turn.items.iter().for_each(|item| self.notice_agents(item));
            let items = std::mem::take(&mut turn.items);
            let is_running = turn.status == TurnStatus::InProgress;
            if is_running {
                self.join_turn(&turn, &items, &notes);
            }
            let open: Vec<Item> = items.iter().filter(|item| is_running && is_in_progress(item)).cloned().collect();
            let was_running = Some(&turn.id) == running.as_ref();
            // The turn that was running here ends as any live one does, below.
            let status = if was_running { TurnStatus::InProgress } else { turn.status };
            let (entries, ended) = entries_of(Turn { items, status, ..turn.clone() }, &notes);
            for entry in entries {
                if !self.is_shown_under_its_true_id(&entry) {
                    self.put_over(entry);
                }
            }
            let kept = notes.into_iter().filter_map(|note| match note.kept {
                Some(Kept::Item(item)) if is_running => Some(item),
                _ => None,
            });
            for item in kept.chain(open) {
                let seq = self.transcript.find(&turn.id, &item.id);
                if let Some(seq) = seq.filter(|&seq| self.transcript.get(seq).is_some_and(Entry::is_open)) {
                    self.open_items.insert(seq, item);
                }
            }
            if was_running && !is_running {
                self.abandon_open_items(&turn.id, turn.status, !self.opening.joined);
                self.turn_completed(&turn);
            } else if ended.is_some() {
                self.last_turn = ended;
            }
        }
        // Nobody may have been there when the last turn ended.
        if let Some(turn) = self.last_turn.as_ref().filter(|_| self.opening.joined && self.turn.is_none()) {
            self.checkpoint(Checkpoint::End { turn: turn.id.clone(), as_wrapped_up: false });
        }
    }

    /// Up to 0.160, Codex gives what was said in a running turn made-up ids when a client joins.
    fn is_shown_under_its_true_id(&self, entry: &Entry) -> bool {
        let says_the_same = |(_, shown): (_, &Entry)| shown.id != entry.id && shown.words() == entry.words();
        entry.id.starts_with("item-")
            && entry.words().is_some()
            && self.transcript.of_turn(&entry.turn).into_iter().any(says_the_same)
    }

    fn join_turn(&mut self, turn: &Turn, items: &[Item], notes: &[Note]) {
        let since_epoch = UNIX_EPOCH.elapsed().unwrap_or_default();
        let age = turn.started_at.map_or(Duration::ZERO, |at| since_epoch.saturating_sub(Duration::from_secs(at)));
        let (started, settings) = (self.now.checked_sub(age).unwrap_or(self.now), self.settings.clone());
        let active = self.expect_turn(kind_of(items));
        (active.id, active.interrupt_id) = (Some(turn.id.clone()), Some(turn.id.clone()));
        (active.started, active.settings) = (started, settings);
        active.access = notes
            .iter()
            .find_map(|note| if let Some(Kept::Access(access)) = &note.kept { Some(access.clone()) } else { None });
    }
}

/// The entries of stored turns, oldest first, for reading a thread without loading it. The turns come newest first.
pub fn stored_entries(turns: Vec<(Turn, Vec<Note>)>) -> Vec<Entry> {
    join_reviews(turns).into_iter().rev().flat_map(|(turn, notes)| entries_of(turn, &notes).0).collect()
}

/// A resume reads the history and then subscribes. A turn that ends in between is called interrupted, with no
/// duration, and its true end is never told.
pub(super) fn may_have_missed_an_end(page: &Page<Turn>) -> bool {
    page.data.iter().find(|turn| turn.status != TurnStatus::InProgress).is_some_and(Turn::has_no_recorded_end)
}

/// History has a review as two turns: its work, falsely interrupted, and then its findings.
fn join_reviews(turns: Vec<(Turn, Vec<Note>)>) -> Vec<(Turn, Vec<Note>)> {
    let mut joined: Vec<(Turn, Vec<Note>)> = Vec::new();
    let mut after_review = false;
    for (turn, notes) in turns {
        let is_its_work = after_review && turn.has_no_recorded_end();
        after_review = kind_of(&turn.items) == TurnKind::Review;
        match joined.last_mut() {
            Some((review, _)) if is_its_work => {
                let is_said =
                    |item: &Item| matches!(item.kind, ItemKind::UserMessage { .. } | ItemKind::AgentMessage { .. });
                review.items.splice(1..1, turn.items.into_iter().filter(|item| !is_said(item)));
            }
            _ => joined.push((turn, notes)),
        }
    }
    joined
}

fn kind_of(items: &[Item]) -> TurnKind {
    match items.first().map(|item| &item.kind) {
        Some(ItemKind::CommandExecution(run)) if run.is_by_user() => TurnKind::Shell,
        Some(ItemKind::EnteredReviewMode { .. }) => TurnKind::Review,
        _ => TurnKind::Model,
    }
}

fn is_in_progress(item: &Item) -> bool {
    use crate::protocol::ItemStatus::InProgress;
    match &item.kind {
        ItemKind::CommandExecution(run) => run.status == InProgress,
        ItemKind::FileChange { status, .. } | ItemKind::McpToolCall { status, .. } => *status == InProgress,
        _ => false,
    }
}

/// A turn's items with Quire's notes worked in, and how it ended, if it has.
fn entries_of(turn: Turn, notes: &[Note]) -> (Vec<Entry>, Option<EndedTurn>) {
    let kind = kind_of(&turn.items);
    let mut entries: Vec<Entry> =
        turn.items.into_iter().filter_map(|item| Entry::of_item(&turn.id, item, Status::Done)).collect();
    let mut places: HashMap<String, usize> =
        entries.iter().enumerate().map(|(at, entry)| (entry.id.clone(), at)).collect();
    let (mut status, mut error) = (turn.status, turn.error);
    for note in notes {
        if let Some(Kept::Failure(cause)) = &note.kept {
            (status, error) = (TurnStatus::Failed, Some(cause.clone()));
        } else if let Some(&at) = places.get(&note.id) {
            entries[at].apply(note);
        } else if let Some(mut entry) = Entry::of_note(&turn.id, note) {
            entry.apply(note);
            let at = note.after.as_ref().map_or(0, |after| places.get(after).map_or(entries.len(), |at| at + 1));
            places.values_mut().filter(|place| **place >= at).for_each(|place| *place += 1);
            places.insert(entry.id.clone(), at);
            entries.insert(at, entry);
        }
    }
    if status == TurnStatus::InProgress {
        return (entries, None);
    }
    entries
        .iter_mut()
        .filter(|entry| entry.is_open())
        .for_each(|entry| entry.apply(&Note { status: Some(Status::Interrupted), ..Note::default() }));
    let ended = EndedTurn { id: turn.id, kind, status, failure: error.as_ref().map(Failure::of) };
    let closing = closing_entries(&ended, turn.duration_ms, &entries.iter().collect::<Vec<_>>());
    entries.extend(closing);
    (entries, Some(ended))
}
