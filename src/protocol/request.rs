//! What Codex asks of the user.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(tag = "method", content = "params")]
pub enum ServerRequest {
    #[serde(rename = "item/commandExecution/requestApproval")]
    Command(CommandRequest),
    #[serde(rename = "item/fileChange/requestApproval")]
    FileChange(FileChangeRequest),
    #[serde(rename = "item/permissions/requestApproval")]
    Permissions(PermissionsRequest),
    #[serde(rename = "item/tool/requestUserInput")]
    Questions(QuestionsRequest),
    #[serde(rename = "mcpServer/elicitation/request")]
    Elicitation(ElicitationRequest),
}

impl ServerRequest {
    pub fn origin(&self) -> &Origin {
        match self {
            Self::Command(request) => &request.origin,
            Self::FileChange(request) => &request.origin,
            Self::Permissions(request) => &request.origin,
            Self::Questions(request) => &request.origin,
            Self::Elicitation(request) => &request.origin,
        }
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Origin {
    pub thread_id: String,
    pub turn_id: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub item_id: Option<String>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CommandRequest {
    #[serde(flatten)]
    pub origin: Origin,
    /// `writeStdin` when the agent wants to type into a command that runs outside the sandbox.
    pub kind: Option<String>,
    pub command: Option<String>,
    pub cwd: Option<PathBuf>,
    pub reason: Option<String>,
    pub network_approval_context: Option<NetworkContext>,
    pub additional_permissions: Option<Value>,
    /// The first words of the commands that a permanent rule would let through.
    pub proposed_execpolicy_amendment: Option<Vec<String>>,
}

impl CommandRequest {
    pub fn is_to_run(&self) -> bool {
        self.kind.as_deref().is_none_or(|kind| kind == "command")
    }

    /// Whether the command wants nothing beyond the sandbox. Codex gives a reason whenever it does.
    pub fn is_plain(&self) -> bool {
        self.is_to_run()
            && self.reason.is_none()
            && self.network_approval_context.is_none()
            && self.additional_permissions.is_none()
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct NetworkContext {
    pub host: String,
}

/// It holds no diff: the changes are in the item that started before it.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct FileChangeRequest {
    #[serde(flatten)]
    pub origin: Origin,
    pub reason: Option<String>,
    pub grant_root: Option<PathBuf>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct PermissionsRequest {
    #[serde(flatten)]
    pub origin: Origin,
    pub reason: Option<String>,
    /// Kept whole, since a grant echoes it.
    pub permissions: Value,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct QuestionsRequest {
    #[serde(flatten)]
    pub origin: Origin,
    pub questions: Vec<Question>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Question {
    pub id: String,
    pub question: String,
    #[serde(default)]
    pub is_secret: bool,
    pub options: Option<Vec<QuestionOption>>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct QuestionOption {
    pub label: String,
    pub description: String,
}

/// A form from an MCP server, a page that it wants opened, or the approval of one of its tools.
#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ElicitationRequest {
    #[serde(flatten)]
    pub origin: Origin,
    pub server_name: String,
    pub message: Option<String>,
    pub url: Option<String>,
    #[serde(default)]
    pub requested_schema: Value,
    #[serde(default, rename = "_meta")]
    pub meta: Value,
}

impl ElicitationRequest {
    pub fn is_tool_approval(&self) -> bool {
        self.meta["codex_approval_kind"] == "mcp_tool_call"
    }

    /// Whether a grant can be kept for the `"session"` or for `"always"`.
    pub fn can_persist(&self, span: &str) -> bool {
        let offered = &self.meta["persist"];
        offered == span || offered.as_array().is_some_and(|spans| spans.iter().any(|offer| offer == span))
    }
}
