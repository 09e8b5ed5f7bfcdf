//! What Codex sent, and the questions that scripts and tests ask of it.

use serde_json::Value;

/// How the user message that asks for a summary begins.
pub(super) const COMPACTION_PROMPT: &str = "You are performing a CONTEXT CHECKPOINT COMPACTION";
/// How the user message that carries that summary begins.
pub(super) const SUMMARY_PREFIX: &str = "Another language model started to solve this problem";
const INSTRUCTIONS_PREFIX: &str = "# AGENTS.md instructions";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    pub path: String,
    /// What follows the `?`, still encoded.
    pub query: String,
    pub headers: Vec<(String, String)>,
    /// The body as it was sent.
    pub text: String,
    /// The body as JSON, or null.
    pub body: Value,
}

impl Request {
    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
    }

    pub fn model(&self) -> &str {
        self.body["model"].as_str().unwrap_or_default()
    }

    pub fn effort(&self) -> Option<&str> {
        self.body["reasoning"]["effort"].as_str()
    }

    /// The history that the model is shown, oldest first.
    pub fn input(&self) -> &[Value] {
        self.body["input"].as_array().map_or(&[], Vec::as_slice)
    }

    /// The user's messages, oldest first, without what Codex adds in the user's name.
    pub fn user_texts(&self) -> Vec<String> {
        let texts = self.input().iter().filter_map(user_text);
        texts.filter(|text| !text.starts_with(COMPACTION_PROMPT) && !text.starts_with(SUMMARY_PREFIX)).collect()
    }

    /// The newest of the [`user_texts`](Self::user_texts), or nothing.
    pub fn prompt(&self) -> String {
        self.user_texts().pop().unwrap_or_default()
    }

    /// What the tool calls gave back, oldest first.
    pub fn tool_outputs(&self) -> Vec<String> {
        let outputs = self.input().iter().filter_map(|item| item.get("output"));
        outputs.map(|output| texts(output).collect()).collect()
    }

    /// Whether `text` occurs anywhere in the history, whoever said it.
    pub fn mentions(&self, text: &str) -> bool {
        fn search(value: &Value, text: &str) -> bool {
            match value {
                Value::String(string) => string.contains(text),
                Value::Array(values) => values.iter().any(|value| search(value, text)),
                Value::Object(fields) => fields.values().any(|value| search(value, text)),
                _ => false,
            }
        }
        search(&self.body["input"], text)
    }

    pub fn is_compaction(&self) -> bool {
        self.input().iter().rev().find_map(user_text).is_some_and(|text| text.starts_with(COMPACTION_PROMPT))
    }
}

/// The words of a user message. Codex wraps its own context in tags.
pub(super) fn user_text(item: &Value) -> Option<String> {
    if item["role"] != "user" {
        return None;
    }
    let is_context =
        |text: &str| text.starts_with(INSTRUCTIONS_PREFIX) || text.starts_with('<') && text.trim_end().ends_with('>');
    let text: String = texts(&item["content"]).filter(|text| !is_context(text)).collect();
    (!text.is_empty()).then_some(text)
}

/// Content is a string, or a list of parts.
fn texts(content: &Value) -> impl Iterator<Item = &str> {
    let parts = content.as_array().into_iter().flatten().filter_map(|part| part["text"].as_str());
    content.as_str().into_iter().chain(parts)
}
