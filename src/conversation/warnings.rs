//! Codex's warnings. Those that come while a thread opens are held back until it is clear that they still apply.

use std::collections::HashSet;

use super::{Conversation, Level, Phase};

#[derive(Default)]
pub(super) struct Warnings {
    held: Vec<String>,
    /// Codex warns of its configuration when a client connects, and again when a thread opens.
    heard: HashSet<String>,
}

impl Warnings {
    pub fn hold(&mut self, warning: &str) {
        self.held.push(warning.to_owned());
    }

    pub fn withdraw(&mut self, words: &str) {
        self.held.retain(|warning| !warning.contains(words));
    }
}

impl Conversation {
    pub(super) fn config_warning(&mut self, summary: String, details: Option<String>) {
        // Codex has a bubblewrap of its own, which works.
        if summary.contains("will use the bundled bubblewrap") {
            return;
        }
        let warning = format!("{summary} {}", details.unwrap_or_default());
        if self.warnings.heard.insert(warning.trim_end().to_owned()) {
            self.warnings.hold(warning.trim_end());
            self.tell_held_warnings();
        }
    }

    pub(super) fn warning(&mut self, message: &str) {
        if !self.warnings.heard.contains(message.trim_end()) {
            self.notice(Level::Warning, message);
        }
    }

    pub(super) fn tell_held_warnings(&mut self) {
        if self.phase == Phase::Ready {
            for warning in std::mem::take(&mut self.warnings.held) {
                self.notice(Level::Warning, &warning);
            }
        }
    }
}
