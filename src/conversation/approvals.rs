//! Requests from their arrival to their one answer.

use similar::TextDiff;

use super::note::Kept;
use super::{
    Answer, Body, Conversation, DiskTask, Effect, Level, Message, Note, PathFacts, Request, Seq, Signal, Status,
    Verdict, rules,
};
use crate::protocol::{
    Approval, AutoReview, AutoReviewStatus, ChangeKind, FileChange, Item, ItemKind, RequestId, ServerRequest,
};

impl Conversation {
    /// The requests that wait for the user, oldest first.
    pub fn requests(&self) -> impl Iterator<Item = &Request> {
        self.requests.iter().filter(|request| request.is_waiting)
    }

    /// What has been granted from here for this thread only, each in one line.
    pub fn grants(&self) -> &[String] {
        &self.grants
    }

    /// Does nothing for a request that is already answered or gone.
    pub fn answer(&mut self, id: &RequestId, answer: &Answer) {
        let Some(request) = self.requests().find(|request| request.id == *id) else { return };
        let (reply, verdict) = (request.reply(answer), request.verdict(answer));
        let answered = request.answered(answer);
        self.grants.extend((*answer == Answer::ForThread).then(|| request.summary()));
        self.settle(id, verdict);
        self.effect(Effect::Answer(id.clone(), reply));
        if let Some((turn, (title, detail))) = self.turn.as_ref().and_then(|turn| turn.id.clone()).zip(answered) {
            // Codex keeps neither a question nor its answer.
            let kept = Kept::Call { title, detail, output: String::new() };
            self.add_noted(
                &turn,
                Note { id: format!("answer-{}", self.transcript.range().end), kept: Some(kept), ..Note::default() },
            );
        }
        if *answer == Answer::Stop {
            self.interrupt();
        }
    }

    /// Rejects a request that no person has seen, and lets the turn go on.
    pub fn reject_unattended(&mut self, id: &RequestId) {
        let Some(request) = self.requests().find(|request| request.id == *id) else { return };
        let (reply, verdict) = (request.reply(&Answer::Decline), request.verdict(&Answer::Decline));
        self.settle(id, if verdict == Verdict::Rejected { Verdict::Unattended } else { verdict });
        self.effect(Effect::Answer(id.clone(), reply));
    }

    /// Rejects a request and tells the agent what to do instead.
    pub fn reject_with(&mut self, id: &RequestId, words: Message) {
        let Some(request) = self.requests().find(|request| request.id == *id) else { return self.send(words) };
        let origin = request.origin().clone();
        let Some(turn) = origin.turn_id.or_else(|| self.turn.as_ref()?.id.clone()) else {
            self.answer(id, &Answer::Decline);
            return self.send(words);
        };
        let (reply, verdict) = (request.reply(&Answer::Decline), request.verdict(&Answer::Decline));
        self.settle(id, verdict);
        // Only words that Codex has taken before the rejection are sure to be in the next model request.
        self.steer(origin.thread_id, turn, words, Some((id.clone(), reply)));
    }

    fn settle(&mut self, id: &RequestId, verdict: Verdict) {
        let Some(request) = self.requests.iter_mut().find(|request| request.id == *id) else { return };
        request.is_waiting = false;
        let (entry, agent, title) = (request.entry, request.agent.clone(), request.summary());
        let is_question = request.why() == super::Why::Question && !verdict.is_refusal();
        match entry {
            Some(seq) => self.annotate(seq, Note { verdict: Some(verdict), ..Note::default() }),
            None if is_question => {}
            None => {
                let whose = agent.map(|agent| format!("Sub-agent {agent}: ")).unwrap_or_default();
                self.notice(Level::Info, &format!("{whose}{title}: {}.", verdict.label()));
            }
        }
    }

    pub(super) fn requested(&mut self, id: RequestId, wire: ServerRequest) {
        // Every resume replays the open requests.
        if self.requests.iter().any(|request| request.id == id) {
            return;
        }
        let origin = wire.origin();
        let agent = self.agents.iter().find(|agent| agent.thread == origin.thread_id);
        let entry = if agent.is_none() { self.entry_of(&wire) } else { None };
        let changes = match (agent, entry.and_then(|seq| self.open_items.get(&seq))) {
            (Some(agent), _) => origin.item_id.as_ref().and_then(|item| agent.patches.get(item)).cloned(),
            (None, Some(Item { kind: ItemKind::FileChange { changes, .. }, .. })) => Some(changes.clone()),
            (None, _) => None,
        };
        let mut request =
            Request::new(id.clone(), wire, agent.map(|agent| agent.name.clone()), entry, changes.unwrap_or_default());
        let paths = match &request.wire {
            ServerRequest::FileChange(_) => Some(request.changes.iter().map(|change| change.path.clone()).collect()),
            ServerRequest::Command(wire) if self.asks_always() && wire.is_plain() => {
                let only_reads = wire.command.as_deref().is_some_and(rules::is_plainly_read_only);
                wire.cwd.clone().filter(|_| only_reads).map(|cwd| vec![cwd])
            }
            _ => None,
        };
        request.show_folder(self.cwd());
        self.requests.push(request);
        match paths {
            Some(paths) => self.disk(DiskTask::Inspect { request: id, project: self.cwd().to_owned(), paths }),
            None => self.ask(&id),
        }
    }

    /// The entry that a request would let through.
    fn entry_of(&self, wire: &ServerRequest) -> Option<Seq> {
        let origin = wire.origin();
        let turn = origin.turn_id.as_deref()?;
        match wire {
            ServerRequest::Command(command) if !command.is_to_run() => None,
            // The approval of an MCP tool names no item, but its call has started.
            ServerRequest::Elicitation(form) if form.is_tool_approval() => {
                let is_taken = |seq: Seq| self.requests.iter().any(|request| request.entry == Some(seq));
                let calls = self.transcript.of_turn(turn).into_iter().filter(|(seq, entry)| {
                    matches!(&entry.body, Body::Tool(tool) if tool.title.starts_with(&form.server_name))
                        && entry.is_open()
                        && entry.verdict.is_none()
                        && !is_taken(*seq)
                });
                calls.map(|(seq, _)| seq).next()
            }
            _ => self.transcript.find(turn, origin.item_id.as_deref()?),
        }
    }

    /// Quire's own rules apply only where Codex asks about everything.
    fn asks_always(&self) -> bool {
        self.access_now().is_some_and(|access| access.approval == Some(Approval::Untrusted))
    }

    /// What the running turn may do, or else the next.
    pub fn access_now(&self) -> Option<super::Access> {
        self.turn.as_ref().and_then(|turn| turn.access.clone()).or_else(|| self.access())
    }

    pub(super) fn inspected(&mut self, id: &RequestId, facts: PathFacts) {
        let passes_edits = self.access_now().is_some_and(|access| access.passes_edits);
        let Some(request) = self.requests.iter_mut().find(|request| request.id == *id) else { return };
        let wire = match &request.wire {
            ServerRequest::FileChange(wire) => wire,
            ServerRequest::Command(wire) => {
                let misleads_git = facts.in_false_repository && wire.command.as_deref().is_some_and(rules::runs_git);
                return if facts.inside_project && !misleads_git {
                    self.pass(id, Verdict::SafeList)
                } else {
                    self.ask(id)
                };
            }
            _ => return,
        };
        let only_writes =
            |change: &FileChange| matches!(change.kind, ChangeKind::Add | ChangeKind::Update { move_path: None });
        let is_plain = wire.reason.is_none() && wire.grant_root.is_none() && !request.changes.is_empty();
        let passes = passes_edits && is_plain && facts.inside_project && request.changes.iter().all(only_writes);
        let adds = request.changes.iter().filter(|change| change.kind == ChangeKind::Add);
        let replaced = adds.filter_map(|change| {
            let (_, old) = facts.existing.iter().find(|(path, _)| *path == change.path)?;
            Some((change.path.clone(), TextDiff::from_lines(old, &change.diff).unified_diff().to_string()))
        });
        let replaced: Vec<_> = replaced.collect();
        request.show_changes(&replaced);
        if let Some(seq) = request.entry.filter(|_| !replaced.is_empty()) {
            self.annotate(seq, Note { replaced, ..Note::default() });
        }
        if passes { self.pass(id, Verdict::EditRule) } else { self.ask(id) }
    }

    fn pass(&mut self, id: &RequestId, rule: Verdict) {
        if let Some(reply) = self.requests.iter().find(|request| request.id == *id).map(|it| it.reply(&Answer::Once)) {
            self.settle(id, rule);
            self.effect(Effect::Answer(id.clone(), reply));
        }
    }

    fn ask(&mut self, id: &RequestId) {
        let Some(request) = self.requests.iter_mut().find(|request| request.id == *id) else { return };
        request.is_waiting = true;
        if let Some(seq) = request.entry {
            // A terminal that attaches later is sent the request, but not always what it is about.
            let kept = self.open_items.get(&seq).cloned().map(Kept::Item);
            self.annotate(seq, Note { kept, ..Note::default() });
            self.set_open_status(seq, Status::Proposed);
        }
        self.signal(Signal::Asked);
    }

    pub(super) fn resolved(&mut self, id: &RequestId) {
        let Some(at) = self.requests.iter().position(|request| request.id == *id) else { return };
        if let Some(seq) = self.requests.remove(at).entry {
            let is_refused =
                self.transcript.get(seq).and_then(|entry| entry.verdict.as_ref()).is_some_and(Verdict::is_refusal);
            if !is_refused {
                self.set_open_status(seq, Status::Running);
            }
        }
    }

    fn set_open_status(&mut self, seq: Seq, status: Status) {
        if let Some(entry) = self.transcript.get_mut(seq).filter(|entry| entry.is_open()) {
            entry.status = status;
        }
    }

    pub(super) fn auto_reviewed(&mut self, turn: &str, item: Option<&str>, review: AutoReview) {
        let approved = review.status == AutoReviewStatus::Approved;
        let seq = item.and_then(|item| self.transcript.find(turn, item));
        match (seq, review.status) {
            (Some(seq), AutoReviewStatus::InProgress) => {
                self.set_open_status(seq, Status::Proposed);
                self.transcript.get_mut(seq).into_iter().for_each(|entry| entry.verdict = Some(Verdict::Reviewing));
            }
            (None, AutoReviewStatus::InProgress) => {}
            (Some(seq), _) => {
                let verdict = Verdict::Reviewer { approved, rationale: review.rationale };
                self.annotate(seq, Note { verdict: Some(verdict), ..Note::default() });
                if approved {
                    self.set_open_status(seq, Status::Running);
                }
            }
            (None, _) => {
                let verdict = Verdict::Reviewer { approved, rationale: None }.label();
                self.notice(
                    Level::Info,
                    format!("A request was {verdict}. {}", review.rationale.unwrap_or_default()).trim_end(),
                );
            }
        }
    }
}
