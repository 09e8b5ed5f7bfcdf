//! A thread's settings, and Codex's own configuration.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Done, methods};

/// What is in force for a thread. The aliases are its spelling in the reply that opens a thread.
#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ThreadSettings {
    pub cwd: PathBuf,
    pub model: String,
    pub model_provider: String,
    #[serde(alias = "reasoningEffort")]
    pub effort: Option<String>,
    pub service_tier: Option<String>,
    pub approval_policy: Approval,
    pub approvals_reviewer: Reviewer,
    #[serde(alias = "sandbox")]
    pub sandbox_policy: Sandbox,
    pub collaboration_mode: Option<CollaborationMode>,
}

impl ThreadSettings {
    pub fn is_planning(&self) -> bool {
        self.collaboration_mode.as_ref().is_some_and(|collaboration| collaboration.mode == Mode::Plan)
    }
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Approval {
    Untrusted,
    OnRequest,
    Never,
    #[serde(untagged)]
    Custom(Value),
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Reviewer {
    User,
    #[serde(other)]
    AutoReview,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "camelCase", rename_all_fields = "camelCase")]
pub enum Sandbox {
    ReadOnly {
        #[serde(default)]
        network_access: bool,
    },
    WorkspaceWrite(WorkspaceWrite),
    /// Also any kind that Quire does not know, since it cannot vouch for one.
    #[serde(other)]
    DangerFullAccess,
}

impl Sandbox {
    pub fn mode(&self) -> SandboxMode {
        match self {
            Self::ReadOnly { .. } => SandboxMode::ReadOnly,
            Self::WorkspaceWrite(_) => SandboxMode::WorkspaceWrite,
            Self::DangerFullAccess => SandboxMode::DangerFullAccess,
        }
    }
}

/// The aliases are the spelling in config.toml.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, PartialEq, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WorkspaceWrite {
    #[serde(alias = "writable_roots")]
    pub writable_roots: Vec<PathBuf>,
    #[serde(alias = "network_access")]
    pub network_access: bool,
    #[serde(alias = "exclude_tmpdir_env_var")]
    pub exclude_tmpdir_env_var: bool,
    #[serde(alias = "exclude_slash_tmp")]
    pub exclude_slash_tmp: bool,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum SandboxMode {
    ReadOnly,
    WorkspaceWrite,
    DangerFullAccess,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct CollaborationMode {
    pub mode: Mode,
    pub settings: ModeSettings,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Mode {
    Plan,
    #[serde(other)]
    Default,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, PartialEq, Serialize)]
pub struct ModeSettings {
    pub model: String,
    pub reasoning_effort: Option<String>,
}

/// Changes the settings of the turns to come. What is `None` stays as it is.
#[derive(Clone, Debug, Default, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct UpdateSettings {
    pub thread_id: String,
    pub cwd: Option<PathBuf>,
    pub model: Option<String>,
    pub effort: Option<String>,
    /// `Some(None)` goes back to the default tier.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub service_tier: Option<Option<String>>,
    pub approval_policy: Option<Approval>,
    pub approvals_reviewer: Option<Reviewer>,
    pub sandbox_policy: Option<Sandbox>,
    pub collaboration_mode: Option<CollaborationMode>,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct ReadConfig {
    pub cwd: Option<PathBuf>,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct ConfigResponse {
    /// The merged layers, in the shape of config.toml. It can hold secrets.
    pub config: Map<String, Value>,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WriteConfig {
    pub edits: Vec<ConfigEdit>,
    pub reload_user_config: bool,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ConfigEdit {
    pub key_path: String,
    pub value: Value,
    pub merge_strategy: Merge,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum Merge {
    Replace,
    Upsert,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct ReadRequirements;

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct RequirementsResponse {
    pub requirements: Option<Requirements>,
}

/// What an administrator lets Codex do on this machine. `None` allows everything.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Requirements {
    pub allowed_approval_policies: Option<Vec<Approval>>,
    pub allowed_approvals_reviewers: Option<Vec<Reviewer>>,
    pub allowed_sandbox_modes: Option<Vec<SandboxMode>>,
    pub allowed_permission_profiles: Option<BTreeMap<String, bool>>,
}

methods! {
    UpdateSettings => "thread/settings/update" -> Done;
    ReadConfig => "config/read" -> ConfigResponse;
    WriteConfig => "config/batchWrite" -> Done;
    ReadRequirements => "configRequirements/read" -> RequirementsResponse;
}
