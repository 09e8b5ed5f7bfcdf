//! What the user says.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::protocol::{LONGEST_MESSAGE, UserInput};

#[derive(Clone, Debug, Deserialize, PartialEq, Serialize)]
pub struct Message {
    /// Comes back with Codex's echo, which is the only proof of delivery.
    pub id: String,
    pub text: String,
    pub images: Vec<PathBuf>,
}

impl Message {
    pub fn new(text: impl Into<String>) -> Self {
        Self { id: Uuid::new_v4().to_string(), text: text.into(), images: Vec::new() }
    }

    pub fn with_images(self, images: Vec<PathBuf>) -> Self {
        Self { images, ..self }
    }

    pub fn is_empty(&self) -> bool {
        self.text.is_empty() && self.images.is_empty()
    }

    /// Why Codex would refuse this message, if it would.
    pub fn problem(&self) -> Option<String> {
        let length = self.text.chars().count();
        (length > LONGEST_MESSAGE).then(|| {
            format!("This message has {length} characters and Codex takes {LONGEST_MESSAGE}. Put it in a file and name that.")
        })
    }

    pub(super) fn input(&self) -> Vec<UserInput> {
        let images = self.images.iter().map(|path| UserInput::LocalImage { path: path.clone() });
        let text = (!self.text.is_empty()).then(|| UserInput::Text { text: self.text.clone() });
        images.chain(text).collect()
    }
}
