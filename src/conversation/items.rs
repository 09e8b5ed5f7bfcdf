//! Items as they start, stream and complete.

use std::path::Path;

use super::note::Kept;
use super::{Body, Checkpoint, Conversation, EditKind, Entry, Level, Note, Seq, Signal, Status, TurnKind};
use crate::protocol::{ChecklistStep, Delta, HookRun, Item, ItemKind, ItemStatus, UserInput};
use crate::text::{self, Markdown};

/// How much of a stopped command's output is stored: as much as Codex keeps of any other.
const KEPT_OUTPUT_BYTES: usize = 64 << 10;

impl Conversation {
    pub(super) fn item_started(&mut self, turn: &str, item: Item) {
        if self.is_inside_review(&item) {
            return;
        }
        self.observe(turn, &item);
        if matches!(item.kind, ItemKind::UserMessage { .. }) {
            return self.item_completed(turn, item);
        }
        self.protect(turn, &item);
        if let Some(entry) = Entry::of_item(turn, item.clone(), Status::Running) {
            let seq = self.put_over(entry);
            self.open_items.insert(seq, item);
        }
    }

    /// Saves the ignored files that a patch is about to touch, which no snapshot holds.
    pub(super) fn protect(&mut self, turn: &str, item: &Item) {
        if let ItemKind::FileChange { changes, .. } = &item.kind {
            let paths = changes.iter().flat_map(|change| [Some(&change.path), change.moved_to()]).flatten();
            self.checkpoint(Checkpoint::Protect { turn: turn.to_owned(), paths: paths.cloned().collect() });
        }
    }

    pub(super) fn item_completed(&mut self, turn: &str, item: Item) {
        if self.is_inside_review(&item) {
            return;
        }
        let known = self.transcript.find(turn, &item.id);
        let was_started = known.and_then(|seq| self.open_items.remove(&seq)).is_some();
        match &item.kind {
            ItemKind::UserMessage { .. } if known.is_some() => return,
            ItemKind::UserMessage { client_id, content } => {
                let untitled = self.thread.as_mut().filter(|thread| thread.preview.is_empty());
                if let Some((thread, UserInput::Text { text })) = untitled.zip(content.last()) {
                    thread.preview.clone_from(text);
                }
                self.echoed(client_id.as_deref());
            }
            ItemKind::ExitedReviewMode { review } => self.signal(Signal::Reviewed(review.clone())),
            ItemKind::FileChange { changes, status: ItemStatus::Completed } => {
                self.checkpoint(Checkpoint::Patched { turn: turn.to_owned(), changes: changes.clone() });
            }
            _ => {}
        }
        if !was_started {
            self.observe(turn, &item);
        }
        let is_declined = matches!(&item.kind, ItemKind::CommandExecution(run) if run.status == ItemStatus::Declined);
        let declined = is_declined.then(|| item.clone());
        let Some(entry) = Entry::of_item(turn, item, Status::Done) else {
            if let Some(entry) = known.and_then(|seq| self.transcript.get_mut(seq)) {
                entry.status = Status::Done;
            }
            return;
        };
        let seq = self.put_over(entry);
        let note = self.closing_note(seq, declined);
        if note != Note::default() {
            self.annotate(seq, note);
        }
        self.signal(Signal::Settled(seq));
        self.refresh_totals(turn);
    }

    /// A review's own prompt and its raw JSON are Codex's business.
    fn is_inside_review(&self, item: &Item) -> bool {
        matches!(item.kind, ItemKind::UserMessage { .. } | ItemKind::AgentMessage { .. }) && self.is_reviewing()
    }

    fn is_reviewing(&self) -> bool {
        self.turn.as_ref().is_some_and(|turn| turn.kind == TurnKind::Review && !turn.review_is_in)
    }

    /// Learns what an item says about its turn and about sub-agents.
    fn observe(&mut self, turn_id: &str, item: &Item) {
        self.notice_agents(item);
        let context = self.usage.map(|usage| usage.last.total_tokens);
        if matches!(item.kind, ItemKind::EnteredReviewMode { .. }) && self.turn.is_none() {
            self.expect_turn(TurnKind::Review);
        }
        let is_first = !self.transcript.has_turn(turn_id);
        let Some(turn) = self.turn.as_mut().filter(|turn| turn.id.as_deref().is_none_or(|id| id == turn_id)) else {
            return;
        };
        turn.retrying = None;
        match &item.kind {
            ItemKind::EnteredReviewMode { .. } => (turn.kind, turn.id) = (TurnKind::Review, Some(turn_id.to_owned())),
            ItemKind::ExitedReviewMode { .. } => turn.review_is_in = true,
            ItemKind::CommandExecution(run) if run.is_by_user() && is_first && turn.id.is_some() => {
                turn.kind = TurnKind::Shell
            }
            ItemKind::ContextCompaction => turn.context_before_compaction = context,
            _ => {}
        }
    }

    /// Puts an entry in the place of its earlier form, keeping what only that one knew.
    pub(super) fn put_over(&mut self, mut entry: Entry) -> Seq {
        if let Some(earlier) = self.transcript.find_mut(&entry.turn, &entry.id) {
            entry.verdict = entry.verdict.or(earlier.verdict.take());
            match (&mut earlier.body, &mut entry.body) {
                (Body::Answer(streamed), Body::Answer(last))
                | (Body::Reasoning(streamed), Body::Reasoning(last))
                | (Body::Plan(streamed), Body::Plan(last)) => {
                    streamed.finish(last.source());
                    std::mem::swap(streamed, last);
                }
                (Body::Command(streamed), Body::Command(last)) => {
                    // The deltas of a `$` command are whole and in order, which its aggregate is not; but
                    // they break a character that two writes share. For the agent's, the aggregate is better.
                    let is_whole = || !streamed.output.is_empty() && !streamed.output.text().contains('\u{fffd}');
                    if last.output.is_empty() || (last.by_user && is_whole()) {
                        std::mem::swap(&mut streamed.output, &mut last.output);
                    }
                }
                (Body::Patch(proposed), Body::Patch(last)) => {
                    let pairs = proposed.iter_mut().zip(last).filter(|(proposed, last)| proposed.path == last.path);
                    pairs
                        .filter(|(proposed, _)| proposed.kind == EditKind::Replace)
                        .for_each(|(a, b)| std::mem::swap(a, b));
                }
                (Body::Compaction { tokens }, Body::Compaction { tokens: last }) => *last = last.or(*tokens),
                _ => {}
            }
        }
        self.transcript.put(entry)
    }

    /// What a resume would not know about an item that has just completed.
    fn closing_note(&self, seq: Seq, declined: Option<Item>) -> Note {
        let mut note = Note::default();
        let Some(entry) = self.transcript.get(seq) else { return note };
        let is_refused = entry.verdict.as_ref().is_some_and(super::Verdict::is_refusal);
        let is_stopping = self.turn.as_ref().is_some_and(|turn| turn.is_stopping());
        // Codex calls a command declined when its turn is interrupted, and a tool failed when it is declined.
        note.status = match entry.status {
            Status::Rejected if is_stopping && !is_refused => Some(Status::Interrupted),
            Status::Failed if is_refused => Some(Status::Rejected),
            Status::Failed if self.outbox.stopped_commands.contains(&entry.id) => Some(Status::Interrupted),
            _ => None,
        };
        // A command that the reviewer denied is in no history.
        note.kept = declined.map(Kept::Item);
        match &entry.body {
            Body::Command(command) if entry.status == Status::Interrupted => {
                note.output = Some(kept_output(&command.output))
            }
            Body::Compaction { .. } => {
                let before = self.turn.as_ref().and_then(|turn| turn.context_before_compaction);
                note.tokens = before.zip(self.usage.map(|usage| usage.last.total_tokens));
            }
            _ => {}
        }
        note
    }

    /// Ends an item that Codex will never complete, and remembers it, since Codex will not.
    pub(super) fn abandon(&mut self, seq: Seq, status: Status) {
        let Some(entry) = self.transcript.get(seq) else { return };
        let mut item = self.open_items.remove(&seq);
        let mut note = Note { status: Some(status), ..Note::default() };
        match &entry.body {
            Body::Answer(markdown) => {
                item = Some(Item {
                    id: entry.id.clone(),
                    kind: ItemKind::AgentMessage { text: markdown.source().to_owned() },
                });
            }
            Body::Command(command) => note.output = Some(kept_output(&command.output)),
            _ => {}
        }
        note.kept = item.map(Kept::Item);
        self.annotate(seq, note);
        if let Some(markdown) = self.transcript.get_mut(seq).and_then(Entry::markdown_mut) {
            let text = markdown.source().to_owned();
            markdown.finish(&text);
        }
        self.signal(Signal::Settled(seq));
    }

    pub(super) fn stream(&mut self, delta: Delta, body: fn(Markdown) -> Body) {
        let is_reviewing = self.is_reviewing();
        match self.transcript.find_mut(&delta.turn_id, &delta.item_id) {
            Some(entry) if entry.is_open() => entry.markdown_mut().into_iter().for_each(|text| text.push(&delta.delta)),
            Some(_) => {}
            None if is_reviewing => {}
            // Reasoning has no entry until it has words, and a client that joins late misses an item's start.
            None => {
                let mut markdown = Markdown::default();
                markdown.push(&delta.delta);
                self.transcript.push(Entry::new(&delta.turn_id, &delta.item_id, Status::Running, body(markdown)));
            }
        }
    }

    pub(super) fn break_paragraph(&mut self, turn: &str, item: &str) {
        if let Some(markdown) = self.transcript.find_mut(turn, item).and_then(Entry::markdown_mut) {
            markdown.push("\n\n");
        }
    }

    pub(super) fn stream_output(&mut self, delta: &Delta) {
        if let Some(Entry { status: Status::Running, body: Body::Command(command), .. }) =
            self.transcript.find_mut(&delta.turn_id, &delta.item_id)
        {
            command.output.push(&delta.delta);
        }
    }

    pub(super) fn typed_into_command(&mut self, turn: &str, input: &str) {
        // Typing nothing is how the agent waits for more output.
        if !input.is_empty() {
            let detail = text::spell_out(input.trim_end_matches('\n')).into_owned();
            let kept = Kept::Call { title: "Typed into a running command".into(), detail, output: String::new() };
            self.add_noted(
                turn,
                Note { id: format!("typed-{}", self.transcript.range().end), kept: Some(kept), ..Note::default() },
            );
        }
    }

    pub(super) fn checklist_updated(&mut self, turn: &str, steps: Vec<ChecklistStep>) {
        self.add_noted(turn, Note { id: "checklist".into(), kept: Some(Kept::Checklist(steps)), ..Note::default() });
    }

    /// The steps of the running turn, if the agent has listed any.
    pub fn checklist(&self) -> Option<&[ChecklistStep]> {
        let turn = self.turn.as_ref()?.id.as_deref()?;
        match &self.transcript.get(self.transcript.find(turn, "checklist")?)?.body {
            Body::Checklist(steps) => Some(steps),
            _ => None,
        }
    }

    /// An add says nothing of the file that it overwrites, but the turn's diff does.
    pub(super) fn reveal_overwrites(&mut self, turn: &str, diff: &str) {
        let Some(active) = self.turn.as_mut().filter(|active| active.id.as_deref() == Some(turn)) else { return };
        let is_applied = |entry: &Entry| matches!(entry.body, Body::Patch(_)) && entry.status == Status::Done;
        let newest = self.transcript.iter().rev().take_while(|(_, entry)| entry.turn == turn || entry.turn.is_empty());
        let Some((seq, Entry { body: Body::Patch(edits), .. })) =
            newest.into_iter().find(|(_, entry)| is_applied(entry))
        else {
            return;
        };
        // The same diff is sent again and again.
        if active.revealed.replace(seq) == Some(seq) || !edits.iter().any(|edit| edit.kind == EditKind::Add) {
            return;
        }
        let overwritten = text::split_patch(diff).into_iter().filter_map(|file| {
            let path = file.new_path.as_deref().filter(|_| file.old_path == file.new_path)?;
            let edit = edits.iter().find(|edit| edit.kind == EditKind::Add && edit.path.ends_with(Path::new(path)))?;
            Some((edit.path.clone(), file.hunks.to_string()))
        });
        let replaced: Vec<_> = overwritten.collect();
        if !replaced.is_empty() {
            self.annotate(seq, Note { replaced, ..Note::default() });
        }
    }

    pub(super) fn hook_completed(&mut self, run: &HookRun) {
        let said: Vec<&str> = run.entries.iter().filter(|it| it.kind != "context").map(|it| it.text.as_str()).collect();
        if run.status != "completed" || !said.is_empty() {
            let level = if run.status == "completed" { Level::Info } else { Level::Warning };
            self.notice(level, format!("The {} hook {}. {}", run.event_name, run.status, said.join(" ")).trim_end());
        }
    }
}

fn kept_output(output: &text::Output) -> String {
    let text = output.text();
    text[text.ceil_char_boundary(text.len().saturating_sub(KEPT_OUTPUT_BYTES))..].to_owned()
}
