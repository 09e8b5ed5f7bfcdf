//! Conversations with no screen.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use tokio::time::sleep;

use super::{Driver, Input};
use crate::conversation::{Conversation, ConversationId, Options, Signal, Target};
use crate::protocol::Notification;

/// How soon a queue moves on after the process that was sending or editing it has been killed.
const QUEUE_RETRY: Duration = Duration::from_millis(250);

pub struct Headless {
    pub driver: Driver,
    conversations: BTreeMap<ConversationId, Conversation>,
    opened: u64,
}

impl Headless {
    pub fn new(driver: Driver) -> Self {
        Self { driver, conversations: BTreeMap::new(), opened: 0 }
    }

    pub fn open(&mut self, options: Options) -> ConversationId {
        self.opened += 1;
        let id = ConversationId(self.opened);
        self.conversations.insert(id, Conversation::new(options, Instant::now()));
        id
    }

    /// # Panics
    /// If the conversation has been closed.
    pub fn conversation(&mut self, id: ConversationId) -> &mut Conversation {
        self.conversations.get_mut(&id).expect("the conversation is open")
    }

    /// Performs what the conversations have asked for, then waits for one thing to happen and applies it. It
    /// gives any notification that is news about the whole server. It is safe to cancel.
    pub async fn step(&mut self) -> Option<Notification> {
        self.flush();
        let is_stalled = self.conversations.values().any(Conversation::is_between_turns);
        let mut input = tokio::select! {
            biased;
            next = self.driver.next() => Some(next),
            () = sleep(QUEUE_RETRY), if is_stalled => {
                self.conversations.values_mut().for_each(Conversation::try_queue_again);
                self.flush();
                self.driver.next_ready()
            }
        };
        while let Some(next) = input {
            match next {
                Input::Conversation(id, event) => {
                    if let Some(conversation) = self.conversations.get_mut(&id) {
                        conversation.update(event, Instant::now());
                    }
                }
                Input::Server(notification) => return Some(notification),
                Input::Reply(..) => {}
            }
            self.flush();
            input = self.driver.next_ready();
        }
        None
    }

    /// The conversation's next signal, stepping until it has one. It is safe to cancel.
    pub async fn next_signal(&mut self, id: ConversationId) -> Signal {
        loop {
            if let Some(signal) = self.conversation(id).next_signal() {
                return signal;
            }
            self.step().await;
        }
    }

    pub fn is_empty(&self) -> bool {
        self.conversations.is_empty()
    }

    pub fn follows(&self, thread: &str) -> bool {
        self.conversations.values().any(|conversation| {
            conversation.thread_id() == Some(thread)
                || matches!(&conversation.options().target, Target::Resume(target) if target == thread)
                || conversation.agents().iter().any(|agent| agent.thread == thread)
        })
    }

    pub fn close_where(&mut self, should_close: impl Fn(&Conversation) -> bool) {
        let closing: Vec<_> = self.conversations.iter().filter(|(_, it)| should_close(it)).map(|(id, _)| *id).collect();
        for id in closing {
            self.conversation(id).leave();
            self.flush();
            self.conversations.remove(&id);
            self.driver.forget(id);
        }
    }

    /// Leaves whatever still works to its keeper, and ends this launch's server if nothing does.
    pub async fn finish(&mut self) {
        self.flush();
        self.driver.finish(self.conversations.values().any(Conversation::is_busy)).await;
    }

    fn flush(&mut self) {
        for (id, conversation) in &mut self.conversations {
            while let Some(effect) = conversation.next_effect() {
                self.driver.perform(*id, effect);
            }
        }
    }
}
