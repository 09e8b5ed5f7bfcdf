//! What Codex announces.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Item, RateLimits, RawItem, RequestId, ThreadSettings, ThreadStatus, Turn, TurnError};

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(tag = "method", content = "params", rename_all_fields = "camelCase")]
pub enum Notification {
    #[serde(rename = "item/agentMessage/delta")]
    MessageDelta(Delta),
    #[serde(rename = "item/plan/delta")]
    PlanDelta(Delta),
    #[serde(rename = "item/reasoning/summaryTextDelta")]
    ReasoningDelta(Delta),
    #[serde(rename = "item/reasoning/summaryPartAdded")]
    ReasoningPart { thread_id: String, turn_id: String, item_id: String },
    #[serde(rename = "item/commandExecution/outputDelta")]
    OutputDelta(Delta),
    #[serde(rename = "item/commandExecution/terminalInteraction")]
    TerminalInput { thread_id: String, turn_id: String, stdin: String },
    #[serde(rename = "item/started")]
    ItemStarted { thread_id: String, turn_id: String, item: Item },
    #[serde(rename = "item/completed")]
    ItemCompleted { thread_id: String, turn_id: String, item: Item },
    #[serde(rename = "rawResponseItem/completed")]
    RawItem { thread_id: String, turn_id: String, item: RawItem },
    #[serde(rename = "item/autoApprovalReview/started", alias = "item/autoApprovalReview/completed")]
    AutoReview { thread_id: String, turn_id: String, target_item_id: Option<String>, review: AutoReview },
    #[serde(rename = "turn/started")]
    TurnStarted { thread_id: String, turn: Turn },
    #[serde(rename = "turn/completed")]
    TurnCompleted { thread_id: String, turn: Turn },
    #[serde(rename = "turn/diff/updated")]
    TurnDiff { thread_id: String, turn_id: String, diff: String },
    #[serde(rename = "turn/plan/updated")]
    Checklist { thread_id: String, turn_id: String, plan: Vec<ChecklistStep> },
    #[serde(rename = "error")]
    Error { thread_id: String, will_retry: bool, error: TurnError },
    #[serde(rename = "serverRequest/resolved")]
    RequestResolved { thread_id: String, request_id: RequestId },
    #[serde(rename = "thread/status/changed")]
    StatusChanged { thread_id: String, status: ThreadStatus },
    #[serde(rename = "thread/settings/updated")]
    SettingsUpdated { thread_id: String, thread_settings: ThreadSettings },
    #[serde(rename = "thread/tokenUsage/updated")]
    TokenUsage { thread_id: String, token_usage: TokenUsage },
    #[serde(rename = "thread/name/updated")]
    Renamed { thread_id: String, thread_name: Option<String> },
    #[serde(rename = "thread/goal/updated")]
    GoalUpdated { thread_id: String, goal: Goal },
    #[serde(rename = "thread/goal/cleared")]
    GoalCleared { thread_id: String },
    #[serde(rename = "thread/reverted")]
    Reverted { thread_id: String },
    #[serde(rename = "thread/archived")]
    Archived { thread_id: String },
    #[serde(rename = "thread/unarchived")]
    Unarchived { thread_id: String },
    #[serde(rename = "thread/deleted")]
    Deleted { thread_id: String },
    #[serde(rename = "model/rerouted")]
    Rerouted { thread_id: String, from_model: String, to_model: String },
    #[serde(rename = "hook/completed")]
    HookCompleted { thread_id: String, run: HookRun },
    #[serde(rename = "mcpServer/startupStatus/updated")]
    McpStartup { thread_id: Option<String>, name: String, error: Option<String> },
    #[serde(rename = "mcpServer/oauthLogin/completed")]
    McpLoginCompleted { name: String, success: bool, error: Option<String> },
    #[serde(rename = "warning")]
    Warning { thread_id: Option<String>, message: String },
    #[serde(rename = "configWarning")]
    ConfigWarning { summary: String, details: Option<String> },
    #[serde(rename = "skills/changed")]
    SkillsChanged {},
    #[serde(rename = "fs/changed")]
    FileChanged { watch_id: String },
    #[serde(rename = "account/updated")]
    AccountUpdated {},
    #[serde(rename = "account/login/completed")]
    LoginCompleted { login_id: Option<String>, success: bool, error: Option<String> },
    #[serde(rename = "account/rateLimits/updated")]
    RateLimitsUpdated { rate_limits: RateLimits },
}

impl Notification {
    /// The thread that this is about, or `None` if it is about the whole server.
    pub fn thread_id(&self) -> Option<&str> {
        match self {
            Self::MessageDelta(delta)
            | Self::PlanDelta(delta)
            | Self::ReasoningDelta(delta)
            | Self::OutputDelta(delta) => Some(&delta.thread_id),
            Self::ReasoningPart { thread_id, .. }
            | Self::TerminalInput { thread_id, .. }
            | Self::ItemStarted { thread_id, .. }
            | Self::ItemCompleted { thread_id, .. }
            | Self::RawItem { thread_id, .. }
            | Self::AutoReview { thread_id, .. }
            | Self::TurnStarted { thread_id, .. }
            | Self::TurnCompleted { thread_id, .. }
            | Self::TurnDiff { thread_id, .. }
            | Self::Checklist { thread_id, .. }
            | Self::Error { thread_id, .. }
            | Self::RequestResolved { thread_id, .. }
            | Self::StatusChanged { thread_id, .. }
            | Self::SettingsUpdated { thread_id, .. }
            | Self::TokenUsage { thread_id, .. }
            | Self::Renamed { thread_id, .. }
            | Self::GoalUpdated { thread_id, .. }
            | Self::GoalCleared { thread_id }
            | Self::Reverted { thread_id }
            | Self::Archived { thread_id }
            | Self::Unarchived { thread_id }
            | Self::Deleted { thread_id }
            | Self::Rerouted { thread_id, .. }
            | Self::HookCompleted { thread_id, .. } => Some(thread_id),
            Self::McpStartup { thread_id, .. } | Self::Warning { thread_id, .. } => thread_id.as_deref(),
            Self::McpLoginCompleted { .. }
            | Self::ConfigWarning { .. }
            | Self::SkillsChanged {}
            | Self::FileChanged { .. }
            | Self::AccountUpdated {}
            | Self::LoginCompleted { .. }
            | Self::RateLimitsUpdated { .. } => None,
        }
    }

    /// Whether this only adds to text that is streaming, so that showing it can wait for the next frame.
    pub fn is_delta(&self) -> bool {
        matches!(self, Self::MessageDelta(_) | Self::PlanDelta(_) | Self::ReasoningDelta(_) | Self::OutputDelta(_))
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Delta {
    pub thread_id: String,
    pub turn_id: String,
    pub item_id: String,
    pub delta: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct AutoReview {
    pub status: AutoReviewStatus,
    pub rationale: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum AutoReviewStatus {
    InProgress,
    Approved,
    #[serde(other)]
    Denied,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ChecklistStep {
    pub step: String,
    pub status: StepStatus,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum StepStatus {
    InProgress,
    Completed,
    #[serde(other)]
    Pending,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct TokenUsage {
    /// All that the thread has used so far.
    pub total: Tokens,
    /// The newest model request, and so how full the context is.
    pub last: Tokens,
    pub model_context_window: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Tokens {
    pub total_tokens: u64,
    pub input_tokens: u64,
    pub cached_input_tokens: u64,
    pub output_tokens: u64,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Goal {
    pub objective: String,
    pub status: String,
    pub token_budget: Option<u64>,
    pub tokens_used: u64,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct HookRun {
    pub event_name: String,
    pub status: String,
    pub entries: Vec<HookOutput>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct HookOutput {
    pub kind: String,
    pub text: String,
}
