//! Where the user writes: messages, `/` commands and `$` lines.

mod clearing;
mod completion;
mod drafts;
mod history;
mod images;
mod keys;
mod queue;
mod submit;

use std::path::PathBuf;
use std::time::Instant;

pub use completion::draw as draw_completion;
pub use drafts::{keep_drafts, save_draft};
pub use keys::{COMMANDS, intercept, key, paste};
pub use queue::pending_rows;
pub use submit::{slash_command, take_message};

use super::editor::Editor;
use crate::conversation::Message;
use crate::jobs::drafts::Draft;

pub struct Composer {
    pub editor: Editor,
    /// The character that was typed to enter shell mode, while in it.
    pub shell: Option<char>,
    pub images: Vec<PathBuf>,
    /// When the user began this draft. One that Quire put back has no such time.
    pub typed_since: Option<Instant>,
    completion: completion::State,
    browsing: Option<history::Browsing>,
    editing: Option<queue::Editing>,
    holds_queue: bool,
    cleared: Option<clearing::Cleared>,
    /// The number of the key press that was told that another would quit.
    warned_at: Option<u64>,
    /// The `$` line that was sent last, with its `$`, so that it is known if it is given back.
    sent_line: Option<String>,
    saving: drafts::Saving,
}

impl Composer {
    pub fn new(vim: bool) -> Self {
        let mut editor = Editor::new();
        editor.set_vim(vim);
        Self {
            editor,
            shell: None,
            images: Vec::new(),
            typed_since: None,
            completion: completion::State::default(),
            browsing: None,
            editing: None,
            holds_queue: false,
            cleared: None,
            warned_at: None,
            sent_line: None,
            saving: drafts::Saving::default(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.editor.is_empty() && self.images.is_empty() && self.shell.is_none() && self.editing.is_none()
    }

    pub fn is_editing_queue(&self) -> bool {
        self.editing.is_some()
    }

    pub fn is_completing(&self) -> bool {
        self.completion.is_open()
    }

    /// Puts messages back, before whatever has been typed since.
    pub fn take_back(&mut self, messages: &[Message]) {
        if let [only] = messages
            && self.is_empty()
            && let Some(line) = self.sent_line.take_if(|line| *line == only.text)
        {
            return self.restore(Draft { text: line[1..].to_owned(), is_shell: true, ..Draft::default() });
        }
        // The one that is being edited comes back as it then stands, when the editing ends.
        let is_edited = |message: &&Message| self.editing.as_ref().is_some_and(|editing| editing.id == message.id);
        let messages: Vec<&Message> = messages.iter().filter(|message| !is_edited(message)).collect();
        let mut draft =
            self.editing.as_mut().map(|editing| std::mem::take(&mut editing.stashed)).unwrap_or_else(|| self.draft());
        let since = if draft.is_shell && !draft.text.is_empty() { format!("${}", draft.text) } else { draft.text };
        let texts = messages.iter().map(|message| message.text.as_str()).chain([since.as_str()]);
        draft.text = texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("\n\n");
        draft.images.splice(0..0, messages.iter().flat_map(|message| message.images.clone()));
        draft.is_shell = false;
        match &mut self.editing {
            Some(editing) => editing.stashed = draft,
            None => self.restore(draft),
        }
    }

    fn draft(&self) -> Draft {
        Draft {
            text: self.editor.text(),
            images: self.images.clone(),
            is_shell: self.shell.is_some(),
            undelivered: Vec::new(),
        }
    }

    fn restore(&mut self, draft: Draft) {
        self.editor.set_text(&draft.text);
        (self.images, self.shell, self.typed_since) = (draft.images, draft.is_shell.then_some('$'), None);
        self.browsing = None;
        self.completion.close();
    }

    fn reset(&mut self) {
        self.editor.reset();
        self.completion.close();
        (self.images, self.shell, self.typed_since, self.browsing) = (Vec::new(), None, None, None);
        (self.cleared, self.sent_line) = (None, None);
    }
}
