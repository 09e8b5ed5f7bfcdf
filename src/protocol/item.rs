//! The items that a turn is made of.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct Item {
    pub id: String,
    #[serde(flatten)]
    pub kind: ItemKind,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum ItemKind {
    UserMessage {
        client_id: Option<String>,
        content: Vec<UserInput>,
    },
    AgentMessage {
        text: String,
    },
    Plan {
        text: String,
    },
    Reasoning {
        #[serde(default)]
        summary: Vec<String>,
    },
    CommandExecution(CommandExecution),
    FileChange {
        changes: Vec<FileChange>,
        status: ItemStatus,
    },
    McpToolCall {
        server: String,
        tool: String,
        status: ItemStatus,
        #[serde(default)]
        arguments: Value,
        result: Option<ToolResult>,
        error: Option<ToolError>,
        duration_ms: Option<u64>,
    },
    CollabAgentToolCall {
        tool: String,
        status: ItemStatus,
        receiver_thread_ids: Vec<String>,
        prompt: Option<String>,
    },
    SubAgentActivity {
        kind: String,
        agent_thread_id: String,
        agent_path: String,
    },
    WebSearch {
        query: String,
    },
    ImageView {
        path: PathBuf,
    },
    EnteredReviewMode {
        review: String,
    },
    ExitedReviewMode {
        review: String,
    },
    ContextCompaction,
    #[serde(untagged)]
    Unknown {
        #[serde(rename = "type")]
        name: String,
        status: Option<Value>,
    },
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum ItemStatus {
    #[default]
    InProgress,
    Completed,
    Declined,
    Interrupted,
    #[serde(other)]
    Failed,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum UserInput {
    Text {
        text: String,
    },
    LocalImage {
        path: PathBuf,
    },
    Image {},
    Skill {
        name: String,
        path: PathBuf,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CommandExecution {
    /// The whole argument list as one shell line, such as `/bin/bash -lc 'ls'`.
    pub command: String,
    pub source: Option<String>,
    pub status: ItemStatus,
    /// Codex's guess at what the command does. It is not to be trusted: `find . -delete` is a "search".
    pub command_actions: Vec<CommandAction>,
    pub aggregated_output: Option<String>,
    pub exit_code: Option<i32>,
    pub duration_ms: Option<u64>,
}

impl CommandExecution {
    pub fn is_by_user(&self) -> bool {
        self.source.as_deref() == Some("userShell")
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum CommandAction {
    Read {
        name: String,
    },
    ListFiles {
        path: Option<String>,
    },
    Search {
        query: Option<String>,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct FileChange {
    pub path: PathBuf,
    pub kind: ChangeKind,
    /// The new content of an added file, the old content of a deleted one, or the hunks of an update.
    pub diff: String,
}

impl FileChange {
    pub fn moved_to(&self) -> Option<&PathBuf> {
        match &self.kind {
            ChangeKind::Update { move_path } => move_path.as_ref(),
            _ => None,
        }
    }

    /// The hunks of an update, without the line that Codex appends for a move.
    pub fn hunks(&self) -> &str {
        match self.diff.rsplit_once("\n\nMoved to: ") {
            Some((hunks, _)) if self.moved_to().is_some() => hunks,
            _ => &self.diff,
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase")]
pub enum ChangeKind {
    Add,
    Delete,
    Update { move_path: Option<PathBuf> },
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ToolResult {
    pub content: Vec<Value>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ToolError {
    pub message: String,
}

/// What passed between Codex and the model. It reveals the tool calls that get no item.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum RawItem {
    FunctionCall {
        call_id: String,
        name: String,
        arguments: String,
    },
    CustomToolCall {
        call_id: String,
        name: String,
        input: String,
    },
    #[serde(alias = "custom_tool_call_output")]
    FunctionCallOutput {
        call_id: String,
        output: Value,
    },
    #[serde(other)]
    Other,
}
