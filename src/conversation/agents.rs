//! Sub-agents. Each is a thread of its own, whose requests arrive here, even after this thread's turn has ended.

use std::collections::HashMap;

use super::entry::agent_name;
use super::{Checkpoint, Conversation, Effect, Phase, Step};
use crate::protocol::{
    Call, FileChange, InterruptTurn, Item, ItemKind, ItemStatus, ItemsView, ListLoadedThreads, Notification, Page,
    Reply, ResumeThread, ThreadOpened, ThreadSetup, TurnStatus, TurnsWanted,
};

pub struct Agent {
    pub thread: String,
    pub name: String,
    pub working: bool,
    turn: Option<String>,
    /// Its open patches by item, since a request for one holds no diff.
    pub(super) patches: HashMap<String, Vec<FileChange>>,
}

#[derive(Clone, Debug)]
pub enum AgentStep {
    ListLoaded,
    Join,
}

impl Agent {
    fn saw(&mut self, item: Item) {
        if let ItemKind::FileChange { changes, .. } = item.kind {
            self.patches.insert(item.id, changes);
        }
    }
}

impl Conversation {
    pub fn agents(&self) -> &[Agent] {
        &self.agents
    }

    /// The thread whose sub-agent this is.
    pub fn parent(&self) -> Option<&str> {
        self.thread.as_ref()?.parent_thread_id.as_deref()
    }

    pub(super) fn notice_agents(&mut self, item: &Item) {
        match &item.kind {
            ItemKind::SubAgentActivity { agent_thread_id, agent_path, .. } => {
                self.add_agent(agent_thread_id, agent_name(agent_path))
            }
            ItemKind::CollabAgentToolCall { tool, receiver_thread_ids, .. } if tool == "spawnAgent" => {
                for thread in receiver_thread_ids {
                    self.add_agent(thread, &format!("agent {}", self.agents.len() + 1));
                }
            }
            _ => {}
        }
    }

    fn add_agent(&mut self, thread: &str, name: &str) {
        // A sub-agent's own transcript names its parent in the same way.
        if ![self.thread_id(), self.parent()].contains(&Some(thread))
            && !self.agents.iter().any(|agent| agent.thread == thread)
        {
            let (thread, name) = (thread.to_owned(), name.to_owned());
            self.effect(Effect::Follow(thread.clone()));
            self.agents.push(Agent { thread, name, working: false, turn: None, patches: HashMap::new() });
        }
    }

    pub(super) fn agent_notified(&mut self, index: usize, notification: Notification) {
        let agent = &mut self.agents[index];
        match notification {
            Notification::StatusChanged { status, .. } => agent.working = status.is_active(),
            Notification::TurnStarted { turn, .. } => (agent.working, agent.turn) = (true, Some(turn.id)),
            Notification::TurnCompleted { thread_id, .. } => {
                (agent.working, agent.turn) = (false, None);
                agent.patches.clear();
                self.requests.retain(|request| request.origin().thread_id != thread_id);
            }
            Notification::ItemStarted { item, .. } => {
                if let ItemKind::UserMessage { client_id, .. } = &item.kind {
                    return self.echoed(client_id.as_deref());
                }
                agent.saw(item.clone());
                self.notice_agents(&item);
                if let Some(turn) = self.turn.as_ref().and_then(|turn| turn.id.clone()) {
                    self.protect(&turn, &item);
                }
            }
            // Its patches are the agent's work as much as any, and belong to the turn that is running here.
            Notification::ItemCompleted {
                item: Item { kind: ItemKind::FileChange { changes, status: ItemStatus::Completed }, .. },
                ..
            } => {
                if let Some(turn) = self.turn.as_ref().and_then(|turn| turn.id.clone()) {
                    self.checkpoint(Checkpoint::Patched { turn, changes });
                }
            }
            Notification::RequestResolved { request_id, .. } => self.resolved(&request_id),
            _ => {}
        }
    }

    pub(super) fn interrupt_agents(&mut self) {
        let turns = self.agents.iter().filter_map(|agent| Some((agent.thread.clone(), agent.turn.clone()?)));
        for (thread_id, turn_id) in turns.collect::<Vec<_>>() {
            self.call(InterruptTurn { thread_id, turn_id }, Step::Try);
        }
    }

    /// Listens again to the sub-agents that are live, after another conversation on this connection has left one.
    pub fn rejoin_agents(&mut self) {
        if self.phase == Phase::Ready && !self.agents.is_empty() {
            self.join_agents();
        }
    }

    /// Codex replays a sub-agent's open requests only to a client that resumes that sub-agent.
    pub(super) fn join_agents(&mut self) {
        self.ask_about_agents(ListLoadedThreads {}, AgentStep::ListLoaded);
    }

    fn ask_about_agents(&mut self, call: impl Into<Call>, step: AgentStep) {
        self.opening.attempt.calls_about_agents += 1;
        self.call(call, step);
    }

    pub(super) fn agents_replied(&mut self, step: AgentStep, reply: Reply) {
        match step {
            AgentStep::ListLoaded => {
                let mut loaded = reply.decode::<Page<String>>().map(|page| page.data).unwrap_or_default();
                loaded.retain(|thread| self.agents.iter().any(|agent| agent.thread == *thread));
                for thread_id in loaded {
                    let initial_turns_page = Some(TurnsWanted { limit: 1, items_view: ItemsView::Full });
                    let setup = ThreadSetup::default();
                    let resume = ResumeThread { thread_id, setup, exclude_turns: true, initial_turns_page };
                    self.ask_about_agents(resume, AgentStep::Join);
                }
            }
            AgentStep::Join => reply.decode().into_iter().for_each(|opened| self.agent_joined(opened)),
        }
        self.opening.attempt.calls_about_agents -= 1;
        if self.opening.attempt.calls_about_agents == 0 && self.phase == Phase::Opening {
            self.become_ready();
        }
    }

    fn agent_joined(&mut self, opened: ThreadOpened) {
        let Some(agent) = self.agents.iter_mut().find(|agent| agent.thread == opened.thread.id) else { return };
        agent.working = opened.thread.status.is_active();
        let turns = opened.initial_turns_page.into_iter().flat_map(|page| page.data);
        for turn in turns.filter(|turn| turn.status == TurnStatus::InProgress) {
            agent.turn = Some(turn.id);
            turn.items.into_iter().for_each(|item| agent.saw(item));
        }
    }
}
