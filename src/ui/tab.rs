//! One conversation on the screen, with all that is its own.

use std::time::Instant;

use super::approval::Card;
use super::composer::Composer;
use super::transcript::View;
use crate::conversation::{Conversation, ConversationId, Options};
use crate::text;

pub struct Tab {
    pub id: ConversationId,
    pub conversation: Conversation,
    pub composer: Composer,
    pub view: View,
    /// For the oldest request that waits.
    pub card: Option<Card>,
    pub branch: Option<String>,
}

impl Tab {
    pub fn new(id: ConversationId, options: Options, vim: bool, now: Instant) -> Self {
        Self {
            id,
            conversation: Conversation::new(Options { lists_catalog: true, ..options }, now),
            composer: Composer::new(vim),
            view: View::default(),
            card: None,
            branch: None,
        }
    }

    /// The thread's name, or else how its first message begins.
    pub fn title(&self) -> Option<String> {
        /// More than any tab or title bar shows.
        const LONGEST: usize = 100;
        let title = self.conversation.thread()?.title().trim_start();
        let title = title[..title.floor_char_boundary(LONGEST)].lines().next()?;
        Some(text::clean(title).into_owned())
    }

    /// Nothing has happened in it, so another thread may take its place.
    pub fn is_pristine(&self) -> bool {
        !self.conversation.transcript().has_turns() && !self.conversation.is_busy() && !self.conversation.is_saved()
    }
}
