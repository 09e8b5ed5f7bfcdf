//! Goals, and what extends Codex: MCP servers, hooks, skills and plugins.

use std::collections::BTreeMap;
use std::path::PathBuf;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Done, Goal, Page, methods};

/// An active goal makes Codex start a turn by itself whenever the thread is idle.
#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SetGoal {
    pub thread_id: String,
    /// `None` keeps the one that there is.
    pub objective: Option<String>,
    pub status: GoalSwitch,
}

#[derive(Clone, Copy, Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum GoalSwitch {
    Active,
    Paused,
}

impl SetGoal {
    pub fn switch(thread_id: String, status: GoalSwitch) -> Self {
        Self { thread_id, objective: None, status }
    }
}

impl Goal {
    pub fn is_active(&self) -> bool {
        self.status == "active"
    }
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ReadGoal {
    pub thread_id: String,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct GoalResponse {
    pub goal: Option<Goal>,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ClearGoal {
    pub thread_id: String,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ListMcpServers {
    pub thread_id: Option<String>,
    pub cursor: Option<String>,
    pub detail: &'static str,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct McpServer {
    pub name: String,
    pub runtime_status: Option<McpConnection>,
    pub auth_status: McpAuth,
    pub tools: BTreeMap<String, serde_json::Value>,
    pub tools_error: Option<String>,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum McpConnection {
    Starting,
    Connected,
    AuthenticationRequired,
    Failed,
    Disabled,
    #[serde(other)]
    NotStarted,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum McpAuth {
    NotLoggedIn,
    OAuth,
    #[serde(other)]
    Unsupported,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct SignInToMcp {
    pub name: String,
    pub thread_id: Option<String>,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct McpSignIn {
    pub authorization_url: String,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct ReloadMcpServers;

#[derive(Debug, JsonSchema, Serialize)]
pub struct ListHooks {
    pub cwds: Vec<PathBuf>,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct FolderHooks {
    pub hooks: Vec<Hook>,
    pub warnings: Vec<String>,
    pub errors: Vec<LoadError>,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct LoadError {
    #[serde(alias = "marketplacePath")]
    pub path: PathBuf,
    pub message: String,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Hook {
    /// Its name under `hooks.state` in Codex's configuration.
    pub key: String,
    pub event_name: String,
    pub matcher: Option<String>,
    pub handler_type: String,
    pub command: Option<String>,
    pub server: Option<String>,
    pub tool: Option<String>,
    pub source_path: PathBuf,
    pub enabled: bool,
    pub current_hash: String,
    pub trust_status: HookTrust,
}

#[derive(Clone, Copy, Debug, Deserialize, Eq, JsonSchema, PartialEq, Serialize)]
#[serde(rename_all = "camelCase")]
pub enum HookTrust {
    Managed,
    Trusted,
    Modified,
    #[serde(other)]
    Untrusted,
}

/// A loaded thread does not see this until the configuration is reloaded.
#[derive(Debug, JsonSchema, Serialize)]
pub struct SwitchSkill {
    pub path: PathBuf,
    pub enabled: bool,
}

#[derive(Debug, JsonSchema, Serialize)]
pub struct ListPlugins {
    pub cwds: Vec<PathBuf>,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Marketplaces {
    pub marketplaces: Vec<Marketplace>,
    #[serde(default)]
    pub marketplace_load_errors: Vec<LoadError>,
}

#[derive(Debug, Deserialize, JsonSchema, Serialize)]
pub struct Marketplace {
    pub name: String,
    /// Only a marketplace on this machine has one.
    pub path: Option<PathBuf>,
    pub plugins: Vec<Plugin>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
pub struct Plugin {
    pub id: String,
    pub name: String,
    pub installed: bool,
    pub enabled: bool,
    pub interface: Option<PluginInterface>,
}

#[derive(Clone, Debug, Deserialize, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PluginInterface {
    pub short_description: Option<String>,
}

#[derive(Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct InstallPlugin {
    pub marketplace_path: PathBuf,
    pub plugin_name: String,
}

methods! {
    SetGoal => "thread/goal/set" -> Done;
    ReadGoal => "thread/goal/get" -> GoalResponse;
    ClearGoal => "thread/goal/clear" -> Done;
    ListMcpServers => "mcpServerStatus/list" -> Page<McpServer>;
    SignInToMcp => "mcpServer/oauth/login" -> McpSignIn;
    ReloadMcpServers => "config/mcpServer/reload" -> Done;
    ListHooks => "hooks/list" -> Page<FolderHooks>;
    SwitchSkill => "skills/config/write" -> Done;
    ListPlugins => "plugin/list" -> Marketplaces;
    InstallPlugin => "plugin/install" -> Done;
}
